//! The flags that say who answers tasks, and within which budget.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use gainsay_agents::{Backend, Backends, Budget, Settings, Tokens};
use gainsay_repo::Repository;

#[derive(clap::Args)]
#[group(id = "backends")]
#[command(next_help_heading = "Agents and budgets")]
pub(super) struct Flags {
    /// claude, codex, copilot, gemini, opencode, one from gainsay.toml, or a shell command that reads a task on standard
    /// input and edits the current folder
    #[arg(long, value_name = "NAME|COMMAND", conflicts_with = "model")]
    agent: Option<String>,
    /// A model of anthropic, openai, gemini, openrouter or ollama; or URL#NAME for an OpenAI-compatible server
    #[arg(long, value_name = "PROVIDER/NAME")]
    model: Option<String>,
    /// Another agent for one kind of task
    #[arg(long, value_name = "KIND=NAME", value_parser = for_kind)]
    agent_for: Vec<(String, String)>,
    /// Another model for one kind of task
    #[arg(long, value_name = "KIND=PROVIDER/NAME", value_parser = for_kind)]
    model_for: Vec<(String, String)>,
    /// A folder that the agent may write to, beside its task's
    #[arg(long, value_name = "FOLDER")]
    agent_writes: Vec<PathBuf>,
    /// How many tasks to work on at once
    #[arg(long, short, value_name = "N", default_value = "4")]
    pub(super) jobs: NonZeroUsize,
    /// Stop after spending this many dollars [default: 25]
    #[arg(long, value_name = "N", value_parser = dollars)]
    budget_usd: Option<f64>,
    /// Stop after this many tokens, cached ones included [default: 20M]
    #[arg(long, value_name = "N")]
    budget_tokens: Option<Tokens>,
    /// Stop after this long [default: 2h]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    budget_time: Option<Duration>,
}

fn for_kind(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(kind, name)| !kind.is_empty() && !name.is_empty());
    parts.map(|(kind, name)| (kind.to_owned(), name.to_owned())).ok_or("expected a kind of task, `=` and a name")
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok().filter(|amount| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("expected an amount of dollars, 0 or more")
}

impl Flags {
    pub(super) fn named(&self, repository: &Repository) -> anyhow::Result<Backends> {
        let settings = Settings::read(repository.root())?;
        let writable = self.agent_writes.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let (agent, model) =
            (|name: &str| Backend::agent(name, &writable, &settings), |name: &str| Backend::model(name, &settings));
        let usual = self.agent.as_deref().map(agent).or(self.model.as_deref().map(model)).transpose()?;
        let mut backends = Backends { usual, ..Backends::default() };
        let agents = self.agent_for.iter().map(|(kind, name)| (kind, agent(name)));
        for (kind, backend) in agents.chain(self.model_for.iter().map(|(kind, name)| (kind, model(name)))) {
            if backends.by_kind.insert(kind.clone(), backend?).is_some() {
                bail!("two back ends are named for tasks of the kind `{kind}`");
            }
        }
        Ok(backends)
    }

    pub(super) fn budget(&self, repository: &Repository) -> anyhow::Result<Budget> {
        let budget = Budget::read(repository.root())?;
        Ok(Budget {
            usd: self.budget_usd.unwrap_or(budget.usd),
            tokens: self.budget_tokens.unwrap_or(budget.tokens),
            time: self.budget_time.unwrap_or(budget.time),
            ..budget
        })
    }
}
