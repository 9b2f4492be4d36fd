//! Answering a hook: which mode applies, and how much of a verdict the host is told.

use std::panic::{AssertUnwindSafe, catch_unwind};

use darf::{
    AskLoss, Decision, Engine, Error, Mode, Reply, Request, Session, Speaker, Step, Verdict,
};

use crate::{Happening, Host, Payload, opening, question, wrapping};

/// The flags of `darf hook`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HookOptions {
    /// The mode to judge in, in place of the host's.
    pub mode: Option<Mode>,
    /// Nobody is there to answer a prompt.
    pub unattended: bool,
    /// Verdicts are logged, and the host is told none.
    pub observe: bool,
    /// Shell calls are rewritten to run inside `darf run`.
    pub sandbox: bool,
    /// The event comes out of a confined agent, which could have made it up.
    pub relayed: bool,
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
        // A host without an event for the start has its session started by the first one.
        let starts = reply.mode.is_some()
            || payload.is_some_and(|it| matches!(it.happening, Happening::Start(_)));
        Reply { notices: Vec::from_iter(starts.then(|| OBSERVING.into())), ..Reply::default() }
    }
}

/// The host's answer to one payload. It is always well formed, since hosts take a broken hook for
/// consent.
pub fn answer(host: &dyn Host, engine: &Engine, options: HookOptions, json: &[u8]) -> String {
    match host.read(json) {
        Ok(payload) => answer_payload(host, engine, options, &payload),
        Err(error) => host.write(None, &options.disclose(None, Reply::failure(error))),
    }
}

/// As [`answer`], for a payload that has been read.
pub fn answer_payload(
    host: &dyn Host,
    engine: &Engine,
    options: HookOptions,
    payload: &Payload,
) -> String {
    let write = |reply| host.write(Some(payload), &options.disclose(Some(payload), reply));
    let options = HookOptions { mode: engine.config().mode.or(options.mode), ..options };
    let cause = match catch_unwind(AssertUnwindSafe(|| handle(host, engine, options, payload))) {
        Ok(Ok(reply)) => return write(reply),
        Ok(Err(error)) => error.to_string(),
        Err(_) => Error::Panic.to_string(),
    };
    let reply = match payload.happening {
        Happening::Call { .. } | Happening::Question(_) => Reply::failure(cause),
        _ => Reply { notices: vec![format!("Could not record this: {cause}")], ..Reply::default() },
    };
    write(reply)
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
    let mut session = opening::session_of(engine, payload)?;
    let is_subagent = session.id() != payload.session;
    if is_subagent
        && matches!(
            payload.happening,
            Happening::Start(_) | Happening::Stop { .. } | Happening::End
        )
    {
        return Ok(Reply::default());
    }
    if options.relayed && session.project().is_some_and(|project| project != payload.project) {
        return Err(Error::Event("the session belongs to a project outside the sandbox".into()));
    }
    if options.observe {
        session.mark_observed();
    }
    let mut reply = opening::open(host, engine, &mut session, options, payload)?;
    if options.sandbox {
        if !host.rewrites_commands() {
            return Err(Error::Event(format!("--sandbox does not work with {}", host.name())));
        }
        if payload.shell_input.is_some() {
            session.confine_commands();
        }
        let starts = matches!(payload.happening, Happening::Start(_));
        reply.context.extend(starts.then(|| wrapping::BRIEFING.into()));
    }
    if let Some(host_mode) = payload.mode {
        session.follow(host_mode, chosen_mode(options, host_mode), !options.unattended);
    } else if !host.has_modes() {
        session.keep_mode(options.mode, !options.unattended);
    }
    let decides = session.own_mode(options.mode).is_some();
    match &payload.happening {
        Happening::Start(_) | Happening::Other => {}
        Happening::Prompt(text, _) if is_subagent || options.relayed => {
            reply.append(session.hear(text, Speaker::Doubtful)?)
        }
        Happening::Prompt(text, speaker) => {
            payload.last_words.iter().try_for_each(|words| session.hear_agent(words))?;
            session.set_shows_prompts(host.shows_prompts());
            reply.append(session.hear(text, *speaker)?);
        }
        Happening::Report => reply.append(session.report()?),
        Happening::Call { requests, .. } if host.has_modes() => {
            let decision = session.call_all(requests);
            reply.decision =
                decision.filter(|decision| is_told(decision, &session, options, payload));
        }
        Happening::Call { requests, is_unknown } => {
            let agent = is_subagent.then_some(payload.session.as_str());
            reply.decision =
                judge_for_modeless(&mut session, requests, agent, decides || *is_unknown);
            if let (Some(decision), Some(way)) = (&mut reply.decision, host.way_to_ask())
                && question::pose(&session, &decision.reason).is_some()
            {
                decision.reason += &format!(" {way}");
            }
        }
        Happening::Offer { requests, grants_more } => {
            let is_answer = |decision: &Decision| match decision.verdict {
                Verdict::Allow => decides && !grants_more,
                Verdict::Ask => false,
                // Any other deny was cleared by an approval, or the call would not have come here.
                Verdict::Deny => decision.step == Step::DenyRule,
            };
            let asking =
                |request: &Request| Request { ask_loss: AskLoss::Never, ..request.clone() };
            let requests: Vec<_> = requests.iter().map(asking).collect();
            reply.decision = session.foresee(&requests).filter(is_answer);
        }
        Happening::Question(text) => reply.notices = Vec::from_iter(question::pose(&session, text)),
        Happening::Yes(text) => question::take_yes(&mut session, text)?,
        Happening::Result { ids, is_report } => {
            ids.iter().try_for_each(|id| session.ran(id))?;
            if *is_report {
                reply.append(session.report()?);
            }
        }
        Happening::Failure(id) => session.failed(id)?,
        Happening::Stop { text, scheduled } => {
            scheduled.iter().try_for_each(|prompt| session.mark_delegated(prompt))?;
            session.hear_agent(text)?;
        }
        Happening::End => session.end()?,
    }
    let is_denied = reply.decision.as_ref().is_some_and(|told| told.verdict == Verdict::Deny);
    if let Some(typed) = session.take_confined().filter(|_| !is_denied) {
        reply.command = Some(wrapping::wrap(engine, payload, &typed)?);
    }
    if !host.has_modes() && !is_subagent {
        add_mode_news(&mut session, &payload.happening, &mut reply)?;
    }
    Ok(reply)
}

/// Tells the agent of plan mode, at the events whose answers reach it.
fn add_mode_news(
    session: &mut Session<'_>,
    happening: &Happening,
    reply: &mut Reply,
) -> Result<(), Error> {
    let mut news = match happening {
        Happening::Start(_) | Happening::Prompt(..) => session.mode_news(true)?,
        Happening::Result { .. } => session.mode_news(false)?,
        _ => return Ok(()),
    };
    news.retain(|line| !reply.context.contains(line));
    reply.context.append(&mut news);
    Ok(())
}

/// The verdict for a host without modes. Unless darf `decides`, the ordinary prompts are the host's.
fn judge_for_modeless(
    session: &mut Session<'_>,
    requests: &[Request],
    agent: Option<&str>,
    decides: bool,
) -> Option<Decision> {
    let fit = |request: &Request| {
        let ask_loss = match request.ask_loss {
            AskLoss::Always if session.shows_prompts() => AskLoss::Never,
            AskLoss::Always if !decides => AskLoss::WhenForced,
            loss => loss,
        };
        let agent = agent.map(str::to_owned).or_else(|| request.agent.clone());
        Request { ask_loss, agent, ..request.clone() }
    };
    let requests: Vec<_> = requests.iter().map(fit).collect();
    let decision = session.call_all(&requests)?;
    (decides || (decision.verdict, decision.step) != (Verdict::Ask, Step::Prompt))
        .then_some(decision)
}

/// The mode that the flag puts in the place of the host's. `plan` and `dontAsk` always win.
pub fn chosen_mode(options: HookOptions, host_mode: Mode) -> Option<Mode> {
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
