//! The `[recorded]` table of `model.toml`.

use serde::Deserialize;

use crate::error::{Result, refuse};
use crate::model::Model;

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
    /// The limit on one run of a test command.
    pub(crate) test_seconds: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let (finished, silent, unreliable, tests) = Default::default();
        Self { finished, silent, unreliable, tests, runs: 5, gate_seconds: 2, hang_seconds: 2, test_seconds: 300 }
    }
}

impl Settings {
    pub(super) fn require_fit(&self, model: &Model) -> Result<()> {
        let (manifest, actions) = (&model.manifest, model.spec.actions());
        if [self.runs, self.gate_seconds, self.hang_seconds, self.test_seconds].contains(&0) {
            refuse!("model.toml: the counts and times in [recorded] must be at least 1");
        }
        let mut named =
            self.silent.iter().chain(&self.unreliable).chain(manifest.faults.iter().map(|fault| &fault.kind));
        if let Some(name) = named.find(|name| !actions.contains(name)) {
            refuse!("model.toml: {name} is named as silent, unreliable or a fault, and is no action of the spec");
        }
        if let Some(fault) = manifest.faults.iter().find(|fault| self.silent.contains(&fault.kind)) {
            refuse!(
                "model.toml: the fault {} cannot be silent, as a finding lists the faults that it takes",
                fault.kind
            );
        }
        if manifest.command.is_some() || !manifest.eventually.is_empty() || !manifest.prefixes.is_empty() {
            refuse!("model.toml: `command`, [[prefix]] and [[eventually]] need a driver. For hangs, give `finished`");
        }
        match &self.finished {
            Some(name) if model.spec.property(name)?.is_about_steps => {
                refuse!("model.toml: `finished` must name a predicate on one state, and {name} has primes")
            }
            None if manifest.always.is_empty() => {
                refuse!(
                    "model.toml: there is neither `finished` nor an [[always]] property, so nothing could ever fail"
                )
            }
            _ => Ok(()),
        }
    }
}
