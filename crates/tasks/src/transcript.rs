//! What was said about a task, in order: one JSON object a line.

use std::io::Write;

use gainsay_repo::AtPath;
use serde_json::{Value, json};

use crate::effort::now;
use crate::{Error, Judgement, Queue, secrets};

/// Among a task's records.
pub const TRANSCRIPT_FILE: &str = "transcript.jsonl";

impl Queue {
    /// Adds a line to the task's transcript, without any key that it may hold.
    pub fn note(&self, id: &str, event: &str, content: impl Into<Value>) -> Result<(), Error> {
        let line = json!({"version": 1, "at": now(), "event": event, "content": secrets::redact_json(content.into())});
        let path = self.records(id)?.join(TRANSCRIPT_FILE);
        let mut file = std::fs::File::options().create(true).append(true).open(&path).at(&path)?;
        Ok(file.write_all(format!("{line}\n").as_bytes()).at(&path)?)
    }

    pub(crate) fn note_judgement(&self, id: &str, event: &str, judgement: &Judgement) -> Result<(), Error> {
        match judgement {
            Judgement::Accepted { summary, .. } => self.note(id, event, json!({"accepted": true, "summary": summary})),
            Judgement::Rejected { feedback } => self.note(id, event, json!({"accepted": false, "feedback": feedback})),
        }
    }
}
