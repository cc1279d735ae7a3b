//! `[[eventually]]` properties. Each names what is still owed, and breaks when something stays owed for ever: in a
//! state where only a fault can happen, or on a fair cycle. A cycle is fair if it has no fault, and takes every step
//! that is possible anywhere on it (strong fairness).

pub(crate) mod in_model;
pub(crate) mod in_runs;
