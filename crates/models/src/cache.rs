//! Remembers results under a hash of all that they depend on, in `.gainsay/results/`.

use gainsay_repo::{Repository, digest, read_json, to_json, tree};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;

/// Not `cache`, which builds and drivers can write to: they could then pass verdicts on themselves.
const FOLDER: &str = "results";

/// One place in the cache.
pub(crate) struct Slot {
    repository: Repository,
    name: String,
}

impl Slot {
    pub(crate) fn of(repository: &Repository, inputs: &[&str]) -> Self {
        // Another build of gainsay may have other rules.
        let program = std::env::current_exe().and_then(std::fs::metadata).ok();
        let program = format!("{:?}", program.map(|file| (file.len(), file.modified().ok())));
        Self { repository: repository.clone(), name: digest(inputs.iter().copied().chain([program.as_str()])) }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self) -> Option<T> {
        read_json(&self.repository.work_folder(FOLDER).ok()?.join(&self.name)).ok()
    }

    pub(crate) fn put(&self, value: &impl Serialize) -> Result<()> {
        Ok(tree::write(&self.repository.work_folder(FOLDER)?, &self.name, &to_json(value)?)?)
    }

    /// An error is not remembered.
    pub(crate) fn or_compute<T: Serialize + DeserializeOwned>(&self, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.get() {
            Some(known) => Ok(known),
            None => compute().and_then(|value| self.put(&value).map(|()| value)),
        }
    }
}
