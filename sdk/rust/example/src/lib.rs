use std::collections::HashSet;

#[derive(Default)]
pub struct Ledger {
    applied: HashSet<u32>,
    balance: u32,
}

impl Ledger {
    pub fn pay(&mut self, id: u32, amount: u32) {
        if self.applied.insert(id) {
            self.balance += amount;
        }
    }

    pub fn balance(&self) -> u32 {
        self.balance
    }

    pub fn applied(&self) -> impl Iterator<Item = &u32> {
        self.applied.iter()
    }
}
