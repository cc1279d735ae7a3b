//! The schedules worth mutating: for each state seen, the shortest known way there. No other is kept.

use std::collections::BTreeMap;

use gainsay_driver::Schedule;
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use crate::Visit;

/// These two bound a campaign's memory. Beyond the first, the oldest schedules go; beyond the second, nothing is new.
pub(crate) const MOST_ENTRIES: usize = 5000;
pub(crate) const MOST_STATES: usize = 2_000_000;
/// How many states compete to be the next one mutated from.
const RIVALS: usize = 16;

#[derive(Default)]
pub(crate) struct Corpus {
    positions: FxHashMap<u64, u32>,
    claims: Vec<Claim>,
    /// By the order in which they came.
    entries: BTreeMap<u64, Entry>,
    next_entry: u64,
}

/// What is known of one state.
struct Claim {
    entry: u64,
    moves: u32,
    /// How many runs came by, or were sent to.
    visits: u32,
}

struct Entry {
    schedule: Schedule,
    /// How many states it is the shortest way to.
    claims: usize,
}

/// A schedule, and after how many of its moves it is in the state for which it was chosen.
pub(crate) struct Parent<'a> {
    pub(crate) schedule: &'a Schedule,
    pub(crate) focus: usize,
}

impl Corpus {
    /// `visits` holds each state once. Returns how many were new, and the part of the schedule that is kept.
    pub(crate) fn offer(&mut self, schedule: &Schedule, visits: &[Visit]) -> (usize, Option<&Schedule>) {
        let (entry, known) = (self.next_entry, self.claims.len());
        let (mut claims, mut needed) = (0, 0);
        for visit in visits {
            let moves = u32::try_from(visit.moves).unwrap_or(u32::MAX);
            match self.positions.get(&visit.state) {
                Some(&position) => {
                    let claim = &mut self.claims[position as usize];
                    claim.visits = claim.visits.saturating_add(1);
                    if moves >= claim.moves && self.entries.contains_key(&claim.entry) {
                        continue;
                    }
                    let loser = std::mem::replace(&mut claim.entry, entry);
                    claim.moves = moves;
                    self.release(loser);
                }
                None if self.claims.len() < MOST_STATES => {
                    self.positions.insert(visit.state, self.claims.len() as u32);
                    self.claims.push(Claim { entry, moves, visits: 1 });
                }
                None => continue,
            }
            (claims, needed) = (claims + 1, needed.max(visit.moves));
        }
        if claims > 0 {
            if self.entries.len() == MOST_ENTRIES {
                self.entries.pop_first();
            }
            let schedule = Schedule { setup: schedule.setup.clone(), moves: schedule.moves[..needed].to_vec() };
            self.entries.insert(entry, Entry { schedule, claims });
            self.next_entry += 1;
        }
        (self.claims.len() - known, self.entries.get(&entry).map(|kept| &kept.schedule))
    }

    /// Draws a state, so that a schedule is mutated in proportion to the states that are its own.
    pub(crate) fn choose(&mut self, random: &mut impl Rng) -> Option<Parent<'_>> {
        let count = self.claims.len();
        let rivals = (0..RIVALS.min(count)).map(|_| random.random_range(0..count));
        let kept = rivals.filter(|&position| self.entries.contains_key(&self.claims[position].entry));
        let position = kept.min_by_key(|&position| self.claims[position].visits)?;
        let claim = &mut self.claims[position];
        claim.visits = claim.visits.saturating_add(1);
        Some(Parent { schedule: &self.entries[&claim.entry].schedule, focus: claim.moves as usize })
    }

    pub(crate) fn any(&self, random: &mut impl Rng) -> Option<&Schedule> {
        Some(&self.entries.get(&self.claims.choose(random)?.entry)?.schedule)
    }

    pub(crate) fn schedules(&self) -> impl ExactSizeIterator<Item = &Schedule> {
        self.entries.values().map(|entry| &entry.schedule)
    }

    fn release(&mut self, entry: u64) {
        if let Some(loser) = self.entries.get_mut(&entry) {
            loser.claims -= 1;
            if loser.claims == 0 {
                self.entries.remove(&entry);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use gainsay_driver::Move;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// A run of moves of one kind, with the state after each.
    fn offer(corpus: &mut Corpus, kind: &str, states: &[u64]) -> (usize, Option<usize>) {
        let made = Move { kind: kind.to_owned(), arguments: Vec::new() };
        let schedule = Schedule { moves: vec![made; states.len()], ..Schedule::default() };
        let visits: Vec<Visit> = states.iter().zip(1..).map(|(&state, moves)| Visit { state, moves }).collect();
        let (new, kept) = corpus.offer(&schedule, &visits);
        (new, kept.map(|kept| kept.moves.len()))
    }

    fn kinds(corpus: &Corpus) -> Vec<&str> {
        corpus.schedules().map(|kept| kept.moves[0].kind.as_str()).collect()
    }

    #[test]
    fn keeps_only_the_shortest_way_to_each_state() {
        let mut corpus = Corpus::default();
        assert_eq!(offer(&mut corpus, "first", &[1]), (1, Some(1)));
        assert_eq!(offer(&mut corpus, "long", &[1, 2]), (1, Some(2)));
        assert_eq!(offer(&mut corpus, "same", &[1, 2]), (0, None));
        assert_eq!(offer(&mut corpus, "short", &[2, 1]), (0, Some(1)));
        assert_eq!(kinds(&corpus), ["first", "short"]);
    }

    #[test]
    fn mutants_go_to_schedules_in_proportion_to_their_states() {
        let (mut corpus, mut random) = (Corpus::default(), ChaCha8Rng::seed_from_u64(0));
        offer(&mut corpus, "few", &[1, 2]);
        offer(&mut corpus, "many", &[3, 4, 5, 6, 7, 8]);
        let to_many = (0..800).filter(|_| corpus.choose(&mut random).unwrap().schedule.moves[0].kind == "many").count();
        assert!((590..=610).contains(&to_many), "{to_many}");
    }

    #[test]
    fn the_oldest_schedules_make_room() {
        let mut corpus = Corpus::default();
        offer(&mut corpus, "oldest", &[0]);
        (1..=MOST_ENTRIES as u64).for_each(|state| drop(offer(&mut corpus, "newer", &[state])));
        assert_eq!((corpus.schedules().len(), kinds(&corpus)[0]), (MOST_ENTRIES, "newer"));
        assert_eq!(offer(&mut corpus, "again", &[0]), (0, Some(1)));
    }
}
