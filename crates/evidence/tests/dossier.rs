use std::process::Command;

use gainsay_evidence::Dossier;

const POOL: &str =
    "async def borrow(pool):\n    # A connection must never be lent to two threads.\n    await pool.lock.acquire()\n";

#[test]
fn code_history_and_docs_decide_the_ranking() {
    let root = tempfile::tempdir().unwrap();
    let git = |arguments: &[&str]| {
        let identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
        assert!(
            Command::new("git")
                .args(identity)
                .args(arguments)
                .current_dir(root.path())
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let commit = |files: &[(&str, &str)], message| {
        files.iter().for_each(|(path, text)| std::fs::write(root.path().join(path), text).unwrap());
        git(&["add", "."]);
        git(&["commit", "-m", message]);
    };
    git(&["init"]);
    commit(
        &[
            ("calm.py", POOL),
            ("troubled.py", POOL),
            ("sums.py", "def add(a, b):\n    return a + b\n"),
            ("test_pool.py", "def test_no_deadlock():\n    lock.acquire()\n\ndef test_repr():\n    pass\n"),
            ("README.md", "A pool. All its methods are\nthread-safe and atomic. It is small.\n"),
        ],
        "Start",
    );
    commit(&[("troubled.py", &format!("{POOL}\n"))], "Fix a race in borrow");
    commit(&[("calm.py", &format!("{POOL}\n"))], "Fix a typo");

    let dossier = Dossier::gather(root.path()).unwrap();
    assert_eq!(dossier.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["troubled.py", "calm.py"]);
    assert_eq!(dossier.files[0].functions[0].does, ["suspends", "locks"]);
    assert_eq!(dossier.commits.iter().map(|fix| fix.subject.as_str()).collect::<Vec<_>>(), ["Fix a race in borrow"]);
    assert_eq!(
        dossier.statements.iter().map(|statement| statement.text.as_str()).collect::<Vec<_>>(),
        ["All its methods are thread-safe and atomic.", "A connection must never be lent to two threads."]
    );
    assert_eq!(dossier.tests, ["test_pool.py: test_no_deadlock"]);
    assert_eq!(dossier.packs, ["pools", "locks"]);
}
