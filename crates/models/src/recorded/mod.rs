//! Models of code that cannot be stepped, which are checked against recorded traces.
