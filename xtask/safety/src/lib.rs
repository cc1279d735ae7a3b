//! Interrupts a whole run on the example, and compares what the next run gives with an undisturbed one.

mod mishaps;
mod project;

pub use mishaps::Trials;
pub use project::{FINDING, MODEL, Project, SMALL_BOUNDS, STORE, SYMPTOM, example};
