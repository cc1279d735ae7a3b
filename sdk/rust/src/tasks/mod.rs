//! Futures, on tokio's paused clock.
//!
//! `Run t` polls one of the driver's tasks once. After every move, tasks that the target spawned run until they are all
//! waiting. `Tick` lets time pass until something happens, and the fault `Cancel t` drops a task's future.

pub(crate) mod scheduler;
mod signal;

use std::future::Future;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use scheduler::note_activity;
use scheduler::{with_tasks, Task};
use signal::Signal;

use crate::blame::mistake;

/// Adds a task, paused before its first line. If it blocks for ever, the run fails as a deadlock.
pub fn spawn(name: &str, future: impl Future<Output = ()> + 'static) -> Spawned {
    with_tasks(|tasks| {
        if tasks.spawned.iter().any(|task| task.name == name) {
            mistake(format!("two tasks are named {name}"));
        }
        let task = Task::new(name, Box::pin(future), &tasks.activity);
        tasks.spawned.push(task);
        Spawned(tasks.spawned.len() - 1)
    })
}

/// A task's options.
pub struct Spawned(usize);

impl Spawned {
    /// Offers `Cancel t` between the task's first `Run` and its end. The move emits `Cancel(t)`.
    pub fn cancellable(self) -> Self {
        with_tasks(|tasks| tasks.spawned[self.0].is_cancellable = true);
        self
    }

    /// The task need not finish.
    pub fn may_block(self) -> Self {
        with_tasks(|tasks| tasks.spawned[self.0].must_finish = false);
        self
    }
}

/// Suspends the calling task as input or output would, for as long as the schedule likes.
pub async fn pause() {
    let current = with_tasks(|tasks| tasks.current.map(|index| tasks.spawned[index].name.clone()));
    wait_at_gate(current.unwrap_or_else(|| mistake("in a task that the target spawned, use pause_as".to_owned()))).await
}

/// The same, in any task, until the move `Run name`. Those that pause under one name go on in order.
pub async fn pause_as(name: impl Into<String>) {
    wait_at_gate(name.into()).await
}

async fn wait_at_gate(name: String) {
    let gate = Arc::new(Signal::default());
    with_tasks(|tasks| tasks.gates.push((name, Arc::downgrade(&gate))));
    note_activity();
    gate.raised().await
}

/// Runs a future to its end, in `setup` or `step`. Time passes whenever it waits.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    scheduler::within_horizon(future)
        .unwrap_or_else(|| mistake("block_on never finishes: it waits for a paused task, or pauses itself".to_owned()))
}

/// Lets `Tick` happen while tasks could still run, so that a wait can time out because another task is slow.
pub fn race_timeouts() {
    with_tasks(|tasks| tasks.timeouts_race = true);
}

/// Lets exactly this much time pass, in one of the driver's own moves.
pub fn advance(duration: Duration) {
    scheduler::runtime().block_on(async { tokio::time::sleep(duration).await });
}
