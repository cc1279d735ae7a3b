//! A driver that misbehaves is an error, never a verdict, and leaves nothing running.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::project::{GAINSAY, MODEL, Project, edit};

/// Gives the example's driver a child process that outlives it, and `misdeed` as the first thing that a client does.
fn with_misdeed(misdeed: &str, reply_seconds: u32) -> Project {
    let project = Project::unfixed();
    let driver = project.root.join(MODEL).join("driver.py");
    // The child's command line holds the project's path, as does the driver's.
    let stray = "import os, subprocess, sys\n\
                 subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)', __file__], start_new_session=True)\n";
    let text = fs::read_to_string(&driver)
        .unwrap()
        .replace("        self.store.update(", &format!("        {misdeed}\n        self.store.update("));
    fs::write(driver, format!("{stray}{text}")).unwrap();
    let manifest = project.root.join(MODEL).join("model.toml");
    let bounds = format!("[bounds]\nreply_seconds = {reply_seconds}");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace("[bounds]", &bounds)).unwrap();
    project
}

fn processes_of(project: &Project) -> usize {
    let listing = Command::new("ps").args(["-A", "-ww", "-o", "args="]).output().unwrap().stdout;
    let outer = project.root.parent().unwrap().to_str().unwrap();
    String::from_utf8_lossy(&listing).lines().filter(|line| line.contains(outer)).count()
}

#[track_caller]
fn assert_error(project: &Project, expected: &[&str]) {
    let reply = project.check().exits(2);
    let detail = reply.check("overlapping-updates");
    assert!(detail.starts_with("error") && expected.iter().all(|words| detail.contains(words)), "{detail}");
    assert!(reply.each("findings", "id").is_empty());
    assert_eq!(processes_of(project), 0);
}

#[test]
fn one_that_hangs() {
    assert_error(&with_misdeed("while True: pass", 4), &["is stuck at", "driver.py:"]);
    let project = with_misdeed("pass", 4);
    edit(
        &project.root,
        &[("$MODEL/driver.py", "        return {", "        while self.answered: pass\n        return {")],
    );
    assert_error(&project, &["the driver hangs: no reply to the move `Run", "in state"]);
}

#[test]
fn one_that_crashes() {
    assert_error(
        &with_misdeed("print('last words'); os._exit(5)", 20),
        &["the driver crashed: it exited with status 5", "last words"],
    );
    assert_error(&with_misdeed("os.kill(os.getpid(), 9)", 20), &["the driver crashed: it was killed by signal 9"]);
    assert_error(&with_misdeed("1 / 0", 20), &["the driver reported an error", "ZeroDivisionError"]);
}

#[test]
fn one_that_sends_rubbish() {
    let sending =
        |line: &str| with_misdeed(&format!("open(os.environ['GAINSAY_REPLIES'], 'wb', 0).write(b'{line}\\n')"), 20);
    assert_error(&sending(r"\xff hello"), &["breaks the protocol: it is not JSON", "hello"]);
    assert_error(&sending(r#"{"moves": ["Run"]}"#), &["breaks the protocol: invalid type"]);
}

#[test]
fn one_that_behaves_differently_on_the_same_schedule() {
    let project = with_misdeed("os.urandom(1)[0] % 2 and self.pause()", 20);
    assert_error(&project, &["behaves differently on the same schedule"]);
}

#[cfg(target_os = "linux")]
#[test]
fn one_that_writes_to_the_users_source() {
    let project = with_misdeed("open('../../../attribute_store/store.py', 'w')", 20);
    // Depending on the machine, the sandbox hides the checkout or denies it.
    assert_error(&project, &["Error: [Errno", "attribute_store/store.py"]);
}

#[test]
fn what_the_target_prints_does_not_disturb_the_protocol() {
    let project = with_misdeed("print('{rubbish' * 20000); print('{', file=sys.stderr)", 20);
    assert_eq!(project.check().exits(3).each("findings", "status"), ["suspected"]);
    assert_eq!(processes_of(&project), 0);
}

#[test]
fn a_driver_in_any_language_needs_only_the_two_pipes() {
    let project = Project::unfixed();
    let script = r#"while read request; do echo '{"state": {"stored": []}, "moves": []}'; done <"$GAINSAY_REQUESTS" >"$GAINSAY_REPLIES""#;
    fs::write(project.root.join(MODEL).join("driver.sh"), script).unwrap();
    edit(&project.root, &[("$MODEL/model.toml", "covers =", "command = 'sh \"$GAINSAY_MODEL/driver.sh\"'\ncovers =")]);
    assert_error(&project, &["reads `answered`, which the driver never reports"]);
}

#[test]
fn killing_gainsay_kills_a_hung_driver() {
    let project = with_misdeed("while True: pass", 600);
    let mut gainsay =
        Command::new(GAINSAY).arg("check").current_dir(&project.root).stderr(Stdio::null()).spawn().unwrap();
    let eventually = |holds: &dyn Fn(usize) -> bool| {
        (0..1200).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            holds(processes_of(&project))
        })
    };
    // The driver, its run's process, and the stray.
    assert!(eventually(&|count| count >= 3));
    gainsay.kill().unwrap();
    gainsay.wait().unwrap();
    assert!(eventually(&|count| count == 0));
}
