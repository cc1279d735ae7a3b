//! What a model concluded about one function.

use std::path::Path;

use gainsay_repo::{Version, parse_toml};
use serde::{Deserialize, Serialize};

use super::text_of;
use crate::error::Result;

/// An obligation that does not follow, with the input that shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    /// The code at fault, as it stands in the function.
    pub(crate) at: String,
    /// The label of the clause that is broken, such as `Q2`.
    pub(crate) breaks: Option<String>,
    pub(crate) input: String,
    /// What happens, and what should.
    pub(crate) why: String,
}

/// With one for each loop, the solver may be able to prove the function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Invariant {
    /// Counts the function's loops from 1.
    #[serde(rename = "loop")]
    pub(crate) ordinal: usize,
    pub(crate) formula: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reasoning {
    pub(crate) version: Version<1>,
    pub(crate) function: String,
    /// A hash of all that the model was shown.
    pub(crate) inputs: String,
    /// The condition that holds after each block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) argument: Vec<String>,
    /// Why the model could not decide.
    pub(crate) undecided: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) invariants: Vec<Invariant>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) fails: Vec<Failure>,
}

impl Reasoning {
    pub(crate) fn path(stem: &str) -> String {
        format!("{stem}.reasoning.toml")
    }

    pub(crate) fn read(root: &Path, stem: &str) -> Result<Option<Self>> {
        let path = Self::path(stem);
        Ok(text_of(root, &path)?.map(|text| parse_toml(&text, &path)).transpose()?)
    }
}
