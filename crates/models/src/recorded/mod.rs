//! Models of code that cannot be stepped: traces of its own tests, and tests that force an order with gates.
#![allow(dead_code)]

mod settings;

use gainsay_finding::Replay;
use gainsay_repo::{Changes, Repository};
use gainsay_target::Scratch;
use gainsay_tasks::Task;

pub(crate) use self::settings::Settings;
use crate::error::{Result, refuse};
use crate::stored::records::Keep;
use crate::{Progress, Survey};

/// A section for the prompt that asks for a new model. It is plain text, not a template.
pub(crate) fn prompt_section() -> String {
    include_str!("prompts/choice.md").to_owned()
}

/// What a gate makes of a good answer.
pub(crate) struct Accepted {
    pub(crate) summary: String,
    pub(crate) store: Changes,
    /// Whether the model has a counterexample.
    pub(crate) finds_a_bug: bool,
}

/// Whether the model's `model.toml`, as `answer` leaves it, has a `[recorded]` table.
pub(crate) fn is_recorded(scratch: &Scratch, model: &str, answer: &Changes) -> bool {
    let path = format!("{}/model.toml", crate::stored::model_folder(model));
    let text = answer.content(&path).map(<[u8]>::to_vec).or_else(|| std::fs::read(scratch.root().join(&path)).ok());
    let table = text.and_then(|text| gainsay_repo::decode_text(&text).parse::<toml::Table>().ok());
    table.is_some_and(|table| table.contains_key("recorded"))
}

/// Checks one stored model: what holds, what is found, and which task comes next.
pub(crate) fn check(_: &mut Scratch, model: &str, _: Keep, _: Progress) -> Result<Survey> {
    refuse!("{model}: recorded models cannot be checked yet")
}

/// Judges an answer that adds or revises a recorded model. Nothing of it may have been laid.
pub(crate) fn accept_model(_: &mut Scratch, model: &str, _: &Changes) -> Result<Accepted> {
    refuse!("{model}: recorded models cannot be checked yet")
}

/// Whether [`accept`] is the gate of this task.
pub(crate) fn owns(task: &Task) -> bool {
    task.kind.starts_with("recorded-")
}

pub(crate) fn accept(_: &mut Scratch, task: &Task, _: &Changes) -> Result<Accepted> {
    refuse!("{}: recorded models cannot be checked yet", task.subject)
}

/// `None` if no recorded model has a test for this finding.
pub(crate) fn replay(_: &Repository, _finding: &str) -> Result<Option<Replay>> {
    Ok(None)
}
