//! The page's markup. Every text that an agent could have written goes through [`Inert`].

use std::fmt::{self, Display, Write};

use darf_tune::Time;
use serde_json::Value;

use super::Visitor;
use crate::http::Response;
use crate::store::{PAGE_ROWS, Record, Waiting, now};

const STYLE: &str = include_str!("style.css");

/// Text that is shown as it is. What would be invisible, or would reorder its neighbours, is spelt out.
struct Inert<'a>(&'a str);

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            '\n' | '\t' | '\\' => f.write_char(c),
            _ => write!(f, "{}", c.escape_debug()),
        })
    }
}

fn date(milliseconds: i64) -> Time {
    Time(milliseconds.unsigned_abs())
}

fn document(status: u16, head: &str, body: &str) -> Response {
    let html = format!(
        "<!doctype html><html lang=en><meta charset=utf-8><title>darf</title>\
         <meta name=viewport content='width=device-width'>{head}<style>{STYLE}</style>{body}</html>"
    );
    Response::new(status, "text/html", html)
}

fn proof(visitor: &Visitor) -> String {
    format!("<input type=hidden name=proof value={}>", visitor.proof())
}

fn signed_in(visitor: &Visitor, head: &str, main: &str) -> Response {
    let (name, proof) = (Inert(&visitor.name), proof(visitor));
    let body = format!(
        "<nav><b>darf</b><a href=./>Waiting</a><a href=audit>Audit trail</a>\
         <form method=post action=sign-out>{proof}{name} <button>Sign out</button></form></nav>\
         <main>{main}</main>"
    );
    document(200, head, &body)
}

pub(super) fn notice(status: u16, text: &str) -> Response {
    document(status, "", &format!("<main><p role=alert>{text}</p><a href=./>Back</a></main>"))
}

pub(super) fn sign_in(problem: &str) -> Response {
    let body = format!(
        "<main><h1>darf</h1><p role=alert>{problem}</p><form method=post action=sign-in>\
         <label>Approver's token <input type=password name=token required autofocus></label> \
         <button>Sign in</button></form></main>"
    );
    document(401, "", &body)
}

/// Only an empty list reloads itself, so that nothing moves under a pointer that is about to click.
pub(super) fn waiting(visitor: &Visitor, waiting: &[Waiting]) -> Response {
    if waiting.is_empty() {
        return signed_in(visitor, "<meta http-equiv=refresh content=3>", "<h1>Nothing waits</h1>");
    }
    let cards: String = waiting.iter().map(|one| card(visitor, one)).collect();
    signed_in(visitor, "", &format!("<h1>Waiting for an answer</h1>{cards}"))
}

fn card(visitor: &Visitor, waiting: &Waiting) -> String {
    let Waiting { id, agent, expires, petition } = waiting;
    let field = |name: &str, value: &Value| {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        format!("<dt>{}<dd><pre>{}</pre>", Inert(name), Inert(&text))
    };
    let input: String = match &petition.call.input {
        Value::Object(fields) => fields.iter().map(|(name, value)| field(name, value)).collect(),
        other => field("input", other),
    };
    let effects: String = petition.effects.iter().map(|e| format!("<li>{}", Inert(e))).collect();
    format!(
        "<article><h2>{tool}</h2><dl>{input}</dl><dl><dt>Effects<dd><ul>{effects}</ul>\
         <dt>Why it asks<dd>{reason}<dt>From<dd>{agent}, session {session}, in {cwd}\
         <dt>Expires<dd>{expires}, in {seconds} s</dl>\
         <form method=post action=answer>{proof}<input type=hidden name=id value='{id}'>\
         <button name=choice value=deny>Deny</button> \
         <button name=choice value=approve>Approve once</button></form></article>",
        tool = Inert(&petition.call.tool),
        reason = Inert(&petition.reason),
        agent = Inert(agent),
        session = Inert(&petition.session),
        cwd = Inert(&petition.cwd.to_string_lossy()),
        expires = date(*expires),
        seconds = (expires - now()) / 1000,
        proof = proof(visitor),
        id = Inert(id),
    )
}

pub(super) fn audit(visitor: &Visitor, query: &str, records: &[Record]) -> Response {
    let row = |Record { time, agent, session, entry, .. }: &Record| {
        let [agent, session, outcome, subject, reason] =
            [agent, session, &entry.outcome, &entry.subject, &entry.reason].map(|text| Inert(text));
        format!(
            "<tr><td>{}<td>{agent}<br>{session}<td class='{outcome}'>{outcome}\
             <td><code>{subject}</code><br>{reason}",
            date(*time)
        )
    };
    let (query, rows) = (Inert(query), records.iter().map(row).collect::<String>());
    let older = records.get(PAGE_ROWS - 1).map(|last| {
        format!(
            "<form><input type=hidden name=q value='{query}'>\
             <button name=before value={}>Older</button></form>",
            last.id
        )
    });
    let main = format!(
        "<h1>Audit trail</h1><form role=search><input type=search name=q value='{query}' \
         aria-label='Text to find' placeholder='Command, agent, session or verdict'> \
         <button>Search</button></form><table><tr><th>Time<th>Agent, session<th>Outcome\
         <th>Call, reason{rows}</table>{}",
        older.unwrap_or_default()
    );
    signed_in(visitor, "", &main)
}
