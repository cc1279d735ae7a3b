//! `[agents]` in `gainsay.toml`. It describes back ends and never chooses one: a repository must not be able to spend
//! the money of whoever clones it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use crate::price::Price;
use crate::{Error, chat, cli};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(crate) commands: BTreeMap<String, cli::UserEntry>,
    pub(crate) providers: BTreeMap<String, chat::UserProvider>,
    /// By what follows `--model` or `--agent`.
    pub(crate) prices: BTreeMap<String, Price>,
    /// Off for a model that is known not to call tools, which saves the calls that would find that out.
    pub(crate) tools: bool,
    /// The longest reply to ask a chat API for.
    pub(crate) max_answer_tokens: u32,
    #[serde(deserialize_with = "duration")]
    pub(crate) call_timeout: Duration,
    /// Before the first retry, where the provider names no time. It doubles with each.
    #[serde(deserialize_with = "duration")]
    pub(crate) retry_delay: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            commands: BTreeMap::new(),
            providers: BTreeMap::new(),
            prices: BTreeMap::new(),
            tools: true,
            max_answer_tokens: 32_000,
            call_timeout: Duration::from_secs(15 * 60),
            retry_delay: Duration::from_secs(2),
        }
    }
}

impl Settings {
    pub fn read(root: &Path) -> Result<Self, Error> {
        let settings: Self = gainsay_repo::settings(root, "agents")?;
        let built_in_agent =
            cli::agent_programs().into_iter().map(|(name, _)| name).find(|name| settings.commands.contains_key(name));
        let built_in_provider =
            chat::PROVIDERS.iter().map(|provider| provider.name).find(|name| settings.providers.contains_key(*name));
        match built_in_agent.as_deref().or(built_in_provider) {
            Some(name) => {
                Err(Error::Setup(format!("gainsay.toml: `{name}` is built in; give your own entry another name")))
            }
            None => Ok(settings),
        }
    }
}

pub(crate) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let explain = |error| serde::de::Error::custom(format!("expected a time such as \"30m\" or \"2h\": {error}"));
    humantime::parse_duration(&String::deserialize(deserializer)?).map_err(explain)
}
