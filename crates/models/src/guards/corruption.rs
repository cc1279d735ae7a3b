//! A model that explains any run says nothing of the code, so it must reject runs that were tampered with.

use std::collections::BTreeMap;

use gainsay_driver::Run;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value as Json;

use crate::conformance::Judge;
use crate::error::Result;
use crate::model::Model;

const RUNS_LOOKED_AT: usize = 40;
const FOR_EACH_VARIABLE: usize = 12;
/// With fewer, a variable whose values the environment picks could look unconstrained by chance.
const FEWEST_TO_CONDEMN: usize = 5;

/// For each reported variable, how many corrupted runs were made, and how many of them were rejected.
pub(crate) struct Corruptions(BTreeMap<String, (usize, usize)>);

impl Corruptions {
    /// Where a move changed a variable, a corrupted run has another value that the variable really takes. Some such
    /// runs are legitimate, so not all can be rejected.
    pub(crate) fn of(model: &Model, runs: &[Run]) -> Result<Self> {
        let runs = &runs[..runs.len().min(RUNS_LOOKED_AT)];
        let (mut random, mut judge) = (ChaCha8Rng::seed_from_u64(0), Judge::new(model));
        let mut counts = BTreeMap::new();
        for variable in model.spec.variables() {
            let observations = runs.iter().flat_map(|run| &run.observations);
            let values: Vec<&Json> = observations.filter_map(|seen| seen.state.get(variable)).collect();
            let mut changes: Vec<(&Run, usize)> =
                runs.iter().flat_map(|run| changes_of(variable, run).map(move |at| (run, at))).collect();
            changes.shuffle(&mut random);
            for (run, at) in changes.into_iter().take(FOR_EACH_VARIABLE) {
                let truth = unordered(&run.observations[at].state[variable]);
                let others: Vec<&Json> = values.choose_multiple(&mut random, 200).copied().collect();
                let Some(other) = others.into_iter().find(|value| unordered(value) != truth) else { continue };
                let mut corrupted = run.clone();
                corrupted.observations[at].state.insert(variable.clone(), other.clone());
                let (made, rejected) = counts.entry(variable.clone()).or_insert((0, 0));
                *made += 1;
                // On values that it never foresaw, a spec may have no value at all.
                *rejected += usize::from(judge.judge(&corrupted).map_or(true, |judged| judged.divergence.is_some()));
            }
        }
        Ok(Self(counts))
    }

    pub(crate) fn summary(&self) -> String {
        let (made, rejected) = self.totals();
        format!("the model rejects {rejected} of {made} runs in which one reported value was corrupted")
    }

    /// Why the model is too loose, if it is.
    pub(crate) fn flaw(&self) -> Option<String> {
        let is_loose = |(made, rejected): (usize, usize)| made >= FEWEST_TO_CONDEMN && rejected == 0;
        let (made, rejected) = self.totals();
        match self.0.iter().find(|(_, counts)| is_loose(**counts)) {
            Some((variable, _)) => Some(format!("the model accepts runs whatever value `{variable}` is corrupted to")),
            None => (made >= FEWEST_TO_CONDEMN && rejected * 2 < made)
                .then(|| format!("{}, which is too few", self.summary())),
        }
    }

    fn totals(&self) -> (usize, usize) {
        self.0.values().fold((0, 0), |(made, rejected), counts| (made + counts.0, rejected + counts.1))
    }
}

fn changes_of<'a>(variable: &'a str, run: &'a Run) -> impl Iterator<Item = usize> + 'a {
    (1..run.observations.len()).filter(move |&at| {
        let (before, after) = (&run.observations[at - 1], &run.observations[at]);
        after.failure.is_none()
            && after.state.get(variable).is_some_and(|value| before.state.get(variable) != Some(value))
    })
}

/// An array may stand for a set, so another order of it may be no corruption.
fn unordered(value: &Json) -> Vec<u8> {
    let mut letters = value.to_string().into_bytes();
    if letters.contains(&b'[') {
        letters.sort_unstable();
    }
    letters
}
