//! Write a gainsay driver: a small program that runs the real code one controlled step at a time.
//!
//! Implement [`Driver`], and call [`serve`] from `main`. `docs/rust-sdk.md` is the manual.

mod blame;
mod driver;
mod moves;
mod network;
mod random;
mod server;
#[cfg(feature = "tasks")]
pub mod tasks;
mod timers;
mod trace;

pub use driver::{record_event, Declarations, Driver, Setup};
pub use moves::Move;
pub use network::{Fault, Network};
pub use serde_json::{self, json, Value};
pub use server::serve;
pub use timers::Timers;
#[cfg(feature = "tasks")]
pub use tokio;
pub use trace::TraceLog;

/// Says that the spec's action has just happened: `emit!("Read", client)`. An argument of `()` matches anything.
#[macro_export]
macro_rules! emit {
    ($action:expr $(, $argument:expr)* $(,)?) => {
        $crate::record_event($action, vec![$($crate::json!($argument)),*])
    };
}
