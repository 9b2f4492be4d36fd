//! The tool behind Claude Code's `--permission-prompt-tool`.

use darf::{Call, Error};
use serde_json::{Value, json};

use super::gate::{Gate, Settled};
use super::server::{self, Tool};
use crate::pointer::text;
use crate::relay::{Message, Outbox};

const TOOL: &str = "check";

pub(super) struct PromptTool(pub Gate);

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
    out.answer(&id, server::result(&verdict.to_string()));
}

impl Tool for PromptTool {
    fn describe() -> Value {
        let fields = json!({
            "tool_name": { "type": "string" }, "input": { "type": "object" }, "tool_use_id": { "type": "string" },
        });
        json!({
            "name": TOOL,
            "description": "Decides whether a tool call may run.",
            "inputSchema": { "type": "object", "properties": fields, "required": ["tool_name", "input"] },
        })
    }

    fn notice(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        self.0.questions.notice(message, out)
    }

    fn call(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        conclude(self.0.judge(message, call_in(&message.params()?)?, out), out);
        Ok(())
    }

    fn take_answer(&mut self, message: &Message<'_>, out: &mut Outbox) {
        conclude(self.0.take_answer(message), out);
    }
}
