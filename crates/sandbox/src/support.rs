//! What this machine can enforce, and what the user is told about the rest.

use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::{Network, system};

/// Names one layer to use alone, or `off`.
const VARIABLE: &str = "GAINSAY_SANDBOX";

#[derive(Clone, Debug)]
pub struct Support {
    /// Whether the user turned the sandbox off.
    pub is_off: bool,
    /// The version of Landlock, or why it cannot be used.
    pub landlock: Result<u32, String>,
    /// Whether a command can have its own files, network and processes, or why not.
    pub namespaces: Result<(), String>,
}

/// Whether the sandbox is off, and who hears warnings.
type Configuration = (bool, fn(&str));
static CONFIGURATION: OnceLock<Configuration> = OnceLock::new();

/// Call before any command runs. `warn` hears once of each thing that could not be enforced.
pub fn configure(is_off: bool, warn: fn(&str)) {
    CONFIGURATION.get_or_init(|| (is_off, warn));
}

/// Passes a message to the user, unless it was passed before.
pub fn warn_once(message: &str) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, warn)) = CONFIGURATION.get().filter(|_| !said.iter().any(|old| old == message)) {
        said.push(message.to_owned());
        warn(message);
    }
}

/// Found out once, by trying.
pub fn support() -> &'static Support {
    static SUPPORT: OnceLock<Support> = OnceLock::new();
    SUPPORT.get_or_init(|| {
        let choice = std::env::var(VARIABLE).unwrap_or_default();
        let allowed = |layer: &str| match choice.as_str() {
            "" | "off" => Ok(()),
            chosen if chosen == layer => Ok(()),
            "landlock" | "namespaces" => Err(format!("{VARIABLE} is `{choice}`")),
            _ => Err(format!("{VARIABLE} is `{choice}`, and not `landlock`, `namespaces` or `off`")),
        };
        Support {
            is_off: choice == "off" || CONFIGURATION.get().is_some_and(|(is_off, _)| *is_off),
            landlock: allowed("landlock").and_then(|()| system::landlock_version()),
            namespaces: allowed("namespaces").and_then(|()| system::try_namespaces()),
        }
    })
}

impl Support {
    /// Fails if commands cannot be confined at all, and the user has not accepted that.
    pub fn require(&self) -> io::Result<()> {
        match (&self.landlock, &self.namespaces) {
            (Err(landlock), Err(namespaces)) if !self.is_off => Err(io::Error::other(format!(
                "this machine offers no sandbox (Landlock: {landlock}; namespaces: {namespaces}). To run drivers, \
                 tests, builds and agents with all of your own rights, pass --no-sandbox or set {VARIABLE}=off"
            ))),
            _ => Ok(()),
        }
    }

    /// What a command that is to have `network` can still do. `None` if all is enforced.
    pub fn gap(&self, network: Network) -> Option<String> {
        if self.is_off {
            return Some("the sandbox is off: commands can read and write your files, and use the network".to_owned());
        }
        let (Err(cause), Ok(version)) = (&self.namespaces, &self.landlock) else { return None };
        let is_open = network == Network::Private || (network == Network::None && *version < 4);
        let abilities = [
            (is_open, "use the network"),
            (network == Network::None && (4..10).contains(version), "send UDP"),
            (*version < 9, "connect to local sockets such as Docker's"),
            (*version < 3, "truncate your files"),
            (true, "list your files and change their modes"),
            (true, "signal your other processes"),
        ];
        let abilities: Vec<&str> = abilities.iter().filter(|(has, _)| *has).map(|(_, ability)| *ability).collect();
        let remedy = match is_open && *version >= 4 {
            true => {
                ". If the tests need no loopback, `network = \"none\"` under [sandbox] in gainsay.toml closes the network"
            }
            false => "",
        };
        Some(format!(
            "the sandbox has Landlock but no namespaces ({cause}), so commands can still {}{remedy}",
            abilities.join(", ")
        ))
    }
}
