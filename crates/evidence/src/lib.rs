//! Gathers what a repository says of itself, and checks citations.

mod citation;
mod dossier;
mod packs;
mod quote;
mod statements;
mod symbols;
pub mod tickets;
mod vocabulary;

pub use citation::{Citation, INCIDENTS, Library, Missing};
pub use dossier::Dossier;
pub use packs::{PACKS, Pack};
pub use symbols::function_around;
