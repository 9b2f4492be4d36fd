//! One conversation between the editor and the agent.

use std::collections::BTreeMap;
use std::path::Path;

use darf::{AskLoss, Decision, Engine, Error, Mode, Request, Session, Speaker, Step, Verdict};
use serde_json::{Value, json};

use super::{modes, tool_call};
use crate::action::Origin;
use crate::pointer::{items, text};
use crate::relay::Outbox;
use crate::wording;

#[derive(Default)]
pub(super) struct Thread {
    /// The agent's id for it.
    pub id: String,
    /// The mode that the editor shows.
    pub shown: Mode,
    /// The agent's configuration options, if it has any.
    pub options: Option<Vec<Value>>,
    /// What has been told of each call that is not over.
    calls: BTreeMap<String, Value>,
    /// What the agent has said since its last call.
    words: String,
    /// What the agent is told with the next prompt, since a rejection carries no reason.
    pub untold: Vec<String>,
}

/// darf's id for a session. It differs from the agent's, which its hooks may be using.
pub(super) fn session_id(id: &str) -> String {
    format!("acp-{id}")
}

impl Thread {
    pub fn new(id: &str, shown: Mode) -> Self {
        Self { id: id.to_owned(), shown, ..Self::default() }
    }

    pub fn session<'e>(&self, engine: &'e Engine) -> Result<Session<'e>, Error> {
        engine.session(&session_id(&self.id))
    }

    fn update(&self, update: Value, out: &mut Outbox) {
        let params = json!({ "sessionId": self.id, "update": update });
        out.tell_client(&json!({ "jsonrpc": "2.0", "method": "session/update", "params": params }));
    }

    /// Shows lines to the person, in the conversation.
    pub fn show(&self, lines: &[String], out: &mut Outbox) {
        if !lines.is_empty() {
            let content =
                json!({ "type": "text", "text": format!("\n\n{}\n\n", wording::lines(lines)) });
            self.update(json!({ "sessionUpdate": "agent_message_chunk", "content": content }), out);
        }
    }

    /// Lets the editor know of a mode that it does not show yet, such as one from `darf mode`.
    pub fn show_mode(&mut self, mode: Mode, out: &mut Outbox) {
        if std::mem::replace(&mut self.shown, mode) == mode {
            return;
        }
        self.update(json!({ "sessionUpdate": "current_mode_update", "currentModeId": mode }), out);
        if let Some(others) = &self.options {
            let options = modes::options(mode, others);
            self.update(
                json!({ "sessionUpdate": "config_option_update", "configOptions": options }),
                out,
            );
        }
    }

    /// Puts darf's mode among the configuration options in `holder`, if it has any.
    pub fn replace_options(&mut self, holder: &mut Value) {
        if let (Some(others), Some(slot)) =
            (modes::other_options(holder), holder.get_mut("configOptions"))
        {
            *slot = modes::options(self.shown, &others);
            self.options = Some(others);
        }
    }

    /// Takes in the person's prompt, and returns what the agent is told with it. Attached files are
    /// not the person's words.
    pub fn hear(
        &mut self,
        engine: &Engine,
        params: &Value,
        out: &mut Outbox,
    ) -> Result<Vec<String>, Error> {
        let blocks = items(params, "/prompt").filter(|block| text(block, "/type") == Some("text"));
        let said = blocks.filter_map(|block| text(block, "/text")).collect::<Vec<_>>().join("\n");
        let mut session = self.session(engine)?;
        session.hear_agent(&std::mem::take(&mut self.words))?;
        let reply = session.hear(&said, Speaker::Person)?;
        self.calls.clear();
        self.show(&reply.notices, out);
        self.show_mode(session.mode(), out);
        // What follows a slash command would be taken for its arguments.
        if said.starts_with('/') {
            return Ok(Vec::new());
        }
        Ok([std::mem::take(&mut self.untold), reply.context, session.mode_news(true)?].concat())
    }

    /// Takes in one of the agent's updates.
    pub fn follow(&mut self, update: &Value) {
        match (text(update, "/sessionUpdate"), text(update, "/toolCallId")) {
            (Some("agent_message_chunk"), _) => self.words.extend(text(update, "/content/text")),
            (_, Some(id)) if matches!(text(update, "/status"), Some("completed" | "failed")) => {
                self.calls.remove(id);
            }
            (_, Some(id)) => {
                self.words.clear();
                tool_call::merge(self.calls.entry(id.to_owned()).or_insert(json!({})), update);
            }
            _ => {}
        }
    }

    /// Judges the call in a permission request, and returns the verdict with the ids of its parts.
    pub fn judge(
        &mut self,
        engine: &Engine,
        asked: &Value,
        out: &mut Outbox,
    ) -> Result<(Decision, Vec<String>), Error> {
        let id = text(asked, "/toolCallId").unwrap_or_default();
        let mut merged = self.calls.get(id).cloned();
        merged.iter_mut().for_each(|known| tool_call::merge(known, asked));
        let call = merged.as_ref().unwrap_or(asked);
        let origin = Origin { id, cwd: Path::new(""), agent: None, ask_loss: AskLoss::Never };
        let requests = tool_call::translate(call).requests(origin);
        let mut session = self.session(engine)?;
        let nothing = || Decision::new(Verdict::Ask, Step::Error, "The request holds no call.");
        let decision = session.call_all(&requests).unwrap_or_else(nothing);
        let parts: Vec<_> =
            requests.into_iter().filter_map(|request: Request| request.id).collect();
        if decision.verdict == Verdict::Allow {
            parts.iter().try_for_each(|part| session.ran(part))?;
        }
        self.show_mode(session.mode(), out);
        Ok((decision, parts))
    }
}
