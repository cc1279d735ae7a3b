//! Recognises a real run that is stuck, or that goes round a fair cycle.

use std::collections::BTreeSet;

use gainsay_driver::{Move, Observation, Run, Schedule};

use crate::conformance::{self, Break, Judged};
use crate::error::Result;
use crate::model::Model;
use crate::spec::Property;
use crate::stored::records::Subject;

/// The code's hidden state cannot be compared, so a cycle counts only once the code has gone round it this often.
pub(crate) const LAPS: usize = 50;

/// Judges a run by all the model's properties.
pub(crate) fn judge(model: &Model, run: &Run) -> Result<Judged> {
    let mut judged = conformance::judge(model, run)?;
    let Some(lap) = (!model.eventually.is_empty()).then(|| endless(model, run)).flatten() else { return Ok(judged) };
    let (moves, conforms) = (run.schedule.moves.len(), judged.divergence.is_none());
    // A model that counts something on each lap knows that this is no cycle.
    if lap > 0 && (!conforms || conformance::judge(model, &run.prefix(moves - lap))?.ends != judged.ends) {
        return Ok(judged);
    }
    for property in &model.eventually {
        if stays_owed(model, property, &run.observations[moves - lap..])? {
            judged.broken.insert(Subject::Property(property.name.clone()), Break { moves, conforms, observed: true });
        }
    }
    Ok(judged)
}

/// The length of the lap that the run ends by repeating; 0 if it ends stuck.
pub(crate) fn endless(model: &Model, run: &Run) -> Option<usize> {
    if run.failure().is_some_and(|failure| failure.kind != "deadlock") {
        return None;
    }
    if run.enabled().iter().all(|next| model.manifest.is_fault(&next.kind)) {
        return Some(0);
    }
    let (moves, seen, end) = (&run.schedule.moves, &run.observations, run.schedule.moves.len());
    (1..=end / LAPS).find(|&lap| {
        let repeats = |at: usize| moves[at] == moves[at - lap] && is_alike(&seen[at + 1], &seen[at + 1 - lap]);
        (end - (LAPS - 1) * lap..end).all(repeats) && is_fair_lap(model, run, end - lap, end)
    })
}

/// A schedule that repeats the run's first fair lap on which `property` stays owed.
pub(crate) fn pumped(model: &Model, property: &Property, run: &Run) -> Result<Option<Schedule>> {
    for end in 1..run.observations.len() {
        let Some(start) = (0..end).rev().find(|&start| is_fair_lap(model, run, start, end)) else { continue };
        if stays_owed(model, property, &run.observations[start..=end])? {
            let (stem, lap) = run.schedule.moves[..end].split_at(start);
            let moves = stem.iter().chain(std::iter::repeat_n(lap, LAPS).flatten()).cloned().collect();
            return Ok(Some(Schedule { setup: run.schedule.setup.clone(), moves }));
        }
    }
    Ok(None)
}

fn is_alike(left: &Observation, right: &Observation) -> bool {
    left.state == right.state && left.moves == right.moves
}

fn is_fair_lap(model: &Model, run: &Run, start: usize, end: usize) -> bool {
    let is_fault = |made: &Move| model.manifest.is_fault(&made.kind);
    let lap = &run.schedule.moves[start..end];
    let mut possible = run.observations[start..end].iter().flat_map(|seen| &seen.moves);
    is_alike(&run.observations[start], &run.observations[end])
        && !lap.iter().any(is_fault)
        && possible.all(|next| is_fault(next) || lap.contains(next))
}

fn stays_owed(model: &Model, property: &Property, observations: &[Observation]) -> Result<bool> {
    let mut always_owed: Option<BTreeSet<_>> = None;
    for seen in observations {
        let Some(state) = model.spec.decode(seen, &property.reads)? else { return Ok(false) };
        let mut owed = model.spec.owed(property, &state)?;
        owed.retain(|debt| always_owed.as_ref().is_none_or(|earlier| earlier.contains(debt)));
        always_owed = Some(owed);
    }
    Ok(always_owed.is_some_and(|owed| !owed.is_empty()))
}
