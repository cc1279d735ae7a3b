//! The Landlock layer.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};

use super::access::{Access, DEVICES, Right};
use super::checked;
use crate::Network;

/// Tools look for these in every folder above their own, and give up on one that they can see and not read.
const SOUGHT_ABOVE: &str = "Cargo.toml .cargo/config.toml .cargo/config rust-toolchain rust-toolchain.toml package.json \
                            pyproject.toml setup.cfg tox.ini pytest.ini .python-version .tool-versions go.work go.mod";

pub(crate) fn landlock_version() -> Result<u32, String> {
    const CREATE_RULESET_VERSION: u32 = 1;
    // SAFETY: with this flag, the call reads no memory.
    match checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, CREATE_RULESET_VERSION) }) {
        Ok(1) => Err("before Linux 5.19 it forbids moving files, which builds do".to_owned()),
        Ok(version) => Ok(version as u32),
        Err(error) => Err(error.to_string()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Writes,
    /// Also reads.
    Files,
    /// Also the sockets of other programs.
    Everything,
}

pub(super) struct Rules(OwnedFd);

impl Rules {
    pub(super) fn new(access: &Access, guard: Guard, network: Network) -> io::Result<Self> {
        let rules = build(access, guard, network).map_err(io::Error::other)?;
        rules.map(Self).ok_or_else(|| io::Error::other("Landlock made no rule set"))
    }

    /// Binds the calling process and its descendants for good.
    pub(super) fn enforce(&self, has_own_terminals: bool) -> io::Result<()> {
        const RULE_PATH_BENEATH: u32 = 1;
        #[repr(C, packed)]
        struct PathBeneath(u64, i32);

        if has_own_terminals {
            let terminals = rustix::fs::open(c"/dev/pts", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            let rule = PathBeneath(AccessFs::WriteFile as u64, terminals.as_raw_fd());
            // SAFETY: `rule` is laid out as `landlock_path_beneath_attr`, and outlives the call.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_add_rule, self.0.as_raw_fd(), RULE_PATH_BENEATH, &raw const rule, 0)
            })?;
        }
        // SAFETY: the call reads no memory.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0) }).map(drop)
    }
}

fn build(access: &Access, guard: Guard, network: Network) -> Result<Option<OwnedFd>, RulesetError> {
    let (mut rules, mut guarded) = (Ruleset::default(), AccessFs::from_write(ABI::V3));
    if guard != Guard::Writes {
        // Listing stays free: test runners list every folder above their own.
        guarded |= AccessFs::ReadFile | AccessFs::Execute;
    }
    if guard == Guard::Everything {
        guarded |= AccessFs::ResolveUnix;
        rules = rules.scope(Scope::AbstractUnixSocket)?;
    }
    if network == Network::None {
        rules = rules.handle_access(AccessNet::from_all(ABI::V10))?;
    }
    let writable = access.rights.iter().filter_map(|(path, right)| match right {
        Right::Write => Some(path.as_path()),
        Right::StandIn(folder) => Some(folder.as_path()),
        _ => None,
    });
    // Terminals and semaphores have no other place.
    let shared = DEVICES.into_iter().chain(["/dev/ptmx", "/dev/pts", "/dev/shm"]).map(Path::new);
    let mut rules =
        rules.handle_access(guarded)?.create()?.add_rules(path_beneath_rules(writable.chain(shared), guarded))?;
    if guard != Guard::Writes {
        let above = access.folder.iter().flat_map(|folder| folder.ancestors().skip(1));
        let sought = above.flat_map(|folder| SOUGHT_ABOVE.split_whitespace().map(|name| folder.join(name)));
        let sought = sought.filter(|file| file.canonicalize().is_ok_and(|real| real == *file && real.is_file()));
        let sought = sought.filter(|file| access.rights.get(file) != Some(&Right::Hidden));
        let readable = access.rights.iter().filter(|(_, right)| **right == Right::Read);
        let readable = readable.flat_map(|(path, _)| around_hidden(access, path)).chain(sought).chain(["/proc".into()]);
        rules = rules.add_rules(path_beneath_rules(readable, AccessFs::ReadFile | AccessFs::Execute))?;
    }
    Ok(rules.into())
}

/// A rule has no exceptions, so a folder that holds something hidden is granted entry by entry.
fn around_hidden(access: &Access, path: &Path) -> Vec<PathBuf> {
    let mut within = access.rights.range(path.to_owned()..).take_while(|(other, _)| other.starts_with(path));
    match within.find(|(_, right)| **right == Right::Hidden) {
        None => vec![path.to_owned()],
        Some((hidden, _)) if hidden == path => Vec::new(),
        Some(_) => {
            let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
            let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            real.flat_map(|entry| around_hidden(access, &entry.path())).collect()
        }
    }
}
