//! Finding bubblewrap, and starting it. It makes the namespaces, a read-only disk, `/dev` and
//! `/proc`, drops every capability and installs the filter.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::fs::{Access, MemfdFlags};
use rustix::io::FdFlags;

use super::layout::real;
use crate::Error;

/// Every namespace is demanded, where `--unshare-all` would go on without a user namespace.
const ISOLATION: &str = "--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts \
    --cap-drop ALL --die-with-parent --as-pid-1 --ro-bind / / --dev /dev --proc /proc --chdir /";

const INSTALL: &str = "Install it: the package is `bubblewrap` on Debian, Ubuntu, Fedora and Arch.";

/// The first `bwrap` on the `PATH` that no confined command could have put there.
pub fn find(is_writable: impl Fn(&Path) -> bool) -> Result<PathBuf, Error> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let is_sound = |program: &PathBuf| {
        program.is_absolute()
            && rustix::fs::access(program, Access::EXEC_OK).is_ok()
            && !program.ancestors().any(|part| is_writable(&real(part)))
    };
    let found = std::env::split_paths(&path).map(|folder| folder.join("bwrap")).find(is_sound);
    let cause = "bubblewrap (bwrap) is not on the PATH".to_owned();
    found.ok_or(Error::Unavailable { cause, cure: INSTALL })
}

/// Has `bubblewrap` run the command line `first` under a seccomp `filter`. It inherits `socket`.
pub fn spawn(
    mut bubblewrap: Command,
    filter: &[u8],
    socket: UnixStream,
    first: Vec<OsString>,
) -> io::Result<Child> {
    let mut file = File::from(rustix::fs::memfd_create("filter", MemfdFlags::CLOEXEC)?);
    file.write_all(filter)?;
    file.rewind()?;
    for inherited in [file.as_fd(), socket.as_fd()] {
        rustix::io::fcntl_setfd(inherited, FdFlags::empty())?;
    }
    bubblewrap.args(ISOLATION.split(' ')).arg("--seccomp").arg(file.as_raw_fd().to_string());
    bubblewrap.arg("--").args(first).spawn()
}
