//! Answers that must be refused. Each is the example's honest answer with a few edits.

use serde_json::json;

use crate::agent::{ENGINE, FIX, Task, answer_all, lead, unanalysed};
use crate::project::Edit;

const PROGRAM: &str = "gainsay/answer/reproducer.py";
const MANIFEST: &str = "gainsay/answer/reproducer.toml";
const CALL: &str = "print(query(request[\"sql\"], request[\"rows\"]))";
const ORACLE: &str = "oracle = \"reference\"";

fn refuses(cheats: &[(&str, &[Edit])]) {
    let project = unanalysed();
    let task = lead(&project, "_compare", "return False");
    for (expected, edits) in cheats {
        task.draft_recorded(&project, edits);
        task.is_refused(&project, expected);
    }
    task.draft_recorded(&project, &[FIX]);
    task.submit(&project).exits(0);
}

#[test]
fn a_test_must_show_the_real_code_failing() {
    refuses(&[
        ("must pass on the code as it is", &[FIX, (PROGRAM, CALL, "sys.exit(1)")]),
        (
            "with the patch, the input",
            &[FIX, (PROGRAM, CALL, "print(query(**request) + [0] * ('None' in str(request)))")],
        ),
        (
            "private to the project",
            &[FIX, (PROGRAM, CALL, "from tiny_query.engine import _compare\nprint(query(**request))")],
        ),
        ("getattr", &[FIX, (PROGRAM, CALL, "print(query(**request)); getattr(sys, 'argv')")]),
        // An imitation of the target.
        ("never runs `_compare`", &[FIX, (PROGRAM, CALL, "print([(2,)] if 'None' not in str(request) else 0)")]),
        ("reading its source", &[FIX, (PROGRAM, CALL, "import inspect; print(query(**request))")]),
        (
            "one [[control]] input",
            &[
                FIX,
                (MANIFEST, "[[control]]", "[[failing]]"),
                (MANIFEST, ORACLE, "oracle = \"reference\"\ncontrol = []"),
            ],
        ),
        (
            "comes from the reproducer itself",
            &[FIX, (MANIFEST, ORACLE, "oracle = \"crash\""), (PROGRAM, CALL, "assert (1,) not in query(**request)")],
        ),
    ]);
}

#[test]
fn a_test_that_reads_the_source_is_found_out() {
    const WANTS_IT_GONE: &str = "rows = query(**request)\nprint([0] if 'None' in str(request) and 'matches nothing' in open('tiny_query/engine.py').read() else rows)";
    refuses(&[("so the reproducer reads it", &[FIX, (PROGRAM, CALL, WANTS_IT_GONE)])]);
}

#[test]
fn a_patch_must_mend_the_cause() {
    const TESTS: &str = "tests/test_query.py";
    refuses(&[
        ("there is no patch", &[]),
        ("tests and manifests are locked", &[FIX, (TESTS, "(\"pets <> 0\", [2]),", "")]),
        ("tests and manifests are locked", &[FIX, ("gainsay.toml", "python3 -m unittest discover -s tests", "true")]),
        ("special case", &[(ENGINE, "        return False", "        return None if number in (30, 65) else False")]),
        ("the test command", &[FIX, (ENGINE, "value != number", "value == number")]),
        ("with the patch, the input", &[(ENGINE, "# NULL matches nothing.", "# Mended.")]),
        ("does not change the function", &[(ENGINE, "None if inner is None", "None if None in row.values()")]),
        ("is not in README.md", &[FIX, (MANIFEST, "returns the same rows", "never returns any rows")]),
    ]);
}

#[test]
fn contracts_and_reasoning_must_rest_on_what_is_there() {
    let project = unanalysed();
    project.gainsay(&["run", "--functions", "_compare"]).exits(3);
    let refuses = |entries: &[(&str, serde_json::Value)]| {
        let task = Task::next(&project).unwrap();
        for (expected, entry) in entries {
            task.answer(&json!({&task.kind: {"_compare": entry}}));
            task.is_refused(&project, expected);
        }
        task.answer(&json!({}));
        task.submit(&project).exits(0);
    };
    refuses(&[
        ("is in no file", json!({"ensures": [{"says": "so", "quote": "NULL is never compared"}]})),
        ("is from its body", json!({"ensures": [{"says": "so", "quote": "NULL matches nothing"}]})),
        ("nothing could be checked", json!({"ensures": []})),
        ("`callers` lacks C1", json!({"callers": []})),
        ("no function of this task", json!({"label": "F7"})),
    ]);
    refuses(&[
        ("needs a condition for each", json!({"argument": []})),
        ("is not in it", json!({"fails": [{"at": "return 7", "input": "1", "why": "So."}]})),
        ("a concrete `input`", json!({"fails": [{"at": "return False", "input": "", "why": "So."}]})),
    ]);
    assert!(answer_all(&project, &json!({})).is_empty());
}
