//! Copilot CLI's hook payloads and answers, in both of its dialects.

use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use darf::{AskLoss, Engine, Error, Reply, Verdict};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::tools::translate;
use crate::action::{self, Action, Origin};
use crate::payload::{LooseText, required};
use crate::{Happening, Payload, Source, wording};

pub(super) const CALL: &str = "preToolUse";
const RESULT: &str = "postToolUse";
const PROMPT: &str = "userPromptSubmitted";
const START: &str = "sessionStart";
const STOP: &str = "agentStop";
const END: &str = "sessionEnd";

/// The events that darf listens to.
pub(super) const EVENTS: [&str; 5] = [CALL, RESULT, PROMPT, START, END];

/// How much of a transcript's end is searched for the agent's last words.
const TAIL_BYTES: u64 = 256 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    #[serde(alias = "hook_event_name")]
    hook_name: Option<String>,
    #[serde(alias = "session_id")]
    session_id: String,
    cwd: PathBuf,
    #[serde(alias = "parent_agent_id")]
    parent_agent_id: Option<String>,
    #[serde(alias = "tool_name")]
    tool_name: Option<String>,
    #[serde(alias = "tool_input", alias = "toolInput")]
    tool_args: Option<Value>,
    #[serde(alias = "tool_result")]
    tool_result: Option<ToolResult>,
    prompt: Option<LooseText>,
    source: Option<String>,
    stop_reason: Option<IgnoredAny>,
    reason: Option<IgnoredAny>,
    trigger: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ToolResult {
    #[serde(alias = "resultType")]
    result_type: Option<String>,
}

impl Fields {
    /// The first dialect does not name its events, so their fields must tell.
    fn event(&self) -> Result<&str, Error> {
        let marks = [
            (RESULT, self.tool_result.is_some()),
            (CALL, self.tool_name.is_some() || self.tool_args.is_some()),
            (PROMPT, self.prompt.is_some()),
            (START, self.source.is_some()),
            (STOP, self.stop_reason.is_some()),
            (END, self.reason.is_some()),
            ("preCompact", self.trigger.is_some()),
        ];
        let marked = marks.into_iter().find(|(_, is_marked)| *is_marked).map(|(event, _)| event);
        let unknown = || Error::Event("the event is of no kind that darf knows".into());
        self.hook_name.as_deref().or(marked).ok_or_else(unknown)
    }

    /// What the call comes to, and its id.
    fn action(&self) -> Result<(Action, String), Error> {
        let tool = required(self.tool_name.as_ref(), "toolName")?;
        let input = required(self.tool_args.as_ref(), "toolArgs")?;
        Ok((translate(tool, input, &self.cwd)?, action::id_of(tool, input)))
    }

    fn was_refused(&self) -> bool {
        let kind = self.tool_result.as_ref().and_then(|result| result.result_type.as_deref());
        matches!(kind, Some("denied" | "rejected"))
    }
}

pub(super) fn read(json: &[u8]) -> Result<Payload, Error> {
    let mut fields: Fields = Engine::parse(json)?;
    // Some versions send the arguments as JSON in a string.
    let decoded =
        fields.tool_args.as_ref().and_then(|args| serde_json::from_str(args.as_str()?).ok());
    fields.tool_args = decoded.or(fields.tool_args);
    let event = fields.event()?.to_owned();
    let happening = match event.as_str() {
        CALL | "PreToolUse" => {
            let (action, id) = fields.action()?;
            action.attempt(Origin {
                id: &id,
                cwd: &fields.cwd,
                agent: None,
                ask_loss: AskLoss::Never,
            })
        }
        RESULT | "PostToolUse" => {
            let (action, id) =
                fields.action().ok().filter(|_| !fields.was_refused()).unwrap_or_default();
            action.result(&id)
        }
        PROMPT | "UserPromptSubmit" => Happening::prompt(fields.prompt.take(), false),
        START | "SessionStart" => Happening::Start(Source::named(fields.source.as_deref())),
        END | "SessionEnd" => Happening::End,
        // The call was judged before, and an allow here would override Copilot's own deny.
        "permissionRequest" => Happening::Other,
        _ => Happening::unheeded(&event, fields.tool_name.is_some())?,
    };
    let is_prompt = matches!(happening, Happening::Prompt(..));
    let last_words = is_prompt.then(|| last_words(&fields.session_id).unwrap_or_default());
    let payload = Payload::new(event, fields.session_id, fields.cwd, happening);
    let is_shell = fields.tool_name.is_some_and(|tool| tool.eq_ignore_ascii_case("bash"));
    let shell_input = fields.tool_args.filter(|_| is_shell);
    Ok(Payload { parent: fields.parent_agent_id, shell_input, last_words, ..payload })
}

/// The agent's message at the end of a session's transcript. It is not there yet when the turn ends.
fn last_words(session: &str) -> Option<String> {
    let transcript = super::own_folder()?.join("session-state").join(session).join("events.jsonl");
    let (mut file, size) = darf::open_regular(&transcript).ok()??;
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES))).ok()?;
    let mut tail = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let entries =
        tail.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let is_message = |entry: &Value| {
        matches!(
            entry.get("type").and_then(Value::as_str),
            Some("assistant.message" | "user.message")
        )
    };
    let last = entries.into_iter().find(is_message)?;
    let words = last.pointer("/data/content")?.as_str()?;
    (last.get("type")? == "assistant.message").then(|| words.into())
}

/// An allow is never given, since it would override `--deny-tool` and Copilot's path checks.
pub(super) fn write(payload: Option<&Payload>, reply: &Reply) -> String {
    let event = payload.map_or(CALL, |payload| &payload.name);
    let input = payload.and_then(|payload| payload.rewritten(reply.command.as_deref()));
    let decision = reply.decision.as_ref().filter(|decision| decision.verdict != Verdict::Allow);
    let mut answer = decision.map(wording::permission).unwrap_or_default();
    let is_claude_dialect = event.starts_with(char::is_uppercase);
    let key = if is_claude_dialect { "updatedInput" } else { "modifiedArgs" };
    answer.extend(input.map(|input| (key.into(), input)));
    if is_claude_dialect {
        answer = wording::answer(event, answer, reply);
    } else if !reply.context.is_empty() {
        answer.insert("additionalContext".into(), wording::lines(&reply.context).into());
    }
    Value::from(answer).to_string()
}
