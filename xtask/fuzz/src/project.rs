//! A copy of an example, and campaigns on it.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use gainsay_repo::tree;
use serde::Deserialize;

pub(crate) struct System {
    pub(crate) name: &'static str,
    pub(crate) model: &'static str,
    /// The files that bugs are seeded in, each with the functions that count; all, if none is named.
    pub(crate) code: &'static [(&'static str, &'static [&'static str])],
}

const SYSTEMS: &[System] = &[
    System {
        name: "two-phase-commit",
        model: "transactions",
        code: &[("coordinator.go", &[]), ("participant.go", &[])],
    },
    System {
        name: "etcd-raft",
        model: "elections-and-replication",
        // The rules of Raft itself, apart from flow control, snapshots, reads and membership.
        code: &[
            ("etcd/raft/log.go", &["maybeAppend", "findConflict", "commitTo", "isUpToDate", "maybeCommit"]),
            ("etcd/raft/quorum/majority.go", &["VoteResult"]),
            ("etcd/raft/raft.go", &["becomeFollower", "becomeCandidate", "handleAppendEntries", "handleHeartbeat"]),
        ],
    },
];

impl System {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        SYSTEMS.iter().find(|system| system.name == name)
    }
}

#[derive(Deserialize)]
pub(crate) struct Campaign {
    #[serde(flatten)]
    pub(crate) end: Point,
    pub(crate) curve: Vec<Point>,
    failures: Vec<serde::de::IgnoredAny>,
    casualties: Vec<serde::de::IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Point {
    pub(crate) runs: u64,
    pub(crate) steps: u64,
    pub(crate) seconds: f64,
    pub(crate) states: u64,
}

impl Campaign {
    pub(crate) fn has_failed(&self) -> bool {
        !self.failures.is_empty() || !self.casualties.is_empty()
    }

    pub(crate) fn of(child: Child) -> Result<Self> {
        let output = child.wait_with_output()?;
        let mut document: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let campaign = document.get_mut("campaign").map(serde_json::Value::take);
        Ok(Self::deserialize(campaign.with_context(|| format!("gainsay fuzz fails: {document:#}"))?)?)
    }
}

pub(crate) struct Project {
    gainsay: PathBuf,
    model: &'static str,
    folder: tempfile::TempDir,
}

pub(crate) fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

impl Project {
    /// Also has gainsay fetch and build it.
    pub(crate) fn copy(gainsay: PathBuf, path: &str, model: &'static str) -> Result<Self> {
        let project = Self { gainsay, model, folder: tempfile::tempdir()? };
        tree::mirror(&source(path), project.root(), &tree::list(&source(path))?)?;
        project.side_by_side(&["random"], 0, 1, 0)?;
        Ok(project)
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    /// A campaign with one driver.
    pub(crate) fn fuzz(&self) -> Command {
        let mut command = Command::new(&self.gainsay);
        command.args(["fuzz", self.model, "--jobs", "1", "--no-check", "--json"]).current_dir(self.root());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    /// One campaign for each guidance, all at once, so that any load on the machine slows them alike.
    pub(crate) fn side_by_side(
        &self,
        guidances: &[&str],
        seed: u64,
        runs: u64,
        mutant: usize,
    ) -> Result<Vec<Campaign>> {
        let start = |guidance: &&str| {
            let mut command = self.fuzz();
            command.args(["--no-corpus", "--fail-fast", "--guidance", guidance]).env("MUTANT", mutant.to_string());
            command.args(["--seed", &seed.to_string(), "--runs", &runs.to_string()]).spawn()
        };
        let children: Vec<Child> = guidances.iter().map(start).collect::<Result<_, _>>()?;
        children.into_iter().map(Campaign::of).collect()
    }
}
