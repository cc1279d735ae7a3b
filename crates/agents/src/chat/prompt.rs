//! The requests of one conversation. What tasks share comes first and nothing is ever rewritten, so prefixes cache.

use gainsay_repo::{decode_text, digest};
use gainsay_tasks::{Task, secrets};
use genai::chat::{CacheControl, ChatMessage, ChatOptions, ChatRequest, JsonSpec};
use serde_json::Value;

use super::provider::{Address, Protocol};
use super::tools;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// The model explores the folder and edits it with tools.
    Tools,
    /// Each reply is the document that the task's form asks for.
    Form,
    /// Each reply is a document of edits, for a model that cannot call tools.
    Edits,
}

pub(super) struct Prompt {
    pub(super) style: Style,
    /// Whether the provider is asked to hold replies to the schema.
    pub(super) is_constrained: bool,
    pub(super) max_answer_tokens: u32,
    /// All that came after the task.
    pub(super) history: Vec<ChatMessage>,
    /// Says, when the history is empty, what earlier work left behind.
    pub(super) recap: String,
}

impl Prompt {
    pub(super) fn new(task: &Task, max_answer_tokens: u32) -> Self {
        let style = if task.form.is_some() && task.files.is_some() { Style::Form } else { Style::Tools };
        Self { style, is_constrained: true, max_answer_tokens, history: Vec::new(), recap: String::new() }
    }

    pub(super) fn request(&self, task: &Task, address: &Address) -> (ChatRequest, ChatOptions) {
        let protocol = address.protocol;
        let rules = match self.style {
            Style::Tools => include_str!("../../prompts/tools.md"),
            Style::Form | Style::Edits => include_str!("../../prompts/document.md"),
        };
        let shared = format!("{rules}\n{}", task.guide.trim());
        let mut options =
            ChatOptions::default().with_max_tokens(self.max_answer_tokens).with_normalize_reasoning_content(true);
        if protocol == Protocol::OpenaiResponses {
            options = options.with_prompt_cache_key(digest([&shared]));
        }
        let mut messages = vec![ChatMessage::system(shared), ChatMessage::user(self.opening(task))];
        messages.extend(self.history.iter().cloned());
        // The others cache any prefix that they see twice.
        if protocol == Protocol::Anthropic {
            // Writing to the cache costs more, and a first document is seldom followed by a second.
            let last = (self.style == Style::Tools || !self.history.is_empty()).then_some(messages.len() - 1);
            for at in [0].into_iter().chain(last) {
                messages[at].options = Some(CacheControl::Ephemeral.into());
            }
        }
        if protocol == Protocol::Openrouter && address.model.starts_with("anthropic/") {
            options = options.with_extra_body(serde_json::json!({"cache_control": {"type": "ephemeral"}}));
        }
        match self.schema(task) {
            None => (ChatRequest::new(messages).with_tools(tools::tools()), options),
            Some(schema) if self.is_constrained => {
                (ChatRequest::new(messages), options.with_response_format(JsonSpec::new("answer", schema)))
            }
            Some(_) => (ChatRequest::new(messages), options),
        }
    }

    fn schema(&self, task: &Task) -> Option<Value> {
        match self.style {
            Style::Tools => None,
            Style::Form => task.form.as_ref().map(|form| form.schema.clone()),
            Style::Edits => Some(tools::edits_schema()),
        }
    }

    pub(super) fn opening(&self, task: &Task) -> String {
        let mut text = format!("# {}\n\n{}\n", task.title, task.instructions.trim());
        for (path, content) in
            task.files.iter().flat_map(|files| files.iter()).filter_map(|(path, content)| Some((path, content?)))
        {
            if !secrets::looks_secret(path, content) {
                text += &format!("\n<file path={path:?}>\n{}\n</file>\n", decode_text(content).trim_end());
            }
        }
        if let Some(form) = task.form.as_ref().filter(|_| self.style != Style::Form) {
            text += &format!("\nWrite one JSON document to `{}`, with this schema:\n\n{}\n", form.file, form.schema);
        }
        text += &self.recap;
        if let Some(schema) = self.schema(task) {
            text += &format!("\n## The schema of your reply\n\n{schema}\n");
        }
        secrets::redact(&text).into_owned()
    }
}
