//! `gainsay tla validate`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gainsay_finding::{Exit, Verdict as Status};
use gainsay_tla_check::{Level, Model};
use gainsay_tla_trace::{Coverage, Error, Log, Mapping, Options, Reader, Trace, Validator, Verdict};
use indicatif::HumanCount;
use serde_json::{Value as Json, json};

use super::Loading;
use crate::output::Output;

#[derive(clap::Args)]
pub(super) struct Arguments {
    spec: PathBuf,
    /// NDJSON or ITF. Several files are logs of one run, and are merged by their times
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The configuration [default: SPEC with the extension .cfg]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
    /// The files are separate runs
    #[arg(long)]
    each: bool,
    /// Ignore times: each log and each thread keeps only its own order
    #[arg(long)]
    unordered: bool,
    /// Actions that may happen without an event
    #[arg(long, value_name = "ACTION", value_delimiter = ',')]
    silent: Vec<String>,
    /// The most silent steps in a row
    #[arg(long, value_name = "N", default_value_t = Options::default().most_silent)]
    max_silent: usize,
    /// What the names in a {"tag": "trace", ...} envelope stand for in the model
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also check this invariant or step property on the trace
    #[arg(long = "check", value_name = "NAME")]
    checks: Vec<String>,
    /// Do not check the configuration's invariants and properties
    #[arg(long)]
    no_properties: bool,
    /// Stop a search after this many states beyond one for each event
    #[arg(long, value_name = "N", default_value_t = Options::default().most_states)]
    max_states: u64,
    /// Stop a search after this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
}

/// One run, as judged.
struct Judged {
    name: String,
    events: usize,
    verdict: Verdict,
}

struct Validation {
    runs: Vec<Judged>,
    states: u64,
    checked: Vec<String>,
    /// No finite trace settles these.
    temporal: Vec<String>,
    coverage: Coverage,
    unchecked_fields: BTreeSet<String>,
    skipped_lines: usize,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> anyhow::Result<Exit> {
    let started = Instant::now();
    match validate(arguments) {
        Ok(validation) => {
            output.result(&validation.document(started.elapsed()), || validation.text())?;
            Ok(validation.worst().map_or(Exit::Incomplete, |run| run.status().into()))
        }
        Err(error) => {
            let mut details = match &error {
                Error::Model { error, .. } => json!(error),
                Error::Input { message, origin } => {
                    json!({"kind": "trace", "message": message, "file": *origin.file, "line": origin.line})
                }
                Error::Options(message) => json!({"kind": "config", "message": message}),
            };
            details["event"] = json!(error.origin());
            let text = || match &error {
                Error::Model { .. } => error.to_string(),
                _ => format!("error: {error}"),
            };
            output.result(&json!({"verdict": "error", "error": details}), text).map(|()| Exit::Error)
        }
    }
}

fn read_text(path: &Path) -> Result<(String, String), Error> {
    let text = gainsay_repo::read_text(path).map_err(|error| Error::Options(error.to_string()))?;
    Ok((path.display().to_string(), text))
}

fn validate(arguments: &Arguments) -> Result<Validation, Error> {
    let config = arguments.config.clone().unwrap_or_else(|| arguments.spec.with_extension("cfg"));
    let model = Model::load(&arguments.spec, &config, &arguments.loading.options())?;
    let mapping =
        arguments.map.as_deref().map(|path| read_text(path).and_then(|(name, text)| Mapping::parse(&name, &text)));
    let mut reader = Reader::new(&model, mapping.transpose()?)?;
    let options = Options {
        silent: arguments.silent.clone(),
        most_silent: arguments.max_silent,
        most_states: arguments.max_states,
        time: arguments.max_time,
    };
    let mut validator = Validator::new(&model, options)?;

    let own = [model.invariants(), model.properties()].concat().into_iter().filter(|_| !arguments.no_properties);
    let is_temporal = |name: &String| model.definition(name).is_ok_and(|found| found.level == Level::Temporal);
    let (temporal, mut checked): (Vec<String>, Vec<String>) = own.partition(is_temporal);
    checked.retain(|name| !arguments.checks.contains(name));
    checked.extend(arguments.checks.iter().cloned());
    let (runs, states, unchecked_fields, skipped_lines) = Default::default();
    let coverage = Coverage::new(&model);
    let mut validation = Validation { runs, states, checked, temporal, coverage, unchecked_fields, skipped_lines };

    for files in arguments.traces.chunks(if arguments.each { 1 } else { usize::MAX }) {
        let read = |path: &PathBuf| read_text(path).and_then(|(name, text)| reader.read(&name, &text));
        let trace = Trace::merge(files.iter().map(read).collect::<Result<Vec<Log>, _>>()?, arguments.unordered)?;
        let verdict = validator.validate(&trace, &validation.checked)?;
        let name = files.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" + ");
        validation.runs.push(Judged { name, events: trace.len(), verdict });
        validation.coverage.add(&model, &trace);
        validation.unchecked_fields.extend(trace.unchecked_fields.iter().cloned());
        validation.skipped_lines += trace.skipped_lines;
    }
    validation.coverage.actions_never_logged.retain(|action| !arguments.silent.contains(action));
    Ok(Validation { states: validator.states(), ..validation })
}

impl Judged {
    fn status(&self) -> Status {
        match self.verdict {
            Verdict::Accepted => Status::Holds,
            Verdict::Rejected(_) | Verdict::Breaks { .. } => Status::Violated,
            Verdict::Incomplete(..) => Status::Incomplete,
        }
    }

    fn document(&self) -> Json {
        let mut document = json!({"trace": self.name, "verdict": self.status(), "events": self.events});
        match &self.verdict {
            Verdict::Accepted => {}
            Verdict::Rejected(rejection) => {
                document["violation"] = json!(rejection);
                document["violation"]["kind"] = "trace".into();
            }
            Verdict::Breaks { properties, origin } => {
                document["violation"] =
                    json!({"kind": "property", "properties": properties, "file": *origin.file, "line": origin.line});
            }
            Verdict::Incomplete(limit, furthest) => {
                (document["limit"], document["furthest"]) = (json!(limit), json!(furthest));
            }
        }
        document
    }

    fn text(&self) -> String {
        let (name, events) = (&self.name, HumanCount(self.events as u64));
        match &self.verdict {
            Verdict::Accepted => format!("holds: {name}: a behaviour of the model explains all {events} events"),
            Verdict::Rejected(rejection) => {
                let explained = HumanCount(rejection.explained as u64);
                format!("violated: {name}: no behaviour explains more than {explained} of {events} events\n{rejection}")
            }
            Verdict::Breaks { properties, origin } => format!(
                "violated: {name}: the model explains all {events} events, but by {origin} every explanation breaks {}",
                properties.join(" or ")
            ),
            Verdict::Incomplete(limit, furthest) => {
                let furthest = furthest.as_ref().map(|rejection| format!(". It got this far:\n{rejection}"));
                format!("incomplete: {name}: the search stopped at {limit}{}", furthest.unwrap_or_default())
            }
        }
    }
}

impl Validation {
    /// The first run of those that did worst.
    fn worst(&self) -> Option<&Judged> {
        self.runs.iter().min_by_key(|run| (run.status() != Status::Violated, run.status() != Status::Incomplete))
    }

    fn document(&self, elapsed: Duration) -> Json {
        let mut document = self.worst().map_or_else(|| json!({}), Judged::document);
        for (name, value) in [
            ("traces", self.runs.iter().map(Judged::document).collect()),
            ("states", json!(self.states)),
            ("seconds", json!(elapsed.as_secs_f64())),
            ("properties", json!(self.checked)),
            ("unchecked_properties", json!(self.temporal)),
            ("unchecked_fields", json!(self.unchecked_fields)),
            ("skipped_lines", json!(self.skipped_lines)),
            ("coverage", json!(self.coverage)),
        ] {
            document[name] = value;
        }
        document
    }

    fn text(&self) -> String {
        let mut lines: Vec<String> = self.runs.iter().map(Judged::text).collect();
        let has_passed = self.worst().is_some_and(|run| run.status() == Status::Holds);
        for (label, names) in [
            ("Properties kept", if has_passed { self.checked.clone() } else { Vec::new() }),
            ("Not checked, as they are temporal", self.temporal.clone()),
            ("Not checked, as the model has nothing by these names", Vec::from_iter(self.unchecked_fields.clone())),
            ("Variables never observed", self.coverage.variables_never_observed.clone()),
            ("Actions never logged", self.coverage.actions_never_logged.clone()),
        ] {
            lines.extend((!names.is_empty()).then(|| format!("{label}: {}", names.join(", "))));
        }
        lines.extend((self.skipped_lines > 0).then(|| format!("Lines skipped as no events: {}", self.skipped_lines)));
        // Traces are other programs' output, and must not steer the terminal.
        lines.join("\n").replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
    }
}
