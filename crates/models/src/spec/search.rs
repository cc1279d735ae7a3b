//! Searches of the model alone.

use std::collections::BTreeMap;
use std::time::Duration;

use gainsay_tla_check::{Limit, Limits, SearchOptions, Step, Verdict, Violation};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{Property, Spec, State, refusal};
use crate::error::{Result, refuse};

pub(crate) struct Search {
    pub(crate) states: u64,
    /// The limit that ended the search early.
    pub(crate) cut_short: Option<String>,
    /// A shortest behaviour that breaks each `always` property that can be broken.
    pub(crate) counterexamples: BTreeMap<String, Vec<State>>,
    /// A shortest behaviour that reaches each `sometimes` property that can be reached.
    pub(crate) witnesses: BTreeMap<String, Vec<State>>,
}

impl Spec {
    pub(crate) fn random_walk(&self, seed: u64, steps: usize) -> Result<Vec<State>> {
        let constraints = self.model.constraints();
        // An action constraint has no value in one state, and is passed over.
        let is_within_bounds =
            |state: &State| constraints.iter().all(|name| self.stepper.borrow_mut().holds(name, state).unwrap_or(true));
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut walk: Vec<State> = self.initial.choose(&mut random).cloned().into_iter().collect();
        while let Some(state) = walk.last().filter(|_| walk.len() <= steps) {
            let successors = self.successors(state)?;
            let moving: Vec<&Step> =
                successors.iter().filter(|step| step.state != *state && is_within_bounds(&step.state)).collect();
            let Some(step) = moving.choose(&mut random) else { break };
            walk.push(step.state.clone());
        }
        Ok(walk)
    }

    /// Also checks what only `Spec.cfg` lists. That is about the model itself, so breaking it is an error.
    pub(crate) fn search(&self, always: &[Property], sometimes: &[Property], time: Duration) -> Result<Search> {
        let names =
            |properties: &[Property]| properties.iter().map(|property| property.name.clone()).collect::<Vec<_>>();
        let always = names(always);
        let own = [self.model.invariants(), self.model.properties()]
            .concat()
            .into_iter()
            .filter(|name| !always.contains(name));
        let report = self.model.search(&SearchOptions {
            limits: Limits { time: Some(time), ..Limits::default() },
            workers: std::thread::available_parallelism().map_or(1, usize::from),
            checks: Some(always.iter().cloned().chain(own).collect()),
            goals: names(sometimes),
            keep_going: true,
            ..SearchOptions::default()
        });
        if let Verdict::Error(error) = &report.verdict {
            return Err(refusal(&self.root, error));
        }
        let states = |trace: Vec<Step>| trace.into_iter().map(|step| step.state).collect();
        let mut counterexamples = BTreeMap::new();
        for Violation { property, message, trace, .. } in report.violations {
            let Some(property) = property.filter(|name| always.contains(name)) else {
                let actions: Vec<String> =
                    trace.iter().filter_map(|step| Some(step.actions.last()?.to_string())).collect();
                refuse!("the spec fails a check of its own: {message}. The steps: [{}]", actions.join(", "));
            };
            counterexamples.insert(property, states(trace));
        }
        let cut_short = report.limit.map(|limit| match limit {
            Limit::Time => format!("the limit of {} s", time.as_secs()),
            other => format!("the limit on {other:?}").to_lowercase(),
        });
        let witnesses = report.witnesses.into_iter().map(|witness| (witness.goal, states(witness.trace))).collect();
        Ok(Search { states: report.distinct_states, cut_short, counterexamples, witnesses })
    }
}
