//! The `darf` command: arguments and printing.

mod arguments;
mod commands;
mod failure;
mod last_resort;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod start;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;

fn main() -> ExitCode {
    // A hook runs before every tool call, and building the full parser would be a tenth of its time.
    if let Some(hook) = commands::hook::Hook::from_process() {
        return hook.run().into();
    }
    if let Some(status) = darf_sandbox::serve_as_init() {
        return status;
    }
    commands::run(Arguments::parse()).unwrap_or_else(failure::report)
}
