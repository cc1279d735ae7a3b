//! Reads the conversation's id and its usage from the JSON lines that an agent prints.
//!
//! Most agents report usage only as they exit, and a budget must stop them sooner. Until the report comes, each call
//! that shows in the output is estimated from the length of the conversation.

use gainsay_tasks::{Usage, estimate_tokens};
use serde::Deserialize;
use serde_json::Value;

use crate::price::Price;

/// About what an agent's own system prompt and tools take.
pub(crate) const AGENT_PROMPT_TOKENS: u64 = 12_000;
/// Added to each estimated call for what the output leaves out: reasoning, and the text of files that were read.
const UNSEEN_ANSWER_TOKENS: u64 = 500;
const UNSEEN_PROMPT_TOKENS: u64 = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Opencode,
}

/// One conversation, across the processes that resume it.
pub(super) struct Tally {
    format: Format,
    price: Price,
    pub(super) session: Option<String>,
    /// What the agent last said went wrong.
    pub(super) error: Option<String>,
    /// Of the running process.
    usage: Usage,
    /// Of the processes before it.
    earlier: Usage,
    context_tokens: u64,
    cached_tokens: u64,
    last_message: Value,
}

impl Tally {
    pub(super) fn new(format: Format, price: Price) -> Self {
        let (session, error, usage, earlier, last_message) = Default::default();
        Self {
            format,
            price,
            session,
            error,
            usage,
            earlier,
            context_tokens: AGENT_PROMPT_TOKENS,
            cached_tokens: 0,
            last_message,
        }
    }

    pub(super) fn begin(&mut self, prompt: &str) {
        self.earlier += std::mem::take(&mut self.usage);
        self.error = None;
        self.context_tokens += estimate_tokens(prompt.len());
    }

    pub(super) fn usage(&self) -> Usage {
        self.usage
    }

    pub(super) fn read(&mut self, event: &Value) {
        let id = ["session_id", "thread_id", "sessionID", "sessionId"].iter().find_map(|key| event[key].as_str());
        // The id goes on a command line.
        let is_plain = |id: &&str| {
            !id.starts_with('-') && id.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        };
        self.session = self.session.take().or(id.filter(is_plain).map(String::from));
        match (self.format, event["type"].as_str().unwrap_or_default()) {
            (Format::Claude, "assistant") => self.read_claude_message(&event["message"]),
            (Format::Claude, "result") => {
                let models = each(&event["modelUsage"]).map(|model| {
                    let prompt = sum(model, &["/inputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"]);
                    self.priced(
                        prompt,
                        sum(model, &["/cacheReadInputTokens"]),
                        sum(model, &["/outputTokens"]),
                        &model["costUSD"],
                    )
                });
                self.report_total(total(models));
                self.error = (event["is_error"] == true).then(|| text(event, &["/result", "/errors/0", "/subtype"]));
            }
            (Format::Codex, "turn.completed") => {
                let count = |key| sum(&event["usage"], &[key]);
                self.report_total(self.priced(
                    count("/input_tokens"),
                    count("/cached_input_tokens"),
                    count("/output_tokens"),
                    &Value::Null,
                ));
            }
            (Format::Codex, "item.completed") if event["item"]["type"] != "error" => self.estimate_call(event),
            (Format::Copilot, "assistant.message") | (Format::Gemini, "tool_use") => self.estimate_call(event),
            (Format::Copilot, "tool.execution_complete") | (Format::Gemini, "tool_result") => {
                self.context_tokens += estimate_tokens(event.to_string().len());
            }
            (Format::Gemini, "result") => {
                let count = |key| sum(&event["stats"], &[key]);
                // Only the total includes reasoning.
                let answer = count("/total_tokens").saturating_sub(count("/input_tokens")).max(count("/output_tokens"));
                self.usage = self.priced(count("/input_tokens"), count("/cached"), answer, &Value::Null);
                self.error = (event["status"] == "error").then(|| text(event, &["/error/message"]));
            }
            (Format::Opencode, "step_finish") => {
                let (tokens, cost) = (&event["part"]["tokens"], &event["part"]["cost"]);
                let prompt = sum(tokens, &["/input", "/cache/read", "/cache/write"]);
                self.usage +=
                    self.priced(prompt, sum(tokens, &["/cache/read"]), sum(tokens, &["/output", "/reasoning"]), cost);
                self.error = None;
            }
            (Format::Codex, "turn.failed") | (Format::Opencode, "error") | (Format::Copilot, "session.error") => {
                self.error = Some(text(event, &["/error/data/message", "/error/message", "/data/message"]));
            }
            _ => {}
        }
    }

    /// Copilot writes its usage to a file of its own.
    pub(super) fn read_usage_file(&mut self, report: &Value) {
        let models = each(&report["modelMetrics"]).map(|model| {
            let count = |key| sum(&model["usage"], &[key]);
            self.priced(count("/inputTokens"), count("/cacheReadTokens"), count("/outputTokens"), &Value::Null)
        });
        self.report_total(total(models));
    }

    /// A message comes once for each of its blocks, with the prompt's usage and none of the answer's yet.
    fn read_claude_message(&mut self, message: &Value) {
        let is_new = std::mem::replace(&mut self.last_message, message["id"].clone()) != message["id"];
        let count = |keys| if is_new { sum(&message["usage"], keys) } else { 0 };
        let prompt = count(&["/input_tokens", "/cache_read_input_tokens", "/cache_creation_input_tokens"]);
        let answer = estimate_tokens(message["content"].to_string().len());
        self.usage += Usage {
            estimated: true,
            ..self.priced(prompt, count(&["/cache_read_input_tokens"]), answer, &Value::Null)
        };
    }

    fn estimate_call(&mut self, event: &Value) {
        let usage = self.priced(self.context_tokens, self.cached_tokens, UNSEEN_ANSWER_TOKENS, &Value::Null);
        self.usage += Usage { estimated: true, ..usage };
        self.cached_tokens = self.context_tokens;
        self.context_tokens += estimate_tokens(event.to_string().len()).max(UNSEEN_PROMPT_TOKENS);
    }

    /// Takes a report that counts from the start of the conversation. One that is below what came before cannot, and
    /// is for this process alone.
    fn report_total(&mut self, total: Usage) {
        let earlier = if total.tokens() > self.earlier.tokens() { self.earlier } else { Usage::default() };
        if total.tokens() > 0 {
            self.usage = Usage {
                prompt_tokens: total.prompt_tokens.saturating_sub(earlier.prompt_tokens),
                cached_tokens: total.cached_tokens.saturating_sub(earlier.cached_tokens),
                answer_tokens: total.answer_tokens.saturating_sub(earlier.answer_tokens),
                usd: (total.usd - earlier.usd).max(0.0),
                estimated: false,
            };
        }
    }

    /// An agent that does not know a model's price reports a cost of 0.
    fn priced(&self, prompt_tokens: u64, cached_tokens: u64, answer_tokens: u64, cost: &Value) -> Usage {
        let usage = Usage { prompt_tokens, cached_tokens, answer_tokens, ..Usage::default() };
        Usage { usd: cost.as_f64().filter(|cost| *cost > 0.0).unwrap_or_else(|| self.price.of(&usage, 0)), ..usage }
    }
}

pub(crate) fn sum(value: &Value, pointers: &[&str]) -> u64 {
    pointers.iter().filter_map(|pointer| value.pointer(pointer)?.as_u64()).fold(0, u64::saturating_add)
}

fn text(value: &Value, pointers: &[&str]) -> String {
    pointers.iter().find_map(|pointer| value.pointer(pointer)?.as_str()).map_or_else(|| value.to_string(), String::from)
}

fn each(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(serde_json::Map::values)
}

fn total(parts: impl Iterator<Item = Usage>) -> Usage {
    let mut total = Usage::default();
    parts.for_each(|part| total += part);
    total
}
