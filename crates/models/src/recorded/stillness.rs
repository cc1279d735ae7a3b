//! Tells a process that hangs from one that is slow or asleep, by what Linux says of its threads in `/proc`.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::stored::names_in;

/// The threads that matter in each process that has logged: those that logged, and the first.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Snapshot {
    threads: Vec<Thread>,
}

#[derive(Debug, PartialEq, Eq)]
struct Thread {
    /// The name of its process's log.
    process: String,
    has_logged: bool,
    /// How often it has been scheduled.
    switches: Vec<String>,
    wait: Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wait {
    NotAtAll,
    ForTime,
    /// On a mutex, condition variable, semaphore or thread, with no time limit.
    ForThreads,
    ForOther,
}

pub(super) fn is_supported() -> bool {
    Path::new("/proc/thread-self/status").exists()
}

impl Snapshot {
    /// A log is named after its process, and each of its lines begins with the number of a thread.
    pub(super) fn add(&mut self, process: &str, log: &str) {
        let Some((folder, first)) = folder_of(process) else { return };
        let loggers: BTreeSet<&str> = log.lines().filter_map(|line| line.split(' ').next()).collect();
        for thread in names_in(&folder.join("task")).iter().map(|name| folder.join("task").join(name)) {
            let status = read(&thread, "status");
            let Some(state) = field(&status, "State:").filter(|state| !state.starts_with(['Z', 'X'])) else { continue };
            let has_logged = own_number(&status).is_some_and(|number| loggers.contains(number));
            if has_logged || own_number(&status) == Some(first) {
                self.threads.push(Thread {
                    process: process.to_owned(),
                    has_logged,
                    switches: status.lines().filter(|line| line.contains("ctxt_switches")).map(str::to_owned).collect(),
                    wait: if state.starts_with('S') { wait_of(&thread) } else { Wait::NotAtAll },
                });
            }
        }
    }

    /// Whether something that has logged is alive, and none of it runs.
    pub(super) fn is_at_rest(&self) -> bool {
        self.threads.iter().any(|thread| thread.has_logged)
            && self.threads.iter().all(|thread| thread.wait != Wait::NotAtAll)
    }

    pub(super) fn waits_for_time(&self) -> bool {
        self.threads.iter().any(|thread| thread.wait == Wait::ForTime)
    }

    pub(super) fn waits_only_for_threads(&self) -> bool {
        self.threads.iter().all(|thread| thread.wait == Wait::ForThreads)
    }

    pub(super) fn processes(&self) -> BTreeSet<String> {
        self.threads.iter().filter(|thread| thread.has_logged).map(|thread| thread.process.clone()).collect()
    }
}

/// A process's folder in `/proc`, and its number in the sandbox, from the name `NAMESPACE-NUMBER`.
fn folder_of(process: &str) -> Option<(PathBuf, &str)> {
    let (namespace, number) = process.split_once('-')?;
    let is_it = |folder: &PathBuf| {
        folder.join("ns/pid").metadata().is_ok_and(|found| found.ino().to_string() == namespace)
            && own_number(&read(folder, "status")) == Some(number)
    };
    let processes = names_in(Path::new("/proc")).into_iter().filter(|name| name.parse::<u32>().is_ok());
    Some((processes.map(|name| Path::new("/proc").join(name)).find(is_it)?, number))
}

/// The number that a thread has in its own namespace.
fn own_number(status: &str) -> Option<&str> {
    field(status, "NSpid:")?.split_whitespace().next_back()
}

/// Empty once the thread is gone.
fn read(folder: &Path, file: &str) -> String {
    std::fs::read_to_string(folder.join(file)).unwrap_or_default()
}

fn field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim)
}

fn wait_of(thread: &Path) -> Wait {
    let place = read(thread, "wchan");
    // After the number of the system call come its arguments, of which a futex's fourth is its time limit.
    let has_limit = || read(thread, "syscall").split(' ').nth(4).is_some_and(|limit| limit != "0x0");
    match place.contains("futex") {
        true if has_limit() => Wait::ForTime,
        true => Wait::ForThreads,
        false if ["nanosleep", "pause", "sigsuspend"].iter().any(|name| place.contains(name)) => Wait::ForTime,
        false => Wait::ForOther,
    }
}
