//! Starting the session that a payload belongs to, whichever event darf hears of first.

use std::time::Duration;

use darf::{Engine, Error, Listing, Reply, Session, Start};

use crate::hook::chosen_mode;
use crate::{Happening, HookOptions, Host, Payload, Source};

const FORK_WINDOW: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// How deep subagents may be nested.
const GENERATIONS: usize = 16;

/// The session that keeps the payload's state. A subagent with an id of its own is judged in the
/// person's session, with its boundaries and counters.
pub(crate) fn session_of<'e>(engine: &'e Engine, payload: &Payload) -> Result<Session<'e>, Error> {
    let mut session = engine.session(&payload.session)?;
    if let Some(parent) = payload.parent.as_ref().filter(|parent| **parent != payload.session) {
        session.set_parent(parent)?;
    }
    for _ in 0..GENERATIONS {
        let Some(parent) = session.parent().map(str::to_owned) else { return Ok(session) };
        drop(session);
        session = engine.session(&parent)?;
    }
    Err(Error::Event(format!("subagents are nested more than {GENERATIONS} deep")))
}

/// Makes sure that the session is started, and returns what there is to tell about that.
pub(crate) fn open(
    host: &dyn Host,
    engine: &Engine,
    session: &mut Session<'_>,
    options: HookOptions,
    payload: &Payload,
) -> Result<Reply, Error> {
    let source = match payload.happening {
        Happening::Start(source) => Some(source),
        _ => None,
    };
    let is_new = !session.is_started();
    match source {
        None if !is_new => return Ok(Reply::default()),
        Some(Source::Compact) if !is_new => return Ok(session.reminder()),
        _ => {}
    }

    let has_past = is_new && !matches!(source, Some(Source::Fresh | Source::Clear));
    let transcript = payload.transcript.as_deref().filter(|_| has_past);
    let mut history =
        transcript.map(|path| host.history(path, &payload.session)).unwrap_or_default();
    if options.relayed {
        history.messages.iter_mut().for_each(|(_, speaker)| *speaker = darf::Speaker::Doubtful);
    }
    let inherit = match (source, history.forked_from) {
        (_, Some(parent)) => vec![parent],
        (Some(Source::Clear), None) if is_new => cleared(neighbours(engine, payload)?),
        (Some(Source::Fork), None) if is_new => possible_parents(neighbours(engine, payload)?),
        _ => Vec::new(),
    };
    let host_mode = payload.mode.unwrap_or_default();
    let chosen = if host.has_modes() {
        chosen_mode(options, host_mode)
    } else {
        session.own_mode(options.mode)
    };
    let mode = Some(chosen.unwrap_or(host_mode));
    let start =
        Start { mode, inherit, interactive: !options.unattended, ..Start::new(&payload.project) };
    session.start_after(&start, history.messages)
}

/// The other sessions in the same project, the most recently active first.
fn neighbours(engine: &Engine, payload: &Payload) -> Result<Vec<Listing>, Error> {
    let mut sessions = engine.sessions()?;
    sessions.retain(|other| other.project == payload.project && other.id != payload.session);
    Ok(sessions)
}

/// A cleared session ends just before its successor starts, while others may be busy.
fn cleared(sessions: Vec<Listing>) -> Vec<String> {
    let just_ended = |other: &&Listing| {
        other.ended && other.active.elapsed().is_ok_and(|age| age < darf::limits::DECISION)
    };
    let ended = sessions.iter().find(just_ended);
    ended.or(sessions.first()).map(|other| other.id.clone()).into_iter().collect()
}

/// A fork's payload names no parent, and its transcript is not written yet. A boundary too many is
/// shown and can be lifted; one too few is lost unseen.
fn possible_parents(sessions: Vec<Listing>) -> Vec<String> {
    let Some(latest) = sessions.first().map(|session| session.active) else { return Vec::new() };
    let recent = sessions.into_iter().filter(|other| other.active + FORK_WINDOW >= latest);
    recent.map(|other| other.id).collect()
}
