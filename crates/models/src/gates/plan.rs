//! Accepts scenarios whose requirements are cited, and which leave no highly ranked file unaccounted for.

use gainsay_evidence::Dossier;
use gainsay_repo::{Changes, is_inside, is_stored};
use gainsay_target::Scratch;

use super::{Accepted, lay_only};
use crate::error::{Error, Result, refuse};
use crate::model::library;
use crate::stored::model_names;
use crate::stored::plan::{Level, PLAN, Plan, Scenario, Settings, scenarios};

/// So many of the files at the top of the ranking must be in a scenario, or dismissed with a reason.
pub(crate) const ACCOUNTED_FOR: usize = 5;

pub(super) fn accept(scratch: &mut Scratch, answer: &Changes) -> Result<Accepted> {
    let (before, settings) = (Plan::read(scratch.root())?, Settings::read(scratch.root())?);
    let store = lay_only(scratch, answer, PLAN)?;
    let (plan, all) = (Plan::read(scratch.root())?, scenarios(scratch.root())?);
    if plan.pending {
        refuse!("{PLAN}: remove `pending = true`");
    }
    if let Some(scenario) = before.scenarios.iter().find(|scenario| !plan.scenarios.contains(scenario)) {
        refuse!("{PLAN}: the scenario {} is locked, and must stay as it is", scenario.name);
    }
    let new: Vec<&Scenario> = plan.scenarios.iter().filter(|scenario| !before.scenarios.contains(scenario)).collect();
    if new.len() > settings.most_scenarios {
        refuse!("{PLAN}: add at most {} scenarios; keep the riskiest", settings.most_scenarios);
    }
    new.iter().try_for_each(|scenario| require_sound(scratch, scenario))?;
    for file in Dossier::gather(scratch.repository().root())?.files.iter().take(ACCOUNTED_FOR) {
        let is_dismissed = plan.dismissed.iter().any(|it| it.file == file.path && !it.reason.trim().is_empty());
        if !is_dismissed && !all.iter().any(|scenario| scenario.files.contains(&file.path)) {
            refuse!("{PLAN}: {} ranks high, so put it in a scenario, or say under [[dismissed]] why not", file.path);
        }
    }
    Ok(Accepted { summary: format!("Each of the {} new scenarios gets a task for its model.", new.len()), store })
}

/// An answer to a scenario's task that gives the scenario up, with a reason.
pub(super) fn accept_decline(scratch: &mut Scratch, name: &str, answer: &Changes) -> Result<Accepted> {
    let mut expected = Plan::read(scratch.root())?;
    let store = lay_only(scratch, answer, PLAN)?;
    let plan = Plan::read(scratch.root())?;
    let reason = plan.scenarios.iter().find(|scenario| scenario.name == name).and_then(|it| it.declined.clone());
    expected.scenarios.iter_mut().filter(|scenario| scenario.name == name).for_each(|it| it.declined = reason.clone());
    if reason.is_none_or(|reason| reason.trim().is_empty()) || plan != expected {
        refuse!("in {PLAN} this task may only add `declined = \"the reason\"` to the scenario {name}");
    }
    Ok(Accepted { summary: "Every report will list the scenario as not checked.".to_owned(), store })
}

fn require_sound(scratch: &Scratch, scenario: &Scenario) -> Result<()> {
    let name = &scenario.name;
    let is_source = |file: &&String| is_inside(file) && !is_stored(file) && scratch.root().join(file).is_file();
    if let Some(file) = scenario.files.iter().find(|file| !is_source(file)) {
        refuse!("{PLAN}: the scenario {name} names {file}, which is not a source file of the repository");
    }
    if model_names(scratch.root()).contains(name) {
        refuse!("{PLAN}: a model is named {name} already; give the scenario another name");
    }
    if scenario.says.trim().is_empty() || scenario.risk.trim().is_empty() || scenario.declined.is_some() {
        refuse!("{PLAN}: the scenario {name} needs `says` and `risk`, and cannot be `declined` yet");
    }
    if scenario.requirements.iter().all(|requirement| requirement.level != Level::Protocol) {
        refuse!("{PLAN}: the scenario {name} needs a requirement with level = \"protocol\": what its users rely on");
    }
    for requirement in &scenario.requirements {
        let property = &requirement.name;
        if !property.starts_with(|c: char| c.is_ascii_alphabetic())
            || !property.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            refuse!("{PLAN}: a requirement is named as a TLA+ definition is, such as NothingLost, not {property:?}");
        }
        let refusal = |missing| Error::Refused(format!("{PLAN}: the requirement {property} of {name}: {missing}"));
        library(scratch).support_all(&requirement.sources).map_err(refusal)?;
    }
    Ok(())
}
