#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An answer or a stored file breaks a rule. The text says what to change.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Target(#[from] gainsay_target::Error),
    #[error(transparent)]
    Sandbox(#[from] gainsay_sandbox::Error),
    #[error(transparent)]
    Repository(#[from] gainsay_repo::Error),
    #[error("a built-in prompt is broken: {0}")]
    Prompt(#[from] minijinja::Error),
}

impl Error {
    /// Whether the machine or gainsay is at fault, so that no better answer would help.
    pub(crate) fn is_gainsays(&self) -> bool {
        use gainsay_target::Error as Target;
        match self {
            Self::Repository(cause) | Self::Target(Target::Repository(cause)) => {
                matches!(cause, gainsay_repo::Error::Io { .. })
            }
            Self::Prompt(_) | Self::Sandbox(_) | Self::Target(Target::Sandbox(_)) => true,
            Self::Refused(_) | Self::Target(_) => false,
        }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Refused(format!($($message)*))) };
}
pub(crate) use refuse;
