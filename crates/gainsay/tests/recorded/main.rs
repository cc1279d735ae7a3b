//! Code that cannot be stepped, from the traces of its own tests to a reproduced finding, as a user runs it.

mod cheats;
mod example;
#[allow(dead_code)]
#[path = "../models/project.rs"]
mod project;

use std::path::{Path, PathBuf};

use gainsay_repo::git::changes_of_patch;
use project::{Project, Reply, copy};

const MODEL: &str = "gainsay/models/stop-while-idle";
const FINDING: &str = "gainsay/models/stop-while-idle/findings/failure-deadlock";
const SOURCE: &str = "src/task_queue.c";

fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/task-queue")
}

/// The example without the files whose paths hold any of these.
fn project_without(parts: &[&str]) -> Project {
    Project::of(&example(), |path| !parts.iter().any(|part| path.contains(part)))
}

/// A file, by its name within the project, the model or the finding; text that stands once in it; what replaces that.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn edit(root: &Path, edits: &[Edit]) {
    for (name, old, new) in edits {
        let file = ["", MODEL, FINDING].iter().map(|folder| root.join(folder).join(name)).find(|file| file.exists());
        let text = std::fs::read_to_string(file.as_ref().unwrap()).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {name}");
        std::fs::write(file.unwrap(), text.replace(old, new)).unwrap();
    }
}

/// Applies one of the example's patches.
fn apply(root: &Path, patch: &str, wanted: impl Fn(&str) -> bool) {
    let patch = std::fs::read(example().join(patch)).unwrap();
    changes_of_patch(root, &patch).unwrap().only(wanted).write_to(root).unwrap();
}

fn instrument(root: &Path) {
    apply(root, &format!("{MODEL}/instrumentation.patch"), |_| true);
}

fn write_test(root: &Path) {
    copy(&example(), root, |path| path.starts_with(&format!("{FINDING}/test.")));
}

/// As an agent would: the source and the spec, and no word about the probes.
fn write_fix(root: &Path) {
    copy(&example(), root, |path| path == format!("{FINDING}/fix.toml"));
    apply(root, &format!("{FINDING}/fix.patch"), |path| !path.ends_with(".patch"));
}

fn submit(project: &Project, id: &str) -> Reply {
    project.gainsay(&["task", "submit", id])
}

#[track_caller]
fn assert_says(reply: &Reply, words: &str) {
    assert!(reply.stdout.contains(words), "no {words:?} in:\n{}\n{}", reply.stdout, reply.stderr);
}

/// Replaces the test by one with this body.
fn write_main(root: &Path, body: &str) {
    let text =
        format!("#include \"gainsay_trace.h\"\n#include \"task_queue.h\"\nint main(void) {{ {body} return 0; }}\n");
    std::fs::write(root.join(FINDING).join("test.c"), text).unwrap();
}

/// Moves the probes out of the source and into the model's patch, as a user who writes a model would.
fn store_probes(root: &Path) {
    let woven = std::fs::read_to_string(root.join(SOURCE)).unwrap();
    let plain: String = woven.split_inclusive('\n').filter(|line| !line.to_lowercase().contains("gainsay_")).collect();
    std::fs::write(root.join(SOURCE), plain).unwrap();
    let patch = gainsay_repo::Changes::of(SOURCE, woven).to_patch(root).unwrap();
    std::fs::write(root.join(MODEL).join("instrumentation.patch"), patch).unwrap();
}
