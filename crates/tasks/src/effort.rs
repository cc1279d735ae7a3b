//! What answering a task took.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Source code and English both come to about four bytes a token.
pub fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Includes the cached ones.
    pub prompt_tokens: u64,
    pub cached_tokens: u64,
    /// Includes reasoning.
    pub answer_tokens: u64,
    pub usd: f64,
    /// Whether some of the tokens were worked out from the length of the text, as nobody reported them.
    pub estimated: bool,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.answer_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(more.prompt_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.answer_tokens = self.answer_tokens.saturating_add(more.answer_tokens);
        self.usd += more.usd;
        self.estimated |= more.estimated;
    }
}

/// Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Effort {
    /// Answers handed in, ever.
    pub attempts: u64,
    /// Answers judged without being handed in.
    pub tries: u64,
    pub posted_at: Option<f64>,
    /// When somebody first read the task.
    pub started_at: Option<f64>,
    pub accepted_at: Option<f64>,
    pub gate_seconds: f64,
    /// An estimate counts the brief, given files, feedback and answers once each, and nothing else that an agent read.
    pub usage: Usage,
}

pub(crate) fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64 / 1000.0
}
