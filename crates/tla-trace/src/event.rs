//! What one line of a trace says, whatever its format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::Error;

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    #[serde(serialize_with = "as_text")]
    pub file: Arc<str>,
    pub line: usize,
}

fn as_text<S: Serializer>(text: &Arc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

impl Origin {
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::Input { origin: self.clone(), message: message.into() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// A variable, or a definition that has a value in each state.
#[derive(Debug, PartialEq, Eq)]
pub struct Subject {
    pub name: String,
    /// Its position among the model's variables, if it is one.
    pub variable: Option<usize>,
    /// The positions of the variables that it depends on.
    pub reads: Vec<usize>,
}

/// The value of a subject, or of a part of it, after an event.
#[derive(Clone, Debug)]
pub struct Seen {
    pub subject: Arc<Subject>,
    /// Leads from the subject to the part, outermost first.
    pub keys: Vec<String>,
    pub value: Arc<Json>,
}

impl Seen {
    /// Such as `pc[a]`.
    pub fn path(&self) -> String {
        self.keys.iter().fold(self.subject.name.clone(), |path, key| format!("{path}[{key}]"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Time {
    /// The event took effect at some moment from the first to the second, in billionths of the log's unit.
    Between(i128, i128),
    Vector(BTreeMap<String, u64>),
}

impl Time {
    /// Whether an event at this time must come before one at `later`.
    pub(crate) fn precedes(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Between(_, end), Self::Between(start, _)) => end < start,
            (Self::Vector(own), Self::Vector(other)) => is_within(own, other) && !is_within(other, own),
            _ => false,
        }
    }

    /// Whether one thread can log an event at `next` after one at this time.
    pub(crate) fn can_lead_to(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Between(start, end), Self::Between(next_start, next_end)) => start <= next_start && end <= next_end,
            (Self::Vector(own), Self::Vector(other)) => is_within(own, other),
            _ => false,
        }
    }
}

fn is_within(clock: &BTreeMap<String, u64>, other: &BTreeMap<String, u64>) -> bool {
    clock.iter().all(|(node, count)| count <= other.get(node).unwrap_or(&0))
}

#[derive(Clone, Debug)]
pub struct Event {
    pub origin: Origin,
    /// `None` for a bare state, which any one step, or none, may lead to.
    pub action: Option<String>,
    /// Null stands for any value.
    pub args: Vec<Json>,
    pub seen: Vec<Seen>,
    /// Events of one thread keep their order.
    pub thread: Option<String>,
    pub time: Option<Time>,
}

impl Event {
    pub(crate) fn bare(origin: Origin, seen: Vec<Seen>) -> Self {
        Self { origin, action: None, args: Vec::new(), seen, thread: None, time: None }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = |json: &Json| if json.is_null() { "_".to_owned() } else { json.to_string() };
        let arguments: Vec<String> = self.args.iter().map(argument).collect();
        match &self.action {
            None => formatter.write_str("a state"),
            Some(action) if arguments.is_empty() => formatter.write_str(action),
            Some(action) => write!(formatter, "{action}({})", arguments.join(", ")),
        }
    }
}

/// The contents of one file.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// What was seen before the first event.
    pub start: Option<Event>,
    pub events: Vec<Event>,
    /// Lines that are no events, such as other logging in the same file.
    pub skipped_lines: usize,
    /// Fields of events that stand for nothing in the model, and so are not checked.
    pub unchecked_fields: BTreeSet<String>,
    /// Its times are only those at which lines were written, so they matter only beside other logs.
    pub(crate) has_wall_clock: bool,
}

impl Log {
    pub(crate) fn push(&mut self, event: Event) {
        match event.action.is_none() && event.time.is_none() && self.is_empty() {
            true => self.start = Some(event),
            false => self.events.push(event),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.start.is_none() && self.events.is_empty()
    }
}
