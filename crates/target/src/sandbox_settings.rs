//! `[sandbox]` in `gainsay.toml`. It is read from the checkout, where no answer can change it.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use gainsay_repo::{Error, settings};
use gainsay_sandbox::{Limits, Network, warn_once};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SandboxSettings {
    pub(crate) read: Vec<PathBuf>,
    pub(crate) write: Vec<PathBuf>,
    pub(crate) env: Vec<String>,
    network: Reach,
    memory_mb: Option<NonZeroU64>,
    processes: Option<NonZeroU64>,
    /// All `setup` and `fetch` commands of the file.
    #[serde(skip)]
    pub(crate) fetching_lines: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    #[default]
    Private,
    Host,
    None,
}

impl SandboxSettings {
    pub(crate) fn read(root: &Path) -> Result<Self, Error> {
        let mut found: Self = settings(root, "sandbox")?;
        for (section, key) in [("package", "setup"), ("vendor", "fetch")] {
            let tables: Vec<toml::Table> = settings(root, section)?;
            found.fetching_lines.extend(tables.iter().filter_map(|table| table.get(key)).map(toml::Value::to_string));
        }
        let mut widenings = Vec::new();
        for (verb, paths) in [("read", &mut found.read), ("write", &mut found.write)] {
            for path in paths {
                *path = match path.strip_prefix("~") {
                    Ok(rest) => std::env::home_dir().unwrap_or_default().join(rest),
                    Err(_) => root.join(&path),
                };
                let remark = if path.exists() { "" } else { " (which does not exist)" };
                widenings.push(format!("{verb} {}{remark}", path.display()));
            }
        }
        widenings.extend(found.env.iter().map(|name| format!("see ${name}")));
        widenings.extend((found.network() == Network::Host).then(|| "use the network".to_owned()));
        // The file may have come with a stranger's repository.
        if !widenings.is_empty() {
            warn_once(&format!("[sandbox] in gainsay.toml lets commands {}", widenings.join(", ")));
        }
        Ok(found)
    }

    pub(crate) fn network(&self) -> Network {
        match self.network {
            Reach::Private => Network::Private,
            Reach::Host => Network::Host,
            Reach::None => Network::None,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            megabytes: self.memory_mb.map_or(usual.megabytes, NonZeroU64::get),
            processes: self.processes.map_or(usual.processes, NonZeroU64::get),
        }
    }
}
