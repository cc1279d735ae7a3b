//! Issues, pull requests and security advisories, as citable files under `gainsay/tickets/`.

pub mod github;

use std::cmp::Reverse;
use std::path::Path;

use gainsay_repo::{Changes, Version, parse_toml, read_text};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::vocabulary::ordering;

pub const TICKETS: &str = "gainsay/tickets";
/// They are committed, so that a check needs no network.
const MOST_KEPT: usize = 100;
const LONGEST_BODY: usize = 8000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Repository(#[from] gainsay_repo::Error),
    #[error("{0}")]
    Source(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Issue,
    PullRequest,
    Advisory,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ticket {
    version: Version<1>,
    /// Also the name of its file.
    pub id: String,
    pub kind: Kind,
    pub title: String,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub body: String,
}

impl Ticket {
    /// What a file's name cannot hold is left out of `id`.
    pub fn new(id: &str, kind: Kind, title: &str, url: &str, body: &str) -> Self {
        let id = id.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-').take(80).collect();
        let body = body.replace("\r\n", "\n").chars().take(LONGEST_BODY).collect();
        Self { version: Version, id, kind, title: title.to_owned(), url: url.to_owned(), body }
    }

    /// One item as GitHub's API gives it, or as `gh issue list --json` and `gh pr list --json` do.
    fn of_github(item: &Json) -> Option<Self> {
        let text = |keys: &[&str]| keys.iter().find_map(|key| item[key].as_str());
        let url = text(&["html_url", "url"]).unwrap_or_default();
        let (kind, id) = match (item["ghsa_id"].as_str(), item["number"].as_u64()) {
            (Some(id), _) => (Kind::Advisory, id.to_owned()),
            (_, Some(number)) if item["pull_request"].is_object() || url.contains("/pull/") => {
                (Kind::PullRequest, format!("pull-{number}"))
            }
            (_, number) => (Kind::Issue, format!("issue-{}", number?)),
        };
        Some(Self::new(
            &id,
            kind,
            text(&["title", "summary"])?,
            url,
            text(&["body", "description"]).unwrap_or_default(),
        ))
    }

    pub fn text(&self) -> String {
        format!("{}\n{}", self.title, self.body)
    }

    pub(crate) fn path(id: &str) -> String {
        format!("{TICKETS}/{id}.toml")
    }

    fn relevance(&self) -> usize {
        3 * ordering(&self.title) + ordering(&self.body).min(3) + 2 * usize::from(self.kind == Kind::Advisory)
    }

    pub fn storing(tickets: &[Self]) -> Result<Changes, Error> {
        tickets.iter().try_fold(Changes::default(), |changes, ticket| {
            let text = toml::to_string(ticket).map_err(|error| Error::Source(error.to_string()))?;
            Ok(changes.with(&Self::path(&ticket.id), text))
        })
    }
}

/// Those that speak of ordering, the most relevant first.
pub fn relevant(mut tickets: Vec<Ticket>) -> Vec<Ticket> {
    tickets.retain(|ticket| ticket.relevance() > 0);
    tickets.sort_by_cached_key(|ticket| (Reverse(ticket.relevance()), ticket.id.clone()));
    tickets.truncate(MOST_KEPT);
    tickets
}

pub fn stored(root: &Path) -> Result<Vec<Ticket>, Error> {
    let files = root.join(TICKETS).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let read = |file: std::path::PathBuf| {
        let name = Ticket::path(&file.file_stem().unwrap_or_default().to_string_lossy());
        Ok(parse_toml(&read_text(&file)?, &name)?)
    };
    files.filter(|file| file.extension().is_some_and(|ending| ending == "toml")).map(read).collect()
}

/// A file of JSON arrays or objects, one after another, as `gh api --paginate` writes them.
pub fn exported(file: &Path) -> Result<Vec<Ticket>, Error> {
    let refusal = |problem: String| Error::Source(format!("{}: {problem}", file.display()));
    let text = read_text(file)?;
    if text.trim().is_empty() {
        return Err(refusal("it is empty".to_owned()));
    }
    let mut items = Vec::new();
    for document in serde_json::Deserializer::from_str(&text).into_iter() {
        match document.map_err(|error| refusal(format!("it is not JSON: {error}")))? {
            Json::Array(page) => items.extend(page),
            item => items.push(item),
        }
    }
    let ticket = |(at, item): (usize, &Json)| {
        let problem = || format!("item {} needs `number` and `title`, or `ghsa_id` and `summary`", at + 1);
        Ticket::of_github(item).ok_or_else(|| refusal(problem()))
    };
    items.iter().enumerate().map(ticket).collect()
}
