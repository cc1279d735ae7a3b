use std::cell::Cell;

pub(crate) struct Counter {
    count: Cell<u32>,
    limit: u32,
}

impl Counter {
    pub(crate) fn new(limit: u32) -> Self {
        Self { count: Cell::new(0), limit }
    }

    pub(crate) fn load(&self) -> u32 {
        self.count.get()
    }

    pub(crate) fn store(&self, value: u32) {
        assert!(value <= self.limit, "over the limit");
        self.count.set(value);
    }
}
