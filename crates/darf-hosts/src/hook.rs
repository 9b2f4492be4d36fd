//! Answering a hook: which mode applies, and how much of a verdict the host is told.

use std::panic::{AssertUnwindSafe, catch_unwind};

use darf::{Decision, Engine, Error, Mode, Reply, Session, Step, Verdict};

use crate::{Happening, Host, Payload, opening};

/// The flags of `darf hook`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HookOptions {
    /// The mode to judge in, in place of the host's.
    pub mode: Option<Mode>,
    /// Nobody is there to answer a prompt.
    pub unattended: bool,
    /// Verdicts are logged, and the host is told none.
    pub observe: bool,
}

const OBSERVING: &str = "Observing only: nothing is enforced in this session, boundaries included. \
                         `darf log` shows what would have been decided.";

impl HookOptions {
    /// What the host is told of `reply`. An observer tells it nothing, failures included, but
    /// that it is one.
    pub fn disclose(self, payload: Option<&Payload>, reply: Reply) -> Reply {
        if !self.observe {
            return reply;
        }
        let starts = payload.is_some_and(|it| matches!(it.happening, Happening::Start(_)));
        Reply { notices: Vec::from_iter(starts.then(|| OBSERVING.into())), ..Reply::default() }
    }
}

/// The host's answer to one payload. It is always well formed, since hosts take a broken hook for
/// consent.
pub fn answer(host: &dyn Host, engine: &Engine, options: HookOptions, json: &[u8]) -> String {
    let write = |payload, reply| host.write(payload, &options.disclose(payload, reply));
    let payload = match host.read(json) {
        Ok(payload) => payload,
        Err(error) => return write(None, Reply::failure(error)),
    };
    let options = HookOptions { mode: engine.config().mode.or(options.mode), ..options };
    let cause = match catch_unwind(AssertUnwindSafe(|| handle(host, engine, options, &payload))) {
        Ok(Ok(reply)) => return write(Some(&payload), reply),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it failed inside, which is a fault in darf".to_owned(),
    };
    let reply = match payload.happening {
        Happening::Call(_) => Reply::failure(cause),
        _ => Reply { notices: vec![format!("Could not record this: {cause}")], ..Reply::default() },
    };
    write(Some(&payload), reply)
}

fn handle(
    host: &dyn Host,
    engine: &Engine,
    options: HookOptions,
    payload: &Payload,
) -> Result<Reply, Error> {
    if matches!(payload.happening, Happening::Other) {
        return Ok(Reply::default());
    }
    let mut session = engine.session(&payload.session)?;
    if options.observe {
        session.mark_observed();
    }
    let mut reply = opening::open(host, engine, &mut session, options, payload)?;
    if let Some(host_mode) = payload.mode {
        session.follow(host_mode, chosen_mode(options, host_mode), !options.unattended);
    }
    match &payload.happening {
        Happening::Start(_) | Happening::Other => {}
        Happening::Prompt(text, speaker) => reply.append(session.hear(text, *speaker)?),
        Happening::Report => reply.append(session.report()?),
        Happening::Call(request) => {
            let decision = session.call(request);
            reply.decision = is_told(&decision, &session, options, payload).then_some(decision);
        }
        Happening::Result { id, is_report } => {
            session.ran(id)?;
            if *is_report {
                reply.append(session.report()?);
            }
        }
        Happening::Stop { text, scheduled } => {
            scheduled.iter().try_for_each(|prompt| session.mark_delegated(prompt))?;
            session.hear_agent(text)?;
        }
        Happening::End => session.end()?,
    }
    Ok(reply)
}

/// The mode that the flag puts in the place of the host's. `plan` and `dontAsk` always win.
pub(crate) fn chosen_mode(options: HookOptions, host_mode: Mode) -> Option<Mode> {
    options.mode.filter(|_| !matches!(host_mode, Mode::Plan | Mode::DontAsk))
}

/// Whether the host hears this verdict. Silence leaves the call to the host's own prompt or review.
fn is_told(
    decision: &Decision,
    session: &Session<'_>,
    options: HookOptions,
    payload: &Payload,
) -> bool {
    let host_mode = payload.mode.unwrap_or_default();
    let host_reviews = host_mode == Mode::Auto;
    let replaces_prompts = chosen_mode(options, host_mode) == Some(session.mode());
    match (decision.verdict, decision.step) {
        (Verdict::Deny, _) => true,
        (Verdict::Ask, Step::Review) => replaces_prompts && !host_reviews,
        (Verdict::Ask, Step::Prompt) => replaces_prompts,
        (Verdict::Ask, _) => true,
        (Verdict::Allow, Step::AllowRule | Step::Mode) => replaces_prompts || !host_reviews,
        (Verdict::Allow, _) => replaces_prompts,
    }
}
