//! `darf run`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use darf::Engine;
use darf::effects::normalise;
use darf_sandbox::Job;

use super::place;
use crate::failure::Outcome;
use crate::terminal::inert;

/// Runs the text in `$1` as if it were typed. The command itself does not get descriptor 9.
const SHELL: &str = r#"eval "shift; $1" 9>&- && { pwd -P >&9; } 2>/dev/null"#;

#[derive(Args)]
pub struct Arguments {
    /// The project whose policy applies [default: the one that this folder is in]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Share the temporary folder with this session's other commands
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The command starts Claude Code [default: if it is called `claude`]
    #[arg(long)]
    agent: bool,
    /// The command is shell text, whose last directory is written to descriptor 9
    #[arg(long, hide = true)]
    shell: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(engine: &Engine, arguments: Arguments) -> Outcome {
    let Arguments { project, session, agent, shell, mut command } = arguments;
    let cwd = std::env::current_dir()?;
    let project = project.map_or_else(|| place::project(engine, &cwd), |p| normalise(&cwd.join(p)));
    if shell {
        command.splice(..0, ["bash", "-c", SHELL, "bash"].map(Into::into));
    }
    let is_agent = agent || command.first().is_some_and(|name| Path::new(name).ends_with("claude"));
    Ok(darf_sandbox::run(engine, &Job { command, project, session, is_agent }, tell)?)
}

fn tell(line: &str) {
    let _ = std::io::stderr().write_all(format!("darf: {}\n", inert(line)).as_bytes());
}
