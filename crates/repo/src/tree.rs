//! Lists, writes and mirrors trees of files. Paths are relative to a root, with forward slashes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{AtPath, Error, STORED_FOLDER, Vendor, WORK_FOLDER, git, is_inside, is_stored};

/// Never source, whether or not the repository ignores them.
const NEVER_LISTED: &[&str] =
    &[".git", WORK_FOLDER, "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", "node_modules"];

/// Files that mark a virtual environment, or a build's output such as Cargo's `target`.
const GENERATED_MARKS: &[&str] = &["pyvenv.cfg", "CACHEDIR.TAG"];
/// Starts the name of a file that is still being written.
const DRAFT: &str = ".gainsay-draft-";

/// The files and links that git would track, and all stored and vendored files, in order.
pub fn list(root: &Path) -> Result<Vec<String>, Error> {
    let mut paths = walk(root, true)?;
    // A file can be tracked although `.gitignore` names it.
    let is_there = |path: &String| root.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
    paths.extend(git::tracked_files(root).into_iter().filter(|path| !is_stored(path) && is_there(path)));
    // Broken settings are reported by whoever acts on them.
    let vendored = Vendor::all(root).unwrap_or_default();
    for folder in vendored.iter().map(|vendor| vendor.path.as_str()).chain([STORED_FOLDER]) {
        paths.extend(list_all(&root.join(folder))?.iter().map(|path| format!("{folder}/{path}")));
    }
    Ok(paths.into_iter().collect())
}

/// Like [`list`], but `.gitignore` hides nothing.
pub fn list_all(root: &Path) -> Result<Vec<String>, Error> {
    Ok(walk(root, false)?.into_iter().collect())
}

fn walk(root: &Path, honours_ignores: bool) -> Result<BTreeSet<String>, Error> {
    let mut paths = BTreeSet::new();
    if !root.is_dir() {
        return Ok(paths);
    }
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).git_ignore(honours_ignores).require_git(false).filter_entry(|entry| {
        let is_generated = is_folder(entry) && GENERATED_MARKS.iter().any(|mark| entry.path().join(mark).exists());
        !is_generated && !is_draft(entry.file_name()) && !NEVER_LISTED.iter().any(|name| entry.file_name() == *name)
    });
    for entry in walk.build() {
        let entry = entry.map_err(|error| Error::Format(error.to_string()))?;
        if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()) {
            let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let not_text = || Error::Format(format!("{}: the file's name is not UTF-8", relative.display()));
            paths.insert(relative.to_str().ok_or_else(not_text)?.to_owned());
        }
    }
    Ok(paths)
}

fn is_draft(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(DRAFT.as_bytes())
}

/// Removes the half-written files that killed runs left in `folder`. A live run's draft is only moments old.
pub(crate) fn sweep_drafts(folder: &Path) {
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_draft(entry.file_name()) && age().is_some_and(|age| age.as_secs() >= 10) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The full path, provided that neither `..` nor a linked folder takes it out of `root`.
fn confined(root: &Path, path: &str) -> Result<PathBuf, Error> {
    let through_link =
        || Path::new(path).ancestors().skip(1).any(|part| !part.as_os_str().is_empty() && root.join(part).is_symlink());
    if !is_inside(path) || through_link() {
        return Err(Error::Format(format!("{path} leads out of {}", root.display())));
    }
    Ok(root.join(path))
}

/// Replaces the file in one step, so that a killed run leaves no half of it, and a link is never written through.
pub fn write(root: &Path, path: &str, content: &[u8]) -> Result<(), Error> {
    let file = confined(root, path)?;
    let folder = file.parent().unwrap_or(root);
    fs::create_dir_all(folder).at(folder)?;
    let permissions = fs::metadata(&file).map_or(fs::Permissions::from_mode(0o644), |old| old.permissions());
    let mut draft = tempfile::Builder::new().prefix(DRAFT).permissions(permissions).tempfile_in(folder).at(folder)?;
    draft.write_all(content).at(&file)?;
    draft.persist(&file).map(drop).map_err(|error| error.error).at(&file)
}

pub fn remove(root: &Path, path: &str) -> Result<(), Error> {
    let file = confined(root, path)?;
    match fs::remove_file(&file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.at(&file),
    }
}

/// Makes `paths` in `to` equal those in `from`. Equal files are left alone, which keeps build caches valid.
pub fn mirror(from: &Path, to: &Path, paths: &[String]) -> Result<(), Error> {
    for path in paths {
        let (original, copy) = (from.join(path), confined(to, path)?);
        if copy.is_dir() && !copy.is_symlink() {
            fs::remove_dir_all(&copy).at(&copy)?;
        }
        if original.is_symlink() {
            let mut target = fs::read_link(&original).at(&original)?;
            // An absolute link into the original would let the copy's code write there.
            if let Ok(within) = target.strip_prefix(from) {
                target = to.join(within);
            }
            if fs::read_link(&copy).is_ok_and(|present| present == target) {
                continue;
            }
            remove(to, path)?;
            fs::create_dir_all(copy.parent().unwrap_or(to)).at(&copy)?;
            std::os::unix::fs::symlink(target, &copy).at(&copy)?;
            continue;
        }
        let content = fs::read(&original).at(&original)?;
        if copy.is_symlink() || fs::read(&copy).ok().as_ref() != Some(&content) {
            write(to, path, &content)?;
        }
        let mode = fs::metadata(&original).at(&original)?.permissions().mode();
        fs::set_permissions(&copy, fs::Permissions::from_mode(mode | 0o600)).at(&copy)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_source_and_stored_files_but_nothing_ignored() {
        let root = tempfile::tempdir().unwrap();
        for path in ["a.py", "build/a.o", "env/pyvenv.cfg", ".git/other", "gainsay/build/kept", "x/__pycache__/a.pyc"] {
            write(root.path(), path, b"").unwrap();
        }
        write(root.path(), ".gitignore", b"build/\n").unwrap();
        assert_eq!(list(root.path()).unwrap(), [".gitignore", "a.py", "gainsay/build/kept"]);

        for arguments in [&["init", "-q"][..], &["add", "--force", "build/a.o"]] {
            assert!(std::process::Command::new("git").args(arguments).current_dir(&root).status().unwrap().success());
        }
        assert!(list(root.path()).unwrap().contains(&"build/a.o".to_owned()));
    }

    #[test]
    fn a_mirrored_link_does_not_lead_back_to_the_original() {
        let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        write(from.path(), "data", b"original").unwrap();
        std::os::unix::fs::symlink(from.path().join("data"), from.path().join("link")).unwrap();
        mirror(from.path(), to.path(), &list(from.path()).unwrap()).unwrap();
        fs::write(to.path().join("link"), "changed").unwrap();
        assert_eq!(fs::read(from.path().join("data")).unwrap(), b"original");
    }
}
