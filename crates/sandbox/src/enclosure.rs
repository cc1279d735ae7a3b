//! What the commands of one project share: a network, a process table, temporary folders and limits.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Limits, TempFolder, system};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Network {
    /// A loopback of the enclosure's own. Without namespaces, this cannot be enforced.
    #[default]
    Private,
    /// The machine's.
    Host,
    /// Not even loopback, which Landlock can enforce alone.
    None,
}

/// Commands in one enclosure can reach each other, and nothing else. When the last clone goes, they are killed.
#[derive(Clone, Debug)]
pub struct Enclosure(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    pub(crate) namespaces: system::LazyNamespaces,
    pub(crate) limits: Limits,
    folder: TempFolder,
}

impl Enclosure {
    pub fn new(limits: Limits) -> io::Result<Self> {
        let shared = Shared { namespaces: Default::default(), limits, folder: TempFolder::new()? };
        std::fs::create_dir(shared.temporary())?;
        shared.stand_ins().iter().try_for_each(|(_, folder)| std::fs::create_dir(folder))?;
        Ok(Self(Arc::new(shared)))
    }

    /// The commands' `$TMPDIR`.
    pub fn temporary(&self) -> PathBuf {
        self.0.temporary()
    }
}

impl Shared {
    pub(crate) fn temporary(&self) -> PathBuf {
        self.folder.path().join("t")
    }

    /// Places that programs write to whatever `$TMPDIR` says, and the private folders that they find there.
    pub(crate) fn stand_ins(&self) -> [(&'static Path, PathBuf); 3] {
        [("/tmp", "tmp"), ("/var/tmp", "var"), ("/dev/shm", "shm")]
            .map(|(place, name)| (Path::new(place), self.folder.path().join(name)))
    }
}
