//! `gainsay fuzz`.

use gainsay_finding::Exit;

use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) fn run(_: Arguments, _: &Output) -> anyhow::Result<Exit> {
    anyhow::bail!("`gainsay fuzz` does not exist yet")
}
