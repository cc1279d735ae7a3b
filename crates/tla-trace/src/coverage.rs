//! What traces leave untested, though they conform.

use std::collections::BTreeSet;

use gainsay_tla_check::Model;
use serde::Serialize;

use crate::Trace;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// No event names them. Helpers that the actions call are among them.
    pub actions_never_logged: Vec<String>,
    /// No event shows any part of them, nor a definition that reads them.
    pub variables_never_observed: Vec<String>,
}

impl Coverage {
    /// Before any trace.
    pub fn new(model: &Model) -> Self {
        let actions_never_logged = model.actions().iter().map(|action| action.name.clone()).collect();
        Self { actions_never_logged, variables_never_observed: model.variables().to_vec() }
    }

    pub fn add(&mut self, model: &Model, trace: &Trace) {
        let (mut logged, mut is_observed) = (BTreeSet::new(), vec![false; model.variables().len()]);
        for event in trace.events() {
            logged.extend(event.action.as_deref());
            event.seen.iter().flat_map(|seen| &seen.subject.reads).for_each(|&at| is_observed[at] = true);
        }
        self.actions_never_logged.retain(|action| !logged.contains(action.as_str()));
        for (name, _) in model.variables().iter().zip(is_observed).filter(|(_, is_observed)| *is_observed) {
            self.variables_never_observed.retain(|other| other != name);
        }
    }
}
