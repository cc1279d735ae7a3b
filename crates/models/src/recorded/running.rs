//! Runs a command in the instrumented copy, and watches for a hang.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use gainsay_repo::{AtPath, read_text};
use gainsay_sandbox::{Command, TempFolder};

use super::Settings;
use super::instrumentation::Marks;
use super::recording::Logs;
use super::stillness::Snapshot;
use crate::error::{Result, refuse};
use crate::stored::names_in;

const LARGEST_LOGS: u64 = 64 << 20;
const NAP: Duration = Duration::from_millis(20);
/// The project's tests were not written to hang, so it takes this many times longer to believe that they do.
const PATIENCE_WITH_OWN_TESTS: u32 = 5;
/// A forcing test is given up when it logs nothing for so many times a gate's and a hang's time together.
const LONGEST_SILENCE: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    OwnTests,
    ForcedOrder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Passed,
    /// These processes are alive, and can do no more.
    Hung(BTreeSet<String>),
    /// How, in words.
    Failed(String),
}

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub(super) ending: Ending,
    pub(super) logs: Logs,
}

pub(super) fn run(command: Command, purpose: Purpose, settings: &Settings, marks: &Marks) -> Result<Run> {
    let folder = TempFolder::new().at(&std::env::temp_dir())?;
    let command = command
        .writable(folder.path())
        .env("GAINSAY_TRACES", folder.path())
        .env("GAINSAY_GATE_SECONDS", settings.gate_seconds.to_string());
    let mut process = command.spawn().map_err(gainsay_target::Error::from)?;
    let limit = Duration::from_secs(settings.test_seconds.into());
    let silence =
        Duration::from_secs(u64::from(settings.gate_seconds) + u64::from(settings.hang_seconds)) * LONGEST_SILENCE;
    let mut watch = Watch::new(folder.path(), purpose, settings);
    let stopped = loop {
        if process.ending().is_some() {
            break None;
        }
        if watch.started.elapsed() > limit {
            break Some(Ending::Failed(format!("neither ended nor hung within `test_seconds`, {} s", limit.as_secs())));
        }
        if purpose == Purpose::ForcedOrder && watch.written.1.elapsed() > silence {
            break Some(Ending::Failed(format!(
                "logged nothing for {} s, and neither ended nor hung",
                silence.as_secs()
            )));
        }
        if let Some(ending) = watch.look()? {
            break Some(ending);
        }
        std::thread::sleep(NAP);
    };
    let finished = process.finish(Duration::ZERO);
    let ending = stopped.unwrap_or_else(|| match finished.succeeded() {
        true => Ending::Passed,
        false => Ending::Failed(format!("{}\n{}", finished.ending, finished.last_lines()).trim_end().to_owned()),
    });
    size_of(folder.path())?;
    let mut logs = Logs::default();
    for (name, log) in read_logs(folder.path())? {
        logs.add(&name, &log, marks)?;
    }
    Ok(Run { ending, logs })
}

struct Watch<'a> {
    folder: &'a Path,
    purpose: Purpose,
    patience: Duration,
    started: Instant,
    /// The size of the logs, and when it last changed.
    written: (u64, Instant),
    /// The threads as they were when the logs had been quiet for a while, and when that was.
    resting: Option<(Snapshot, Instant)>,
}

impl<'a> Watch<'a> {
    fn new(folder: &'a Path, purpose: Purpose, settings: &Settings) -> Self {
        let times = if purpose == Purpose::OwnTests { PATIENCE_WITH_OWN_TESTS } else { 1 };
        let (patience, started) = (Duration::from_secs(settings.hang_seconds.into()) * times, Instant::now());
        Self { folder, purpose, patience, started, written: (0, started), resting: None }
    }

    /// A hang is two equal snapshots of blocked threads, so a busy machine cannot make one.
    fn look(&mut self) -> Result<Option<Ending>> {
        let size = size_of(self.folder)?;
        if size != self.written.0 {
            (self.written, self.resting) = ((size, Instant::now()), None);
        }
        let wait = |(snapshot, _): &(Snapshot, Instant)| if snapshot.is_at_rest() { self.patience } else { NAP * 5 };
        if self.written.1.elapsed() < NAP * 5 || self.resting.as_ref().is_some_and(|last| last.1.elapsed() < wait(last))
        {
            return Ok(None);
        }
        let mut now = Snapshot::default();
        read_logs(self.folder)?.iter().for_each(|(name, log)| now.add(name, log));
        let is_still = now.is_at_rest() && self.resting.as_ref().is_some_and(|(before, _)| *before == now);
        let ending = match self.purpose {
            _ if !is_still => None,
            Purpose::OwnTests => now.waits_only_for_threads().then(|| Ending::Hung(now.processes())),
            Purpose::ForcedOrder if now.waits_for_time() => Some(Ending::Failed(format!(
                "was stopped, as it slept for over {} s. Sleeping is no hang, and a test waits with `gainsay_await`",
                self.patience.as_secs()
            ))),
            Purpose::ForcedOrder => Some(Ending::Hung(now.processes())),
        };
        self.resting = Some((now, Instant::now()));
        Ok(ending)
    }
}

fn size_of(folder: &Path) -> Result<u64> {
    let size =
        names_in(folder).iter().filter_map(|name| folder.join(name).metadata().ok()).map(|file| file.len()).sum();
    if size > LARGEST_LOGS {
        refuse!("the traces exceed {} MB; choose smaller tests with `tests` in [recorded]", LARGEST_LOGS >> 20);
    }
    Ok(size)
}

fn read_logs(folder: &Path) -> Result<Vec<(String, String)>> {
    let names =
        names_in(folder).into_iter().filter(|name| folder.join(name).symlink_metadata().is_ok_and(|it| it.is_file()));
    names.map(|name| Ok((name.clone(), read_text(&folder.join(name))?))).collect()
}
