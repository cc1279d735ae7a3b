#![allow(clippy::print_stdout, reason = "a driver's printing must not disturb the protocol")]

#[path = "../counter.rs"]
mod counter;
mod runtime;

use std::rc::Rc;
use std::time::Duration;

use counter::Counter;
use gainsay_sdk::{
    Declarations, Driver, Fault, Move, Network, Setup, Timers, TraceLog, Value, emit, json, serve, tasks, tokio,
};

struct Counting(Rc<Counter>);

impl Driver for Counting {
    fn declare(declarations: &mut Declarations) {
        declarations.knob("amount", [1, 2]);
    }

    fn setup(setup: &Setup) -> Self {
        let counter = Rc::new(Counter::new(setup.constant("Limit")));
        for client in setup.constant::<Vec<String>>("Clients") {
            tasks::spawn(&client, add(counter.clone(), client.clone(), setup.knob("amount")));
        }
        Self(counter)
    }

    fn state(&self) -> Value {
        json!({"count": self.0.load()})
    }
}

async fn add(counter: Rc<Counter>, client: String, amount: u32) {
    println!("{{ noise");
    match client.as_str() {
        "stuck" => std::future::pending().await,
        "sleepy" => tokio::time::sleep(Duration::from_secs(3600)).await,
        "clumsy" => panic!("a slip"),
        _ => {}
    }
    let seen = counter.load();
    emit!("Read", client);
    tasks::pause().await;
    counter.store(seen + amount);
    emit!("Write", client);
}

struct Mail {
    nodes: Vec<Value>,
    network: Network<u32>,
    timers: Timers,
    echo: Value,
    trace: Option<TraceLog>,
}

impl Driver for Mail {
    fn declare(declarations: &mut Declarations) {
        declarations.weight("Drop", 0.5).fault("Crash");
    }

    fn setup(setup: &Setup) -> Self {
        let nodes: Vec<Value> = setup.constant("Nodes");
        let network = Network::new(&nodes).with_faults(&[Fault::Drop, Fault::Duplicate, Fault::Cut, Fault::Partition]);
        let mut network = if setup.constant("Fifo") { network } else { network.unordered() };
        let mut timers = if setup.constant("Drift") { Timers::drifting() } else { Timers::default() };
        network.send(&nodes[0], &nodes[1], 1);
        network.send(&nodes[0], &nodes[1], 2);
        timers.set("slow", Duration::from_secs(2));
        timers.set("fast", Duration::from_secs(1));
        let trace = std::env::var_os("TRACE").map(|path| TraceLog::create(path).unwrap());
        let mail = Self { nodes, network, timers, echo: setup.constant("Echo"), trace };
        mail.trace.iter().for_each(|trace| trace.start(mail.state()).unwrap());
        mail
    }

    fn state(&self) -> Value {
        let flight = self.network.in_flight(&self.nodes[0], &self.nodes[1]);
        json!({"flight": flight, "now": self.timers.now().as_secs(), "echo": self.echo})
    }

    fn moves(&self) -> Vec<Move> {
        [self.network.moves(), self.timers.moves(), vec![Move::new("Send"), Move::new("Crash")]].concat()
    }

    fn step(&mut self, chosen: &Move) {
        match chosen.kind() {
            "Timeout" => self.timers.fire(&chosen.argument::<String>(0)),
            "Send" => self.network.send(&self.nodes[0], &self.nodes[1], 3),
            "Crash" => {
                self.network.clear(&self.nodes[1]);
                self.timers.cancel("slow");
            }
            kind => self.network.step(chosen).into_iter().for_each(|message| emit!(kind, message)),
        }
        self.trace.iter().for_each(|trace| trace.log(chosen.kind(), chosen.arguments(), self.state()).unwrap());
    }
}

fn main() -> std::io::Result<()> {
    match std::env::var("CASE").as_deref() {
        Ok("mail") => serve::<Mail>(),
        Ok("runtime") => serve::<runtime::Runtime>(),
        _ => serve::<Counting>(),
    }
}
