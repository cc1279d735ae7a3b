//! The sandbox of one package: the home folder, caches and variables that its commands get in place of the user's.

use std::path::{Path, PathBuf};

use gainsay_repo::{AtPath, Error, Repository, digest, tree};
use gainsay_sandbox::{Command, Enclosure, Network};

use crate::registries;
use crate::sandbox_settings::SandboxSettings;

/// The variable that moves each tool's cache, and the folder that it gets.
const CACHES: &[(&str, &str)] = &[
    ("CARGO_HOME", "cargo"),
    ("GOCACHE", "go-build"),
    ("GOMODCACHE", "go-modules"),
    ("npm_config_cache", "npm"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("GRADLE_USER_HOME", "gradle"),
];
/// With these, a missing dependency is an error at once, and not after minutes of retries.
const OFFLINE: &[(&str, &str)] = &[("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off"), ("npm_config_offline", "true")];
/// Settings of the user's that builds need too, as they name the mirror or the version. None holds a login.
const ALWAYS_SHOWN: &[&str] = &[".cargo/config.toml", ".cargo/config", ".tool-versions"];

pub(crate) struct Surroundings {
    enclosure: Enclosure,
    settings: SandboxSettings,
    /// Hidden even if it lies in a system folder, such as `/opt`.
    checkout: PathBuf,
    home: PathBuf,
    /// Downloads and compilers' caches, shared by all scratch copies.
    cache: PathBuf,
    cache_identity: String,
}

impl Surroundings {
    /// The home folder is made in `folder`.
    pub(crate) fn new(repository: &Repository, folder: &Path) -> Result<Self, Error> {
        let settings = SandboxSettings::read(repository.root())?;
        let enclosure = Enclosure::new(settings.limits()).at(&std::env::temp_dir())?;
        let cache = match std::env::var_os("GAINSAY_CACHE").filter(|path| !path.is_empty()) {
            Some(path) => std::path::absolute(&path).at(path.as_ref())?,
            None => repository.work_folder("cache")?,
        };
        let home = folder.join("home");
        [&home, &cache.join("maven")].into_iter().try_for_each(|folder| std::fs::create_dir_all(folder).at(folder))?;
        if !cache.join("identity").is_file() {
            tree::write(&cache, "identity", digest([format!("{:?}", std::time::SystemTime::now())]).as_bytes())?;
        }
        let cache_identity = digest([std::fs::read(cache.join("identity")).at(&cache)?]);
        link(&home, ".m2/repository", Some(&cache.join("maven")));
        Ok(Self { enclosure, settings, checkout: repository.root().to_owned(), home, cache, cache_identity })
    }

    /// Changes when the cache is emptied or swapped.
    pub(crate) fn cache_identity(&self) -> &str {
        &self.cache_identity
    }

    pub(crate) fn offline(&self, command: Command) -> Command {
        // A settings file that a tool can see and not read is an error to it.
        registries::FILES
            .iter()
            .filter(|name| !name.starts_with(".cargo/"))
            .for_each(|name| link(&self.home, name, None));
        let network = self.settings.network();
        let hints = OFFLINE.iter().filter(|_| network != Network::Host);
        self.enclose(hints.fold(command, |command, (name, value)| command.env(name, value)), network)
    }

    pub(crate) fn online(&self, command: Command) -> Command {
        let command = registries::FILES.iter().fold(command, |command, name| self.show(command, name));
        self.enclose(registries::pass_variables(command, &self.settings.fetching_lines), Network::Host)
    }

    /// Java takes these folders from the system, whatever the variables say.
    pub(crate) fn java_options(&self) -> String {
        let (home, temporary) = (self.home.display(), self.enclosure.temporary());
        format!("-Duser.home=\"{home}\" -Djava.io.tmpdir=\"{}\"", temporary.display())
    }

    fn enclose(&self, command: Command, network: Network) -> Command {
        let mut command = ALWAYS_SHOWN.iter().fold(command, |command, name| self.show(command, name));
        command = CACHES.iter().fold(command, |command, (name, folder)| command.env(name, self.cache.join(folder)));
        command = command
            .enclosed(&self.enclosure, network)
            .hidden(&self.checkout)
            .writable(&self.home)
            .writable(&self.cache);
        // Go would make its cache impossible to delete, and ask the checkout's git for a version.
        command = command
            .env("GOFLAGS", "-modcacherw -buildvcs=false")
            .env("HOME", &self.home)
            .env("GAINSAY_CACHE", &self.cache);

        let users_home = std::env::home_dir().unwrap_or_default();
        for path in self.settings.read.iter().chain(&self.settings.write) {
            if let Some(name) =
                path.strip_prefix(&users_home).ok().and_then(Path::to_str).filter(|name| !name.is_empty())
            {
                link(&self.home, name, Some(path));
            }
        }
        command = self.settings.read.iter().fold(command, Command::readable);
        command = self.settings.write.iter().fold(command, Command::writable);
        let passed = self.settings.env.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        passed.fold(command, |command, (name, value)| command.env(name, value))
    }

    /// Makes a file of the user's home folder readable, and puts it where its tool will look.
    fn show(&self, command: Command, name: &str) -> Command {
        let users_home = std::env::home_dir().unwrap_or_default();
        let (original, folder, name) = match name.strip_prefix(".cargo/") {
            Some(file) => {
                let cargo = std::env::var_os("CARGO_HOME").map_or(users_home.join(".cargo"), PathBuf::from);
                (cargo.join(file), &self.cache, format!("cargo/{file}"))
            }
            None => (users_home.join(name), &self.home, name.to_owned()),
        };
        if !original.is_file() || original.starts_with(folder) {
            return command;
        }
        link(folder, &name, Some(&original));
        command.readable(original)
    }
}

/// Makes or removes a link, unless that would mean following one that a command planted. If it fails, the tool that
/// needs the file says so.
fn link(folder: &Path, name: &str, target: Option<&Path>) {
    let place = folder.join(name);
    let is_planted = || place.ancestors().skip(1).take_while(|above| *above != folder).any(Path::is_symlink);
    if std::fs::read_link(&place).ok().as_deref() == target || is_planted() {
        return;
    }
    let _ = std::fs::remove_file(&place);
    if let Some((target, above)) = target.zip(place.parent()) {
        let _ = std::fs::create_dir_all(above).and_then(|()| std::os::unix::fs::symlink(target, &place));
    }
}
