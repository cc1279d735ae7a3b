//! Runs commands that gainsay did not write, under limits.
//!
//! Every command gets a cleared environment, a time limit and bounded output. Nothing that it started outlives it, even
//! when gainsay itself is killed. [`Command::writable`] confines its writes, and [`Command::enclosed`] all else.

mod capture;
mod command;
mod enclosure;
mod family;
mod limits;
mod process;
mod support;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod system;
mod temporary;
mod toolchains;

pub use command::Command;
pub use enclosure::{Enclosure, Network};
pub use limits::{Limit, Limits};
pub use process::{Ending, Finished, Process};
pub use support::{Support, configure, support, warn_once};
pub use temporary::{TempFolder, remove_tree};

#[derive(Debug, thiserror::Error)]
#[error("cannot run `{program}`: {cause}")]
pub struct Error {
    pub program: String,
    pub cause: std::io::Error,
}

impl Error {
    pub fn is_missing_program(&self) -> bool {
        self.cause.kind() == std::io::ErrorKind::NotFound
    }
}
