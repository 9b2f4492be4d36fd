//! The ways of sending a session's events to darf.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::{Home, Run};

/// Takes events in the words of `darf decide`, and gives replies in them.
pub trait Player {
    /// Sends one event.
    fn send(&mut self, event: Value) -> Value;

    /// Sends the person's message.
    fn say(&mut self, text: &str) -> Value {
        self.send(json!({ "event": "user", "text": text }))
    }

    /// Sends a shell call.
    fn bash(&mut self, id: &str, command: &str) -> Value {
        self.send(
            json!({ "event": "call", "id": id, "tool": "Bash", "input": { "command": command } }),
        )
    }

    /// The verdict on a shell call.
    fn verdict(&mut self, command: &str) -> String {
        self.bash("unused", command)["verdict"].as_str().unwrap_or("none").to_owned()
    }
}

/// One `darf decide` process.
pub struct Decide {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: String,
}

impl Decide {
    /// Starts the process. The session still needs its `start` event.
    pub fn new(home: &Home, session: &str) -> Self {
        let mut command = home.darf_command(&["decide"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        Self { process, replies, session: session.to_owned() }
    }

    /// Starts the process and an interactive session in `mode`.
    pub fn started(home: &Home, session: &str, mode: &str) -> Self {
        let mut decide = Self::new(home, session);
        decide.send(json!({ "event": "start", "cwd": home.project, "mode": mode }));
        decide
    }

    /// Sends any bytes as one line.
    pub fn send_line(&mut self, line: &[u8]) -> Value {
        self.process.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }
}

impl Player for Decide {
    fn send(&mut self, mut event: Value) -> Value {
        event["session"] = self.session.as_str().into();
        self.send_line(event.to_string().as_bytes())
    }
}

impl Drop for Decide {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

/// One `darf hook claude-code` process for each event.
#[derive(Clone)]
pub struct Hook<'h> {
    home: &'h Home,
    /// The session's id.
    pub session: String,
    /// The hook's flags.
    pub flags: Vec<&'static str>,
    /// The mode that the host reports.
    pub host_mode: &'static str,
}

impl<'h> Hook<'h> {
    /// The hook as the README installs it, in a host that is in its default mode.
    pub fn auto(home: &'h Home, session: &str) -> Self {
        Self { home, session: session.into(), flags: vec!["--mode", "auto"], host_mode: "default" }
    }

    /// The hook's command.
    pub fn command(&self) -> std::process::Command {
        let mut command =
            self.home.darf_command(&[&["hook", "claude-code"], &*self.flags].concat());
        command.env("CLAUDE_PROJECT_DIR", &self.home.project);
        command
    }

    /// A payload with the fields that all have, and these.
    pub fn payload(&self, name: &str, mut fields: Value) -> Vec<u8> {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.session.as_str().into();
        fields["cwd"] = json!(self.home.project);
        fields["transcript_path"] = json!(self.home.locate(&format!("~/{}.jsonl", self.session)));
        fields["permission_mode"] = self.host_mode.into();
        fields.to_string().into_bytes()
    }

    /// Sends a payload, and returns the answer as the host gets it.
    pub fn fire(&self, name: &str, fields: Value) -> Value {
        let run = Run::of(&mut self.command(), &self.payload(name, fields));
        assert_eq!(run.status, 0, "{run:?}");
        run.json()
    }
}

impl Player for Hook<'_> {
    fn send(&mut self, event: Value) -> Value {
        let (name, fields) = match event["event"].as_str().unwrap() {
            "start" => ("SessionStart", json!({ "source": "startup" })),
            "compact" => ("SessionStart", json!({ "source": "compact" })),
            "user" => ("UserPromptSubmit", json!({ "prompt": event["text"] })),
            "assistant" => ("Stop", json!({ "last_assistant_message": event["text"] })),
            "result" => ("PostToolUse", json!({ "tool_use_id": event["id"] })),
            other => {
                assert_eq!(other, "call", "a hook cannot be told this");
                let (id, tool, input) = (&event["id"], &event["tool"], &event["input"]);
                ("PreToolUse", json!({ "tool_use_id": id, "tool_name": tool, "tool_input": input }))
            }
        };
        let answer = self.fire(name, fields);
        let specific = &answer["hookSpecificOutput"];
        json!({
            "verdict": specific["permissionDecision"],
            "reason": specific["permissionDecisionReason"],
            "notices": answer["systemMessage"],
            "context": specific["additionalContext"],
        })
    }
}
