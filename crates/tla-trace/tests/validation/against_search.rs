//! The validator against trying every order and every step, on random traces.

use std::collections::BTreeSet;

use gainsay_tla_check::{State, Stepper};
use gainsay_tla_trace::values::{applies, compare};
use gainsay_tla_trace::{Options, Reader, Trace, Validator, Verdict};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value as Json, json};

use crate::{Setting, model, validate};

/// A real behaviour, thinly logged with loose times, and now and then with a wrong value.
fn random_events(stepper: &mut Stepper, hides_reads: bool, random: &mut ChaCha8Rng) -> Vec<Json> {
    let (mut state, mut events) = (stepper.initial_states().unwrap().remove(0), Vec::new());
    for moment in 0..7 {
        let step = stepper.successors(&state).unwrap().choose(random).unwrap().clone();
        let action = &step.actions[0];
        let known = action.arguments.iter().flatten().take(random.random_range(0..3));
        let cell = if random.random_bool(0.2) { json!(random.random_range(0..4)) } else { step.state[0].to_json() };
        let event = json!({"action": action.name, "args": known.map(|value| value.to_json()).collect::<Json>(),
            "state": if random.random_bool(0.6) { json!({"cell": cell}) } else { json!({}) },
            "thread": moment, "start": moment - random.random_range(0..2), "end": moment + random.random_range(0..2)});
        events.extend((!hides_reads || action.name != "Read").then_some(event));
        state = step.state;
    }
    events
}

fn explains(stepper: &mut Stepper, state: &State, events: &[&Json], hides_reads: bool) -> bool {
    events.is_empty()
        || stepper.successors(state).unwrap().iter().any(|step| {
            let takes = |stepper: &mut Stepper, at: usize| {
                let event = events[at];
                events.iter().all(|other| other["end"].as_i64() >= event["start"].as_i64())
                    && applies(step, event["action"].as_str().unwrap(), event["args"].as_array().unwrap())
                    && event["state"].get("cell").is_none_or(|cell| compare(&step.state[0], cell).is_ok())
                    && explains(stepper, &step.state, &[&events[..at], &events[at + 1..]].concat(), hides_reads)
            };
            (hides_reads && applies(step, "Read", &[]) && explains(stepper, &step.state, events, true))
                || (0..events.len()).any(|at| takes(stepper, at))
        })
}

#[test]
fn it_accepts_just_what_some_behaviour_explains() {
    let (model, mut outcomes) = (model(), BTreeSet::new());
    let mut stepper = model.stepper().unwrap();
    let start = stepper.initial_states().unwrap().remove(0);
    for seed in 0..200 {
        let hides_reads = seed % 2 == 1;
        let events = random_events(&mut stepper, hides_reads, &mut ChaCha8Rng::seed_from_u64(seed));
        let text: String = events.iter().map(|event| format!("{event}\n")).collect();
        let options = Options { silent: Vec::from_iter(hides_reads.then(|| "Read".to_owned())), ..Options::default() };
        let verdict = validate(&model, &[&text], &Setting { options, ..Setting::default() }).unwrap();
        let expected = explains(&mut stepper, &start, &Vec::from_iter(&events), hides_reads);
        assert_eq!(
            (matches!(verdict, Verdict::Accepted), matches!(verdict, Verdict::Rejected(_))),
            (expected, !expected),
            "{text}"
        );
        outcomes.insert((hides_reads, expected));
    }
    assert_eq!(outcomes.len(), 4);
}

#[test]
fn a_fully_observed_trace_takes_one_state_for_each_event() {
    let (model, round) =
        (model(), "{\"action\": \"Read\", \"args\": [\"a\"]}\n{\"action\": \"Write\", \"args\": [\"a\", 1]}\n");
    let log = Reader::new(&model, None).unwrap().read("1", &round.repeat(2000)).unwrap();
    let mut validator = Validator::new(&model, Options::default()).unwrap();
    assert!(matches!(validator.validate(&Trace::merge(vec![log], false).unwrap(), &[]), Ok(Verdict::Accepted)));
    assert_eq!(validator.states(), 4001);
}

#[test]
fn running_one_action_alone_loses_none_of_its_steps() {
    use gainsay_tla_check::{Input, LoadOptions, Model};
    let spec = r"---- MODULE Nested ----
        EXTENDS Naturals
        VARIABLES x, y
        Init == x = 0 /\ y = 0
        SetX(n) == x' = n
        SetY(n) == y' = n
        RECURSIVE Down(_)
        Down(n) == SetX(n) \/ (n > 0 /\ Down(n - 1))
        Both(n) == SetX(n + 1) /\ SetY(n)
        Wrap == Down(2) /\ SetY(7)
        Next == Wrap \/ (\E n \in 1..2 : Both(n)) \/ (IF x = 0 THEN SetY(1) /\ SetX(9) ELSE FALSE)
        ====";
    let config = Input::text("Nested.cfg", "INIT Init NEXT Next");
    let model = Model::from_inputs(&Input::text("Nested.tla", spec), &config, &LoadOptions::default()).unwrap();
    let mut stepper = model.stepper().unwrap();
    let start = stepper.initial_states().unwrap().remove(0);
    for action in ["SetX", "SetY", "Down", "Both", "Wrap"] {
        for arguments in [vec![], vec![json!(0)], vec![json!(1)], vec![json!(2)], vec![json!(7)]] {
            let all = stepper.successors(&start).unwrap().into_iter().filter(|step| applies(step, action, &arguments));
            let alone = gainsay_tla_trace::values::states_after(&mut stepper, &start, action, &arguments).unwrap();
            assert_eq!(alone, all.map(|step| step.state).collect::<Vec<_>>(), "{action}{arguments:?}");
        }
    }
}
