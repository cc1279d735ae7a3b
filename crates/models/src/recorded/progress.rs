//! Whether a state of the model has a way on.

use gainsay_tla_check::{Error as ModelError, State, Step, Stepper};

use super::Settings;
use crate::model::Model;

/// What the model says of coming to rest.
pub(super) struct Rest<'a> {
    finished: &'a str,
    /// Faults are among them.
    unreliable: Vec<&'a str>,
}

impl<'a> Rest<'a> {
    /// `None` if the model makes no claim about it.
    pub(super) fn of(model: &'a Model, settings: &'a Settings) -> Option<Self> {
        let faults = model.manifest.faults.iter().map(|fault| &fault.kind);
        let unreliable = settings.unreliable.iter().chain(faults).map(String::as_str).collect();
        Some(Self { finished: settings.finished.as_ref()?, unreliable })
    }

    pub(super) fn is_finished(&self, stepper: &mut Stepper, state: &State) -> Result<bool, ModelError> {
        stepper.holds(self.finished, state)
    }

    /// `steps` are all that the state has.
    pub(super) fn is_stuck(&self, stepper: &mut Stepper, state: &State, steps: &[Step]) -> Result<bool, ModelError> {
        let is_way_on = |step: &Step| {
            step.state != *state && !step.actions.iter().any(|action| self.unreliable.contains(&action.name.as_str()))
        };
        Ok(!steps.iter().any(is_way_on) && !self.is_finished(stepper, state)?)
    }
}
