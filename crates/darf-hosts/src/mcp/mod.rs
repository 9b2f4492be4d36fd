//! The Model Context Protocol: Claude Code's permission prompt tool, and a proxy for any server.

mod gate;
mod prompt_tool;
mod proxy;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use darf::{Engine, Mode};

use crate::relay::{self, Exchange};

/// The session that the calls are judged in.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The project's root.
    pub project: PathBuf,
    /// The id of a session to join or start. Without one, each process has its own.
    pub session: Option<String>,
    /// The mode, as a flag gives it.
    pub mode: Option<Mode>,
    /// Nobody is there to answer a prompt.
    pub unattended: bool,
}

/// Serves the tool for `claude --permission-prompt-tool` on standard input and output.
pub fn serve(engine: Engine, setting: Setting) -> io::Result<()> {
    let mut exchange = Exchange::new(prompt_tool::PromptTool(gate::Gate::new(engine, setting)));
    relay::each_line(io::stdin().lock(), |line| relay::write_client(&exchange.hear_client(line).0))
}

/// Stands in front of `server`, which rules know as `name` or else by the name that it gives itself.
/// Returns whether it ended well.
pub fn proxy(
    engine: Engine,
    setting: Setting,
    name: Option<String>,
    server: &mut Command,
) -> io::Result<bool> {
    let program = Path::new(server.get_program()).file_stem().unwrap_or_default().to_string_lossy();
    let proxy = proxy::Proxy::new(gate::Gate::new(engine, setting), name, &program);
    relay::run(proxy, server)
}
