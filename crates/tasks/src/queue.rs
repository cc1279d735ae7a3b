//! The task queue of one repository. Any number of processes may use it at once; each thread opens its own.

use std::fs::File;
use std::path::PathBuf;

use gainsay_repo::{AtPath, Repository, WORK_FOLDER, tree};

use crate::journal::{self, Journal};
use crate::{Entry, Error, Holder, Standing, Taken, Task, Usage, brief, estimate_tokens, folder};

/// Among a task's records, the latest brief.
pub const BRIEF_FILE: &str = "TASK.md";

pub struct Queue {
    pub(crate) repository: Repository,
    pub(crate) journal: Journal,
}

/// A moment in the journal's history.
#[derive(Clone, Copy, Debug)]
pub struct Mark(pub(crate) i64);

impl Mark {
    /// Creates no journal where there is none.
    pub fn now(repository: &Repository) -> Result<Self, Error> {
        match repository.root().join(WORK_FOLDER).join(journal::FILE).exists() {
            true => Queue::open(repository)?.journal.tick(),
            false => Ok(Self(0)),
        }
    }
}

impl Queue {
    pub fn open(repository: &Repository) -> Result<Self, Error> {
        Ok(Self { repository: repository.clone(), journal: Journal::open(&repository.work_folder("")?)? })
    }

    /// [`Self::post_surveyed`], for a queue that has one poster and no overlapping surveys.
    pub fn post(&self, tasks: &[Task]) -> Result<(), Error> {
        self.post_surveyed("", self.journal.tick()?, tasks)
    }

    /// Makes `tasks` the ones of `poster` that wait, and withdraws its others. An abandoned task stays so.
    ///
    /// `began` is from before the survey read anything. A task that was accepted since is not opened again, and if a
    /// survey that began later has posted already, its word stands.
    pub fn post_surveyed(&self, poster: &str, began: Mark, tasks: &[Task]) -> Result<(), Error> {
        self.journal.post(poster, began, tasks)
    }

    /// Gives up on a task that has attempts left.
    pub fn abandon(&self, id: &str, why: &str) -> Result<(), Error> {
        self.note(id, "stopped", why)?;
        self.journal.abandon(id, &crate::secrets::redact(why))
    }

    /// Gives abandoned tasks a full set of attempts when they are next posted.
    pub fn reopen_abandoned(&self) -> Result<(), Error> {
        self.journal.reopen_abandoned()
    }

    /// Oldest first. [`Self::entry`] has a task's instructions and files.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        self.journal.entries("TRUE ORDER BY rowid", [])
    }

    /// In the order in which they were last posted.
    pub fn waiting(&self) -> Result<Vec<Entry>, Error> {
        self.journal.entries(journal::WAITING, [])
    }

    pub fn standing(&self, id: &str) -> Result<Standing, Error> {
        Ok(self.journal.heading(id)?.standing)
    }

    pub fn entry(&self, id: &str) -> Result<Entry, Error> {
        self.journal.entry(id)
    }

    /// Leases the task that `holder` has already, or else the first that nobody else holds.
    pub fn take_next(&self, holder: &Holder) -> Result<Taken, Error> {
        let is_more_expected = || Ok::<_, Error>(self.expectation()?.try_lock().is_err());
        let was_expected = is_more_expected()?;
        Ok(match self.journal.take_next(holder)? {
            Taken::NoneWaits if was_expected || is_more_expected()? => Taken::AllHeld(Vec::new()),
            taken => taken,
        })
    }

    /// While the result lives, nobody is told that no task waits. It spans a submission and the survey after it.
    pub fn expect_more(&self) -> Result<File, Error> {
        let lock = self.expectation()?;
        lock.lock_shared().at(self.repository.root())?;
        Ok(lock)
    }

    fn expectation(&self) -> Result<File, Error> {
        let folder = self.repository.work_folder("tasks")?;
        Ok(File::open(&folder).at(&folder)?)
    }

    /// Leases one task. `None` if it does not wait, or somebody else holds it.
    pub fn take(&self, id: &str, holder: &Holder) -> Result<Option<Entry>, Error> {
        self.journal.take(id, holder)
    }

    pub fn release(&self, id: &str) -> Result<(), Error> {
        self.journal.release(&self.journal.heading(id)?.task.id)
    }

    /// Adds what a back end spent on the task. From then on the task's usage is no longer estimated from its texts.
    pub fn record_usage(&self, id: &str, usage: Usage) -> Result<(), Error> {
        self.journal.record_usage(id, usage)
    }

    /// Stores again what an accepted answer to the same inputs stored, and says whether that changed anything. Where
    /// one of those files has other content by now, that may be the user's work, and nothing is written.
    pub fn recall(&self, id: &str) -> Result<bool, Error> {
        let stored = self.journal.stored(id)?;
        let file = |path: &str| self.repository.root().join(path);
        let differing = stored.only(|path| std::fs::read(file(path)).ok().as_deref() != stored.content(path));
        if differing.is_empty() || differing.paths().any(|path| file(path).exists()) {
            return Ok(false);
        }
        self.repository.store(&differing)?;
        self.journal.record_stored(id)?;
        Ok(true)
    }

    /// Where the task's transcript and other records go. It holds [`Self::copy`].
    pub fn records(&self, id: &str) -> Result<PathBuf, Error> {
        Ok(self.repository.work_folder(&format!("tasks/{}", self.journal.heading(id)?.task.id))?)
    }

    /// The folder that the answer is written in, made on first use: the task's files, or a copy of the repository.
    pub fn copy(&self, id: &str) -> Result<PathBuf, Error> {
        let records = self.records(id)?;
        // Two processes that filled the folder at once would each take the other's files for edits.
        let lock = File::open(&records).at(&records)?;
        lock.lock().at(&records)?;
        let copy = records.join("repo");
        if copy.is_symlink() {
            std::fs::remove_file(&copy).at(&copy)?;
        }
        let is_emptied = copy.read_dir().map_or(true, |mut files| files.next().is_none());
        std::fs::create_dir_all(&copy).at(&copy)?;
        let seeded = self.journal.seeded(id)?;
        if seeded.as_ref().is_none_or(|seeded| is_emptied && !seeded.is_empty()) {
            if seeded.is_some() {
                self.journal.record_seeded(id, None)?;
            }
            let seeded = folder::seed(&self.entry(id)?.task, self.repository.root(), &copy)?;
            self.journal.record_seeded(id, Some(&seeded))?;
        }
        Ok(copy)
    }

    /// Records that work has begun, for a back end that words its own prompt and so never asks for the brief.
    pub fn start(&self, task: &Task) -> Result<(), Error> {
        self.journal.record_start(&task.id, 0).map(drop)
    }

    /// All that an agent needs in order to answer. `program` is how to call gainsay.
    pub fn brief(&self, id: &str, program: &str) -> Result<String, Error> {
        let entry = self.entry(id)?;
        let brief = brief::brief(&entry, &self.copy(id)?, program);
        tree::write(&self.records(id)?, BRIEF_FILE, brief.as_bytes())?;
        if self.journal.record_start(id, estimate_tokens(brief.len() + entry.task.given_bytes()))? {
            self.note(id, "brief", brief.as_str())?;
        }
        Ok(brief)
    }
}
