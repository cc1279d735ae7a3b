//! Runs the analyses on a repository, and posts the tasks that they ask for.

use std::path::PathBuf;

use gainsay_finding::{Analysis, Check, Exit, Results, Unknown, Verdict, WaitingTask};
use gainsay_repo::{Repository, WORK_FOLDER};
use gainsay_tasks::{Entry, MOST_ATTEMPTS, Queue, Standing, Task};

use crate::analyses::{self, Analyser, Mode, poster};
use crate::output::Output;
use crate::program;

/// The arguments that `run` and `check` share.
#[derive(clap::Args)]
pub(crate) struct Scope {
    /// The repository
    #[arg(default_value = ".")]
    pub(crate) path: PathBuf,
    /// Run only these analyses
    #[arg(long, value_name = "ANALYSES", value_delimiter = ',')]
    only: Vec<Choice>,
    /// Fail on advice, suspected findings and whatever could not be checked
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Choice {
    Models,
    Contracts,
    Services,
}

impl Scope {
    pub(crate) fn has(&self, analysis: Analysis) -> bool {
        self.only.is_empty() || self.names(analysis)
    }

    pub(crate) fn names(&self, analysis: Analysis) -> bool {
        self.only.contains(&match analysis {
            Analysis::Models => Choice::Models,
            Analysis::Contracts => Choice::Contracts,
            Analysis::Services => Choice::Services,
        })
    }

    pub(crate) fn analysers(&self) -> Vec<&'static dyn Analyser> {
        analyses::ALL.into_iter().filter(|analyser| self.has(analyser.analysis())).collect()
    }

    /// Adds the analyses that need no agent to `results`, and prints them all.
    pub(crate) fn conclude(
        &self,
        repository: &Repository,
        mut results: Results,
        output: &Output,
    ) -> anyhow::Result<Exit> {
        if self.has(Analysis::Services) {
            results.absorb(gainsay_services::check(repository.root())?);
        }
        if results.checks.is_empty() {
            let what = "there are no models in gainsay/, and no system of services was found. To get a model, describe a \
                        problem: gainsay run --symptom \"what went wrong\" --files FILE...";
            results.unknowns.push(Unknown { analysis: Analysis::Models, what: what.to_owned(), place: None });
        }
        let exit = output.results(&results, self.strict)?;
        if !results.tasks.is_empty() {
            output.progress(&how_to_answer(repository));
        }
        Ok(exit)
    }
}

fn how_to_answer(repository: &Repository) -> String {
    let program = program::here();
    let [flag, path] = ["--repo ", ""].map(|prefix| program::repository_argument(prefix, repository.root()));
    format!(
        "\nTo get the tasks answered, tell your coding agent:\n    Run `{program} task next{flag}` and do what it says, until no task waits.\n\
         Or name a command that reads a task on standard input and edits the current folder:\n    {program} run{path} --agent COMMAND"
    )
}

/// Runs `analysers`, and makes the tasks that they need the ones of theirs that wait.
pub(crate) fn survey(
    repository: &Repository,
    analysers: &[&dyn Analyser],
    mode: Mode,
    output: &Output,
) -> anyhow::Result<Results> {
    let (mut results, mut needed) = (Results::default(), Vec::new());
    for analyser in analysers {
        let (found, tasks) = analyser.survey(repository, mode, output)?;
        results.absorb(found);
        needed.extend(tasks);
    }
    // An analysis writes its commands for the repository's root, and the user may be elsewhere.
    let [git_folder, path] = ["-C ", ""].map(|prefix| program::repository_argument(prefix, repository.root()));
    for finding in &mut results.findings {
        finding.apply = finding.apply.as_ref().map(|command| command.replacen("git", &format!("git{git_folder}"), 1));
        finding.replay = finding.replay.as_ref().map(|_| format!("{} replay {}{path}", program::here(), finding.id));
    }
    if analysers.is_empty() || (needed.is_empty() && !repository.root().join(WORK_FOLDER).exists()) {
        return Ok(results);
    }
    let queue = Queue::open(repository)?;
    let is_surveyed = |task: &Task| analysers.iter().any(|analyser| analyser.analysis() == poster(task).analysis());
    let others = queue.waiting()?.into_iter().map(|entry| entry.task).filter(|task| !is_surveyed(task));
    queue.post(&others.chain(needed.iter().cloned()).collect::<Vec<_>>())?;
    // In the journal's order, which is that of `task next`.
    for Entry { task, standing, .. } in queue.entries()?.into_iter().filter(|entry| is_surveyed(&entry.task)) {
        if standing == Standing::Waiting {
            results.tasks.push(WaitingTask { id: task.id, title: task.title });
        } else if needed.iter().any(|needed| needed.id == task.id) {
            let detail =
                format!("abandoned after {MOST_ATTEMPTS} rejected answers; `gainsay run --retry` opens it again");
            let (analysis, name) = (poster(&task).analysis(), format!("task {}", task.id));
            results.checks.push(Check { analysis, name, verdict: Verdict::Incomplete, detail });
        }
    }
    Ok(results)
}
