//! Built-in, citable statements of what each well-known kind of component must do.

pub struct Pack {
    pub name: &'static str,
    pub text: &'static str,
    /// Words that suggest a component of this kind.
    signs: &'static [&'static str],
}

macro_rules! pack {
    ($name:literal, $signs:expr) => {
        Pack { name: $name, text: include_str!(concat!("../packs/", $name, ".md")), signs: &$signs }
    };
}

pub const PACKS: &[Pack] = &[
    pack!("consensus", ["raft", "paxos", "quorum", "leader", "election", "ballot", "consensus"]),
    pack!("locks", ["lock", "rwlock", "mutex", "semaphore", "barrier", "waiters", "condvar"]),
    pack!("pools", ["pool", "checkout", "idle"]),
    pack!("queues", ["queue", "channel", "enqueue", "consumer", "producer", "scheduler"]),
    pack!("caches", ["cache", "memoize", "evict", "invalidate", "ttl"]),
    pack!("stores", ["store", "database", "db", "transaction", "persistent", "storage", "sqlite"]),
];

impl Pack {
    pub fn named(name: &str) -> Option<&'static Self> {
        PACKS.iter().find(|pack| pack.name == name)
    }

    pub(crate) fn is_sign(&self, word: &str) -> bool {
        self.signs.contains(&word)
    }
}
