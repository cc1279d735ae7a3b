//! Hands jobs to workers, and returns their outcomes in the order in which they were posted.

use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use gainsay_driver::{Error as DriverError, Launch, Policy};

use crate::Oracle;
use crate::worker::{Job, Outcome, Worker};

pub(crate) trait Pool<E> {
    fn post(&mut self, job: Job);
    /// Waits for the oldest job. There must be one.
    fn take(&mut self) -> Result<Outcome, E>;
}

/// Works on the caller's own thread.
pub(crate) struct Alone<'a, O> {
    pub(crate) worker: Worker<'a, O>,
    pub(crate) jobs: VecDeque<Job>,
}

impl<O: Oracle> Pool<O::Error> for Alone<'_, O> {
    fn post(&mut self, job: Job) {
        self.jobs.push_back(job);
    }

    fn take(&mut self) -> Result<Outcome, O::Error> {
        self.worker.work(&self.jobs.pop_front().ok_or_else(abandoned)?)
    }
}

/// A job's number and outcome, or why a thread cannot work at all.
type Message<E> = Result<(u64, Result<Outcome, E>), E>;

/// One thread's place in a campaign.
pub struct Desk<'a, E> {
    launch: &'a Launch,
    policy: &'a Policy,
    jobs: &'a Mutex<Receiver<(u64, Job)>>,
    outcomes: &'a Sender<Message<E>>,
}

impl<E> Desk<'_, E> {
    /// Runs a driver of its own until the campaign ends.
    pub fn serve(self, oracle: &mut impl Oracle<Error = E>) {
        let mut worker = Worker::new(self.launch, self.policy, oracle);
        let next = || self.jobs.lock().unwrap_or_else(PoisonError::into_inner).recv();
        while let Ok((number, job)) = next() {
            if self.outcomes.send(Ok((number, worker.work(&job)))).is_err() {
                return;
            }
        }
    }
}

struct Threads<E> {
    jobs: Sender<(u64, Job)>,
    outcomes: Receiver<Message<E>>,
    early: BTreeMap<u64, Result<Outcome, E>>,
    posted: u64,
    taken: u64,
}

impl<E: From<DriverError>> Pool<E> for Threads<E> {
    fn post(&mut self, job: Job) {
        // If no thread is left, `take` says why.
        let _ = self.jobs.send((self.posted, job));
        self.posted += 1;
    }

    fn take(&mut self) -> Result<Outcome, E> {
        loop {
            if let Some(outcome) = self.early.remove(&self.taken) {
                self.taken += 1;
                return outcome;
            }
            let (number, outcome) = self.outcomes.recv().map_err(|_| abandoned())??;
            self.early.insert(number, outcome);
        }
    }
}

/// Tells the campaign that a thread has gone, even by a panic, so that nothing waits for its job.
struct Farewell<E: From<DriverError>>(Sender<Message<E>>, Option<E>);

impl<E: From<DriverError>> Drop for Farewell<E> {
    fn drop(&mut self) {
        let _ = self.0.send(Err(self.1.take().unwrap_or_else(|| abandoned().into())));
    }
}

pub(crate) fn on_threads<E: From<DriverError> + Send, T>(
    count: usize,
    launch: &Launch,
    policy: &Policy,
    staff: impl Fn(Desk<E>) -> Result<(), E> + Sync,
    work: impl FnOnce(&mut dyn Pool<E>) -> T,
) -> T {
    let ((jobs, queue), (reply, outcomes)) = (channel(), channel());
    let (queue, staff) = (&Mutex::new(queue), &staff);
    std::thread::scope(|scope| {
        for reply in std::iter::repeat_n(reply, count) {
            scope.spawn(move || {
                let mut farewell = Farewell(reply, None);
                farewell.1 = staff(Desk { launch, policy, jobs: queue, outcomes: &farewell.0 }).err();
            });
        }
        let mut threads = Threads { jobs, outcomes, early: BTreeMap::new(), posted: 0, taken: 0 };
        work(&mut threads)
    })
}

fn abandoned() -> DriverError {
    DriverError::Start("no worker is left to run it".to_owned())
}
