//! Confinement on Linux, in two layers, either of which can stand alone: namespaces, and Landlock.
//!
//! Much of this runs between `fork` and `exec`, in a copy of a process that has threads. There it may only make system
//! calls: all that allocates is prepared before.
#![allow(unsafe_code)]

mod access;
mod landlock;
mod namespaces;
mod view;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities, set_no_new_privs};

use self::access::Access;
pub(crate) use self::landlock::landlock_version;
use self::landlock::{Guard, Rules};
pub(crate) use self::namespaces::LazyNamespaces;
use self::namespaces::Namespaces;
use self::view::View;
use crate::{Command, Network, Support};

/// The kernel counts threads as processes. Its limit only has to stop a fork bomb until the watch sees it.
const THREADS_PER_PROCESS: u64 = 16;

/// Keep it for as long as the command runs.
pub(crate) struct Confinement(Option<Arc<Namespaces>>);

impl Confinement {
    /// Whether the child is only a go-between, which waits for the command and ends as it does.
    pub(crate) fn has_go_between(&self) -> bool {
        self.0.is_some()
    }
}

pub(crate) fn confine(
    native: &mut std::process::Command,
    command: &Command,
    support: &Support,
) -> io::Result<Confinement> {
    let has_landlock = support.landlock.is_ok();
    let namespaces = match &command.enclosure {
        _ if support.namespaces.is_err() => None,
        Some(enclosure) => Some(enclosure.0.namespaces.get()?),
        None if has_landlock && command.hidden.is_empty() => None,
        None => Some(Arc::new(Namespaces::create()?)),
    };
    let access = Access::of(command);
    let guard = match (&namespaces, &command.enclosure) {
        (None, Some(_)) => Guard::Everything,
        (None, None) if !command.hidden.is_empty() => Guard::Files,
        _ => Guard::Writes,
    };
    let rules = has_landlock.then(|| Rules::new(&access, guard, command.network)).transpose()?;
    let mut view =
        namespaces.clone().map(|namespaces| View::new(&access).map(|view| (namespaces, view))).transpose()?;
    let is_offline = command.enclosure.is_some() && command.network != Network::Host;
    let threads =
        command.enclosure.as_ref().map(|shared| shared.0.limits.processes.saturating_mul(THREADS_PER_PROCESS));
    let enter = move || {
        lower(Resource::Core, 0)?;
        if let Some((namespaces, view)) = &mut view {
            namespaces.enter(is_offline)?;
            view.enter()?;
            // Only in a user namespace is the count that of the enclosure, and not of all that the user runs.
            threads.map_or(Ok(()), |most| lower(Resource::Nproc, most))?;
        }
        give_up_privileges()?;
        rules.as_ref().map_or(Ok(()), |rules| rules.enforce(view.is_some()))
    };
    // SAFETY: `enter` only makes system calls.
    unsafe { native.pre_exec(enter) };
    Ok(Confinement(namespaces))
}

/// Containers and AppArmor each refuse a different step, so all are tried.
pub(crate) fn try_namespaces() -> Result<(), String> {
    let namespaces = Namespaces::create().map_err(|error| format!("creating them fails: {error}"))?;
    let mut view = View::new(&Access::system()).map_err(|error| error.to_string())?;
    let mut probe = std::process::Command::new("/bin/sh");
    probe.args(["-c", ""]).env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: both only make system calls.
    unsafe { probe.pre_exec(move || namespaces.enter(true).and_then(|()| view.enter())) };
    match probe.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`sh` does not run in them: {status}")),
        Err(error) => Err(format!("mounting in them fails: {error}")),
    }
}

pub(crate) fn total_megabytes() -> u64 {
    let system = rustix::system::sysinfo();
    (system.totalram as u64).saturating_mul(system.mem_unit.into()) >> 20
}

fn lower(resource: Resource, most: u64) -> io::Result<()> {
    let most = Some(getrlimit(resource).current.map_or(most, |present| present.min(most)));
    Ok(setrlimit(resource, Rlimit { current: most, maximum: most })?)
}

/// Root keeps what installers and servers use, such as changing to another user, and loses the means to undo the sandbox.
fn give_up_privileges() -> io::Result<()> {
    let harmless = CapabilitySet::CHOWN
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::KILL
        | CapabilitySet::SETGID
        | CapabilitySet::SETUID
        | CapabilitySet::NET_BIND_SERVICE;
    let mut sets = capabilities(None)?;
    [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable].into_iter().for_each(|set| *set &= harmless);
    set_capabilities(None, sets)?;
    Ok(set_no_new_privs(true)?)
}

/// The result of a call through libc.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
