//! A run that one can walk away from: the sandbox, interruptions, MCP, `init` and `doctor`.
#![cfg(target_os = "linux")]

mod hostile;
mod interruptions;
mod mcp;
mod setting_up;

use std::process::Command;

use gainsay_repo::{Changes, git, read_text};
use serde_json::Value;
use xtask_safety::{FINDING, MODEL, Project, SMALL_BOUNDS, example};

const GAINSAY: &str = env!("CARGO_BIN_EXE_gainsay");

fn command(project: &Project) -> Command {
    let mut command = Command::new(GAINSAY);
    command.current_dir(&project.root);
    command
}

/// What it printed, and its warnings.
#[track_caller]
fn finish(command: &mut Command, exit: i32) -> (Value, String) {
    let output = command.arg("--json").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(exit), "{stdout}{stderr}");
    (serde_json::from_str(&stdout).unwrap(), stderr)
}

#[track_caller]
fn gainsay(project: &Project, arguments: &[&str], exit: i32) -> Value {
    finish(command(project).args(arguments), exit).0
}

fn stored(path: &str) -> String {
    read_text(&example().join(path)).unwrap()
}

fn model_answer() -> Changes {
    let files = ["Spec.tla", "Spec.cfg", "driver.py"].map(|name| format!("{MODEL}/{name}"));
    let manifest = format!("{MODEL}/model.toml");
    files
        .iter()
        .fold(Changes::of(&manifest, stored(&manifest) + SMALL_BOUNDS), |all, path| all.with(path, stored(path)))
}

fn fix_answer(project: &Project) -> Changes {
    let (patch, notes) = (stored(&format!("{FINDING}/fix.patch")), format!("{FINDING}/fix.toml"));
    git::changes_of_patch(&project.root, patch.as_bytes()).unwrap().with(&notes, stored(&notes))
}
