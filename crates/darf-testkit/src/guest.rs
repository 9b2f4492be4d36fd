//! A session's events in the hook payloads of the hosts other than Claude Code.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Home, Player, Run};

/// The hosts that have no modes of their own.
pub const GUESTS: [&str; 4] = ["codex", "gemini", "copilot", "opencode"];

/// For each of Claude Code's tools, Gemini's, Copilot's and opencode's, with their names for its
/// fields.
const TOOLS: &str = "\
    Bash command | run_shell_command command | bash command | bash command
    Read file_path | read_file file_path | view path | read filePath
    Write file_path content | write_file file_path content | create path file_text | write filePath content
    Edit file_path old_string new_string | replace file_path old_string new_string | edit path old_str new_str | edit path oldString newString
    Glob pattern path | glob pattern dir_path | glob pattern path | glob pattern path
    Grep pattern path glob | grep_search pattern dir_path include_pattern | grep pattern path glob | grep pattern path include
    WebFetch url | web_fetch prompt | web_fetch url | webfetch url
    Agent prompt subagent_type | invoke_agent prompt agent_name | task prompt agent_type | task prompt subagent_type";

/// One `darf hook HOST` process for each event.
pub struct Guest<'h> {
    home: &'h Home,
    /// One of [`GUESTS`].
    pub host: &'static str,
    /// The session's id.
    pub session: String,
    /// The hook's flags.
    pub flags: Vec<&'static str>,
    calls: BTreeMap<String, Value>,
}

impl<'h> Guest<'h> {
    /// The hook as `darf install HOST --mode auto` wires it, in a session named after the host.
    pub fn auto(home: &'h Home, host: &'static str) -> Self {
        Self {
            home,
            host,
            session: host.into(),
            flags: vec!["--mode", "auto"],
            calls: BTreeMap::new(),
        }
    }

    /// The hook's command.
    pub fn command(&self) -> std::process::Command {
        self.home.darf_command(&[&["hook", self.host], &*self.flags].concat())
    }

    /// Sends a payload, and returns the answer as the host gets it.
    pub fn fire(&self, payload: &Value) -> Value {
        let run = Run::of(&mut self.command(), payload.to_string().as_bytes());
        assert_eq!(run.status, 0, "{run:?}");
        run.json()
    }

    /// The host's name and input for a call of one of Claude Code's tools, if it has such a tool.
    pub fn tool(&self, tool: &str, input: &Value) -> Option<(String, Value)> {
        if let Some((server, name)) =
            tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"))
        {
            let name = match self.host {
                "codex" => tool.replace('-', "_"),
                "gemini" => format!("mcp_{server}_{name}"),
                "copilot" => {
                    let servers = json!({ "mcpServers": { server: {} } });
                    self.home.write("~/.copilot/mcp-config.json", servers.to_string());
                    format!("{server}-{name}")
                }
                _ => format!("{server}_{name}"),
            };
            return Some((name, input.clone()));
        }
        if self.host == "codex" {
            return codex_tool(tool, input).map(|(name, input)| (name.into(), input));
        }
        let row = TOOLS.lines().find(|row| row.split_whitespace().next() == Some(tool))?;
        let column = |index| row.split('|').nth(index).unwrap().split_whitespace();
        let mut theirs = column(GUESTS.iter().position(|host| *host == self.host)?);
        let name = theirs.next()?.to_owned();
        let fields = theirs
            .zip(column(0).skip(1))
            .filter_map(|(theirs, ours)| Some((theirs, input.get(ours)?.clone())));
        Some((name, fields.collect()))
    }

    /// The payload for an event in the words of `darf decide`, whose tool is already the host's.
    /// A host may have none for it.
    pub fn payload(&self, event: &Value) -> Option<Value> {
        let (session, cwd) = (&self.session, &self.home.project);
        let (id, tool, input, text) =
            (&event["id"], &event["tool"], &event["input"], &event["text"]);
        let kinds = ["start", "user", "call", "result", "assistant", "compact"];
        let kind = kinds.iter().position(|kind| event["event"] == *kind)?;
        let name = |names: &'static str| names.split(' ').nth(kind).filter(|name| *name != "-");
        let source = if event["event"] == "compact" { "compact" } else { "startup" };
        let claude_like = |name: &str| {
            json!({
                "hook_event_name": name, "session_id": session, "cwd": cwd, "source": source, "tool_use_id": id,
                "tool_name": tool, "tool_input": input, "prompt": text, "last_assistant_message": text,
                "prompt_response": text,
            })
        };
        Some(match self.host {
            "codex" => claude_like(name(
                "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionStart",
            )?),
            "gemini" => {
                claude_like(name("SessionStart BeforeAgent BeforeTool AfterTool AfterAgent")?)
            }
            "opencode" => json!({
                "event": name("- prompt call result stop")?, "session": session, "directory": cwd, "id": id,
                "tool": tool, "input": input, "text": text,
            }),
            _ => {
                let mut fields = match name("start user call result stop")? {
                    "start" => json!({ "source": "new" }),
                    "user" => json!({ "prompt": text }),
                    "call" => json!({ "toolName": tool, "toolArgs": input }),
                    "result" => {
                        json!({ "toolName": tool, "toolArgs": input, "toolResult": { "resultType": "success" } })
                    }
                    _ => {
                        let entry =
                            json!({ "type": "assistant.message", "data": { "content": text } });
                        let transcript = format!("~/.copilot/session-state/{session}/events.jsonl");
                        self.home.write(&transcript, format!("{entry}\n"));
                        return None;
                    }
                };
                (fields["sessionId"], fields["cwd"]) = (json!(session), json!(cwd));
                fields
            }
        })
    }

    /// An answer in the words of `darf decide`. Saying nothing lets a call run.
    pub fn understand(&self, answer: &Value) -> Value {
        let specific = &answer["hookSpecificOutput"];
        let (verdict, reason, context) = match self.host {
            "codex" => (
                &specific["permissionDecision"],
                &specific["permissionDecisionReason"],
                &specific["additionalContext"],
            ),
            "gemini" => (&answer["decision"], &answer["reason"], &specific["additionalContext"]),
            "copilot" => (
                &answer["permissionDecision"],
                &answer["permissionDecisionReason"],
                &answer["additionalContext"],
            ),
            _ => (&answer["verdict"], &answer["reason"], &answer["context"]),
        };
        json!({ "verdict": verdict.as_str().unwrap_or("allow"), "reason": reason, "context": context })
    }
}

fn codex_tool(tool: &str, input: &Value) -> Option<(&'static str, Value)> {
    let field = |name| input[name].as_str().unwrap_or_default();
    let lines =
        |mark, name| field(name).lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let patch = |verb, body| {
        let patch = format!(
            "*** Begin Patch\n*** {verb} File: {}\n{body}*** End Patch\n",
            field("file_path")
        );
        ("apply_patch", json!({ "command": patch }))
    };
    Some(match tool {
        "Bash" => ("Bash", json!({ "command": input["command"] })),
        "Read" => ("view_image", json!({ "path": input["file_path"] })),
        "Write" => patch("Add", lines('+', "content")),
        "Edit" => {
            patch("Update", format!("@@\n{}{}", lines('-', "old_string"), lines('+', "new_string")))
        }
        "Agent" => ("collaborationspawn_agent", json!({ "message": input["prompt"] })),
        _ => return None,
    })
}

impl Player for Guest<'_> {
    /// The reply is null for an event or tool that the host does not have.
    fn send(&mut self, mut event: Value) -> Value {
        let id = event["id"].to_string();
        if let Some(tool) = event["tool"].as_str() {
            let Some((tool, input)) = self.tool(tool, &event["input"]) else { return Value::Null };
            (event["tool"], event["input"]) = (tool.into(), input);
            self.calls.insert(id, event.clone());
        } else if let Some(call) = self.calls.get(&id) {
            (event["tool"], event["input"]) = (call["tool"].clone(), call["input"].clone());
        }
        let reply = self.payload(&event).map(|payload| self.understand(&self.fire(&payload)));
        if self.host == "copilot" && event["event"] == "user" {
            let transcript = format!("~/.copilot/session-state/{}/events.jsonl", self.session);
            self.home.write(&transcript, r#"{"type":"user.message","data":{"content":""}}"#);
        }
        reply.unwrap_or_default()
    }
}
