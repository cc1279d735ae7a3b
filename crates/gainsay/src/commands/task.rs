//! `gainsay task`.

use std::path::PathBuf;

use gainsay_finding::{Exit, Results};
use gainsay_repo::Repository;
use gainsay_tasks::{Entry, Judgement, MOST_ATTEMPTS, Queue};
use serde_json::json;

use crate::analyses::{Gates, Mode, poster};
use crate::output::Output;
use crate::pipeline::survey;
use crate::program;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gainsay task next")]
pub(crate) struct Arguments {
    /// The repository, or any folder in it
    #[arg(long, global = true, value_name = "PATH", default_value = ".")]
    repo: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the oldest task that waits, with all that is needed to answer it
    Next,
    /// Print one task
    Show { id: String },
    /// Judge the answer as it stands, without using an attempt; exits with 1 if it would be rejected
    Try { id: String },
    /// Hand the answer in; exits with 1 if it is rejected
    Submit { id: String },
    /// List all tasks
    List,
}

pub(crate) fn run(arguments: Arguments, output: &Output) -> anyhow::Result<Exit> {
    let repository = Repository::enclosing(&arguments.repo)?;
    let queue = Queue::open(&repository)?;
    let gates = Gates { repository: &repository };
    if let Command::Try { id } | Command::Submit { id } = &arguments.command {
        output.progress(&format!(
            "{id}: judging the answer, which may run the project's tests and hundreds of schedules"
        ));
    }
    match arguments.command {
        Command::Next => match queue.waiting()?.first() {
            Some(entry) => show(&queue, entry, output)?,
            None => output
                .result(&json!({"task": null}), || format!("No task waits in {}.", repository.root().display()))?,
        },
        Command::Show { id } => show(&queue, &queue.entry(&id)?, output)?,
        Command::List => list(&queue.entries()?, output)?,
        Command::Try { id } => match queue.try_answer(&id, &gates)? {
            Judgement::Rejected { feedback } => return rejected("This would be rejected", &feedback, output),
            Judgement::Accepted { summary, .. } => {
                let text = format!(
                    "This would be accepted.\n\n{summary}\n\nHand it in: {} task submit {id}",
                    program::anywhere()
                );
                output.result(&json!({"accepted": true, "summary": summary}), || text)?;
            }
        },
        Command::Submit { id } => match queue.submit(&id, &gates)? {
            Judgement::Rejected { feedback } => {
                let left = MOST_ATTEMPTS.saturating_sub(queue.entry(&id)?.rejections);
                return rejected(&format!("Rejected, with {left} attempts left"), &feedback, output);
            }
            Judgement::Accepted { summary, .. } => {
                let task = queue.entry(&id)?.task;
                let surveyed = || survey(&repository, &[poster(&task)], Mode::Run, output);
                let results = poster(&task).has_consequences(&task).then(surveyed).transpose()?;
                accepted(&summary, results, queue.waiting()?.is_empty(), &repository, output)?;
            }
        },
    }
    Ok(Exit::Clean)
}

fn show(queue: &Queue, entry: &Entry, output: &Output) -> anyhow::Result<()> {
    let brief = queue.brief(&entry.task.id, &program::anywhere())?;
    output.result(&json!({"task": entry, "folder": queue.copy(&entry.task.id)?, "brief": brief}), || brief.clone())
}

fn list(entries: &[Entry], output: &Output) -> anyhow::Result<()> {
    let line = |entry: &Entry| {
        format!(
            "{:14} {:9} {:2} rejected  {}\n",
            entry.task.id,
            entry.standing.name(),
            entry.rejections,
            entry.task.title
        )
    };
    output.result(&json!({"tasks": entries}), || match entries {
        [] => "There are no tasks. `gainsay run` posts them.".to_owned(),
        _ => entries.iter().map(line).collect(),
    })
}

fn rejected(heading: &str, feedback: &str, output: &Output) -> anyhow::Result<Exit> {
    output.result(&json!({"accepted": false, "feedback": feedback}), || format!("{heading}:\n\n{feedback}"))?;
    Ok(Exit::Failed)
}

fn accepted(
    summary: &str,
    results: Option<Results>,
    is_last: bool,
    repository: &Repository,
    output: &Output,
) -> anyhow::Result<()> {
    let (program, path) = (program::anywhere(), program::repository_argument("", repository.root()));
    let next = match is_last {
        true => format!("No task waits. For the findings in full: {program} check{path}"),
        false => format!("Go on with: {program} task next"),
    };
    let overview = results.as_ref().map_or_else(|| format!("{summary}\n"), gainsay_report::terminal::overview);
    let document = json!({"accepted": true, "summary": summary, "results": results});
    output.result(&document, || format!("Accepted.\n\n{overview}\n{next}"))
}
