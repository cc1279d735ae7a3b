//! What `setup` is given of the user's settings: enough to reach registries, and no other key. An agent may have
//! written the command, and it has the network.

use std::path::Path;

use gainsay_sandbox::Command;

/// Below the home folder.
pub(crate) const FILES: &[&str] = &[
    ".cargo/credentials.toml",
    ".config/go/env",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
    ".m2/settings.xml",
    ".npmrc",
    ".pip/pip.conf",
    ".yarnrc",
    ".yarnrc.yml",
];
const PREFIXES: &str = "PIP_ UV_ POETRY_HTTP_ NPM_CONFIG_ YARN_NPM_REGISTRY COREPACK_ CARGO_HTTP_ CARGO_NET_ \
                        CARGO_REGISTRIES_ GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOINSECURE MAVEN_OPTS MAVEN_ARGS \
                        SSL_CERT_ NODE_EXTRA_CA_CERTS GIT_SSL_CA";
const ENDINGS: &[&str] = &["_PROXY", "_CA_BUNDLE"];

/// `users_lines` are the fetching commands of `gainsay.toml`: a variable that they use is one that the user means to pass.
pub(crate) fn pass_variables(mut command: Command, users_lines: &str) -> Command {
    for (name, value) in std::env::vars_os() {
        let Some(name) = name.to_str() else { continue };
        if is_for_registries(name) {
            // It may name certificates, or a folder of packages.
            if Path::new(&value).is_absolute() && !std::env::home_dir().is_some_and(|home| home.starts_with(&value)) {
                command = command.readable(&value);
            }
            command = command.env(name, value);
        } else if !is_gainsays(name) && is_used(name, users_lines) {
            command = command.env(name, value);
        }
    }
    command
}

fn is_for_registries(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    (PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix))
        || ENDINGS.iter().any(|end| name.ends_with(end)))
        && !["PUBLISH", "PREFIX", "CACHE"].iter().any(|word| name.contains(word))
}

fn is_gainsays(name: &str) -> bool {
    name.starts_with("GAINSAY_") || ["PATH", "PYTHONPATH", "PWD"].contains(&name)
}

fn is_used(name: &str, text: &str) -> bool {
    let ends_name = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    text.split('$').skip(1).any(|rest| rest.trim_start_matches('{').split(ends_name).next() == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_what_registries_need_and_no_other_key() {
        for name in ["PIP_INDEX_URL", "https_proxy", "npm_config_registry", "REQUESTS_CA_BUNDLE", "GOPROXY"] {
            assert!(is_for_registries(name), "{name}");
        }
        for name in ["OPENAI_API_KEY", "GOOGLE_API_KEY", "GITHUB_TOKEN", "CARGO_REGISTRY_TOKEN", "UV_PUBLISH_TOKEN"] {
            assert!(!is_for_registries(name), "{name}");
        }
        assert_eq!(["A", "B", "B_C"].map(|name| is_used(name, "setup = 'x ${A} $B_C'")), [true, false, true]);
    }
}
