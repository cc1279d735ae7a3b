//! `gainsay check`.

use gainsay_finding::Exit;
use gainsay_repo::Repository;

use crate::analyses::Mode;
use crate::output::Output;
use crate::pipeline::{Scope, survey};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gainsay check --only models")]
pub(crate) struct Arguments {
    #[command(flatten)]
    scope: Scope,
}

pub(crate) fn run(Arguments { scope }: Arguments, output: &Output) -> anyhow::Result<Exit> {
    let repository = Repository::open(&scope.path)?;
    let results = survey(&repository, &scope.analysers(), Mode::Check, output)?;
    scope.conclude(&repository, results, output)
}
