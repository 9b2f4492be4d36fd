//! An MCP server of darf's own, with one tool.

use std::io;

use darf::Error;
use darf::effects::listed;
use serde_json::{Value, json};

use crate::pointer::text;
use crate::relay::message::NO_SUCH_METHOD;
use crate::relay::{self, Exchange, Message, Outbox, Proxy, Route};

/// The versions of the protocol that darf speaks, the newest first.
const VERSIONS: &str = "2025-11-25 2025-06-18 2025-03-26 2024-11-05";

/// A tool that may ask the person before it answers.
pub(super) trait Tool: Send + 'static {
    /// Its entry in `tools/list`.
    fn describe() -> Value;

    /// Sees each of the client's messages first.
    fn notice(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error>;

    fn call(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error>;

    /// Takes the client's response to a question.
    fn take_answer(&mut self, message: &Message<'_>, out: &mut Outbox);
}

struct Server<T>(T);

/// Serves `tool` on standard input and output.
pub(super) fn serve(tool: impl Tool) -> io::Result<()> {
    let mut exchange = Exchange::new(Server(tool));
    relay::each_line(io::stdin().lock(), |line| relay::write_client(&exchange.hear_client(line).0))
}

/// The result of a tool that says `text`.
pub(super) fn result(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

fn greeting(params: &Value) -> Value {
    let wanted = text(params, "/protocolVersion").filter(|wanted| listed(VERSIONS, wanted));
    json!({
        "protocolVersion": wanted.or(VERSIONS.split(' ').next()),
        "capabilities": { "tools": {} },
        "serverInfo": { "name": "darf", "version": env!("CARGO_PKG_VERSION") },
    })
}

impl<T: Tool> Proxy for Server<T> {
    fn client_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let Self(tool) = self;
        tool.notice(message, out)?;
        match (message.method.as_deref(), &message.id) {
            (Some("initialize"), Some(id)) => out.answer(id, greeting(&message.params()?)),
            (Some("tools/list"), Some(id)) => out.answer(id, json!({ "tools": [T::describe()] })),
            (Some("ping"), Some(id)) => out.answer(id, json!({})),
            (Some("tools/call"), Some(_)) => tool.call(message, out)?,
            (Some(method), Some(id)) => {
                out.fail(id, NO_SUCH_METHOD, &format!("there is no method `{method}`"))
            }
            (None, _) => tool.take_answer(message, out),
            (Some(_), None) => {}
        }
        Ok(Route::Kept)
    }

    fn peer_says(&mut self, _message: &Message<'_>, _out: &mut Outbox) -> Result<Route, Error> {
        Ok(Route::Kept)
    }
}
