//! Where a model is, and how to speak to it.

use genai::adapter::AdapterKind;
use reqwest::Url;
use serde::Deserialize;

use crate::{Error, Settings};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Protocol {
    Anthropic,
    Gemini,
    /// Its OpenAI-compatible endpoint, as its own takes no schema through the client.
    Ollama,
    #[default]
    OpenaiChat,
    OpenaiResponses,
    Openrouter,
}

impl Protocol {
    pub(super) fn adapter(self) -> AdapterKind {
        match self {
            Self::Anthropic => AdapterKind::Anthropic,
            Self::Gemini => AdapterKind::Gemini,
            Self::Ollama | Self::OpenaiChat => AdapterKind::OpenAI,
            Self::OpenaiResponses => AdapterKind::OpenAIResp,
            Self::Openrouter => AdapterKind::OpenRouter,
        }
    }
}

pub struct Provider {
    pub name: &'static str,
    pub key_variable: Option<&'static str>,
    /// The variable by which the provider's own clients are pointed elsewhere.
    url_variable: &'static str,
    url: &'static str,
    /// What those clients add to that URL.
    path: &'static str,
    protocol: Protocol,
}

pub const PROVIDERS: [Provider; 5] = [
    Provider {
        name: "anthropic",
        key_variable: Some("ANTHROPIC_API_KEY"),
        url_variable: "ANTHROPIC_BASE_URL",
        url: "https://api.anthropic.com",
        path: "/v1",
        protocol: Protocol::Anthropic,
    },
    Provider {
        name: "openai",
        key_variable: Some("OPENAI_API_KEY"),
        url_variable: "OPENAI_BASE_URL",
        url: "https://api.openai.com/v1",
        path: "",
        protocol: Protocol::OpenaiResponses,
    },
    Provider {
        name: "gemini",
        key_variable: Some("GEMINI_API_KEY"),
        url_variable: "GOOGLE_GEMINI_BASE_URL",
        url: "https://generativelanguage.googleapis.com",
        path: "/v1beta",
        protocol: Protocol::Gemini,
    },
    Provider {
        name: "openrouter",
        key_variable: Some("OPENROUTER_API_KEY"),
        url_variable: "OPENROUTER_BASE_URL",
        url: "https://openrouter.ai/api/v1",
        path: "",
        protocol: Protocol::Openrouter,
    },
    Provider {
        name: "ollama",
        key_variable: None,
        url_variable: "OLLAMA_HOST",
        url: "http://127.0.0.1:11434",
        path: "/v1",
        protocol: Protocol::Ollama,
    },
];

/// The key, if any, of a server that is named by its URL. No provider's key is ever sent to one.
const URL_KEY_VARIABLE: &str = "GAINSAY_API_KEY";
const OLLAMA_PORT: u16 = 11434;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UserProvider {
    url: String,
    #[serde(default)]
    protocol: Protocol,
    key_variable: Option<String>,
}

pub(super) struct Address {
    pub(super) protocol: Protocol,
    /// It ends in a slash.
    pub(super) url: Url,
    pub(super) key_variable: Option<String>,
    pub(super) model: String,
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Address {
    pub(super) fn of(name: &str, settings: &Settings) -> Result<Self, Error> {
        let names =
            || PROVIDERS.iter().map(|provider| provider.name).chain(settings.providers.keys().map(String::as_str));
        let refuse = |what: &str| {
            let names = names().collect::<Vec<_>>().join(", ");
            Error::Setup(format!(
                "--model {name}: {what}. Write PROVIDER/NAME with one of {names}, or URL#NAME for an OpenAI-compatible server"
            ))
        };
        let is_url = name.contains("://");
        let parts = name.split_once(if is_url { '#' } else { '/' }).filter(|(_, model)| !model.trim().is_empty());
        let (place, model) = parts.ok_or_else(|| refuse("it needs two parts"))?;
        let (protocol, url, key_variable) = if is_url {
            (Protocol::OpenaiChat, place.to_owned(), variable(URL_KEY_VARIABLE).map(|_| URL_KEY_VARIABLE.to_owned()))
        } else if let Some(provider) = PROVIDERS.iter().find(|provider| provider.name == place) {
            (provider.protocol, provider.base_url(), provider.key_variable.map(String::from))
        } else if let Some(own) = settings.providers.get(place) {
            (own.protocol, own.url.clone(), own.key_variable.clone())
        } else {
            let hint = gainsay_repo::nearest(place, names()).map(|near| format!(" (did you mean `{near}`?)"));
            return Err(refuse(&format!("there is no provider `{place}`{}", hint.unwrap_or_default())));
        };
        let parsed = Url::parse(&url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url =
            parsed.ok_or_else(|| Error::Setup(format!("--model {name}: `{url}` is not an http or https URL")))?;
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { protocol, url, key_variable, model: model.to_owned() })
    }

    pub(super) fn is_local(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
    }
}

impl Provider {
    fn base_url(&self) -> String {
        let url = match variable(self.url_variable) {
            // Ollama's variable is often a bare host, with or without a port.
            Some(host) if self.protocol == Protocol::Ollama && !host.contains("://") => match host.contains(':') {
                true => format!("http://{host}"),
                false => format!("http://{host}:{OLLAMA_PORT}"),
            },
            url => url.unwrap_or_else(|| self.url.to_owned()),
        };
        format!("{}{}", url.trim_end_matches('/'), self.path)
    }
}
