//! Systems for which there is no sandbox.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use darf::Engine;

use crate::{Error, Job, Tell};

fn unsupported() -> Error {
    Error::Unavailable {
        cause: format!("the sandbox needs Linux, and this is {}", std::env::consts::OS),
        cure: "Use a Linux container or virtual machine, or the agent's own sandbox.",
    }
}

/// Refuses to run the job.
pub fn run(_: &Engine, _: &Job, _: Tell) -> Result<ExitCode, Error> {
    Err(unsupported())
}

/// Says why no command can be confined.
pub fn probe() -> Result<PathBuf, Error> {
    Err(unsupported())
}

/// This process is never the first of a sandbox.
pub fn serve_as_init() -> Option<ExitCode> {
    None
}

/// This process is never in a sandbox.
pub fn relay_hook(_: &[u8]) -> Option<io::Result<String>> {
    None
}
