//! Hashes that stand for states and traces. A collision costs a little guidance, and never a verdict.

use std::hash::{BuildHasher, Hash};

use gainsay_driver::Run;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;

/// The same in every process. Its bits are well mixed, so fingerprints may be added up to stand for a bag.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(value);
    let hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

/// The same for runs that differ only in the order of moves that share no argument: a Mazurkiewicz trace.
pub(crate) fn of_trace(run: &Run) -> u64 {
    let mut latest: FxHashMap<&Value, u64> = FxHashMap::default();
    let mut trace = 0_u64;
    for (made, seen) in run.schedule.moves.iter().zip(&run.observations[1..]) {
        let names = || made.arguments.iter().chain(made.arguments.is_empty().then_some(&Value::Null));
        let causes: Vec<Option<u64>> = names().map(|name| latest.get(name).copied()).collect();
        let events: Vec<_> = seen.events.iter().map(|event| (&event.action, &event.args)).collect();
        let step = fingerprint(&(made, causes, events));
        latest.extend(names().map(|name| (name, step)));
        trace = trace.wrapping_add(step);
    }
    trace
}

#[cfg(test)]
mod tests {
    use gainsay_driver::Schedule;
    use serde_json::json;

    use super::*;

    fn trace(moves: Value) -> u64 {
        let schedule = Schedule { moves: serde_json::from_value(moves).unwrap(), ..Schedule::default() };
        let observations = vec![serde_json::from_value(json!({"moves": []})).unwrap(); schedule.moves.len() + 1];
        of_trace(&Run { schedule, observations, skipped: 0 })
    }

    #[test]
    fn only_the_order_of_dependent_moves_counts() {
        let (a, b, ab) = (json!(["Tick", "a"]), json!(["Tick", "b"]), json!(["Deliver", "a", "b"]));
        assert_eq!(trace(json!([a, b, ab])), trace(json!([b, a, ab])));
        assert_ne!(trace(json!([a, b, ab])), trace(json!([a, ab, b])));
        assert_ne!(trace(json!([a, a])), trace(json!([a])));
    }
}
