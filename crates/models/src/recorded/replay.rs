//! Runs a finding's test on the code as it stands.

use gainsay_finding::{Replay, Verdict};
use gainsay_repo::Repository;
use gainsay_target::Scratch;

use super::forcing::{ForcingTest, REPEATS, Shown};
use super::{Recorded, identity, subjects, wording};
use crate::error::Result;
use crate::model::Model;
use crate::narration;
use crate::stored::manifest::Manifest;
use crate::stored::model_names;

/// `None` if no recorded model has a test for this finding.
pub(crate) fn replay(repository: &Repository, finding: &str) -> Result<Option<Replay>> {
    for name in model_names(repository.root()) {
        let Ok(manifest) = Manifest::read(repository.root(), &name) else { continue };
        let subject = subjects(&manifest).into_iter().find(|subject| identity(subject).finding_id(&name) == finding);
        if let Some(subject) = subject
            && let Some(test) = ForcingTest::load(repository.root(), &name, &subject)?
        {
            return replay_test(repository, &name, &test).map(Some);
        }
    }
    Ok(None)
}

fn replay_test(repository: &Repository, name: &str, test: &ForcingTest) -> Result<Replay> {
    let mut scratch = Scratch::open(repository)?;
    let mut target = Model::target(&mut scratch, name)?;
    let recorded = Recorded::load(target.scratch(), name)?;
    let trial = test.try_out(&mut target, &recorded)?;
    let mut recording = trial.last.and_then(|mut run| run.logs.recordings.pop()).unwrap_or_default();
    let (verdict, detail) = match trial.shown {
        Shown::Fails(breach) => {
            recording = breach.recording;
            (Verdict::Violated, format!("The real code still fails this test, {REPEATS} times out of {REPEATS}."))
        }
        Shown::Passes => (Verdict::Holds, "This test passes now. `gainsay check` searches the model.".to_owned()),
        Shown::Diverges(why) => (Verdict::Incomplete, format!("The model is stale, and cannot judge this run:\n{why}")),
        Shown::Nothing(why) => (Verdict::Incomplete, format!("Nothing is settled: {why}")),
    };
    let (steps, requirement) =
        (wording::steps(&recorded, &recording), narration::requirement(&recorded.model, &test.subject));
    Ok(Replay { finding: identity(&test.subject).finding_id(name), verdict, detail, steps, requirement })
}
