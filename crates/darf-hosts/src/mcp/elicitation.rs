//! Asking the person through the client, while the request that needs their answer waits.

use std::collections::BTreeMap;

use darf::Error;
use serde_json::{Value, json};

use crate::pointer::text;
use crate::relay::{Message, Outbox};

/// The open questions, each with a `T` that says what it is about.
pub(super) struct Questions<T> {
    /// Starts each id, and tells this process's from all others.
    pub name: String,
    count: usize,
    /// The client has offered to ask the person.
    pub can_ask: bool,
    /// By its id, each with the id of the request that waits.
    open: BTreeMap<String, (Value, T)>,
}

impl<T> Questions<T> {
    pub fn new() -> Self {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let name = format!("mcp-{now}-{}", std::process::id());
        Self { name, count: 0, can_ask: false, open: BTreeMap::new() }
    }

    pub fn new_id(&mut self) -> String {
        self.count += 1;
        format!("{}-{}", self.name, self.count)
    }

    /// Takes note of what the client can do, and of requests that it gives up.
    pub fn notice(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        match message.method.as_deref() {
            Some("initialize") => {
                let params = message.params()?;
                let kinds = params.pointer("/capabilities/elicitation").and_then(Value::as_object);
                self.can_ask =
                    kinds.is_some_and(|kinds| kinds.is_empty() || kinds.contains_key("form"));
            }
            Some("notifications/cancelled") => {
                let params = message.params()?;
                let id = params.get("requestId").unwrap_or(&Value::Null);
                out.open.remove(&id.to_string());
                for (question, _) in self.open.extract_if(.., |_, (request, _)| request == id) {
                    let (method, params) =
                        ("notifications/cancelled", json!({ "requestId": question }));
                    out.tell_client(
                        &json!({ "jsonrpc": "2.0", "method": method, "params": params }),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Asks `words` for the sake of `request`. The form requires a field, since Codex accepts an
    /// empty one by itself when its prompts are off.
    pub fn ask(&mut self, id: String, words: &str, request: &Value, about: T, out: &mut Outbox) {
        let field =
            json!({ "type": "string", "title": "Run this call?", "enum": ["deny", "allow"] });
        let form = json!({ "type": "object", "properties": { "decision": field }, "required": ["decision"] });
        let (method, params) =
            ("elicitation/create", json!({ "message": words, "requestedSchema": form }));
        out.tell_client(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        self.open.insert(id, (request.clone(), about));
    }

    /// Whether a message answers one of these questions, in time or not.
    pub fn is_answer(&self, message: &Message<'_>) -> bool {
        message.method.is_none()
            && message.id().as_str().is_some_and(|id| id.starts_with(&self.name))
    }

    /// The request that an answer settles, what it is about, and whether the answer is a plain yes.
    pub fn take_answer(&mut self, message: &Message<'_>) -> Option<(Value, T, bool)> {
        let (request, about) = self.open.remove(message.id().as_str()?)?;
        let answer = message.whole().unwrap_or_default();
        let said = ["/result/action", "/result/content/decision"].map(|field| text(&answer, field));
        Some((request, about, said == [Some("accept"), Some("allow")]))
    }
}
