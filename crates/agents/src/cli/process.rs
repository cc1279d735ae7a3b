//! One process of an agent: confined, metered while it runs, and stopped when it must be.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use gainsay_repo::{AtPath, read_json, tree};
use gainsay_sandbox::{Command, Finished, Process, TempFolder};
use gainsay_tasks::{BRIEF_FILE, Usage, secrets};
use serde_json::Value;

use super::events::Tally;
use super::{Agent, relay};
use crate::Error;
use crate::assignment::{Assignment, Outcome};
use crate::crew::GATE_STACK;

const NAP: Duration = Duration::from_millis(20);
/// Looking for progress reads the whole folder.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(15);
/// An agent whose task is closed gets this long to exit and report its usage.
const GRACE: Duration = Duration::from_secs(60);
const LARGEST_OUTPUT: usize = 128 << 20;

pub(super) struct Turn<'a> {
    pub(super) agent: &'a Agent,
    pub(super) hidden: &'a [PathBuf],
    pub(super) prompt: &'a str,
    pub(super) session: Option<&'a str>,
    pub(super) tally: Option<&'a mut Tally>,
}

/// The agent's standard output, read while it is written.
struct Stream {
    file: BufReader<File>,
    /// Whole lines up to `complete`, and then the start of one.
    bytes: Vec<u8>,
    complete: usize,
}

impl Turn<'_> {
    /// `None` if the agent ended well and left its answer to be handed in.
    pub(super) fn take(mut self, assignment: &mut Assignment) -> Result<Option<Outcome>, Error> {
        let new_folder = || TempFolder::new().at(&std::env::temp_dir());
        let (temporary, mailbox) = (new_folder()?, new_folder()?);
        let output = mailbox.path().join("output");
        let file = BufReader::new(File::create_new(&output).at(&output)?);
        let mut stream = Stream { file, bytes: Vec::new(), complete: 0 };
        let command = self.command(assignment, temporary.path(), mailbox.path(), &output)?;
        self.tally.iter_mut().for_each(|tally| tally.begin(self.prompt));

        let (crew, task, is_over) = (assignment.crew, assignment.task, AtomicBool::new(false));
        let (watched, finished, served) = std::thread::scope(|scope| {
            let mut process = command.spawn()?;
            let serve = || relay::serve(crew, &task.id, mailbox.path(), &is_over);
            let server =
                std::thread::Builder::new().stack_size(GATE_STACK).spawn_scoped(scope, serve).at(mailbox.path())?;
            let watched = self.watch(assignment, &mut process, &mut stream);
            let finished = process.finish(Duration::ZERO);
            is_over.store(true, Ordering::Relaxed);
            Ok::<_, Error>((watched, finished, server.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })?;

        let read = self.read(assignment, &mut stream);
        if let Some(tally) = &mut self.tally {
            let report = temporary.path().join("usage.json");
            if report.is_file() {
                tally.read_usage_file(&read_json(&report).unwrap_or_default());
            }
            assignment.charge(tally.usage())?;
        }
        let finished = Finished { stdout: String::from_utf8_lossy(&stream.bytes).into_owned(), ..finished };
        keep_log(assignment, &finished)?;
        let outcome = read.and(served).and(watched)?;
        self.conclude(assignment, outcome, &finished)
    }

    fn command(
        &self,
        assignment: &Assignment,
        temporary: &Path,
        mailbox: &Path,
        output: &Path,
    ) -> Result<Command, Error> {
        let (entry, id) = (&self.agent.entry, &assignment.task.id);
        let (records, folder) = (assignment.queue.records(id)?, assignment.queue.copy(id)?);
        let fill = |text: &String| match entry.format {
            Some(_) => text
                .replace("{session}", self.session.unwrap_or_default())
                .replace("{temporary}", &temporary.to_string_lossy()),
            None => text.clone(),
        };
        let words = entry.command.iter().chain(entry.resume.iter().filter(|_| self.session.is_some())).map(fill);
        let command = Command::shell(r#"exec "$@" >>"$0""#)
            .arg(output)
            .args(words)
            .inherit_environment()
            .env(relay::TASK_VARIABLE, id)
            .env(relay::FOLDER_VARIABLE, mailbox)
            .env("GAINSAY_TASK_FILE", records.join(BRIEF_FILE))
            .env("TMPDIR", temporary)
            // The folder lies inside the user's checkout, which the agent's git commands must not find.
            .env("GIT_CEILING_DIRECTORIES", &records)
            .folder(&folder)
            .stdin(self.prompt);
        let command = entry.environment.iter().fold(command, |command, (name, value)| command.env(name, fill(value)));
        let command = self.hidden.iter().fold(command, Command::hidden);
        let own = self.agent.writable.iter().map(|path| path.as_path()).filter(|path| path.exists());
        Ok([&folder, temporary, mailbox].into_iter().chain(own).fold(command, Command::writable))
    }

    /// Returns when the process has ended, or with the reason to end it.
    fn watch(
        &mut self,
        assignment: &mut Assignment,
        process: &mut Process,
        stream: &mut Stream,
    ) -> Result<Option<Outcome>, Error> {
        let (budget, mut looked, mut closed) = (assignment.crew.meter.budget, (Instant::now(), 0), None);
        while process.ending().is_none() {
            self.read(assignment, stream)?;
            let usage = self.tally.as_ref().map_or_else(Usage::default, |tally| tally.usage());
            assignment.crew.meter.set_running(&assignment.task.id, usage);
            if assignment.must_stop() {
                return Ok(Some(Outcome::Interrupted));
            }
            if stream.bytes.len() > LARGEST_OUTPUT {
                return Ok(Some(Outcome::Stalled(format!("{} MiB of output", LARGEST_OUTPUT >> 20))));
            }
            let is_due = looked.0.elapsed() > PROGRESS_INTERVAL.min(budget.stall_time / 4);
            if is_due || usage.tokens().abs_diff(looked.1) > budget.stall_tokens.0 / 4 {
                looked = (Instant::now(), usage.tokens());
                if !assignment.is_waiting()? && closed.get_or_insert_with(Instant::now).elapsed() > GRACE {
                    return Ok(Some(Outcome::Closed));
                }
                if let Some(outcome) = assignment.stall(usage.tokens()) {
                    return Ok(Some(outcome));
                }
            }
            std::thread::sleep(NAP);
        }
        Ok(None)
    }

    fn read(&mut self, assignment: &Assignment, stream: &mut Stream) -> Result<(), Error> {
        // So that an agent that floods its output is still stopped in time.
        let started = Instant::now();
        while stream.bytes.len() <= LARGEST_OUTPUT && started.elapsed() < Duration::from_secs(2) {
            if stream.file.read_until(b'\n', &mut stream.bytes).unwrap_or(0) == 0 || !stream.bytes.ends_with(b"\n") {
                break;
            }
            let line = &stream.bytes[std::mem::replace(&mut stream.complete, stream.bytes.len())..];
            if let (Some(tally), Ok(event)) = (&mut self.tally, serde_json::from_slice::<Value>(line)) {
                tally.read(&event);
                if event["ephemeral"] != true {
                    assignment.note("agent", event)?;
                }
            }
        }
        Ok(())
    }

    fn conclude(
        &self,
        assignment: &Assignment,
        outcome: Option<Outcome>,
        finished: &Finished,
    ) -> Result<Option<Outcome>, Error> {
        let error = self.tally.as_ref().and_then(|tally| tally.error.as_deref());
        match outcome {
            // The agent may have handed the answer in by itself.
            _ if !assignment.is_waiting()? => Ok(Some(Outcome::Closed)),
            Some(outcome) => Ok(Some(outcome)),
            None if finished.succeeded() && error.is_none() => Ok(None),
            None => {
                let mut detail = error.map_or_else(|| finished.last_lines(), String::from);
                if ["Permission denied", "EACCES", "Read-only file system", "EROFS"]
                    .iter()
                    .any(|sign| detail.contains(sign))
                {
                    detail += "\nAn agent can write only to its task's folder and $TMPDIR. `--agent-writes FOLDER` allows more.";
                }
                let what =
                    if finished.succeeded() { "reported an error".to_owned() } else { finished.ending.to_string() };
                Err(assignment.failed(what, &secrets::redact(&detail)))
            }
        }
    }
}

fn keep_log(assignment: &Assignment, finished: &Finished) -> Result<(), Error> {
    let (queue, id) = (assignment.queue, &assignment.task.id);
    let log = format!("attempt-{}.log", queue.entry(id)?.rejections + 1);
    let output = format!("{}{}", finished.stdout, finished.stderr);
    tree::write(&queue.records(id)?, &log, secrets::redact(&output).as_bytes())?;
    assignment.note("exit", serde_json::json!({"ending": finished.ending.to_string(), "log": log}))
}
