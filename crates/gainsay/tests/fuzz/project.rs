//! A throw-away copy of a project in Go.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gainsay_repo::tree;
use serde_json::Value;

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    _outer: tempfile::TempDir,
}

impl Project {
    /// `source` is relative to this crate.
    pub(crate) fn of(source: &str) -> Self {
        let (source, outer) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(source), tempfile::tempdir().unwrap());
        let root = outer.path().join("my café");
        tree::mirror(&source, &root, &tree::list(&source).unwrap()).unwrap();
        Self { root, _outer: outer }
    }

    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {path}");
        fs::write(self.root.join(path), text.replace(old, new)).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gainsay"));
        // Go's standard library takes a quarter of a minute to compile.
        command.env("GAINSAY_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command.args(line.split(' ')).arg("--json").current_dir(&self.root);
        command
    }

    #[track_caller]
    pub(crate) fn gainsay(&self, line: &str, exit: i32) -> Value {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let mut document: Value = serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("{line}: {stdout}{stderr}"));
        if output.status.code() != Some(exit) {
            document.pointer_mut("/campaign/curve").map(Value::take);
            panic!("{line}: {}\n{document:#}\n{stderr}", output.status);
        }
        document
    }
}

#[track_caller]
pub(crate) fn assert_says(document: &Value, words: &str) {
    assert!(document.to_string().contains(words), "no {words:?} in {document:#}");
}
