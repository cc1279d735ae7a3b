//! The `models` analysis on the command line.

use gainsay_finding::{Analysis, Replay, Results};
use gainsay_models::{Gates, Keep, record_incident};
use gainsay_repo::{Changes, Repository};
use gainsay_tasks::{Gate, Judgement, Task};

use super::{Analyser, Mode, Request};
use crate::output::Output;

/// Its flags of `gainsay run`.
#[derive(clap::Args)]
#[group(id = "models")]
pub(crate) struct Flags {}

impl Flags {
    /// Stores what the user asks for, so that a survey posts its tasks.
    pub(crate) fn record(&self, repository: &Repository, request: &Request) -> anyhow::Result<()> {
        let _ = (request.is_named, request.is_first_run);
        if request.symptom.is_some() || !request.files.is_empty() {
            record_incident(repository, request.symptom, request.files)?;
        }
        Ok(())
    }
}

pub(crate) struct Models;

impl Analyser for Models {
    fn analysis(&self) -> Analysis {
        Analysis::Models
    }

    fn survey(&self, repository: &Repository, mode: Mode, output: &Output) -> anyhow::Result<(Results, Vec<Task>)> {
        let keep = if mode == Mode::Run { Keep::Stored } else { Keep::Cached };
        let survey = gainsay_models::survey(repository, keep, &|message| output.progress(message))?;
        Ok((survey.results, survey.tasks))
    }

    fn posts(&self, _: &Task) -> bool {
        true
    }

    fn judge(&self, repository: &Repository, task: &Task, answer: &Changes) -> Result<Judgement, gainsay_tasks::Error> {
        Gates { repository }.judge(task, answer)
    }

    fn has_consequences(&self, task: &Task) -> bool {
        Gates::has_consequences(task)
    }

    fn replay(&self, repository: &Repository, finding: &str) -> anyhow::Result<Option<Replay>> {
        Ok(Some(gainsay_models::replay(repository, finding)?))
    }
}
