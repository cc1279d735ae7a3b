//! A test that forces one order with gates: the first two rules of `reproduced`.

use std::collections::BTreeSet;
use std::path::Path;

use gainsay_repo::{Changes, Version};
use gainsay_target::Target;
use gainsay_tla_trace::Trace;
use serde::Deserialize;

use super::instrumentation::{Instrumentation, Marks};
use super::judging::{Judge, Judged};
use super::probe::{HEADER, HEADER_NAME};
use super::recording::Recording;
use super::running::{Ending, Purpose, Run, run};
use super::{Recorded, identity, stillness, stuck};
use crate::error::{Result, refuse};
use crate::stored;
use crate::stored::records::{Subject, finding_folder};

pub(super) const TEST: &str = "test.toml";
pub(super) const REPEATS: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Commands {
    #[serde(rename = "version")]
    _version: Version<1>,
    build: Option<String>,
    run: String,
}

pub(super) struct ForcingTest {
    pub(super) subject: Subject,
    pub(super) folder: String,
    commands: Commands,
}

/// A test that fails as the model says, every time.
pub(super) struct Breach {
    pub(super) recording: Recording,
    pub(super) held: BTreeSet<String>,
}

pub(super) enum Shown {
    Fails(Breach),
    Passes,
    /// Why the model cannot explain it.
    Diverges(String),
    /// Why it shows nothing either way.
    Nothing(String),
}

pub(super) struct Trial {
    pub(super) shown: Shown,
    /// The last run, if the test got so far.
    pub(super) last: Option<Run>,
    pub(super) traces: Vec<Trace>,
}

impl ForcingTest {
    /// `None` if none is stored.
    pub(super) fn load(root: &Path, model: &str, subject: &Subject) -> Result<Option<Self>> {
        let folder = finding_folder(model, &identity(subject).slug());
        let file = format!("{folder}/{TEST}");
        let commands = root.join(&file).exists().then(|| stored::read(root, &file)).transpose()?;
        Ok(commands.map(|commands| Self { subject: subject.clone(), folder, commands }))
    }

    /// Builds it and runs it in new processes, with `edits` on top of the instrumented source.
    pub(super) fn run(
        &self,
        target: &mut Target,
        recorded: &Recorded,
        (instrumentation, edits): (&Instrumentation, &Changes),
        times: usize,
    ) -> Result<Vec<Run>> {
        if self.subject == stuck() && !stillness::is_supported() {
            refuse!("a hang can be confirmed only on Linux, where /proc tells blocked threads from slow ones");
        }
        let marks = Marks::fresh();
        let laid = edits.then(&instrumentation.marked(&marks)).with(&format!("{}/{HEADER_NAME}", self.folder), HEADER);
        recorded.while_instrumented(target, &laid, |target| {
            let command = |line: &str| target.shell(line).env("GAINSAY_TEST", target.root().join(&self.folder));
            if let Some(line) = &self.commands.build {
                let built = command(line).run().map_err(gainsay_target::Error::from)?;
                if !built.succeeded() {
                    refuse!("{}/{TEST}: `build` {}\n{}", self.folder, built.ending, built.last_lines());
                }
            }
            let (mut runs, _services) = (Vec::<Run>::new(), target.start_services()?);
            // A run that logs nothing, or a hang that is none, will be refused anyway.
            let is_hopeless = |run: &Run| {
                run.logs.recordings.is_empty() || (self.subject == stuck() && matches!(run.ending, Ending::Failed(_)))
            };
            while runs.len() < times && !runs.iter().any(is_hopeless) {
                runs.push(run(command(&self.commands.run), Purpose::ForcedOrder, &recorded.settings, &marks)?);
            }
            Ok(runs)
        })
    }

    pub(super) fn try_out(&self, target: &mut Target, recorded: &Recorded) -> Result<Trial> {
        let runs = self.run(target, recorded, (&recorded.instrumentation, &Changes::default()), REPEATS)?;
        let mut judge = Judge::new(recorded)?;
        let judged = runs.iter().map(|run| judge.judge(run)).collect::<Result<Vec<_>>>()?;
        let shown = self.shown_by(&runs, &judged);
        Ok(Trial { shown, last: runs.last().cloned(), traces: judged.into_iter().flat_map(|one| one.traces).collect() })
    }

    fn shown_by(&self, runs: &[Run], judged: &[Judged]) -> Shown {
        if let Some(divergence) = judged.iter().find_map(|one| one.divergence.clone()) {
            return Shown::Diverges(divergence);
        }
        if let Some(silent) = runs.iter().find(|run| run.logs.recordings.is_empty()) {
            let how = if let Ending::Failed(how) = &silent.ending { format!(". It {how}") } else { String::new() };
            return Shown::Nothing(format!("the test logs no event, so it does not run the instrumented source{how}"));
        }
        let failing: Vec<&Recording> = judged.iter().filter_map(|one| one.broken.get(&self.subject)).collect();
        match (failing.as_slice(), runs.iter().find(|run| run.ending != Ending::Passed)) {
            ([first, ..], _) if failing.len() == REPEATS => {
                Shown::Fails(Breach { recording: (*first).clone(), held: runs[0].logs.held.clone() })
            }
            ([], None) => Shown::Passes,
            ([], Some(run)) => {
                let how = if let Ending::Failed(how) = &run.ending { how.as_str() } else { "hung" };
                Shown::Nothing(format!("the test's trace does not show the failure, and the test {how}"))
            }
            _ => Shown::Nothing(format!(
                "the test fails in {} of {} runs, so it does not force the order",
                failing.len(),
                runs.len()
            )),
        }
    }
}

impl Trial {
    pub(super) fn transcript(&self) -> String {
        self.last.iter().flat_map(|run| run.logs.recordings.last()).map(Recording::whole_transcript).collect()
    }
}
