//! Made-up transcripts in Claude Code's format.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The lines of one session.
pub struct Transcript {
    /// The lines so far.
    pub text: String,
    /// The time of the next line.
    pub time: String,
    /// Who decided the next call, as the client records it: `config`, `user_temporary` or
    /// `user_reject`. Older clients record nothing.
    pub source: Option<&'static str>,
    /// What the next call prints.
    pub output: String,
    session: String,
    project: PathBuf,
    calls: usize,
}

impl Transcript {
    /// An empty session in `project`, at a time after which no file was changed.
    pub fn new(project: &Path, session: &str) -> Self {
        Self {
            text: String::new(),
            time: "2099-01-01T00:00:00.000Z".into(),
            source: None,
            output: "done".into(),
            session: session.into(),
            project: project.into(),
            calls: 0,
        }
    }

    fn line(&mut self, role: &str, content: Value, mut line: Value) -> &mut Self {
        line["type"] = role.into();
        line["message"] = json!({ "role": role, "content": content });
        line["cwd"] = json!(self.project);
        line["sessionId"] = self.session.as_str().into();
        line["timestamp"] = self.time.as_str().into();
        line["gitBranch"] = "feature/login".into();
        self.text += &format!("{line}\n");
        self
    }

    /// Adds a message of the person's, in default mode.
    pub fn say(&mut self, text: &str) -> &mut Self {
        self.line("user", text.into(), json!({ "permissionMode": "default" }))
    }

    /// Adds a call and its result.
    pub fn call(&mut self, tool: &str, input: Value) -> &mut Self {
        self.calls += 1;
        let id = format!("toolu_{}", self.calls);
        let call = json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": self.output }]);
        let decision = if self.source == Some("user_reject") { "reject" } else { "accept" };
        let permission =
            self.source.map(|source| json!({ "decision": decision, "source": source }));
        self.line("assistant", call, json!({}));
        self.line("user", result, json!({ "permissionDecision": permission }))
    }

    /// Adds shell calls.
    pub fn run(&mut self, commands: &[&str]) -> &mut Self {
        for command in commands {
            self.call("Bash", json!({ "command": command }));
        }
        self
    }
}
