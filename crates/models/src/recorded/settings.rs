//! The `[recorded]` table of `model.toml`.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// A state predicate: where the code may rest. Any other state with no way on is stuck.
    pub(crate) finished: Option<String>,
    /// Actions that log no event.
    pub(crate) silent: Vec<String>,
    /// Actions that may happen, but that nothing may count on, such as a spurious wake-up.
    pub(crate) unreliable: Vec<String>,
    /// The project's tests that fit the model's constants. The default is the package's `test` command.
    pub(crate) tests: Option<String>,
    /// How often they are run.
    pub(crate) runs: u32,
    /// The longest that a gate holds a thread.
    pub(crate) gate_seconds: u32,
    /// How long a process must do nothing to count as hung.
    pub(crate) hang_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let (finished, silent, unreliable, tests) = Default::default();
        Self { finished, silent, unreliable, tests, runs: 5, gate_seconds: 2, hang_seconds: 2 }
    }
}
