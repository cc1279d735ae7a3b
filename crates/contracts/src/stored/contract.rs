//! One function's contract.

use std::path::Path;

use gainsay_evidence::Citation;
use gainsay_repo::{Version, digest, parse_toml};
use serde::{Deserialize, Serialize};

use super::{text_of, to_toml};
use crate::error::Result;

/// The first line holds a hash of the rest. Where that no longer fits, a person has been at work.
const SEAL: &str = "# Edit freely: gainsay never replaces a contract that was changed. Seal: ";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clause {
    pub(crate) says: String,
    /// Only where it means exactly what the clause says.
    pub(crate) formula: Option<String>,
    pub(crate) file: Option<String>,
    pub(crate) quote: Option<String>,
}

impl Clause {
    pub(crate) fn citation(&self) -> Option<Citation> {
        Some(Citation {
            file: self.file.clone(),
            commit: None,
            pack: None,
            ticket: None,
            symbol: None,
            quote: self.quote.clone()?,
        })
    }
}

/// What one caller passes, and what it needs in return.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    #[serde(default)]
    pub(crate) function: String,
    /// Why what the caller passes or needs cannot be squared with what the callee says of itself.
    pub(crate) clash: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gives: Vec<Clause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) expects: Vec<Clause>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contract {
    pub(crate) version: Version<1>,
    #[serde(default)]
    pub(crate) function: String,
    /// A hash of all that its author was shown.
    #[serde(default)]
    pub(crate) inputs: String,
    /// What the function itself asks for, in its docs, types and asserts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) requires: Vec<Clause>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) ensures: Vec<Clause>,
    #[serde(default, rename = "caller", skip_serializing_if = "Vec::is_empty")]
    pub(crate) callers: Vec<Expectation>,
    #[serde(skip)]
    pub(crate) is_edited: bool,
}

impl Contract {
    pub(crate) fn path(stem: &str) -> String {
        format!("{stem}.contract.toml")
    }

    pub(crate) fn read(root: &Path, stem: &str) -> Result<Option<Self>> {
        let path = Self::path(stem);
        let Some(text) = text_of(root, &path)? else { return Ok(None) };
        let is_sealed = text.split_once('\n').is_some_and(|(first, rest)| first == seal(rest));
        Ok(Some(Self { is_edited: !is_sealed, ..parse_toml(&text, &path)? }))
    }

    pub(crate) fn to_text(&self) -> Result<String> {
        let text = to_toml(self)?;
        Ok(format!("{}\n{text}", seal(&text)))
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        let of_callers = self.callers.iter().flat_map(|caller| caller.gives.iter().chain(&caller.expects));
        self.requires.iter().chain(&self.ensures).chain(of_callers)
    }

    pub(crate) fn of_caller(&self, id: &str) -> Option<&Expectation> {
        self.callers.iter().find(|caller| caller.function == id)
    }

    /// Changes with what the contract means, and not with what it was written from.
    pub(crate) fn meaning(&self) -> String {
        self.meaning_with(self.callers.iter())
    }

    /// The same, without what other callers expect.
    pub(crate) fn meaning_for(&self, caller: &str) -> String {
        self.meaning_with(self.of_caller(caller).into_iter())
    }

    fn meaning_with<'a>(&self, callers: impl Iterator<Item = &'a Expectation>) -> String {
        let part = |clauses: &[Clause]| {
            digest(clauses.iter().flat_map(|clause| [&clause.says, clause.formula.as_deref().unwrap_or_default()]))
        };
        let callers = callers.flat_map(|caller| [caller.function.clone(), part(&caller.gives), part(&caller.expects)]);
        digest([part(&self.requires), part(&self.ensures)].into_iter().chain(callers))
    }
}

fn seal(text: &str) -> String {
    format!("{SEAL}{}", &digest([text])[..8])
}
