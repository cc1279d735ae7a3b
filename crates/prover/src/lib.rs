//! Checks a function against its contract with an SMT solver.
//!
//! `read` lowers a syntax tree to one small language, `walk` carries the condition through it, and `solve` asks the
//! solver about each goal. Whatever a stage does not understand becomes an unknown value, which a proof must allow for
//! and a refutation must name.

mod code;
mod contract;
mod formula;
mod function;
mod read;
mod report;
mod solve;
mod term;
mod types;
mod walk;

pub use contract::{Clause, Contract};
pub use formula::{FORMULA_GUIDE, Formula, FormulaError, Position};
pub use function::{Block, CallSite, Function, ReadError, Signature, SourceFile};
pub use report::{Counterexample, Kind, Obligation, Outcome, Report};
pub use solve::{Callee, Context, Prover};
