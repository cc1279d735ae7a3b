use gainsay_sdk::{Driver, Fault, Move, Network, Setup, Value, emit, json};
use ledger::Ledger;

struct Payments {
    ledger: Ledger,
    network: Network<u32>,
}

impl Driver for Payments {
    fn setup(setup: &Setup) -> Self {
        let mut network = Network::new(["shop", "bank"]).unordered().with_faults(&[Fault::Duplicate]);
        for id in setup.constant::<Vec<u32>>("Payments") {
            network.send("shop", "bank", id);
        }
        Self { ledger: Ledger::default(), network }
    }

    fn moves(&self) -> Vec<Move> {
        self.network.moves()
    }

    fn step(&mut self, chosen: &Move) {
        if let (Some(id), "Deliver") = (self.network.step(chosen), chosen.kind()) {
            self.ledger.pay(id, 1);
            emit!("Receive", id);
        }
    }

    fn state(&self) -> Value {
        json!({"balance": self.ledger.balance(), "applied": self.ledger.applied().collect::<Vec<_>>()})
    }
}

fn main() -> std::io::Result<()> {
    gainsay_sdk::serve::<Payments>()
}
