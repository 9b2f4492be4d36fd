//! The Agent Client Protocol, version 1: a proxy between an editor and an agent. It sees only the
//! calls that the agent chooses to ask about.

mod modes;
mod thread;
mod tool_call;

use std::collections::BTreeMap;
use std::io;
use std::process::Command;

use darf::{Decision, Engine, Error, Mode, Start, Verdict};
use serde_json::{Value, json};
use thread::{Thread, session_id};

use crate::pointer::{items, text};
use crate::relay::message::{INTERNAL, response};
use crate::relay::{self, Message, Outbox, Route};
use crate::{action, wording};

/// How sessions start.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The mode, as a flag gives it.
    pub mode: Option<Mode>,
    /// `bypassPermissions` may be entered later.
    pub bypass_available: bool,
    /// Why `bypassPermissions` may not be used at all, whatever the settings say.
    pub bypass_refusal: Option<&'static str>,
}

/// Stands in front of `agent`, and returns whether it ended well.
pub fn proxy(engine: Engine, setting: Setting, agent: &mut Command) -> io::Result<bool> {
    let (threads, awaited, asked) = Default::default();
    relay::run(Proxy { engine, setting, threads, awaited, asked }, agent)
}

/// A request of the editor's whose response darf changes.
enum Awaited {
    /// It opens a session, with these parameters.
    Opening(Value),
    /// It sets an option of this session.
    Options(String),
}

/// A permission request that waits for the person.
struct Question {
    thread: String,
    /// The ids of its calls. It has none if it asks to leave plan mode.
    parts: Vec<String>,
    /// The options that mean yes.
    yes: Vec<Value>,
}

struct Proxy {
    engine: Engine,
    setting: Setting,
    threads: BTreeMap<String, Thread>,
    awaited: BTreeMap<String, Awaited>,
    asked: BTreeMap<String, Question>,
}

fn thread_of<'t>(
    threads: &'t mut BTreeMap<String, Thread>,
    params: &Value,
) -> Result<&'t mut Thread, Error> {
    let id = action::text(params, "sessionId")?;
    threads.get_mut(id).ok_or_else(|| Error::Event(format!("no session has the id `{id}`")))
}

/// The ids of a request's options whose kind starts with `kind`. Ids differ between agents.
fn options_of<'p>(params: &'p Value, kind: &str) -> impl Iterator<Item = &'p Value> {
    let is_of_kind =
        move |option: &&Value| text(option, "/kind").is_some_and(|it| it.starts_with(kind));
    items(params, "/options").filter(is_of_kind).filter_map(|option| option.get("optionId"))
}

fn outcome(option: Option<&Value>) -> Value {
    match option {
        Some(id) => json!({ "outcome": { "outcome": "selected", "optionId": id } }),
        None => json!({ "outcome": { "outcome": "cancelled" } }),
    }
}

/// A permission request without "always", after which the agent would stop asking, unless that is
/// its only yes.
fn without_always(mut request: Value) -> Value {
    if let Some(options) = request.pointer_mut("/params/options").and_then(Value::as_array_mut)
        && options.iter().any(|option| text(option, "/kind") == Some("allow_once"))
    {
        options.retain(|option| text(option, "/kind") != Some("allow_always"));
    }
    request
}

/// A permission request with darf's reason.
fn with_reason(mut request: Value, decision: &Decision) -> Value {
    // New content replaces what the editor shows, so the reason joins only what the request has.
    if let Some(content) =
        request.pointer_mut("/params/toolCall/content").and_then(Value::as_array_mut)
    {
        content.push(json!({ "type": "content", "content": { "type": "text", "text": wording::reason(decision) } }));
    }
    request
}

impl Proxy {
    fn open(&mut self, params: &Value, mut answer: Value, out: &mut Outbox) -> Result<(), Error> {
        let earlier = text(params, "/sessionId");
        let id = text(&answer, "/result/sessionId").or(earlier).unwrap_or_default().to_owned();
        let mut session = self.engine.session(&session_id(&id))?;
        let Setting { mode, bypass_available, bypass_refusal } = self.setting;
        let start = Start {
            mode: session.own_mode(mode),
            bypass_available,
            inherit: earlier.filter(|earlier| *earlier != id).map(session_id).into_iter().collect(),
            ..Start::new(action::text(params, "cwd")?)
        };
        let mut reply = session.start(&start)?;
        if let Some(refusal) = bypass_refusal.filter(|_| session.mode() == Mode::BypassPermissions)
        {
            reply = session.start(&Start { mode: Some(Mode::Default), ..start })?;
            reply.notices.push(refusal.into());
        }
        let mut thread = Thread::new(&id, session.mode());
        if let Some(result) = answer.get_mut("result") {
            let mut fields = result.as_object().cloned().unwrap_or_default();
            fields.insert("modes".into(), modes::state(thread.shown));
            *result = fields.into();
            thread.replace_options(result);
        }
        out.tell_client(&answer);
        thread.show(&reply.notices, out);
        self.threads.insert(id, thread);
        Ok(())
    }

    fn prompt(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let params = message.params()?;
        let context = thread_of(&mut self.threads, &params)?.hear(&self.engine, &params, out)?;
        if context.is_empty() {
            return Ok(Route::Pass);
        }
        let mut request = message.whole()?;
        if let Some(blocks) = request.pointer_mut("/params/prompt").and_then(Value::as_array_mut) {
            blocks.push(
                json!({ "type": "text", "text": format!("\n\n{}", wording::lines(&context)) }),
            );
        }
        out.tell_peer(&request);
        Ok(Route::Kept)
    }

    /// Switches to the mode that a field of a request names, and answers the request.
    fn switch(
        &mut self,
        message: &Message<'_>,
        field: &str,
        out: &mut Outbox,
    ) -> Result<Route, Error> {
        let params = message.params()?;
        let mode = action::text(&params, field)?
            .parse()
            .map_err(|cause| Error::Event(format!("{cause}")))?;
        if let Some(refusal) =
            self.setting.bypass_refusal.filter(|_| mode == Mode::BypassPermissions)
        {
            return Err(Error::Event(refusal.into()));
        }
        let thread = thread_of(&mut self.threads, &params)?;
        let reply = thread.session(&self.engine)?.choose(mode)?;
        thread.show_mode(mode, out);
        thread.show(&reply.notices, out);
        let options = modes::options(mode, thread.options.as_deref().unwrap_or_default());
        out.answer(
            message.id(),
            if field == "value" { json!({ "configOptions": options }) } else { json!({}) },
        );
        Ok(Route::Kept)
    }

    fn permission(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let params = message.params()?;
        let thread = thread_of(&mut self.threads, &params)?;
        let call = params.get("toolCall").unwrap_or(&Value::Null);
        let question = |thread: &Thread, parts| {
            let yes = options_of(&params, "allow").cloned().collect();
            Question { thread: thread.id.clone(), parts, yes }
        };
        if text(call, "/kind") == Some("switch_mode") {
            self.asked.insert(message.id().to_string(), question(thread, Vec::new()));
            out.tell_client(&without_always(message.whole()?));
            return Ok(Route::Kept);
        }
        let (decision, parts) = thread.judge(&self.engine, call, out)?;
        let once = options_of(&params, "allow_once").next();
        match decision.verdict {
            Verdict::Allow if once.is_some() => {
                out.tell_peer(&response(message.id(), outcome(once)))
            }
            Verdict::Deny => {
                out.tell_peer(&response(
                    message.id(),
                    outcome(options_of(&params, "reject_once").next()),
                ));
                thread.show(std::slice::from_ref(&decision.reason), out);
                thread.untold.push(format!("An earlier call was rejected. {}", decision.reason));
            }
            _ => {
                self.asked.insert(message.id().to_string(), question(thread, parts));
                out.tell_client(&with_reason(without_always(message.whole()?), &decision));
            }
        }
        Ok(Route::Kept)
    }

    fn take_answer(
        &mut self,
        question: &Question,
        answer: &Value,
        out: &mut Outbox,
    ) -> Result<(), Error> {
        let is_yes =
            answer.pointer("/result/outcome/optionId").is_some_and(|id| question.yes.contains(id));
        let Some(thread) = self.threads.get_mut(&question.thread).filter(|_| is_yes) else {
            return Ok(());
        };
        let mut session = thread.session(&self.engine)?;
        if question.parts.is_empty() && session.mode() == Mode::Plan {
            session.choose(Mode::Default)?;
            thread.show_mode(Mode::Default, out);
        }
        question.parts.iter().try_for_each(|part| session.ran(part))
    }

    fn update(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let params = message.params()?;
        let update = params.get("update").unwrap_or(&Value::Null);
        match text(update, "/sessionUpdate") {
            Some("current_mode_update") => return Ok(Route::Kept),
            Some("config_option_update") => {
                let thread = thread_of(&mut self.threads, &params)?;
                pass_with_options(thread, message, "/params/update", out)?;
                return Ok(Route::Kept);
            }
            _ => thread_of(&mut self.threads, &params)?.follow(update),
        }
        Ok(Route::Pass)
    }
}

fn pass_with_options(
    thread: &mut Thread,
    message: &Message<'_>,
    holder: &str,
    out: &mut Outbox,
) -> Result<(), Error> {
    let mut whole = message.whole()?;
    if let Some(holder) = whole.pointer_mut(holder) {
        thread.replace_options(holder);
    }
    out.tell_client(&whole);
    Ok(())
}

impl relay::Proxy for Proxy {
    fn client_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        let id = message.id().to_string();
        match message.method.as_deref() {
            Some("session/new" | "session/load" | "session/resume" | "session/fork") => {
                self.awaited.insert(id, Awaited::Opening(message.params()?));
            }
            Some("session/prompt") => return self.prompt(message, out),
            Some("session/set_mode") => return self.switch(message, "modeId", out),
            Some("session/set_config_option") => {
                let params = message.params()?;
                if text(&params, "/configId") == Some(modes::OPTION) {
                    return self.switch(message, "value", out);
                }
                self.awaited
                    .insert(id, Awaited::Options(action::text(&params, "sessionId")?.into()));
            }
            None => {
                if let Some(question) = self.asked.remove(&id) {
                    // The answer must reach the agent even if it cannot be remembered.
                    let _ = message
                        .whole()
                        .and_then(|answer| self.take_answer(&question, &answer, out));
                }
            }
            _ => {}
        }
        Ok(Route::Pass)
    }

    fn peer_says(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<Route, Error> {
        match (
            message.method.as_deref(),
            message.answered().and_then(|id| self.awaited.remove(&id)),
        ) {
            (Some("session/update"), _) => return self.update(message, out),
            (Some("session/request_permission"), _) => return self.permission(message, out),
            (_, Some(Awaited::Opening(params))) => {
                let answer = message.whole()?;
                if answer.get("result").is_none() {
                    return Ok(Route::Pass);
                }
                if let Err(error) = self.open(&params, answer, out) {
                    out.fail(message.id(), INTERNAL, &error.to_string());
                }
            }
            (_, Some(Awaited::Options(id))) => {
                let Some(thread) = self.threads.get_mut(&id) else { return Ok(Route::Pass) };
                pass_with_options(thread, message, "/result", out)?;
            }
            _ => return Ok(Route::Pass),
        }
        Ok(Route::Kept)
    }
}
