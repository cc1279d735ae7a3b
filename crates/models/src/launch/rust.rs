//! Builds a Rust driver, as a Cargo package that gainsay writes outside the model's folder.

use std::path::Path;

use gainsay_driver::sdk;
use gainsay_repo::{AtPath, parse_toml, read_text};
use gainsay_sandbox::Command;
use gainsay_target::Target;
use toml::{Table, Value, toml};

use super::built::Builder;
use super::write_if_changed;
use crate::error::Result;
use crate::model::Model;

/// `tokio_unstable` lets the SDK seed `select!`. Flags given so add to the project's, and `RUSTFLAGS` would replace both.
const BUILD: &str = r#"unset RUSTFLAGS; cargo build --offline --quiet --config 'build.rustflags=["--cfg","tokio_unstable","--cap-lints=allow"]'"#;
const SDK: &str = "gainsay-sdk";

pub(super) fn command(model: &Model, target: &Target, driver: &Path) -> Result<Command> {
    let builder = Builder::new(target, "rust", sdk::RUST)?;
    let built = builder.driver(model, |built| {
        let package = builder.workshop.join("package");
        write_if_changed(&package, "Cargo.toml", &manifest(&builder, model, driver)?.to_string())?;
        // The driver gets the versions that the project uses.
        let projects = enclosing(&builder).into_iter().map(|folder| folder.join("Cargo.lock"));
        if let Some(lock) =
            [model.folder_in(target).join("Cargo.lock")].into_iter().chain(projects).find(|lock| lock.is_file())
        {
            write_if_changed(&package, "Cargo.lock", &read_text(&lock)?)?;
        }
        let in_package = |command: Command| command.arg("--manifest-path").arg(package.join("Cargo.toml"));
        if builder.run("cargo fetch --offline", in_package).is_err() {
            builder.fetch("cargo fetch", in_package)?;
        }
        let products = builder.workshop.join("target");
        builder.run(BUILD, |command| in_package(command).arg("--target-dir").arg(&products))?;
        let binary = products.join("debug/gainsay-driver");
        Ok(std::fs::copy(&binary, built.join("driver")).map(drop).at(&binary)?)
    })?;
    Ok(Command::new(built.join("driver")))
}

/// The package's folder and those above it, as far as the copy's root.
fn enclosing(builder: &Builder) -> Vec<std::path::PathBuf> {
    Path::new(&builder.target.package().path).ancestors().map(|folder| builder.target.root().join(folder)).collect()
}

/// The model's own `Cargo.toml`, if it has one, completed with the SDK and the covered crates.
fn manifest(builder: &Builder, model: &Model, driver: &Path) -> Result<Table> {
    let root = builder.target.root();
    let own = read_manifest(root, &model.folder_in(builder.target))?.unwrap_or_default();
    let edition = own.get("package").and_then(|package| package.get("edition")?.as_str()).unwrap_or("2021");
    let (driver, sdk_folder) = (text(driver), text(&builder.sdk_folder()));
    let mut manifest = toml! {
        [workspace]
        [package]
        name = "gainsay-driver"
        edition = edition
        [[bin]]
        name = "gainsay-driver"
        path = driver
        // Line tables say whose code led to a panic in a library.
        [profile.dev]
        opt-level = 1
        debug = "line-tables-only"
    };
    let workspace = enclosing(builder).iter().map(|folder| read_manifest(root, folder)).collect::<Result<Vec<_>>>()?;
    for project in workspace.iter().flatten() {
        project.get("patch").into_iter().for_each(|patch| merge(&mut manifest, "patch", patch));
    }
    for (key, value) in own.iter().filter(|(key, _)| !["package", "bin", "workspace"].contains(&key.as_str())) {
        merge(&mut manifest, key, value);
    }

    let uses_tasks = model.files.iter().any(|(path, text)| path.ends_with(".rs") && text.contains("tasks"));
    let features = if uses_tasks { vec!["seeded-hashes", "tasks"] } else { vec!["seeded-hashes"] };
    let mut dependencies = Table::new();
    for file in &model.manifest.covers {
        for folder in Path::new(file).ancestors().skip(1).map(|folder| root.join(folder)) {
            let covered = read_manifest(root, &folder)?.unwrap_or_default();
            if let Some(name) = covered.get("package").and_then(|package| package.get("name")?.as_str()) {
                let folder = text(&folder);
                dependencies.insert(name.to_owned(), toml!(path = folder).into());
                break;
            }
        }
    }
    let declared = manifest.get("dependencies").and_then(Value::as_table).cloned().unwrap_or_default();
    for (name, wanted) in declared {
        // A covered crate keeps the features that the driver asks for, and is always the copy.
        match (dependencies.get_mut(&name), wanted) {
            (Some(Value::Table(covered)), Value::Table(wanted)) => {
                covered.extend(wanted.into_iter().filter(|(key, _)| key.ends_with("features")));
            }
            (Some(_), _) => {}
            (None, wanted) => drop(dependencies.insert(name, wanted)),
        }
    }
    dependencies.insert(SDK.to_owned(), toml!(path = sdk_folder features = features).into());
    manifest.insert("dependencies".to_owned(), dependencies.into());
    Ok(manifest)
}

/// With every `path` made absolute.
fn read_manifest(root: &Path, folder: &Path) -> Result<Option<Table>> {
    let file = folder.join("Cargo.toml");
    if !file.is_file() {
        return Ok(None);
    }
    let mut manifest = parse_toml(&read_text(&file)?, &text(file.strip_prefix(root).unwrap_or(&file)))?;
    anchor_paths(&mut manifest, folder);
    Ok(Some(manifest))
}

fn anchor_paths(table: &mut Table, folder: &Path) {
    for (key, value) in table {
        match value {
            Value::String(path) if key == "path" => *path = text(&folder.join(&*path)),
            Value::Table(inner) => anchor_paths(inner, folder),
            _ => {}
        }
    }
}

fn merge(table: &mut Table, key: &str, value: &Value) {
    match (table.get_mut(key), value) {
        (Some(Value::Table(old)), Value::Table(new)) => new.iter().for_each(|(key, value)| merge(old, key, value)),
        _ => drop(table.insert(key.to_owned(), value.clone())),
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
