//! What a gate needs to know of a task on several functions. It is put by when the task is posted, so that judging an
//! answer does not take reading the whole repository.

use gainsay_repo::{Repository, read_json, to_json, tree};
use serde::{Deserialize, Serialize};

use crate::code::Codebase;
use crate::error::{Result, refuse};

const FOLDER: &str = "contracts/tickets";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) members: Vec<Member>,
    /// The files of which the brief shows a part.
    pub(crate) sources: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Member {
    /// How the brief and the answer name it: `F1`.
    pub(crate) label: String,
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) lines: (u32, u32),
    pub(crate) stem: String,
    pub(crate) inputs: String,
    /// For a contract: each caller's label and id.
    pub(crate) callers: Vec<(String, String)>,
    /// For reasoning: the function as it was shown, and the number of its blocks.
    pub(crate) text: String,
    pub(crate) blocks: usize,
}

impl Member {
    /// `position` counts within the task, from 0.
    pub(crate) fn new(codebase: &Codebase, position: usize, unit: usize, inputs: &str) -> Self {
        let unit = &codebase.units[unit];
        Self {
            label: format!("F{}", position + 1),
            id: unit.function.id.clone(),
            name: unit.short_name().to_owned(),
            file: unit.function.file.clone(),
            lines: (unit.function.line, unit.function.end_line),
            stem: unit.stem.clone(),
            inputs: inputs.to_owned(),
            ..Self::default()
        }
    }
}

impl Ticket {
    pub(crate) fn put_by(&self, repository: &Repository, task: &str) -> Result<()> {
        let (folder, content) = (repository.work_folder(FOLDER)?, to_json(self)?);
        if std::fs::read(folder.join(task)).ok().as_ref() != Some(&content) {
            tree::write(&folder, task, &content)?;
        }
        Ok(())
    }

    pub(crate) fn of(repository: &Repository, task: &str) -> Result<Self> {
        let file = repository.work_folder(FOLDER)?.join(task);
        if !file.exists() {
            refuse!("gainsay has lost its notes on this task; `gainsay run` posts it again");
        }
        Ok(read_json(&file)?)
    }
}
