//! Decides what to run next, from what earlier runs reached.

use std::collections::{BTreeSet, VecDeque};

use gainsay_driver::{Policy, Schedule};
use rand::seq::IndexedMutRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::Visit;
use crate::corpus::Corpus;
use crate::mutation::Mutator;
use crate::worker::{Job, Source, Trial};

/// What earns a schedule mutants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Guidance {
    /// A new abstract state of the model.
    #[default]
    Model,
    /// A new order of dependent moves.
    Trace,
    /// Nothing: every schedule is random.
    Random,
}

/// The model is asked for a way to an unseen action at this many runs, and whenever that has doubled.
const FIRST_LEAD: u64 = 32;
/// How much of a source's yield is down to its latest run.
const LEARNING_RATE: f64 = 0.02;
/// Every source is drawn as if it yielded at least this share of the best yield.
const LEAST_SHARE: f64 = 0.25;

pub(crate) struct Strategy<'a> {
    policy: &'a Policy,
    guidance: Guidance,
    random: ChaCha8Rng,
    corpus: Corpus,
    /// An earlier campaign's corpus, until each schedule has run again: the code may have changed.
    inherited: VecDeque<Schedule>,
    /// How many of those are running.
    replaying: usize,
    /// New states for each run, of late.
    yields: Vec<(Source, f64)>,
    fired: BTreeSet<String>,
    posted: u64,
}

impl<'a> Strategy<'a> {
    pub(crate) fn new(policy: &'a Policy, guidance: Guidance, seed: u64, inherited: Vec<Schedule>) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // Or a second campaign would make the first one's random runs again.
        random.set_stream(crate::fingerprint(&inherited.last().map(|last| (&last.moves, inherited.len()))));
        let sources = Mutator::ALL.map(Source::Mutant).into_iter().chain([Source::Random]);
        Self {
            policy,
            guidance,
            random,
            corpus: Corpus::default(),
            inherited: inherited.into(),
            replaying: 0,
            yields: sources.map(|source| (source, 1.0)).collect(),
            fired: BTreeSet::new(),
            posted: 0,
        }
    }

    pub(crate) fn next(&mut self) -> Job {
        let seed = self.random.random();
        if let Some(schedule) = self.inherited.get(self.replaying) {
            self.replaying += 1;
            return Job { source: Source::Inherited, start: schedule.clone(), seed, fired: None };
        }
        self.posted += 1;
        let empty = Schedule { setup: self.policy.setup(seed), moves: Vec::new() };
        if self.guidance == Guidance::Model && self.posted >= FIRST_LEAD && self.posted.is_power_of_two() {
            return Job { source: Source::Led, start: empty, seed, fired: Some(self.fired.clone()) };
        }
        let (source, start) = self.mutant().unwrap_or((Source::Random, empty));
        Job { source, start, seed, fired: None }
    }

    /// Hears of each job in the order in which they were posted. Returns a schedule that has joined the corpus.
    pub(crate) fn learn(&mut self, source: Source, trial: Option<&Trial>) -> Option<&Schedule> {
        if source == Source::Inherited {
            self.inherited.pop_front();
            self.replaying -= 1;
        }
        let trial = trial?;
        self.fired.extend(trial.fired.iter().cloned());
        let whole_trace;
        let visits = match self.guidance {
            Guidance::Random => return None,
            // What follows a flaw is not worth going back to.
            Guidance::Model => {
                let end = trial.flaws.iter().map(|flaw| flaw.moves).min().unwrap_or(usize::MAX);
                &trial.visits[..trial.visits.partition_point(|visit| visit.moves < end)]
            }
            Guidance::Trace => {
                whole_trace = [Visit { state: trial.trace, moves: trial.schedule.moves.len() }];
                &whole_trace
            }
        };
        let (new, kept) = self.corpus.offer(&trial.schedule, visits);
        if let Some((_, of_late)) = self.yields.iter_mut().find(|(known, _)| *known == source) {
            *of_late += LEARNING_RATE * (new as f64 - *of_late);
        }
        kept
    }

    /// All that a later campaign should start from.
    pub(crate) fn schedules(&self) -> impl Iterator<Item = &Schedule> {
        self.corpus.schedules().chain(&self.inherited)
    }

    pub(crate) fn corpus_size(&self) -> usize {
        self.corpus.schedules().len() + self.inherited.len()
    }

    fn mutant(&mut self) -> Option<(Source, Schedule)> {
        let (policy, random) = (self.policy, &mut self.random);
        let best = self.yields.iter().map(|(_, of_late)| *of_late).fold(1e-9, f64::max);
        let weight = |(_, of_late): &(Source, f64)| (of_late / best).max(LEAST_SHARE).powi(3);
        let Source::Mutant(mutator) = self.yields.choose_weighted_mut(random, weight).ok()?.0 else { return None };
        let parent = self.corpus.choose(random)?;
        // A trace is new as a whole, so no place in it is better than another.
        let is_anywhere = self.guidance == Guidance::Trace && matches!(mutator, Mutator::Resume | Mutator::Splice);
        let focus = if is_anywhere { random.random_range(0..=parent.focus) } else { parent.focus };
        let mut mutant =
            Schedule { setup: parent.schedule.setup.clone(), moves: parent.schedule.moves[..focus].to_vec() };
        let donor = self.corpus.any(random).map_or(&[][..], |donor| &donor.moves);
        let applied = mutator.apply(&mut mutant, donor, policy, random).map_or(Mutator::Resume, |()| mutator);
        Some((Source::Mutant(applied), mutant))
    }
}
