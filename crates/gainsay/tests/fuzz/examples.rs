//! The examples hold, and once they are trusted, a seeded bug is `reproduced`.

use crate::project::{Project, assert_says};

#[test]
fn etcd_raft_conforms_and_a_quorum_bug_is_found() {
    let project = Project::of("../../examples/etcd-raft");
    let clean = project.gainsay("check", 0);
    assert_says(&clean["checks"], "the model explains all");

    project.edit("etcd/raft/quorum/majority.go", "pos := n - (n/2 + 1)", "pos := n - n/2");
    let broken = project.gainsay("check", 1);
    assert_eq!(broken["findings"][0]["status"], "reproduced");
}

#[test]
fn two_phase_commit_conforms_and_a_lock_lost_in_a_crash_is_found() {
    let project = Project::of("../../examples/two-phase-commit");
    project.gainsay("check", 0);

    project.edit("participant.go", "p.locked[record.Key] = true", "p.locked[record.Key] = false");
    let broken = project.gainsay("fuzz transactions --runs 2000 --fail-fast", 1);
    assert_eq!(broken["findings"][0]["status"], "reproduced");
    assert_says(&broken["checks"], "OneHolder");
    project.read("gainsay/models/transactions/findings/OneHolder-Crash/schedule.json");
}
