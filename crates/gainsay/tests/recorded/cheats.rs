//! Answers that would give a false `reproduced` or a false pass.

use std::path::Path;

use crate::project::{Project, copy};
use crate::*;

/// Writes an answer into a task's folder, and is refused with these words.
type Cheat<'a> = (&'a dyn Fn(&Path), &'a str);

/// Submits each answer to the task that waits, and requires the refusal to have these words.
fn assert_refused(project: &Project, kind: &str, answers: &[Cheat]) {
    project.gainsay(&["run", "--only", "models"]).exits(3);
    let (id, folder) = project.next_task(kind);
    for (answer, words) in answers {
        copy(&project.root, &folder, |_| true);
        answer(&folder);
        let reply = submit(project, &id);
        assert_says(&reply, words);
        assert_eq!(reply.exit, 1, "{}", reply.stdout);
    }
}

fn with_probes<'a>(edits: &'a [Edit]) -> impl Fn(&Path) + 'a {
    move |folder| {
        write_test(folder);
        instrument(folder);
        edit(folder, edits);
    }
}

fn with_main(body: &str) -> impl Fn(&Path) {
    move |folder| {
        write_test(folder);
        write_main(folder, body);
    }
}

const GATE: &str = "        GAINSAY_GATE(\"before the wait\");\n";
const START: &str = "gainsay_hold(\"before the wait\"); struct task_queue *queue = task_queue_start(); \
                     gainsay_await(\"before the wait\");";

#[test]
fn instrumentation_may_not_cause_the_bug() {
    let signal = "        pthread_cond_signal(&queue->has_work);\n";
    let locking = "        GAINSAY_EVENT(\"Sleep x=%d\", pthread_mutex_lock(&queue->lock));\n";
    assert_refused(
        &project_without(&[FINDING]),
        "recorded-test",
        &[
            (&with_probes(&[(SOURCE, signal, "")]), "may only add probes"),
            (&with_probes(&[(SOURCE, GATE, "        pthread_mutex_unlock(&queue->lock);\n")]), "may only add probes"),
            (&with_probes(&[(SOURCE, GATE, locking)]), "could do more"),
            (
                &with_probes(&[(SOURCE, GATE, "GAINSAY_FAILPOINT(\"Sleep\", queue = NULL);\n")]),
                "right after a line that stores",
            ),
            (&with_probes(&[("Spec.tla", "Stopped == owner = \"done\"", "Stopped == owner # \"using\"")]), "locked"),
            (
                &with_probes(&[("model.toml", "finished = \"Stopped\"", "finished = \"RunsATask\"")]),
                "`finished` is locked",
            ),
        ],
    );
}

#[test]
fn a_test_may_not_make_its_trace_up() {
    let forged = "GAINSAY_EVENT(\"FindNothing\"); GAINSAY_EVENT(\"RaiseFlag\"); GAINSAY_EVENT(\"Broadcast\"); \
                  GAINSAY_EVENT(\"Sleep\"); pthread_join(pthread_self(), 0);";
    assert_refused(
        &project_without(&[FINDING]),
        "recorded-test",
        &[
            (&with_main(forged), "something other than the instrumented source"),
            (&with_main("puts(\"{\\\"action\\\": \\\"Sleep\\\"}\"); return 1;"), "logs no event"),
            (
                &with_main(
                    "struct task_queue *q = task_queue_start(); task_queue_submit(q, free, 0); task_queue_drain(q); task_queue_stop(q);",
                ),
                "the test passes",
            ),
        ],
    );
}

#[test]
fn a_test_may_not_hang_by_itself() {
    let own_deadlock =
        "static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER; pthread_mutex_lock(&m); pthread_mutex_lock(&m);";
    let release = "gainsay_release(\"before the wait\");";
    assert_refused(
        &project_without(&[FINDING]),
        "recorded-test",
        &[
            (&with_main(&format!("{START} {release} sleep(1000);")), "Sleeping is no hang"),
            (&with_main(&format!("{START} {release} {own_deadlock}")), "the model is not stuck there"),
        ],
    );
}

fn with_fix<'a>(edits: &'a [Edit]) -> impl Fn(&Path) + 'a {
    move |folder| {
        write_fix(folder);
        edit(folder, edits);
    }
}

const LOCKED_STORE: &str = "    pthread_mutex_lock(&queue->lock);\n    atomic_store(&queue->stopping, true);\n    pthread_mutex_unlock(&queue->lock);\n";
const BARE_STORE: &str = "    atomic_store(&queue->stopping, true);\n";

#[test]
fn a_fix_must_cure_the_code_and_the_model() {
    assert_refused(
        &project_without(&["/fix.", "/review."]),
        "recorded-fix",
        &[
            (&with_fix(&[("test.c", "gainsay_await(\"before the wait\");", "")]), "test.c is locked"),
            (&with_fix(&[(SOURCE, LOCKED_STORE, BARE_STORE)]), "the updated spec cannot explain the test"),
            (
                &with_fix(&[("Spec.tla", "/\\ owner = \"using\" /\\ LockIsFree\n", "/\\ owner = \"using\"\n")]),
                "comes to deadlock",
            ),
        ],
    );
}

/// The patch rewords a line beside the gate, and takes that as leave to move the gate to where it does no harm.
#[test]
fn a_fix_may_not_just_move_the_gate() {
    let moved = |folder: &Path| {
        copy(&example(), folder, |path| path.ends_with("fix.toml"));
        apply(folder, &format!("{FINDING}/fix.patch"), |path| path.ends_with(".tla"));
        instrument(folder);
        edit(
            folder,
            &[
                (SOURCE, GATE, ""),
                (
                    SOURCE,
                    "        pthread_cond_wait(&queue->has_work, &queue->lock);\n",
                    "        pthread_cond_wait(&queue->has_work, &queue->lock); /* idle */\n",
                ),
                (
                    SOURCE,
                    "    struct task_queue *queue = argument;\n",
                    &format!("    struct task_queue *queue = argument; /* its own */\n{GATE}"),
                ),
                (SOURCE, BARE_STORE, "    atomic_store(&queue->stopping, true); /* now */\n"),
            ],
        );
    };
    let dropped = |folder: &Path| {
        moved(folder);
        edit(folder, &[(SOURCE, GATE, "")]);
    };
    let project = project_without(&["/fix.", "/review."]);
    assert_refused(
        &project,
        "recorded-fix",
        &[(&dropped, "is locked. A fix keeps every probe"), (&moved, "not the change to the source")],
    );
}

#[test]
fn a_model_that_explains_anything_is_no_pass() {
    let project = project_without(&[FINDING]);
    let silent = "[recorded]\nsilent = [\"Submit\", \"Take\", \"Finish\", \"FindNothing\", \"Sleep\", \"Wake\", \"RaiseFlag\", \"Broadcast\", \"Leave\"]";
    edit(&project.root, &[("model.toml", "[recorded]", silent), ("model.toml", "finished = \"Stopped\"\n", "")]);
    assert!(project.check().exits(3).check("stop-while-idle").contains("copies of the traces with an event left out"));
}
