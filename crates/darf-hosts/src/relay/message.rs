//! JSON-RPC messages, read only as far as routing them needs.

use std::collections::BTreeMap;

use darf::{Engine, Error};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::wording;

pub(crate) const UNREADABLE: i32 = -32700;
pub(crate) const NO_SUCH_METHOD: i32 = -32601;
pub(crate) const BAD_PARAMETERS: i32 = -32602;
pub(crate) const INTERNAL: i32 = -32603;

/// One line. What is passed on is the line itself, so unknown fields survive.
#[derive(Deserialize)]
pub(crate) struct Message<'l> {
    #[serde(skip)]
    pub line: &'l [u8],
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(borrow)]
    params: Option<&'l RawValue>,
}

impl<'l> Message<'l> {
    /// A batch is no message, though serde would take a list for the fields in order.
    pub fn read(line: &'l [u8]) -> Option<Self> {
        let message =
            line.trim_ascii_start().starts_with(b"{").then(|| serde_json::from_slice(line));
        Some(Self { line, ..message?.ok()? })
    }

    /// Its id as a key, if it is a response.
    pub fn answered(&self) -> Option<String> {
        self.id.as_ref().filter(|_| self.method.is_none()).map(Value::to_string)
    }

    /// Its id, or null.
    pub fn id(&self) -> &Value {
        self.id.as_ref().unwrap_or(&Value::Null)
    }

    pub fn params(&self) -> Result<Value, Error> {
        Engine::parse(self.params.map_or("{}", RawValue::get).as_bytes())
    }

    pub fn whole(&self) -> Result<Value, Error> {
        Engine::parse(self.line)
    }
}

/// What is to be sent, as whole lines, and what the client is still owed.
#[derive(Default)]
pub(crate) struct Outbox {
    pub for_client: Vec<u8>,
    pub for_peer: Vec<u8>,
    /// The ids of the client's requests that have no response yet.
    pub open: BTreeMap<String, Value>,
}

pub(crate) fn push(lines: &mut Vec<u8>, line: &[u8]) {
    lines.extend_from_slice(line);
    lines.extend((!line.ends_with(b"\n")).then_some(b'\n'));
}

fn push_json(lines: &mut Vec<u8>, message: &Value) {
    // A value always has a text, and memory always takes it.
    let _ = serde_json::to_writer(&mut *lines, message);
    lines.push(b'\n');
}

pub(crate) fn response(id: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

impl Outbox {
    pub fn tell_client(&mut self, message: &Value) {
        if let (Some(id), None) = (message.get("id"), message.get("method")) {
            self.open.remove(&id.to_string());
        }
        push_json(&mut self.for_client, message);
    }

    pub fn tell_peer(&mut self, message: &Value) {
        push_json(&mut self.for_peer, message);
    }

    /// Answers a request of the client's.
    pub fn answer(&mut self, id: &Value, result: Value) {
        self.tell_client(&response(id, result));
    }

    /// Answers a request of the client's with an error.
    pub fn fail(&mut self, id: &Value, code: i32, cause: &str) {
        let error = json!({ "code": code, "message": wording::marked(cause) });
        self.tell_client(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
    }
}
