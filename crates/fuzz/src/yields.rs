//! Learns which of some choices find the most new states.

use rand::Rng;
use rand::seq::IndexedRandom;

/// How much of a yield is down to the latest try, once there have been many.
const LEARNING_RATE: f64 = 0.02;
/// No choice is rated below this share of the best, so none dies out.
const LEAST_SHARE: f64 = 0.05;

pub(crate) struct Yields<T>(Vec<Yield<T>>);

struct Yield<T> {
    choice: T,
    tries: u32,
    of_late: f64,
}

impl<T: PartialEq + Clone> Yields<T> {
    pub(crate) fn of(choices: impl IntoIterator<Item = T>) -> Self {
        Self(choices.into_iter().map(|choice| Yield { choice, tries: 0, of_late: 0.0 }).collect())
    }

    /// A choice that it has not heard of is added.
    pub(crate) fn record(&mut self, choice: &T, found: usize) {
        let known = match self.0.iter().position(|known| known.choice == *choice) {
            Some(at) => &mut self.0[at],
            None => self.0.push_mut(Yield { choice: choice.clone(), tries: 0, of_late: 0.0 }),
        };
        known.tries = known.tries.saturating_add(1);
        known.of_late += LEARNING_RATE.max(1.0 / f64::from(known.tries)) * (found as f64 - known.of_late);
    }

    /// Each choice with its yield as a share of the best. One that is untried is rated as the best.
    pub(crate) fn shares(&self) -> impl Iterator<Item = (&T, f64)> {
        let best = self.0.iter().map(|known| known.of_late).fold(0.0, f64::max);
        self.0.iter().map(move |known| {
            // Once nothing has been found for long, what is left of the yields is noise.
            let is_rated = known.tries > 0 && best > 1e-4;
            (&known.choice, if is_rated { (known.of_late / best).max(LEAST_SHARE) } else { 1.0 })
        })
    }

    /// Strongly favours the best, and keeps trying the others.
    pub(crate) fn draw(&self, random: &mut impl Rng) -> Option<T> {
        let shares: Vec<_> = self.shares().collect();
        let drawn = shares.choose_weighted(random, |(_, share)| share.max(0.5).powi(5)).ok()?;
        Some(drawn.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn follows_the_choice_that_yields_as_that_changes() {
        let (mut yields, mut random) = (Yields::of(['a', 'b']), ChaCha8Rng::seed_from_u64(0));
        for fruitful in ['a', 'b'] {
            let mut try_one = || {
                let drawn = yields.draw(&mut random).unwrap();
                yields.record(&drawn, usize::from(drawn == fruitful));
                drawn
            };
            let hits = (0..1000).map(|_| try_one()).skip(500).filter(|drawn| *drawn == fruitful).count();
            assert!((450..500).contains(&hits), "{fruitful}: {hits}");
        }
    }
}
