//! Agents' command lines, played by the shell from recorded output.

use std::time::Duration;

use gainsay_agents::{Backend, Halt, Limit, Tokens};
use gainsay_repo::Changes;
use gainsay_tasks::Standing;

use crate::bench::{Bench, Ran, task};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/backends/recorded");

fn playing(format: &str, script: &str) -> Bench {
    let command = serde_json::json!(["sh", "-c", script, format!("{RECORDED}/{format}")]);
    let entry = format!("command = {command}\nresume = ['{{session}}']\nformat = '{format}'");
    Bench::new(&format!("[agents.commands.played]\n{entry}"), &[task(0)])
}

fn run(bench: &Bench) -> Ran {
    bench.run(Backend::agent("played", &[], &bench.settings()).unwrap())
}

#[test]
fn feedback_goes_into_the_same_conversation_and_each_call_is_counted_once() {
    // It answers well only if it is resumed by the id that it gave, and told of the rejection and nothing more.
    let script = r#"
        if [ -z "$1" ]; then turn=1; echo no >answer
        else turn=2; prompt=$(cat); grep -q "\"$1\"" "$0-1.jsonl" && case $prompt in *"Write yes"*) ;; *"is wrong"*) echo yes >answer; esac
        fi
        cat "$0-$turn.jsonl"; cp "$0-$turn.usage.json" "$TMPDIR/usage.json"; true"#;
    // Claude reports its cost. The others get the assumed price.
    for (format, usd) in
        [("claude", 0.01392), ("codex", 0.0356), ("copilot", 0.0356), ("gemini", 0.0356), ("opencode", 0.0356)]
    {
        let bench = playing(format, script);
        let (ran, entry) = (run(&bench), bench.first());
        assert_eq!((entry.standing, entry.effort.attempts), (Standing::Accepted, 2), "{format}: {ran:?}");
        let usage = entry.effort.usage;
        assert_eq!(
            (usage.prompt_tokens, usage.cached_tokens, usage.answer_tokens, usage.estimated),
            (4000, 1600, 200, false),
            "{format}"
        );
        assert!((usage.usd - usd).abs() < 1e-9 && ran.spent.tokens() == 4200, "{format}: {usage:?}");
    }
}

#[test]
fn an_agent_that_never_ends_is_stopped_by_the_token_budget() {
    let script = r#"while :; do grep -v -e '"result"' -e turn.completed "$0-1.jsonl"; sleep 0.02; done"#;
    for format in ["claude", "codex", "copilot", "gemini", "opencode"] {
        let mut bench = playing(format, script);
        bench.budget.tokens = Tokens(20_000);
        assert_eq!((run(&bench).halt, bench.first().standing), (Some(Halt::Budget(Limit::Tokens)), Standing::Waiting));
        assert!(bench.first().effort.usage.tokens() >= 20_000);
    }
}

#[test]
fn an_agent_that_changes_nothing_is_stopped() {
    let mut bench = playing("codex", "sleep 600");
    bench.budget.stall_time = Duration::from_millis(200);
    run(&bench).result.unwrap();
    assert_eq!(bench.first().stopped.unwrap(), "200ms with no change to the answer");
}

#[test]
fn an_error_in_the_output_is_a_failure_whatever_the_exit_status() {
    for (format, event) in [
        ("claude", r#"{"type":"result","is_error":true,"result":"Not logged in"}"#),
        ("codex", r#"{"type":"turn.failed","error":{"message":"Not logged in"}}"#),
        ("gemini", r#"{"type":"result","status":"error","error":{"message":"Not logged in"}}"#),
        ("opencode", r#"{"type":"error","error":{"data":{"message":"Not logged in"}}}"#),
    ] {
        let bench = playing(format, &format!("echo '{event}'"));
        assert!(run(&bench).result.unwrap_err().to_string().ends_with("\nNot logged in"), "{format}");
        assert_eq!(bench.first().effort.attempts, 0);
    }
}

#[test]
fn an_answer_that_a_dying_agent_left_is_not_asked_for_again() {
    let bench = playing("codex", "echo yes >answer; exit 1");
    assert!(run(&bench).result.is_err() && bench.stored().is_none());
    let ran = run(&bench);
    assert!(bench.stored().is_some() && !ran.events.contains("Started"), "{ran:?}");
}

#[test]
fn an_agent_cannot_read_the_secrets_of_the_checkout_around_its_folder() {
    let script = "cd ../../../..; cat .env ignored/.env .gainsay/scratch/repo/.env src/a.py; cd -; echo yes >answer";
    let bench = playing("codex", script);
    let planted = Changes::of(".gitignore", "ignored")
        .with("ignored/.env", "planted")
        .with(".gainsay/scratch/repo/.env", "planted");
    planted.write_to(bench.repository.root()).unwrap();
    run(&bench).result.unwrap();
    let log = std::fs::read_to_string(bench.queue.records(&task(0).id).unwrap().join("attempt-1.log")).unwrap();
    assert!(log.contains("needle") && !log.contains("planted") && bench.stored().is_some(), "{log}");
}
