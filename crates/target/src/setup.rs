//! Installs a package's dependencies, once.

use std::path::Path;

use gainsay_repo::{AtPath, Changes, digest, is_stored, tree};
use gainsay_sandbox::remove_tree;

use crate::{Error, Package, Target, is_manifest};

impl Target<'_> {
    /// Settles on the first of the package and its fallbacks whose setup succeeds, or did so before.
    pub(crate) fn set_up(&mut self) -> Result<(), Error> {
        let fallback = |package: &Package| package.fallback.as_deref().cloned();
        let choices: Vec<Package> = std::iter::successors(Some(self.package.clone()), fallback).collect();
        let ready = self.environment().with_extension("ready");
        let recorded = std::fs::read_to_string(&ready).unwrap_or_default();
        for choice in &choices {
            self.choose(choice)?;
            if self.placed_stamp() == recorded {
                return Ok(());
            }
        }
        let (folder, name) =
            (ready.parent().unwrap_or(&ready), ready.file_name().unwrap_or_default().to_string_lossy());
        tree::remove(folder, &name)?;
        let mut first_failure = None;
        for choice in &choices {
            self.choose(choice)?;
            match self.install() {
                Ok(()) => return Ok(tree::write(folder, &name, self.placed_stamp().as_bytes())?),
                Err(failure @ Error::Failed { .. }) => drop(first_failure.get_or_insert(failure)),
                Err(other) => return Err(other),
            }
        }
        first_failure.map_or(Ok(()), Err)
    }

    fn choose(&mut self, choice: &Package) -> Result<(), Error> {
        self.package = Package { fallback: None, ..choice.clone() };
        let mut manifests = Changes::default();
        for (name, content) in choice.adapted.iter() {
            manifests.set(&Path::new(&choice.path).join(name).to_string_lossy(), content.map(<[u8]>::to_vec));
        }
        Ok(self.scratch.adapt(manifests)?)
    }

    fn install(&mut self) -> Result<(), Error> {
        let environment = self.environment();
        remove_tree(environment).and_then(|()| std::fs::create_dir_all(environment)).at(environment)?;
        // Setup has the network, which code that an agent patched must not get.
        let laid = self.scratch.laid().clone();
        self.scratch.lay(&laid.only(is_stored))?;
        let outcome = self.scratch.while_building(|| self.run("setup", &self.package.setup, Self::setup_shell))?;
        self.scratch.lay(&laid)?;
        self.scratch.restore()?;
        outcome
    }

    /// Changes with the setup commands, and with the manifests of the package, its members and its workspace.
    pub(crate) fn setup_stamp(&self) -> String {
        let package = Path::new(&self.package.path);
        let is_related =
            |path: &Path| path.starts_with(package) || path.parent().is_some_and(|up| package.starts_with(up));
        let manifests = self.scratch.originals().iter().filter(|path| is_manifest(path) && !is_stored(path));
        let manifests = manifests.filter(|path| is_related(Path::new(path)));
        let manifests = manifests.map(|path| self.scratch.intended(path).unwrap_or_default());
        digest(self.package.setup.iter().map(|line| line.as_bytes().to_vec()).chain(manifests))
    }

    /// Installs record absolute paths, so a checkout that moved is set up again, as is one whose cache is new.
    fn placed_stamp(&self) -> String {
        let place = self.root().as_os_str().as_encoded_bytes();
        digest([self.setup_stamp().as_bytes(), place, self.surroundings.cache_identity().as_bytes()])
    }
}
