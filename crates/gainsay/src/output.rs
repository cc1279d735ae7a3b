//! Standard output for results, standard error for progress. Colour is dropped in pipes and under `NO_COLOR`, and
//! keys are dropped everywhere.

use std::io::Write;
use std::sync::Mutex;

use gainsay_finding::{Exit, Results};
use gainsay_tasks::secrets::redact;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

pub(crate) struct Output {
    json: bool,
    /// The line that stays below the progress messages, on a terminal.
    status: Mutex<Option<ProgressBar>>,
}

impl Output {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, status: Mutex::default() }
    }

    /// Prints a command's result: `document` under `--json`, otherwise what `text` returns.
    pub(crate) fn result(&self, document: &impl Serialize, text: impl FnOnce() -> String) -> anyhow::Result<()> {
        let body = if self.json { serde_json::to_string_pretty(document)? } else { text() };
        match writeln!(anstream::stdout(), "{}", redact(body.trim_end_matches('\n'))) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Prints findings and verdicts, and returns the exit status that they call for.
    pub(crate) fn results(&self, results: &Results, strict: bool) -> anyhow::Result<Exit> {
        self.result(results, || gainsay_report::terminal::results(results))?;
        Ok(results.exit(strict))
    }

    pub(crate) fn progress(&self, message: &str) {
        // With standard error closed there is nobody left to tell.
        let print = || _ = writeln!(anstream::stderr(), "{}", redact(message));
        match self.status.lock().ok().and_then(|status| status.clone()) {
            Some(status) => status.suspend(print),
            None => print(),
        }
    }

    /// Shows a line that the next one replaces; `None` removes it. Nothing shows unless standard error is a terminal.
    pub(crate) fn status(&self, line: Option<String>) {
        let Ok(mut status) = self.status.lock() else { return };
        let style = || ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
        match line {
            Some(line) => {
                status.get_or_insert_with(|| ProgressBar::new_spinner().with_style(style())).set_message(line)
            }
            None => status.take().iter().for_each(ProgressBar::finish_and_clear),
        }
        status.iter().for_each(ProgressBar::tick);
    }

    pub(crate) fn failure(&self, error: &anyhow::Error) {
        self.progress(&format!("error: {error:#}"));
        if self.json {
            let document = serde_json::json!({"verdict": "error", "error": {"message": format!("{error:#}")}});
            let _ = self.result(&document, String::new);
        }
    }
}
