//! Tasks for agents, their gates and the journal.
//!
//! An analysis never calls a model. It posts a [`Task`]; somebody edits the task's folder; and a [`Gate`], which
//! is deterministic code, accepts or rejects the edits.

mod brief;
mod effort;
mod folder;
mod journal;
mod judging;
mod lease;
mod queue;
pub mod secrets;
mod task;
mod transcript;

pub use effort::{Effort, Usage, estimate_tokens};
pub use lease::{Holder, LEASE_TIME, Lease, Taken};
pub use queue::{BRIEF_FILE, Mark, Queue};
pub use task::{Entry, Form, Gate, Judgement, MOST_ATTEMPTS, Standing, Task};
pub use transcript::TRANSCRIPT_FILE;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Repository(#[from] gainsay_repo::Error),
    #[error("the journal in .gainsay/ cannot be used: {0}")]
    Journal(#[from] rusqlite::Error),
    #[error("the journal in .gainsay/ has format version {0}, which is newer than this gainsay")]
    NewerJournal(u32),
    #[error("there is no task `{0}`; `gainsay task list` shows those that exist")]
    NoSuchTask(String),
    #[error("the task `{id}` takes no answer: it is {}", standing.name())]
    Closed { id: String, standing: Standing },
    /// The gate could not do its job. That costs the answer no attempt.
    #[error("{0}")]
    Gate(Box<dyn std::error::Error + Send + Sync>),
}
