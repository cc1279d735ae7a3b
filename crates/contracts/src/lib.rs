//! Finds logic bugs with contracts and triggers each with a test.
