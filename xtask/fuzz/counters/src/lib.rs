//! As little work as a target can do. A counter stays below its limit.

#[derive(Default)]
pub struct Counters(pub [u32; 3]);

impl Counters {
    pub fn add(&mut self, which: usize) {
        self.0[which] = (self.0[which] + 1) % 64;
    }
}
