//! Whether the person has trusted darf's hooks in Codex, which skips the others without a word.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{NAME, asking, protocol};
use crate::hook_file::{self, Entry};
use crate::{Check, Health};

/// What Codex's `config.toml` holds against the hooks in `file`.
pub(super) fn examine(
    file: &Path,
    hooks: &Value,
    needs_trust: bool,
    config_file: &Path,
) -> Vec<Check> {
    let text = darf::read_text(config_file).ok().flatten().unwrap_or_default();
    let path = config_file.display();
    let config: Value = match darf::parse_toml(config_file, &text) {
        Ok(config) => config,
        Err(error) => return vec![Health::Fault.says(format!("Codex {error}."))],
    };
    let is_off = |key: &&str| config.pointer(&format!("/features/{key}")) == Some(&json!(false));
    let switch = ["hooks", "codex_hooks"].into_iter().find(is_off);
    let mut checks =
        Vec::from_iter(switch.map(|key| {
            Health::Fault.says(format!("`features.{key}` in {path} switches hooks off."))
        }));
    let is_waiting = |event: &&str| {
        let entries = hook_file::entries(hooks, event, NAME);
        entries.iter().any(|entry| !is_trusted(&config, file, event, entry))
    };
    let waiting: Vec<_> = protocol::EVENTS.into_iter().filter(is_waiting).collect();
    if needs_trust && !waiting.is_empty() {
        checks.push(Health::Fault.says(format!(
            "Codex skips darf's hooks for {} until you trust them. Start `codex`, and review them \
             under /hooks.",
            waiting.join(", ")
        )));
    }
    if !asking::is_installed(&config) {
        checks.push(Health::Note.says(format!(
            "{path} lacks darf's MCP server, so only `darf approve` can answer an ask."
        )));
    }
    checks
}

fn is_trusted(config: &Value, file: &Path, event: &str, entry: &Entry<'_>) -> bool {
    let event = snake_case(event);
    let key = format!("{}:{event}:{}:{}", file.display(), entry.group, entry.index);
    let Some(state) = config.pointer("/hooks/state").and_then(|states| states.get(key)) else {
        return false;
    };
    // Trust is in a hash of the entry, with its defaults filled in and its keys sorted.
    let usual = if event == "session_end" { 1 } else { 600 };
    let timeout = entry.hook.get("timeout").cloned().unwrap_or(usual.into());
    let hook =
        json!({ "async": false, "command": entry.command, "timeout": timeout, "type": "command" });
    let hash = Sha256::digest(json!({ "event_name": event, "hooks": [hook] }).to_string());
    state.get("enabled") != Some(&json!(false))
        && state.get("trusted_hash") == Some(&json!(format!("sha256:{hash:x}")))
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend((letter.is_ascii_uppercase() && !snake.is_empty()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
