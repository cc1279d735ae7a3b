//! Mutates schedules, guided by the states that they reach. It knows drivers and an [`Oracle`], not TLA+.
//!
//! This follows ModelFuzz (Gulcan, Ozkan, Majumdar and Nagendra, arXiv 2410.02307): a schedule earns mutants for each
//! new abstract state of a model that its run reaches. It departs from the paper in that
//!
//! - the model judges each run, too;
//! - a state belongs to the shortest schedule that reaches it, and rarely visited states are served first;
//! - a mutant goes on with random moves until the run is full;
//! - mutators, and kinds of move, are drawn by what they have yielded of late.
//!
//! `docs/fuzzing.md` is the manual.

mod campaign;
mod corpus;
mod failures;
mod fingerprint;
mod interrupt;
mod mutation;
mod oracle;
mod pool;
mod report;
mod store;
mod strategy;
mod worker;
mod yields;

pub use campaign::{Campaign, Listener, Options};
pub use failures::{Casualty, Failing};
pub use fingerprint::fingerprint;
pub use interrupt::stop_on_interrupt;
pub use oracle::{Flaw, FlawKind, Oracle, Reading, Visit};
pub use pool::Desk;
pub use report::{Ending, Point, Report};
pub use store::CorpusFile;
pub use strategy::Guidance;
