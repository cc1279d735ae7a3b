#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The model, its driver or a fix breaks a rule. The text says what to change.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Driver(#[from] gainsay_driver::Error),
    #[error(transparent)]
    Target(#[from] gainsay_target::Error),
    #[error(transparent)]
    Repository(#[from] gainsay_repo::Error),
    #[error(transparent)]
    Evidence(#[from] gainsay_evidence::tickets::Error),
    #[error("a built-in prompt is broken: {0}")]
    Prompt(#[from] minijinja::Error),
}

impl Error {
    /// Whether the machine or gainsay is at fault, so that no better answer would help.
    pub(crate) fn is_gainsays(&self) -> bool {
        use gainsay_repo::Error::Io;
        use gainsay_target::Error::{Repository, Sandbox};
        matches!(self, Self::Prompt(_) | Self::Repository(Io { .. }) | Self::Target(Sandbox(_) | Repository(Io { .. })))
    }

    /// Passes gainsay's own errors up, and leaves those of the model or the project for the caller to weigh.
    pub(crate) fn unless_gainsays<T>(outcome: Result<T>) -> Result<Result<T>> {
        match outcome {
            Err(error) if error.is_gainsays() => Err(error),
            outcome => Ok(outcome),
        }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Refused(format!($($message)*))) };
}
pub(crate) use refuse;
