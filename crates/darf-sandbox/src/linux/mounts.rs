//! Making the policy's mounts in a sandbox that bubblewrap has started, before any command runs.
//!
//! bubblewrap reads the whole mount table for each bind, and would have to wait for the plan. So the
//! mounts are made from outside, where the user who owns the namespaces has every right in them.
//! Nothing inside ever has the right to mount.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags,
};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::deputy::{self, Deputy};

const HARMLESS: MountAttrFlags =
    MountAttrFlags::MOUNT_ATTR_NOSUID.union(MountAttrFlags::MOUNT_ATTR_NODEV);
const READ_ONLY: MountAttrFlags = HARMLESS.union(MountAttrFlags::MOUNT_ATTR_RDONLY);

/// What is done at a path of the sandbox.
#[derive(Clone, Debug)]
pub enum Action {
    /// Shows this real path of the machine, with the mounts under it.
    Show(PathBuf),
    /// The same, and writable as far as it is on the machine.
    Open(PathBuf),
    /// Covers it with an empty folder in memory.
    Memory,
    /// Makes the mount there read-only, but not those under it.
    Freeze,
    /// Makes something to mount on, and the folders above it, unless they exist.
    Point {
        is_folder: bool,
    },
    Link(PathBuf),
    File(Vec<u8>),
}

pub type Step = (PathBuf, Action);

/// Takes the steps in the mount namespace `inside`. After a failure, that is not fit for a command.
pub fn make(inside: &OwnedFd, steps: &[Step]) -> Result<Deputy, String> {
    let (outcome, deputy) = deputy::run(|| {
        let namespaces = Namespaces::enter(inside.as_fd())
            .map_err(|error| format!("cannot enter the sandbox's namespaces: {error}"))?;
        for (path, action) in steps {
            let failed = |error| format!("cannot mount {}: {error}", path.display());
            namespaces.take(path, action).map_err(failed)?;
        }
        // The copy is then taken down when the deputy ends, while the command runs.
        std::mem::forget(namespaces.outside);
        Ok(())
    })
    .map_err(|error| format!("cannot make the mounts: {error}"))?;
    outcome.map(|()| deputy)
}

struct Namespaces<'a> {
    /// A copy of the machine's mounts, since only a mount of the current namespace can be bound.
    outside: OwnedFd,
    inside: BorrowedFd<'a>,
}

impl<'a> Namespaces<'a> {
    #[expect(unsafe_code, reason = "rustix cannot ask for a namespace's owner")]
    fn enter(inside: BorrowedFd<'a>) -> io::Result<Self> {
        // SAFETY: the request takes no argument, and returns a new descriptor.
        let owner = match unsafe { libc::ioctl(inside.as_raw_fd(), libc::NS_GET_USERNS) } {
            -1 => return Err(io::Error::last_os_error()),
            number => unsafe { OwnedFd::from_raw_fd(number) },
        };
        move_into_link_name_space(owner.as_fd(), Some(LinkNameSpaceType::User))?;
        // SAFETY: the table of descriptors is not unshared.
        unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNS) }?;
        let outside = File::open("/proc/self/ns/mnt")?.into();
        move_to(inside)?;
        Ok(Self { outside, inside })
    }

    fn take(&self, path: &Path, action: &Action) -> io::Result<()> {
        match action {
            Action::Show(source) => attach(&self.copy(source, READ_ONLY)?, path),
            Action::Open(source) => attach(&self.copy(source, HARMLESS)?, path),
            Action::Memory => attach(&memory()?, path),
            Action::Freeze => restrict(&find(path)?, READ_ONLY, 0),
            Action::Point { is_folder } => make_point(path, *is_folder).map(drop),
            Action::Link(target) => {
                let (parent, name) = split(path)?;
                Ok(rustix::fs::symlinkat(target, find(parent)?, name)?)
            }
            Action::File(bytes) => {
                let (parent, name) = split(path)?;
                File::from(create(&find(parent)?, name)?).write_all(bytes)
            }
        }
    }

    /// A loose copy of the mounts at `source` on the machine.
    fn copy(&self, source: &Path, limits: MountAttrFlags) -> io::Result<OwnedFd> {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE
            | OpenTreeFlags::OPEN_TREE_CLOEXEC
            | OpenTreeFlags::AT_EMPTY_PATH
            | OpenTreeFlags::AT_RECURSIVE;
        move_to(self.outside.as_fd())?;
        let tree = mount::open_tree(find(source)?, "", flags)?;
        move_to(self.inside)?;
        restrict(&tree, limits, libc::AT_RECURSIVE)?;
        Ok(tree)
    }
}

fn move_to(namespace: BorrowedFd<'_>) -> rustix::io::Result<()> {
    move_into_link_name_space(namespace, Some(LinkNameSpaceType::Mount))
}

/// Every path here is real. A link in one has come since the plan was drawn, perhaps from the
/// command of another run, and would lead a mount astray.
fn find(path: &Path) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn split(path: &Path) -> rustix::io::Result<(&Path, &Path)> {
    path.parent().zip(path.file_name().map(Path::new)).ok_or(Errno::INVAL)
}

fn attach(tree: &OwnedFd, path: &Path) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(mount::move_mount(tree, "", find(path)?, "", flags)?)
}

fn memory() -> rustix::io::Result<OwnedFd> {
    let system = mount::fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    mount::fsconfig_set_string(&system, "source", "tmpfs")?;
    mount::fsconfig_set_string(&system, "mode", "0755")?;
    mount::fsconfig_create(&system)?;
    mount::fsmount(&system, FsMountFlags::FSMOUNT_CLOEXEC, HARMLESS)
}

#[expect(unsafe_code, reason = "rustix has no `mount_setattr`")]
fn restrict(tree: &OwnedFd, limits: MountAttrFlags, flags: libc::c_int) -> io::Result<()> {
    let attr_set = limits.bits().into();
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (tree, flags, size) = (tree.as_raw_fd(), flags | libc::AT_EMPTY_PATH, size_of_val(&change));
    // SAFETY: the kernel only reads the path, and `size` bytes of the change.
    let outcome = unsafe {
        libc::syscall(libc::SYS_mount_setattr, tree, c"".as_ptr(), flags, &raw const change, size)
    };
    if outcome == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The length of a path bounds the recursion.
fn make_point(path: &Path, is_folder: bool) -> io::Result<OwnedFd> {
    match find(path) {
        Err(Errno::NOENT) => {}
        found => return Ok(found?),
    }
    let (parent, name) = split(path)?;
    let parent = make_point(parent, true)?;
    let made = if is_folder {
        rustix::fs::mkdirat(parent, name, Mode::from(0o755))
    } else {
        create(&parent, name).map(drop)
    };
    match made {
        // Another command of the session may have made it just now.
        Ok(()) | Err(Errno::EXIST) => Ok(find(path)?),
        Err(error) => Err(error.into()),
    }
}

fn create(folder: &OwnedFd, name: &Path) -> rustix::io::Result<OwnedFd> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    rustix::fs::openat(folder, name, flags, Mode::from(0o600))
}
