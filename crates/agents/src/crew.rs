//! Answers tasks side by side until they are done, or the run must end.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use gainsay_repo::Repository;
use gainsay_tasks::{Entry, Gate, Holder, MOST_ATTEMPTS, Queue, Standing, Task};

use crate::assignment::{Assignment, Event, Outcome};
use crate::price::Price;
use crate::{Backends, Error, Limit, Meter};

/// A back end that fails this many tasks in a row would go on to spend the whole budget on nothing.
const MOST_FAILURES: usize = 5;

pub(crate) const GATE_STACK: usize = 16 << 20;

/// Why a run takes no more tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Budget(Limit),
    /// So many tasks in a row were abandoned.
    Fruitless(usize),
    Error,
}

type Observer<'a> = &'a (dyn Fn(&Task, Event) + Sync);

pub struct Crew<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) gate: &'a (dyn Gate + Sync),
    pub(crate) meter: &'a Meter,
    pub(crate) observer: Observer<'a>,
    /// How an agent is to call gainsay.
    pub(crate) program: &'a str,
    backends: &'a Backends,
    holder: Holder,
    failures: AtomicUsize,
    halted: OnceLock<Halt>,
}

impl<'a> Crew<'a> {
    pub fn new(
        repository: &'a Repository,
        backends: &'a Backends,
        gate: &'a (dyn Gate + Sync),
        meter: &'a Meter,
        program: &'a str,
        observer: Observer<'a>,
    ) -> Result<Self, Error> {
        let holder = Holder::this_process(repository)?;
        let (failures, halted) = Default::default();
        Ok(Self { repository, gate, meter, observer, program, backends, holder, failures, halted })
    }

    pub fn halt(&self) -> Option<Halt> {
        if let Some(limit) = self.meter.exhausted() {
            self.halted.get_or_init(|| Halt::Budget(limit));
        }
        self.halted.get().copied()
    }

    pub fn may_take(&self, entry: &Entry) -> bool {
        self.holder.may_take(entry.lease.as_ref())
    }

    /// Works on `jobs` of the tasks at a time, in order. Those that somebody else holds are passed over.
    ///
    /// After an error, calls to a model that are in flight are still waited for, and their answers kept.
    pub fn answer(&self, ids: &[String], jobs: usize) -> Result<(), Error> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<(), Error> {
            let queue = Queue::open(self.repository)?;
            while let Some(id) = ids.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| self.halt().is_none()) {
                self.answer_one(&queue, id).inspect_err(|_| _ = self.halted.set(Halt::Error))?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // Gates evaluate deeply nested specs, and expect as much stack as the main thread has.
            let spawn = |_| std::thread::Builder::new().stack_size(GATE_STACK).spawn_scoped(scope, work);
            let workers: Vec<_> = (1..jobs.min(ids.len())).map(spawn).filter_map(Result::ok).collect();
            let own = work();
            let join = |worker: std::thread::ScopedJoinHandle<_>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().map(join).fold(own, Result::and)
        })
    }

    fn answer_one(&self, queue: &Queue, id: &str) -> Result<(), Error> {
        let Some(entry) = queue.take(id, &self.holder)? else { return Ok(()) };
        let Some(backend) = self.backends.for_kind(&entry.task.kind) else { return Ok(queue.release(id)?) };
        if self.meter.budget.usd == 0.0 && backend.price() != Price::FREE {
            self.halted.get_or_init(|| Halt::Budget(Limit::Usd));
        }
        let mut assignment = Assignment::new(self, queue, &entry.task, backend);
        assignment.feedback = entry.feedback.clone();
        let concluded = match assignment.carry_out(entry.effort.accepted_at.is_some()) {
            // Another process answered or withdrew it meanwhile.
            Err(Error::Tasks(gainsay_tasks::Error::Closed { .. })) => Ok(()),
            outcome => outcome.and_then(|outcome| self.conclude(&assignment, outcome)),
        };
        assignment.tell(Event::Ended);
        concluded.and_then(|()| Ok(queue.release(id)?))
    }

    fn conclude(&self, assignment: &Assignment, outcome: Outcome) -> Result<(), Error> {
        let (queue, id) = (assignment.queue, &assignment.task.id);
        let why = match (queue.standing(id)?, outcome) {
            (Standing::Accepted, _) => {
                self.failures.store(0, Ordering::Relaxed);
                assignment.tell(Event::Accepted);
                return Ok(());
            }
            (Standing::Abandoned, _) => format!("{MOST_ATTEMPTS} rejected answers"),
            (Standing::Waiting, Outcome::Stalled(why)) => {
                queue.abandon(id, &why)?;
                why
            }
            _ => return Ok(()),
        };
        assignment.tell(Event::Stopped { why: &why });
        if self.failures.fetch_add(1, Ordering::Relaxed) + 1 >= MOST_FAILURES {
            self.halted.get_or_init(|| Halt::Fruitless(MOST_FAILURES));
        }
        Ok(())
    }
}
