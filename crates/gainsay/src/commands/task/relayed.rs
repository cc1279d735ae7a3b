//! `gainsay task` when an agent that `gainsay run` started calls it: the run does the work.

use anyhow::bail;
use gainsay_agents::{Relay, Request};
use gainsay_finding::Exit;
use serde_json::json;

use super::{Command, Reply};

/// `None` if there is no such run, or the command only reads the journal.
pub(super) fn ask(command: &Command) -> anyhow::Result<Option<Reply>> {
    let Some(relay) = Relay::from_environment() else { return Ok(None) };
    let (request, id) = match command {
        Command::Next { .. } => (Request::Show, &relay.task),
        Command::Show { id } => (Request::Show, id),
        Command::Try { id } => (Request::Try, id),
        Command::Submit { id } => (Request::Submit, id),
        Command::Release { .. } | Command::List | Command::Cost => return Ok(None),
    };
    if *id != relay.task {
        bail!("your task is {}, and `gainsay run` lets you work on no other", relay.task);
    }
    let reply = relay.ask(request)?;
    let (heading, document, exit) = match (reply.accepted, request) {
        (None, _) => {
            return Ok(Some(Reply { document: json!({"brief": reply.said}), text: reply.said, exit: Exit::Clean }));
        }
        (Some(true), Request::Try) => {
            ("This would be accepted.", json!({"accepted": true, "summary": reply.said}), Exit::Clean)
        }
        (Some(true), _) => ("Accepted.", json!({"accepted": true, "summary": reply.said}), Exit::Clean),
        (Some(false), Request::Try) => {
            ("This would be rejected:", json!({"accepted": false, "feedback": reply.said}), Exit::Failed)
        }
        (Some(false), _) => ("Rejected:", json!({"accepted": false, "feedback": reply.said}), Exit::Failed),
    };
    Ok(Some(Reply { document, text: format!("{heading}\n\n{}\n\n{}", reply.said, reply.advice), exit }))
}
