//! The Go SDK.

use std::path::Path;

use gainsay_sandbox::Command;

fn go(folder: &Path, arguments: &[&str]) {
    let output = std::process::Command::new("go").args(arguments).current_dir(folder).output().expect("Go on the PATH");
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
}

#[test]
fn passes_the_suite() {
    let driver = concat!(env!("CARGO_TARGET_TMPDIR"), "/go-suite-driver");
    go(&super::root("go"), &["build", "-buildvcs=false", "-o", driver, "./gainsay"]);
    super::passes_everything("go", |_| Command::new(driver));
}

#[test]
fn passes_its_own_tests() {
    go(&super::sdk("go"), &["test", "-buildvcs=false", "."]);
}
