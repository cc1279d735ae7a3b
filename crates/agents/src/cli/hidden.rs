//! The secrets that an agent could reach from its folder, which lies inside the user's checkout.

use std::path::{Path, PathBuf};

use gainsay_repo::{WORK_FOLDER, tree};
use gainsay_tasks::secrets;

use crate::Error;

/// Files that git ignores are judged by name, and only this deep: below lie dependencies, with their test keys.
const IGNORED_DEPTH: usize = 3;

/// The secret files, their twins in the scratch copies, and the history that may hold them.
pub(super) fn secrets_of(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_secret = |path: &String| secrets::looks_secret(path, &std::fs::read(root.join(path)).unwrap_or_default());
    let listed: Vec<String> =
        tree::list(root)?.into_iter().filter(|path| root.join(path).is_file()).filter(is_secret).collect();
    let work = root.join(WORK_FOLDER);
    let copies = below(&work, 2, &|folder| !folder.ends_with("tasks"));
    let mut hidden: Vec<PathBuf> = copies
        .iter()
        .map(PathBuf::as_path)
        .chain([root])
        .flat_map(|copy| listed.iter().map(|path| copy.join(path)))
        .collect();
    hidden.extend((!listed.is_empty()).then(|| root.join(".git")));
    let has_secret_name = |file: &PathBuf| {
        file.is_file() && file.strip_prefix(root).is_ok_and(|path| secrets::looks_secret(&path.to_string_lossy(), b""))
    };
    let is_entered = |folder: &Path| folder != work && !folder.ends_with(".git") && !folder.ends_with("node_modules");
    hidden.extend(below(root, IGNORED_DEPTH, &is_entered).into_iter().filter(has_secret_name));
    hidden.retain(|path| path.exists());
    Ok(hidden)
}

fn below(folder: &Path, depth: usize, is_entered: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if depth > 1 && entry.file_type().is_ok_and(|kind| kind.is_dir()) && is_entered(&entry.path()) {
            paths.extend(below(&entry.path(), depth - 1, is_entered));
        }
        paths.push(entry.path());
    }
    paths
}
