//! Seeds the randomness that the standard library asks the system for.
//!
//! A `HashMap` takes its keys from `getrandom` once for each thread, and std looks that symbol up so that a program
//! can supply its own. Without this, code that walks over a map would never do the same twice.

use std::cell::Cell;

thread_local! {
    static STATE: Cell<u64> = const { Cell::new(0) };
}

pub(crate) fn seed(seed: u64) {
    STATE.set(seed);
}

/// # Safety
/// As for the C function: `buffer` must be valid for `length` bytes.
#[cfg(all(feature = "seeded-hashes", target_os = "linux"))]
#[allow(unsafe_code)]
#[no_mangle]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: u32) -> isize {
    for offset in 0..length {
        // Knuth's MMIX generator, whose high bits are the good ones.
        STATE.set(STATE.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
        buffer.add(offset).write((STATE.get() >> 56) as u8);
    }
    length as isize
}
