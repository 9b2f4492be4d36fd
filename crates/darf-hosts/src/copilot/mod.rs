//! GitHub's Copilot CLI.

mod protocol;
mod tools;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};
use serde_json::{Map, Value, json};

use crate::hook_file::{self, Layout};
use crate::wiring::{self, PATIENCE, folder_from, system_folder};
use crate::{Check, Health, Host, Installation, Payload, doctor, probe};

const NAME: &str = "copilot";
const LAYOUT: Layout = Layout { host: NAME, events: &protocol::EVENTS, timeout: Some(PATIENCE) };

/// Copilot CLI's hooks. darf has a file of its own among them.
pub struct Copilot;

/// The person's configuration, for reading a payload, which comes with no options.
fn own_folder() -> Option<PathBuf> {
    Some(Copilot.folder(&Options::in_home(&folder_from("HOME")?)))
}

impl Host for Copilot {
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

    fn folder(&self, options: &Options) -> PathBuf {
        folder_from("COPILOT_HOME").unwrap_or_else(|| options.home.join(".copilot"))
    }

    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf> {
        Some(if managed {
            system_folder(options, "github-copilot").join("policy.d/darf.json")
        } else {
            self.folder(options).join("hooks/darf.json")
        })
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        let hook = |(event, command): (&str, String)| {
            let hook = json!({ "type": "command", "bash": command, "timeoutSec": LAYOUT.timeout });
            (event.to_owned(), json!([hook]))
        };
        let hooks: Map<_, _> = LAYOUT.commands(installation).map(hook).collect();
        wiring::write_own(file, &format!("{:#}\n", json!({ "version": 1, "hooks": hooks })))
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        wiring::remove_own(file)
    }

    fn advice(&self) -> &'static str {
        "darf never says allow to Copilot CLI, since that would override `--deny-tool`; with \
         `copilot --allow-all-tools`, only darf's prompts are left."
    }

    fn test_call(&self, project: &Path) -> Value {
        let arguments = json!({ "command": probe::FORBIDDEN });
        json!({ "sessionId": "doctor", "cwd": project, "toolName": "bash", "toolArgs": arguments })
    }

    fn verdict_place(&self) -> &'static str {
        "/permissionDecision"
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        let (options, mut checks) = (engine.options(), Vec::new());
        let files =
            doctor::read_files(self, options, project.join(".github/hooks/darf.json"), &mut checks);
        if doctor::examine(self, &LAYOUT, &files, project, &mut checks).is_none() {
            return checks;
        }
        let claude =
            ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name));
        let own = ["settings.json", "config.json"].map(|name| self.folder(options).join(name));
        let shared = ["settings.json", "settings.local.json"]
            .map(|name| project.join(".github/copilot").join(name));
        for file in own
            .iter()
            .chain(&shared)
            .chain(&claude)
            .filter(|file| **file != options.user_settings())
        {
            let (settings, path) = (hook_file::read(file).unwrap_or_default(), file.display());
            if settings.get("disableAllHooks") == Some(&Value::Bool(true)) {
                checks.push(
                    Health::Fault
                        .says(format!("`disableAllHooks` in {path} switches the hook off.")),
                );
            }
            if !hook_file::entries(&settings, "PreToolUse", "claude-code").is_empty() {
                checks.push(Health::Fault.says(format!(
                    "Copilot CLI also runs the Claude Code hook in {path}, so each call is counted \
                     twice. Move that hook to your user settings."
                )));
            }
        }
        checks
    }
}
