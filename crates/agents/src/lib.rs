//! Back ends that answer tasks, within a budget. None is ever used unless the user named it.
//!
//! A [`Crew`] gives each task to a [`Backend`]: a coding agent's command line, or a chat API. Either only edits the
//! task's folder, and the task's gate decides.

mod assignment;
mod backend;
mod budget;
mod chat;
mod cli;
mod crew;
mod estimate;
mod price;
mod settings;

pub use assignment::Event;
pub use backend::{Backend, Backends};
pub use budget::{Budget, Limit, Meter, Tokens};
pub use chat::{PROVIDERS, Provider};
pub use cli::{Relay, Request, agent_programs};
pub use crew::{Crew, Halt};
pub use estimate::Estimate;
pub use settings::Settings;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tasks(#[from] gainsay_tasks::Error),
    #[error(transparent)]
    Repository(#[from] gainsay_repo::Error),
    #[error(transparent)]
    Sandbox(#[from] gainsay_sandbox::Error),
    /// The back end is named or set up wrongly.
    #[error("{0}")]
    Setup(String),
    /// No task can be answered until the user acts, or the provider recovers.
    #[error("`{backend}` {what}; the task still waits\n{detail}")]
    Failed { backend: String, what: String, detail: String },
}
