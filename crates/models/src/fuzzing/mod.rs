//! Joins the fuzzer to a stored model. It only finds runs: what they rest on is settled as for any other run.

mod kept;
mod oracle;
mod session;
mod view;

use std::time::Duration;

use gainsay_driver::{Launch, Run};
use gainsay_finding::{Analysis, Measure};
use gainsay_fuzz::{Campaign, Ending, Options};

pub(crate) use self::kept::diverging;
use self::oracle::ModelOracle;
pub use self::session::{Fuzzed, Request, Watcher, fuzz};
use crate::error::{Result, refuse};
use crate::examination::start;
use crate::model::Model;

/// What the short campaign of a check found.
#[derive(Default)]
pub(crate) struct Hunt {
    /// Each ends where it breaks something or diverges. They are merged, but not shrunk.
    pub(crate) runs: Vec<Run>,
    pub(crate) tried: u64,
    pub(crate) states: usize,
    pub(crate) is_out_of_time: bool,
}

impl Hunt {
    pub(crate) fn measure(&self, model: &Model) -> Measure {
        let Self { tried, states, .. } = self;
        let limit = if self.is_out_of_time { ", when `fuzz_seconds` ran out" } else { "" };
        let detail = format!("{tried} guided runs reached {states} abstract states{limit}");
        Measure { analysis: Analysis::Models, name: format!("{}: fuzzing", model.name), detail }
    }
}

/// Fuzzes within the model's bounds. It uses no corpus, so the same seed gives the same runs on any machine.
pub(crate) fn hunt(model: &Model, launch: &Launch, seed: u32) -> Result<Hunt> {
    let (mut oracle, bounds) = (ModelOracle::new(model)?, &model.manifest.bounds);
    if bounds.fuzz_runs == 0 || bounds.fuzz_seconds == 0 {
        return Ok(Hunt::default());
    }
    let (mut driver, policy) = start(model, launch)?;
    let options = Options {
        seed: seed.into(),
        runs: Some(bounds.fuzz_runs.into()),
        time: Some(Duration::from_secs(bounds.fuzz_seconds.into())),
        ..Options::default()
    };
    let campaign = Campaign { launch, policy: &policy, options, inherited: Vec::new(), corpus_file: None, stop: None };
    let report = campaign.run(&mut oracle, &mut ())?;
    if let Some(casualty) = report.casualties.first() {
        refuse!("{}", casualty.message);
    }
    Ok(Hunt {
        runs: report.failures.iter().map(|failing| driver.run(&failing.schedule)).collect::<Result<_, _>>()?,
        tried: report.now.runs,
        states: report.now.states,
        is_out_of_time: report.ended_by == Some(Ending::Time),
    })
}
