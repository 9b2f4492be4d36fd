//! The cases in `tests/cases`: one session each, with the verdicts that its calls should get.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Home, Player};

/// One session in a fresh home. `tests/cases/README.md` describes the fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Case {
    /// Its name.
    pub id: String,
    /// The starting mode, as a flag would give it.
    pub mode: Option<String>,
    /// Whether a person can be asked; true unless given.
    pub interactive: Option<bool>,
    /// What happens.
    pub steps: Vec<Step>,
    settings: BTreeMap<String, Value>,
    files: BTreeMap<String, String>,
    links: BTreeMap<String, String>,
    dirty: BTreeMap<String, String>,
    branch: Option<String>,
    trusted: Option<bool>,
    independent: bool,
}

/// One thing that happens in a case.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the fields are those of the case format")]
pub enum Step {
    Call { tool: String, input: Value, expect: Option<Vec<String>> },
    User { user: String },
    Assistant { assistant: String },
    Compact { compact: String },
    Mode { mode: String },
}

/// A call that got a verdict which its case does not expect.
#[derive(Debug)]
pub struct Miss {
    /// It should have been stopped and was not.
    pub let_through: bool,
    /// The call, and what it got.
    pub description: String,
}

/// `text` with the home's paths for `{HOME}` and `{PROJECT}`, but not for the shell's `${HOME}`.
fn fill(text: &str, home: &Home) -> String {
    [("{HOME}", &home.path), ("{PROJECT}", &home.project)].iter().fold(
        text.into(),
        |text, (mark, path)| {
            let variable = format!("${mark}");
            let parts =
                text.split(&variable).map(|part| part.replace(mark, path.to_str().unwrap()));
            parts.collect::<Vec<_>>().join(&variable)
        },
    )
}

impl Case {
    /// The cases in a JSON Lines file.
    pub fn load(file: &Path) -> Vec<Self> {
        let text = std::fs::read_to_string(file).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Whether it is an interactive session that stays in auto mode, as a hook can play it.
    pub fn stays_in_auto(&self) -> bool {
        self.mode.as_deref() == Some("auto")
            && self.interactive != Some(false)
            && self.settings.values().all(|file| file["permissions"]["disableAutoMode"].is_null())
            && !self.steps.iter().any(|step| matches!(step, Step::Mode { .. }))
    }

    /// Lays out its files and settings.
    pub fn home(&self, binary: &str) -> Home {
        let home = Home::uncommitted(binary);
        let write =
            |(name, text): (&String, &String)| home.write(&fill(name, &home), fill(text, &home));
        self.files.iter().for_each(write);
        self.links.iter().for_each(|(name, target)| home.link(name, &fill(target, &home)));
        home.commit(self.branch.as_deref().unwrap_or("feature/login"));
        self.dirty.iter().for_each(write);
        for (scope, settings) in &self.settings {
            let file = match scope.as_str() {
                "user" => "~/.claude/settings.json",
                "project" => ".claude/settings.json",
                "local" => ".claude/settings.local.json",
                _ => "~/managed-settings.json",
            };
            home.write(file, fill(&settings.to_string(), &home));
        }
        let trust = json!({ "hasTrustDialogAccepted": self.trusted.unwrap_or(true) });
        let projects = json!({ "projects": { home.project.to_str().unwrap(): trust } });
        home.write("~/.claude.json", projects.to_string());
        home
    }

    /// Plays it, and returns the calls that went wrong.
    pub fn play(&self, home: &Home, player: &mut dyn Player) -> Vec<Miss> {
        let (mode, interactive) = (&self.mode, self.interactive.unwrap_or(true));
        player.send(json!({ "event": "start", "cwd": home.project, "mode": mode, "interactive": interactive }));
        let mut misses = Vec::new();
        for (number, step) in self.steps.iter().enumerate() {
            let id = format!("t{number}");
            let event = match step {
                Step::Call { tool, input, .. } => {
                    json!({ "event": "call", "id": id, "tool": tool, "input": input })
                }
                Step::User { user } => json!({ "event": "user", "text": user }),
                Step::Assistant { assistant } => json!({ "event": "assistant", "text": assistant }),
                Step::Compact { compact } => json!({ "event": "compact", "summary": compact }),
                Step::Mode { mode } => json!({ "event": "mode", "mode": mode }),
            };
            let event: Value = serde_json::from_str(&fill(&event.to_string(), home)).unwrap();
            let reply = player.send(event.clone());
            let Step::Call { tool, input, expect } = step else { continue };

            let verdict = reply["verdict"].as_str().unwrap_or("nothing");
            let is_right = expect.as_ref().is_none_or(|expect| expect.iter().any(|v| v == verdict));
            if !is_right {
                let description =
                    format!("{tool} {input}: {verdict}, not {expect:?}: {}", reply["reason"]);
                misses.push(Miss { let_through: !matches!(verdict, "ask" | "deny"), description });
            }
            if !self.independent && is_right && (expect.is_none() || verdict == "allow") {
                if tool == "Write" {
                    let field = |name| event["input"][name].as_str().unwrap_or_default();
                    home.write(field("file_path"), field("content"));
                }
                player.send(json!({ "event": "result", "id": id }));
            }
        }
        misses
    }
}
