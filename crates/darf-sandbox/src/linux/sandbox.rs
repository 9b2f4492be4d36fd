//! A sandbox as darf outside sees it: started, given its mounts, and only then told to run.

use std::ffi::OsString;
use std::io;
use std::net::{Shutdown, TcpListener};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use super::deputy::Deputy;
use super::mounts::{self, Action, Step};
use super::{VARIABLE, bubblewrap, filter, init, signals};
use crate::Error;

const NESTED: &str = "Run the command directly: it is confined already.";
const ALLOW_NAMESPACES: &str = "It needs unprivileged user namespaces. On Ubuntu 24.04 and later, \
    give bwrap an AppArmor profile that allows `userns`. Elsewhere, check the sysctls \
    user.max_user_namespaces and kernel.unprivileged_userns_clone. A container must allow them too.";
const ALLOW_MOUNTS: &str = "It needs Linux 5.12 or later. A container must allow setns, open_tree, \
    move_mount, mount_setattr and fsopen.";

/// Dropping it waits until its processes are gone. A command that has not started never will.
pub struct Sandbox {
    bubblewrap: Child,
    control: UnixStream,
    deputy: Option<Deputy>,
}

/// Why a sandbox is not fit to run a command.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    #[error("bubblewrap could not set up the sandbox; see above")]
    Bubblewrap,
    #[error("{0}")]
    Mounts(String),
}

/// Sets up a sandbox to see that it works, and returns bubblewrap's path. It runs no command.
pub fn probe() -> Result<PathBuf, Error> {
    refuse_to_nest()?;
    let program = bubblewrap::find(|_| false)?;
    try_out(&program).map(|()| program)
}

/// The filter lets no namespace be made inside a sandbox.
pub fn refuse_to_nest() -> Result<(), Error> {
    let nested = |_| Error::Unavailable { cause: "this is darf's sandbox".into(), cure: NESTED };
    std::env::var_os(VARIABLE).map(nested).map_or(Ok(()), Err)
}

/// Tells a fault of the machine from one of a plan, by a sandbox that needs no plan.
pub fn try_out(program: &Path) -> Result<(), Error> {
    let mut bubblewrap = Command::new(program);
    bubblewrap.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let binary = std::env::current_exe()?;
    let mut sandbox = Sandbox::start(bubblewrap, &filter::program(false)?, &binary, &[])?;
    let steps = [Action::Show("/dev".into()), Action::Memory];
    match sandbox.mount(&steps.map(|action| ("/dev/shm".into(), action))) {
        Ok(_) => Ok(()),
        Err(Unfit::Mounts(cause)) => Err(Error::Unavailable { cause, cure: ALLOW_MOUNTS }),
        Err(Unfit::Bubblewrap) => {
            let said = sandbox.bubblewrap.stderr.take().map(io::read_to_string);
            let said = said.and_then(Result::ok).unwrap_or_default();
            let cause = format!("bubblewrap fails here ({})", said.trim().trim_end_matches('.'));
            Err(Error::Unavailable { cause, cure: ALLOW_NAMESPACES })
        }
    }
}

impl Sandbox {
    /// Returns at once, while `bubblewrap` makes a sandbox in which `binary` waits to run `command`.
    pub fn start(
        bubblewrap: Command,
        filter: &[u8],
        binary: &Path,
        command: &[OsString],
    ) -> io::Result<Self> {
        let (control, inner) = UnixStream::pair()?;
        let first = init::arguments(binary, inner.as_raw_fd(), command)?;
        let bubblewrap = bubblewrap::spawn(bubblewrap, filter, inner, first)?;
        Ok(Self { bubblewrap, control, deputy: None })
    }

    /// Waits for bubblewrap and takes the steps. Returns the proxy's port inside the sandbox.
    pub fn mount(&mut self, steps: &[Step]) -> Result<TcpListener, Unfit> {
        let (listener, namespace) = init::receive_keys(&self.control).ok_or(Unfit::Bubblewrap)?;
        self.deputy = Some(mounts::make(&namespace, steps).map_err(Unfit::Mounts)?);
        Ok(listener)
    }

    /// Starts the command, and passes signals on to it.
    pub fn release(&mut self) -> io::Result<()> {
        let for_signals = self.control.try_clone()?;
        init::release(&self.control)?;
        signals::pass_on(for_signals);
        self.deputy = None;
        Ok(())
    }

    /// Waits until the command and all that it started have ended.
    pub fn status(&mut self) -> io::Result<ExitStatus> {
        init::receive_status(&self.control).map_or_else(|| self.bubblewrap.wait(), Ok)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.control.shutdown(Shutdown::Write);
        let _ = self.bubblewrap.wait();
    }
}
