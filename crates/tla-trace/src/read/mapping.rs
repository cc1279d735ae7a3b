//! A file that says what the names in an envelope stand for in the model.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Reader, split_path};
use crate::{Error, Origin};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    version: u32,
    /// Events that are no step of the model.
    #[serde(default)]
    pub(super) ignore: Vec<String>,
    /// By the name of the event.
    #[serde(default)]
    pub(super) events: BTreeMap<String, Rule>,
    /// From a field of every event, such as `state.term`, to a path in the model, such as `currentTerm[nid]`.
    #[serde(default)]
    pub(super) state: BTreeMap<String, String>,
    /// From a string in the trace to what the model calls it.
    #[serde(default)]
    pub(super) values: BTreeMap<String, Json>,
    /// The file's name and text, for messages.
    #[serde(skip)]
    source: (String, String),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) action: Option<String>,
    /// Fields of the event; `_` leaves an argument open.
    pub(super) args: Option<Vec<String>>,
    /// Adds to the common table, or overrides it.
    pub(super) state: BTreeMap<String, String>,
    /// Fields that are not yet, or no longer, what the model has after this step.
    pub(super) unchecked: Vec<String>,
}

impl Mapping {
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let mut mapping: Self = toml::from_str(text).map_err(|error| {
            Self::origin(file, text, error.span().map(|span| span.start)).error(error.message().trim())
        })?;
        mapping.source = (file.to_owned(), text.to_owned());
        if mapping.version != VERSION {
            let message = format!("the file has format version {}, and this gainsay reads {VERSION}", mapping.version);
            return Err(mapping.error_at("version", message));
        }
        Ok(mapping)
    }

    pub(super) fn require_known_names(&self, reader: &mut Reader) -> Result<(), Error> {
        for (event, rule) in &self.events {
            let (action, arguments) = (rule.action.as_ref().unwrap_or(event), rule.args.as_ref().map_or(0, Vec::len));
            reader.require_action(action, arguments).map_err(|message| self.error_at(action, message))?;
        }
        for path in self.state.values().chain(self.events.values().flat_map(|rule| rule.state.values())) {
            let subject = split_path(path).and_then(|(name, _)| reader.require_subject(name));
            subject.map_err(|message| self.error_at(path, message))?;
        }
        Ok(())
    }

    /// A field that no event has is most likely misspelt, and would leave its variable unchecked.
    pub(super) fn require_fields_found(&self, is_found: impl Fn(&str) -> bool, trace: &str) -> Result<(), Error> {
        match self.state.keys().find(|field| !is_found(field)) {
            Some(field) => Err(self.error_at(field, format!("no event of {trace} has the field `{field}`"))),
            None => Ok(()),
        }
    }

    pub(super) fn translate(&self, json: &Json) -> Json {
        match json {
            Json::String(text) => self.values.get(text).unwrap_or(json).clone(),
            Json::Array(items) => items.iter().map(|item| self.translate(item)).collect(),
            Json::Object(fields) => {
                let key =
                    |name: &String| self.values.get(name).and_then(super::name_of).unwrap_or_else(|| name.clone());
                Json::Object(fields.iter().map(|(name, value)| (key(name), self.translate(value))).collect())
            }
            other => other.clone(),
        }
    }

    fn error_at(&self, words: &str, message: String) -> Error {
        let (file, text) = &self.source;
        Self::origin(file, text, text.find(words)).error(message)
    }

    fn origin(file: &str, text: &str, offset: Option<usize>) -> Origin {
        let line = 1 + text.bytes().take(offset.unwrap_or(0)).filter(|&byte| byte == b'\n').count();
        Origin { file: file.into(), line }
    }
}
