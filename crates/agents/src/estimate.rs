//! What waiting tasks are likely to cost.

use gainsay_tasks::{Task, Usage, estimate_tokens};
use serde::Serialize;

use crate::Backend;
use crate::cli::AGENT_PROMPT_TOKENS;
use crate::price::Price;

/// Tokens that one reply takes, and that the result of one tool adds to the conversation.
const ANSWER_TOKENS: u64 = 1500;
const TOOL_TOKENS: u64 = 2000;

/// A low and a high figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub tasks: usize,
    pub tokens: [u64; 2],
    pub usd: [f64; 2],
}

impl Estimate {
    /// `past` is what back ends reported for accepted tasks of the same kind, smallest first. With too few, the figures
    /// follow from the length of the prompt and a guess at the number of calls.
    pub fn of(task: &Task, backend: Option<&Backend>, past: &[Usage]) -> Self {
        let bounds = match past.len() {
            ..3 => guess(task, backend.is_some_and(Backend::is_chat)),
            count => [past[count / 10], past[count * 9 / 10]],
        };
        let price = backend.map_or(Price::ASSUMED, Backend::price);
        Self { tasks: 1, tokens: bounds.map(|usage| usage.tokens()), usd: bounds.map(|usage| price.of(&usage, 0)) }
    }

    pub fn add(&mut self, more: &Self) {
        self.tasks += more.tasks;
        for bound in 0..2 {
            self.tokens[bound] += more.tokens[bound];
            self.usd[bound] += more.usd[bound];
        }
    }
}

fn guess(task: &Task, is_chat: bool) -> [Usage; 2] {
    let wording = estimate_tokens(task.guide.len() + task.instructions.len() + task.given_bytes());
    let first_prompt = wording + if is_chat { 0 } else { AGENT_PROMPT_TOKENS };
    let calls = match (&task.files, is_chat) {
        (Some(_), true) => [1, 3],
        (Some(_), false) => [2, 8],
        (None, _) => [4, 30],
    };
    calls.map(|calls| {
        let prompt_of = |call: u64| first_prompt + call * (ANSWER_TOKENS + TOOL_TOKENS);
        Usage {
            prompt_tokens: (0..calls).map(prompt_of).sum(),
            cached_tokens: (0..calls - 1).map(prompt_of).sum(),
            answer_tokens: calls * ANSWER_TOKENS,
            ..Usage::default()
        }
    })
}
