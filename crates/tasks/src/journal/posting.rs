//! Which tasks wait. Surveys take time and may overlap, so a logical clock tells which of them saw more.

use std::collections::{HashMap, HashSet};

use gainsay_repo::digest;
use rusqlite::{OptionalExtension, params};

use super::{Files, Journal};
use crate::effort::now;
use crate::task::digest_of_changes;
use crate::{Error, Mark, Task, secrets};

impl Journal {
    pub(crate) fn tick(&self) -> Result<Mark, Error> {
        self.write(|| self.advance_clock())
    }

    pub(super) fn advance_clock(&self) -> Result<Mark, Error> {
        Ok(Mark(self.connection.query_row("UPDATE clock SET mark = mark + 1 RETURNING mark", [], |row| row.get(0))?))
    }

    pub(crate) fn post(&self, poster: &str, Mark(began): Mark, tasks: &[Task]) -> Result<(), Error> {
        let wordings: Vec<String> = tasks.iter().map(digest_of_wording).collect();
        self.write(|| {
            let latest = "SELECT mark FROM survey WHERE poster = ?1";
            if self.connection.query_row(latest, [poster], |row| row.get(0)).optional()? > Some(began) {
                return Ok(());
            }
            self.execute("INSERT OR REPLACE INTO survey VALUES (?1, ?2)", params![poster, began])?;
            let mut query = self.connection.prepare("SELECT id, wording FROM task WHERE poster = ?1")?;
            let known: HashMap<String, String> =
                query.query_map([poster], |row| row.try_into())?.collect::<Result<_, _>>()?;
            for (rank, (task, wording)) in tasks.iter().zip(&wordings).enumerate() {
                if known.get(&task.id) != Some(wording) {
                    self.describe(poster, task, wording)?;
                }
                let reopen = "UPDATE task SET standing = 'waiting', holder = NULL WHERE id = ?1
                              AND (standing = 'withdrawn' OR (standing = 'accepted' AND accepted_mark < ?2))";
                self.execute(reopen, params![task.id, began])?;
                self.execute("UPDATE task SET rank = ?2 WHERE id = ?1 AND rank != ?2", params![task.id, rank])?;
            }
            let needed: HashSet<&str> = tasks.iter().map(|task| task.id.as_str()).collect();
            for id in known.keys().filter(|id| !needed.contains(id.as_str())) {
                self.execute("UPDATE task SET standing = 'withdrawn' WHERE id = ?1 AND standing = 'waiting'", [id])?;
            }
            Ok(())
        })
    }

    fn describe(&self, poster: &str, task: &Task, wording: &str) -> Result<(), Error> {
        self.execute(
            "INSERT INTO task (id, kind, subject, title, standing, poster, wording, posted_at)
             VALUES (?1, ?2, ?3, ?4, 'waiting', ?5, ?6, ?7)
             ON CONFLICT (id) DO UPDATE SET subject = ?3, title = ?4, poster = ?5, wording = ?6",
            params![task.id, task.kind, task.subject, secrets::redact(&task.title), poster, wording, now()],
        )?;
        let guide = digest([&task.guide]);
        self.execute("INSERT OR IGNORE INTO guide VALUES (?1, ?2)", [&guide, &task.guide])?;
        let form = task.form.as_ref().map(|form| serde_json::json!(form).to_string());
        self.execute(
            "INSERT OR REPLACE INTO wording VALUES (?1, ?2, ?3, ?4, ?5)",
            params![task.id, secrets::redact(&task.instructions), guide, task.files.is_some(), form],
        )?;
        task.files.as_ref().map_or(Ok(()), |files| self.replace_files(Files::Given, &task.id, files))
    }

    pub(crate) fn abandon(&self, id: &str, why: &str) -> Result<(), Error> {
        let abandon = "UPDATE task SET standing = 'abandoned', stopped = ?2 WHERE id = ?1 AND standing = 'waiting'";
        self.execute(abandon, [id, why]).map(drop)
    }

    pub(crate) fn reopen_abandoned(&self) -> Result<(), Error> {
        let reopen =
            "UPDATE task SET standing = 'withdrawn', rejections = 0, stopped = NULL WHERE standing = 'abandoned'";
        self.execute(reopen, []).map(drop)
    }
}

fn digest_of_wording(task: &Task) -> String {
    let files = task.files.as_ref().map(digest_of_changes).unwrap_or_default();
    let form = task.form.as_ref().map(|form| format!("{}{}", form.file, form.schema)).unwrap_or_default();
    digest([&task.subject, &task.title, &task.instructions, &task.guide, &files, &form])
}
