//! Temporary folders that do not pile up when gainsay is killed.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;

const PREFIX: &str = "gainsay-held-";
const MEMORY: &str = "/dev/shm";

/// Removed when dropped. Its owner holds a lock on it, so a later process can tell one that was abandoned.
#[derive(Debug)]
pub struct TempFolder {
    path: PathBuf,
    _lock: File,
}

impl TempFolder {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    /// In memory, unless `TMPDIR` is set: code that syncs its files to a disk would spend most of its time waiting.
    pub fn in_memory() -> io::Result<Self> {
        match std::env::var_os("TMPDIR") {
            None => Self::within(Path::new(MEMORY)).or_else(|_| Self::new()),
            Some(_) => Self::new(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn within(parent: &Path) -> io::Result<Self> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(|| [&std::env::temp_dir(), Path::new(MEMORY)].into_iter().for_each(sweep));
        let private = std::fs::Permissions::from_mode(0o700);
        let path = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?.keep();
        let lock = File::open(&path)?;
        lock.lock()?;
        Ok(Self { path, _lock: lock })
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let _ = remove_tree(&self.path);
    }
}

fn sweep(parent: &Path) {
    for entry in std::fs::read_dir(parent).into_iter().flatten().flatten() {
        // A new folder is without its lock for a moment.
        let is_mine_and_settled = |found: std::fs::Metadata| {
            let age = found.modified().ok().and_then(|time| time.elapsed().ok());
            found.is_dir()
                && found.uid() == rustix::process::geteuid().as_raw()
                && age.is_some_and(|age| age.as_secs() >= 5)
        };
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(is_mine_and_settled)
            && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
        {
            let _ = remove_tree(&entry.path());
        }
    }
}

/// Removes a folder, if it is there, even where a tool has made parts of it read-only, as Go does.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    fn unlock(folder: &Path) {
        let _ = std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700));
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|entry| unlock(&entry.path()));
    }
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied && !folder.is_symlink() => {
            unlock(folder);
            std::fs::remove_dir_all(folder)
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_abandoned_folders() {
        let parent = tempfile::tempdir().unwrap();
        let held = TempFolder::within(parent.path()).unwrap();
        let [abandoned, foreign] = ["gainsay-held-x", "gainsay-x"].map(|name| parent.path().join(name));
        for folder in [held.path(), &abandoned, &foreign] {
            std::fs::create_dir_all(folder.join("inner")).unwrap();
            File::open(folder).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        sweep(parent.path());
        assert_eq!([held.path(), &abandoned, &foreign].map(Path::exists), [true, false, true]);
    }
}
