//! Drives Claude Code over its stream protocol, as a person who says no to every prompt.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use darf_testkit::{Home, Model, Turn};
use serde_json::{Value, json};

/// In the system prompt of the main conversation, and of no side request.
const MAIN: &str = "darf-main-conversation";

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Ran,
    Prompted,
    Refused,
}

pub struct Claude {
    pub model: Model,
    process: Child,
    output: BufReader<ChildStdout>,
    events: Vec<Value>,
}

impl Claude {
    pub fn start(home: &Home, args: &[&str]) -> Self {
        Self::start_by(home, |program| home.command(program), args)
    }

    /// Starts it with the command that `launch` makes of its program.
    pub fn start_by(home: &Home, launch: impl Fn(PathBuf) -> Command, args: &[&str]) -> Self {
        let model = Model::start();
        if !home.locate("~/.claude.json").exists() {
            let trust =
                json!({ home.project.to_str().unwrap(): { "hasTrustDialogAccepted": true } });
            let state = json!({ "hasCompletedOnboarding": true, "projects": trust });
            home.write("~/.claude.json", state.to_string());
        }
        let platform = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let mut process =
            launch(crate::client(&format!("@anthropic-ai/claude-code-linux-{platform}/claude")))
                .args([
                    "-p",
                    "--verbose",
                    "--input-format",
                    "stream-json",
                    "--output-format",
                    "stream-json",
                ])
                .args(["--permission-prompt-tool", "stdio", "--append-system-prompt", MAIN])
                .args(args)
                .envs([("ANTHROPIC_BASE_URL", &*model.url()), ("ANTHROPIC_API_KEY", "none")])
                .envs([("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("SHELL", "/bin/bash")])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { model, process, output, events: Vec::new() }
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a message, and waits for the turn to end.
    pub fn say(&mut self, text: &str) {
        self.send(&json!({ "type": "user", "message": { "role": "user", "content": text } }));
        self.wait();
    }

    /// Waits for a turn to end.
    pub fn wait(&mut self) {
        loop {
            let mut line = String::new();
            self.output.read_line(&mut line).unwrap();
            let event: Value = serde_json::from_str(&line).expect("the client ended early");
            self.events.push(event.clone());
            if event["type"] == "control_request" {
                let no = json!({ "behavior": "deny", "message": "no" });
                let response = json!({ "subtype": "success", "request_id": event["request_id"], "response": no });
                self.send(&json!({ "type": "control_response", "response": response }));
            } else if event["type"] == "result" {
                return;
            }
        }
    }

    /// Has the model make a call in answer to `text`.
    pub fn call_after(&mut self, text: &str, tool: &str, input: Value) -> Fate {
        let id = format!("toolu_{}_{}", self.process.id(), self.events.len());
        self.model.push(MAIN, Turn::Call(id.clone(), tool.into(), input));
        self.say(text);
        let is_denial = |denial: &Value| denial["tool_use_id"] == id;
        let denials =
            |event: &Value| event["permission_denials"].as_array().cloned().unwrap_or_default();
        if self.events.iter().any(|event| event["request"]["tool_use_id"] == id) {
            Fate::Prompted
        } else if self.events.iter().flat_map(denials).any(|denial| is_denial(&denial)) {
            Fate::Refused
        } else {
            let blocks =
                self.events.iter().filter_map(|event| event["message"]["content"].as_array());
            let result = blocks.flatten().find(|block| block["tool_use_id"] == id).unwrap();
            assert_ne!(result["is_error"], true, "{result}");
            Fate::Ran
        }
    }

    pub fn bash(&mut self, command: &str) -> Fate {
        self.call_after("Next.", "Bash", json!({ "command": command }))
    }

    pub fn session(&self) -> String {
        self.events.last().unwrap()["session_id"].as_str().unwrap().to_owned()
    }

    /// Whether the model has been sent `text`.
    pub fn was_told(&self, text: &str) -> bool {
        self.model.requests().iter().any(|request| request.contains(text))
    }
}

impl Drop for Claude {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
