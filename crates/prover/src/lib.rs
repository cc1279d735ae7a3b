//! Checks a function against its contract with an SMT solver.
