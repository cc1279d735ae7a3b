use counters::Counters;
use gainsay_sdk::{Driver, Move, Setup, Value, emit, json};

struct Counting(Counters);

impl Driver for Counting {
    fn setup(_: &Setup) -> Self {
        Self(Counters::default())
    }

    fn moves(&self) -> Vec<Move> {
        (1..=3).map(|which| Move::new("Add").with(which)).collect()
    }

    fn step(&mut self, chosen: &Move) {
        let which: usize = chosen.argument(0);
        self.0.add(which - 1);
        emit!("Add", which);
    }

    fn state(&self) -> Value {
        json!({"counts": self.0.0})
    }
}

fn main() -> std::io::Result<()> {
    gainsay_sdk::serve::<Counting>()
}
