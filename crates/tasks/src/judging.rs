//! From the edits in a task's folder to a judgement.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use gainsay_repo::{Changes, decode_text, digest, is_stored, tree};

use crate::folder::{self, Seeded};
use crate::journal::Judged;
use crate::task::digest_of_changes;
use crate::{Error, Gate, Judgement, Queue, Standing, Task, estimate_tokens, secrets};

impl Queue {
    /// Judges the answer as it stands, and uses no attempt.
    pub fn try_answer(&self, id: &str, gate: &dyn Gate) -> Result<Judgement, Error> {
        let task = self.open_task(id)?;
        let (judged, inputs) = match self.read_answer(&task)? {
            Ok(answer) => {
                let inputs = (digest_of_answer(&task, &answer), folder::digest_of_repository(self.repository.root())?);
                (self.judge(&task, &answer, || gate.judge(&task, &answer))?, Some(inputs))
            }
            Err(feedback) => (refused(feedback), None),
        };
        self.journal.record_try(id, &judged, inputs.as_ref())?;
        self.note_judgement(id, "try", &judged.judgement)?;
        Ok(judged.judgement)
    }

    /// Hands the answer in. If it was just tried, and the repository is as it was then, the gate does not run again.
    ///
    /// The journal is written before the files, so that after a kill [`Self::recall`] finishes the job.
    pub fn submit(&self, id: &str, gate: &dyn Gate) -> Result<Judgement, Error> {
        let task = self.open_task(id)?;
        let judged = match self.read_answer(&task)? {
            Ok(answer) => {
                self.judge(&task, &answer, || match self.journal.tried(id, &digest_of_answer(&task, &answer))? {
                    Some((then, judgement)) if then == folder::digest_of_repository(self.repository.root())? => {
                        Ok(judgement)
                    }
                    _ => gate.judge(&task, &answer),
                })?
            }
            Err(feedback) => refused(feedback),
        };
        self.journal.record_attempt(id, &judged)?;
        if let Judgement::Accepted { store, .. } = &judged.judgement {
            self.repository.store(store)?;
            self.journal.record_stored(id)?;
        }
        self.note_judgement(id, "submit", &judged.judgement)?;
        Ok(judged.judgement)
    }

    /// A hash of the edits in the task's folder, to tell whether they moved on; `None` if there are none.
    pub fn draft(&self, id: &str) -> Result<Option<String>, Error> {
        let Some(seeded) = self.journal.seeded(id)? else { return Ok(None) };
        let (task, copy) = (self.entry(id)?.task, self.copy(id)?);
        Ok(match folder::edits(&task, &copy, &self.journal.seeded(id)?.unwrap_or(seeded))? {
            Ok(answer) => (!answer.is_empty()).then(|| digest_of_changes(&answer)),
            Err(refusal) => Some(digest([refusal])),
        })
    }

    fn open_task(&self, id: &str) -> Result<Task, Error> {
        let entry = self.entry(id)?;
        match entry.standing {
            Standing::Waiting => Ok(entry.task),
            standing => Err(Error::Closed { id: id.to_owned(), standing }),
        }
    }

    fn judge(
        &self,
        task: &Task,
        answer: &Changes,
        gate: impl FnOnce() -> Result<Judgement, Error>,
    ) -> Result<Judged, Error> {
        let started = Instant::now();
        // A gate quotes what tests and drivers print, and its words go into the next prompt.
        let judgement = match gate()? {
            Judgement::Accepted { summary, store } => {
                Judgement::Accepted { summary: secrets::redact(&summary).into_owned(), store }
            }
            Judgement::Rejected { feedback } => {
                Judgement::Rejected { feedback: secrets::redact(&feedback).into_owned() }
            }
        };
        let new_bytes = answer.iter().map(|(path, content)| {
            let (before, after) = (self.original(task, path), decode_text(content.unwrap_or_default()));
            let old_lines: HashSet<&str> = before.lines().collect();
            after.lines().filter(|line| !old_lines.contains(line)).map(|line| line.len() + 1).sum::<usize>()
        });
        let answer_tokens = estimate_tokens(new_bytes.sum());
        Ok(Judged { judgement, gate_seconds: started.elapsed().as_secs_f64(), answer_tokens })
    }

    fn original(&self, task: &Task, path: &str) -> String {
        match &task.files {
            Some(files) => decode_text(files.content(path).unwrap_or_default()),
            None => decode_text(&std::fs::read(self.repository.root().join(path)).unwrap_or_default()),
        }
    }

    /// The edits, or why no gate need see them.
    fn read_answer(&self, task: &Task) -> Result<Result<Changes, String>, Error> {
        let copy = self.copy(&task.id)?;
        let seeded = self.journal.seeded(&task.id)?.unwrap_or_default();
        let answer = match folder::edits(task, &copy, &seeded)? {
            Ok(answer) if answer.is_empty() => {
                return Ok(Err(format!("Nothing was changed in {}, so there is no answer yet.", copy.display())));
            }
            Ok(answer) => answer,
            refusal => return Ok(refusal),
        };
        for (path, content) in answer.iter() {
            if task.files.is_none() && folder::is_withheld(self.repository.root(), path) {
                return Ok(Err(format!(
                    "The repository's {path} may hold secrets, so it is not yours to write. Remove it."
                )));
            }
            if secrets::adds_key(&self.original(task, path), &decode_text(content.unwrap_or_default())) {
                return Ok(Err(format!("{path} holds a key or a token. An answer may be committed: take it out.")));
            }
        }
        let outdated =
            if task.files.is_none() { self.refresh_outdated(&task.id, &copy, &answer, seeded)? } else { None };
        Ok(outdated.map_or(Ok(answer), Err))
    }

    /// An answer that builds on an old version of a source file would undo the user's later edits to it.
    fn refresh_outdated(
        &self,
        id: &str,
        copy: &Path,
        answer: &Changes,
        mut seeded: Seeded,
    ) -> Result<Option<String>, Error> {
        let root = self.repository.root();
        let mut outdated = Vec::new();
        for path in answer.paths().filter(|path| !is_stored(path) && root.join(path).is_file()) {
            let current = folder::digest_of(&root.join(path))?;
            if seeded.insert(path.to_owned(), current.clone()) != Some(current) {
                outdated.push(path.to_owned());
            }
        }
        if outdated.is_empty() {
            return Ok(None);
        }
        let kept = copy.with_file_name("superseded");
        answer.only(|path| outdated.iter().any(|old| old == path)).write_to(&kept)?;
        tree::mirror(root, copy, &outdated)?;
        self.journal.record_seeded(id, Some(&seeded))?;
        Ok(Some(format!(
            "The user has changed {} since this task began. The copy now has the new text, and yours is in {}. Make your edits again.",
            outdated.join(", "),
            kept.display()
        )))
    }
}

fn refused(feedback: String) -> Judged {
    Judged { judgement: Judgement::Rejected { feedback }, gate_seconds: 0.0, answer_tokens: 0 }
}

fn digest_of_answer(task: &Task, answer: &Changes) -> String {
    digest([&task.subject, &task.instructions, &digest_of_changes(answer)])
}
