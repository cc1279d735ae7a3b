//! The Informal Trace Format of Apalache and Quint: one document with a list of states.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{Reader, syntax_problem};
use crate::{Error, Event, Log, Origin, Seen};

/// Whether text whose first line is no whole object is a document laid out over several lines.
pub(super) fn is_likely(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|line| line.trim() == "{")
        || ["\"vars\"", "\"states\"", "\"#meta\""].iter().any(|key| text.contains(key))
}

pub(super) fn read(reader: &mut Reader, file: &Arc<str>, text: &str) -> Result<Log, Error> {
    let at = |line: usize| Origin { file: file.clone(), line };
    let mut document: Json =
        serde_json::from_str(text).map_err(|error| at(error.line().max(1)).error(syntax_problem(&error)))?;
    let Some(Json::Array(states)) = document.get_mut("states").map(Json::take) else {
        return Err(at(1).error("a document must be ITF, with a list of `states`; other traces have an event a line"));
    };
    let (mut log, mut lines) = (Log::default(), lines_of_states(text).into_iter());
    let declared =
        |list: &str| document.get(list).and_then(Json::as_array).into_iter().flatten().filter_map(Json::as_str);
    let mut events = Vec::new();
    for state in states {
        let origin = at(lines.next().unwrap_or(1));
        let Json::Object(fields) = state else { return Err(origin.error("a state must be an object")) };
        if let Some(name) = declared("vars").find(|name| !name.starts_with("mbt::") && !fields.contains_key(*name)) {
            return Err(origin.error(format!("this state lacks `{name}`, which `vars` lists")));
        }
        let mut seen = Vec::new();
        for (name, value) in fields.into_iter().filter(|(name, _)| name != "#meta") {
            if name.starts_with("mbt::")
                || declared("params").any(|it| it == name)
                || value.get("#unserializable").is_some()
            {
                log.unchecked_fields.insert(name);
                continue;
            }
            // Quint puts the path of an instance before its variables.
            let subject = reader.require_subject(name.rsplit("::").next().unwrap_or(&name));
            seen.push(Seen {
                subject: subject.map_err(|message| origin.error(message))?,
                keys: Vec::new(),
                value: value.into(),
            });
        }
        if seen.is_empty() {
            return Err(origin.error("this state has no variable"));
        }
        events.push(Event::bare(origin, seen));
    }
    if let Some(start) = document.get("loop").filter(|start| !start.is_null()) {
        let again = start.as_u64().and_then(|start| events.get(start as usize).cloned());
        events.push(again.ok_or_else(|| at(1).error(format!("`loop` is {start}, and there is no such state")))?);
    }
    events.into_iter().for_each(|event| log.push(event));
    Ok(log)
}

/// The line on which each item of `states` opens, in text that is known to be JSON.
fn lines_of_states(text: &str) -> Vec<usize> {
    let (mut lines, mut line, mut depth, mut key) = (Vec::new(), 1, 0, "");
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\n' => line += 1,
            b'{' | b'[' => {
                lines.extend((depth == 2 && key == "states").then_some(line));
                depth += 1;
            }
            b'}' | b']' => depth -= 1,
            b'"' => {
                while let Some((end, byte)) = bytes.next() {
                    if byte == b'\\' {
                        bytes.next();
                    } else if byte == b'"' {
                        key = if depth == 1 { &text[at + 1..end] } else { key };
                        break;
                    }
                }
            }
            _ => {}
        }
    }
    lines
}
