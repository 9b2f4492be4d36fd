//! opencode 1 and 2. They have no command hooks, so a plugin runs darf.

mod protocol;

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};
use serde_json::{Value, json};

use crate::{Check, Health, Host, Installation, Payload, doctor, probe, wiring};

const NAME: &str = "opencode";
const PLUGIN: &str = include_str!("plugin.js");
const COMMAND: &str = "const COMMAND = ";

/// opencode's plugin.
pub struct Opencode;

/// The plugin, running this shell command.
fn plugin(command: &str) -> String {
    let line = |command| format!("{COMMAND}{};", json!(command));
    PLUGIN.replacen(&line("darf hook opencode"), &line(command), 1)
}

/// The shell command that a plugin runs.
fn command_in(plugin: &str) -> Option<String> {
    let literal = plugin.lines().find_map(|line| line.strip_prefix(COMMAND)?.strip_suffix(';'))?;
    serde_json::from_str(literal).ok()
}

/// The plugins in a configuration folder that run darf.
fn plugins(folder: &Path) -> Vec<(PathBuf, String)> {
    let folders =
        ["plugins", "plugin"].into_iter().filter_map(|name| folder.join(name).read_dir().ok());
    let files = folders.flatten().filter_map(|entry| Some(entry.ok()?.path()));
    let scripts =
        files.filter(|file| file.extension().is_some_and(|kind| kind == "js" || kind == "ts"));
    let texts = scripts.filter_map(|file| Some((darf::read_text(&file).ok()??, file)));
    texts
        .filter(|(text, _)| text.contains("hook opencode"))
        .map(|(text, file)| (file, text))
        .collect()
}

impl Host for Opencode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn read(&self, json: &[u8]) -> Result<Payload, Error> {
        protocol::read(json)
    }

    fn write(&self, _payload: Option<&Payload>, reply: &Reply) -> String {
        json!(reply).to_string()
    }

    fn rewrites_commands(&self) -> bool {
        true
    }

    fn folder(&self, options: &Options) -> PathBuf {
        options.config_folder.with_file_name("opencode")
    }

    fn hook_file(&self, options: &Options, managed: bool) -> Option<PathBuf> {
        (!managed).then(|| self.folder(options).join("plugins/darf.js"))
    }

    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        wiring::write_own(file, &plugin(&installation.guarded_command(NAME)))
    }

    fn uninstall(&self, file: &Path) -> Result<bool, Error> {
        wiring::remove_own(file)
    }

    fn advice(&self) -> &'static str {
        "In opencode an ask is a deny until you say yes: to the question that follows it, or with \
         `darf approve`. `--pure` switches the plugin off."
    }

    fn test_call(&self, project: &Path) -> Value {
        let input = json!({ "command": probe::FORBIDDEN });
        json!({ "event": "call", "session": "doctor", "directory": project, "tool": "bash", "input": input })
    }

    fn verdict_place(&self) -> &'static str {
        "/verdict"
    }

    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check> {
        let own = plugins(&self.folder(engine.options()));
        let in_project = plugins(&project.join(".opencode"));
        let Some((file, text)) = own.first().or(in_project.first()) else {
            return vec![doctor::absence(self)];
        };
        let mut checks = Vec::from_iter((own.len() + in_project.len() > 1).then(doctor::doubling));
        if std::env::var("OPENCODE_PURE").is_ok_and(|value| value == "1" || value == "true") {
            checks.push(Health::Fault.says("`OPENCODE_PURE` switches the plugin off."));
        }
        checks.push(match command_in(text).filter(|command| plugin(command) == *text) {
            Some(command) => doctor::try_hook(
                self,
                file,
                Some(command.as_str()).filter(|_| !own.is_empty()),
                project,
            ),
            None => Health::Fault.says(format!(
                "{} is not the plugin that this darf writes, and opencode skips a broken one \
                 without a word. Run `darf install {NAME}` again.",
                file.display()
            )),
        });
        checks.push(Health::Note.says(self.advice()));
        checks
    }
}
