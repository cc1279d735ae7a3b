//! Reads a repository's tickets from GitHub's REST API, a page at a time and within its rate limits.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value as Json;
use ureq::http::Response;

use super::{Error, Ticket};

const MOST_PAGES: usize = 30;
const ATTEMPTS: u32 = 4;
/// Without a token the limit can take an hour to lift. What was read by then is kept.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct GitHub {
    /// Such as `https://api.github.com`.
    pub api: String,
    pub token: Option<String>,
}

#[derive(Debug, Default)]
pub struct Fetched {
    pub tickets: Vec<Ticket>,
    /// What was left unread, and why.
    pub gaps: Vec<String>,
}

impl GitHub {
    /// By the variables that GitHub Actions and `gh` use.
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value: &String| !value.is_empty());
        let api = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        Self { api: api.trim_end_matches('/').to_owned(), token: variable("GITHUB_TOKEN").or(variable("GH_TOKEN")) }
    }

    /// `repository` is `OWNER/NAME`. It is an error only if not one page of issues could be read.
    pub fn tickets(&self, repository: &str) -> Result<Fetched, Error> {
        let is_name = |part: &str| {
            !part.trim_matches('.').is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            return Err(Error::Source(format!("a repository on GitHub is named OWNER/NAME, not {repository:?}")));
        }
        // It fails only if a provider is installed already.
        #[allow(deprecated, reason = "the other provider is a large C library")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut fetched = Fetched::default();
        // The list of issues has the pull requests too.
        for (what, list) in [("issues", "issues?state=all"), ("advisories", "security-advisories?state=published")] {
            match self.read_list(format!("{}/repos/{repository}/{list}&per_page=100", self.api), &mut fetched.tickets) {
                Err(problem) if what == "issues" && fetched.tickets.is_empty() => {
                    return Err(Error::Source(format!("the issues of {repository} cannot be read: {problem}")));
                }
                Err(problem) => fetched.gaps.push(format!("not all {what} of {repository} were read: {problem}")),
                Ok(()) => {}
            }
        }
        Ok(fetched)
    }

    fn read_list(&self, mut url: String, tickets: &mut Vec<Ticket>) -> Result<(), String> {
        for _ in 0..MOST_PAGES {
            let mut response = self.get(&url)?;
            let body = response.body_mut().with_config().limit(64 << 20).reader();
            let page: Vec<Json> =
                serde_json::from_reader(body).map_err(|error| format!("the reply is no JSON list: {error}"))?;
            tickets.extend(page.iter().filter_map(Ticket::of_github));
            let links = header(&response, "link").unwrap_or_default().split('<');
            let next = links.filter_map(|link| link.split_once('>')).find(|(_, rest)| rest.contains("rel=\"next\""));
            match next {
                None => return Ok(()),
                Some((next, _)) if next.starts_with(&format!("{}/", self.api)) => url = next.to_owned(),
                // The token would go along.
                Some(_) => return Err("the next page is on another server".to_owned()),
            }
        }
        Err(format!("only the newest {MOST_PAGES} pages are read"))
    }

    fn get(&self, url: &str) -> Result<Response<ureq::Body>, String> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let settings = ureq::get(url).config().http_status_as_error(false);
            let settings = settings.redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost);
            let mut request = settings.timeout_global(Some(Duration::from_secs(60))).build();
            request = request.header("accept", "application/vnd.github+json").header("user-agent", "gainsay");
            if let Some(token) = &self.token {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| error.to_string())?;
            match (response.status(), wait_before_retry(&response, attempt)) {
                (status, _) if status.is_success() => return Ok(response),
                (_, Some(wait)) if wait > LONGEST_WAIT => {
                    return Err(format!("the rate limit lifts in {} s; GITHUB_TOKEN raises it", wait.as_secs()));
                }
                (_, Some(wait)) if attempt < ATTEMPTS => std::thread::sleep(wait),
                (status, _) if self.token.is_none() && status.is_client_error() => {
                    return Err(format!("the server says {status}; a private repository needs GITHUB_TOKEN"));
                }
                (status, _) => return Err(format!("the server says {status}")),
            }
        }
    }
}

/// As GitHub's documentation of its primary and secondary rate limits prescribes.
fn wait_before_retry<B>(response: &Response<B>, attempt: u32) -> Option<Duration> {
    let number = |name| header(response, name)?.trim().parse::<u64>().ok();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let seconds = match (response.status().as_u16(), number("retry-after"), number("x-ratelimit-remaining")) {
        (403 | 429 | 500.., Some(seconds), _) => seconds,
        (403 | 429, _, Some(0)) => number("x-ratelimit-reset")?.saturating_add(1).saturating_sub(now),
        (429, ..) => 60 * u64::from(attempt),
        (500.., ..) => attempt.into(),
        _ => return None,
    };
    Some(Duration::from_secs(seconds))
}

fn header<'a, B>(response: &'a Response<B>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
