//! A task's own folder, and the edits that were made to it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gainsay_repo::{AtPath, Changes, Error, digest, tree};

use crate::{Task, secrets};

const LARGEST_FILE: u64 = 4 << 20;

/// The hash of each file, by path.
pub(crate) type Seeded = BTreeMap<String, String>;

/// Fills the folder with the task's files, or else with the repository's. Secrets stay behind.
pub(crate) fn seed(task: &Task, root: &Path, folder: &Path) -> Result<Seeded, Error> {
    let mut paths = Vec::new();
    match &task.files {
        Some(files) => {
            for (path, content) in files.iter().filter_map(|(path, content)| Some((path, content?))) {
                if !secrets::looks_secret(path, content) {
                    let redacted = std::str::from_utf8(content).map(secrets::redact);
                    tree::write(folder, path, redacted.as_ref().map_or(content, |text| text.as_bytes()))?;
                    paths.push(path.to_owned());
                }
            }
        }
        None => {
            paths.extend(tree::list(root)?.into_iter().filter(|path| !is_withheld(root, path)));
            tree::mirror(root, folder, &paths)?;
        }
    }
    paths.into_iter().map(|path| Ok((path.clone(), digest_of(&folder.join(path))?))).collect()
}

/// Whether a file of the repository looks secret, or is a link to such a file or out of the repository.
pub(crate) fn is_withheld(root: &Path, path: &str) -> bool {
    let Ok(file) = root.join(path).canonicalize() else { return false };
    let Ok(real_path) = file.strip_prefix(root) else { return true };
    let content = std::fs::read(&file).unwrap_or_default();
    secrets::looks_secret(path, &content)
        || (real_path != Path::new(path) && secrets::looks_secret(&real_path.to_string_lossy(), &content))
}

/// The edits since [`seed`], or why they cannot be an answer.
pub(crate) fn edits(task: &Task, folder: &Path, seeded: &Seeded) -> Result<Result<Changes, String>, Error> {
    let present = if task.files.is_some() { tree::list_all(folder)? } else { tree::list(folder)? };
    let mut changes = Changes::default();
    for path in present.into_iter().chain(seeded.keys().cloned()).collect::<BTreeSet<_>>() {
        let file = folder.join(&path);
        let is_link = |part: &&Path| !part.as_os_str().is_empty() && folder.join(part).is_symlink();
        if let Some(link) = Path::new(&path).ancestors().skip(1).find(is_link) {
            return Ok(Err(format!("{} is a symbolic link. An answer holds plain files only.", link.display())));
        }
        if !file.is_file() && !file.is_symlink() {
            changes.set(&path, None);
            continue;
        }
        if seeded.contains_key(&path) && seeded[&path] == digest_of(&file)? {
            continue;
        }
        if file.is_symlink() {
            return Ok(Err(format!("{path} is a symbolic link. An answer holds plain files only.")));
        }
        if file.metadata().at(&file)?.len() > LARGEST_FILE {
            return Ok(Err(format!("{path} is larger than {} MiB. Remove it.", LARGEST_FILE >> 20)));
        }
        changes.set(&path, Some(std::fs::read(&file).at(&file)?));
    }
    Ok(Ok(changes))
}

pub(crate) fn digest_of(file: &Path) -> Result<String, Error> {
    Ok(match std::fs::read_link(file) {
        Ok(target) => digest([b"link", target.as_os_str().as_encoded_bytes()]),
        Err(_) => digest([std::fs::read(file).at(file)?]),
    })
}

/// Changes with any file that a gate can see.
pub(crate) fn digest_of_repository(root: &Path) -> Result<String, Error> {
    // The settings count even if git ignores them.
    let paths = tree::list(root)?.into_iter().chain(["gainsay.toml".to_owned()]);
    let files = paths.flat_map(|path| [digest_of(&root.join(&path)).unwrap_or_default(), path]);
    Ok(digest(files.chain([env!("CARGO_PKG_VERSION").to_owned()])))
}
