//! One task in the hands of one back end: what it spends, and whether it is getting anywhere.

use std::time::{Duration, Instant};

use gainsay_tasks::{Judgement, Queue, Standing, Task, Usage};

use crate::price::Price;
use crate::{Backend, Crew, Error, Tokens};

/// The same setback this many times in a row stops a task; half as many do if the answer did not change in between.
const MOST_REPEATS: usize = 6;

/// What happens to a task, for whoever shows progress.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Started {
        backend: &'a str,
    },
    Rejected {
        feedback: &'a str,
    },
    Retrying {
        why: &'a str,
        after: Duration,
    },
    Accepted,
    Stopped {
        why: &'a str,
    },
    /// Always the last, whatever became of the task.
    Ended,
}

pub(crate) enum Outcome {
    /// The task no longer waits.
    Closed,
    /// The reason completes "abandoned after".
    Stalled(String),
    /// The run is ending, and the task still waits.
    Interrupted,
}

pub(crate) struct Assignment<'a> {
    pub(crate) crew: &'a Crew<'a>,
    pub(crate) queue: &'a Queue,
    pub(crate) task: &'a Task,
    backend: &'a Backend,
    /// Why the answer in the folder is not yet accepted.
    pub(crate) feedback: Option<String>,
    tokens: u64,
    setback: Setback,
    draft: Option<String>,
    /// The time, and the tokens used, when the draft last changed.
    progressed: (Instant, u64),
}

#[derive(Default)]
struct Setback {
    text: String,
    repeats: usize,
    /// With the present draft.
    idle_repeats: usize,
    /// Whether it came since the draft was last looked at.
    is_fresh: bool,
}

impl<'a> Assignment<'a> {
    pub(crate) fn new(crew: &'a Crew, queue: &'a Queue, task: &'a Task, backend: &'a Backend) -> Self {
        let (setback, progressed) = (Default::default(), (Instant::now(), 0));
        Self { crew, queue, task, backend, feedback: None, tokens: 0, setback, draft: None, progressed }
    }

    /// `was_accepted` says that an answer was accepted before, and did not settle the task.
    pub(crate) fn carry_out(&mut self, was_accepted: bool) -> Result<Outcome, Error> {
        // A run that was killed may have left an answer that is paid for and not yet handed in.
        self.draft = self.queue.draft(&self.task.id)?;
        if self.draft.is_some() && !was_accepted && self.try_and_submit()?.is_none() {
            return Ok(Outcome::Closed);
        }
        if self.must_stop() {
            return Ok(Outcome::Interrupted);
        }
        self.tell(Event::Started { backend: &self.backend.name });
        self.note("backend", self.backend.name.as_str())?;
        self.progressed.0 = Instant::now();
        self.backend.answer(self)
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.crew.observer)(self.task, event);
    }

    pub(crate) fn note(&self, event: &str, content: impl Into<serde_json::Value>) -> Result<(), Error> {
        Ok(self.queue.note(&self.task.id, event, content)?)
    }

    pub(crate) fn price(&self) -> Price {
        self.backend.price()
    }

    pub(crate) fn failed(&self, what: impl Into<String>, detail: &str) -> Error {
        Error::Failed { backend: self.backend.name.clone(), what: what.into(), detail: detail.to_owned() }
    }

    pub(crate) fn is_waiting(&self) -> Result<bool, Error> {
        Ok(self.queue.standing(&self.task.id)? == Standing::Waiting)
    }

    pub(crate) fn must_stop(&self) -> bool {
        self.crew.halt().is_some()
    }

    /// Counts against the budget only.
    pub(crate) fn count(&mut self, usage: Usage) {
        self.tokens = self.tokens.saturating_add(usage.tokens());
        self.crew.meter.settle(&self.task.id, usage);
    }

    /// Counts against the budget, and goes into the journal.
    pub(crate) fn charge(&mut self, usage: Usage) -> Result<(), Error> {
        self.count(usage);
        self.queue.record_usage(&self.task.id, usage)?;
        self.note("usage", serde_json::json!(usage))
    }

    /// Uses an attempt. Returns the feedback, unless the answer is accepted.
    pub(crate) fn submit(&mut self) -> Result<Option<String>, Error> {
        let judgement = self.queue.submit(&self.task.id, self.crew.gate)?;
        Ok(self.hear(judgement))
    }

    /// Like [`Self::submit`], but a rejection uses no attempt.
    pub(crate) fn try_and_submit(&mut self) -> Result<Option<String>, Error> {
        match self.queue.try_answer(&self.task.id, self.crew.gate)? {
            Judgement::Accepted { .. } => self.submit(),
            rejected => Ok(self.hear(rejected)),
        }
    }

    fn hear(&mut self, judgement: Judgement) -> Option<String> {
        let Judgement::Rejected { feedback } = judgement else { return None };
        self.tell(Event::Rejected { feedback: &feedback });
        self.feedback = Some(feedback);
        self.feedback.clone()
    }

    /// Records a rejection or an unusable reply.
    pub(crate) fn suffer(&mut self, setback: &str) {
        if self.setback.text != setback {
            self.setback = Setback { text: setback.to_owned(), ..Setback::default() };
        }
        self.setback.repeats += 1;
        self.setback.idle_repeats += 1;
        self.setback.is_fresh = true;
    }

    /// Why the task should be given up, if it should. `unsettled` are tokens that are used and not yet counted.
    pub(crate) fn stall(&mut self, unsettled: u64) -> Option<Outcome> {
        let (budget, tokens) = (&self.crew.meter.budget, self.tokens.saturating_add(unsettled));
        // An agent may be changing the folder while it is read.
        if let Some(draft) = self.queue.draft(&self.task.id).ok().filter(|draft| *draft != self.draft) {
            (self.draft, self.progressed) = (draft, (Instant::now(), tokens));
            self.setback.idle_repeats = usize::from(self.setback.is_fresh);
        }
        self.setback.is_fresh = false;
        let Setback { text, repeats, idle_repeats, .. } = &self.setback;
        let why = if *repeats >= MOST_REPEATS || *idle_repeats >= MOST_REPEATS / 2 {
            let first_line: String = text.lines().next().unwrap_or_default().chars().take(200).collect();
            format!("{repeats} replies in a row with the same fault ({})", first_line.trim_end_matches(['.', ':']))
        } else if Tokens(tokens.saturating_sub(self.progressed.1)) > budget.stall_tokens {
            format!("{} tokens with no change to the answer", budget.stall_tokens)
        } else if self.progressed.0.elapsed() > budget.stall_time {
            format!("{} with no change to the answer", humantime::format_duration(budget.stall_time))
        } else {
            return None;
        };
        Some(Outcome::Stalled(why))
    }
}
