//! The server behind Claude Code's `--permission-prompt-tool`.

use darf::{Call, Error};
use serde_json::{Value, json};

use super::gate::{Gate, Settled};
use crate::action;
use crate::relay::message::{NO_SUCH_METHOD, text};
use crate::relay::{Message, Outbox, Proxy, Route};

const TOOL: &str = "check";

/// The versions of the protocol that darf speaks, the newest first.
const VERSIONS: &str = "2025-11-25 2025-06-18 2025-03-26 2024-11-05";

pub(super) struct PromptTool(pub Gate);

fn greeting(params: &Value) -> Value {
    let wanted =
        text(params, "/protocolVersion").filter(|wanted| action::is_listed(VERSIONS, wanted));
    json!({
        "protocolVersion": wanted.or(VERSIONS.split(' ').next()),
        "capabilities": { "tools": {} },
        "serverInfo": { "name": "darf", "version": env!("CARGO_PKG_VERSION") },
    })
}

fn tools() -> Value {
    let fields = json!({
        "tool_name": { "type": "string" }, "input": { "type": "object" }, "tool_use_id": { "type": "string" },
    });
    json!({ "tools": [{
        "name": TOOL,
        "description": "Decides whether a tool call may run.",
        "inputSchema": { "type": "object", "properties": fields, "required": ["tool_name", "input"] },
    }] })
}

fn call_in(params: &Value) -> Result<Call, Error> {
    let input = params.pointer("/arguments/input");
    match (text(params, "/name"), text(params, "/arguments/tool_name"), input) {
        (Some(TOOL), Some(tool), Some(input)) => Ok(Call::new(tool, input.clone())),
        _ => Err(Error::Event(format!(
            "the only tool is `{TOOL}`, which takes `tool_name` and `input`"
        ))),
    }
}

fn conclude(settled: Option<Settled>, out: &mut Outbox) {
    let Some(Settled { id, refusal, line }) = settled else { return };
    let verdict = match refusal {
        Some(reason) => json!({ "behavior": "deny", "message": reason }),
        None => {
            let request: Value = serde_json::from_slice(&line).unwrap_or_default();
            json!({ "behavior": "allow", "updatedInput": request.pointer("/params/arguments/input") })
        }
    };
    out.answer(&id, json!({ "content": [{ "type": "text", "text": verdict.to_string() }] }));
}

impl Proxy for PromptTool {
    fn client_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let Self(gate) = self;
        gate.notice(message, out)?;
        match (message.method.as_deref(), &message.id) {
            (Some("initialize"), Some(id)) => out.answer(id, greeting(&message.params()?)),
            (Some("tools/list"), Some(id)) => out.answer(id, tools()),
            (Some("ping"), Some(id)) => out.answer(id, json!({})),
            (Some("tools/call"), Some(_)) => {
                conclude(gate.judge(message, call_in(&message.params()?)?, out), out)
            }
            (Some(method), Some(id)) => {
                out.fail(id, NO_SUCH_METHOD, &format!("there is no method `{method}`"))
            }
            (None, _) => conclude(gate.take_answer(message), out),
            (Some(_), None) => {}
        }
        Ok(Route::Kept)
    }

    fn peer_says(&mut self, _message: &Message<'_>, _out: &mut Outbox) -> Result<Route, Error> {
        Ok(Route::Kept)
    }
}
