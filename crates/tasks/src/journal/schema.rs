//! The journal's tables, as the steps that lead from each format version to the next.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::Error;

const STEPS: [&str; 2] = [
    "CREATE TABLE task (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL, title TEXT NOT NULL,
        instructions TEXT NOT NULL, standing TEXT NOT NULL, rejections INTEGER NOT NULL DEFAULT 0, feedback TEXT);
    CREATE TABLE attempt (
        task TEXT NOT NULL, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, accepted INTEGER NOT NULL, said TEXT NOT NULL);
    CREATE TABLE seeded (task TEXT, path TEXT, digest TEXT NOT NULL, PRIMARY KEY (task, path));
    CREATE TABLE stored (task TEXT, path TEXT, content BLOB, PRIMARY KEY (task, path));",
    // Long texts leave `task`, so that listing thousands of tasks reads little.
    "CREATE TABLE guide (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE wording (
        task TEXT PRIMARY KEY, instructions TEXT NOT NULL, guide TEXT, has_files INTEGER NOT NULL DEFAULT 0, form TEXT);
    INSERT INTO wording (task, instructions) SELECT id, instructions FROM task;
    ALTER TABLE task DROP COLUMN instructions;
    CREATE TABLE given (task TEXT, path TEXT, content BLOB, PRIMARY KEY (task, path));
    CREATE TABLE tried (
        task TEXT PRIMARY KEY, answer TEXT NOT NULL, repository TEXT NOT NULL, accepted INTEGER NOT NULL, said TEXT NOT NULL);
    CREATE TABLE would_store (task TEXT, path TEXT, content BLOB, PRIMARY KEY (task, path));
    CREATE TABLE survey (poster TEXT PRIMARY KEY, mark INTEGER NOT NULL);
    CREATE TABLE clock (mark INTEGER NOT NULL);
    INSERT INTO clock VALUES (0);
    ALTER TABLE task ADD poster TEXT NOT NULL DEFAULT 'models';
    ALTER TABLE task ADD wording TEXT NOT NULL DEFAULT '';
    ALTER TABLE task ADD rank INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD is_seeded INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD accepted_mark INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD stopped TEXT;
    ALTER TABLE task ADD holder TEXT;
    ALTER TABLE task ADD lease_seconds REAL;
    ALTER TABLE task ADD renewed_at REAL;
    ALTER TABLE task ADD attempts INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD tries INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD posted_at REAL;
    ALTER TABLE task ADD started_at REAL;
    ALTER TABLE task ADD accepted_at REAL;
    ALTER TABLE task ADD gate_seconds REAL NOT NULL DEFAULT 0;
    ALTER TABLE task ADD estimated_prompt INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD estimated_answer INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE task ADD usage TEXT;
    UPDATE task SET is_seeded = id IN (SELECT task FROM seeded),
        attempts = (SELECT count(*) FROM attempt WHERE task = id),
        accepted_at = (SELECT max(unixepoch(at)) FROM attempt WHERE task = id AND accepted);
    CREATE INDEX by_standing ON task (standing, rank);",
];

pub(super) fn migrate(connection: &Connection) -> Result<(), Error> {
    let version = || connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    if version()? as usize == STEPS.len() {
        return Ok(());
    }
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    // Read again under the lock: another process may have been first.
    let found = version()?;
    for step in STEPS.get(found as usize..).ok_or(Error::NewerJournal(found))? {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "user_version", STEPS.len() as u32)?;
    Ok(transaction.commit()?)
}
