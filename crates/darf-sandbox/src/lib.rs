//! Runs a command under a darf policy that the Linux kernel enforces.
//!
//! The policy becomes mounts in bubblewrap's namespaces, a seccomp filter, and the rules of a proxy
//! that is the only way to the network. On other systems every function refuses.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

#[cfg(not(target_os = "linux"))]
use elsewhere as system;
#[cfg(target_os = "linux")]
use linux as system;
pub use system::{probe, relay_hook, run, serve_as_init};

/// A command to confine.
#[derive(Clone, Debug)]
pub struct Job {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// The project whose policy applies.
    pub project: PathBuf,
    /// The agent's session. Its commands share one temporary folder.
    pub session: Option<String>,
    /// The command is Claude Code, which needs its model, its own state and darf's hook.
    pub is_agent: bool,
}

/// Takes the lines that darf has to say about a run. It is called from several threads.
pub type Tell = fn(&str);

/// Why a command was not run. It is never run with less protection instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// This machine cannot confine a command.
    #[error("cannot confine a command: {cause}. {cure}")]
    Unavailable {
        /// What is missing.
        cause: String,
        /// What the person can do about it.
        cure: &'static str,
    },
    /// The policy cannot be enforced as it stands.
    #[error("did not run the command: {0}")]
    Policy(String),
    /// The policy or darf's state could not be read.
    #[error(transparent)]
    Engine(#[from] darf::Error),
    /// A system call failed.
    #[error("cannot set up the sandbox: {0}")]
    System(#[from] io::Error),
}

impl Error {
    /// Ties a failed system call to the path that it was about.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| darf::Error::at(path)(error).into()
    }
}
