//! The user's repository: configuration, git and stored files.

mod changes;
mod error;
mod formats;
pub mod git;
mod repository;
mod settings;
pub mod tree;
mod vendor;

pub use changes::Changes;
pub use error::{AtPath, Error};
pub use formats::{Version, decode_text, digest, nearest, parse_toml, read_json, read_text, read_toml, to_json};
pub use repository::{Repository, STORED_FOLDER, WORK_FOLDER, is_inside, is_stored};
pub use settings::settings;
pub use vendor::Vendor;
