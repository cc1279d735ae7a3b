//! What can be told from reading a reproducer: that it is a use of the system, and no unit test of its insides.

use std::path::Path;

use gainsay_index::Language;
use gainsay_repo::{read_json, read_text, tree};

use super::harness::node_name;
use crate::code::{Codebase, Unit};
use crate::error::{Result, refuse};
use crate::stored::reproducer::Reproducer;
use crate::text::words;

/// By the program's ending: ways to read the project's source, to change it, or to get past what it keeps private.
const FORBIDDEN: &[(&[&str], &[&str])] = &[
    (&["py"], &["import inspect", "from inspect", "__code__", "__globals__", "__file__", "linecache", "importlib"]),
    (&["py"], &["unittest.mock", "import mock", "sys.modules", "settrace", "setprofile"]),
    (
        &["js", "mjs"],
        &["require.cache", "require.resolve", "__dirname", "import.meta", "('../", "(\"../", "from '../", "from \"../"],
    ),
    (&["rs"], &["#[path", "include!", "include_str!", "include_bytes!", "transmute"]),
    (&["go"], &["/internal\"", "/internal/", "go:linkname", "go:embed"]),
    (&["java"], &["setAccessible", "\npackage "]),
    (&["c", "cpp"], &[".c\"", ".cc\"", ".cpp\"", "define private", "define static", "Sanitizer", "runtime error"]),
];

/// `package` is the package's folder in the user's checkout.
pub(super) fn require_public_use(
    codebase: &Codebase,
    blamed: &Unit,
    reproducer: &Reproducer,
    package: &Path,
) -> Result<()> {
    let program = format!("\n{}", reproducer.program);
    let forbidden =
        FORBIDDEN.iter().filter(|(endings, _)| endings.contains(&reproducer.ending)).flat_map(|(_, all)| *all);
    if let Some(word) = forbidden.into_iter().find(|word| program.contains(**word)) {
        refuse!(
            "the reproducer holds `{}`. It must use the project as an outside user does, without reading its source, \
             replacing parts of it or reaching into it",
            word.trim()
        );
    }
    // Elsewhere the compiler sees to it.
    let language = blamed.function.language.family();
    if !matches!(language, Language::Python | Language::JavaScript) {
        return Ok(());
    }
    let kin =
        || codebase.units.iter().filter(|unit| unit.function.language.family() == language && !unit.function.is_nested);
    let is_hidden = |name: &str| {
        let mut namesakes = kin().filter(|unit| unit.short_name() == name).peekable();
        namesakes.peek().is_some() && namesakes.all(|unit| !unit.function.is_public)
    };
    let is_inner = language == Language::Python && blamed.function.class.is_none() && !blamed.callers.is_empty();
    let suspects = words(&program).filter(|word| is_marked_private(word) || (is_inner && *word == blamed.short_name()));
    let imports = program
        .lines()
        .filter(|line| line.trim_start().starts_with("from ") || line.trim_start().starts_with("import "));
    let private_module = imports.flat_map(words).find(|word| is_marked_private(word));
    if let Some(name) = suspects.into_iter().find(|name| is_hidden(name)).or(private_module) {
        refuse!(
            "the reproducer names `{name}`, which is private to the project. Go through a public entry point: a bug \
             that no user can reach is none"
        );
    }
    if language == Language::Python && is_marked_private(blamed.short_name()) && program.contains("getattr(") {
        refuse!("the reproducer holds `getattr`, with which it could call the private `{}`", blamed.short_name());
    }
    require_no_deep_import(&program, package)
}

fn is_marked_private(name: &str) -> bool {
    name.starts_with('_') && name.len() > 1 && !name.ends_with("__")
}

/// Node lets a program load any file of a package that does not list its exports.
fn require_no_deep_import(program: &str, package: &Path) -> Result<()> {
    let manifest: serde_json::Value = read_json(&package.join("package.json")).unwrap_or_default();
    let has_front_door = manifest.get("main").is_some() || package.join("index.js").is_file();
    if !has_front_door || manifest.get("exports").is_some() {
        return Ok(());
    }
    let name = node_name(package);
    let is_documented = |specifier: &str| {
        let docs = tree::list(package).unwrap_or_default().into_iter().filter(|file| file.ends_with(".md"));
        let folder = specifier.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| *folder != name);
        let wanted = ['\'', '"'].map(|quote| format!("{quote}{}", folder.unwrap_or(specifier.trim_end_matches(".js"))));
        docs.filter_map(|file| read_text(&package.join(file)).ok())
            .any(|text| wanted.iter().any(|it| text.contains(it)))
    };
    let mut deep = program.split(['\'', '"', '`']).filter(|literal| literal.starts_with(&format!("{name}/")));
    match deep.find(|specifier| !is_documented(specifier)) {
        Some(specifier) => {
            refuse!("the reproducer loads {specifier}, which the docs do not offer. Load \"{name}\" itself")
        }
        None => Ok(()),
    }
}
