//! Why a command could not do its job.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::terminal::inert;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] darf::Error),
    #[error(transparent)]
    Stream(#[from] io::Error),
    #[error(transparent)]
    Sandbox(#[from] darf_sandbox::Error),
    #[error("{0}")]
    Usage(String),
}

pub type Outcome = Result<ExitCode, Failure>;

/// Prints the cause and gives status 2. A reader that has gone away is no failure worth a word.
pub fn report(failure: Failure) -> ExitCode {
    if !matches!(&failure, Failure::Stream(error) if error.kind() == ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "darf: {}", inert(&failure.to_string()));
    }
    ExitCode::from(2)
}
