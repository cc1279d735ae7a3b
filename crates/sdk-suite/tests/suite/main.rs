//! Every SDK, and the C example, against the same cases. `README.md` says what their drivers do.

mod cases;

use std::path::{Path, PathBuf};
use std::time::Duration;

use gainsay_driver::Launch;
use gainsay_sandbox::Command;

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
