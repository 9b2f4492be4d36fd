//! A tool call and where it is made.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A tool call, with Claude Code's tool names and input fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The tool's name, such as `Bash`, `Edit` or `mcp__db__query`.
    pub tool: String,
    /// The tool's arguments.
    pub input: Value,
}

impl Call {
    /// A call of any tool.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input }
    }

    /// A call of the `Bash` tool.
    pub fn bash(command: &str) -> Self {
        Self::new("Bash", json!({ "command": command }))
    }

    /// A top-level input field that holds text.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.get(name)?.as_str()
    }
}

/// The folders that a call is understood against. All are absolute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    /// The shell's current directory.
    pub cwd: PathBuf,
    /// Where the session started.
    pub project: PathBuf,
    /// The person's home folder.
    pub home: PathBuf,
}
