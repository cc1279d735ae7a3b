//! Systems other than Linux, where nothing can be enforced.

use std::io;

use crate::{Command, Support};

const ONLY_LINUX: &str = "only Linux has that";

#[derive(Debug, Default)]
pub(crate) struct LazyNamespaces;

pub(crate) struct Confinement;

impl Confinement {
    pub(crate) fn has_go_between(&self) -> bool {
        false
    }
}

pub(crate) fn landlock_version() -> Result<u32, String> {
    Err(ONLY_LINUX.to_owned())
}

pub(crate) fn try_namespaces() -> Result<(), String> {
    Err(ONLY_LINUX.to_owned())
}

pub(crate) fn confine(_: &mut std::process::Command, _: &Command, _: &Support) -> io::Result<Confinement> {
    Err(io::Error::other(ONLY_LINUX))
}

pub(crate) fn total_megabytes() -> u64 {
    u64::MAX
}
