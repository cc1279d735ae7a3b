//! Accepts reasoning that covers every block, and whose failures have a place and an input.

use gainsay_repo::{Changes, Version};
use serde::Deserialize;

use super::{Accepted, entries, require_none};
use crate::error::Result;
use crate::stored::reasoning::{Failure, Invariant, Reasoning};
use crate::stored::to_toml;
use crate::text::{counted, line_holding};
use crate::ticket::Ticket;

const MOST_FAILURES: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Draft {
    label: String,
    argument: Vec<String>,
    undecided: Option<String>,
    invariants: Vec<Invariant>,
    fails: Vec<Failure>,
}

pub(super) fn accept(ticket: &Ticket, answer: &Changes) -> Result<Accepted> {
    let (mut store, mut problems, mut failures) = (Changes::default(), Vec::new(), 0);
    for (member, Draft { argument, undecided, invariants, fails, .. }) in
        entries(ticket, answer, |draft: &Draft| &draft.label)?
    {
        let undecided = undecided.filter(|why| !why.trim().is_empty());
        let mut object = |problem: String| problems.push(format!("{}: {problem}", member.label));
        let conditions = argument.iter().filter(|condition| !condition.trim().is_empty()).count();
        if conditions < member.blocks && fails.is_empty() && undecided.is_none() {
            object(format!(
                "`argument` needs a condition for each of {}, and has {conditions}",
                counted(member.blocks, "block")
            ));
        }
        if fails.len() > MOST_FAILURES {
            object(format!("keep the {MOST_FAILURES} surest of its `fails`"));
        }
        for failure in &fails {
            if line_holding(member.text.lines(), &failure.at).is_none() {
                object(format!("`at` must copy code of this function, and {:?} is not in it", failure.at));
            }
            if failure.input.trim().is_empty() || failure.why.trim().is_empty() {
                object("a failure needs a concrete `input`, and a `why`".to_owned());
            }
        }
        failures += fails.len();
        let (function, inputs) = (member.id.clone(), member.inputs.clone());
        let reasoning = Reasoning { version: Version, function, inputs, argument, undecided, invariants, fails };
        store = store.with(&Reasoning::path(&member.stem), to_toml(&reasoning)?);
    }
    require_none(&problems)?;
    let summary =
        format!("{}, with {} to be tested.", counted(ticket.members.len(), "function"), counted(failures, "lead"));
    Ok(Accepted { summary, store })
}
