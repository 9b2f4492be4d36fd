//! Process 1 of the sandbox, and the socket over which it talks to darf outside.
//!
//! It hands out the proxy's port and the sandbox's mount namespace, and waits until darf has made the
//! mounts. Then it starts the command, passes signals in, ends all that the command leaves running,
//! and passes the exit status out.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::TcpListener;
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::OnceLock;

use rustix::io::{Errno, FdFlags};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::process::{self, DumpableBehavior, Pid, Signal, WaitOptions};

use super::{proxy, signals};

const FLAG: &str = "--sandbox-init";

/// The byte that lets the command start. Each one after it is the number of a signal.
const RELEASE: u8 = u8::MAX;

/// The command's process, once it has started.
static CHILD: OnceLock<Pid> = OnceLock::new();

/// As a shell reports a program that it cannot find, and one that it cannot start.
const NOT_FOUND: u8 = 127;
const NOT_STARTED: u8 = 126;

/// As darf ends when it refuses to run a command.
const REFUSED: u8 = 2;

/// The command line that makes `binary` process 1, to run `command` in the current folder.
pub fn arguments(binary: &Path, control: RawFd, command: &[OsString]) -> io::Result<Vec<OsString>> {
    let folder = std::env::current_dir()?;
    Ok([&[binary.into(), FLAG.into(), control.to_string().into(), folder.into()], command].concat())
}

/// If this process was started as the first of a sandbox, does that job. A program that calls
/// [`run`](crate::run) or [`probe`](crate::probe) must call this first in its `main`.
pub fn serve_as_init() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|word| word == FLAG && process::getpid().is_init())?;
    let number: RawFd = words.next()?.to_str()?.parse().ok()?;
    let (folder, program) = (words.next()?, words.next().unwrap_or_default());
    #[expect(unsafe_code, reason = "an inherited descriptor is only a number")]
    // SAFETY: darf outside passed this descriptor for this use alone.
    let control = unsafe { UnixStream::from_raw_fd(number) };
    let fail = |code: u8, what: String, error: io::Error| {
        let _ = writeln!(io::stderr(), "darf: cannot {what}: {error}");
        Some(ExitCode::from(code))
    };
    match is_released(&control) {
        Ok(true) => {}
        Ok(false) => return Some(ExitCode::from(REFUSED)),
        Err(error) => return fail(REFUSED, "set up the sandbox".into(), error),
    }
    // Only now, since a folder that was entered before the mounts would lie beneath them.
    if let Err(error) = std::env::set_current_dir(&folder) {
        return fail(REFUSED, format!("enter {folder:?} in the sandbox"), error);
    }
    let Err(error) = serve(control, Command::new(&program).args(words).env("PWD", folder)) else {
        return Some(ExitCode::SUCCESS);
    };
    let code = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_STARTED };
    fail(code, format!("run {program:?}"), error)
}

/// Hands out the keys, and waits. If darf outside fails or dies, the socket only closes.
fn is_released(mut control: &UnixStream) -> io::Result<bool> {
    // The command gets at the socket neither by inheriting it nor through `/proc/1`.
    rustix::io::fcntl_setfd(control, FdFlags::CLOEXEC)?;
    let namespace = File::open("/proc/self/ns/mnt")?;
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    send_keys(control, &TcpListener::bind(proxy::ADDRESS)?, &namespace)?;
    drop(namespace);
    // The thread starts while there is nothing else to do.
    let signals = control.try_clone()?;
    std::thread::Builder::new().spawn(|| pass_in(signals))?;
    let mut word = [0];
    Ok(control.read_exact(&mut word).is_ok() && word == [RELEASE])
}

fn pass_in(control: UnixStream) {
    let child = *CHILD.wait();
    let numbers = io::BufReader::new(control).bytes().map_while(Result::ok);
    for signal in numbers.filter_map(|number| Signal::from_named_raw(number.into())) {
        let _ = process::kill_process(child, signal);
    }
}

fn serve(mut control: UnixStream, command: &mut Command) -> io::Result<()> {
    signals::unblock_for(command);
    let child = Pid::from_child(&command.spawn()?);
    CHILD.get_or_init(|| child);
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((ended, status))) if ended == child => {
                end_all()?;
                return control.write_all(&status.as_raw().to_ne_bytes());
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// Kills every other process of the sandbox, and waits until they are gone. The kernel would do that
/// when this one ends, but darf outside can then go on while the namespaces are taken down.
#[expect(unsafe_code, reason = "rustix has no way to signal all processes")]
fn end_all() -> io::Result<()> {
    // SAFETY: it touches no memory, and process 1 reaches only its own namespace. No process can
    // fork past the signal.
    unsafe { libc::kill(-1, libc::SIGKILL) };
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(Errno::CHILD) => return Ok(()),
            Err(error) => return Err(error.into()),
        }
    }
}

fn send_keys(control: &UnixStream, listener: &TcpListener, namespace: &File) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut rights = SendAncillaryBuffer::new(&mut space);
    let descriptors = [listener.as_fd(), namespace.as_fd()];
    rights.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(control, &[IoSlice::new(&[0])], &mut rights, SendFlags::empty())?;
    Ok(())
}

/// The proxy's port inside the sandbox and its mount namespace, or none if it did not start.
pub fn receive_keys(control: &UnixStream) -> Option<(TcpListener, OwnedFd)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC;
    rustix::net::recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut rights, flags).ok()?;
    rights.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut keys) => Some((keys.next()?.into(), keys.next()?)),
        _ => None,
    })
}

/// Lets the command start.
pub fn release(mut control: &UnixStream) -> io::Result<()> {
    control.write_all(&[RELEASE])
}

/// Waits until the command and all that it started have ended. There is no status if it never started.
pub fn receive_status(mut control: &UnixStream) -> Option<ExitStatus> {
    let mut raw = [0; 4];
    control.read_exact(&mut raw).ok()?;
    Some(ExitStatus::from_raw(i32::from_ne_bytes(raw)))
}
