//! A short cut for the usual line of a long trace, which has only `action`, `args` and `state`.
//!
//! Most of a state is as it was on some earlier line. So values are cut out as text, and each text is parsed once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Reader;
use super::native::seen;
use crate::{Event, Origin, Seen};

/// By a path and the text of its value.
#[derive(Default)]
pub(super) struct Known<'a>(FxHashMap<(&'a str, &'a str), Seen>);

impl<'a> Known<'a> {
    /// `None` for any other line, and for a faulty one. The full reader then takes it.
    pub(super) fn usual_event(&mut self, reader: &mut Reader, origin: &Origin, line: &'a str) -> Option<Event> {
        let mut event = Event::bare(origin.clone(), Vec::new());
        for (name, text) in members(line)? {
            match name {
                "action" => event.action = Some(serde_json::from_str(text).ok()?),
                "args" => event.args = serde_json::from_str(text).ok()?,
                "state" => {
                    let parts = members(text)?;
                    event.seen = Vec::with_capacity(parts.len());
                    for (path, text) in parts {
                        event.seen.push(self.seen(reader, path, text)?);
                    }
                }
                _ => return None,
            }
        }
        reader.require_action(event.action.as_ref()?, event.args.len()).ok().map(|()| event)
    }

    fn seen(&mut self, reader: &mut Reader, path: &'a str, text: &'a str) -> Option<Seen> {
        Some(match self.0.entry((path, text)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(seen(reader, path, serde_json::from_str(text).ok()?).ok()?).clone(),
        })
    }
}

/// The names in an object that has no escapes, each with the text of its value. That text is not checked here.
fn members(object: &str) -> Option<Vec<(&str, &str)>> {
    let inner = object.trim_ascii().strip_prefix('{')?.strip_suffix('}')?;
    let (mut found, mut start, mut depth, mut is_quoted) = (Vec::with_capacity(8), 0, 0_usize, false);
    for (at, byte) in inner.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => return None,
            _ if is_quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => {
                found.push(member(&inner[start..at])?);
                start = at + 1;
            }
            _ => {}
        }
    }
    found.push(member(&inner[start..])?);
    Some(found)
}

fn member(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.trim_ascii().strip_prefix('"')?.split_once('"')?;
    Some((name, rest.trim_ascii_start().strip_prefix(':')?))
}
