//! The words by which code and prose give away that the order of events matters.

/// Kinds of construct, each with the lower-case words that stand for it in identifiers and keywords.
pub(crate) const CONSTRUCTS: &[(&str, &[&str])] = &[
    ("suspends", &["await", "async", "future", "promise", "poll", "coroutine", "callback"]),
    ("locks", &["lock", "unlock", "rlock", "mutex", "rwlock", "semaphore", "acquire", "release", "synchronized"]),
    ("waits or wakes", &["wait", "waiter", "waiters", "wake", "waker", "notify", "signal", "condvar", "broadcast"]),
    ("starts tasks", &["thread", "threading", "pthread", "spawn", "executor", "fork", "goroutine"]),
    ("uses atomics", &["atomic", "volatile", "cas", "relaxed", "seqcst"]),
    ("passes messages", &["send", "recv", "receive", "message", "msg", "chan", "channel", "rpc", "ack"]),
    ("uses timers", &["timeout", "timer", "deadline", "expire", "tick", "lease", "heartbeat"]),
    ("retries or cancels", &["retry", "cancel", "cancelled", "abort", "reconnect", "shutdown"]),
    ("uses transactions", &["transaction", "transact", "commit", "rollback", "fsync", "journal"]),
    ("coordinates nodes", &["leader", "follower", "quorum", "vote", "term", "epoch", "replica", "ballot"]),
];

/// Beginnings of words that speak of ordering in prose.
const ORDERING: &[&str] = &[
    "race",
    "racy",
    "deadlock",
    "livelock",
    "hang",
    "stuck",
    "starv",
    "concurren",
    "atomic",
    "thread",
    "lock",
    "mutex",
    "simultaneous",
    "interleav",
    "inconsisten",
    "consisten",
    "stale",
    "lost",
    "cancel",
    "wakeup",
    "leader",
    "replica",
    "transaction",
    "parallel",
    "exclusive",
    "durab",
    "fifo",
    "reorder",
    "contention",
    "intermittent",
    "flaky",
];
const PROMISES: &[&str] =
    &["must", "never", "always", "guarantee", "ensure", "only", "safe", "atomic", "invariant", "exactly"];
const FIXES: &[&str] = &["fix", "bug", "revert", "regression", "avoid", "prevent", "repair"];

/// The lower-case words of a text, with `camelCase` and `snake_case` taken apart.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower_case = false;
    for letter in text.chars() {
        let starts_word = !letter.is_alphabetic() || (after_lower_case && letter.is_uppercase());
        if starts_word && words.last().is_some_and(|word| !word.is_empty()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
        after_lower_case = letter.is_lowercase();
    }
    words
}

fn distinct(text: &str, beginnings: &[&str]) -> usize {
    let words = words(text);
    beginnings.iter().filter(|beginning| words.iter().any(|word| word.starts_with(**beginning))).count()
}

/// How many different things about ordering a text mentions.
pub(crate) fn ordering(text: &str) -> usize {
    distinct(text, ORDERING)
}

pub(crate) fn promises(text: &str) -> usize {
    distinct(text, PROMISES)
}

pub(crate) fn is_fix(message: &str) -> bool {
    distinct(message, FIXES) > 0
}
