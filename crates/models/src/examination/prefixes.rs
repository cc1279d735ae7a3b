//! Takes the code to the deep situations that the model's author names, and searches on from there.

use gainsay_driver::{Run, Schedule, Style, random_run_from};
use gainsay_tla_check::Limits;

use super::examiner::{Examiner, Origin};
use super::steering::COUNTEREXAMPLE_ATTEMPTS;
use super::unfollowed::detour;
use crate::conformance::judge;
use crate::error::Result;
use crate::narration::transcript;
use crate::spec::{Space, State, states_of};
use crate::stored::manifest::Prefix;
use crate::verdicts;

/// Limits on states, and not on time, give the same result on every machine.
pub(super) const ONWARD_STATES: u64 = 100_000;
const WAYPOINT_STATES: u64 = 1_000_000;
/// Each prefix gets this share of the model's random runs.
const RUNS_SHARE: u32 = 10;

/// A real run, and a model state that explains its end.
pub(super) type Start = (Run, State);

impl Examiner<'_> {
    pub(super) fn search_from_prefixes(&mut self, seed: u32) -> Result<Vec<Start>> {
        let (model, mut starts) = (self.model, Vec::new());
        if model.manifest.prefixes.is_empty() {
            return Ok(starts);
        }
        let (space, mut states) = (model.spec.unbounded()?, 0);
        for prefix in &model.manifest.prefixes {
            match self.reach(prefix, &space)? {
                Ok(start) => starts.push(start),
                Err(problem) => {
                    self.lost_prefixes.push(format!("the [[prefix]] {:?} is not reached. {problem}", prefix.says))
                }
            }
        }
        for start in &starts {
            for seed in seed..seed.saturating_add(model.manifest.bounds.runs / RUNS_SHARE) {
                let run = random_run_from(&mut self.driver, &self.policy, &start.0.schedule, seed, Style::Mixed)?;
                self.add(run, Origin::Other)?;
            }
            let limits = Limits { states: Some(ONWARD_STATES), ..Limits::default() };
            states += self.search_onward(&space, std::slice::from_ref(start), limits)?;
        }
        let detail = format!("{states} more states were searched onward from {} prefixes", starts.len());
        self.measures.push(verdicts::measure(model, detail));
        Ok(starts)
    }

    /// Gives the number of states that were searched.
    pub(super) fn search_onward(&mut self, space: &Space, starts: &[Start], limits: Limits) -> Result<u64> {
        // Every state after one that breaks a property would break it again, and hide what else there is.
        let open = self.open_properties();
        if open.is_empty() || starts.is_empty() || self.has_diverged() {
            return Ok(0);
        }
        let foray = space.search(&open, Some(starts.iter().map(|(_, state)| state.clone()).collect()), limits)?;
        for (property, trace) in &foray.counterexamples {
            let behaviour = states_of(trace);
            let start = starts.iter().find(|(_, state)| Some(state) == behaviour.first());
            self.pursue(property, start.map(|(run, _)| run), &behaviour)?;
        }
        Ok(foray.states)
    }

    /// The `always` properties that nothing has broken yet, in the code or in the model.
    pub(super) fn open_properties(&self) -> Vec<String> {
        let is_open = |name: &&String| !self.has_broken(name) && self.unfollowed.iter().all(|l| l.property != **name);
        self.model.always.iter().map(|property| &property.name).filter(is_open).cloned().collect()
    }

    fn reach(&mut self, prefix: &Prefix, space: &Space) -> Result<Result<Start, String>> {
        let mut setup = self.policy.setup(0);
        let knobs = self.policy.declarations.knobs.iter();
        setup.knobs = knobs.filter_map(|(name, values)| Some((name.clone(), values.first()?.clone()))).collect();
        let mut run =
            self.driver.run(&super::within(&self.policy, &Schedule { setup, moves: prefix.moves.clone() }))?;
        self.add(run.clone(), Origin::Other)?;
        if run.schedule.moves != prefix.moves {
            let made = prefix.moves.iter().zip(&run.schedule.moves).take_while(|(left, right)| left == right).count();
            let (missed, so_far) = (&prefix.moves[made], transcript(&run.prefix(made)));
            return Ok(Err(format!("The move {missed} is not enabled, or over its budget, after:\n{so_far}")));
        }
        let Some(mut state) = judge(self.model, &run)?.ends.into_iter().next() else {
            return Ok(Err("The model cannot explain its moves.".to_owned()));
        };
        for goal in &prefix.through {
            let Some(way) = space.way_to(goal, state, Limits { states: Some(WAYPOINT_STATES), ..Limits::default() })?
            else {
                let so_far = transcript(&run);
                return Ok(Err(format!(
                    "{goal} is not true within {WAYPOINT_STATES} states; name a nearer step first. So far:\n{so_far}"
                )));
            };
            let followed = self.follower(COUNTEREXAMPLE_ATTEMPTS).follow_from(run, &way)?;
            self.add(followed.run.clone(), Origin::Other)?;
            if !followed.is_complete {
                return Ok(Err(format!("On the way to {goal}: {}", detour(&self.model.events_of(&way)?, &followed))));
            }
            (run, state) = (followed.run, way[way.len() - 1].clone());
        }
        Ok(Ok((run, state)))
    }
}
