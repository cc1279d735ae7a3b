use crate::Origin;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A trace or a mapping cannot be read.
    #[error("{origin}: {message}")]
    Input { origin: Origin, message: String },
    #[error("{0}")]
    Options(String),
    /// The model fails to evaluate, perhaps on the way to an event.
    #[error("{}{}", .origin.as_ref().map(|origin| format!("{origin}: ")).unwrap_or_default(), .error.rendered)]
    Model { origin: Option<Origin>, error: Box<gainsay_tla_check::Error> },
}

impl From<gainsay_tla_check::Error> for Error {
    fn from(error: gainsay_tla_check::Error) -> Self {
        Self::Model { origin: None, error: Box::new(error) }
    }
}

impl Error {
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Input { origin, .. } => Some(origin),
            Self::Model { origin, .. } => origin.as_ref(),
            Self::Options(_) => None,
        }
    }
}

/// A suggestion to append to a complaint about an unknown name.
pub(crate) fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    gainsay_tla_syntax::did_you_mean(name, known).map(|hint| format!("; {hint}")).unwrap_or_default()
}
