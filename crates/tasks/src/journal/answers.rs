//! What was said of each answer, and what it took.

use gainsay_repo::Changes;
use rusqlite::{OptionalExtension, params};

use super::{Files, Journal};
use crate::effort::now;
use crate::{Error, Judgement, MOST_ATTEMPTS, Standing, Usage, estimate_tokens};

pub(crate) struct Judged {
    pub(crate) judgement: Judgement,
    pub(crate) gate_seconds: f64,
    pub(crate) answer_tokens: u64,
}

impl Journal {
    /// Says whether this was the first time.
    pub(crate) fn record_start(&self, id: &str, prompt_tokens: u64) -> Result<bool, Error> {
        let start = "UPDATE task SET started_at = ?2, estimated_prompt = estimated_prompt + ?3
                     WHERE id = ?1 AND started_at IS NULL AND standing = 'waiting'";
        Ok(self.execute(start, params![id, now(), prompt_tokens])? > 0)
    }

    pub(crate) fn record_usage(&self, id: &str, more: Usage) -> Result<(), Error> {
        self.write(|| {
            let before: Option<String> =
                self.connection.query_row("SELECT usage FROM task WHERE id = ?1", [id], |row| row.get(0))?;
            let mut usage: Usage = before.and_then(|usage| serde_json::from_str(&usage).ok()).unwrap_or_default();
            usage += more;
            self.execute("UPDATE task SET usage = ?2 WHERE id = ?1", [id, &serde_json::json!(usage).to_string()])
                .map(drop)
        })
    }

    /// `inputs` are the hashes of the answer and of the repository, if the gate saw the answer.
    pub(crate) fn record_try(&self, id: &str, judged: &Judged, inputs: Option<&(String, String)>) -> Result<(), Error> {
        self.write(|| {
            self.count(id, judged)?;
            self.execute("UPDATE task SET tries = tries + 1 WHERE id = ?1", [id])?;
            let Some((answer, repository)) = inputs else { return Ok(()) };
            let (is_accepted, said) = match &judged.judgement {
                Judgement::Accepted { summary, store } => {
                    self.replace_files(Files::WouldStore, id, store)?;
                    (true, summary)
                }
                Judgement::Rejected { feedback } => (false, feedback),
            };
            let tried = "INSERT OR REPLACE INTO tried VALUES (?1, ?2, ?3, ?4, ?5)";
            self.execute(tried, params![id, answer, repository, is_accepted, said]).map(drop)
        })
    }

    /// If the latest try was of this answer: the hash of the repository then, and the judgement.
    pub(crate) fn tried(&self, id: &str, answer: &str) -> Result<Option<(String, Judgement)>, Error> {
        self.write(|| {
            let query = "SELECT repository, accepted, said FROM tried WHERE task = ?1 AND answer = ?2";
            Ok(match self.connection.query_row(query, [id, answer], |row| row.try_into()).optional()? {
                Some((repository, true, summary)) => {
                    Some((repository, Judgement::Accepted { summary, store: self.files(Files::WouldStore, id)? }))
                }
                Some((repository, false, feedback)) => Some((repository, Judgement::Rejected { feedback })),
                None => None,
            })
        })
    }

    /// Of two answers that were judged at once, the first to be accepted stands.
    pub(crate) fn record_attempt(&self, id: &str, judged: &Judged) -> Result<(), Error> {
        const ATTEMPT: &str = "INSERT INTO attempt (task, accepted, said) VALUES (?1, ?2, ?3)";
        self.write(|| {
            if self.heading(id)?.standing == Standing::Accepted {
                return Err(Error::Closed { id: id.to_owned(), standing: Standing::Accepted });
            }
            self.count(id, judged)?;
            let attempt =
                "UPDATE task SET attempts = attempts + 1, estimated_answer = estimated_answer + ?2 WHERE id = ?1";
            self.execute(attempt, params![id, judged.answer_tokens])?;
            self.execute("DELETE FROM tried WHERE task = ?1", [id])?;
            self.replace_files(Files::WouldStore, id, &Changes::default())?;
            match &judged.judgement {
                Judgement::Accepted { summary, store } => {
                    self.execute(ATTEMPT, params![id, true, summary])?;
                    self.replace_files(Files::Stored, id, store)?;
                    self.close(id)
                }
                Judgement::Rejected { feedback } => {
                    self.execute(ATTEMPT, params![id, false, feedback])?;
                    let reject = "UPDATE task SET rejections = rejections + 1, feedback = ?2,
                                  standing = iif(rejections + 1 >= ?3, 'abandoned', standing) WHERE id = ?1";
                    self.execute(reject, params![id, feedback, MOST_ATTEMPTS]).map(drop)
                }
            }
        })
    }

    /// Says that the accepted answer's files are in place. No survey that began earlier opens the task again.
    pub(crate) fn record_stored(&self, id: &str) -> Result<(), Error> {
        self.write(|| self.close(id))
    }

    fn close(&self, id: &str) -> Result<(), Error> {
        let close = "UPDATE task SET standing = 'accepted', feedback = NULL, stopped = NULL, holder = NULL,
                     accepted_mark = ?2, accepted_at = ?3 WHERE id = ?1";
        self.execute(close, params![id, self.advance_clock()?.0, now()]).map(drop)
    }

    /// Also renews the lease: its holder is plainly still at work.
    fn count(&self, id: &str, judged: &Judged) -> Result<(), Error> {
        let feedback_tokens = match &judged.judgement {
            Judgement::Accepted { .. } => 0,
            Judgement::Rejected { feedback } => estimate_tokens(feedback.len()),
        };
        let count = "UPDATE task SET gate_seconds = gate_seconds + ?2, estimated_prompt = estimated_prompt + ?3,
                     renewed_at = ?4 WHERE id = ?1";
        self.execute(count, params![id, judged.gate_seconds, feedback_tokens, now()]).map(drop)
    }

    /// What the accepted answer to a task stored; empty if there is none.
    pub(crate) fn stored(&self, id: &str) -> Result<Changes, Error> {
        self.files(Files::Stored, id)
    }
}
