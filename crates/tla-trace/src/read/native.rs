//! gainsay's own lines: `{"action": "Read", "args": ["a"], "state": {"pc[a]": "read"}}`.

use std::sync::Arc;

use serde_json::Value as Json;

use super::times::time_of;
use super::usual::Known;
use super::{Fields, Reader, name_of, object, split_path, texts};
use crate::error::hint;
use crate::{Error, Event, Log, Origin, Seen};

const VERSION: u64 = 1;
const EVENT_FIELDS: [&str; 8] = ["action", "args", "state", "thread", "clock", "start", "end", "note"];

pub(super) fn read(reader: &mut Reader, file: &Arc<str>, text: &str) -> Result<Log, Error> {
    let (mut log, mut is_sealed, mut has_ended, mut last) = (Log::default(), false, false, None);
    let mut known = Known::default();
    for (origin, line) in texts(file, text) {
        if !has_ended && let Some(event) = known.usual_event(reader, &origin, line) {
            log.push(event);
            last = Some(origin);
            continue;
        }
        let fields = object(&origin, line)?;
        let outcome = if has_ended {
            Err("this line comes after the closing one".to_owned())
        } else if fields.contains_key("version") && last.is_none() {
            header(&fields).map(|sealed| is_sealed = sealed)
        } else if let Some(count) = fields.get("events").filter(|_| fields.len() == 1) {
            has_ended = true;
            let found = log.events.len() + usize::from(log.start.is_some());
            (*count == found)
                .then_some(())
                .ok_or_else(|| format!("the trace should have {count} events, and has {found}"))
        } else {
            event(reader, &origin, fields).map(|event| log.push(event))
        };
        outcome.map_err(|message| origin.error(message))?;
        last = Some(origin);
    }
    match last.filter(|_| is_sealed && !has_ended) {
        Some(last) => Err(last.error("the trace is cut off after this line: it is sealed, and has no closing line")),
        None => Ok(log),
    }
}

/// Whether it promises a closing line.
fn header(fields: &Fields) -> Result<bool, String> {
    if fields["version"] != VERSION {
        return Err(format!("the trace has format version {}, and this gainsay reads {VERSION}", fields["version"]));
    }
    refuse_unknown_fields(fields, &["version", "sealed", "note"])?;
    fields.get("sealed").map_or(Some(false), Json::as_bool).ok_or_else(|| "`sealed` must be true or false".to_owned())
}

/// A misspelt `state` would otherwise go unchecked, and pass.
fn refuse_unknown_fields(fields: &Fields, known: &[&str]) -> Result<(), String> {
    match fields.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(format!("unknown field `{name}`{}", hint(name, known.iter().copied()))),
        None => Ok(()),
    }
}

fn event(reader: &mut Reader, origin: &Origin, mut fields: Fields) -> Result<Event, String> {
    refuse_unknown_fields(&fields, &EVENT_FIELDS)?;
    let seen = match fields.remove("state") {
        None => Vec::new(),
        Some(Json::Object(state)) => {
            state.into_iter().map(|(path, value)| seen(reader, &path, value)).collect::<Result<_, _>>()?
        }
        Some(_) => return Err("`state` must be an object".to_owned()),
    };
    let args = match fields.remove("args") {
        None => Vec::new(),
        Some(Json::Array(args)) => args,
        Some(_) => return Err("`args` must be an array".to_owned()),
    };
    let action = match fields.remove("action") {
        Some(Json::String(action)) => reader.require_action(&action, args.len()).map(|()| Some(action))?,
        Some(_) => return Err("`action` must be a string".to_owned()),
        None if !args.is_empty() => return Err("there are `args`, and no `action`".to_owned()),
        None if seen.is_empty() => {
            return Err("an event needs an `action`, or a `state` with something in it".to_owned());
        }
        None => None,
    };
    let thread = fields.get("thread").map(|json| name_of(json).ok_or("`thread` must be a string or a number"));
    Ok(Event { origin: origin.clone(), action, args, seen, thread: thread.transpose()?, time: time_of(&fields)? })
}

pub(super) fn seen(reader: &mut Reader, path: &str, value: Json) -> Result<Seen, String> {
    let (name, keys) = split_path(path)?;
    let keys = keys.iter().map(|key| key.text.to_owned()).collect();
    Ok(Seen { subject: reader.require_subject(name)?, keys, value: value.into() })
}

/// Whether a first line is one of these, and not other logging that stands before the first envelope.
pub(super) fn is_likely(fields: &Fields) -> bool {
    fields.contains_key("action")
        || fields.keys().all(|name| EVENT_FIELDS.contains(&name.as_str()) || name == "version" || name == "sealed")
}
