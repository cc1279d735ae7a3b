//! `gainsay/plan.toml` and `[models]` in `gainsay.toml`: the risky scenarios, each of which gets a model.

use std::path::Path;

use gainsay_evidence::Citation;
use gainsay_repo::{Changes, Repository, Version, read_text};
use serde::Deserialize;

use crate::error::{Error, Result, refuse};

pub(crate) const PLAN: &str = "gainsay/plan.toml";
const PENDING: &str = "pending = true\n";

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    version: Version<1>,
    /// Whether an agent is still to add scenarios.
    #[serde(default)]
    pub(crate) pending: bool,
    #[serde(default, rename = "scenario")]
    pub(crate) scenarios: Vec<Scenario>,
    #[serde(default)]
    pub(crate) dismissed: Vec<Dismissal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scenario {
    /// Also the name of its model.
    pub(crate) name: String,
    pub(crate) says: String,
    pub(crate) files: Vec<String>,
    /// Why a bug is likely here.
    #[serde(default)]
    pub(crate) risk: String,
    /// Why it has no model. Every report repeats it.
    pub(crate) declined: Option<String>,
    #[serde(default, rename = "requirement")]
    pub(crate) requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Requirement {
    /// Also the name of its property.
    pub(crate) name: String,
    pub(crate) level: Level,
    pub(crate) says: String,
    #[serde(default)]
    pub(crate) sources: Vec<Citation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    /// What users rely on.
    Protocol,
    /// What the code relies on.
    Implementation,
}

/// A highly ranked file that needs no model.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dismissal {
    pub(crate) file: String,
    pub(crate) reason: String,
}

/// What the user says in `gainsay.toml`.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    pub(crate) guidance: String,
    pub(crate) most_scenarios: usize,
    #[serde(rename = "scenario")]
    pub(crate) scenarios: Vec<Scenario>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { guidance: String::new(), most_scenarios: 4, scenarios: Vec::new() }
    }
}

impl Settings {
    pub(crate) fn read(root: &Path) -> Result<Self> {
        Ok(gainsay_repo::settings(root, "models")?)
    }
}

impl Plan {
    /// Empty if there is no such file.
    pub(crate) fn read(root: &Path) -> Result<Self> {
        if root.join(PLAN).exists() { super::read(root, PLAN) } else { Ok(Self::default()) }
    }
}

/// The user's, then the plan's.
pub(crate) fn scenarios(root: &Path) -> Result<Vec<Scenario>> {
    let all = [Settings::read(root)?.scenarios, Plan::read(root)?.scenarios].concat();
    for (at, scenario) in all.iter().enumerate() {
        let name = &scenario.name;
        if !super::is_model_name(name) {
            refuse!("name a scenario with letters, digits and hyphens, not {name:?}");
        }
        if all[..at].iter().any(|earlier| earlier.name == *name) {
            refuse!("two scenarios, in gainsay.toml or {PLAN}, are named {name}");
        }
        if scenario.files.is_empty() {
            refuse!("the scenario {name} must name its `files`");
        }
    }
    Ok(all)
}

/// Asks for a plan, or for more scenarios in the one that there is.
pub fn request_plan(repository: &Repository) -> Result<(), Error> {
    let root = repository.root();
    if Plan::read(root)?.pending {
        return Ok(());
    }
    let text = read_text(&root.join(PLAN)).unwrap_or_else(|_| "version = 1\n".to_owned());
    let kept: String = text.split_inclusive('\n').filter(|line| !line.starts_with("pending")).collect();
    Ok(repository.store(&Changes::of(PLAN, format!("{PENDING}{kept}")))?)
}
