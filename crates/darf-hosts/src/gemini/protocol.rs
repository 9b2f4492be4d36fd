//! Gemini CLI's hook payloads and answers.

use std::path::PathBuf;

use darf::{AskLoss, Engine, Error, Reply, Verdict};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::translate;
use crate::action::{self, Action, Origin};
use crate::payload::{LooseText, required};
use crate::{Happening, Payload, Source, wording};

pub(super) const CALL: &str = "BeforeTool";

/// The events that darf listens to.
pub(super) const EVENTS: [&str; 6] =
    [CALL, "AfterTool", "BeforeAgent", "SessionStart", "AfterAgent", "SessionEnd"];

#[derive(Deserialize)]
struct Fields {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Value>,
    mcp_context: Option<McpTool>,
    prompt: Option<LooseText>,
    prompt_response: Option<LooseText>,
}

#[derive(Deserialize)]
struct McpTool {
    server_name: String,
    tool_name: String,
}

impl Fields {
    /// What the call comes to, and its id.
    fn action(&self) -> Result<(Action, String), Error> {
        let tool = required(self.tool_name.as_ref(), "tool_name")?;
        let input = required(self.tool_input.as_ref(), "tool_input")?;
        let action = match &self.mcp_context {
            Some(mcp) => Action::mcp(&mcp.server_name, &mcp.tool_name, input),
            None => translate(tool, input)?,
        };
        Ok((action, action::id_of(tool, input)))
    }
}

pub(super) fn read(json: &[u8]) -> Result<Payload, Error> {
    let mut fields: Fields = Engine::parse(json)?;
    let happening = match fields.hook_event_name.as_str() {
        CALL => {
            let (action, id) = fields.action()?;
            // Without a terminal, Gemini CLI hangs on an ask.
            action.attempt(Origin {
                id: &id,
                cwd: &fields.cwd,
                agent: None,
                ask_loss: AskLoss::Always,
            })
        }
        "AfterTool" => {
            let (action, id) = fields.action().unwrap_or_default();
            action.result(&id)
        }
        "BeforeAgent" => Happening::prompt(fields.prompt.take().map(without_context), false),
        "SessionStart" => Happening::Start(Source::named(fields.source.as_deref())),
        "AfterAgent" => Happening::stop(fields.prompt_response.take()),
        "SessionEnd" => Happening::End,
        _ => Happening::unheeded(&fields.hook_event_name, fields.tool_name.is_some())?,
    };
    let payload = Payload::new(fields.hook_event_name, fields.session_id, fields.cwd, happening);
    let is_shell = fields.tool_name.is_some_and(|tool| tool == "run_shell_command");
    let shell_input = fields.tool_input.filter(|_| is_shell);
    Ok(Payload { transcript: fields.transcript_path, shell_input, ..payload })
}

/// A headless run puts what the start hooks said before the prompt, darf's own lines included. This
/// is the rest.
pub fn own_words(prompt: &str) -> &str {
    let context = prompt.strip_prefix("<hook_context>");
    let own = context.and_then(|context| context.split_once("</hook_context>"));
    own.map_or(prompt, |(_, own)| own.trim_start())
}

fn without_context(prompt: LooseText) -> LooseText {
    LooseText(own_words(&prompt.0).into())
}

/// An allow would skip none of Gemini CLI's prompts, so none is given.
pub(super) fn write(payload: Option<&Payload>, reply: &Reply) -> String {
    let event = payload.map_or(CALL, |payload| &payload.name);
    let input = payload.and_then(|payload| payload.rewritten(reply.command.as_deref()));
    let specific = Map::from_iter(input.map(|input| ("tool_input".into(), input)));
    match reply.decision.as_ref().map(|decision| (decision.verdict, wording::reason(decision))) {
        Some((Verdict::Deny, reason)) => json!({ "decision": "deny", "reason": reason }),
        Some((Verdict::Ask, reason)) => {
            let mut answer = wording::answer(event, specific, &Reply::default());
            answer.insert("decision".into(), "ask".into());
            answer.extend(["reason", "systemMessage"].map(|key| (key.into(), json!(reason))));
            answer.into()
        }
        _ => wording::answer(event, specific, reply).into(),
    }
    .to_string()
}
