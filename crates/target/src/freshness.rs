//! Makes sure that build tools, which compare modification times, notice every change to the copy.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use gainsay_repo::{AtPath, Error, read_text};

const C_FAMILY: &[&str] = &["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "inc", "def"];

/// Returns once a file written in `folder` is sure to be newer than all that exist. File times move in ticks: of some
/// milliseconds on most file systems, and of two seconds on the coarsest.
pub(crate) fn await_next_tick(folder: &Path) -> Result<(), Error> {
    let probe = folder.join("clock");
    let time = || std::fs::write(&probe, ".").and_then(|()| probe.metadata()?.modified()).at(&probe);
    let (first, started) = (time()?, Instant::now());
    while time()? <= first && started.elapsed() < Duration::from_secs(3) {
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// The files that include one of `changed`, directly or not. Few makefiles list their headers.
pub(crate) fn includers<'a>(root: &Path, paths: &'a [String], changed: &[&str]) -> Vec<&'a str> {
    let is_c = |path: &str| Path::new(path).extension().is_some_and(|ending| C_FAMILY.iter().any(|c| ending == *c));
    let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
    let mut stale: BTreeSet<String> = changed.iter().filter(|path| is_c(path)).map(|path| name(path)).collect();
    if stale.is_empty() {
        return Vec::new();
    }
    let included_by = |path: &str| -> Vec<String> {
        let text = read_text(&root.join(path)).unwrap_or_default();
        let lines = text.lines().filter(|line| line.trim_start().starts_with('#') && line.contains("include"));
        lines.filter_map(|line| line.split(['"', '<', '>']).nth(1)).map(name).collect()
    };
    let mut rest: Vec<_> =
        paths.iter().filter(|path| is_c(path)).map(|path| (path.as_str(), included_by(path))).collect();
    let mut found = Vec::new();
    while let Some(at) = rest.iter().position(|(_, names)| names.iter().any(|name| stale.contains(name))) {
        let (path, _) = rest.swap_remove(at);
        stale.insert(name(path));
        found.push(path);
    }
    found
}

/// Links are passed over: they may lead out of the copy.
pub(crate) fn touch(root: &Path, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
    let now = SystemTime::now();
    let files = paths.into_iter().map(|path| root.join(path));
    files
        .filter(|file| file.canonicalize().is_ok_and(|real| real == *file && real.is_file()))
        .try_for_each(|file| File::open(&file).and_then(|open| open.set_modified(now)).at(&file))
}
