//! The project's own tests count as evidence only if they pass, and run the scratch copy.

use std::path::Path;

use gainsay_repo::{is_stored, tree};

use crate::{Error, Target, detect, is_code, is_manifest, is_test};

impl Target<'_> {
    /// Runs the project's tests, and requires that they notice broken source. False if there are none to run.
    pub fn vouch(&mut self) -> Result<bool, Error> {
        let in_package = |path: &&String| Path::new(path).starts_with(&self.package().path) && !is_stored(path);
        let code =
            self.scratch().originals().iter().filter(in_package).filter(|path| is_code(path) && !is_manifest(path));
        let (tests, source): (Vec<String>, Vec<String>) = code.cloned().partition(|path| is_test(path));
        if self.package().test.is_empty() {
            return match tests.into_iter().next().filter(|_| self.package().untested.is_none()) {
                Some(test) => Err(Error::TestsNotRun(test)),
                None => Ok(false),
            };
        }
        // A real project's tests take minutes, and trying, submitting and checking one answer would each run them.
        let (passed, revision) = (self.scratch().repository().work_folder("passed")?, self.digest());
        if passed.join(&revision).exists() {
            return Ok(true);
        }
        self.test()?;
        if !source.is_empty() && !self.depends_on(&source, |target| target.test().is_ok())? {
            return Err(Error::TestsMissTheCopy);
        }
        tree::write(&passed, &revision, b"")?;
        Ok(true)
    }

    /// Why no tests are run, in words for a finding. `None` if they are.
    pub fn untested(&self) -> Option<&str> {
        self.package().test.is_empty().then(|| self.package().untested.as_deref().unwrap_or(detect::NO_TESTS))
    }
}
