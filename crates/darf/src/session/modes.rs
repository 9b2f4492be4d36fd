//! Switching a session's mode.

use darf_policy::Policy;

use super::Session;
use super::state::Opening;
use crate::{Error, Mode, Reply};

/// What is said wherever `bypassPermissions` is chosen.
pub const BYPASS_WARNING: &str = "bypassPermissions is for isolated machines. It is no defence against prompt \
                      injection.";
const PLANNING: &str = "Plan mode is on: research and propose a plan, and change nothing until the \
                        person approves it.";
const PLANNED: &str = "Plan mode has ended.";

/// What the person and the agent are told when the mode goes from `old` to `new`.
pub(super) fn announcement(old: Option<Mode>, new: Mode) -> Reply {
    let mut reply = Reply { mode: Some(new), ..Reply::default() };
    if old != Some(new) {
        reply.notices.extend((new == Mode::BypassPermissions).then(|| BYPASS_WARNING.into()));
        reply.context.extend((new == Mode::Plan).then(|| PLANNING.into()));
        reply.context.extend((old == Some(Mode::Plan)).then(|| PLANNED.into()));
    }
    reply
}

impl Session<'_> {
    /// The settings in force in this session.
    pub fn policy(&self) -> Result<Policy, Error> {
        let (engine, Opening { project, settings, trusted, .. }) = (self.engine, self.opening()?);
        let trusted = engine.projects()?.trusted(trusted.as_deref());
        Ok(engine.load_policy(project, settings.as_deref(), trusted, &*engine.facts()))
    }

    /// Enters `mode` if it is available. The reply gives the mode that the session is then in.
    pub fn switch(&mut self, mode: Mode) -> Result<Reply, Error> {
        let situation = self.opening()?.situation;
        if let Some(refusal) = self.policy()?.refusal(mode, &situation) {
            let mode = Some(situation.mode);
            return Ok(Reply { mode, notices: vec![refusal], ..Reply::default() });
        }
        if let Some(opening) = &mut self.state.opening {
            opening.situation.mode = mode;
        }
        self.store()?;
        Ok(announcement(Some(situation.mode), mode))
    }

    /// Takes the person's answer to a plan: the mode to go on in, or none to go on planning.
    pub fn answer_plan(&mut self, next: Option<Mode>) -> Result<Reply, Error> {
        match next {
            _ if self.mode() != Mode::Plan => Err(Error::Event("no plan is being made".into())),
            Some(Mode::Plan | Mode::DontAsk) => Err(Error::Event(
                "a plan is approved into auto, acceptEdits, default or bypassPermissions".into(),
            )),
            Some(mode) => self.switch(mode),
            None => Ok(announcement(Some(Mode::Plan), Mode::Plan)),
        }
    }

    /// Takes over the mode of a host that keeps its own, or the one `chosen` in its place. It is
    /// stored with the next event.
    pub fn follow(&mut self, host_mode: Mode, chosen: Option<Mode>, interactive: bool) {
        self.state.hosting.follows_host = true;
        self.adopt(host_mode, chosen, interactive);
    }

    pub(super) fn adopt(&mut self, host_mode: Mode, chosen: Option<Mode>, interactive: bool) {
        self.host_mode = Some(host_mode);
        if let Some(opening) = &mut self.state.opening {
            let situation = &mut opening.situation;
            situation.mode = chosen.unwrap_or(host_mode);
            situation.interactive = interactive;
            situation.bypass_available |=
                [host_mode, situation.mode].contains(&Mode::BypassPermissions);
        }
    }

    /// Leaves a mode that the settings have taken away.
    pub(super) fn settle_mode(&mut self, policy: &Policy) {
        let Some(opening) = &mut self.state.opening else { return };
        let situation = opening.situation;
        let mut wishes = std::iter::once(situation.mode).chain(self.host_mode);
        let available = wishes.find(|mode| policy.refusal(*mode, &situation).is_none());
        opening.situation.mode = available.unwrap_or_default();
    }
}
