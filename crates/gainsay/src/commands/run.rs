//! `gainsay run`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use gainsay_agents::CommandAgent;
use gainsay_finding::{Analysis, Exit, Results};
use gainsay_repo::Repository;
use gainsay_tasks::{Judgement, Queue};

use crate::analyses::{Gates, Mode, Request, contracts, models};
use crate::output::Output;
use crate::pipeline::{Scope, survey};
use crate::program;

/// Each answer can lead to a new task, so a run that is going nowhere needs an end.
const MOST_TASKS: usize = 30;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gainsay run --symptom \"Items sometimes lose an attribute.\" --files store.py")]
pub(crate) struct Arguments {
    #[command(flatten)]
    scope: Scope,
    /// What went wrong, in your own words
    #[arg(long, value_name = "TEXT")]
    symptom: Option<String>,
    /// The files that you suspect
    #[arg(long, value_name = "FILE", num_args = 1..)]
    files: Vec<PathBuf>,
    /// A shell command that answers a task: it reads it on standard input and edits the current folder
    #[arg(long, value_name = "COMMAND")]
    agent: Option<String>,
    /// Stop the agent after this long
    #[arg(long, value_name = "DURATION", default_value = "2h", value_parser = humantime::parse_duration)]
    budget_time: Duration,
    /// Open the tasks that ran out of attempts again
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    models: models::Flags,
    #[command(flatten)]
    contracts: contracts::Flags,
}

pub(crate) fn run(arguments: Arguments, output: &Output) -> anyhow::Result<Exit> {
    let repository = Repository::open(&arguments.scope.path)?;
    let scope = &arguments.scope;
    if arguments.symptom.is_some() && !scope.has(Analysis::Models) {
        bail!("--symptom is for the `models` analysis, which --only leaves out");
    }
    if !arguments.files.is_empty() && scope.analysers().is_empty() {
        bail!("--files is for the `models` and `contracts` analyses, which --only leaves out");
    }
    let files = arguments.files.iter().map(|file| within(&repository, file)).collect::<anyhow::Result<Vec<_>>>()?;
    let is_first_run = !repository.root().join("gainsay").exists();
    let request = |analysis| Request {
        symptom: arguments.symptom.as_deref(),
        files: &files,
        is_named: scope.names(analysis),
        is_first_run,
    };
    if scope.has(Analysis::Models) {
        arguments.models.record(&repository, &request(Analysis::Models))?;
    }
    if scope.has(Analysis::Contracts) {
        arguments.contracts.record(&repository, &request(Analysis::Contracts))?;
    }
    let results =
        if scope.analysers().is_empty() { Results::default() } else { answer_tasks(&repository, &arguments, output)? };
    arguments.scope.conclude(&repository, results, output)
}

/// Takes a path that is relative to the repository, or else to the current folder.
fn within(repository: &Repository, file: &Path) -> anyhow::Result<String> {
    let root = repository.root();
    let found = root.join(file).canonicalize().or_else(|_| file.canonicalize()).ok();
    let relative = found.as_ref().and_then(|found| found.strip_prefix(root).ok()?.to_str());
    Ok(relative.with_context(|| format!("--files: {} is not in {}", file.display(), root.display()))?.to_owned())
}

fn answer_tasks(repository: &Repository, arguments: &Arguments, output: &Output) -> anyhow::Result<Results> {
    let deadline = Instant::now().checked_add(arguments.budget_time).context("--budget-time is too long")?;
    let agent = arguments.agent.clone().map(|command| CommandAgent { command, program: program::anywhere(), deadline });
    let queue = Queue::open(repository)?;
    if arguments.retry {
        queue.reopen_abandoned()?;
    }
    let mut asked = HashSet::new();
    'survey: loop {
        let results = survey(repository, &arguments.scope.analysers(), Mode::Run, output)?;
        for task in &results.tasks {
            if queue.recall(&task.id)? {
                output.progress(&format!("{}: using the answer that was accepted before", task.id));
                continue 'survey;
            }
        }
        let next = results.tasks.iter().find(|task| !asked.contains(&task.id));
        let Some((agent, task)) = agent.as_ref().zip(next) else { return Ok(results) };
        if !agent.has_time() || asked.len() == MOST_TASKS {
            output
                .progress(&format!("stopping: the agent has had its time, or {MOST_TASKS} tasks; run again to go on"));
            return Ok(results);
        }
        output.progress(&format!("{}: asking the agent. {}", task.id, task.title));
        asked.insert(task.id.clone());
        agent.answer(&queue, &task.id, &Gates { repository }, &|judgement| match judgement {
            Judgement::Accepted { .. } => output.progress(&format!("{}: accepted", task.id)),
            Judgement::Rejected { feedback } => {
                output.progress(&format!("{}: rejected. {}", task.id, feedback.lines().next().unwrap_or_default()));
            }
        })?;
    }
}
