//! `gainsay replay`.

use std::path::PathBuf;

use gainsay_finding::Exit;
use gainsay_repo::Repository;

use crate::analyses;
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if the schedule still fails.\n\nExample:\n  gainsay replay 3f9a0c1b7e")]
pub(crate) struct Arguments {
    /// The finding's id
    finding: String,
    /// The repository
    #[arg(default_value = ".")]
    path: PathBuf,
}

pub(crate) fn run(arguments: Arguments, output: &Output) -> anyhow::Result<Exit> {
    let repository = Repository::open(&arguments.path)?;
    let replay = analyses::ALL.iter().find_map(|analyser| analyser.replay(&repository, &arguments.finding).transpose());
    let replay = replay.ok_or_else(|| anyhow::anyhow!("there is no finding {}", arguments.finding))??;
    output.result(&replay, || gainsay_report::terminal::replay(&replay))?;
    Ok(replay.verdict.into())
}
