//! The home folder, caches and variables that a package's commands get in place of the user's.

use std::path::{Path, PathBuf};

use gainsay_repo::{AtPath, Error, Repository};
use gainsay_sandbox::{Command, TempFolder};

const CACHES: &[&str] = &[".cache", ".cargo", ".npm", ".m2", ".gradle", "go"];

pub(crate) struct Surroundings {
    cache: PathBuf,
    temporary: TempFolder,
}

impl Surroundings {
    pub(crate) fn new(repository: &Repository, _folder: &Path) -> Result<Self, Error> {
        let temporary = TempFolder::new().at(&std::env::temp_dir())?;
        let cache = std::env::var_os("GAINSAY_CACHE").map_or(repository.work_folder("cache")?, PathBuf::from);
        std::fs::create_dir_all(&cache).at(&cache)?;
        Ok(Self { cache, temporary })
    }

    pub(crate) fn cache_identity(&self) -> String {
        self.cache.display().to_string()
    }

    pub(crate) fn offline(&self, command: Command) -> Command {
        let home = std::env::home_dir().unwrap_or_default();
        let command = command.env("TMPDIR", self.temporary.path()).env("GAINSAY_CACHE", &self.cache);
        let command =
            command.env("GOCACHE", self.cache.join("go-build")).env("GOMODCACHE", self.cache.join("go-modules"));
        let own = [self.cache.clone(), self.temporary.path().to_owned()];
        CACHES.iter().map(|name| home.join(name)).chain(own).fold(command, Command::writable)
    }

    pub(crate) fn online(&self, command: Command) -> Command {
        self.offline(command).inherit_environment()
    }
}
