use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use bb8::{ManageConnection, Pool};
use gainsay_sdk::{Declarations, Driver, Move, Setup, Value, emit, json, tasks};

#[derive(Default)]
struct Seen {
    stage: BTreeMap<String, &'static str>,
    broken: BTreeSet<String>,
    connecting: u32,
}

/// A database that is always reachable. A connection is just whether it has broken.
struct Database(Arc<Mutex<Seen>>);

#[async_trait::async_trait]
impl ManageConnection for Database {
    type Connection = bool;
    type Error = Infallible;

    async fn connect(&self) -> Result<bool, Infallible> {
        self.0.lock().unwrap().connecting += 1;
        tasks::pause_as("database").await;
        self.0.lock().unwrap().connecting -= 1;
        emit!("Connect");
        Ok(false)
    }

    async fn is_valid(&self, _: &mut bool) -> Result<(), Infallible> {
        Ok(())
    }

    fn has_broken(&self, is_broken: &mut bool) -> bool {
        *is_broken
    }
}

struct Clients {
    pool: Pool<Database>,
    seen: Arc<Mutex<Seen>>,
}

async fn use_pool(pool: Pool<Database>, seen: Arc<Mutex<Seen>>, client: String) {
    let report = |action, stage| {
        seen.lock().unwrap().stage.insert(client.clone(), stage);
        emit!(action, client);
    };
    let mut getting = pin!(pool.get());
    let outcome = poll_fn(|context| {
        let outcome = getting.as_mut().poll(context);
        match outcome {
            Poll::Pending => report("Wait", "waiting"),
            Poll::Ready(Ok(_)) => report("Take", "holding"),
            Poll::Ready(Err(_)) => report("TimeOut", "timed out"),
        }
        outcome
    });
    let Ok(mut connection) = outcome.await else { return };
    tasks::pause().await;
    let is_broken = seen.lock().unwrap().broken.contains(&client);
    *connection = is_broken;
    drop(connection);
    report(if is_broken { "Discard" } else { "Return" }, "done");
}

impl Driver for Clients {
    fn declare(declarations: &mut Declarations) {
        declarations.weight("Break", 1.0);
    }

    fn setup(setup: &Setup) -> Self {
        let seen = Arc::<Mutex<Seen>>::default();
        // The reaper goes by the real clock.
        let builder = Pool::builder().max_size(setup.constant("MaxSize")).max_lifetime(None).idle_timeout(None);
        let pool = builder.build_unchecked(Database(seen.clone()));
        for client in setup.constant::<Vec<String>>("Clients") {
            seen.lock().unwrap().stage.insert(client.clone(), "new");
            tasks::spawn(&client, use_pool(pool.clone(), seen.clone(), client.clone()));
        }
        Self { pool, seen }
    }

    fn moves(&self) -> Vec<Move> {
        let seen = self.seen.lock().unwrap();
        let sound = seen.stage.iter().filter(|(client, stage)| **stage == "holding" && !seen.broken.contains(*client));
        sound.map(|(client, _)| Move::new("Break").with(client)).collect()
    }

    fn step(&mut self, chosen: &Move) {
        self.seen.lock().unwrap().broken.insert(chosen.argument(0));
        emit!("Break", chosen.argument::<String>(0));
    }

    fn state(&self) -> Value {
        let (seen, pool) = (self.seen.lock().unwrap(), self.pool.state());
        json!({"stage": seen.stage, "connecting": seen.connecting, "open": pool.connections, "idle": pool.idle_connections})
    }
}

fn main() -> std::io::Result<()> {
    gainsay_sdk::serve::<Clients>()
}
