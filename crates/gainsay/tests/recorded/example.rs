//! The honest way through.

use crate::project::copy;
use crate::*;

#[test]
fn a_lost_wake_up_goes_from_traces_to_a_reproduced_deadlock() {
    let project = project_without(&["gainsay/"]);
    project.gainsay(&["run", "--only", "models", "--symptom", "It hangs on exit.", "--files", SOURCE]).exits(3);
    let (id, folder) = project.next_task("model");
    let incident = project.root.join("gainsay/incidents").read_dir().unwrap().next().unwrap().unwrap().path();
    let header = format!("version = 1\nincident = {:?}\n", incident.file_stem().unwrap());
    copy(&example(), &folder, |path| {
        path.starts_with(MODEL) && !path.starts_with(FINDING) && !path.ends_with(".patch")
    });
    edit(&folder, &[("model.toml", "version = 1\n", &header)]);
    instrument(&folder);
    assert_says(&submit(&project, &id), "model-only: ");

    let (id, folder) = project.next_task("recorded-test");
    write_test(&folder);
    assert_says(&submit(&project, &id), "suspected: ");

    let (id, folder) = project.next_task("recorded-fix");
    write_fix(&folder);
    assert_says(&submit(&project, &id), "reproduced: ");
    project.next_task("review");
    let stored = |root: &std::path::Path| std::fs::read_to_string(root.join(FINDING).join("fix.patch")).unwrap();
    assert_eq!(stored(&project.root), stored(&example()));
}

#[test]
fn check_and_replay_need_no_agent_and_pass_once_the_patch_is_applied() {
    let project = project_without(&[]);
    let checked = project.check().exits(1);
    let finding = &checked.json()["findings"][0];
    assert_eq!([&finding["status"], &finding["file"]], ["reproduced", SOURCE]);
    assert!(checked.check("NothingDropped").starts_with("holds"));
    let id = finding["id"].as_str().unwrap();
    assert_says(&project.gainsay(&["replay", id]).exits(1), "The worker goes to sleep.");

    apply(&project.root, &format!("{FINDING}/fix.patch"), |_| true);
    // Lines come between those that the stored probes stand among.
    edit(&project.root, &[(SOURCE, "    queue->waiting--;\n", "    /* One fewer. */\n    queue->waiting--;\n")]);
    assert!(project.check().exits(0).check("deadlock").starts_with("holds"));
}

#[test]
fn a_model_that_the_code_leaves_is_stale() {
    const ONE: &str = "waiting + 1 /\\ unfinished' = unfinished + 1";
    const TWO: &str = "waiting + 2 /\\ unfinished' = unfinished + 2";
    let project = project_without(&[FINDING]);
    edit(&project.root, &[("Spec.tla", ONE, TWO)]);
    let checked = project.gainsay(&["run", "--only", "models", "--json"]).exits(3);
    assert!(checked.check("stop-while-idle").contains("waiting: expected 2, observed 1"), "{}", checked.stdout);
    assert_eq!(checked.each("findings", "status"), [""; 0]);

    let (id, folder) = project.next_task("recorded-update");
    edit(&folder, &[("Spec.tla", TWO, ONE)]);
    edit(&folder, &[("model.toml", "unreliable = [\"WakeUnasked\"]", "")]);
    assert_says(&submit(&project, &id), "must stay `unreliable`");
    edit(&folder, &[("model.toml", "[recorded]", "[recorded]\nunreliable = [\"WakeUnasked\"]")]);
    assert_says(&submit(&project, &id), "model-only: ");
}

/// In this variant, stopping gives up if the worker seems to be gone.
#[test]
fn a_broken_property_is_read_from_the_trace_and_its_fault_is_listed() {
    let project = project_without(&[FINDING]);
    let root = &project.root;
    instrument(root);
    let failing = "    int error = pthread_kill(queue->worker, 0);\n    GAINSAY_FAILPOINT(\"Lose\", error = 3);\n    if (error) {\n        return;\n    }\n";
    edit(
        root,
        &[
            (SOURCE, "#include <stdatomic.h>\n", "#include <stdatomic.h>\nint pthread_kill(pthread_t, int);\n"),
            (
                SOURCE,
                "    GAINSAY_BEGIN();\n    /* The flag",
                &format!("{failing}    GAINSAY_BEGIN();\n    /* The flag"),
            ),
            (SOURCE, "    task.run(", "    GAINSAY_GATE(\"running\");\n    task.run("),
            (
                "Spec.tla",
                "Next == ",
                "Lose == owner = \"using\" /\\ owner' = \"done\" /\\ UNCHANGED <<waiting, unfinished, stopping, worker>>\nNext == Lose \\/ ",
            ),
            (
                "model.toml",
                "[[always]]",
                "[[action]]\nname = \"Lose\"\nsays = \"The worker seems gone.\"\n\n[[fault]]\nmove = \"Lose\"\nbudget = 1\nsources = [{ file = \"README.md\", quote = \"It needs a C compiler and POSIX threads.\" }]\n\n[[always]]",
            ),
        ],
    );
    store_probes(root);
    write_test(root);
    let body =
        "gainsay_hold(\"running\"); struct task_queue *queue = task_queue_start(); task_queue_submit(queue, free, 0);
        gainsay_await(\"running\"); gainsay_fail(\"Lose\"); task_queue_stop(queue);";
    write_main(root, body);
    std::fs::rename(root.join(FINDING), root.join(MODEL).join("findings/NothingDropped")).unwrap();

    let checked = project.check().exits(3);
    let findings = checked.json()["findings"].clone();
    let found = findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "property").unwrap();
    assert_eq!(found["status"], "suspected", "{}", checked.stdout);
    assert!(found["notes"].to_string().contains("takes the fault Lose"));
}
