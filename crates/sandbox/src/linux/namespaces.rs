//! The user, process, network and IPC namespaces that the commands of an enclosure join.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError};

use rustix::process::{Pid, Signal, WaitOptions, getegid, geteuid, kill_process, waitpid};
use rustix::thread::move_into_link_name_space;

use super::checked;

/// Made for the first command: an enclosure in which nothing runs costs nothing.
#[derive(Debug, Default)]
pub(crate) struct LazyNamespaces(Mutex<Option<Arc<Namespaces>>>);

impl LazyNamespaces {
    pub(super) fn get(&self) -> io::Result<Arc<Namespaces>> {
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let namespaces = made.take().map_or_else(|| Namespaces::create().map(Arc::new), Ok)?;
        Ok(Arc::clone(made.insert(namespaces)))
    }
}

#[derive(Debug)]
pub(super) struct Namespaces {
    /// The user namespace is first, as it gives the right to join the others.
    joined: [File; 3],
    network: File,
    _init: Init,
}

/// Process 1 of the namespace. It lives until gainsay hangs up or dies, and the kernel then kills all the others.
#[derive(Debug)]
struct Init {
    id: Pid,
    line: UnixStream,
}

impl Namespaces {
    pub(super) fn create() -> io::Result<Self> {
        let mut init = Init::start()?;
        init.hear()?;
        let about = |name: &str| format!("/proc/{}/{name}", init.id.as_raw_pid());
        let own_only = |id: u32| format!("{id} {id} 1");
        // Root may keep every id, and needs them for the files of other users and for servers that change user.
        if std::fs::write(about("gid_map"), every_id("gid_map")).is_err() {
            std::fs::write(about("setgroups"), "deny")?;
            std::fs::write(about("gid_map"), own_only(getegid().as_raw()))?;
        }
        std::fs::write(about("uid_map"), every_id("uid_map"))
            .or_else(|_| std::fs::write(about("uid_map"), own_only(geteuid().as_raw())))?;
        let open = |name: &str| File::open(about(&format!("ns/{name}")));
        let (joined, network) = ([open("user")?, open("ipc")?, open("pid")?], open("net")?);
        init.line.write_all(&[0])?;
        init.hear()?;
        Ok(Self { joined, network, _init: init })
    }

    /// Returns in a new process, inside. The caller stays outside as a go-between, and ends as that process does.
    pub(super) fn enter(&self, is_offline: bool) -> io::Result<()> {
        for namespace in self.joined.iter().chain(is_offline.then_some(&self.network)) {
            move_into_link_name_space(namespace.as_fd(), None)?;
        }
        let Some(inside) = fork(0)? else { return Ok(()) };
        close_all_but(None);
        let status = loop {
            match waitpid(Some(inside), WaitOptions::empty()) {
                Err(rustix::io::Errno::INTR) => {}
                outcome => break outcome.ok().flatten().map(|(_, status)| status),
            }
        };
        // SAFETY: these are bare system calls.
        unsafe {
            if let Some(signal) = status.and_then(|status| status.terminating_signal()) {
                libc::signal(signal, libc::SIG_DFL);
                libc::kill(libc::getpid(), signal);
            }
            libc::_exit(status.and_then(|status| status.exit_status()).unwrap_or(126))
        }
    }
}

/// Maps each id that gainsay's own namespace has to itself.
fn every_id(map: &str) -> String {
    let own = std::fs::read_to_string(format!("/proc/self/{map}")).unwrap_or_default();
    let ranges = own.lines().filter_map(|line| line.split_whitespace().next().zip(line.split_whitespace().nth(2)));
    ranges.map(|(first, count)| format!("{first} {first} {count}\n")).collect()
}

impl Init {
    fn start() -> io::Result<Self> {
        let (line, mut theirs) = UnixStream::pair()?;
        if let Some(id) = fork(libc::CLONE_NEWUSER | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC)? {
            return Ok(Self { id, line });
        }
        close_all_but(Some(theirs.as_raw_fd()));
        let failure = raise_loopback().err().and_then(|error| error.raw_os_error()).unwrap_or(0);
        let _ = theirs.write_all(&[failure as u8]).and_then(|()| theirs.read_exact(&mut [0]));
        // SAFETY: these are bare system calls.
        unsafe {
            // This is a copy of gainsay, whose environment and files no command may read through `/proc/1`.
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            // Has the kernel reap orphans.
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            let _ = theirs.write_all(&[0]).and_then(|()| theirs.read_exact(&mut [0]));
            libc::_exit(0)
        }
    }

    fn hear(&mut self) -> io::Result<()> {
        let mut failure = [0];
        self.line.read_exact(&mut failure)?;
        if failure == [0] { Ok(()) } else { Err(io::Error::from_raw_os_error(failure[0].into())) }
    }
}

impl Drop for Init {
    fn drop(&mut self) {
        let id = self.id;
        let _ = kill_process(id, Signal::KILL);
        // It cannot end until the system has reaped the orphans of killed go-betweens, which may take a while.
        std::thread::spawn(move || waitpid(Some(id), WaitOptions::empty()).map(drop));
    }
}

/// `None` in the child, which may only make system calls. Unlike libc's `fork`, this takes no locks.
fn fork(flags: libc::c_int) -> io::Result<Option<Pid>> {
    // SAFETY: with no stack given, `clone` copies the process as `fork` does.
    let id = checked(unsafe {
        libc::syscall(libc::SYS_clone, (flags | libc::SIGCHLD) as usize, 0usize, 0usize, 0usize, 0usize)
    })?;
    Ok(Pid::from_raw(id as i32))
}

/// A process that never calls `exec` would otherwise hold all of gainsay's pipes and locks.
fn close_all_but(kept: Option<RawFd>) {
    // SAFETY: the caller never returns to the code that owns these descriptors.
    let close = |first: RawFd, last: RawFd| unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) };
    if let Some(kept @ 1..) = kept {
        close(0, kept - 1);
    }
    if close(kept.map_or(0, |kept| kept + 1), RawFd::MAX) != 0 {
        // SAFETY: a bare system call. Only a kernel too old for the rest of the sandbox gets here.
        unsafe { libc::_exit(126) }
    }
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: all zeroes are a valid `ifreq`, and it outlives the call that reads it.
    unsafe {
        let socket = checked(libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0))? as RawFd;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        checked(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &raw const request))?;
        checked(libc::close(socket)).map(drop)
    }
}
