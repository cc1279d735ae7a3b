//! One task's conversation with a model, from the first prompt to the gate's acceptance.

use std::collections::BTreeSet;

use gainsay_repo::Changes;
use genai::chat::{ChatMessage, ChatResponse, ToolCall, ToolResponse};
use serde_json::{Value, json};

use super::Model;
use super::fault::{Fault, Feature};
use super::prompt::{Prompt, Style};
use super::provider::Protocol;
use super::tools::{self, Folder};
use crate::Error;
use crate::assignment::{Assignment, Outcome};

const MOST_CALLS: usize = 100;
/// Asking for shorter replies than this is no use.
const FEWEST_ANSWER_TOKENS: u32 = 1000;

const CUT_OFF: &str =
    "The reply was cut off at the limit on its length. Nothing of it was used. Keep the next shorter.";
const GARBLED: &str = "The tool call was not valid JSON. Nothing of it was used.";
const NO_TOOL: &str = "The reply called no tool. The answer counts only if it is sent with `try`.";

pub(super) struct Conversation<'a, 'b> {
    model: &'a Model,
    assignment: &'a mut Assignment<'b>,
    folder: Folder,
    prompt: Prompt,
    written: BTreeSet<String>,
    has_called_tool: bool,
    /// Every call that only looked, since the last edit.
    looks: BTreeSet<String>,
    overflows: usize,
}

impl<'a, 'b> Conversation<'a, 'b> {
    pub(super) fn begin(model: &'a Model, assignment: &'a mut Assignment<'b>) -> Result<Self, Error> {
        let (queue, task) = (assignment.queue, assignment.task);
        queue.start(task)?;
        let (folder, prompt) = (Folder(queue.copy(&task.id)?), Prompt::new(task, model.max_answer_tokens));
        let (written, has_called_tool, looks, overflows) = Default::default();
        let mut conversation = Self { model, assignment, folder, prompt, written, has_called_tool, looks, overflows };
        if model.has_tools {
            conversation.start_afresh()?
        } else {
            conversation.do_without_tools()?
        }
        Ok(conversation)
    }

    pub(super) fn hold(&mut self) -> Result<Outcome, Error> {
        let connection = self.model.client.connect()?;
        for _ in 0..MOST_CALLS {
            let (request, options) = self.prompt.request(self.assignment.task, &self.model.client.address);
            let outcome = match connection.call(self.assignment, &request, &options)? {
                None => Some(Outcome::Interrupted),
                Some(Ok(reply)) if self.prompt.style == Style::Tools => self.use_tools(reply).map(|()| None)?,
                Some(Ok(reply)) => self.use_document(reply).map(|()| None)?,
                Some(Err(fault)) => self.recover(fault)?,
            };
            if !self.assignment.is_waiting()? {
                return Ok(Outcome::Closed);
            }
            if let Some(outcome) = outcome.or_else(|| self.assignment.stall(0)) {
                return Ok(outcome);
            }
        }
        Ok(Outcome::Stalled(format!("{MOST_CALLS} calls with no accepted answer")))
    }

    /// Forgets the history. The work so far is in the folder, and the recap points to it.
    fn start_afresh(&mut self) -> Result<(), Error> {
        let written = self.written.iter().cloned().collect::<Vec<_>>().join(", ");
        let written = if written.is_empty() { written } else { format!("\nYou have already written {written}.\n") };
        let feedback = self
            .assignment
            .feedback
            .as_ref()
            .map(|feedback| format!("\n## Why the last answer was rejected\n\n{feedback}\n"));
        self.prompt.recap = written + &feedback.unwrap_or_default();
        self.prompt.history.clear();
        self.looks.clear();
        let (request, _) = self.prompt.request(self.assignment.task, &self.model.client.address);
        self.assignment.note("prompt", json!(request.messages))
    }

    fn reproach(&mut self, setback: &str) -> Result<(), Error> {
        self.assignment.suffer(setback);
        self.prompt.history.push(ChatMessage::user(setback));
        self.assignment.note("prompt", setback)
    }

    fn recover(&mut self, fault: Fault) -> Result<Option<Outcome>, Error> {
        let can_shorten = self.prompt.max_answer_tokens / 2 >= FEWEST_ANSWER_TOKENS;
        match fault {
            Fault::CutOff => self.reproach(CUT_OFF)?,
            Fault::Garbled => self.reproach(GARBLED)?,
            // Asking again would be paid for, and refused again.
            Fault::Refused(why) => return Ok(Some(Outcome::Stalled(format!("the model refused it ({why})")))),
            Fault::Overflow if !self.prompt.history.is_empty() && self.overflows < 3 => {
                self.overflows += 1;
                self.start_afresh()?;
            }
            Fault::Overflow if self.model.client.address.protocol == Protocol::Ollama => {
                return Ok(Some(Outcome::Stalled(
                    "it overflowed the model's context (raise OLLAMA_CONTEXT_LENGTH)".to_owned(),
                )));
            }
            // Some servers count the room for the reply against the context.
            Fault::Overflow | Fault::Unsupported(Feature::LongAnswers, _) if can_shorten => {
                self.prompt.max_answer_tokens /= 2
            }
            Fault::Overflow => return Ok(Some(Outcome::Stalled("it overflowed the model's context".to_owned()))),
            Fault::Unsupported(Feature::Tools, _) if self.prompt.style == Style::Tools => self.do_without_tools()?,
            Fault::Unsupported(Feature::Schema, _)
                if self.prompt.style != Style::Tools && self.prompt.is_constrained =>
            {
                self.prompt.is_constrained = false;
            }
            Fault::Unsupported(_, why) | Fault::Lasting(why) | Fault::Passing { why, .. } => {
                return Err(self.assignment.failed("refused the request", &gainsay_tasks::secrets::redact(&why)));
            }
        }
        Ok(None)
    }

    fn do_without_tools(&mut self) -> Result<(), Error> {
        self.prompt.style = if self.assignment.task.form.is_some() { Style::Form } else { Style::Edits };
        self.start_afresh()
    }

    fn use_tools(&mut self, reply: ChatResponse) -> Result<(), Error> {
        let calls: Vec<ToolCall> = reply.tool_calls().into_iter().cloned().collect();
        if calls.is_empty() {
            // A model that has been reminded, and still has never called a tool, cannot.
            if !self.has_called_tool && !self.prompt.history.is_empty() {
                return self.do_without_tools();
            }
            self.remember_text(&reply);
            return self.reproach(NO_TOOL);
        }
        self.has_called_tool = true;
        let mut responses = Vec::new();
        for call in &calls {
            let result = self.use_tool(call)?;
            self.assignment.note("tool", json!({"name": call.fn_name, "result": result}))?;
            if !self.assignment.is_waiting()? {
                return Ok(());
            }
            responses.push(ToolResponse::from_tool_call(call, result));
        }
        self.prompt.history.extend(reply.into_assistant_message_for_tool_use());
        self.prompt.history.push(responses.into());
        Ok(())
    }

    fn use_tool(&mut self, call: &ToolCall) -> Result<String, Error> {
        let (name, arguments) = (call.fn_name.as_str(), &call.fn_arguments);
        let result = match name {
            tools::READ | tools::SEARCH if !self.looks.insert(format!("{name}{arguments}")) => {
                Err(format!("The result of {name} {arguments} is above already."))
            }
            tools::READ => self.folder.read(arguments),
            tools::SEARCH => self.folder.search(arguments),
            tools::TRY => match self.folder.changes(arguments) {
                Ok(changes) => {
                    self.write(&changes)?;
                    self.assignment.try_and_submit()?.map_or(Ok("Accepted.".to_owned()), Err)
                }
                Err(mistake) => Err(mistake),
            },
            _ => Err(format!("There is no tool `{name}`. There are `read`, `search` and `try`.")),
        };
        Ok(result.unwrap_or_else(|setback| {
            self.assignment.suffer(&setback);
            setback
        }))
    }

    fn use_document(&mut self, reply: ChatResponse) -> Result<(), Error> {
        self.remember_text(&reply);
        let changes = document_in(&reply.texts().concat()).and_then(|document| match &self.assignment.task.form {
            Some(form) => Ok(Changes::of(&form.file, format!("{document:#}\n"))),
            None => self.folder.changes(&document),
        });
        let setback = match changes {
            Ok(changes) => {
                self.write(&changes)?;
                self.assignment.submit()?
            }
            Err(mistake) => Some(mistake),
        };
        setback.map_or(Ok(()), |setback| self.reproach(&setback))
    }

    /// Providers refuse an empty message.
    fn remember_text(&mut self, reply: &ChatResponse) {
        let text = reply.texts().concat();
        self.prompt.history.extend((!text.trim().is_empty()).then(|| ChatMessage::assistant(text)));
    }

    fn write(&mut self, changes: &Changes) -> Result<(), Error> {
        self.written.extend(changes.paths().map(String::from));
        self.looks.clear();
        Ok(changes.write_to(&self.folder.0)?)
    }
}

/// A model that is not held to the schema tends to put words or a code fence around its document.
fn document_in(text: &str) -> Result<Value, String> {
    let start = text.find("```json").map_or(text, |fence| &text[fence..]);
    let first = |text: &str| {
        serde_json::Deserializer::from_str(&text[text.find('{').unwrap_or(0)..]).into_iter::<Value>().next()
    };
    match first(if text.trim_start().starts_with('{') { text } else { start }) {
        Some(Ok(document)) => Ok(document),
        Some(Err(error)) => Err(format!("The reply is not a JSON document: {error}")),
        None => Err("The reply is empty.".to_owned()),
    }
}
