//! What tokens cost.

use gainsay_tasks::Usage;
use serde::{Deserialize, Deserializer};

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    #[serde(deserialize_with = "dollars")]
    pub(crate) prompt: f64,
    #[serde(deserialize_with = "dollars")]
    pub(crate) answer: f64,
    /// For a prompt token that was read from the cache. Without it, no discount is counted.
    #[serde(default, deserialize_with = "some_dollars")]
    cached: Option<f64>,
}

impl Price {
    pub(crate) const FREE: Self = Self { prompt: 0.0, answer: 0.0, cached: None };
    /// A table of prices would be out of date within weeks, and too low a price would break the budget. So a model
    /// whose price the user has not given counts as a dear one.
    pub(crate) const ASSUMED: Self = Self { prompt: 10.0, answer: 50.0, cached: Some(1.0) };

    /// `written` are the prompt tokens that were put into the cache, which costs a quarter more.
    pub(crate) fn of(&self, usage: &Usage, written: u64) -> f64 {
        let fresh = usage.prompt_tokens.saturating_sub(usage.cached_tokens) as f64 + written as f64 / 4.0;
        let cached = usage.cached_tokens as f64 * self.cached.unwrap_or(self.prompt);
        (fresh * self.prompt + cached + usage.answer_tokens as f64 * self.answer) / 1e6
    }
}

pub(crate) fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let amount = f64::deserialize(deserializer)?;
    let is_valid = amount.is_finite() && amount >= 0.0;
    is_valid.then_some(amount).ok_or_else(|| serde::de::Error::custom("expected an amount of dollars, 0 or more"))
}

fn some_dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    dollars(deserializer).map(Some)
}
