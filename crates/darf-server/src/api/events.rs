//! `POST /v1/events`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use darf::Event;
use darf::remote::{BODY_BYTES, Submission};
use darf::review::Memory;
use darf::review::briefing::Mask;
use serde_json::Value;

use super::{check_session_id, parse, retry_key};
use crate::http::{Answer, Request, Response};
use crate::service::Service;
use crate::store::{Change, Entry, SessionKey};
use crate::{Error, Store};

/// How long an event starts over while other replicas keep changing its session.
const CONTENTION: Duration = Duration::from_secs(1);

/// A session's notes in the database.
struct Notes<'a> {
    store: &'a Store,
    session: SessionKey<'a>,
    /// Why a lookup failed. What was not recalled might have been a hazard.
    fault: OnceLock<Error>,
}

impl Memory for Notes<'_> {
    fn recall(&self, key: &str) -> Option<Value> {
        self.store.note(self.session, key).map_err(|error| self.fault.set(error)).ok()?
    }
}

pub(crate) fn take(service: &Service, owner: &str, request: &mut Request<'_>) -> Answer {
    let body = request.body(BODY_BYTES)?;
    let submission: Submission = parse(&body)?;
    let session = SessionKey { owner, id: &submission.message.session };
    check_session_id(session.id)?;
    let retry_key = retry_key(owner, request, &body);

    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(session) as usize;
    let _turn = service.turns.get(hash % service.turns.len()).map(|turn| turn.lock());
    let begun = Instant::now();
    while begun.elapsed() < CONTENTION {
        if let Some(reply) = attempt(service, session, &submission, retry_key.as_deref())? {
            return Ok(Response::new(200, "application/json", reply));
        }
    }
    Err(Response::error(429, "other events keep changing the session"))
}

/// The reply once the event is stored, or `None` if it must be decided again.
fn attempt(
    service: &Service,
    session: SessionKey<'_>,
    submission: &Submission,
    retry_key: Option<&str>,
) -> Result<Option<String>, Response> {
    let (store, begun) = (&service.store, Instant::now());
    if let Some(reply) = retry_key.map(|key| store.earlier_reply(key)).transpose()?.flatten() {
        return Ok(Some(reply));
    }
    let read = store.session(session)?;
    let notes = Notes { store, session, fault: OnceLock::new() };
    let handled = service.hosting.handle(submission, read.state.as_deref(), &notes);
    if let Some(fault) = notes.fault.into_inner() {
        return Err(fault.into());
    }
    let handled = handled.map_err(|cause| Response::error(422, &cause.to_string()))?;
    let change = Change {
        state: &handled.state,
        notes: &handled.notes,
        entry: Entry::of_event(name(&submission.message.event), &handled.audit),
        retry: retry_key.map(|key| (key, Mask::default().json(&handled.reply).to_string())),
    };
    if !store.commit(session, &read, &change)? {
        return Ok(None);
    }
    service.metrics.count_event(change.entry.outcome, begun.elapsed());
    Ok(Some(handled.reply.to_string()))
}

fn name(event: &Event) -> &'static str {
    match event {
        Event::Start(_) => "start",
        Event::User { .. } => "user",
        Event::Mode { .. } | Event::Plan { .. } => "mode",
        Event::Result { .. } => "result",
        Event::End => "end",
        _ => "other",
    }
}
