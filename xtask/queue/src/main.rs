//! Times the task queue with 10,000 tasks of 10 kB each: `cargo run -p xtask-queue`.
#![allow(clippy::print_stdout, reason = "it reports its figures")]

use std::time::Instant;

use gainsay_repo::{Changes, Repository};
use gainsay_tasks::{Error, Gate, Holder, Judgement, LEASE_TIME, Queue, Taken, Task};

const TASKS: usize = 10_000;
const ANSWERS: u32 = 50;

struct Lenient;

impl Gate for Lenient {
    fn judge(&self, _: &Task, _: &Changes) -> Result<Judgement, Error> {
        Ok(Judgement::Accepted { summary: String::new(), store: Changes::default() })
    }
}

/// Prints the time of one of `count` repetitions.
fn time(what: &str, count: u32, work: impl Fn() -> anyhow::Result<()>) -> anyhow::Result<()> {
    let started = Instant::now();
    (0..count).try_for_each(|_| work())?;
    println!("{what:28} {:8.1} ms", (started.elapsed() / count).as_secs_f64() * 1e3);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let repository = Repository::open(folder.path())?;
    let task = |number: usize| {
        let instructions = format!("Say what function {number:05} does, and why. ").repeat(250);
        Task::new("ask", &number.to_string(), "", "A question".into(), instructions)
            .with_files(Changes::of("answer", ""))
    };
    let (tasks, queue): (Vec<Task>, _) = ((0..TASKS).map(task).collect(), Queue::open(&repository)?);
    time("post", 1, || Ok(queue.post(&tasks)?))?;
    time("post again", 1, || Ok(queue.post(&tasks)?))?;
    time("list", 1, || Ok(queue.entries().map(drop)?))?;
    time("open, take, brief and submit", ANSWERS, || {
        let queue = Queue::open(&repository)?;
        let Taken::Task(entry) = queue.take_next(&Holder::agent(None, LEASE_TIME))? else { anyhow::bail!("no task") };
        queue.brief(&entry.task.id, "gainsay")?;
        Changes::of("answer", "yes").write_to(&queue.copy(&entry.task.id)?)?;
        Ok(queue.submit(&entry.task.id, &Lenient).map(drop)?)
    })
}
