//! Named timers on a virtual clock, for code that is made of steps.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::blame::mistake;
use crate::Move;

/// The move `Timeout name` fires the earliest timer.
#[derive(Default)]
pub struct Timers {
    now: Duration,
    drifts: bool,
    deadlines: BTreeMap<String, Duration>,
}

impl Timers {
    /// Any timer may fire next, as when clocks disagree.
    pub fn drifting() -> Self {
        Self { drifts: true, ..Self::default() }
    }

    /// The time since the run began.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Starts the timer, or starts it again.
    pub fn set(&mut self, name: &str, delay: Duration) {
        self.deadlines.insert(name.to_owned(), self.now.saturating_add(delay));
    }

    pub fn cancel(&mut self, name: &str) {
        self.deadlines.remove(name);
    }

    pub fn moves(&self) -> Vec<Move> {
        let earliest = self.deadlines.values().min();
        let due = self.deadlines.iter().filter(|(_, deadline)| self.drifts || Some(*deadline) == earliest);
        due.map(|(name, _)| Move::new("Timeout").with(name)).collect()
    }

    /// Advances the clock to the timer's deadline.
    pub fn fire(&mut self, name: &str) {
        let deadline = self.deadlines.remove(name).unwrap_or_else(|| mistake(format!("the timer {name} is not set")));
        self.now = self.now.max(deadline);
    }
}
