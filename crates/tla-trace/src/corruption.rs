//! Damaged copies of a trace. A model that explains them too says little about the code.

use serde_json::Value as Json;

use crate::{Event, Seen, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Corruption {
    WrongValue,
    MissingEvent,
    RepeatedEvent,
}

impl Corruption {
    pub fn describe(self) -> &'static str {
        match self {
            Self::WrongValue => "a wrong value",
            Self::MissingEvent => "an event left out",
            Self::RepeatedEvent => "an event repeated",
        }
    }
}

/// Up to `most` copies of each kind, damaged at events that are spread evenly. Each comes with the event as it was.
pub fn corruptions(trace: &Trace, most: usize) -> impl Iterator<Item = (Corruption, &Event, Trace)> {
    [Corruption::WrongValue, Corruption::MissingEvent, Corruption::RepeatedEvent].into_iter().flat_map(move |kind| {
        let is_fit = |&(lane, at): &(usize, usize)| match kind {
            Corruption::WrongValue => !trace.lanes[lane][at].seen.is_empty(),
            // Without its last event a thread has only not got so far yet.
            Corruption::MissingEvent => at + 1 < trace.lanes[lane].len(),
            Corruption::RepeatedEvent => trace.lanes[lane][at].action.is_some(),
        };
        let places = trace.lanes.iter().enumerate().flat_map(|(lane, all)| (0..all.len()).map(move |at| (lane, at)));
        let places: Vec<(usize, usize)> = places.filter(is_fit).collect();
        let stride = places.len().div_ceil(most.max(1)).max(1);
        places.into_iter().step_by(stride).enumerate().map(move |(count, (lane, at))| {
            let (mut copy, event) = (trace.clone(), &trace.lanes[lane][at]);
            match kind {
                Corruption::WrongValue => {
                    let which = count % event.seen.len();
                    copy.lanes[lane][at].seen[which].value = another_value(trace, &event.seen[which]).into();
                }
                Corruption::MissingEvent => drop(copy.lanes[lane].remove(at)),
                Corruption::RepeatedEvent => copy.lanes[lane].insert(at, event.clone()),
            }
            (kind, event, copy)
        })
    })
}

/// One that the same thing has elsewhere in the trace, if there is one: any model rejects a value of the wrong kind.
fn another_value(trace: &Trace, seen: &Seen) -> Json {
    let is_other =
        |other: &&Seen| other.subject == seen.subject && other.keys == seen.keys && other.value != seen.value;
    match (trace.events().flat_map(|event| &event.seen).find(is_other), &*seen.value) {
        (Some(other), _) => Json::clone(&other.value),
        (None, Json::Bool(truth)) => Json::Bool(!truth),
        (None, value) => value.as_i64().map_or_else(|| format!("not {value}").into(), |n| n.wrapping_add(1).into()),
    }
}
