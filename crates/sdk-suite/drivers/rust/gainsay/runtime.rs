//! What only the Rust SDK has. `cases/rust.json` says what each scenario must show.

use std::collections::HashSet;
use std::time::Duration;

use gainsay_sdk::{Driver, Setup, Value, emit, json, tasks, tokio};

use crate::counter::Counter;

pub(crate) struct Runtime {
    hashed: HashSet<u32>,
    began: tokio::time::Instant,
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        emit!("Dropped");
    }
}

impl Driver for Runtime {
    fn setup(setup: &Setup) -> Self {
        match setup.constant::<String>("Scenario").as_str() {
            "cancel" => drop(tasks::spawn("a", hold_guard()).cancellable()),
            "background" => drop(tasks::spawn("a", wait_for_worker(1))),
            "background panic" => drop(tasks::spawn("a", wait_for_worker(0))),
            _ => {
                tasks::race_timeouts();
                tasks::spawn("a", async {
                    emit!("InTime", tokio::time::timeout(Duration::from_secs(5), tasks::pause()).await.is_ok());
                });
            }
        }
        Self { hashed: (0..50).collect(), began: tokio::time::Instant::now() }
    }

    fn state(&self) -> Value {
        json!({"order": self.hashed, "seconds": self.began.elapsed().as_secs()})
    }
}

async fn hold_guard() {
    let _guard = Guard;
    tasks::pause().await;
}

async fn wait_for_worker(limit: u32) {
    let worker = tokio::spawn(async move {
        tasks::pause_as("worker").await;
        Counter::new(limit).store(1);
    });
    emit!("Joined", worker.await.is_ok());
}
