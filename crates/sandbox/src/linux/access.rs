//! Works out which files a command may read and write. Both layers enforce this one list.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::{Command, toolchains};

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /snap \
                      /var/lib/ca-certificates /run/current-system /etc/resolv.conf";
/// What root could otherwise read in [`SYSTEM`].
const SYSTEM_SECRETS: &str =
    "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/environment";
pub(super) const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// Where two name one path, the later in this list holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Right {
    Hidden,
    /// A symbolic link on the way to something else.
    Link(PathBuf),
    Read,
    /// Another folder, which is writable, appears here.
    StandIn(PathBuf),
    Write,
}

#[derive(Default)]
pub(super) struct Access {
    /// No path leads through a link.
    pub(super) rights: BTreeMap<PathBuf, Right>,
    pub(super) folder: Option<PathBuf>,
}

impl Access {
    pub(super) fn system() -> Self {
        let mut access = Self::default();
        SYSTEM.split_whitespace().for_each(|path| access.grant(Path::new(path), Right::Read, &[]));
        SYSTEM_SECRETS.split_whitespace().for_each(|path| access.grant(Path::new(path), Right::Hidden, &[]));
        access
    }

    pub(super) fn of(command: &Command) -> Self {
        let writable = command.writable.as_deref().unwrap_or_default();
        let mut access = Self::default();
        if let Some(enclosure) = &command.enclosure {
            access = Self::system();
            toolchains::installed().paths.iter().for_each(|path| access.grant(path, Right::Read, &[]));
            access.grant(&std::env::home_dir().unwrap_or_default(), Right::Hidden, &[]);
            access.grant(&enclosure.temporary(), Right::Write, &[]);
            for (place, folder) in enclosure.0.stand_ins() {
                access.grant(place, Right::StandIn(folder), &[]);
            }
        } else {
            let top = std::fs::read_dir("/").into_iter().flatten().flatten().map(|entry| entry.path());
            top.filter(|path| !path.ends_with("proc") && !path.ends_with("dev"))
                .for_each(|path| access.grant(&path, Right::Read, &[]));
            access.grant(Path::new("/dev/shm"), Right::Write, &[]);
        }
        command.hidden.iter().for_each(|path| access.grant(path, Right::Hidden, &[]));
        // An earlier command may have planted links in these.
        let untrusted: Vec<PathBuf> =
            writable.iter().chain(&command.folder).filter_map(|path| path.canonicalize().ok()).collect();
        command.readable.iter().for_each(|path| access.grant(path, Right::Read, &untrusted));
        writable.iter().for_each(|path| access.grant(path, Right::Write, &untrusted));
        access.folder = command.folder.as_ref().and_then(|folder| folder.canonicalize().ok());
        if command.enclosure.is_none() && access.folder.is_none() {
            access.folder = std::env::current_dir().ok();
        }
        access
    }

    /// Does nothing for a path that is missing, or that leads through a link in one of the `untrusted` folders.
    fn grant(&mut self, path: &Path, right: Right, untrusted: &[PathBuf]) {
        let Ok(mut rest) = std::path::absolute(path) else { return };
        let (mut real, mut links) = (PathBuf::new(), Vec::new());
        while let Some(first) = rest.components().next() {
            match first {
                Component::ParentDir => drop(real.pop()),
                Component::CurDir => {}
                _ => real.push(first),
            }
            rest = rest.components().skip(1).collect();
            if let Ok(target) = std::fs::read_link(&real) {
                if links.len() == MOST_LINKS || untrusted.iter().any(|folder| real.starts_with(folder)) {
                    return;
                }
                rest = target.join(rest);
                links.push((real.clone(), Right::Link(target)));
                real.pop();
            }
        }
        if real.exists() {
            for (path, right) in links.into_iter().chain([(real, right)]) {
                let present = self.rights.entry(path).or_insert(Right::Hidden);
                *present = right.max(present.clone());
            }
        }
    }
}
