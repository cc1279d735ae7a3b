//! `[[vendor]]` in `gainsay.toml`: source that is checked like the repository's own, but fetched and not committed.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Error, is_inside, is_stored, settings};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vendor {
    /// Relative to the repository's root.
    pub path: String,
    /// A line for `sh` that fills the empty folder `$GAINSAY_VENDOR`.
    pub fetch: String,
}

impl Vendor {
    pub fn all(root: &Path) -> Result<Vec<Self>, Error> {
        let mut vendors: Vec<Self> = settings(root, "vendor")?;
        for Self { path, .. } in &mut vendors {
            let plain: PathBuf = Path::new(path).components().filter(|part| part.as_os_str() != ".").collect();
            let plain = plain.to_string_lossy().into_owned();
            let is_linked = Path::new(&plain).ancestors().any(|part| root.join(part).is_symlink());
            if !is_inside(&plain) || is_stored(&plain) || is_linked || plain.split('/').any(|part| part == ".git") {
                return Err(Error::Format(format!(
                    "gainsay.toml: [[vendor]] needs a folder among the repository's source, and `{path}` is not one"
                )));
            }
            *path = plain;
        }
        Ok(vendors)
    }
}
