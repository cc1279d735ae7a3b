//! Logical clocks, vector clocks and intervals.

use std::time::UNIX_EPOCH;

use serde_json::Value as Json;

use super::Fields;
use crate::Time;

const BILLION: i128 = 1_000_000_000;

/// From `start` and `end`, or from `clock`.
pub(super) fn time_of(fields: &Fields) -> Result<Option<Time>, String> {
    let count = |(node, count): (String, &Json)| Some((node, count.as_u64()?));
    let vector = |counts: Option<_>| counts.map(Time::Vector).ok_or("a vector clock must hold whole numbers from 0 up");
    Ok(Some(match (fields.get("start"), fields.get("end"), fields.get("clock")) {
        (None, None, None) => return Ok(None),
        (Some(start), Some(end), None) => match (moment(start)?, moment(end)?) {
            (start, end) if start <= end => Time::Between(start, end),
            _ => return Err("`end` is before `start`".to_owned()),
        },
        (None, None, Some(Json::Object(counts))) => {
            vector(counts.iter().map(|(node, value)| count((node.clone(), value))).collect())?
        }
        (None, None, Some(Json::Array(counts))) => {
            vector(counts.iter().enumerate().map(|(node, value)| count((node.to_string(), value))).collect())?
        }
        (None, None, Some(clock)) => instant(clock)?,
        _ => return Err("give either `clock`, or both `start` and `end`".to_owned()),
    }))
}

pub(super) fn instant(json: &Json) -> Result<Time, String> {
    moment(json).map(|moment| Time::Between(moment, moment))
}

fn moment(json: &Json) -> Result<i128, String> {
    let text = super::name_of(json).unwrap_or_default();
    // Whole numbers stay exact: cycle counters have more digits than a float.
    let whole = text.parse::<i128>().ok().and_then(|whole| whole.checked_mul(BILLION));
    let fraction = || text.parse::<f64>().ok().filter(|time| time.is_finite()).map(|time| (time * 1e9) as i128);
    let date = || Some(humantime::parse_rfc3339(&text).ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos() as i128);
    whole.or_else(fraction).or_else(date).ok_or_else(|| format!("{json} is no time: give a number, or RFC 3339 in UTC"))
}
