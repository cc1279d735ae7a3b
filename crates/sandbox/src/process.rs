//! A running command, and how it ended.

use std::fmt;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use crate::capture::Capture;
use crate::family::Family;
use crate::limits::Watch;
use crate::system::{self, Confinement};
use crate::{Command, Enclosure, Limit, support, warn_once};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
    /// gainsay stopped it, so it says nothing about the code that ran.
    OverLimit(Limit),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(formatter, "exited with status {status}"),
            Self::Signalled(signal) => write!(formatter, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(formatter, "was stopped after {} s", limit.as_secs()),
            Self::OverLimit(limit) => write!(formatter, "was stopped for {limit}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// The end of both streams, short enough for a message.
    pub fn last_lines(&self) -> String {
        const LINES: usize = 30;
        const WIDTH: usize = 300;
        let tail = |text: &str| {
            let lines: Vec<&str> = text.trim_end().lines().collect();
            let shown = lines[lines.len().saturating_sub(LINES)..].iter();
            shown.map(|line| line.chars().take(WIDTH).collect::<String>()).collect::<Vec<_>>()
        };
        [tail(&self.stdout), tail(&self.stderr)].concat().join("\n")
    }
}

/// Dropping it kills the command and all that the command started.
pub struct Process {
    child: Child,
    family: Family,
    stdout: Capture,
    stderr: Capture,
    watch: Option<Watch>,
    _kept: (Option<Confinement>, Option<Enclosure>),
}

impl Process {
    pub(crate) fn start(command: &Command) -> io::Result<Self> {
        let family = Family::found()?;
        let mut native = command.to_std();
        family.adopt(&mut native);
        native.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let confinement = confine(&mut native, command)?;
        let mut child = native.spawn()?;
        let go_between = confinement.as_ref().filter(|kind| kind.has_go_between()).map(|_| Pid::from_child(&child));
        let watch = command.enclosure.as_ref().map(|enclosure| Watch::start(&family, go_between, enclosure.0.limits));
        if let Some(mut stdin) = child.stdin.take().filter(|_| !command.input.is_empty()) {
            let input = command.input.clone();
            // A program is free not to read its input.
            std::thread::spawn(move || stdin.write_all(&input).ok());
        }
        let stdout = Capture::start(child.stdout.take(), command.output_limit);
        let stderr = Capture::start(child.stderr.take(), command.output_limit);
        Ok(Self { child, family, stdout, stderr, watch, _kept: (confinement, command.enclosure.clone()) })
    }

    /// `None` while it runs.
    pub fn ending(&mut self) -> Option<Ending> {
        let status = self.child.try_wait().ok()??;
        if let Some(limit) = self.watch.as_ref().and_then(Watch::exceeded) {
            return Some(Ending::OverLimit(limit));
        }
        Some(status.code().map_or_else(|| Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited))
    }

    /// Waits for at most `timeout`, then kills whatever is left.
    pub fn finish(&mut self, timeout: Duration) -> Finished {
        let started = Instant::now();
        let ending = loop {
            match self.ending() {
                Some(ending) => break ending,
                None if started.elapsed() >= timeout => break Ending::TimedOut(timeout),
                None => std::thread::sleep((started.elapsed() / 10).clamp(SHORTEST_NAP, LONGEST_NAP)),
            }
        };
        self.kill();
        Finished { ending, stdout: self.stdout.text(), stderr: self.stderr.text() }
    }

    fn kill(&mut self) {
        if let Some(watch) = &mut self.watch {
            watch.stop();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.family.kill();
    }
}

/// `None` if the command asks for no confinement, or the user turned it off.
fn confine(native: &mut std::process::Command, command: &Command) -> io::Result<Option<Confinement>> {
    if command.writable.is_none() && command.enclosure.is_none() {
        return Ok(None);
    }
    let support = support();
    support.require()?;
    let is_concerned = support.is_off || command.enclosure.is_some();
    if let Some(gap) = support.gap(command.network).filter(|_| is_concerned) {
        warn_once(&gap);
    }
    (!support.is_off).then(|| system::confine(native, command, support)).transpose()
}

const SHORTEST_NAP: Duration = Duration::from_micros(500);
const LONGEST_NAP: Duration = Duration::from_millis(50);

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
