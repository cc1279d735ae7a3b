//! A chat API as a back end.

mod client;
mod conversation;
mod fault;
mod prompt;
mod provider;
mod tools;

use self::client::Client;
use self::conversation::Conversation;
pub(crate) use self::provider::UserProvider;
use self::provider::{Address, Protocol};
pub use self::provider::{PROVIDERS, Provider};
use crate::assignment::{Assignment, Outcome};
use crate::{Error, Settings};

pub(crate) struct Model {
    client: Client,
    has_tools: bool,
    max_answer_tokens: u32,
}

impl Model {
    pub(crate) fn named(name: &str, settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            client: Client::new(Address::of(name, settings)?, settings),
            has_tools: settings.tools,
            max_answer_tokens: settings.max_answer_tokens,
        })
    }

    /// A server on this machine that wants a key is likely a proxy for one that charges.
    pub(crate) fn is_free(&self) -> bool {
        let address = &self.client.address;
        address.key_variable.is_none() && (address.is_local() || address.protocol == Protocol::Ollama)
    }

    pub(crate) fn require_ready(&self) -> Result<(), Error> {
        self.client.key().map(drop)
    }

    pub(crate) fn answer(&self, assignment: &mut Assignment) -> Result<Outcome, Error> {
        Conversation::begin(self, assignment)?.hold()
    }
}
