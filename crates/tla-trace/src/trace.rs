//! One run: the events of its logs, and the orders in which they may have happened.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use crate::{Error, Event, Log};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// What was seen of the initial state.
    pub(crate) start: Vec<Event>,
    /// Each is in the order in which it happened. Between lanes only the events' times tell.
    pub(crate) lanes: Vec<Vec<Event>>,
    pub skipped_lines: usize,
    pub unchecked_fields: BTreeSet<String>,
}

/// How many events of each lane have happened.
pub(crate) type Cut = Box<[usize]>;

impl Trace {
    /// With `is_unordered`, times are ignored, and each log and each thread keeps only its own order.
    pub fn merge(logs: Vec<Log>, is_unordered: bool) -> Result<Self, Error> {
        let (mut trace, is_alone) = (Self::default(), logs.len() == 1);
        for mut log in logs {
            if is_unordered || (is_alone && log.has_wall_clock) {
                log.events.iter_mut().for_each(|event| event.time = None);
            }
            let has_own_times = !log.has_wall_clock && log.events.iter().any(|event| event.time.is_some());
            match is_unordered || has_own_times {
                true => trace.lanes.extend(by_thread(log.events)),
                false => trace.lanes.push(log.events),
            }
            trace.start.extend(log.start);
            trace.skipped_lines += log.skipped_lines;
            trace.unchecked_fields.extend(log.unchecked_fields);
        }
        trace.lanes.retain(|lane| !lane.is_empty());
        if trace.is_empty() {
            return Err(Error::Options("the trace has no events".to_owned()));
        }
        if !is_unordered {
            trace.require_consistent_times()?;
        }
        Ok(trace)
    }

    /// Observations of the initial state count too.
    pub fn len(&self) -> usize {
        self.start.len() + self.steps()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lane by lane.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.start.iter().chain(self.lanes.iter().flatten())
    }

    pub(crate) fn steps(&self) -> usize {
        self.lanes.iter().map(Vec::len).sum()
    }

    /// The events that can come next, with their lanes, likeliest first.
    pub(crate) fn next_events(&self, cut: &[usize]) -> Vec<(usize, &Event)> {
        let heads =
            || self.lanes.iter().zip(cut).enumerate().filter_map(|(lane, (all, &at))| Some((lane, all.get(at)?)));
        let precedes = |first: &Event, second: &Event| {
            first.time.as_ref().zip(second.time.as_ref()).is_some_and(|(first, second)| first.precedes(second))
        };
        let mut next: Vec<_> = heads().filter(|(_, event)| !heads().any(|(_, other)| precedes(other, event))).collect();
        next.sort_by_key(|(_, event)| event.origin.line);
        next
    }

    fn require_consistent_times(&self) -> Result<(), Error> {
        let mut events = self.lanes.iter().flatten();
        let Some(timed) = events.clone().find(|event| event.time.is_some()) else {
            return match self.lanes.as_slice() {
                [_, second, ..] => Err(second[0].origin.error(
                    "logs of one run need a `clock`, or `start` and `end`, on each event. Use --each if they are \
                     separate runs, or --unordered to allow any interleaving",
                )),
                _ => Ok(()),
            };
        };
        let kind = |event: &Event| event.time.as_ref().map(discriminant);
        if let Some(other) = events.find(|event| kind(event) != kind(timed)) {
            return Err(other.origin.error(format!("this event lacks the kind of time that {} has", timed.origin)));
        }
        for pair in self.lanes.iter().flat_map(|lane| lane.windows(2)) {
            if pair[0].time.as_ref().zip(pair[1].time.as_ref()).is_some_and(|(time, next)| !time.can_lead_to(next)) {
                return Err(pair[1].origin.error(format!(
                    "time runs backwards since line {}; if another thread logged this, give each event a `thread`",
                    pair[0].origin.line
                )));
            }
        }
        Ok(())
    }
}

fn by_thread(events: Vec<Event>) -> impl Iterator<Item = Vec<Event>> {
    let mut lanes: BTreeMap<Option<String>, Vec<Event>> = BTreeMap::new();
    for event in events {
        lanes.entry(event.thread.clone()).or_default().push(event);
    }
    lanes.into_values()
}
