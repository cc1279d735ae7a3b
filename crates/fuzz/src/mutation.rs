//! Small changes to a schedule. A move that a change leaves not enabled is skipped when the mutant runs.

use gainsay_driver::{Move, Policy, Schedule};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mutator {
    /// Changes nothing, so that the run goes on another way from the state.
    Resume,
    SwapChoices,
    SwapFaultTargets,
    /// Swaps how many times in a row two moves are made, such as deliveries on a channel.
    SwapCounts,
    Insert,
    Delete,
    /// Goes on with the end of another schedule.
    Splice,
    /// Changes a knob, or the seed of the target's own randomness.
    Knob,
}

const LONGEST_DELETION: usize = 4;

impl Mutator {
    pub(crate) const ALL: [Self; 8] = [
        Self::Resume,
        Self::SwapChoices,
        Self::SwapFaultTargets,
        Self::SwapCounts,
        Self::Insert,
        Self::Delete,
        Self::Splice,
        Self::Knob,
    ];

    /// `None` if the schedule has nothing for this mutator to change. New moves are taken from `donor`.
    pub(crate) fn apply(
        self,
        schedule: &mut Schedule,
        donor: &[Move],
        policy: &Policy,
        random: &mut impl Rng,
    ) -> Option<()> {
        let moves = &mut schedule.moves;
        match self {
            Self::Resume => {}
            Self::SwapChoices => {
                let first = (0..moves.len()).choose(random)?;
                let second = (0..moves.len()).filter(|&at| moves[at] != moves[first]).choose(random)?;
                moves.swap(first, second);
            }
            Self::SwapFaultTargets => swap_fault_targets(moves, donor, policy, random)?,
            Self::SwapCounts => swap_counts(moves, random)?,
            Self::Insert => moves.insert(random.random_range(0..=moves.len()), donor.choose(random)?.clone()),
            Self::Delete => {
                let start = (0..moves.len()).choose(random)?;
                moves.drain(start..moves.len().min(start + random.random_range(1..=LONGEST_DELETION)));
            }
            Self::Splice => moves.extend_from_slice(&donor[(0..donor.len()).choose(random)?..]),
            Self::Knob => {
                let knobs = policy.declarations.knobs.iter().filter(|(_, values)| values.len() > 1);
                match knobs.map(Some).chain([None]).choose(random)? {
                    Some((name, values)) => {
                        let others = values.iter().filter(|value| schedule.setup.knobs.get(name) != Some(value));
                        let value = others.choose(random)?.clone();
                        schedule.setup.knobs.insert(name.clone(), value);
                    }
                    None => schedule.setup.seed = random.random(),
                }
            }
        }
        Some(())
    }
}

/// A fault that has no partner in the schedule takes the target of one in the donor.
fn swap_fault_targets(moves: &mut [Move], donor: &[Move], policy: &Policy, random: &mut impl Rng) -> Option<()> {
    let first = (0..moves.len()).filter(|&at| policy.is_fault(&moves[at].kind)).choose(random)?;
    let is_partner = |other: &Move| other.kind == moves[first].kind && *other != moves[first];
    match (0..moves.len()).filter(|&at| is_partner(&moves[at])).choose(random) {
        Some(second) => moves.swap(first, second),
        None => moves[first] = donor.iter().filter(|other| is_partner(other)).choose(random)?.clone(),
    }
    Some(())
}

fn swap_counts(moves: &mut Vec<Move>, random: &mut impl Rng) -> Option<()> {
    let mut bursts: Vec<(&Move, usize)> = moves.chunk_by(Move::eq).map(|burst| (&burst[0], burst.len())).collect();
    let first = (0..bursts.len()).choose(random)?;
    let is_partner = |at: &usize| bursts[*at].0.kind == bursts[first].0.kind && bursts[*at].1 != bursts[first].1;
    let second = (0..bursts.len()).filter(is_partner).choose(random)?;
    (bursts[first].1, bursts[second].1) = (bursts[second].1, bursts[first].1);
    *moves = bursts.into_iter().flat_map(|(made, count)| std::iter::repeat_n(made.clone(), count)).collect();
    Some(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use gainsay_driver::Declarations;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// A capital is a crash of that node, and a small letter is a delivery to it.
    fn moves(letters: &str) -> Vec<Move> {
        let kind = |letter: char| if letter.is_uppercase() { "Crash" } else { "Deliver" }.to_owned();
        letters.chars().map(|letter| Move { kind: kind(letter), arguments: vec![letter.to_string().into()] }).collect()
    }

    fn mutants(mutator: Mutator, letters: &str) -> impl Iterator<Item = Schedule> {
        let knobs = [("size".to_owned(), vec![1.into(), 2.into()])].into();
        let declarations = Declarations { knobs, ..Declarations::default() };
        let policy = Policy { constants: <_>::default(), declarations, budgets: <_>::default(), longest: 20 };
        let mut random = ChaCha8Rng::seed_from_u64(0);
        (0..200).filter_map(move |_| {
            let mut schedule = Schedule { moves: moves(letters), ..Schedule::default() };
            schedule.setup.knobs.insert("size".to_owned(), 1.into());
            mutator.apply(&mut schedule, &moves("xZ"), &policy, &mut random).map(|()| schedule)
        })
    }

    #[test]
    fn each_mutator_gives_exactly_its_mutants() {
        for (mutator, parent, expected) in [
            (Mutator::Resume, "ab", "ab"),
            (Mutator::SwapChoices, "aab", "aba baa"),
            (Mutator::SwapChoices, "aa", ""),
            (Mutator::SwapFaultTargets, "AaB", "BaA"),
            (Mutator::SwapFaultTargets, "aA", "aZ"),
            (Mutator::SwapFaultTargets, "ab", ""),
            (Mutator::SwapCounts, "aaaAb", "aAbbb"),
            (Mutator::Insert, "a", "Za aZ ax xa"),
            (Mutator::Delete, "abc", " a ab ac bc c"),
            (Mutator::Delete, "", ""),
            (Mutator::Splice, "a", "aZ axZ"),
        ] {
            let letters = |mutant: Schedule| mutant.moves.iter().filter_map(|made| made.actor()?.as_str()).collect();
            let found: BTreeSet<String> = mutants(mutator, parent).map(letters).collect();
            assert_eq!(Vec::from_iter(found).join(" "), expected, "{mutator:?} of {parent}");
        }
    }

    #[test]
    fn a_knob_or_the_seed_changes() {
        let changes =
            mutants(Mutator::Knob, "a").map(|mutant| (mutant.setup.knobs["size"] == 2, mutant.setup.seed != 0));
        assert_eq!(changes.collect::<BTreeSet<_>>(), [(false, true), (true, false)].into());
    }
}
