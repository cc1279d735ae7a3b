use std::fs;

use gainsay_repo::{Changes, Repository, tree};
use gainsay_target::{Package, Scratch, Service, Target};

fn repository() -> (tempfile::TempDir, Repository) {
    let folder = tempfile::tempdir().unwrap();
    Changes::of("code.sh", "exit 0\n").with("old/gone.txt", "").write_to(folder.path()).unwrap();
    let repository = Repository::open(folder.path()).unwrap();
    (folder, repository)
}

fn testing(line: &str) -> Package {
    Package { test: vec![line.to_owned()], ..Package::default() }
}

#[test]
fn the_copy_follows_the_original_and_forgets_what_was_laid() {
    let (folder, repository) = repository();
    Scratch::open(&repository).unwrap().lay(&Changes::of("code.sh", "laid").with("new/a", "")).unwrap();
    fs::remove_dir_all(folder.path().join("old")).unwrap();
    let scratch = Scratch::open(&repository).unwrap();
    assert_eq!(tree::list(scratch.root()).unwrap(), ["code.sh"]);
    assert_eq!(fs::read_to_string(scratch.root().join("code.sh")).unwrap(), "exit 0\n");
}

#[test]
fn a_patch_reaches_the_tests_and_is_taken_back() {
    let (folder, repository) = repository();
    let mut scratch = Scratch::open(&repository).unwrap();
    let mut target = Target::prepare(&mut scratch, testing("sh code.sh")).unwrap();
    let error =
        target.with(&Changes::of("code.sh", "echo broken; exit 4"), |target| target.test()).unwrap().unwrap_err();
    assert_eq!(error.to_string(), "the test command `sh code.sh` exited with status 4:\nbroken");
    target.test().unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("code.sh")).unwrap(), "exit 0\n");
}

#[test]
fn tells_tests_that_run_the_copy_from_tests_that_run_an_installed_one() {
    let (_folder, repository) = repository();
    let mut scratch = Scratch::open(&repository).unwrap();
    for (line, expected) in [("sh code.sh", true), ("sh $GAINSAY_ENV/code.sh", false)] {
        let installing = Package { setup: vec!["cp code.sh $GAINSAY_ENV".to_owned()], ..testing(line) };
        let mut target = Target::prepare(&mut scratch, installing).unwrap();
        assert_eq!(target.depends_on(&["code.sh".to_owned()], |target| target.test().is_ok()).unwrap(), expected);
    }
}

#[test]
fn setup_runs_again_only_when_a_manifest_changes() {
    let (folder, repository) = repository();
    let count_after_preparing = || {
        let mut scratch = Scratch::open(&repository).unwrap();
        let package = Package { setup: vec!["echo >> count".to_owned()], ..Package::default() };
        fs::read(Target::prepare(&mut scratch, package).unwrap().root().join("count")).unwrap().len()
    };
    assert_eq!([count_after_preparing(), count_after_preparing()], [1, 1]);
    fs::write(folder.path().join("requirements.txt"), "").unwrap();
    assert_eq!(count_after_preparing(), 2);
}

#[test]
fn services_run_while_the_tests_do() {
    let (_folder, repository) = repository();
    let mut scratch = Scratch::open(&repository).unwrap();
    let service = |command: &str| Service { command: command.to_owned(), ready: "test -s $TMPDIR/id".to_owned() };
    let package = |command| Package { services: vec![service(command)], ..testing("kill -0 $(cat $TMPDIR/id)") };
    Target::prepare(&mut scratch, package("echo $$ > $TMPDIR/id; exec sleep 60")).unwrap().test().unwrap();
    let error = Target::prepare(&mut scratch, package("echo no port; exit 1")).unwrap().test().unwrap_err();
    assert!(error.to_string().ends_with("exited with status 1:\nno port"), "{error}");
}

#[test]
fn a_busy_copy_is_not_waited_for() {
    let (_folder, repository) = repository();
    let (mut first, second) = (Scratch::open(&repository).unwrap(), Scratch::open(&repository).unwrap());
    first.lay(&Changes::of("code.sh", "laid")).unwrap();
    assert_eq!(fs::read_to_string(second.root().join("code.sh")).unwrap(), "exit 0\n");
}

#[test]
fn what_a_command_plants_in_the_copy_is_undone_and_not_followed() {
    let (folder, repository) = repository();
    let mut scratch = Scratch::open(&repository).unwrap();
    let planting = format!("rm -r code.sh old; mkfifo code.sh; ln -s '{}/old' old", folder.path().display());
    Target::prepare(&mut scratch, testing(&planting)).unwrap().test().unwrap();
    assert!(!scratch.root().join("old").is_symlink());
    assert_eq!(fs::read_to_string(scratch.root().join("code.sh")).unwrap(), "exit 0\n");
}

#[test]
fn vendored_source_is_fetched_once_and_counts_as_the_projects() {
    let (folder, repository) = repository();
    let open_with = |path: &str, fetch: &str| {
        fs::write(folder.path().join("gainsay.toml"), format!("[[vendor]]\npath = '{path}'\nfetch = '{fetch}'"))
            .unwrap();
        Scratch::open(&repository).map_err(|error| error.to_string())
    };
    let fetched = || fs::read(open_with("./lib/", "mktemp > $GAINSAY_VENDOR/a").unwrap().root().join("lib/a")).unwrap();
    assert_eq!(fetched(), fetched());
    for (path, fetch, complaint) in [
        ("lib", "other", "remove it"),
        ("old", "", "remove it"),
        ("../x", "", "is not one"),
        ("new", "false", "status 1"),
    ] {
        let error = open_with(path, fetch).err().unwrap();
        assert!(error.contains(complaint), "{error}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn tests_cannot_write_to_the_users_source() {
    let (folder, repository) = repository();
    let mut scratch = Scratch::open(&repository).unwrap();
    assert!(Target::prepare(&mut scratch, testing("echo damage > ../../../code.sh")).unwrap().test().is_err());
    assert_eq!(fs::read_to_string(folder.path().join("code.sh")).unwrap(), "exit 0\n");
}
