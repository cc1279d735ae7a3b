//! How a campaign went.

use serde::Serialize;

use crate::{Casualty, Failing, Guidance};

/// A longer curve is thinned to half.
const MOST_POINTS: usize = 200;

/// Where a campaign stood at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    pub runs: u64,
    /// Moves made on the real code and judged.
    pub steps: u64,
    pub seconds: f64,
    /// Distinct abstract states of the model, whatever the guidance.
    pub states: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Runs,
    Time,
    FirstFailure,
    Interrupted,
    /// Most runs end their driver.
    BrokenDriver,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub guidance: Guidance,
    pub seed: u64,
    /// `None` while the campaign runs.
    pub ended_by: Option<Ending>,
    #[serde(flatten)]
    pub now: Point,
    /// How many schedules the corpus holds, and held at the start.
    pub corpus: usize,
    pub inherited: usize,
    pub failures: Vec<Failing>,
    /// How often a driver had to be started again.
    pub restarts: u64,
    pub casualties: Vec<Casualty>,
    /// Evenly spaced in runs, and then the end.
    pub curve: Vec<Point>,
}

impl Report {
    pub(crate) fn new(guidance: Guidance, seed: u64, inherited: usize) -> Self {
        let (now, failures, casualties, curve) = Default::default();
        Self {
            guidance,
            seed,
            ended_by: None,
            now,
            corpus: inherited,
            inherited,
            failures,
            restarts: 0,
            casualties,
            curve,
        }
    }

    /// Called after each run.
    pub(crate) fn plot(&mut self) {
        let stride = self.curve.first().map_or(1, |first| first.runs);
        if self.now.runs.is_multiple_of(stride) {
            self.curve.push(self.now);
        }
        if self.curve.len() == MOST_POINTS {
            self.curve.retain(|point| point.runs.is_multiple_of(2 * stride));
        }
    }

    pub(crate) fn end(&mut self, ending: Ending) {
        self.ended_by = Some(ending);
        if self.curve.last().is_none_or(|last| last.runs != self.now.runs) {
            self.curve.push(self.now);
        }
    }
}
