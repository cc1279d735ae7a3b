//! A coding agent's command line as a back end: it reads a task on standard input and edits the current folder.

mod events;
mod hidden;
mod process;
mod relay;
mod table;

use std::path::{Path, PathBuf};

use gainsay_repo::AtPath;
use gainsay_tasks::{Usage, estimate_tokens};

use self::events::Tally;
pub(crate) use self::events::{AGENT_PROMPT_TOKENS, sum};
use self::process::Turn;
pub use self::relay::{Relay, Request};
pub(crate) use self::table::Entry as UserEntry;
pub use self::table::agent_programs;
use crate::assignment::{Assignment, Outcome};
use crate::{Error, Settings};

pub(crate) struct Agent {
    entry: table::Entry,
    writable: Vec<PathBuf>,
}

impl Agent {
    pub(crate) fn named(name: &str, writable: &[PathBuf], settings: &Settings) -> Result<Self, Error> {
        let entry = table::Entry::named(name, settings)?;
        Ok(Self { writable: [&entry.writable(), writable].concat(), entry })
    }

    /// Whether its output says nothing of usage.
    pub(crate) fn is_silent(&self) -> bool {
        self.entry.format.is_none()
    }

    pub(crate) fn require_ready(&self) -> Result<(), Error> {
        let program = &self.entry.command[0];
        let path = std::env::var_os("PATH").unwrap_or_default();
        if !std::env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
            return Err(Error::Setup(format!("the agent's program, `{program}`, is not on the PATH")));
        }
        // A confined agent cannot make the folders that it is allowed to write to.
        let is_file = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
        for folder in self.writable.iter().filter(|path| !path.exists() && !is_file(path)) {
            std::fs::create_dir_all(folder).at(folder)?;
        }
        Ok(())
    }

    /// Runs the agent, hands in what it leaves, and runs it again with the feedback.
    pub(crate) fn answer(&self, assignment: &mut Assignment) -> Result<Outcome, Error> {
        let new_tally =
            |assignment: &Assignment| self.entry.format.map(|format| Tally::new(format, assignment.price()));
        let mut tally = new_tally(assignment);
        let hidden = hidden::secrets_of(assignment.crew.repository.root())?;
        loop {
            let session =
                tally.as_ref().and_then(|tally| tally.session.clone()).filter(|_| !self.entry.resume.is_empty());
            let brief = self.brief(assignment)?;
            let prompt = match (&session, &assignment.feedback) {
                (Some(_), Some(feedback)) => {
                    format!("The answer was rejected. Mend it in the same folder.\n\n{feedback}\n")
                }
                _ => {
                    tally = new_tally(assignment);
                    brief
                }
            };
            if tally.is_none() {
                let usage = Usage { prompt_tokens: estimate_tokens(prompt.len()), estimated: true, ..Usage::default() };
                assignment.count(Usage { usd: assignment.price().of(&usage, 0), ..usage });
            }
            assignment.note("prompt", prompt.as_str())?;
            let turn = Turn {
                agent: self,
                hidden: &hidden,
                prompt: &prompt,
                session: session.as_deref(),
                tally: tally.as_mut(),
            };
            if let Some(outcome) = turn.take(assignment)? {
                return Ok(outcome);
            }
            let Some(feedback) = assignment.submit()? else { return Ok(Outcome::Closed) };
            assignment.suffer(&feedback);
            if !assignment.is_waiting()? {
                return Ok(Outcome::Closed);
            }
            if let Some(outcome) = assignment.stall(0).or(assignment.must_stop().then_some(Outcome::Interrupted)) {
                return Ok(outcome);
            }
        }
    }

    fn brief(&self, assignment: &Assignment) -> Result<String, Error> {
        let brief = assignment.queue.brief(&assignment.task.id, assignment.crew.program)?;
        Ok(match assignment.feedback.as_ref().filter(|feedback| !brief.contains(feedback.as_str())) {
            Some(feedback) => format!("{brief}\n## What is wrong with the edits already in the folder\n\n{feedback}\n"),
            None => brief,
        })
    }
}
