//! Google's Gemini CLI.

mod protocol;
mod terminal;
mod tools;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};
pub use protocol::own_words;
use serde_json::{Value, json};
pub use tools::translate;

use crate::doctor::{self, Wired};
use crate::hook_file::{self, Layout};
use crate::wiring::{PATIENCE, folder_from, system_folder};
use crate::{Check, Health, Host, Installation, Payload, probe};

const NAME: &str = "gemini";
const LAYOUT: Layout =
    Layout { host: NAME, events: &protocol::EVENTS, timeout: Some(PATIENCE * 1000) };

const MACOS_FOLDER: &str = "/Library/Application Support/GeminiCli";

/// Gemini CLI's hooks.
pub struct Gemini;

impl Host for Gemini {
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

    fn shows_prompts(&self) -> bool {
        terminal::is_interactive()
    }

    fn folder(&self, options: &Options) -> PathBuf {
        folder_from("GEMINI_CLI_HOME").unwrap_or_else(|| options.home.clone()).join(".gemini")
    }

    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf> {
        let folder = match (managed, &options.managed_settings) {
            (false, _) => self.folder(options),
            (true, None) if cfg!(target_os = "macos") => MACOS_FOLDER.into(),
            (true, _) => system_folder(options, "gemini-cli"),
        };
        Some(folder.join("settings.json"))
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        LAYOUT.install(file, installation)
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        hook_file::uninstall(file)
    }

    fn merges_equal_hooks(&self) -> bool {
        true
    }

    fn advice(&self) -> &'static str {
        "No hook can skip Gemini CLI's own prompts; with `gemini --yolo`, only darf's are left. \
         Under `--acp` it runs no tool hooks, so use `darf acp` there."
    }

    fn test_call(&self, project: &Path) -> Value {
        json!({
            "hook_event_name": protocol::CALL, "session_id": "doctor", "cwd": project,
            "tool_name": "run_shell_command", "tool_input": { "command": probe::FORBIDDEN },
        })
    }

    fn verdict_place(&self) -> &'static str {
        "/decision"
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        let mut checks = Vec::new();
        let in_project = project.join(".gemini/settings.json");
        let files = doctor::read_files(self, engine.options(), in_project, &mut checks);
        if let Some(wired) = doctor::examine(self, &LAYOUT, &files, project, &mut checks) {
            checks.extend(switches(&files, wired));
        }
        checks
    }
}

/// The settings that switch the hook off.
fn switches(files: &[Wired], wired: &Wired) -> Vec<Check> {
    let fault = |key, file: &Wired| {
        Health::Fault.says(format!("`{key}` in {} switches the hook off.", file.path.display()))
    };
    let enabled =
        files.iter().find_map(|file| Some((file, file.settings.pointer("/hooksConfig/enabled")?)));
    let all = enabled
        .filter(|(_, value)| **value == false)
        .map(|(file, _)| fault("hooksConfig.enabled", file));

    let entries = protocol::EVENTS.map(|event| hook_file::entries(&wired.settings, event, NAME));
    let is_ours = |name: &Value| entries.iter().flatten().any(|entry| name == entry.command);
    let disables = |file: &&Wired| {
        let names = file.settings.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        names.is_some_and(|names| names.iter().any(is_ours))
    };
    let single = files.iter().filter(disables).map(|file| fault("hooksConfig.disabled", file));
    let untrusted = wired.is_in_project.then(|| {
        Health::Note.says("Gemini CLI leaves a project's hooks off unless the folder is trusted.")
    });
    all.into_iter().chain(single).chain(untrusted).collect()
}
