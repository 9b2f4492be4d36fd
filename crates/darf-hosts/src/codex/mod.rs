//! OpenAI's Codex CLI.

mod protocol;
mod trust;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};
pub use protocol::translate;
use serde_json::{Value, json};

use crate::doctor::{self, Wired};
use crate::hook_file::{self, Layout};
use crate::wiring::{folder_from, system_folder};
use crate::{Check, Host, Installation, Payload, probe};

const NAME: &str = "codex";
const LAYOUT: Layout = Layout { host: NAME, events: &protocol::EVENTS, timeout: None };

/// Codex's hooks.
pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn read(&self, json: &[u8]) -> Result<Payload, Error> {
        protocol::read(json)
    }

    fn write(&self, payload: Option<&Payload>, reply: &Reply) -> String {
        protocol::write(payload.map_or(protocol::CALL, |payload| &payload.name), reply)
    }

    fn folder(&self, options: &Options) -> PathBuf {
        folder_from("CODEX_HOME").unwrap_or_else(|| options.home.join(".codex"))
    }

    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf> {
        let folder = if managed { system_folder(options, "codex") } else { self.folder(options) };
        Some(folder.join("hooks.json"))
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        LAYOUT.install(file, installation)
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        hook_file::uninstall(file)
    }

    fn advice(&self) -> &'static str {
        "Codex cannot show darf's prompts, so an ask is a deny that `darf approve` clears."
    }

    fn test_call(&self, project: &Path) -> Value {
        json!({
            "hook_event_name": protocol::CALL, "session_id": "doctor", "cwd": project,
            "tool_name": "Bash", "tool_input": { "command": probe::FORBIDDEN },
        })
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        let options = engine.options();
        let mut checks = Vec::new();
        let files =
            doctor::read_files(self, options, project.join(".codex/hooks.json"), &mut checks);
        let config = self.folder(options).join("config.toml");
        if let Some(Wired { path, settings, is_managed, .. }) =
            doctor::examine(self, &LAYOUT, &files, project, &mut checks)
        {
            checks.extend(trust::examine(path, settings, !is_managed, &config));
        }
        checks
    }
}
