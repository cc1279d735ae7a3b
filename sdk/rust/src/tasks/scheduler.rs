//! Polls the driver's tasks by hand, inside a tokio runtime that runs the target's own.

use std::cell::{Cell, RefCell};
use std::future::{poll_fn, Future};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::signal::Signal;
use crate::blame::{catching, mistake, take_panic, Stop};
use crate::Move;

/// A task that nothing wakes in this long is taken to wait for ever.
const HORIZON: Duration = Duration::from_secs(24 * 60 * 60);

type LocalFuture = Pin<Box<dyn Future<Output = ()>>>;

pub(super) struct Task {
    pub(super) name: String,
    pub(super) is_cancellable: bool,
    pub(super) must_finish: bool,
    has_started: bool,
    /// None once it has ended, and while it is polled.
    future: Option<LocalFuture>,
    readiness: Arc<Readiness>,
}

struct Readiness {
    is_woken: AtomicBool,
    activity: Arc<Signal>,
}

impl Wake for Readiness {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, SeqCst);
        self.activity.raise();
    }
}

impl Task {
    pub(super) fn new(name: &str, future: LocalFuture, activity: &Arc<Signal>) -> Self {
        let readiness = Arc::new(Readiness { is_woken: true.into(), activity: activity.clone() });
        let (name, future) = (name.to_owned(), Some(future));
        Self { name, is_cancellable: false, must_finish: true, has_started: false, future, readiness }
    }

    fn is_woken(&self) -> bool {
        self.future.is_some() && self.readiness.is_woken.load(SeqCst)
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    pub(super) spawned: Vec<Task>,
    pub(super) current: Option<usize>,
    /// Who waits at a pause, oldest first. A gate goes when its future is dropped.
    pub(super) gates: Vec<(String, Weak<Signal>)>,
    /// Raised by anything that a reply would show.
    pub(super) activity: Arc<Signal>,
    pub(super) timeouts_race: bool,
    /// Raised when the runtime has nothing left to run.
    idle: Arc<Signal>,
    /// The last move was a `Tick` in which nothing happened.
    is_out_of_timers: bool,
}

impl Tasks {
    fn can_run(&self, task: &Task) -> bool {
        task.is_woken() || self.paused().any(|name| name == task.name)
    }

    fn paused(&self) -> impl Iterator<Item = &str> {
        self.gates.iter().filter(|(_, gate)| gate.strong_count() > 0).map(|(name, _)| name.as_str())
    }

    fn alive(&self) -> impl Iterator<Item = &Task> {
        self.spawned.iter().filter(|task| task.future.is_some())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.spawned.iter().position(|task| task.name == name)
    }
}

thread_local! {
    static TASKS: RefCell<Tasks> = RefCell::default();
    static RUNTIME: RefCell<Option<Rc<Runtime>>> = const { RefCell::new(None) };
    static IS_TICKING: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn with_tasks<T>(work: impl FnOnce(&mut Tasks) -> T) -> T {
    TASKS.with_borrow_mut(work)
}

pub(crate) fn note_activity() {
    with_tasks(|tasks| tasks.activity.clone()).raise();
}

pub(super) fn runtime() -> Rc<Runtime> {
    RUNTIME.with_borrow(Clone::clone).unwrap_or_else(|| mistake("tasks exist only on the run's own thread".to_owned()))
}

pub(super) fn within_horizon<T>(future: impl Future<Output = T>) -> Option<T> {
    runtime().block_on(async { tokio::time::timeout(HORIZON, future).await.ok() })
}

pub(crate) fn begin(seed: u64) {
    let idle = with_tasks(|tasks| tasks.idle.clone());
    let mut builder = Builder::new_current_thread();
    // Waking the caller as the runtime parks also keeps the paused clock from jumping ahead.
    builder.enable_time().start_paused(true).on_thread_park(move || idle.raise());
    // `select!` picks its first branch at random.
    #[cfg(tokio_unstable)]
    builder.rng_seed(tokio::runtime::RngSeed::from_bytes(&seed.to_le_bytes()));
    #[cfg(not(tokio_unstable))]
    let _ = seed;
    RUNTIME.set(builder.build().ok().map(Rc::new));
}

pub(crate) fn end() {
    enter(|| drop(with_tasks(|tasks| std::mem::take(&mut tasks.spawned))));
    drop(RUNTIME.take());
}

/// Lets `work` call `tokio::spawn` and read the paused clock.
pub(crate) fn enter<T>(work: impl FnOnce() -> T) -> T {
    let runtime = runtime();
    let _context = runtime.enter();
    work()
}

/// Runs the target's own tasks until they all wait. tokio catches their panics, which count all the same.
pub(crate) fn settle() -> Result<(), Stop> {
    if !IS_TICKING.replace(false) {
        // The code that raised any earlier panic also caught it.
        drop(take_panic());
        with_tasks(|tasks| tasks.is_out_of_timers = false);
    }
    let idle = with_tasks(|tasks| tasks.idle.clone());
    idle.lower();
    catching(|| runtime().block_on(idle.raised()))?;
    take_panic().map_or(Ok(()), Err)
}

pub(crate) fn moves() -> Vec<Move> {
    with_tasks(|tasks| {
        let mut ready: Vec<&str> = tasks.alive().filter(|task| tasks.can_run(task)).map(|task| &*task.name).collect();
        for name in tasks.paused() {
            if !ready.contains(&name) {
                ready.push(name);
            }
        }
        let mut moves: Vec<Move> = ready.iter().map(|name| Move::new("Run").with(name)).collect();
        let someone_waits = tasks.alive().any(|task| !task.is_woken());
        if someone_waits && !tasks.is_out_of_timers && (ready.is_empty() || tasks.timeouts_race) {
            moves.push(Move::new("Tick"));
        }
        let cancellable = tasks.alive().filter(|task| task.is_cancellable && task.has_started);
        moves.extend(cancellable.map(|task| Move::new("Cancel").with(&task.name)));
        moves
    })
}

pub(crate) fn blocked() -> Vec<String> {
    with_tasks(|tasks| {
        tasks.alive().filter(|task| task.must_finish && !tasks.can_run(task)).map(|task| task.name.clone()).collect()
    })
}

pub(crate) fn make(chosen: &Move) {
    match chosen.kind() {
        "Tick" => tick(),
        "Cancel" => cancel(&chosen.argument::<String>(0)),
        _ => run(&chosen.argument::<String>(0)),
    }
}

fn tick() {
    let activity = with_tasks(|tasks| tasks.activity.clone());
    activity.lower();
    IS_TICKING.set(true);
    let is_out_of_timers = within_horizon(activity.raised()).is_none();
    with_tasks(|tasks| tasks.is_out_of_timers = is_out_of_timers);
}

fn cancel(name: &str) {
    let future = with_tasks(|tasks| tasks.position(name).and_then(|index| tasks.spawned[index].future.take()));
    crate::emit!("Cancel", name);
    enter(|| drop(future));
}

fn run(name: &str) {
    let is_woken = |tasks: &Tasks| tasks.position(name).filter(|&index| tasks.spawned[index].is_woken());
    // A task that was woken at a pause, by a timeout say, sees that before the pause ends.
    let gate = with_tasks(|tasks| {
        tasks.gates.retain(|(_, gate)| gate.strong_count() > 0);
        let oldest = tasks.gates.iter().position(|(waiter, _)| waiter == name).filter(|_| is_woken(tasks).is_none())?;
        tasks.gates.remove(oldest).1.upgrade()
    });
    gate.into_iter().for_each(|gate| gate.raise());
    let Some(index) = with_tasks(|tasks| is_woken(tasks)) else { return };
    let (mut future, waker) = with_tasks(|tasks| {
        tasks.current = Some(index);
        let task = &mut tasks.spawned[index];
        task.has_started = true;
        task.readiness.is_woken.store(false, SeqCst);
        (task.future.take(), Waker::from(task.readiness.clone()))
    });
    runtime().block_on(poll_fn(|_| {
        future.take_if(|future| future.as_mut().poll(&mut Context::from_waker(&waker)).is_ready());
        Poll::Ready(())
    }));
    with_tasks(|tasks| (tasks.current, tasks.spawned[index].future) = (None, future));
}
