//! The proxy that judges each `tools/call` on its way to a server.

use darf::{Call, Error};
use serde_json::json;

use super::gate::{Gate, Settled};
use crate::action;
use crate::pointer::text;
use crate::relay::message::push;
use crate::relay::{self, Message, Outbox, Route};

pub(super) struct Proxy {
    gate: Gate,
    /// The server's name in rules.
    name: String,
    is_named: bool,
    /// The id of the request whose response will give the server's own name.
    greeting: Option<String>,
}

impl Proxy {
    pub fn new(gate: Gate, name: Option<String>, program: &str) -> Self {
        Self {
            gate,
            is_named: name.is_some(),
            name: name.unwrap_or_else(|| plain(program)),
            greeting: None,
        }
    }
}

/// A name as clients write it in a tool's.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A refusal is a result, not a protocol error, so that the model gets to read it.
fn conclude(settled: Option<Settled>, out: &mut Outbox) -> Route {
    match settled {
        Some(Settled { refusal: None, line, .. }) => push(&mut out.for_peer, &line),
        Some(Settled { refusal: Some(reason), id, .. }) => {
            out.answer(
                &id,
                json!({ "content": [{ "type": "text", "text": reason }], "isError": true }),
            );
        }
        None => {}
    }
    Route::Kept
}

impl relay::Proxy for Proxy {
    fn client_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        self.gate.questions.notice(message, out)?;
        match message.method.as_deref() {
            Some("tools/call") => {
                let params = message.params()?;
                let tool = format!("mcp__{}__{}", self.name, action::text(&params, "name")?);
                let call = Call::new(tool, params.get("arguments").cloned().unwrap_or(json!({})));
                return Ok(conclude(self.gate.judge(message, call, out), out));
            }
            Some("initialize" | "server/discover") if !self.is_named => {
                self.greeting = Some(message.id().to_string());
            }
            None if self.gate.questions.is_answer(message) => {
                return Ok(conclude(self.gate.take_answer(message), out));
            }
            _ => {}
        }
        Ok(Route::Pass)
    }

    fn peer_says(&mut self, message: &Message<'_>, _out: &mut Outbox) -> Result<Route, Error> {
        if self.greeting.take_if(|id| message.answered().as_ref() == Some(id)).is_some() {
            let answer = message.whole()?;
            let places = [
                "/result/serverInfo/name",
                "/result/_meta/io.modelcontextprotocol~1serverInfo/name",
            ];
            if let Some(name) = places.iter().find_map(|place| text(&answer, place)) {
                self.name = plain(name);
            }
        }
        Ok(Route::Pass)
    }
}
