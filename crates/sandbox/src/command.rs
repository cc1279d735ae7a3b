//! What to run, and with which environment and limits.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use crate::{Enclosure, Error, Finished, Network, Process, toolchains};

/// What toolchains need in order to be found. Everything else, keys above all, stays behind.
const PASSED_ON: &[&str] = &[
    "PATH",
    "HOME",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "JAVA_HOME",
    "GOROOT",
    "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN",
];

#[derive(Clone, Debug)]
pub struct Command {
    pub(crate) program: OsString,
    arguments: Vec<OsString>,
    pub(crate) folder: Option<PathBuf>,
    variables: BTreeMap<OsString, OsString>,
    inherits_environment: bool,
    pub(crate) input: Vec<u8>,
    pub(crate) output_limit: usize,
    pub(crate) writable: Option<Vec<PathBuf>>,
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) hidden: Vec<PathBuf>,
    pub(crate) enclosure: Option<Enclosure>,
    pub(crate) network: Network,
    timeout: Duration,
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().to_owned(),
            arguments: Vec::new(),
            folder: None,
            variables: BTreeMap::new(),
            inherits_environment: false,
            input: Vec::new(),
            output_limit: 16 << 20,
            writable: None,
            readable: Vec::new(),
            hidden: Vec::new(),
            enclosure: None,
            network: Network::Host,
            timeout: Duration::from_secs(600),
        }
    }

    /// A line for `sh`, as users write commands in settings.
    pub fn shell(line: &str) -> Self {
        Self::new("sh").args(["-c", line])
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.as_ref().to_owned(), value.as_ref().to_owned());
        self
    }

    /// For commands that need the user's proxies, registries or logins.
    pub fn inherit_environment(mut self) -> Self {
        self.inherits_environment = true;
        self
    }

    /// Confines the command's writes to the folders named in this and other such calls. Unless it is also
    /// enclosed, it keeps its reads and the network, as a coding agent needs to.
    pub fn writable(mut self, folder: impl Into<PathBuf>) -> Self {
        self.writable.get_or_insert_default().push(folder.into());
        self
    }

    /// Lets an enclosed command read a file or folder, beside the system's and the toolchains'.
    pub fn readable(mut self, path: impl Into<PathBuf>) -> Self {
        self.readable.push(path.into());
        self
    }

    /// Keeps a confined command from reading a file or folder, even within one that it can read.
    pub fn hidden(mut self, path: impl Into<PathBuf>) -> Self {
        self.hidden.push(path.into());
        self
    }

    /// The whole sandbox: the command sees only the system, the toolchains, and what is readable or writable.
    pub fn enclosed(mut self, enclosure: &Enclosure, network: Network) -> Self {
        for (name, value) in &toolchains::installed().variables {
            self = self.env(name, value);
        }
        Self { enclosure: Some(enclosure.clone()), network, ..self.env("TMPDIR", enclosure.temporary()) }
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Applies to [`Self::run`]. The default is ten minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How many bytes to keep from the end of each output stream. The default is 16 MiB.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    pub fn spawn(&self) -> Result<Process, Error> {
        self.require_room().and_then(|()| Process::start(self)).map_err(|cause| self.error(cause))
    }

    pub fn run(&self) -> Result<Finished, Error> {
        let finished = self.spawn()?.finish(self.timeout);
        if !finished.succeeded() {
            self.require_room().map_err(|cause| self.error(cause))?;
        }
        Ok(finished)
    }

    /// On a full disk a command fails whatever its code does, and that failure must not count as evidence.
    fn require_room(&self) -> std::io::Result<()> {
        const LEAST_BYTES: u64 = 1 << 20;
        let is_full = |folder: &PathBuf| {
            rustix::fs::statvfs(folder).is_ok_and(|disk| {
                let free = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
                disk.f_blocks > 0 && free.saturating_mul(disk.f_frsize) < LEAST_BYTES
            })
        };
        let mut folders =
            self.writable.iter().flatten().cloned().chain(self.enclosure.iter().map(Enclosure::temporary));
        match folders.find(is_full) {
            Some(folder) => {
                let message = format!("the disk that holds {} is full", folder.display());
                Err(std::io::Error::new(std::io::ErrorKind::StorageFull, message))
            }
            None => Ok(()),
        }
    }

    fn error(&self, cause: std::io::Error) -> Error {
        Error { program: self.program.to_string_lossy().into_owned(), cause }
    }

    pub(crate) fn to_std(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.program);
        command.args(&self.arguments);
        if !self.inherits_environment {
            command.env_clear();
            command.envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        }
        command.envs(&self.variables);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}
