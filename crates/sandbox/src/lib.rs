//! Runs commands that gainsay did not write, under limits.
//!
//! A command gets a cleared environment, a time limit and bounded output. Nothing that it started outlives it, even
//! when gainsay itself is killed.

mod capture;
mod command;
mod confine;
mod family;
mod limits;
mod process;
mod temporary;

pub use command::Command;
pub use limits::Limit;
pub use process::{Ending, Finished, Process};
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
