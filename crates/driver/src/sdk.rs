//! The SDKs, which the binary carries so that users install nothing.

/// The text of each file, by its path within the SDK's folder under `sdk/`.
pub type Files = &'static [(&'static str, &'static str)];

// `PYTHON`, `RUST`, `JAVASCRIPT`, `JAVA` and `GO`.
include!(concat!(env!("OUT_DIR"), "/sdks.rs"));
