//! The `contracts` analysis on the command line.

use gainsay_finding::{Analysis, Replay, Results};
use gainsay_repo::{Changes, Repository};
use gainsay_tasks::{Judgement, Task};

use super::{Analyser, Mode, Request};
use crate::output::Output;

/// Its flags of `gainsay run`.
#[derive(clap::Args)]
#[group(id = "contracts")]
pub(crate) struct Flags {}

impl Flags {
    /// Stores what the user asks for, so that a survey posts its tasks.
    pub(crate) fn record(&self, _: &Repository, _: &Request) -> anyhow::Result<()> {
        Ok(())
    }
}

pub(crate) struct Contracts;

impl Analyser for Contracts {
    fn analysis(&self) -> Analysis {
        Analysis::Contracts
    }

    fn survey(&self, _: &Repository, _: Mode, _: &Output) -> anyhow::Result<(Results, Vec<Task>)> {
        Ok(Default::default())
    }

    fn posts(&self, _: &Task) -> bool {
        false
    }

    fn judge(&self, _: &Repository, task: &Task, _: &Changes) -> Result<Judgement, gainsay_tasks::Error> {
        Err(gainsay_tasks::Error::NoSuchTask(task.id.clone()))
    }

    fn has_consequences(&self, _: &Task) -> bool {
        true
    }

    fn replay(&self, _: &Repository, _: &str) -> anyhow::Result<Option<Replay>> {
        Ok(None)
    }
}
