//! Limits on what a command and its descendants use together.

use std::fmt;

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
