//! Every fault, from a mock of every provider.

use std::sync::Barrier;
use std::time::Duration;

use gainsay_agents::{Backend, Halt, Limit, Tokens};
use gainsay_repo::Changes;
use gainsay_tasks::{Standing, Task};
use serde_json::{Value, json};

use crate::bench::{Bench, Ran, task};
use crate::mock::{ANSWER_TOKENS, CACHED_TOKENS, Mock, PROMPT_TOKENS, PROTOCOLS, Step};

const CALL_TOKENS: u64 = PROMPT_TOKENS + ANSWER_TOKENS;
/// At the prices of [`bench_with`].
const CALL_USD: f64 = 0.0315;

fn write(content: &str) -> Step {
    Step::Call("try", json!({"files": [{"path": "answer", "content": content}], "edits": []}))
}

fn read(path: &str) -> Step {
    Step::Call("read", json!({"path": path}))
}

fn form(number: usize) -> Task {
    let schema = json!({"type": "object", "properties": {"verdict": {"type": "string"}}, "required": ["verdict"]});
    task(number)
        .with_files(Changes::of("given.txt", "The given text."))
        .with_guide("The guide.")
        .with_schema("answer", schema)
}

fn bench_with(protocol: &str, mock: &Mock, tasks: &[Task], more: &str) -> Bench {
    let provider = format!("providers.mock = {{ url = '{}/v1', protocol = '{protocol}' }}", mock.url);
    let prices = "prices.'mock/m' = { prompt = 2, answer = 10, cached = 0.1 }";
    Bench::new(&format!("[agents]\nretry_delay = '1ms'\n{provider}\n{prices}\n{more}"), tasks)
}

fn run(bench: &Bench) -> Ran {
    bench.run(Backend::model("mock/m", &bench.settings()).unwrap())
}

fn play(protocol: &'static str, task: Task, steps: Vec<Step>) -> (Bench, Vec<String>, Ran) {
    let mock = Mock::playing(protocol, steps);
    let bench = bench_with(protocol, &mock, &[task], "");
    let ran = run(&bench);
    (bench, mock.seen().iter().map(|seen| seen.body.to_string()).collect(), ran)
}

fn with_each_provider(test: impl Fn(&'static str) + Sync) {
    std::thread::scope(|scope| {
        for protocol in PROTOCOLS {
            let test = &test;
            std::thread::Builder::new().name(protocol.into()).spawn_scoped(scope, move || test(protocol)).unwrap();
        }
    });
}

#[test]
fn a_model_reads_searches_tries_and_mends_in_one_conversation() {
    with_each_provider(|protocol| {
        let edits = json!([{"path": "answer", "old": "no", "new": "yes"}, {"path": "src/a.py", "old": "first\nneedle", "new": "x\ny"}]);
        let search = Step::Call("search", json!({"pattern": "need.e|planted"}));
        let (bench, requests, ran) =
            play(protocol, task(0), vec![read("."), search, write("no"), Step::Call("try", json!({"edits": edits}))]);
        assert_eq!((bench.stored().as_deref(), requests.len()), (Some("answer src/a.py"), 4), "{ran:?}");
        for heard in ["src/a.py\\n", "src/a.py:2: needle = 1", "is wrong"] {
            assert!(requests[3].contains(heard), "{heard} in {}", requests[3]);
        }
        assert!(!requests[3].contains(".env") && (protocol != "gemini" || requests[3].contains("signed")));
        let usage = bench.first().effort.usage;
        assert_eq!((usage.tokens(), usage.cached_tokens, usage.estimated), (4 * CALL_TOKENS, 4 * CACHED_TOKENS, false));
        assert!((usage.usd - 4.0 * CALL_USD).abs() < 1e-9 && ran.spent.tokens() == usage.tokens(), "{usage:?}");
        assert!(
            ["\"prompt\"", "\"reply\"", "\"tool\"", "\"submit\""]
                .iter()
                .all(|event| bench.transcript().contains(event))
        );
    });
}

#[test]
fn a_form_is_asked_for_by_schema_behind_a_prefix_that_tasks_share() {
    with_each_provider(|protocol| {
        let (schema, prefix) = match protocol {
            "anthropic" => ("/output_config/format/schema", "/system"),
            "gemini" => ("/generationConfig/responseJsonSchema", "/systemInstruction"),
            "openai-responses" => ("/text/format/schema", "/input/0"),
            _ => ("/response_format/json_schema/schema", "/messages/0"),
        };
        let mock = Mock::playing(
            protocol,
            vec![Step::Say("{\"verdict\": \"no\"}".into()), Step::Say("```json\n{\"verdict\": \"yes\"}\n```".into())],
        );
        let bench = bench_with(protocol, &mock, &[form(0), form(1)], "");
        run(&bench).result.unwrap();
        let requests: Vec<Value> = mock.seen().into_iter().map(|seen| seen.body).collect();
        assert_eq!((requests.len(), bench.queue.waiting().unwrap().len(), bench.first().rejections), (3, 0, 1));
        assert_eq!(requests[0].pointer(schema).unwrap()["required"], json!(["verdict"]));
        assert!(requests[1].to_string().contains("is wrong") && requests[0].to_string().contains("The given text."));
        let shared = requests[0].pointer(prefix).unwrap();
        assert!(shared.to_string().contains("The guide.") && Some(shared) == requests[2].pointer(prefix));
        assert_eq!(shared.to_string().contains("cache_control"), protocol == "anthropic");
    });
}

#[test]
fn passing_faults_are_waited_out_and_the_answer_is_paid_for_once() {
    with_each_provider(|protocol| {
        let steps =
            vec![Step::RateLimit(1), Step::ServerError, Step::LateError, Step::BrokenOff, Step::CutOff, write("yes")];
        let mock = Mock::playing(protocol, steps);
        let bench = bench_with(protocol, &mock, &[task(0)], "");
        let ran = run(&bench);
        let seen = mock.seen();
        assert_eq!((bench.stored().as_deref(), seen.len()), (Some("answer"), 6), "{ran:?}");
        assert!(seen[1].at - seen[0].at >= Duration::from_secs(1));
        assert!(
            seen[..5].iter().all(|again| again.body == seen[0].body) && seen[5].body.to_string().contains("cut off")
        );
        assert_eq!(ran.spent.cached_tokens, 2 * CACHED_TOKENS, "the reply that was cut off is paid for too");
        assert!(ran.spent.estimated && ran.spent.tokens() > 2 * CALL_TOKENS, "and so may be the one that broke off");

        std::fs::remove_dir_all(bench.repository.root().join("gainsay")).unwrap();
        bench.queue.post(&[task(0)]).unwrap();
        assert!(bench.queue.recall(&task(0).id).unwrap());
        run(&bench).result.unwrap();
        assert_eq!((bench.stored().as_deref(), mock.seen().len()), (Some("answer"), 6));
    });
}

#[test]
fn a_silent_server_is_asked_again_but_not_beyond_the_time_budget() {
    with_each_provider(|protocol| {
        let mock = Mock::playing(protocol, vec![Step::Silence, write("yes")]);
        let bench = bench_with(protocol, &mock, &[task(0)], "call_timeout = '2s'");
        assert!(run(&bench).events.contains("no reply in 2 s") && bench.stored().is_some());

        let mut bench = bench_with(protocol, &Mock::playing(protocol, vec![Step::Silence]), &[task(0)], "");
        bench.budget.time = Duration::from_millis(300);
        assert_eq!((run(&bench).halt, bench.first().standing), (Some(Halt::Budget(Limit::Time)), Standing::Waiting));
    });
}

#[test]
fn an_overflow_drops_the_history_and_keeps_the_work() {
    with_each_provider(|protocol| {
        let (bench, requests, _) =
            play(protocol, task(0), vec![read("src/a.py"), write("no"), Step::Overflow, write("yes")]);
        assert!(bench.stored().is_some() && requests[2].contains("needle") && !requests[3].contains("needle"));
        assert!(requests[3].contains("already written answer") && requests[3].contains("is wrong"));
    });
}

#[test]
fn a_task_that_gets_nowhere_is_stopped_with_its_reason() {
    with_each_provider(|protocol| {
        for (step, reason, most_calls) in [
            (Step::Refusal, "the model refused it", 1),
            (Step::Overflow, "it overflowed the model's context", 6),
            (Step::CutOff, "3 replies in a row with the same fault (The reply was cut off", 3),
            (write("no"), "3 replies in a row with the same fault (\"no\" is wrong", 3),
            (read("."), "3 replies in a row with the same fault (The result of read", 4),
            (Step::Say("Well.".into()), "3 replies in a row with the same fault (The reply is not a JSON", 5),
        ] {
            let (bench, requests, ran) = play(protocol, task(0), vec![step]);
            assert!(bench.first().stopped.is_some_and(|why| why.starts_with(reason)), "{reason}: {ran:?}");
            assert!(ran.result.is_ok() && requests.len() <= most_calls && bench.stored().is_none(), "{reason}");
        }
    });
}

#[test]
fn a_lasting_fault_ends_the_run_and_leaves_the_task_waiting() {
    with_each_provider(|protocol| {
        for (step, expected, calls) in [
            (Step::BadKey, "status 401", 1),
            (Step::NoCredit, "No credit is left", 1),
            (Step::RateLimit(100_000), "asks for a wait of 100000 s", 1),
            (Step::ServerError, "failed 8 times in a row", 8),
        ] {
            let (bench, requests, ran) = play(protocol, task(0), vec![step]);
            assert!(
                ran.result.as_ref().is_err_and(|error| error.to_string().contains(expected)),
                "{expected}: {ran:?}"
            );
            assert_eq!((requests.len(), ran.spent.tokens(), bench.first().standing), (calls, 0, Standing::Waiting));
        }
    });
}

#[test]
fn a_budget_is_overshot_by_no_more_than_the_calls_in_flight_whose_answers_are_kept() {
    with_each_provider(|protocol| {
        for limit in [Limit::Tokens, Limit::Usd] {
            // The first three calls are answered only once all three are in flight.
            let together = Barrier::new(3);
            let mock = Mock::new(protocol, move |number, _| {
                (number < 3).then(|| together.wait());
                write("yes")
            });
            let mut bench = bench_with(protocol, &mock, &(0..20).map(task).collect::<Vec<_>>(), "");
            bench.jobs = 3;
            match limit {
                Limit::Tokens => bench.budget.tokens = Tokens(4 * CALL_TOKENS - 1),
                _ => bench.budget.usd = 3.9 * CALL_USD,
            }
            let (ran, calls) = (run(&bench), mock.seen().len());
            assert!(ran.halt == Some(Halt::Budget(limit)) && (4..4 + 3).contains(&calls), "{calls}: {ran:?}");
            assert_eq!(
                (ran.spent.tokens(), bench.queue.waiting().unwrap().len()),
                (calls as u64 * CALL_TOKENS, 20 - calls)
            );

            bench.budget = Default::default();
            run(&bench).result.unwrap();
            assert_eq!((mock.seen().len(), bench.queue.waiting().unwrap().len()), (20, 0));
        }
    });
}

#[test]
fn no_dollars_buy_no_call_and_a_fruitless_model_does_not_get_every_task() {
    let mock = Mock::playing("gemini", vec![Step::Refusal]);
    let mut bench = bench_with("gemini", &mock, &(0..20).map(task).collect::<Vec<_>>(), "");
    bench.budget.usd = 0.0;
    assert_eq!((run(&bench).halt, mock.seen().len()), (Some(Halt::Budget(Limit::Usd)), 0));
    bench.budget.usd = 10.0;
    assert_eq!((run(&bench).halt, mock.seen().len()), (Some(Halt::Fruitless(5)), 5));
}

#[test]
fn reading_without_ever_answering_is_no_progress() {
    let mock = Mock::new("anthropic", |number, _| Step::Call("search", json!({"pattern": number.to_string()})));
    let mut bench = bench_with("anthropic", &mock, &[task(0)], "");
    bench.budget.stall_tokens = Tokens(100_000);
    run(&bench).result.unwrap();
    assert_eq!(
        (bench.first().stopped.unwrap().as_str(), mock.seen().len()),
        ("100k tokens with no change to the answer", 5)
    );
}

#[test]
fn what_a_model_does_not_support_is_done_without() {
    let edits = json!({"files": [{"path": "answer", "content": "yes"}], "edits": []});
    let complaints = ["max_tokens is too large", "m does not support tools", "response_format is unknown"];
    let steps = complaints.map(Step::Invalid).into_iter().chain([Step::Say(format!("Here: {edits} Done."))]);
    let (bench, requests, ran) = play("openai-chat", task(0), steps.collect());
    assert!(bench.stored().is_some(), "{ran:?}");
    assert!(
        requests[1].contains("16000") && requests[2].contains("response_format") && !requests[3].contains("\"tools\"")
    );
}

#[test]
fn tools_reach_nothing_outside_the_folder() {
    let write_to = |path: &str| Step::Call("try", json!({"files": [{"path": path, "content": "x"}]}));
    let outside = tempfile::tempdir().unwrap();
    std::fs::write(outside.path().join("file"), "planted").unwrap();
    let absolute = outside.path().join("file").display().to_string();
    let reads = ["../../../../.env", ".env", "link/file", &absolute].map(read);
    let writes = ["../escaped", "link/file", &absolute, ".git/config", "src", "src/a.py/b", ""].map(write_to);
    let mock = Mock::playing("anthropic", reads.into_iter().chain(writes).chain([Step::Refusal]).collect());
    let bench = bench_with("anthropic", &mock, &[task(0)], "");
    let folder = bench.queue.copy(&task(0).id).unwrap();
    std::os::unix::fs::symlink(outside.path(), folder.join("link")).unwrap();
    run(&bench).result.unwrap();
    let last = mock.seen().pop().unwrap().body.to_string();
    assert_eq!((last.matches("There is no").count(), last.matches("No edit was made").count()), (4, 7));
    assert!(!last.contains("planted") && !folder.join("../escaped").exists());
    assert_eq!(std::fs::read(absolute).unwrap(), b"planted");
}
