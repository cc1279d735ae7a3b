//! How to start each agent: the built-in table, and the user's entries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::events::Format;
use crate::{Error, Settings};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Entry {
    /// A built-in entry that gives whatever this one leaves out.
    like: Option<String>,
    /// The program and its arguments. The prompt comes on standard input.
    pub(super) command: Vec<String>,
    /// Added to the command, such as the choice of a model.
    arguments: Vec<String>,
    /// Added to go on with a conversation.
    pub(super) resume: Vec<String>,
    pub(super) format: Option<Format>,
    /// Where it keeps its login and its conversations.
    writes: Vec<String>,
    pub(super) environment: BTreeMap<String, String>,
}

fn built_in() -> BTreeMap<String, Entry> {
    gainsay_repo::parse_toml(include_str!("table.toml"), "table.toml").expect("the built-in table is valid")
}

/// The name and the program of each built-in agent.
pub fn agent_programs() -> Vec<(String, String)> {
    built_in().into_iter().map(|(name, mut entry)| (name, entry.command.remove(0))).collect()
}

impl Entry {
    pub(super) fn named(name: &str, settings: &Settings) -> Result<Self, Error> {
        let mut table = built_in();
        let Some(own) = settings.commands.get(name).cloned() else {
            // A command that starts a known agent needs that agent's folders.
            let program =
                name.split_whitespace().next().ok_or_else(|| Error::Setup("the agent's command is empty".into()))?;
            let known = Path::new(program).file_name().and_then(|program| table.get(program.to_str()?));
            let writes = known.map(|entry| entry.writes.clone()).unwrap_or_default();
            let shell = || Self { command: ["sh", "-c", name].map(String::from).into(), writes, ..Self::default() };
            return Ok(table.remove(name).unwrap_or_else(shell));
        };
        let refuse = |what: String| Error::Setup(format!("gainsay.toml: [agents.commands.{name}] {what}"));
        let names = table.keys().cloned().collect::<Vec<_>>().join(", ");
        let base = match &own.like {
            Some(like) => {
                table.remove(like).ok_or_else(|| refuse(format!("is like `{like}`, which is not one of {names}")))?
            }
            None => Self::default(),
        };
        let own_or_base = |own: Vec<String>, base| if own.is_empty() { base } else { own };
        let command = own_or_base(own.command, base.command);
        if command.is_empty() {
            return Err(refuse("needs `command` or `like`".to_owned()));
        }
        Ok(Self {
            command: [command, own.arguments].concat(),
            resume: own_or_base(own.resume, base.resume),
            format: own.format.or(base.format),
            writes: [base.writes, own.writes].concat(),
            environment: base.environment.into_iter().chain(own.environment).collect(),
            ..Self::default()
        })
    }

    pub(super) fn writable(&self) -> Vec<PathBuf> {
        self.writes.iter().filter_map(|path| expand(path)).collect()
    }
}

/// Understands `${VARIABLE:-default}` and `~` at the start.
fn expand(path: &str) -> Option<PathBuf> {
    let path = match path.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        Some((choice, rest)) => {
            let (variable, default) = choice.split_once(":-").unwrap_or((choice, ""));
            let start = std::env::var(variable).ok().filter(|value| !value.is_empty());
            format!("{}{rest}", start.or((!default.is_empty()).then(|| default.to_owned()))?)
        }
        None => path.to_owned(),
    };
    match Path::new(&path).strip_prefix("~") {
        Ok(below_home) => Some(std::env::home_dir()?.join(below_home)),
        Err(_) => Some(path.into()),
    }
}
