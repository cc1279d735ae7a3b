//! What the probes logged, as `sdk/c/gainsay_trace.h` writes it.

use std::collections::BTreeSet;

use gainsay_driver::Event;
use serde_json::{Map, Value as Json, json};

use super::instrumentation::Marks;
use crate::error::{Result, refuse};

/// How much of a recording is shown to an agent.
const SHOWN_EVENTS: usize = 60;

#[derive(Clone, Debug)]
pub(super) struct Logged {
    pub(super) event: Event,
    pub(super) state: Map<String, Json>,
    text: String,
    thread: u64,
    start: u64,
    end: u64,
}

/// The events of one process from one start of the model, in the order in which they were logged.
#[derive(Clone, Debug, Default)]
pub(super) struct Recording {
    pub(super) process: String,
    pub(super) events: Vec<Logged>,
}

/// All that one command logged.
#[derive(Clone, Debug, Default)]
pub(super) struct Logs {
    pub(super) recordings: Vec<Recording>,
    /// The gates that held a thread.
    pub(super) held: BTreeSet<String>,
}

impl Logs {
    pub(super) fn add(&mut self, process: &str, log: &str, marks: &Marks) -> Result<()> {
        let mut lines = Vec::new();
        for line in log.split_inclusive('\n') {
            let fields: Vec<&str> = line.strip_suffix('\n').unwrap_or_default().splitn(6, ' ').collect();
            let numbers: Vec<u64> = fields.iter().take(3).map_while(|number| number.parse().ok()).collect();
            let (&[thread, start, end], &[_, _, _, kind, mark, text]) = (&numbers[..], &fields[..]) else {
                refuse!("a trace has this line, which is cut off or is not a probe's: {}", line.trim_end());
            };
            let label = if kind == "event" { text.split(['(', ' ']).next().unwrap_or(text) } else { text };
            if mark != marks.of(label) {
                refuse!(
                    "`{text}` was logged by something other than the instrumented source. A test may hold, await and \
                     release gates, and may not log"
                );
            }
            lines.push((end, start, thread, kind, text));
        }
        lines.sort_unstable();
        let empty = || Recording { process: process.to_owned(), events: Vec::new() };
        let mut recordings = Vec::new();
        let mut current = empty();
        for (end, start, thread, kind, text) in lines {
            match kind {
                "reset" => recordings.push(std::mem::replace(&mut current, empty())),
                "held" => drop(self.held.insert(text.to_owned())),
                "event" => {
                    let Some((event, state)) = parse(text) else {
                        refuse!("the event `{text}` is not of the form `Action(1,a) variable=2 other[1]=b`");
                    };
                    current.events.push(Logged { event, state, text: text.to_owned(), thread, start, end });
                }
                _ => {}
            }
        }
        self.recordings
            .extend(recordings.into_iter().chain([current]).filter(|recording| !recording.events.is_empty()));
        Ok(())
    }
}

fn parse(text: &str) -> Option<(Event, Map<String, Json>)> {
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Json::from(text.trim()));
    let (action, rest) = text.split_at(text.find(['(', ' ']).unwrap_or(text.len()));
    let (arguments, state) = rest.strip_prefix('(').map_or(Some(("", rest)), |rest| rest.split_once(')'))?;
    let args = arguments.split(',').filter(|argument| !argument.trim().is_empty()).map(value).collect();
    let state =
        state.split_whitespace().map(|pair| pair.split_once('=').map(|(path, text)| (path.into(), value(text))));
    Some((Event { action: action.to_owned(), args }, state.collect::<Option<_>>()?))
}

impl Recording {
    /// As `gainsay tla validate` reads it: an event a line.
    pub(super) fn to_ndjson(&self) -> String {
        let line = |logged: &Logged| {
            let Logged { event, state, thread, start, end, .. } = logged;
            let line = json!({"action": event.action, "args": event.args, "state": state,
                "thread": thread, "start": start, "end": end});
            format!("{line}\n")
        };
        self.events.iter().map(line).collect()
    }

    /// The events up to the one with this number, counted from 1.
    pub(super) fn transcript(&self, last: usize) -> String {
        let mut threads = Vec::new();
        let mut lines = Vec::new();
        for (number, logged) in (1..=last).zip(&self.events) {
            threads.extend((!threads.contains(&logged.thread)).then_some(logged.thread));
            let thread = threads.iter().take_while(|thread| **thread != logged.thread).count() + 1;
            lines.push(format!("  {number}. thread {thread}: {}", logged.text));
        }
        lines[lines.len().saturating_sub(SHOWN_EVENTS)..].join("\n")
    }

    pub(super) fn whole_transcript(&self) -> String {
        self.transcript(self.events.len())
    }
}
