//! `darf mcp`.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use clap::Args;
use darf::{Engine, Mode};
use darf_hosts::mcp::{self, Setting};

use super::place;
use crate::failure::Outcome;

#[derive(Args)]
pub struct Arguments {
    /// The mode to judge in [default: as the settings say]
    #[arg(long)]
    mode: Option<Mode>,
    /// Nobody is there to ask, so every ask is a deny
    #[arg(long)]
    unattended: bool,
    /// Judge in the session with this id, with its mode and boundaries [default: a new one]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The server's name in rules such as mcp__NAME__tool [default: the one that it gives itself]
    #[arg(long, requires = "server")]
    name: Option<String>,
    /// The server to stand in front of; without one, darf serves the tool `check`
    #[arg(last = true, value_name = "SERVER")]
    server: Vec<OsString>,
}

pub fn run(engine: Engine, arguments: Arguments) -> Outcome {
    let Arguments { mode, unattended, session, name, server } = arguments;
    let cwd = std::env::current_dir()?;
    if mode == Some(Mode::BypassPermissions) {
        eprintln!("darf: {}", darf::BYPASS_WARNING);
    }
    let Some((program, words)) = server.split_first() else {
        // A call that the hook has asked about comes here next, and must meet the same state.
        let session = session.or_else(|| std::env::var("CLAUDE_CODE_SESSION_ID").ok());
        mcp::serve(engine, Setting { project: cwd, session, mode, unattended })?;
        return Ok(ExitCode::SUCCESS);
    };
    let setting = Setting { project: place::project(&engine, &cwd), session, mode, unattended };
    let ended_well = mcp::proxy(engine, setting, name, Command::new(program).args(words))?;
    Ok(if ended_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
