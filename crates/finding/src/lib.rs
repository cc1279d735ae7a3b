//! What every analysis reports: findings, verdicts and unknowns.

mod finding;
mod results;

pub use finding::{Analysis, Finding, Place, Requirement, Source, Status, Step};
pub use results::{Check, Exit, Measure, Replay, Results, Unknown, Verdict, WaitingTask};
