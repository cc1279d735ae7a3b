//! Leases keep agents off each other's tasks. They decide who is given a task, never whose answer is taken.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use gainsay_repo::{AtPath, Repository};
use serde::Serialize;

use crate::effort::now;
use crate::{Entry, Error};

/// How long a lease lasts after the task was last taken, tried or rejected.
pub const LEASE_TIME: Duration = Duration::from_secs(30 * 60);

const UNNAMED: &str = "unnamed";
const RUNS: &str = "runs";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lease {
    pub holder: String,
    /// Seconds since 1970. A run's lease has none: it ends with the process, however that ends.
    pub expires_at: Option<f64>,
}

impl Lease {
    /// The name that the holder gave itself, if any.
    pub fn agent(&self) -> Option<&str> {
        (self.expires_at.is_some() && self.holder != UNNAMED).then_some(&self.holder)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.expires_at.map(|end| Duration::from_secs((end - now()).max(0.0) as u64))
    }

    pub(crate) fn is_live(&self, work_folder: &Path) -> bool {
        match self.expires_at {
            Some(end) => now() < end,
            None => {
                File::open(work_folder.join(RUNS).join(&self.holder)).is_ok_and(|lock| lock.try_lock_shared().is_err())
            }
        }
    }
}

/// Whoever takes tasks.
#[derive(Debug)]
pub struct Holder {
    pub(crate) name: String,
    pub(crate) term: Term,
}

#[derive(Debug)]
pub(crate) enum Term {
    For(Duration),
    /// While this file is locked.
    Process(tempfile::NamedTempFile),
}

impl Holder {
    /// All agents that give no name count as one.
    pub fn agent(name: Option<&str>, term: Duration) -> Self {
        Self { name: name.unwrap_or(UNNAMED).to_owned(), term: Term::For(term) }
    }

    pub fn this_process(repository: &Repository) -> Result<Self, Error> {
        let folder = repository.work_folder(RUNS)?;
        let lock = tempfile::Builder::new().prefix("run-").tempfile_in(&folder).at(&folder)?;
        lock.as_file().lock().at(lock.path())?;
        let name = lock.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, term: Term::Process(lock) })
    }

    pub(crate) fn seconds(&self) -> Option<f64> {
        match &self.term {
            Term::For(term) => Some(term.as_secs_f64()),
            Term::Process(_lock) => None,
        }
    }

    /// A user who looked at a task with `task next` may then hand it to a run.
    pub fn may_take(&self, lease: Option<&Lease>) -> bool {
        lease.is_none_or(|lease| lease.holder == self.name || (lease.holder == UNNAMED && self.seconds().is_none()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Taken {
    Task(Box<Entry>),
    /// Others hold all the tasks that wait, or none waits but an answer is about to lead to more.
    AllHeld(Vec<Entry>),
    NoneWaits,
}
