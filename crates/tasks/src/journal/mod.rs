//! The SQLite journal: every task, every attempt and every accepted answer.

mod answers;
mod leases;
mod posting;
mod schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gainsay_repo::Changes;
use rusqlite::{Connection, OptionalExtension, Params, Row, Transaction, TransactionBehavior, params};

pub(crate) use self::answers::Judged;
use crate::{Effort, Entry, Error, Lease, Standing, Task, Usage};

pub(crate) const FILE: &str = "journal.sqlite";
/// In the order in which they are handed out.
pub(crate) const WAITING: &str = "standing = 'waiting' ORDER BY rank, rowid";

pub(crate) struct Journal {
    connection: Connection,
    work_folder: PathBuf,
}

/// The tables that hold a set of files for each task.
#[derive(Clone, Copy)]
enum Files {
    Given,
    Stored,
    WouldStore,
}

impl Files {
    fn table(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Stored => "stored",
            Self::WouldStore => "would_store",
        }
    }
}

impl Journal {
    pub(crate) fn open(work_folder: &Path) -> Result<Self, Error> {
        let connection = Connection::open(work_folder.join(FILE))?;
        connection.busy_timeout(Duration::from_secs(60))?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        schema::migrate(&connection)?;
        Ok(Self { connection, work_folder: work_folder.to_owned() })
    }

    /// Takes the write lock first, so that two processes queue up and neither fails half-way.
    fn write<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work()?;
        transaction.commit()?;
        Ok(outcome)
    }

    fn execute(&self, statement: &str, values: impl Params) -> Result<usize, Error> {
        Ok(self.connection.prepare_cached(statement)?.execute(values)?)
    }

    /// Without their wording. `condition` is SQL.
    pub(crate) fn entries(&self, condition: &'static str, values: impl Params) -> Result<Vec<Entry>, Error> {
        let mut query = self.connection.prepare_cached(&format!("SELECT * FROM task WHERE {condition}"))?;
        Ok(query.query_map(values, |row| self.read_entry(row))?.collect::<Result<_, _>>()?)
    }

    /// Without its wording.
    pub(crate) fn heading(&self, id: &str) -> Result<Entry, Error> {
        self.entries("id = ?1", [id])?.pop().ok_or_else(|| Error::NoSuchTask(id.to_owned()))
    }

    pub(crate) fn entry(&self, id: &str) -> Result<Entry, Error> {
        let mut entry = self.heading(id)?;
        let query =
            "SELECT instructions, text, has_files, form FROM wording LEFT JOIN guide ON guide = digest WHERE task = ?1";
        let (instructions, guide, has_files, form): (String, Option<String>, bool, Option<String>) =
            self.connection.query_row(query, [id], |row| row.try_into())?;
        entry.task.instructions = instructions;
        entry.task.guide = guide.unwrap_or_default();
        entry.task.files = has_files.then(|| self.files(Files::Given, id)).transpose()?;
        entry.task.form = form.and_then(|form| serde_json::from_str(&form).ok());
        Ok(entry)
    }

    fn files(&self, files: Files, id: &str) -> Result<Changes, Error> {
        let mut changes = Changes::default();
        let query = format!("SELECT path, content FROM {} WHERE task = ?1", files.table());
        for row in self.connection.prepare_cached(&query)?.query_map([id], |row| row.try_into())? {
            let (path, content): (String, Option<Vec<u8>>) = row?;
            changes.set(&path, content);
        }
        Ok(changes)
    }

    fn replace_files(&self, files: Files, id: &str, changes: &Changes) -> Result<(), Error> {
        self.execute(&format!("DELETE FROM {} WHERE task = ?1", files.table()), [id])?;
        let insert = format!("INSERT INTO {} VALUES (?1, ?2, ?3)", files.table());
        changes.iter().try_for_each(|(path, content)| self.execute(&insert, params![id, path, content]).map(drop))
    }

    /// The hash of each file that the task's folder began with; `None` before the folder is made.
    pub(crate) fn seeded(&self, id: &str) -> Result<Option<BTreeMap<String, String>>, Error> {
        let is_seeded = self.connection.query_row("SELECT 1 FROM task WHERE id = ?1 AND is_seeded", [id], |_| Ok(()));
        if is_seeded.optional()?.is_none() {
            return Ok(None);
        }
        let mut query = self.connection.prepare_cached("SELECT path, digest FROM seeded WHERE task = ?1")?;
        Ok(Some(query.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?))
    }

    /// `None` says that the folder is not to be relied on.
    pub(crate) fn record_seeded(&self, id: &str, digests: Option<&BTreeMap<String, String>>) -> Result<(), Error> {
        self.write(|| {
            self.execute("DELETE FROM seeded WHERE task = ?1", [id])?;
            for (path, digest) in digests.into_iter().flatten() {
                self.execute("INSERT INTO seeded VALUES (?1, ?2, ?3)", [id, path, digest])?;
            }
            self.execute("UPDATE task SET is_seeded = ?2 WHERE id = ?1", params![id, digests.is_some()]).map(drop)
        })
    }

    fn read_entry(&self, row: &Row) -> rusqlite::Result<Entry> {
        let standing: String = row.get("standing")?;
        let standing = Standing::ALL.into_iter().find(|known| known.name() == standing).unwrap_or(Standing::Withdrawn);
        let expires_at = row.get::<_, Option<f64>>("lease_seconds")?.zip(row.get::<_, Option<f64>>("renewed_at")?);
        let expires_at = expires_at.map(|(seconds, renewed_at)| renewed_at + seconds);
        let lease = row.get::<_, Option<String>>("holder")?.map(|holder| Lease { holder, expires_at });
        let reported = row.get::<_, Option<String>>("usage")?.and_then(|usage| serde_json::from_str(&usage).ok());
        let (prompt_tokens, answer_tokens) = (row.get("estimated_prompt")?, row.get("estimated_answer")?);
        Ok(Entry {
            task: Task {
                id: row.get("id")?,
                kind: row.get("kind")?,
                subject: row.get("subject")?,
                title: row.get("title")?,
                ..Task::default()
            },
            standing,
            rejections: row.get("rejections")?,
            feedback: row.get("feedback")?,
            stopped: row.get("stopped")?,
            lease: lease.filter(|lease| standing == Standing::Waiting && lease.is_live(&self.work_folder)),
            effort: Effort {
                attempts: row.get("attempts")?,
                tries: row.get("tries")?,
                posted_at: row.get("posted_at")?,
                started_at: row.get("started_at")?,
                accepted_at: row.get("accepted_at")?,
                gate_seconds: row.get("gate_seconds")?,
                usage: reported.unwrap_or(Usage { prompt_tokens, answer_tokens, estimated: true, ..Usage::default() }),
            },
        })
    }
}
