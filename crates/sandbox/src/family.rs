//! Keeps track of a command's descendants, so that all of them can be killed.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// Leads the process group, and reads a pipe that only gainsay holds. The read returns only if gainsay dies without
/// cleaning up, as under `kill -9`; the keeper then does what [`Family::kill`] would have done.
const KEEPER: &str = r#"read _
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do id=${file%/environ}; kill -KILL "${id#/proc/}"; done
kill -KILL 0"#;

/// A forking daemon can outrun one sweep.
const SWEEPS: usize = 20;

pub(crate) struct Family {
    keeper: Child,
    /// An environment variable that descendants inherit even when they leave the process group.
    mark: String,
    killed: bool,
}

impl Family {
    pub(crate) fn found() -> io::Result<Self> {
        static FAMILIES: AtomicU64 = AtomicU64::new(0);
        let mark = format!("GAINSAY_FAMILY_{}_{}_", std::process::id(), FAMILIES.fetch_add(1, Ordering::Relaxed));
        let keeper = Command::new("/bin/sh")
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .args(["-c", KEEPER, "gainsay-keeper", &mark])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { keeper, mark, killed: false })
    }

    pub(crate) fn adopt(&self, command: &mut Command) {
        command.process_group(self.group().as_raw_pid()).env(&self.mark, "1");
    }

    pub(crate) fn group(&self) -> Pid {
        Pid::from_child(&self.keeper)
    }

    pub(crate) fn mark(&self) -> &str {
        &self.mark
    }

    pub(crate) fn kill(&mut self) {
        // Once the keeper is reaped, its number may belong to a stranger.
        if std::mem::replace(&mut self.killed, true) {
            return;
        }
        let _ = kill_process_group(self.group(), Signal::KILL);
        let _ = self.keeper.wait();
        for _ in 0..SWEEPS {
            let strays = self.marked_processes();
            if strays.is_empty() {
                break;
            }
            for stray in strays {
                let _ = kill_process(stray, Signal::KILL);
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    /// Empty where there is no `/proc`.
    fn marked_processes(&self) -> Vec<Pid> {
        let marked = |entry: std::fs::DirEntry| {
            let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            is_marked(id, &self.mark).then_some(id)
        };
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(marked).collect()
    }
}

pub(crate) fn is_marked(id: Pid, mark: &str) -> bool {
    let environment = std::fs::read(format!("/proc/{}/environ", id.as_raw_pid())).unwrap_or_default();
    environment.split(|&byte| byte == 0).any(|line| line.starts_with(mark.as_bytes()))
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}
