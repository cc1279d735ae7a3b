//! `gainsay fuzz`, and the examples in Go.

mod campaigns;
mod examples;
mod project;
