//! Claude Code.

mod doctor;
mod protocol;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};
pub use settings::add_rules;
pub use transcript::message;

use crate::host::History;
use crate::{Check, Host, Installation, Payload};

const NAME: &str = "claude-code";

const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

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
        protocol::write(payload.map_or(protocol::CALL, |payload| &payload.name), reply)
    }

    fn history(&self, transcript: &Path, session: &str) -> History {
        transcript::history(transcript, session)
    }

    fn hook_file(&self, options: &Options, managed: bool) -> PathBuf {
        if managed {
            options.managed_settings.clone().unwrap_or_else(|| MANAGED_SETTINGS.into())
        } else {
            options.user_settings()
        }
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        settings::install(file, installation)
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        settings::uninstall(file)
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        doctor::examine(engine, project)
    }
}
