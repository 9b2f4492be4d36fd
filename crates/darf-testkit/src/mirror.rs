//! A proxy with `cat` behind it. What it passes on comes back as if the peer had said it, so a test
//! plays both sides.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Home;

/// A process that takes and gives JSON-RPC lines.
pub struct Mirror {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Mirror {
    /// darf with these arguments, in front of `cat`.
    pub fn new(home: &Home, args: &[&str]) -> Self {
        Self::of(home.darf_command(args).args(["--", "cat"]))
    }

    /// Any process.
    pub fn of(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// Sends a line, and returns the next that comes out.
    pub fn line(&mut self, line: &str) -> String {
        self.process.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
        self.read()
    }

    fn read(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    /// The next message that comes out.
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(&self.read()).unwrap()
    }

    /// Sends a request, and returns the next message.
    pub fn request(&mut self, id: u32, method: &str, params: Value) -> Value {
        self.message(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
    }

    /// Sends a response, and returns the next message.
    pub fn respond(&mut self, id: &Value, result: Value) -> Value {
        self.message(&json!({ "jsonrpc": "2.0", "id": id, "result": result }))
    }

    fn message(&mut self, message: &Value) -> Value {
        serde_json::from_str(&self.line(&message.to_string())).unwrap()
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
