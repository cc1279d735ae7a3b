//! Limits on what a command and its descendants use together.
//!
//! They are watched from outside. The kernel's own limits on memory count reserved addresses, of which sanitizers, Go
//! and Java take terabytes, and its limit on processes does not bind root.

use std::collections::HashMap;
use std::fmt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::family::{Family, is_marked};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Of resident memory.
    pub megabytes: u64,
    pub processes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { megabytes: crate::system::total_megabytes() / 4 * 3, processes: 1024 }
    }
}

/// The limit that a command went over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Megabytes(u64),
    Processes(u64),
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Megabytes(most) => write!(formatter, "using more than {most} MB of memory ([sandbox] memory_mb)"),
            Self::Processes(most) => write!(formatter, "running more than {most} processes ([sandbox] processes)"),
        }
    }
}

/// Kills a family that goes over its limits.
pub(crate) struct Watch {
    exceeded: Arc<OnceLock<Limit>>,
    running: Option<(mpsc::Sender<()>, std::thread::JoinHandle<()>)>,
}

impl Watch {
    /// `go_between` is a process of the family that is a copy of gainsay, and does not count.
    pub(crate) fn start(family: &Family, go_between: Option<Pid>, limits: Limits) -> Self {
        let (exceeded, (stop, stopped)) = (Arc::new(OnceLock::new()), mpsc::channel());
        let (verdict, group, mark) = (Arc::clone(&exceeded), family.group(), family.mark().to_owned());
        let watcher = std::thread::spawn(move || {
            let mut marked = HashMap::new();
            while stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                let mut members = running();
                members.retain(|process| {
                    let has_mark = || is_marked(process.id, &mark);
                    let is_member = process.group == group.as_raw_pid()
                        || *marked.entry((process.id, process.started)).or_insert_with(has_mark);
                    is_member && process.id != group && Some(process.id) != go_between
                });
                if let Some(limit) = first_exceeded(&members, limits) {
                    verdict.get_or_init(|| limit);
                    let _ = kill_process_group(group, Signal::KILL);
                    for process in &members {
                        let _ = kill_process(process.id, Signal::KILL);
                    }
                }
            }
        });
        Self { exceeded, running: Some((stop, watcher)) }
    }

    pub(crate) fn exceeded(&self) -> Option<Limit> {
        self.exceeded.get().copied()
    }

    /// Call before the family's keeper is reaped, after which its number may belong to a stranger.
    pub(crate) fn stop(&mut self) {
        if let Some((stop, watcher)) = self.running.take() {
            drop(stop);
            let _ = watcher.join();
        }
    }
}

fn first_exceeded(members: &[Running], limits: Limits) -> Option<Limit> {
    if members.len() as u64 > limits.processes {
        return Some(Limit::Processes(limits.processes));
    }
    let is_over = |kilobytes: u64| kilobytes >> 10 > limits.megabytes;
    // Forks share their pages. Counting each page once is slow, so it is done only when the quick sum is too large.
    let share = |process: &Running| proportional_kilobytes(process.id).unwrap_or(process.kilobytes);
    (is_over(members.iter().map(|process| process.kilobytes).sum()) && is_over(members.iter().map(share).sum()))
        .then_some(Limit::Megabytes(limits.megabytes))
}

fn proportional_kilobytes(id: Pid) -> Option<u64> {
    let text = std::fs::read_to_string(format!("/proc/{}/smaps_rollup", id.as_raw_pid())).ok()?;
    text.lines().find_map(|line| line.strip_prefix("Pss:"))?.split_whitespace().next()?.parse().ok()
}

struct Running {
    id: Pid,
    group: i32,
    started: u64,
    kilobytes: u64,
}

/// Empty where there is no `/proc`.
fn running() -> Vec<Running> {
    let read = |entry: std::fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = std::fs::read(entry.path().join("stat")).ok()?;
        let status = String::from_utf8_lossy(&status);
        // Numbered as in proc_pid_stat(5), where the third is the first after the name.
        let fields: Vec<&str> = status.rsplit_once(')')?.1.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let kilobytes = (field(24)? * rustix::param::page_size() as u64) >> 10;
        Some(Running { id, group: field(5)?.try_into().ok()?, started: field(22)?, kilobytes })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}
