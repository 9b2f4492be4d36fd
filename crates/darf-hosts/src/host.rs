//! What darf needs to know of a host.

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};

use crate::claude_code::ClaudeCode;
use crate::codex::Codex;
use crate::copilot::Copilot;
use crate::gemini::Gemini;
use crate::opencode::Opencode;
use crate::{Check, Installation, Payload};

/// Every host that darf can stand in front of.
pub const HOSTS: [&dyn Host; 5] = [&ClaudeCode, &Codex, &Gemini, &Copilot, &Opencode];

/// The host with this name.
pub fn find(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

/// What a host's transcript says of a session that darf has not seen.
#[derive(Debug, Default)]
pub struct History {
    /// What arrived as the person's messages, in order.
    pub messages: Vec<(String, darf::Speaker)>,
    /// The session that this one was forked from.
    pub forked_from: Option<String>,
}

/// A coding agent's hook protocol and configuration.
pub trait Host: Sync {
    /// Its name on darf's command line.
    fn name(&self) -> &'static str;

    /// Translates one hook payload.
    fn read(&self, json: &[u8]) -> Result<Payload, Error>;

    /// Words the reply to a payload. Without a payload, it is worded as the answer to a call.
    fn write(&self, payload: Option<&Payload>, reply: &Reply) -> String;

    /// Whether it has darf's modes, and reports its own. If not, the session keeps the mode.
    fn has_modes(&self) -> bool {
        false
    }

    /// Whether it would show the prompts that its calls say it loses. This is asked once a turn.
    fn shows_prompts(&self) -> bool {
        false
    }

    /// How the agent can have the person asked, after an ask that the host would have lost.
    fn way_to_ask(&self) -> Option<&'static str> {
        None
    }

    /// Whether [`write`](Self::write) has it run the reply's command in place of the call's.
    fn rewrites_commands(&self) -> bool {
        false
    }

    /// Reads the transcript of the session called `session`, as far as it makes sense.
    fn history(&self, _transcript: &Path, _session: &str) -> History {
        History::default()
    }

    /// The name of its program.
    fn program(&self) -> &'static str {
        self.name()
    }

    /// The folder of the person's configuration.
    fn folder(&self, options: &Options) -> PathBuf;

    /// The file that holds the hooks, for this person or, if it has one, for the whole machine.
    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf>;

    /// Whether it runs a command only once that is wired in twice.
    fn merges_equal_hooks(&self) -> bool {
        false
    }

    /// What the person should know of darf's reach in this host.
    fn advice(&self) -> &'static str;

    /// The payload of a call in `project` that no set-up lets run unasked.
    fn test_call(&self, project: &Path) -> serde_json::Value;

    /// Where the answer to a call has its verdict, as a JSON pointer.
    fn verdict_place(&self) -> &'static str {
        "/hookSpecificOutput/permissionDecision"
    }

    /// Wires darf into `file`, and returns whether that changed anything.
    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error>;

    /// Takes darf out of `file`, and returns whether that changed anything.
    fn uninstall(&self, file: &Path) -> Result<bool, Error>;

    /// Finds out whether the hook is live in `project`.
    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check>;
}
