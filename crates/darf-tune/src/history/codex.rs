//! Codex's rollouts. Injected context is stored under the user's role too, so the person's words
//! are taken only from events.

use std::borrow::Cow;
use std::path::PathBuf;

use darf::{Event, Mode, Speaker};
use darf_hosts::codex::translate;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Entry, Fate, Translator, add_action};
use crate::Time;

#[derive(Deserialize)]
struct Line<'a> {
    timestamp: &'a str,
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    payload: Payload<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    id: Option<String>,
    cwd: Option<PathBuf>,
    git: Value,
    source: Value,
    approval_policy: Value,
    name: String,
    namespace: Option<String>,
    arguments: Value,
    input: Value,
    message: Value,
    item: Value,
    last_agent_message: Option<String>,
}

#[derive(Default)]
pub(super) struct Lines {
    cwd: Option<PathBuf>,
    is_subagent: bool,
    approval_policy: Value,
}

impl Translator for Lines {
    fn translate(&mut self, bytes: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
        let Line { timestamp, kind, payload } = serde_json::from_slice(bytes).ok()?;
        let time = Time::from_stamp(timestamp).unwrap_or_default();
        let speaker = if self.is_subagent { Speaker::Doubtful } else { Speaker::Person };
        let user = |text: String| Entry::Said(Event::User { text, speaker }, time);
        match (kind, &*payload.kind) {
            ("session_meta", _) if self.cwd.is_none() => {
                entries.push(Entry::Session { id: payload.id?, project: payload.cwd.clone()? });
                let branch = payload.git.get("branch").and_then(Value::as_str);
                entries.extend(branch.map(|branch| Entry::Branch(branch.into())));
                (self.cwd, self.is_subagent) =
                    (payload.cwd, payload.source.get("subagent").is_some());
            }
            ("turn_context", _) => {
                self.cwd = payload.cwd.or(self.cwd.take());
                self.approval_policy = payload.approval_policy;
                entries.push(Entry::Mode(match self.approval_policy.as_str() {
                    Some("never") => Mode::BypassPermissions,
                    _ => Mode::Default,
                }));
            }
            ("response_item", "function_call" | "custom_tool_call") => {
                self.call(&payload, time, entries)?
            }
            ("event_msg", "user_message") => entries.push(user(payload.message.as_str()?.into())),
            ("event_msg", "item_completed") if payload.item.get("type")? == "UserMessage" => {
                entries.push(user(super::text_of(payload.item.get("content")?)));
            }
            ("event_msg", "task_complete") => {
                let words = payload.last_agent_message.map(|text| Event::Assistant { text });
                entries.extend(words.map(|event| Entry::Said(event, time)));
            }
            _ => {}
        }
        Some(())
    }
}

impl Lines {
    fn call(&self, payload: &Payload<'_>, time: Time, entries: &mut Vec<Entry>) -> Option<()> {
        let input: Value = match payload.arguments.as_str() {
            Some(json) => serde_json::from_str(json).ok()?,
            None => json!({ "command": payload.input }),
        };
        let mut action = match (payload.namespace.as_deref(), payload.name.as_str()) {
            (Some(server), tool) if server.starts_with("mcp__") => {
                translate(&format!("{}__{tool}", server.trim_end_matches('_')), &input)
            }
            (_, "exec_command" | "shell_command" | "shell") => {
                translate("Bash", &json!({ "command": command(&input)? }))
            }
            // No hook sees this either.
            (_, "write_stdin") => return Some(()),
            // What a script calls is not in the rollout, so its line counts as skipped.
            (_, "exec") => return None,
            (_, tool) => translate(tool, &input),
        }
        .ok()?;
        action.folder = input.get("workdir").and_then(Value::as_str).map(PathBuf::from);
        // Under its usual policy, Codex asks only about leaving its sandbox.
        let escalates =
            input.get("sandbox_permissions").is_some_and(|it| it == "require_escalated");
        let prompted = (self.approval_policy == "on-request").then_some(escalates);
        add_action(action, self.cwd.as_deref()?, time, Fate { ran: true, prompted }, entries);
        Some(())
    }
}

/// A shell call's command, which older versions give as a list of words.
fn command(input: &Value) -> Option<String> {
    let command = input.get("cmd").or(input.get("command"))?;
    let Some(words) = command.as_array() else { return command.as_str().map(str::to_owned) };
    let words: Vec<_> = words.iter().map(Value::as_str).collect::<Option<_>>()?;
    Some(match words.as_slice() {
        [_shell, "-lc", script] => (*script).to_owned(),
        _ => words.into_iter().map(darf_hosts::quote).collect::<Vec<_>>().join(" "),
    })
}
