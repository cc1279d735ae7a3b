//! Works out, from the stored files alone, what holds and which tasks are needed. So a killed run resumes by running.

use gainsay_evidence::Dossier;
use gainsay_finding::{Analysis, Place, Results, Unknown, Verdict};
use gainsay_repo::{Changes, Repository};
use gainsay_target::{Package, Scratch};
use gainsay_tasks::Task;

use crate::error::{Error, Result};
use crate::model::Model;
use crate::rules::project_tests::require_ready;
use crate::stored::incident::Incident;
use crate::stored::manifest::Manifest;
use crate::stored::model_names;
use crate::stored::plan::{PLAN, Plan, scenarios};
use crate::stored::records::Keep;
use crate::{Progress, check, merging, prompts, recorded, verdicts};

#[derive(Debug, Default)]
pub struct Survey {
    pub results: Results,
    pub tasks: Vec<Task>,
}

pub fn survey(repository: &Repository, keep: Keep, progress: Progress) -> Result<Survey, Error> {
    let root = repository.root();
    let (models, incidents, plan) = (model_names(root), Incident::ids(root), Plan::read(root)?);
    let mut survey = Survey::default();
    if plan.pending {
        progress("gathering evidence from the code, its docs and its history");
        survey.awaits("plan", "the risky scenarios have not been chosen yet", prompts::plan_task(repository)?);
    }
    for dismissal in &plan.dismissed {
        let place = Some(Place { file: dismissal.file.clone(), line: 1 });
        let what = format!("the plan gives it no model: {}", dismissal.reason);
        survey.results.unknowns.push(Unknown { analysis: Analysis::Models, what, place });
    }
    let mut unmodelled = scenarios(root)?;
    unmodelled.retain(|scenario| !models.contains(&scenario.name));
    for scenario in unmodelled.extract_if(.., |scenario| scenario.declined.is_some()) {
        let what = format!("the scenario {} has no model: {}", scenario.name, scenario.declined.unwrap_or_default());
        survey.results.unknowns.push(Unknown { analysis: Analysis::Models, what, place: None });
    }
    if models.is_empty() && incidents.is_empty() && unmodelled.is_empty() {
        return Ok(survey);
    }

    let mut scratch = Scratch::open(repository)?;
    for name in &models {
        let checked = match recorded::is_recorded(&scratch, name, &Changes::default()) {
            true => recorded::check(&mut scratch, name, keep, progress),
            false => {
                Model::target(&mut scratch, name).and_then(|mut target| check::check(&mut target, name, keep, progress))
            }
        };
        let checked = checked.or_else(|error| unusable(&scratch, name, error))?;
        survey.results.absorb(checked.results);
        survey.tasks.extend(checked.tasks);
    }
    merging::merge_same_causes(&mut survey.results);

    let manifests: Result<Vec<Manifest>> = models.iter().map(|name| Manifest::read(root, name)).collect();
    // A manifest that cannot be read may be the one that answers an incident, and is reported above.
    let is_answered = |id| manifests.as_ref().map_or(true, |all| all.iter().any(|it| it.incident.as_ref() == Some(id)));
    for id in incidents.iter().filter(|id| !is_answered(id)) {
        progress(&format!("incident {id}: setting the project up and running its tests"));
        let incident = Incident::read(scratch.root(), id)?;
        let task =
            once_ready(&mut scratch, incident.first_file(), |scratch| prompts::model_task(scratch, id, &incident))?;
        survey.awaits(&format!("incident {id}"), "it has no model yet", task);
    }
    for scenario in &unmodelled {
        progress(&format!("scenario {}: setting the project up and running its tests", scenario.name));
        let task = once_ready(&mut scratch, &scenario.files[0], |scratch| prompts::scenario_task(scratch, scenario))?;
        survey.awaits(&format!("scenario {}", scenario.name), "it has no model yet", task);
    }
    Ok(survey)
}

/// Whether there is any model, incident or plan.
pub fn has_begun(repository: &Repository) -> bool {
    let root = repository.root();
    !model_names(root).is_empty() || !Incident::ids(root).is_empty() || root.join(PLAN).exists()
}

/// Whether any code suggests that the order of events matters.
pub fn has_risks(repository: &Repository) -> Result<bool, Error> {
    Ok(!Dossier::gather(repository.root())?.files.is_empty())
}

impl Survey {
    fn awaits(&mut self, name: &str, why: &str, task: Task) {
        let detail = format!("{why}; see task {}", task.id);
        self.results.checks.push(verdicts::check(name.to_owned(), Verdict::Incomplete, detail));
        self.tasks.extend(Some(task).filter(|task| !self.tasks.iter().any(|known| known.id == task.id)));
    }
}

/// One model's trouble does not hide what the others find.
pub(crate) fn unusable(scratch: &Scratch, name: &str, error: Error) -> Result<Survey> {
    let task = match (&error, Manifest::read(scratch.root(), name)) {
        _ if error.is_gainsays() => return Err(error),
        (Error::Repository(_), Ok(_)) => None,
        (Error::Target(_), Ok(manifest)) => Some(prompts::setup_task(scratch, &manifest.covers[0], &error)?),
        _ => Some(prompts::update_task(scratch, name, &error.to_string())?),
    };
    let checks = vec![verdicts::check(name.to_owned(), Verdict::Error, error.to_string())];
    Ok(Survey { results: Results { checks, ..Results::default() }, tasks: task.into_iter().collect() })
}

/// A model is of no use until the project's own tests can vouch for a fix. `file` is any file of the package.
fn once_ready(scratch: &mut Scratch, file: &str, task: impl FnOnce(&Scratch) -> Result<Task>) -> Result<Task> {
    let package = Package::holding(scratch.root(), file)?;
    match Error::unless_gainsays(require_ready(scratch, package))? {
        Ok(_) => task(scratch),
        Err(error) => prompts::setup_task(scratch, file, &error),
    }
}
