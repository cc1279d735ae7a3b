//! Where each coding agent looks for a project's skills and MCP servers.

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

/// A gate runs the project's tests, which may take this long.
const CALL_SECONDS: u64 = 3600;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Client {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Opencode,
}

impl Client {
    /// Claude Code's `.mcp.json` is always written, as other agents read it too.
    pub(super) fn used_in(root: &Path) -> Vec<Self> {
        let marks = [
            (Self::Claude, &[""][..]),
            (Self::Codex, &[".codex"]),
            (Self::Gemini, &[".gemini", "GEMINI.md"]),
            (Self::Opencode, &[".opencode", "opencode.json", "opencode.jsonc"]),
        ];
        let used = marks.into_iter().filter(|(_, names)| names.iter().any(|name| root.join(name).exists()));
        used.map(|(client, _)| client).collect()
    }

    pub(super) fn skill_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/skills/gainsay/SKILL.md",
            _ => ".agents/skills/gainsay/SKILL.md",
        }
    }

    pub(super) fn settings_file(self, root: &Path) -> &'static str {
        match self {
            Self::Claude | Self::Copilot => ".mcp.json",
            Self::Codex => ".codex/config.toml",
            Self::Gemini => ".gemini/settings.json",
            Self::Opencode if root.join("opencode.jsonc").exists() => "opencode.jsonc",
            Self::Opencode => "opencode.json",
        }
    }

    /// The settings with gainsay's server added; `None` if they have it.
    pub(super) fn with_server(self, old: &str, program: &str) -> anyhow::Result<Option<String>> {
        let (key, server) = match self {
            Self::Codex => return with_codex_server(old, program),
            Self::Claude | Self::Copilot => {
                ("mcpServers", json!({"type": "stdio", "command": program, "args": ["mcp"]}))
            }
            Self::Gemini => {
                ("mcpServers", json!({"command": program, "args": ["mcp"], "timeout": CALL_SECONDS * 1000}))
            }
            Self::Opencode => ("mcp", json!({"type": "local", "command": [program, "mcp"]})),
        };
        // Rewriting a file that has comments would lose them.
        let by_hand = || format!("it is not a plain JSON object; under \"{key}\", add \"gainsay\": {server}");
        let mut settings: Value =
            if old.trim().is_empty() { json!({}) } else { serde_json::from_str(old).with_context(by_hand)? };
        let mut servers = settings.as_object_mut().with_context(by_hand)?.entry(key).or_insert(json!({}));
        // OpenCode 2 reads the older form too, but has one of its own.
        if self == Self::Opencode && servers.get("servers").is_some() {
            servers = &mut servers["servers"];
        }
        let servers = servers.as_object_mut().with_context(by_hand)?;
        if servers.contains_key("gainsay") {
            return Ok(None);
        }
        servers.insert("gainsay".to_owned(), server);
        Ok(Some(format!("{settings:#}\n")))
    }
}

fn with_codex_server(old: &str, program: &str) -> anyhow::Result<Option<String>> {
    let parse = |text: &str| gainsay_repo::parse_toml::<Value>(text, "config.toml");
    if !parse(old)?["mcp_servers"]["gainsay"].is_null() {
        return Ok(None);
    }
    let (old, gap, command) = (super::with_line_end(old), if old.is_empty() { "" } else { "\n" }, json!(program));
    let new = format!(
        "{old}{gap}[mcp_servers.gainsay]\ncommand = {command}\nargs = [\"mcp\"]\ntool_timeout_sec = {CALL_SECONDS}\n"
    );
    parse(&new).context("a table [mcp_servers.gainsay] cannot be added to it")?;
    Ok(Some(new))
}
