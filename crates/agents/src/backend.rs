//! Who answers which kind of task.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::assignment::{Assignment, Outcome};
use crate::price::Price;
use crate::{Error, Settings, chat, cli};

pub struct Backend {
    /// As the user wrote it.
    pub name: String,
    way: Way,
    /// `None` if nobody knows it.
    price: Option<Price>,
}

enum Way {
    Cli(Box<cli::Agent>),
    Chat(Box<chat::Model>),
}

impl Backend {
    /// `name` is one of the table's, or else a shell command. `writable` are folders that it needs beside the task's.
    pub fn agent(name: &str, writable: &[PathBuf], settings: &Settings) -> Result<Self, Error> {
        let agent = cli::Agent::named(name, writable, settings)?;
        // Nothing is known of what a bare command pays, if anything.
        let price = settings.prices.get(name).copied().or(agent.is_silent().then_some(Price::FREE));
        Ok(Self { name: name.to_owned(), way: Way::Cli(Box::new(agent)), price })
    }

    /// `name` is `PROVIDER/NAME` or `URL#NAME`.
    pub fn model(name: &str, settings: &Settings) -> Result<Self, Error> {
        let model = chat::Model::named(name, settings)?;
        let price = settings.prices.get(name).copied().or(model.is_free().then_some(Price::FREE));
        Ok(Self { name: name.to_owned(), way: Way::Chat(Box::new(model)), price })
    }

    /// Fails if its program or its key is missing.
    pub fn require_ready(&self) -> Result<(), Error> {
        match &self.way {
            Way::Cli(agent) => agent.require_ready(),
            Way::Chat(model) => model.require_ready(),
        }
    }

    /// What the user should know about how its dollars are counted.
    pub fn caveat(&self) -> Option<String> {
        let Price { prompt, answer, .. } = Price::ASSUMED;
        match &self.way {
            Way::Cli(agent) if agent.is_silent() => {
                Some("the command reports no usage, so only the time budget bounds what it spends".to_owned())
            }
            _ if self.price.is_some() => None,
            _ => Some(format!(
                "unless {} reports its cost, a million tokens count as ${prompt} in and ${answer} out; \
                 [agents.prices] in gainsay.toml takes the real price",
                self.name
            )),
        }
    }

    pub(crate) fn price(&self) -> Price {
        self.price.unwrap_or(Price::ASSUMED)
    }

    pub(crate) fn is_chat(&self) -> bool {
        matches!(self.way, Way::Chat(_))
    }

    pub(crate) fn answer(&self, assignment: &mut Assignment) -> Result<Outcome, Error> {
        match &self.way {
            Way::Cli(agent) => agent.answer(assignment),
            Way::Chat(model) => model.answer(assignment),
        }
    }
}

/// A kind of task that has no back end waits.
#[derive(Default)]
pub struct Backends {
    pub usual: Option<Backend>,
    pub by_kind: BTreeMap<String, Backend>,
}

impl Backends {
    pub fn for_kind(&self, kind: &str) -> Option<&Backend> {
        self.by_kind.get(kind).or(self.usual.as_ref())
    }

    pub fn all(&self) -> impl Iterator<Item = &Backend> {
        self.usual.iter().chain(self.by_kind.values())
    }
}
