//! Every SDK, and the C example, against the same cases. `README.md` says what their drivers do.

mod cases;
mod go;

use std::path::{Path, PathBuf};
use std::time::Duration;

use gainsay_driver::Launch;
use gainsay_sandbox::Command;

/// The schedulers of the others are tested beside their code.
const WITH_CASES_OF_THEIR_OWN: [&str; 3] = ["java", "javascript", "rust"];

fn sdk(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../sdk").join(language).canonicalize().unwrap()
}

fn root(language: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("drivers").join(language)
}

fn launch(command: Command, root: &Path, driver: &str) -> Launch {
    let command = command.env("GAINSAY_ROOT", root).env("GAINSAY_MODEL", root.join("gainsay")).env("CASE", driver);
    Launch { command, reply_limit: Duration::from_secs(60) }
}

fn passes_everything(language: &str, command: impl Fn(&str) -> Command) {
    let launcher = |driver: &str| launch(command(driver), &root(language), driver);
    for file in ["protocol.json", "tasks.json", "network.json"] {
        cases::pass(file, &launcher);
    }
    cases::log_a_trace(&launcher);
    if WITH_CASES_OF_THEIR_OWN.contains(&language) {
        cases::pass(&format!("{language}.json"), &launcher);
    }
}

#[test]
fn python() {
    passes_everything("python", |driver| {
        let modules = std::env::join_paths([sdk("python"), root("python")]).unwrap();
        let file = root("python").join(format!("gainsay/{driver}_driver.py"));
        Command::new("python3").args(["-B", "-m", "gainsay"]).arg(file).env("PYTHONPATH", modules)
    });
}

#[test]
fn rust() {
    // Within a workspace, a panic names its file from the workspace's root.
    passes_everything("rust", |_| Command::new(env!("CARGO_BIN_EXE_suite-driver")).folder(sdk("..")));
}

#[test]
fn javascript() {
    let node = Command::new("node").arg(sdk("javascript/src/main.js"));
    passes_everything("javascript", |driver| {
        let file = if driver == "runtime" { "runtime.mjs" } else { "driver.mjs" };
        node.clone().arg(root("javascript").join("gainsay").join(file))
    });
}

#[test]
fn java() {
    let classes = tempfile::tempdir().unwrap();
    let sources = ["gainsay/Counting.java", "gainsay/Mail.java", "gainsay/Threads.java", "Counter.java"]
        .map(|file| root("java").join(file));
    let sdk_files = std::fs::read_dir(sdk("java/src/gainsay")).unwrap().map(|file| file.unwrap().path());
    build(
        Command::new("javac")
            .args(["-J-XX:TieredStopAtLevel=1", "-d"])
            .arg(classes.path())
            .args(sources)
            .args(sdk_files),
    );
    passes_everything("java", |driver| {
        let class = match driver {
            "mail" => "Mail",
            "runtime" => "Threads",
            _ => "Counting",
        };
        let java = Command::new("java").arg("-cp").arg(classes.path()).args(["gainsay.Server", class]);
        java.env("GAINSAY_SOURCE_PATH", root("java"))
    });
}

#[test]
fn c() {
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("driver");
    let warnings = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror"];
    build(Command::new("cc").args(warnings).arg(sdk("c/driver.c")).arg("-o").arg(&binary));
    cases::pass("protocol.json", &|driver| launch(Command::new(&binary), &sdk("c"), driver));
}

fn build(command: Command) {
    let finished = command.run().unwrap();
    assert!(finished.succeeded(), "{}", finished.last_lines());
}
