//! The one definition of the command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use darf::Mode;
use darf_hosts::{HOSTS, HookOptions, Host};

/// A permission engine for coding agents: for every tool call it answers allow, ask or deny.
#[derive(Parser)]
#[command(name = "darf", version)]
pub struct Arguments {
    /// Use this file in place of the system-wide managed settings
    #[arg(long, global = true, value_name = "FILE")]
    pub managed_settings: Option<PathBuf>,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge one call here and explain it; exits 0 for allow, 1 for deny and 3 for ask
    Check(Check),
    /// Wire darf into an agent
    Install(Install),
    /// Take darf out of an agent
    Uninstall(Uninstall),
    /// Prove that the hook is live; exits 1 if it is not
    Doctor(Doctor),
    /// Let this repository's allow rules and extra directories count
    Trust(Trust),
    /// List, lift or keep what you have forbidden in a session
    Boundaries(Boundaries),
    /// Let a blocked call run once
    Approve(Approve),
    /// Show or switch the mode of a session whose agent has none of its own
    Mode(crate::commands::mode::Arguments),
    #[command(flatten)]
    Tuning(crate::commands::tuning::Tuning),
    /// Print a shell's completion script
    Completions(crate::commands::manual::Completions),
    /// Print or write the man pages
    Man(crate::commands::manual::Man),
    /// Serve Claude Code's --permission-prompt-tool, or stand in front of an MCP server
    Mcp(crate::commands::mcp::Arguments),
    /// Stand between an editor and an agent that speak the Agent Client Protocol
    Acp(crate::commands::acp::Arguments),
    /// Run a command under the policy, enforced by the kernel (Linux)
    Run(crate::commands::run::Arguments),
    /// Run a team's review server, or manage its tokens
    Serve(crate::commands::serve::Serve),
    /// Answer one event of an agent's hook protocol
    Hook(Hook),
    /// Answer events, one JSON object a line, on standard input and output
    Decide {
        /// Deny a call that takes longer to decide, not counting a model or a server
        #[arg(long, value_name = "SECONDS", default_value_t = darf::limits::DECISION.as_secs())]
        time_limit: u64,
    },
}

fn host() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(HOSTS.map(|host| host.name()))
        .try_map(|name| darf_hosts::find(&name).ok_or("no such host"))
}

#[derive(Args)]
pub struct Check {
    /// The shell command; it is judged, never run
    #[arg(required_unless_present = "tool", conflicts_with = "tool")]
    pub command: Option<String>,
    /// default, acceptEdits, plan, auto, dontAsk or bypassPermissions [default: as the settings say]
    #[arg(long)]
    pub mode: Option<Mode>,
    /// Judge a call of this tool
    #[arg(long, value_name = "NAME", requires = "input")]
    pub tool: Option<String>,
    /// The tool's input
    #[arg(long, value_name = "JSON", requires = "tool")]
    pub input: Option<String>,
    /// Print the request that the configured model would be sent, and nothing else
    #[arg(long, conflicts_with = "json")]
    pub show_request: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Copy)]
pub struct HookFlags {
    /// Judge in this mode, not the host's; with auto, darf's review replaces the prompts
    #[arg(long)]
    pub mode: Option<Mode>,
    /// Nobody is there to ask, so every ask is a deny
    #[arg(long)]
    pub unattended: bool,
    /// Log what would be decided, and enforce nothing
    #[arg(long)]
    pub observe: bool,
    /// Run the agent's shell commands inside `darf run`
    #[arg(long, conflicts_with = "observe")]
    pub sandbox: bool,
}

impl From<HookFlags> for HookOptions {
    fn from(HookFlags { mode, unattended, observe, sandbox }: HookFlags) -> Self {
        Self { mode, unattended, observe, sandbox, relayed: false }
    }
}

#[derive(Args)]
pub struct Hook {
    /// The agent
    #[arg(value_parser = host())]
    pub host: &'static dyn Host,
    #[command(flatten)]
    pub flags: HookFlags,
}

#[derive(Args)]
pub struct Install {
    /// The agent [default: offer those that are found]
    #[arg(value_parser = host())]
    pub host: Option<&'static dyn Host>,
    #[command(flatten)]
    pub flags: HookFlags,
    /// For every user of this machine, through the managed settings
    #[arg(long)]
    pub managed: bool,
}

#[derive(Args)]
pub struct Uninstall {
    /// The agent [default: all]
    #[arg(value_parser = host())]
    pub host: Option<&'static dyn Host>,
    /// From the managed settings
    #[arg(long)]
    pub managed: bool,
}

#[derive(Args)]
pub struct Doctor {
    /// The agent [default: all that darf is wired into]
    #[arg(value_parser = host())]
    pub host: Option<&'static dyn Host>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Trust {
    /// A folder in the repository [default: this one]
    pub folder: Option<PathBuf>,
    /// Take the trust back
    #[arg(long)]
    pub revoke: bool,
}

#[derive(Args)]
pub struct Boundaries {
    #[command(subcommand)]
    pub action: Option<BoundaryAction>,
    /// The session, by the start of its id [default: the one in use here]
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum BoundaryAction {
    /// End a boundary, or dismiss one of the project's instruction files
    Lift {
        /// Its id in the list [default: the only one]
        id: Option<String>,
    },
    /// Turn a boundary into a deny rule in this project's local settings
    Keep {
        /// Its id in the list [default: the only one]
        id: Option<String>,
    },
}

#[derive(Args)]
pub struct Approve {
    /// The id in the block's reason
    #[arg(required_unless_present = "serve")]
    pub id: Option<String>,
    /// Serve the MCP tool with which Codex has darf ask you
    #[arg(long, conflicts_with = "id")]
    pub serve: bool,
}
