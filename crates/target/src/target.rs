//! Runs one package's commands in the scratch copy.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gainsay_repo::{AtPath, Changes, WORK_FOLDER, digest, is_stored};
use gainsay_sandbox::Command;

use crate::surroundings::Surroundings;
use crate::{Error, Package, RunningServices, Scratch, detect};

const COMMAND_LIMIT: Duration = Duration::from_secs(30 * 60);
/// The folders of `.gainsay/` that drivers are loaded from.
const SHARED_WITH_DRIVERS: [&str; 2] = ["sdk", "drivers"];
/// Neither Python nor any language that is compiled can load this.
const UNLOADABLE: &str = "gainsay broke this file on purpose ) ] } ( \n";

/// The scratch copy, with one package's commands and environment.
pub struct Target<'a> {
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) package: Package,
    pub(crate) surroundings: Surroundings,
    environment: PathBuf,
}

impl<'a> Target<'a> {
    /// Sets the package up, unless that was done with the same commands and manifests, and builds it.
    pub fn prepare(scratch: &'a mut Scratch, package: Package) -> Result<Self, Error> {
        let environment = scratch.folder().join("environments").join(&digest([&package.path])[..8]);
        std::fs::create_dir_all(&environment).at(&environment)?;
        let surroundings = Surroundings::new(scratch.repository(), scratch.folder())?;
        let mut target = Self { scratch, package, surroundings, environment };
        target.set_up()?;
        target.build()?;
        Ok(target)
    }

    /// `$GAINSAY_ENV`: where `setup` installs things. Its `bin` leads the `PATH`.
    pub fn environment(&self) -> &Path {
        &self.environment
    }

    pub fn scratch(&self) -> &Scratch {
        self.scratch
    }

    pub fn root(&self) -> &Path {
        self.scratch.root()
    }

    pub fn package(&self) -> &Package {
        &self.package
    }

    /// Runs `work` with `changes` laid on top and built, then takes them back.
    pub fn with<T>(&mut self, changes: &Changes, work: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        let before = self.scratch.laid().clone();
        self.scratch.lay(&before.then(changes))?;
        let outcome = self.build().map(|()| work(self));
        self.scratch.lay(&before)?;
        self.build()?;
        outcome
    }

    /// Whether `succeeds` stops succeeding once `files` are broken: the proof that it runs this copy of them, and not
    /// an installed one that no patch would reach.
    pub fn depends_on(&mut self, files: &[String], succeeds: impl FnOnce(&mut Self) -> bool) -> Result<bool, Error> {
        let broken = files.iter().fold(Changes::default(), |changes, file| changes.with(file, UNLOADABLE));
        match self.with(&broken, succeeds) {
            Err(Error::Failed { .. }) => Ok(true),
            outcome => outcome.map(|succeeded| !succeeded),
        }
    }

    /// Runs the project's own tests.
    pub fn test(&self) -> Result<(), Error> {
        let _services = self.start_services()?;
        let outcome = self.scratch.while_building(|| self.run("test", &self.package.test, Self::shell))?;
        // What is restored may be a tracked file that the build writes.
        if self.scratch.restore()? {
            self.build()?;
        }
        outcome
    }

    /// Changes with the commands, and with any file of the project as it is laid now.
    pub fn digest(&self) -> String {
        let paths = self.scratch.originals().iter().map(String::as_str).chain(self.scratch.laid().paths());
        let file = |path: &str| digest([path.as_bytes(), &self.scratch.intended(path).unwrap_or_default()]);
        digest(
            paths.filter(|path| !is_stored(path)).map(file).chain([format!("{:?}", self.package), self.setup_stamp()]),
        )
    }

    pub fn start_services(&self) -> Result<RunningServices, Error> {
        RunningServices::start(&self.package.services, |line| self.shell(line))
    }

    /// Puts a command in the package's folder and sandbox, where it can read the copy and not change it.
    /// `python_path` comes ahead of the package's own.
    pub fn place(&self, command: Command, python_path: Option<&Path>) -> Command {
        self.offline(self.locate(command, python_path))
    }

    /// A line for `sh` with the rights of `build`: it can write to the copy, and has no network.
    pub fn shell(&self, line: &str) -> Command {
        self.offline(self.writing(line))
    }

    /// A line for `sh` with the rights of `setup`: also the network, and the user's settings for registries.
    pub fn setup_shell(&self, line: &str) -> Command {
        self.for_java(self.surroundings.online(self.writing(line)), "")
    }

    fn offline(&self, command: Command) -> Command {
        // Maven refuses a download whose mirror it does not know, and the mirrors' settings are only for `setup`.
        self.for_java(self.surroundings.offline(command), " -Daether.enhancedLocalRepository.trackingFilename=none")
    }

    /// Not for every package, as each Java process prints the variable.
    fn for_java(&self, command: Command, more: &str) -> Command {
        let folder = self.root().join(&self.package.path);
        match ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|name| folder.join(name).exists()) {
            true => command.env("JAVA_TOOL_OPTIONS", self.surroundings.java_options() + more),
            false => command,
        }
    }

    fn writing(&self, line: &str) -> Command {
        let command = self.locate(Command::shell(line), None).writable(self.root()).writable(&self.environment);
        command.timeout(COMMAND_LIMIT).output_limit(1 << 20)
    }

    fn locate(&self, command: Command, python_path: Option<&Path>) -> Command {
        let folder = self.root().join(&self.package.path);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let programs = std::iter::once(self.environment.join("bin")).chain(std::env::split_paths(&inherited));
        let modules = python_path.map(Path::to_owned).into_iter().chain([folder.join("src"), folder.clone()]);
        let work = self.scratch.repository().root().join(WORK_FOLDER);
        let readable = [self.root(), &self.environment].into_iter().chain(python_path).map(Path::to_owned);
        let mut command =
            readable.chain(SHARED_WITH_DRIVERS.map(|name| work.join(name))).fold(command, Command::readable);
        if detect::is_published_crate(self.scratch.repository().root(), &self.package.path) {
            // As Cargo treats any dependency: lints that are newer than the code must not fail its build.
            command = command.env("RUSTFLAGS", "--cap-lints=allow").env("RUSTDOCFLAGS", "--cap-lints=allow");
        }
        command
            .env("PATH", joined(programs))
            .env("PYTHONPATH", joined(modules))
            .env("GAINSAY_ENV", &self.environment)
            // A cached module is matched by size and whole seconds, and would hide a quick patch of the same size.
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("PYTHONHASHSEED", "0")
            // The copy lies inside the user's checkout, which git must not find from there.
            .env("GIT_CEILING_DIRECTORIES", self.root().parent().unwrap_or(self.root()))
            .folder(folder)
    }

    fn build(&self) -> Result<(), Error> {
        if self.package.build.is_empty() {
            return Ok(());
        }
        self.scratch.while_building(|| self.run("build", &self.package.build, Self::shell))?
    }

    pub(crate) fn run(
        &self,
        stage: &'static str,
        lines: &[String],
        shell: fn(&Self, &str) -> Command,
    ) -> Result<(), Error> {
        for line in lines {
            let finished = shell(self, line).run()?;
            if !finished.succeeded() {
                return Err(Error::Failed { stage, command: line.clone(), finished });
            }
        }
        Ok(())
    }
}

fn joined(paths: impl Iterator<Item = PathBuf>) -> OsString {
    paths.map(PathBuf::into_os_string).collect::<Vec<_>>().join(":".as_ref())
}
