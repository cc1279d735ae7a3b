//! Fetches the folders that `[[vendor]]` names.

use std::fs::File;
use std::path::Path;

use gainsay_repo::{AtPath, Error, Repository, Vendor, digest, read_text, tree};
use gainsay_sandbox::{Command, remove_tree};

use crate::surroundings::Surroundings;

/// Starts the `.gitignore` that keeps a fetched folder out of the user's commits.
const MARK: &str = "# Fetched by gainsay:";

pub(crate) fn is_fetched(folder: &Path) -> bool {
    folder.ancestors().any(|folder| read_text(&folder.join(".gitignore")).is_ok_and(|text| text.starts_with(MARK)))
}

pub(crate) fn fetch_missing(repository: &Repository) -> Result<(), Error> {
    for vendor in Vendor::all(repository.root())? {
        let work = repository.work_folder("vendor")?;
        let lock = File::create(work.join("lock")).at(&work)?;
        lock.lock().at(&work)?;
        let (folder, ignore) =
            (repository.root().join(&vendor.path), format!("{MARK} {}\n*\n", digest([&vendor.fetch])));
        if !folder.exists() {
            fetch(repository, &vendor, &work, &ignore)?;
        } else if read_text(&folder.join(".gitignore")).ok() != Some(ignore) {
            return Err(Error::Format(format!(
                "{} was not made by its `fetch` command in gainsay.toml as that stands now; remove it to fetch it again",
                vendor.path
            )));
        }
    }
    Ok(())
}

/// The folder appears in the checkout whole, or not at all.
fn fetch(repository: &Repository, vendor: &Vendor, work: &Path, ignore: &str) -> Result<(), Error> {
    let [copy, fetched] = ["repo", "fetched"].map(|name| work.join(name));
    for folder in [&copy, &fetched] {
        remove_tree(folder).and_then(|()| std::fs::create_dir(folder)).at(folder)?;
    }
    tree::mirror(repository.root(), &copy, &tree::list(repository.root())?)?;
    let surroundings = Surroundings::new(repository, work)?;
    let command = Command::shell(&vendor.fetch).folder(&copy).writable(&copy).writable(&fetched);
    let command = surroundings.online(command).env("GAINSAY_VENDOR", &fetched).env("GIT_CEILING_DIRECTORIES", work);
    let failed = |how: String| Error::Format(format!("cannot fetch {}: `{}` {how}", vendor.path, vendor.fetch));
    let finished = command.run().map_err(|error| failed(error.to_string()))?;
    if !finished.succeeded() {
        return Err(failed(format!("{}:\n{}", finished.ending, finished.last_lines())));
    }
    if tree::list_all(&fetched)?.is_empty() {
        return Err(failed("left $GAINSAY_VENDOR empty".to_owned()));
    }
    tree::write(&fetched, ".gitignore", ignore.as_bytes())?;
    let folder = repository.root().join(&vendor.path);
    std::fs::create_dir_all(folder.parent().unwrap_or(&folder))
        .and_then(|()| std::fs::rename(&fetched, &folder))
        .at(&folder)?;
    remove_tree(&copy).at(&copy)
}
