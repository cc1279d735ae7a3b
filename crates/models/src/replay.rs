//! Runs a finding's saved schedule on the code as it stands.

use gainsay_finding::{Replay, Verdict};
use gainsay_repo::Repository;
use gainsay_target::Scratch;

use crate::error::{Error, Result, refuse};
use crate::examination::{REPEATS, start, within};
use crate::liveness::in_runs::judge;
use crate::model::Model;
use crate::narration;
use crate::stored::model_names;
use crate::stored::records::{Records, SavedSchedule};

pub fn replay(repository: &Repository, finding: &str) -> Result<Replay, Error> {
    if let Some(replay) = crate::recorded::replay(repository, finding)? {
        return Ok(replay);
    }
    let mut known = Vec::new();
    for model in model_names(repository.root()) {
        let mut saved = Records { repository, model: &model }.schedules()?;
        known.extend(saved.iter().map(|saved| saved.breaks.finding_id(&model)));
        saved.retain(|saved| saved.breaks.finding_id(&model) == finding);
        saved.dedup_by(|left, right| left.schedule == right.schedule);
        let mut replays =
            saved.iter().map(|saved| replay_saved(repository, &model, saved)).collect::<Result<Vec<_>>>()?;
        // A check may have found a newer schedule than the stored one.
        replays.sort_by_key(|replay| replay.verdict != Verdict::Violated);
        if let Some(replay) = replays.into_iter().next() {
            return Ok(replay);
        }
    }
    known.sort();
    known.dedup();
    let hint = if known.is_empty() {
        "`gainsay check` saves one for each finding".to_owned()
    } else {
        format!("these have one: {}", known.join(", "))
    };
    refuse!("no schedule is saved for the finding `{finding}` in {}; {hint}", repository.root().display())
}

fn replay_saved(repository: &Repository, name: &str, saved: &SavedSchedule) -> Result<Replay> {
    let mut scratch = Scratch::open(repository)?;
    let target = Model::target(&mut scratch, name)?;
    let model = Model::load(target.scratch(), name)?;
    let (launch, _services) = (model.launch(&target)?, target.start_services()?);
    let (mut driver, policy) = start(&model, &launch)?;
    let run = driver.run(&within(&policy, &saved.schedule))?;
    launch.confirm(&run, REPEATS)?;

    let judged = judge(&model, &run)?;
    let skipped = saved.schedule.moves.len() - run.schedule.moves.len();
    let (verdict, detail) = if judged.broken.contains_key(&saved.breaks.subject) {
        (Verdict::Violated, format!("The real code still fails this schedule, {REPEATS} times out of {REPEATS}."))
    } else if let Some(other) = judged.broken.keys().next() {
        (Verdict::Incomplete, format!("This schedule now fails in another way: {}.", other.name()))
    } else if let Some(stale) = &judged.divergence {
        (Verdict::Incomplete, format!("The model is stale, and cannot judge this run: {}", stale.reason))
    } else {
        let partly =
            if skipped == 0 { String::new() } else { format!(", and {skipped} of its moves can no longer be made") };
        (Verdict::Holds, format!("This schedule passes now{partly}. `gainsay check` tries the others."))
    };
    let (steps, requirement) = (narration::steps(&model, &run), narration::requirement(&model, &saved.breaks.subject));
    Ok(Replay { finding: saved.breaks.finding_id(name), verdict, detail, steps, requirement })
}
