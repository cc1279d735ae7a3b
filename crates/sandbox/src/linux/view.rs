//! A file system of the command's own, which holds only what it may read.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
    fsconfig_create, fsconfig_set_string, fsmount, fsopen, mount_change, move_mount, open_tree, unmount,
};
use rustix::process::{chdir, fchdir, pivot_root};

use super::access::{Access, DEVICES, Right};
use super::checked;

const DEVICE_LINKS: [(&str, &CStr); 5] = [
    ("/dev/fd", c"/proc/self/fd"),
    ("/dev/stdin", c"/proc/self/fd/0"),
    ("/dev/stdout", c"/proc/self/fd/1"),
    ("/dev/stderr", c"/proc/self/fd/2"),
    ("/dev/ptmx", c"pts/ptmx"),
];

enum Content {
    Bound { source: CString, is_writable: bool },
    Empty,
    Processes,
    Terminals,
    Link(CString),
}

struct Item {
    place: CString,
    /// The folders above `place`, outermost first.
    folders: Vec<CString>,
    is_folder: bool,
    content: Content,
    mount: Option<OwnedFd>,
}

pub(super) struct View {
    /// Each comes after those that it lies in.
    items: Vec<Item>,
    folder: CString,
}

fn terminated(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

impl View {
    pub(super) fn new(access: &Access) -> io::Result<Self> {
        let mut view =
            Self { items: Vec::new(), folder: terminated(access.folder.as_deref().unwrap_or(Path::new("/")))? };
        let bound =
            |source: &Path, is_writable| terminated(source).map(|source| Content::Bound { source, is_writable });
        view.add(Path::new("/proc"), true, Content::Processes)?;
        view.add(Path::new("/dev/pts"), true, Content::Terminals)?;
        for device in DEVICES.map(Path::new).into_iter().filter(|device| device.exists()) {
            view.add(device, false, bound(device, false)?)?;
        }
        for (link, target) in DEVICE_LINKS {
            view.add(Path::new(link), false, Content::Link(target.to_owned()))?;
        }
        let mut around: Vec<(&PathBuf, &Right)> = Vec::new();
        for (path, right) in access.rights.iter().filter(|(path, _)| path.parent().is_some()) {
            around.retain(|(outer, _)| path.starts_with(outer));
            let content = match (right, around.last().map(|(_, outer)| outer)) {
                (Right::Read | Right::Link(_), Some(Right::Read | Right::Write))
                | (Right::Write, Some(Right::Write))
                | (Right::Hidden, None | Some(Right::Hidden)) => continue,
                (Right::Hidden, _) if path.is_dir() => Content::Empty,
                (Right::Hidden, _) => bound(Path::new("/dev/null"), false)?,
                (Right::Link(target), _) => Content::Link(terminated(target)?),
                (Right::Read, _) => bound(path, false)?,
                (Right::Write, _) => bound(path, true)?,
                (Right::StandIn(folder), _) => bound(folder, true)?,
            };
            view.add(path, path.is_dir(), content)?;
            around.push((path, right));
        }
        Ok(view)
    }

    fn add(&mut self, place: &Path, is_folder: bool, content: Content) -> io::Result<()> {
        let mut folders = place.ancestors().skip(1).map(terminated).collect::<io::Result<Vec<_>>>()?;
        folders.reverse();
        self.items.push(Item { place: terminated(place)?, folders, is_folder, content, mount: None });
        Ok(())
    }

    /// Makes this the calling process's whole file system.
    pub(super) fn enter(&mut self) -> io::Result<()> {
        // SAFETY: a new mount namespace touches neither memory nor descriptors.
        checked(unsafe { libc::unshare(libc::CLONE_NEWNS) })?;
        mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        for item in &mut self.items {
            item.mount = item.content.detached()?;
        }
        // The old root goes before anything is attached, so that no link in a writable folder can lead into it.
        let root = fresh(c"tmpfs", Some((c"mode", c"755")))?;
        move_mount(&root, c"", CWD, c"/", MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?;
        fchdir(&root)?;
        pivot_root(c".", c".")?;
        unmount(c".", UnmountFlags::DETACH)?;
        self.items.iter().try_for_each(Item::attach)?;
        let empty = self.items.iter().filter(|item| matches!(item.content, Content::Empty));
        empty
            .filter_map(|item| item.mount.as_ref())
            .chain([&root])
            .try_for_each(|mount| make_read_only(mount, false))?;
        Ok(chdir(self.folder.as_c_str())?)
    }
}

impl Content {
    fn detached(&self) -> io::Result<Option<OwnedFd>> {
        let (mount, is_writable) = match self {
            Self::Link(_) => return Ok(None),
            Self::Bound { source, is_writable } => {
                let flags =
                    OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
                (open_tree(CWD, source.as_c_str(), flags)?, *is_writable)
            }
            Self::Empty => (fresh(c"tmpfs", Some((c"mode", c"755")))?, true),
            // Root could otherwise change the kernel's settings there.
            Self::Processes => (fresh(c"proc", None)?, false),
            Self::Terminals => (fresh(c"devpts", Some((c"ptmxmode", c"666")))?, true),
        };
        if !is_writable {
            make_read_only(&mount, true)?;
        }
        Ok(Some(mount))
    }
}

impl Item {
    fn attach(&self) -> io::Result<()> {
        // Whatever cannot be made is either there already, or makes the mount fail.
        for folder in self.folders.iter().chain(self.is_folder.then_some(&self.place).filter(|_| self.mount.is_some()))
        {
            let _ = rustix::fs::mkdir(folder.as_c_str(), Mode::from_raw_mode(0o755));
        }
        let place = self.place.as_c_str();
        if let Content::Link(target) = &self.content {
            let _ = rustix::fs::symlink(target.as_c_str(), place);
        }
        let Some(mount) = &self.mount else { return Ok(()) };
        if !self.is_folder {
            let _ = rustix::fs::mknodat(CWD, place, FileType::RegularFile, Mode::RUSR, 0);
        }
        match move_mount(mount, c"", CWD, place, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH) {
            // That error would be taken to mean that the program is not installed. A full disk is its usual cause.
            Err(rustix::io::Errno::NOENT) => Err(rustix::io::Errno::NOSPC.into()),
            outcome => Ok(outcome?),
        }
    }
}

fn fresh(kind: &CStr, option: Option<(&CStr, &CStr)>) -> io::Result<OwnedFd> {
    let context = fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    if let Some((name, value)) = option {
        fsconfig_set_string(&context, name, value)?;
    }
    fsconfig_create(&context)?;
    let plain = MountAttrFlags::MOUNT_ATTR_NOSUID | MountAttrFlags::MOUNT_ATTR_NOEXEC;
    Ok(fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, plain)?)
}

fn make_read_only(mount: &OwnedFd, is_recursive: bool) -> io::Result<()> {
    // `struct mount_attr`: what to set, what to clear, the propagation and a user namespace.
    let attributes: [u64; 4] = [MountAttrFlags::MOUNT_ATTR_RDONLY.bits().into(), 0, 0, 0];
    let flags = libc::AT_EMPTY_PATH | if is_recursive { libc::AT_RECURSIVE } else { 0 };
    // SAFETY: the path and the attributes outlive the call, and the size is theirs.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_raw_fd(),
            c"".as_ptr(),
            flags,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    };
    checked(result).map(drop)
}
