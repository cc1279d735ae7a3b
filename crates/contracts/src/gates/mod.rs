//! The gate of each kind of task.

mod contract;
mod reasoning;
mod trigger;

use std::collections::BTreeMap;

use gainsay_repo::{Changes, Repository, decode_text, parse_toml};
use gainsay_tasks::{Gate, Judgement, Task};
use serde::de::DeserializeOwned;

use crate::briefs::{ANSWER, CONTRACT, DIRECT, REASON, TRIGGER};
use crate::error::{Result, refuse};
use crate::ticket::{Member, Ticket};

pub struct Gates<'a> {
    pub repository: &'a Repository,
}

struct Accepted {
    summary: String,
    store: Changes,
}

impl Gate for Gates<'_> {
    fn judge(&self, task: &Task, answer: &Changes) -> Result<Judgement, gainsay_tasks::Error> {
        match self.accept(task, answer) {
            Ok(Accepted { summary, store }) => Ok(Judgement::Accepted { summary, store }),
            Err(error) if error.is_gainsays() => Err(gainsay_tasks::Error::Gate(Box::new(error))),
            Err(error) => Ok(Judgement::Rejected { feedback: error.to_string() }),
        }
    }
}

impl Gates<'_> {
    /// Whether a task is one of this analysis.
    pub fn knows(task: &Task) -> bool {
        [CONTRACT, REASON, DIRECT, TRIGGER].contains(&task.kind.as_str())
    }

    fn accept(&self, task: &Task, answer: &Changes) -> Result<Accepted> {
        let ticket = || Ticket::of(self.repository, &task.id);
        match task.kind.as_str() {
            CONTRACT => contract::accept(self.repository.root(), &ticket()?, &task.instructions, answer),
            REASON | DIRECT => reasoning::accept(&ticket()?, answer),
            _ => trigger::accept(self.repository, &task.subject, answer),
        }
    }
}

/// Each function of the task, with its table in the answer.
fn tables<'a, T: DeserializeOwned>(ticket: &'a Ticket, answer: &Changes) -> Result<Vec<(&'a Member, T)>> {
    let Some(content) = answer.content(ANSWER) else { refuse!("the answer must be written to {ANSWER}") };
    let mut tables: BTreeMap<String, T> = parse_toml(&decode_text(content), ANSWER)?;
    let missing = ticket.members.iter().filter(|member| !tables.contains_key(&member.label));
    let missing: Vec<String> = missing.map(|member| format!("[{}]", member.label)).collect();
    if !missing.is_empty() {
        refuse!("{ANSWER} lacks {}", missing.join(", "));
    }
    let found = ticket.members.iter().filter_map(|member| Some((member, tables.remove(&member.label)?))).collect();
    match tables.keys().next() {
        Some(label) => refuse!("{ANSWER} has [{label}], which is no function of this task"),
        None => Ok(found),
    }
}

/// All that is wrong is said at once, so that one more attempt is enough.
fn require_none(problems: &[String]) -> Result<()> {
    match problems {
        [] => Ok(()),
        _ => refuse!("- {}", problems.join("\n- ")),
    }
}
