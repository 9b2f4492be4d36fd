//! Judging a call that arrives over MCP, and asking the person by elicitation.

use std::collections::BTreeMap;

use darf::{AskLoss, Call, Decision, Engine, Error, Request, Session, Start, Verdict};
use serde_json::{Value, json};

use super::Setting;
use crate::relay::message::text;
use crate::relay::{Message, Outbox};
use crate::wording;

/// How much of a call's input a question shows.
const SHOWN_CHARACTERS: usize = 2000;

/// A request whose fate is known.
pub(super) struct Settled {
    pub id: Value,
    pub line: Vec<u8>,
    /// Why it may not run.
    pub refusal: Option<String>,
}

pub(super) struct Gate {
    engine: Engine,
    setting: Setting,
    /// Tells this process's session, calls and questions from all others.
    name: String,
    calls: usize,
    can_elicit: bool,
    /// The requests that wait for the person, by the id of their question.
    held: BTreeMap<String, Settled>,
}

impl Gate {
    pub fn new(engine: Engine, setting: Setting) -> Self {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let name = format!("mcp-{now}-{}", std::process::id());
        Self { engine, setting, name, calls: 0, can_elicit: false, held: BTreeMap::new() }
    }

    fn session(&self) -> Result<Session<'_>, Error> {
        let Setting { project, session, mode, unattended } = &self.setting;
        let mut session = self.engine.session(session.as_ref().unwrap_or(&self.name))?;
        if !session.is_started() {
            let mode = session.own_mode(*mode);
            session.start(&Start { mode, interactive: !unattended, ..Start::new(project) })?;
        } else if mode.is_some() {
            session.keep_mode(*mode, !unattended);
        }
        Ok(session)
    }

    /// Takes note of what the client can do, and of requests that it gives up.
    pub fn notice(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        match message.method.as_deref() {
            Some("initialize") => {
                let params = message.params()?;
                let kinds = params.pointer("/capabilities/elicitation").and_then(Value::as_object);
                self.can_elicit =
                    kinds.is_some_and(|kinds| kinds.is_empty() || kinds.contains_key("form"));
            }
            Some("notifications/cancelled") => {
                let params = message.params()?;
                let id = params.get("requestId").unwrap_or(&Value::Null);
                out.open.remove(&id.to_string());
                for (question, _) in self.held.extract_if(.., |_, held| held.id == *id) {
                    let params = json!({ "requestId": question });
                    out.tell_client(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Judges the call in a request. If the person must be asked, it is settled by their answer.
    pub fn judge(
        &mut self,
        message: &Message<'_>,
        call: Call,
        out: &mut Outbox,
    ) -> Option<Settled> {
        self.calls += 1;
        let id = format!("{}-{}", self.name, self.calls);
        let ask_loss = if self.can_elicit { AskLoss::Never } else { AskLoss::Always };
        let request = Request { id: Some(id.clone()), ask_loss, ..call.into() };
        let settled =
            |refusal| Settled { id: message.id().clone(), line: message.line.to_vec(), refusal };
        match self.decide(&id, &request) {
            Ok(Decision { verdict: Verdict::Allow, .. }) => Some(settled(None)),
            Ok(decision @ Decision { verdict: Verdict::Ask, .. }) => {
                out.tell_client(&question(&id, &request.call, &decision));
                let refusal =
                    format!("{} The person did not approve it.", wording::reason(&decision));
                self.held.insert(id, settled(Some(refusal)));
                None
            }
            Ok(decision) => Some(settled(Some(wording::reason(&decision)))),
            Err(error) => Some(settled(Some(format!("darf could not decide: {error}.")))),
        }
    }

    /// A call that is passed on counts as having run.
    fn decide(&self, id: &str, request: &Request) -> Result<Decision, Error> {
        let mut session = self.session()?;
        let decision = session.call(request);
        if decision.verdict == Verdict::Allow {
            session.ran(id)?;
        }
        Ok(decision)
    }

    /// Whether a message answers one of darf's questions, in time or not.
    pub fn is_answer(&self, message: &Message<'_>) -> bool {
        message.method.is_none()
            && message.id().as_str().is_some_and(|id| id.starts_with(&self.name))
    }

    /// The request that an answer settles. Anything but a plain yes is a no.
    pub fn take_answer(&mut self, message: &Message<'_>) -> Option<Settled> {
        let id = message.id().as_str()?;
        let mut held = self.held.remove(id)?;
        let answer = message.whole().unwrap_or_default();
        let said = ["/result/action", "/result/content/decision"].map(|field| text(&answer, field));
        if said == [Some("accept"), Some("allow")] {
            // The yes stands even if it cannot be remembered.
            let _ = self.session().and_then(|mut session| session.ran(id));
            held.refusal = None;
        }
        Some(held)
    }
}

/// The form requires a field, since Codex accepts an empty one by itself when its prompts are off.
fn question(id: &str, call: &Call, decision: &Decision) -> Value {
    let (reason, input) = (wording::reason(decision), call.input.to_string());
    let cut = if input.chars().count() > SHOWN_CHARACTERS { " [cut short]" } else { "" };
    let field = json!({ "type": "string", "title": "Run this call?", "enum": ["deny", "allow"] });
    let params = json!({
        "message": format!("{reason}\n\n{} {input:.SHOWN_CHARACTERS$}{cut}", call.tool),
        "requestedSchema": { "type": "object", "properties": { "decision": field }, "required": ["decision"] },
    });
    json!({ "jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": params })
}
