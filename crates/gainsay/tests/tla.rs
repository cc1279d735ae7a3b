//! `gainsay tla`, as a user runs it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const SPEC: &str = "---- MODULE Bank ----
EXTENDS Integers
CONSTANT People
VARIABLE balance
Spend(p) == balance' = [balance EXCEPT ![p] = (@ + 1) % 3]
Init == balance = [p \\in People |-> 0]
Next == \\E p \\in People : Spend(p)
Modest == \\A p \\in People : balance[p] < 2
====
";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Bank.tla"), SPEC).unwrap();
    std::fs::write(folder.path().join("Bank.cfg"), "INIT Init NEXT Next CONSTANT People = {ann, bob}").unwrap();
    folder
}

/// The exit status and standard output of `gainsay tla` with these words.
fn tla(folder: &Path, words: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gainsay"));
    let output =
        command.current_dir(folder).env("JAVA_HOME", folder).arg("tla").args(words.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn document(folder: &Path, words: &str) -> (i32, Value) {
    let (status, output) = tla(folder, &format!("{words} --json"));
    (status, serde_json::from_str(&output).unwrap())
}

#[test]
fn each_verdict_has_its_exit_status() {
    let folder = folder();
    for (words, status, verdict) in [
        ("check Bank.tla", 0, "holds"),
        ("check Bank.tla --check Modest", 1, "violated"),
        ("simulate Bank.tla --check Modest --seed 3", 1, "violated"),
        ("check Bank.tla --check Missing", 2, "error"),
        ("check Absent.tla", 2, "error"),
        ("check Bank.tla --max-depth 2", 3, "incomplete"),
        ("simulate Bank.tla --traces 5", 3, "incomplete"),
    ] {
        let (got, document) = document(folder.path(), words);
        assert_eq!((got, &document["verdict"]), (status, &json!(verdict)), "{words}");
    }
}

#[test]
fn a_counterexample_shows_what_each_step_changed() {
    let folder = folder();
    let (_, text) = tla(folder.path(), "check Bank.tla --check Modest --itf trace.json");
    let expected = "Bank.tla:8:1: the invariant Modest is violated

  1. Initial state
       balance = (ann :> 0 @@ bob :> 0)
  2. Spend(ann)
       balance[ann] = 1  (was 0)
  3. Spend(ann)
       balance[ann] = 2  (was 1)
";
    assert!(text.starts_with(expected), "{text}");
    let itf: Value = serde_json::from_slice(&std::fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    assert_eq!(itf["states"][2]["balance"]["#map"][0], json!(["ann", {"#bigint": "2"}]));
}

#[test]
fn a_small_graph_is_drawn_and_actions_are_counted() {
    let folder = folder();
    let (_, document) = document(folder.path(), "check Bank.tla --dot graph.dot");
    assert_eq!((&document["distinct_states"], &document["coverage"][0]["successors"]), (&json!(9), &json!(18)));
    let graph = std::fs::read_to_string(folder.path().join("graph.dot")).unwrap();
    assert_eq!((graph.matches(" -> ").count(), graph.contains("0 -> 2 [label=\"Spend(bob)\"]")), (18, true));
}

#[test]
fn errors_show_the_place_and_the_likely_fix() {
    let folder = folder();
    assert_eq!(tla(folder.path(), "parse Bank.tla").0, 0);
    assert_eq!(tla(folder.path(), "eval People --spec Bank.tla --config Bank.cfg"), (0, "{ann, bob}\n".into()));
    std::fs::write(folder.path().join("Bank.tla"), SPEC.replace(": Spend(p)", ": Spent(p)")).unwrap();
    let (status, text) = tla(folder.path(), "parse Bank.tla");
    assert!(
        status == 2 && ["Bank.tla:7:27", "^^^^^", "did you mean `Spend`?"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    let (_, document) = document(folder.path(), "check Bank.tla");
    assert_eq!((&document["error"]["kind"], &document["error"]["line"]), (&json!("semantic"), &json!(7)));
}

#[cfg(unix)]
#[test]
fn the_output_of_tlc_is_put_in_the_same_form() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("bin")).unwrap();
    let java = folder.path().join("bin/java");
    let script = "#!/bin/sh\ngrep -q NO_STATISTICS \"${2#-Duser.home=}/.tlaplus/esc.txt\" && cat answer\n";
    // Another process writes it: a file that this one had open could not be executed while other tests fork.
    let install = format!("printf %s \"$0\" > {0} && chmod +x {0}", java.display());
    assert!(Command::new("sh").args(["-c", &install, script]).status().unwrap().success());
    let answer = |messages: &[(&str, &str)]| {
        let text: String = messages
            .iter()
            .map(|(code, body)| format!("@!@!@STARTMSG {code} @!@!@\n{body}\n@!@!@ENDMSG @!@!@\n"))
            .collect();
        std::fs::write(folder.path().join("answer"), text).unwrap();
        document(folder.path(), "check Bank.tla --engine tlc --tlc-jar tools.jar").1
    };
    let counts = |left| format!("19 states generated, 9 distinct states found, {left} states left on queue.");
    let passed = answer(&[("2193:0", "Done."), ("2199:0", &counts(0))]);
    assert_eq!((&passed["verdict"], &passed["distinct_states"]), (&json!("holds"), &json!(9)));
    assert_eq!(answer(&[("2193:0", "Done."), ("2199:0", &counts(4))])["verdict"], "incomplete");
    assert_eq!(answer(&[])["verdict"], "error");
    let failed = answer(&[
        ("2110:1", "Invariant Modest is violated."),
        ("2217:4", "1: <Initial predicate>\nbalance = (ann :> 2 @@ bob :> -1)"),
    ]);
    assert_eq!(
        (&failed["violation"]["property"], &failed["violation"]["trace"][0]["state"]),
        (&json!("Modest"), &json!({"balance": {"ann": 2, "bob": -1}}))
    );
}

#[test]
fn a_trace_is_accepted_rejected_or_unreadable() {
    let folder = folder();
    let spend = |balance: u32| {
        format!("{}\r\n", json!({"action": "Spend", "args": ["ann"], "state": {"balance[ann]": balance}}))
    };
    for (name, text) in [("good", spend(1) + &spend(2)), ("bad", spend(1) + &spend(0)), ("cut", spend(1) + "{\"act")] {
        std::fs::write(folder.path().join(name), format!("\u{feff}{text}")).unwrap();
    }
    for (words, status, pointer, expected) in [
        ("good", 0, "/events", json!(2)),
        ("good --check Modest", 1, "/violation/properties", json!(["Modest"])),
        ("bad", 1, "/violation/differences", json!([{"path": "balance[ann]", "expected": "2", "observed": 0}])),
        ("good bad --each", 1, "/violation/line", json!(2)),
        ("good good", 2, "/error/kind", json!("trace")),
        ("good cut --each", 2, "/error/line", json!(2)),
        ("absent", 2, "/verdict", json!("error")),
        ("bad --silent Spend --max-silent 0", 3, "/limit", json!("silent_steps")),
    ] {
        let (found, document) = document(folder.path(), &format!("validate Bank.tla {words}"));
        assert_eq!((found, document.pointer(pointer)), (status, Some(&expected)), "{words}: {document}");
    }
    assert!(tla(folder.path(), "validate Bank.tla bad").1.contains("bad:2: the model cannot explain Spend(\"ann\")"));
}

#[test]
fn a_counterexample_validates_against_its_own_model() {
    let folder = folder();
    assert_eq!(tla(folder.path(), "check Bank.tla --check Modest --itf found.json").0, 1);
    assert_eq!(tla(folder.path(), "validate Bank.tla found.json").0, 0);
}
