//! Writes a Python project in which each function calls a few of a lower tier, and now and then one of its own.

use std::path::Path;

use gainsay_repo::{Error, tree};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PER_FILE: usize = 40;
const TIERS: usize = 10;

pub(crate) fn file_of(function: usize) -> String {
    format!("system/part{}.py", function / PER_FILE)
}

/// Only the first tier is public and documented, so all the others get their contracts from callers.
pub(crate) fn project(root: &Path, functions: usize) -> Result<(), Error> {
    let (mut random, per_tier) = (ChaCha8Rng::seed_from_u64(1), functions.div_ceil(TIERS));
    let name = |function: usize| format!("{}step{function}", if function < per_tier { "" } else { "_" });
    tree::write(root, "system/__init__.py", b"")?;
    for first in (0..functions).step_by(PER_FILE) {
        let (mut imports, mut code) = (String::new(), String::new());
        for function in first..functions.min(first + PER_FILE) {
            let tier = function / per_tier;
            let mut callees = vec![function + per_tier, (tier + 1) * per_tier + random.random_range(0..per_tier)];
            if function % 50 < 2 {
                callees.push(function ^ 1);
            }
            code += &format!("\n\ndef {}(items, limit):\n", name(function));
            if tier == 0 {
                code += "    \"\"\"Sums the items that are below the limit.\"\"\"\n";
            }
            code += "    total = 0\n    for item in items:\n        if item < limit:\n            total += item\n";
            for callee in callees.into_iter().filter(|&callee| callee < functions) {
                if callee / PER_FILE != function / PER_FILE {
                    imports += &format!("from .part{} import {}\n", callee / PER_FILE, name(callee));
                }
                code += &format!("    if total > limit:\n        total -= {}(items[1:], limit - 1)\n", name(callee));
            }
            code += "    return total\n";
        }
        tree::write(root, &file_of(first), (imports + &code).as_bytes())?;
    }
    Ok(())
}
