//! Cargo packages, as checkouts and as published crates.

use std::path::Path;

use gainsay_repo::Changes;
use toml::{Table, Value};

use super::Sources;
use crate::Package;

const FETCH: &str = "cargo fetch";
const BUILD: &str = "cargo build --offline";
const DEVELOPMENT: [&str; 2] = ["dev-dependencies", "dev_dependencies"];

pub(super) fn defaults(sources: &Sources, is_published: bool) -> Package {
    let is_test = |text: String| ["#[test]", "::test]", "::test(", "```"].iter().any(|mark| text.contains(mark));
    let has_tests = sources.has_tests(&[".rs"]) || sources.ending_in(&[".rs"]).any(|path| is_test(sources.text(path)));
    let original: Table = sources.text("Cargo.toml").parse().unwrap_or_default();
    // A checkout's failures are its owner's to hear of.
    if !is_published {
        return Package::of(&[FETCH], &[BUILD], has_tests.then_some("cargo test --offline"));
    }

    let mut manifest = original.clone();
    forget_missing_files(&mut manifest, sources.folder);
    let with = |manifest: &Table, package: Package| match *manifest == original {
        true => package,
        false => Package { adapted: Changes::of("Cargo.toml", manifest.to_string()), ..package },
    };
    let testing = |selection: &str| {
        let test = format!("cargo test --offline{selection}");
        with(&manifest, Package::of(&[FETCH, &format!("{test} --no-run")], &[BUILD], Some(&test)))
    };
    let mut bare = manifest.clone();
    for_each_dependency_owner(&mut bare, |owner| owner.retain(|key, _| !DEVELOPMENT.contains(&key)));
    let bare = with(&bare, Package::of(&[FETCH], &[BUILD], None));
    if !has_tests {
        return bare;
    }
    testing("")
        .or(testing(" --lib --tests"))
        .or(testing(" --lib"))
        .or(bare.without_tests("they or their dependencies do not build"))
}

/// The manifest itself, and each of its `[target.*]` tables.
fn for_each_dependency_owner(manifest: &mut Table, mut visit: impl FnMut(&mut Table)) {
    visit(manifest);
    let targets = manifest.get_mut("target").and_then(Value::as_table_mut).into_iter().flatten();
    targets.filter_map(|(_, target)| target.as_table_mut()).for_each(visit);
}

/// Old crates were published with the manifest of their checkout, which names siblings that were left behind.
fn forget_missing_files(manifest: &mut Table, folder: &Path) {
    let is_missing =
        |path: &Value| path.as_str().is_some_and(|path| !path.contains('*') && !folder.join(path).exists());
    for_each_dependency_owner(manifest, |owner| {
        let lists = owner.iter_mut().filter(|(key, _)| key.ends_with("dependencies"));
        for (key, list) in lists.filter_map(|(key, list)| Some((key, list.as_table_mut()?))) {
            list.retain(|_, dependency| match dependency.as_table_mut() {
                Some(fields) if fields.get("path").is_some_and(is_missing) => {
                    let is_published = fields.contains_key("version");
                    if is_published {
                        fields.remove("path");
                    }
                    is_published || !DEVELOPMENT.contains(&key.as_str())
                }
                _ => true,
            });
        }
    });
    for (kind, usual) in [("test", "tests"), ("bench", "benches"), ("example", "examples")] {
        if let Some(targets) = manifest.get_mut(kind).and_then(Value::as_array_mut) {
            targets.retain(|target| match (target.get("path"), target.get("name").and_then(Value::as_str)) {
                (Some(path), _) => !is_missing(path),
                (None, Some(name)) => {
                    ["", ".rs"].iter().any(|end| folder.join(format!("{usual}/{name}{end}")).exists())
                }
                (None, None) => true,
            });
        }
    }
    let members = manifest.get_mut("workspace").and_then(|workspace| workspace.get_mut("members"));
    if let Some(members) = members.and_then(Value::as_array_mut) {
        members.retain(|member| !is_missing(member));
    }
    if let Some(package) = manifest.get_mut("package").and_then(Value::as_table_mut) {
        package.retain(|key, value| {
            key != "workspace" || value.as_str().is_none_or(|path| folder.join(path).join("Cargo.toml").exists())
        });
    }
}
