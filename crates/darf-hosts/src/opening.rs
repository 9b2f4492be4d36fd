//! Starting the session that a payload belongs to, whichever event darf hears of first.

use darf::{Engine, Error, Reply, Session, Start};

use crate::hook::chosen_mode;
use crate::{Happening, HookOptions, Host, Payload, Source};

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
    let history = transcript.map(|path| host.history(path, &payload.session)).unwrap_or_default();
    let inherit = match source {
        Some(Source::Clear) if is_new => predecessor(engine, payload, true)?,
        // A fork's transcript may not be written yet. The boundaries of the session that was last
        // in use are the likeliest, and the person is shown them.
        Some(Source::Resume) if is_new && history.messages.is_empty() => {
            history.forked_from.or(predecessor(engine, payload, false)?)
        }
        _ => history.forked_from,
    };
    let host_mode = payload.mode.unwrap_or_default();
    let mode = Some(chosen_mode(options, host_mode).unwrap_or(host_mode));
    let start =
        Start { mode, inherit, interactive: !options.unattended, ..Start::new(&payload.project) };
    session.start_after(&start, history.messages)
}

/// The session in the same project that this one most likely follows.
fn predecessor(engine: &Engine, payload: &Payload, cleared: bool) -> Result<Option<String>, Error> {
    let mut sessions = engine.sessions()?;
    sessions.retain(|other| other.project == payload.project && other.id != payload.session);
    // A cleared session ends just before its successor starts, while others may be busy.
    let just_ended = |other: &darf::Listing| {
        other.ended && other.active.elapsed().is_ok_and(|age| age < darf::limits::DECISION)
    };
    let ended = sessions.iter().find(|other| cleared && just_ended(other));
    Ok(ended.or(sessions.first()).map(|other| other.id.clone()))
}
