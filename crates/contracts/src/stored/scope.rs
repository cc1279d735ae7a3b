//! What the user asked to have analysed, and with what help.

use std::path::Path;

use gainsay_repo::{Changes, Repository, Version, is_inside, is_stored, parse_toml, read_text, settings};
use serde::{Deserialize, Serialize};

use super::{text_of, to_toml};
use crate::error::{Result, refuse};

const FILE: &str = "gainsay/contracts/scope.toml";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Contracts from the callers down, then Hoare-style reasoning.
    #[default]
    Hoare,
    /// One plain review of each function: the baseline.
    Direct,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    version: Version<1>,
    /// Files and folders. None stands for the whole repository.
    #[serde(default)]
    pub files: Vec<String>,
    /// Names or ids. None stands for every function of the files.
    #[serde(default)]
    pub functions: Vec<String>,
    #[serde(default)]
    pub reasoning: Method,
}

impl Scope {
    pub fn read(root: &Path) -> Result<Option<Self>> {
        Ok(text_of(root, FILE)?.map(|text| parse_toml(&text, FILE)).transpose()?)
    }

    pub(crate) fn store(&self, repository: &Repository) -> Result<()> {
        Ok(repository.store(&Changes::of(FILE, to_toml(self)?))?)
    }
}

/// The `[contracts]` section of `gainsay.toml`, which no answer can write.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// Files that say how the system should behave.
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    /// A command that reads an input and prints what the system should print for it.
    pub(crate) reference: Option<String>,
}

impl Settings {
    pub(crate) fn read(root: &Path) -> Result<Self> {
        Ok(settings(root, "contracts")?)
    }

    /// Each file of notes, with its text.
    pub(crate) fn read_notes(&self, root: &Path) -> Result<Vec<(String, String)>> {
        let read = |file: &String| {
            if !is_inside(file) || is_stored(file) || !root.join(file).is_file() {
                refuse!("gainsay.toml: `notes` names {file}, which is no file of the project outside gainsay/");
            }
            Ok((file.clone(), read_text(&root.join(file))?))
        };
        self.notes.iter().map(read).collect()
    }
}
