//! Claude Code.

mod doctor;
mod protocol;
mod transcript;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Mode, Options, Reply};
pub use protocol::EVENTS;
use serde_json::{Value, json};
pub use transcript::message;

pub use crate::hook_file::add_rules;
use crate::hook_file::{self, Layout};
use crate::host::History;
use crate::wiring::PATIENCE;
use crate::{Check, Host, Installation, Payload, probe};

const NAME: &str = "claude-code";
const LAYOUT: Layout = Layout { host: NAME, events: &EVENTS, timeout: Some(PATIENCE) };

const UNSEEN: &str = "darf cannot see rules given on Claude Code's command line (--allowedTools, \
    --disallowedTools, --settings, --add-dir), granted for one session, set by a skill or plugin, \
    or managed through the registry or a device profile. Claude Code still applies them itself.";

/// Claude Code's hooks.
pub struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn read(&self, json: &[u8]) -> Result<Payload, Error> {
        protocol::read(json)
    }

    fn write(&self, payload: Option<&Payload>, reply: &Reply) -> String {
        protocol::write(payload, reply)
    }

    fn rewrites_commands(&self) -> bool {
        true
    }

    fn history(&self, transcript: &Path, session: &str) -> History {
        transcript::history(transcript, session)
    }

    fn has_modes(&self) -> bool {
        true
    }

    fn program(&self) -> &'static str {
        "claude"
    }

    fn folder(&self, options: &Options) -> PathBuf {
        options.user_settings().with_file_name("")
    }

    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf> {
        Some(if managed { options.managed_file() } else { options.user_settings() })
    }

    fn merges_equal_hooks(&self) -> bool {
        true
    }

    fn advice(&self) -> &'static str {
        UNSEEN
    }

    fn test_call(&self, project: &Path) -> Value {
        json!({
            "hook_event_name": protocol::CALL, "session_id": "doctor", "cwd": project,
            "permission_mode": Mode::DontAsk,
            "tool_name": "Bash", "tool_input": { "command": probe::FORBIDDEN },
        })
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        LAYOUT.install(file, installation)
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        hook_file::uninstall(file)
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        doctor::examine(engine, project)
    }
}
