//! What went wrong in a campaign, merged so that each cause appears once.

use std::collections::BTreeSet;

use gainsay_driver::{Error as DriverError, Policy, Schedule};
use serde::Serialize;

use crate::corpus::prefix;
use crate::{Flaw, Point};

/// The best run so far of those that break one thing, and need the same faults or more.
#[derive(Clone, Debug, Serialize)]
pub struct Failing {
    #[serde(flatten)]
    pub flaw: Flaw,
    pub faults: BTreeSet<String>,
    /// It ends where the flaw shows, and is not shrunk.
    #[serde(skip)]
    pub schedule: Schedule,
    /// How many runs had the flaw.
    pub runs: u64,
    /// Where the campaign stood at the first of them.
    pub first: Point,
}

impl Failing {
    fn covers(&self, other: &Self) -> bool {
        (self.flaw.kind, &self.flaw.name) == (other.flaw.kind, &other.flaw.name) && self.faults.is_subset(&other.faults)
    }

    /// Lower is better.
    fn rank(&self) -> (usize, bool, usize) {
        (self.faults.len(), !self.flaw.conforms, self.flaw.moves)
    }
}

/// Returns the record if this run is now the one that stands for it.
pub(crate) fn note_flaw<'a>(
    known: &'a mut Vec<Failing>,
    flaw: &Flaw,
    schedule: &Schedule,
    policy: &Policy,
    now: Point,
) -> Option<&'a Failing> {
    let schedule = prefix(schedule, flaw.moves);
    let faults = schedule.moves.iter().filter(|made| policy.is_fault(&made.kind)).map(|made| made.kind.clone());
    let mut found = Failing { flaw: flaw.clone(), faults: faults.collect(), schedule, runs: 1, first: now };
    if let Some(better) = known.iter_mut().find(|known| known.covers(&found) && known.rank() <= found.rank()) {
        better.runs += 1;
        return None;
    }
    for worse in known.extract_if(.., |known| found.covers(known)).collect::<Vec<_>>() {
        found.runs += worse.runs;
        found.first = std::cmp::min_by_key(found.first, worse.first, |point| point.runs);
    }
    Some(known.push_mut(found))
}

/// The shortest schedule so far of those on which a driver died, or hung, at one kind of move.
#[derive(Clone, Debug, Serialize)]
pub struct Casualty {
    pub hung: bool,
    /// Whether a new driver did the same.
    pub repeats: bool,
    pub message: String,
    pub schedule: Schedule,
    pub runs: u64,
}

impl Casualty {
    pub(crate) fn new(cause: &DriverError, schedule: Schedule) -> Self {
        let hung = matches!(cause, DriverError::Hung { .. });
        Self { hung, repeats: false, message: cause.to_string(), schedule, runs: 1 }
    }

    fn cause(&self) -> (bool, bool, Option<&String>) {
        (self.hung, self.repeats, self.schedule.moves.last().map(|last| &last.kind))
    }
}

/// Returns whether the schedule is kept.
pub(crate) fn note_casualty(known: &mut Vec<Casualty>, found: Casualty) -> bool {
    let Some(same) = known.iter_mut().find(|known| known.cause() == found.cause()) else {
        known.push(found);
        return true;
    };
    same.runs += 1;
    let is_shorter = found.schedule.moves.len() < same.schedule.moves.len();
    if is_shorter {
        *same = Casualty { runs: same.runs, ..found };
    }
    is_shorter
}

#[cfg(test)]
mod tests {
    use gainsay_driver::Move;

    use super::*;
    use crate::FlawKind;

    #[test]
    fn a_run_with_fewer_faults_stands_for_those_with_more() {
        let policy =
            Policy { constants: <_>::default(), declarations: <_>::default(), budgets: [].into(), longest: 20 };
        let mut known = Vec::new();
        let cases = [
            ("Safe", "Crash Drop", true),
            ("Safe", "Run Run Crash", true),
            ("Safe", "Crash Drop", false),
            ("Safe", "Run Crash", true),
            ("Safe", "Drop", true),
            ("Other", "Run Crash", true),
        ];
        for ((name, kinds, is_kept), runs) in cases.into_iter().zip(1..) {
            let moves: Vec<Move> = kinds.split(' ').map(|kind| Move { kind: kind.into(), arguments: vec![] }).collect();
            let flaw = Flaw { kind: FlawKind::Property, name: name.into(), moves: moves.len(), conforms: true };
            let (schedule, now) = (Schedule { moves, ..Schedule::default() }, Point { runs, ..Point::default() });
            assert_eq!(note_flaw(&mut known, &flaw, &schedule, &policy, now).is_some(), is_kept, "run {runs}");
        }
        let summary: Vec<_> = known.iter().map(|kept| (kept.flaw.moves, kept.runs, kept.first.runs)).collect();
        assert_eq!(summary, [(2, 4, 1), (1, 1, 5), (2, 1, 6)]);
    }
}
