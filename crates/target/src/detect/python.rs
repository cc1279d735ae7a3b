//! Python projects, as checkouts and as sdists.

use super::{Sources, is_release};
use crate::Package;

/// The names under which projects list what their tests need, most exact first.
const TEST_EXTRAS: &[&str] = &["test", "tests", "testing", "dev"];

pub(super) fn defaults(sources: &Sources, is_installable: bool) -> Package {
    let text = sources.text("pyproject.toml");
    let manifest: toml::Table = text.parse().unwrap_or_default();
    // Such a build asks git for the version, and the copy has no history.
    let asks_git = ["setuptools_scm", "setuptools-scm", "hatch-vcs"]
        .iter()
        .any(|tool| !is_release(sources.folder) && (text.contains(tool) || sources.text("setup.py").contains(tool)));
    let version = if asks_git { "SETUPTOOLS_SCM_PRETEND_VERSION=999 " } else { "" };
    let has_tests = sources.has_tests(&[".py"]);
    let installing = |what: &str| {
        let install = format!("{version}python -m pip install -q pytest{what}");
        Package::of(&["python3 -m venv \"$GAINSAY_ENV\"", &install], &[], has_tests.then_some("python -m pytest -q -x"))
    };

    let itself = if is_installable { " -e ." } else { "" };
    let listed = if sources.has("requirements.txt") { " -r requirements.txt" } else { "" };
    let extras = manifest.get("project").and_then(|project| project.get("optional-dependencies"));
    let mut for_tests = match TEST_EXTRAS.iter().find(|name| extras.is_some_and(|extras| extras.get(name).is_some())) {
        Some(extra) => format!(" -e '.[{extra}]'{listed}"),
        None => format!("{itself}{listed}"),
    };
    let mut lists =
        TEST_EXTRAS.iter().flat_map(|name| [format!("requirements-{name}.txt"), format!("{name}-requirements.txt")]);
    if let Some(list) = lists.find(|name| sources.has(name)) {
        for_tests += &format!(" -r {list}");
    }
    let mut package = installing(&if has_tests { for_tests } else { format!("{itself}{listed}") });
    // A release's pins and its `setup.py` age. Its source is on `PYTHONPATH` even if it is not installed.
    if is_release(sources.folder) {
        package = package.or(installing(itself)).or(installing(""));
    }
    package
}
