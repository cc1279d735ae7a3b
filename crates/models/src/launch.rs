//! How a model's driver is started.

use std::time::Duration;

use gainsay_driver::{Launch, sdk};
use gainsay_repo::{read_text, tree};
use gainsay_sandbox::Command;
use gainsay_target::Target;

use crate::error::Result;
use crate::model::Model;
use crate::stored::manifest::Manifest;
use crate::stored::model_folder;

const PYTHON_DRIVER: &str = "driver.py";

/// The driver's file, if the model lacks it.
pub(crate) fn missing_driver(manifest: &Manifest, has: impl Fn(&str) -> bool) -> Option<&'static str> {
    (manifest.command.is_none() && !has(PYTHON_DRIVER)).then_some(PYTHON_DRIVER)
}

impl Model {
    pub(crate) fn launch(&self, target: &Target) -> Result<Launch> {
        let folder = target.root().join(model_folder(&self.name));
        let python_sdk = target.scratch().repository().work_folder("sdk/python")?;
        for (path, text) in sdk::PYTHON {
            if read_text(&python_sdk.join(path)).ok().as_deref() != Some(text) {
                tree::write(&python_sdk, path, text.as_bytes())?;
            }
        }
        let faults: Vec<&str> = self.manifest.faults.iter().map(|fault| fault.kind.as_str()).collect();
        let command = match &self.manifest.command {
            Some(line) => Command::shell(line),
            None => Command::new("python3").args(["-u", "-m", "gainsay"]).arg(folder.join(PYTHON_DRIVER)),
        };
        let command = target
            .place(command, Some(&python_sdk))
            .env("GAINSAY_ROOT", target.root())
            .env("GAINSAY_MODEL", folder)
            .env("GAINSAY_FAULTS", faults.join(" "));
        Ok(Launch { command, reply_limit: Duration::from_secs(self.manifest.bounds.reply_seconds.into()) })
    }
}
