//! Compiled drivers, each kept under the hash of all that went into it.
//!
//! One check goes back and forth between the code, its patch and the audit's changes. Each is built once.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gainsay_driver::sdk;
use gainsay_repo::{AtPath, digest};
use gainsay_sandbox::Command;
use gainsay_target::{Error as TargetError, Target};

use crate::error::Result;
use crate::model::Model;

const MOST_KEPT: usize = 24;
/// Written last into a build's folder, and again each time that the build is used.
const STAMP: &str = "used";

pub(super) struct Builder<'a> {
    pub(super) target: &'a Target<'a>,
    /// For this language's unpacked SDK and caches.
    pub(super) workshop: PathBuf,
    builds: PathBuf,
    sdk: sdk::Files,
}

impl<'a> Builder<'a> {
    pub(super) fn new(target: &'a Target<'a>, language: &str, sdk: sdk::Files) -> Result<Self> {
        let folder = target.environment().join("drivers");
        let builder = Self { target, workshop: folder.join(language), builds: folder.join("built"), sdk };
        fs::create_dir_all(&builder.builds).at(&builder.builds)?;
        super::unpack(&builder.sdk_folder(), sdk)?;
        Ok(builder)
    }

    pub(super) fn sdk_folder(&self) -> PathBuf {
        self.workshop.join("sdk")
    }

    pub(super) fn package_folder(&self) -> PathBuf {
        self.target.root().join(&self.target.package().path)
    }

    /// The folder that `build` filled, now or earlier, for this driver and this code.
    pub(super) fn driver(&self, model: &Model, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let sources = model.files.iter().filter(|(path, _)| !path.ends_with(".tla") && *path != "model.toml");
        let sources = digest(sources.flat_map(|(path, text)| [path, text]));
        self.cached(&[&model.name, &model.manifest.covers.join("\n"), &sources, &self.target.digest()], build)
    }

    pub(super) fn cached(&self, inputs: &[&str], build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let sdk = self.sdk.iter().flat_map(|(path, text)| [*path, *text]);
        let folder = self.builds.join(digest(sdk.chain(inputs.iter().copied()).chain([env!("CARGO_PKG_VERSION")])));
        if !folder.join(STAMP).exists() {
            if folder.exists() {
                fs::remove_dir_all(&folder).at(&folder)?;
            }
            self.forget_old_builds()?;
            fs::create_dir(&folder).at(&folder)?;
            build(&folder)?;
        }
        fs::write(folder.join(STAMP), "\n").at(&folder)?;
        Ok(folder)
    }

    /// Runs `program`, which is gainsay's own text, as the package's build commands are run. Paths go in as
    /// arguments of the shell, so that none needs quoting.
    pub(super) fn run(&self, program: &str, adjust: impl FnOnce(Command) -> Command) -> Result<()> {
        self.finish(program, adjust(self.target.shell(&format!("{program} \"$@\"")).arg("sh")))
    }

    /// The same with the rights of `setup`, for a command that downloads and runs none of the project's code.
    pub(super) fn fetch(&self, program: &str, adjust: impl FnOnce(Command) -> Command) -> Result<()> {
        self.finish(program, adjust(self.target.setup_shell(&format!("{program} \"$@\"")).arg("sh")))
    }

    fn finish(&self, program: &str, command: Command) -> Result<()> {
        let finished = command.run().map_err(TargetError::from)?;
        if !finished.succeeded() {
            return Err(TargetError::Failed { stage: "driver's build", command: program.to_owned(), finished }.into());
        }
        Ok(())
    }

    fn forget_old_builds(&self) -> Result<()> {
        let mut builds: Vec<PathBuf> =
            fs::read_dir(&self.builds).at(&self.builds)?.flatten().map(|entry| entry.path()).collect();
        let used = |build: &PathBuf| build.join(STAMP).metadata().and_then(|stamp| stamp.modified());
        builds.sort_by_cached_key(|build| used(build).unwrap_or(SystemTime::UNIX_EPOCH));
        Ok(builds.iter().rev().skip(MOST_KEPT).try_for_each(|build| fs::remove_dir_all(build).at(build))?)
    }
}
