//! Builds a Go driver inside the covered module, without changing a file of it.

use std::path::Path;

use gainsay_driver::sdk;
use gainsay_repo::read_text;
use gainsay_sandbox::Command;
use gainsay_target::Target;
use serde_json::{Map, Value, json};

use super::built::Builder;
use super::write_if_changed;
use crate::error::{Result, refuse};
use crate::model::Model;

/// The folder of the module in which the compiler sees the driver, so that it may import `internal` packages.
const PLACE: &str = "gainsay_driver";
const CONSTRAINT: &str = "//go:build gainsay";

pub(super) fn command(model: &Model, target: &Target) -> Result<Command> {
    let builder = Builder::new(target, "go", sdk::GO)?;
    let module = builder.package_folder();
    if !module.join("go.mod").is_file() {
        refuse!("driver.go is built in the module that it covers, and {} has no go.mod", describe(target));
    }
    let sources = || model.files.keys().filter(|file| file.ends_with(".go"));
    if let Some(file) = sources().find(|file| !model.files[*file].lines().any(|line| line.trim() == CONSTRAINT)) {
        refuse!("{file} must begin with the line `{CONSTRAINT}`, or it would break the project's own `go build ./...`");
    }
    let built = builder.driver(model, |built| {
        let sdk = json!(builder.sdk_folder());
        let own = read_text(&module.join("go.mod"))?;
        write_if_changed(built, "go.mod", &format!("{own}\nrequire gainsay v0.0.0\nreplace gainsay => {sdk}\n"))?;
        write_if_changed(built, "go.sum", &read_text(&module.join("go.sum")).unwrap_or_default())?;
        let seen_at = |file: &String| module.join(PLACE).join(file).to_string_lossy().into_owned();
        let overlay: Map<String, Value> =
            sources().map(|file| (seen_at(file), json!(model.folder_in(target).join(file)))).collect();
        write_if_changed(built, "overlay.json", &json!({ "Replace": overlay }).to_string())?;
        builder.run("go build -mod=mod -buildvcs=false -tags=gainsay", |command| {
            let files = [("-modfile", "go.mod"), ("-overlay", "overlay.json"), ("-o", "driver")];
            let command = files.iter().fold(command, |command, (flag, file)| command.arg(flag).arg(built.join(file)));
            command.arg(Path::new(".").join(PLACE)).env("GOWORK", "off")
        })
    })?;
    Ok(Command::new(built.join("driver")))
}

fn describe<'a>(target: &'a Target) -> &'a str {
    Some(target.package().path.as_str()).filter(|path| !path.is_empty()).unwrap_or("the repository's root")
}
