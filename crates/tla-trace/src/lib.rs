//! Validates recorded traces against a TLA+ model.
