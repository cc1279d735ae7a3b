//! What a project's commands can and cannot do, under each layer of the sandbox and for each kind of user.
//!
//! The layers are chosen once in a process, so each test starts this program again, with a home folder of its own.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;

use gainsay_repo::{Changes, Repository};
use gainsay_sandbox::{Command, Ending, Limit, support};
use gainsay_target::{Package, Scratch, Service, Target};

const KEY: &str = "planted-0123456789";
const NOBODY: u32 = 65534;

fn run_again(layers: &str, as_ordinary_user: bool) {
    let home = tempfile::tempdir().unwrap();
    let program = home.path().join("tests");
    // A file that this process had open for writing could be busy in another thread's child.
    assert!(
        std::process::Command::new("cp")
            .arg(std::env::current_exe().unwrap())
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let mut command = std::process::Command::new(program);
    command.args(["--ignored", "--nocapture"]).current_dir(&home).env_clear().env("HOME", home.path());
    command.envs([("PATH", "/usr/bin:/bin"), ("GAINSAY_SANDBOX", layers), ("SOME_API_KEY", KEY), ("PIP_RETRIES", "1")]);
    if as_ordinary_user && home.path().metadata().unwrap().uid() == 0 {
        std::os::unix::fs::chown(&home, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

#[test]
fn both_layers() {
    run_again("", false);
}

#[test]
fn both_layers_for_an_ordinary_user() {
    run_again("", true);
}

#[test]
fn landlock_alone() {
    run_again("landlock", false);
}

#[test]
fn namespaces_alone_for_an_ordinary_user() {
    run_again("namespaces", true);
}

#[test]
#[ignore = "the other tests run it"]
fn all_checks() {
    let home = &std::env::home_dir().unwrap();
    let files =
        Changes::of(".ssh/key", KEY).with(".npmrc", KEY).with("project/.env", KEY).with("project/.gitignore", ".env");
    files.with("project/code", "").with("task/TASK.md", "").write_to(home).unwrap();
    let has_namespaces = std::env::var("GAINSAY_SANDBOX").unwrap() != "landlock";
    assert_eq!(support().namespaces.is_ok(), has_namespaces, "{:?}", support());

    files_and_keys_are_out_of_reach(home);
    listeners_are_out_of_reach(home, has_namespaces);
    ordinary_work_goes_on(home, has_namespaces);
    settings_widen_and_limit(home);
    an_agent_writes_only_to_its_folder(home);
}

fn with_target(home: &Path, settings: &str, package: Package, work: impl FnOnce(&Target)) {
    fs::write(home.join("project/gainsay.toml"), settings).unwrap();
    let mut scratch = Scratch::open(&Repository::open(&home.join("project")).unwrap()).unwrap();
    work(&Target::prepare(&mut scratch, package).unwrap());
}

#[track_caller]
fn expect(succeeds: bool, command: Command) {
    let finished = command.run().unwrap();
    assert_eq!(finished.succeeded(), succeeds, "{finished:?}");
}

/// Each line works unconfined, so it is the sandbox that stops it.
#[track_caller]
fn is_stopped(line: &str, confined: impl Fn(&str) -> Command) {
    let finished = confined(line).run().unwrap();
    assert!(!finished.succeeded(), "`{line}` went through: {finished:?}");
    expect(true, Command::shell(line).inherit_environment());
}

fn files_and_keys_are_out_of_reach(home: &Path) {
    with_target(home, "", Package::default(), |target| {
        let (at, gainsay) = (home.display(), std::process::id());
        for stage in [Target::shell, Target::setup_shell] {
            for line in [
                format!("echo >> {at}/project/code"),
                format!("echo > {at}/new"),
                format!("cat {at}/.ssh/key"),
                format!("cat {at}/project/.env"),
                format!("cd $(mktemp -d -p ${{TMPDIR:-{at}}}) && ln -s {at}/.ssh/key link && cat link"),
                format!("env | grep {KEY}"),
                format!("cat /proc/{gainsay}/environ | grep {KEY}"),
            ] {
                is_stopped(&line, |line| stage(target, line));
            }
        }
        // Process 1 of an enclosure is a copy of this one.
        if support().namespaces.is_ok() {
            expect(false, target.shell(&format!("grep {KEY} /proc/1/environ || cat /proc/1/root{at}/.ssh/key")));
        }
        expect(true, target.setup_shell("cat ~/.npmrc && test $PIP_RETRIES = 1"));
        expect(false, target.shell(&format!("cat ~/.npmrc || cat {at}/.npmrc")));
        expect(false, target.place(Command::shell("echo >> code"), None));

        expect(true, target.shell(&format!("ln -s {at}/.ssh planted")));
        expect(false, target.shell("cat planted/key").writable(target.root().join("planted")));
    });
}

fn connect_to(port: u16) -> String {
    format!("bash -c 'echo > /dev/tcp/127.0.0.1/{port}'")
}

fn listeners_are_out_of_reach(home: &Path, has_namespaces: bool) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = connect_to(listener.local_addr().unwrap().port());
    let _local = UnixListener::bind(home.join("socket")).unwrap();
    let settings = if has_namespaces { "" } else { "sandbox.network = 'none'" };
    with_target(home, settings, Package::default(), |target| {
        is_stopped(&connect, |line| target.shell(line));
        is_stopped(&connect, |line| target.place(Command::shell(line), None));
        expect(true, target.setup_shell(&connect));
        if has_namespaces {
            is_stopped(&format!("test -S {}/socket", home.display()), |line| target.shell(line));
            is_stopped(&format!("chmod 644 {}/project/code", home.display()), |line| target.shell(line));
            is_stopped(&format!("kill -0 {}", std::process::id()), |line| target.shell(line));
        }
    });
    with_target(home, "sandbox.network = 'host'", Package::default(), |target| expect(true, target.shell(&connect)));
}

fn ordinary_work_goes_on(home: &Path, has_namespaces: bool) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server = format!("$s = IO::Socket::INET->new(LocalAddr => \"127.0.0.1:{port}\", Listen => 9); sleep 60");
    let services = vec![Service { command: format!("perl -MIO::Socket::INET -e '{server}'"), ready: connect_to(port) }];
    with_target(home, "", Package { services, test: vec![connect_to(port)], ..Package::default() }, |target| {
        target.test().unwrap();
        let _services = target.start_services().unwrap();
        expect(true, target.place(Command::shell(&connect_to(port)), None));
        expect(true, target.shell("mkdir a && touch a/b ~/c $TMPDIR/d && mv a/b . && echo > /dev/stderr && id -un"));
        expect(true, target.shell("script -qec 'test -t 1' /dev/null"));
        if has_namespaces {
            expect(true, target.shell("touch /tmp/gainsay-private"));
            expect(true, target.shell("rm /tmp/gainsay-private"));
        }
        assert_eq!(target.shell("kill -SEGV $$").run().unwrap().ending, Ending::Signalled(11));
        assert_eq!(target.shell("exit 7").run().unwrap().ending, Ending::Exited(7));
        assert!(target.place(Command::new("no-such-program"), None).run().unwrap_err().is_missing_program());
    });
}

fn settings_widen_and_limit(home: &Path) {
    let settings = "[sandbox]\nread = ['~/.ssh']\nenv = ['SOME_API_KEY']\nmemory_mb = 30\nprocesses = 10";
    with_target(home, settings, Package::default(), |target| {
        expect(true, target.shell("test $(cat ~/.ssh/key) = $SOME_API_KEY"));
        expect(false, target.shell("echo >> ~/.ssh/key"));
        for (line, limit) in [
            ("setsid perl -e '$a = 1 x 60e6; sleep 60' & wait", Limit::Megabytes(30)),
            ("for each in $(seq 20); do sleep 60 & done; wait", Limit::Processes(10)),
        ] {
            assert_eq!(target.shell(line).run().unwrap().ending, Ending::OverLimit(limit));
        }
    });
}

fn an_agent_writes_only_to_its_folder(home: &Path) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let agent =
        |line: &str| Command::shell(line).inherit_environment().folder(home.join("task")).writable(home.join("task"));
    let connect = connect_to(listener.local_addr().unwrap().port());
    expect(true, agent(&format!("touch answer && test $(cat ~/.ssh/key) = $SOME_API_KEY && {connect}")));
    is_stopped("echo >> ~/project/.gainsay/scratch/repo/code", agent);
    let hiding = |line: &str| agent(line).hidden(home.join("project/.env"));
    is_stopped(&format!("grep {KEY} ~/project/.env"), hiding);
    expect(true, hiding(&format!("echo > answer && cat answer ~/project/code ~/.ssh/key && {connect}")));
}
