//! `darf acp`.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Args;
use darf::{Engine, Mode};
use darf_hosts::acp::{self, Setting};

use crate::failure::{Failure, Outcome};

const AS_ROOT: &str = "bypassPermissions is refused as root outside a sandbox or container";

#[derive(Args)]
pub struct Arguments {
    /// The mode that sessions start in [default: as the settings say]
    #[arg(long)]
    mode: Option<Mode>,
    /// Let sessions enter bypassPermissions, which is for isolated machines
    #[arg(long)]
    allow_bypass: bool,
    /// The agent's command, such as: gemini --acp
    #[arg(last = true, required = true, value_name = "AGENT")]
    agent: Vec<OsString>,
}

fn is_unconfined_root() -> bool {
    let is_set =
        |name| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    let is_confined =
        ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists())
            || ["container", "KUBERNETES_SERVICE_HOST", "IS_SANDBOX"].into_iter().any(is_set);
    rustix::process::geteuid().is_root() && !is_confined
}

pub fn run(engine: Engine, arguments: Arguments) -> Outcome {
    let Arguments { mode, allow_bypass, agent } = arguments;
    let bypass_available = allow_bypass || mode == Some(Mode::BypassPermissions);
    let bypass_refusal = is_unconfined_root().then_some(AS_ROOT);
    if let Some(refusal) = bypass_refusal.filter(|_| bypass_available) {
        return Err(Failure::Usage(refusal.into()));
    }
    let (program, words) = agent.split_first().ok_or(Failure::Usage("name an agent".into()))?;
    let setting = Setting { mode, bypass_available, bypass_refusal };
    let ended_well = acp::proxy(engine, setting, Command::new(program).args(words))?;
    Ok(if ended_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
