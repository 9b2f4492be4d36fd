//! Sessions on a review server, which keeps their state and has none of the agent's disk.

use std::path::Path;
use std::sync::Arc;

use darf_effects::{Analysis, MemoryFacts};
use darf_policy::{Case, Problem, Referral, Ruling};
use darf_review::{Memory, Note, review};
use serde_json::{Value, json};

use super::call::{Judgement, rule};
use super::{Session, State};
use crate::remote::{Evidence, Handover, Recorded, Submission};
use crate::store::notes::Notes;
use crate::{AuditEntry, Engine, Error, Event, Message, Request, Verdict};

/// Where the organisation's settings are said to be, in the reason that names one of its rules.
pub(crate) const SETTINGS_PATH: &str = "/review-server/settings.json";

/// The home folder of a client that names none.
const UNKNOWN_HOME: &str = "/home/unknown";

/// Answers events by an organisation's settings, and does no I/O.
#[derive(Debug)]
pub struct ServerEngine {
    /// A disk that holds nothing but the settings.
    settings: Arc<MemoryFacts>,
}

/// What stands in for the disk in the engine of one event.
#[derive(Debug)]
pub(crate) struct Hosted {
    pub settings: Arc<MemoryFacts>,
    pub facts: Recorded,
}

/// The answer to an event, and what must be stored before it is given.
#[derive(Debug)]
pub struct Handled {
    /// The answer, as JSON.
    pub reply: Value,
    /// The session's state, for the next event. It is empty if the client keeps the session.
    pub state: String,
    /// The notes to keep.
    pub notes: Vec<Note>,
    /// What the audit trail should show.
    pub audit: Vec<AuditEntry>,
}

impl ServerEngine {
    /// Takes the text of a settings file, which counts as managed settings. It fails on any slip.
    pub fn new(settings: &str) -> Result<Self, Vec<Problem>> {
        let served =
            Self { settings: Arc::new(MemoryFacts::default().with_file(SETTINGS_PATH, settings)) };
        let engine = served.engine(&Evidence::default());
        let policy = engine.grounds(Path::new(UNKNOWN_HOME), None, &Recorded::default()).policy;
        if policy.problems().is_empty() { Ok(served) } else { Err(policy.problems().to_vec()) }
    }

    fn engine(&self, evidence: &Evidence) -> Engine {
        let home = evidence.home.as_deref().unwrap_or(Path::new(UNKNOWN_HOME));
        Engine::hosted(
            home,
            Hosted { settings: self.settings.clone(), facts: evidence.facts.clone() },
        )
    }

    /// Answers an event of the session whose last state and whose notes are given.
    pub fn handle(
        &self,
        submission: &Submission,
        state: Option<&str>,
        notes: &(dyn Memory + Sync),
    ) -> Result<Handled, Error> {
        let Submission { message: Message { session: id, event }, evidence } = submission;
        evidence.analysis.as_ref().map_or(Ok(()), check_links)?;
        let (state, memory) = match (&evidence.handover, state) {
            (Some(handover), _) => (handover.state.clone(), &handover.notes as _),
            (None, Some(json)) => (serde_json::from_str(json).map_err(unreadable)?, notes),
            (None, None) => (State::default(), notes),
        };
        let engine = self.engine(evidence);
        let notes = Notes::Lent { memory, kept: Vec::new() };
        let mut session = Session { id: id.clone(), state, notes, ..Session::in_memory(&engine) };
        let (reply, audit) = session.handle_hosted(event, evidence)?;
        let state = match evidence.handover {
            Some(_) => String::new(),
            None => serde_json::to_string(&session.state).map_err(unreadable)?,
        };
        Ok(Handled { reply, state, notes: session.notes.into_kept(), audit })
    }
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::Event(format!("the session's state cannot be used: {cause}"))
}

/// Review follows these links, and would never end on a circle.
fn check_links(analysis: &Analysis) -> Result<(), Error> {
    let commands = &analysis.commands;
    let look_back = commands.iter().enumerate().all(|(id, command)| {
        [command.parent, command.piped_from].into_iter().flatten().all(|other| other < id)
    });
    if look_back && analysis.effects.iter().all(|effect| effect.command < commands.len()) {
        return Ok(());
    }
    Err(Error::Event("the analysis refers to a command that does not come before".into()))
}

impl Session<'_> {
    fn handle_hosted(
        &mut self,
        event: &Event,
        evidence: &Evidence,
    ) -> Result<(Value, Vec<AuditEntry>), Error> {
        let reply = match event {
            Event::Call(request) => return self.call_hosted(request, evidence),
            Event::Start(start) if !start.inherit.is_empty() => {
                return Err(Error::Event("a review server does not take `inherit`".into()));
            }
            _ => self.handle(event)?,
        };
        let is_heard = matches!(event, Event::User { .. });
        let notices = reply.notices.iter().filter(|_| is_heard);
        Ok((json!(reply), notices.map(|notice| AuditEntry::notice(notice)).collect()))
    }

    fn call_hosted(
        &mut self,
        request: &Request,
        evidence: &Evidence,
    ) -> Result<(Value, Vec<AuditEntry>), Error> {
        let (opening, facts) = (self.opening()?.clone(), &self.engine.deadline(&evidence.facts));
        let grounds = self.engine.grounds(&opening.project, opening.settings.as_deref(), facts);
        let scene = &self.engine.scene_of(&opening.project, request);
        let (reply, decision) = match (&evidence.handover, &evidence.analysis) {
            (Some(handover), Some(analysis)) => {
                let (call, policy) = (&request.call, &grounds.policy);
                let case =
                    Case { call, analysis, scene, situation: opening.situation, policy, facts };
                let judgement = self.review_for_client(case, &opening, handover);
                let judgement = facts.refusal().map_or(judgement, Judgement::from);
                (json!(judgement), judgement.decision)
            }
            (_, analysis) => {
                let decision = self.decide(request, &grounds, facts, analysis.clone()).0;
                (json!(decision), decision)
            }
        };
        Ok((reply, vec![AuditEntry::call(&request.call, &scene.cwd, &decision)]))
    }

    /// The organisation's rules, and then review. The client has applied its own rules and the
    /// boundaries, and fits the verdict to its host.
    fn review_for_client(
        &mut self,
        case: Case<'_>,
        opening: &super::Opening,
        handover: &Handover,
    ) -> Judgement {
        let own = match rule(case, || None) {
            Ruling::Decided(decision) if decision.verdict != Verdict::Allow => {
                return decision.into();
            }
            Ruling::Decided(_) => Referral::default(),
            Ruling::Review(referral) => referral,
        };
        let mut referral = handover.referral.clone();
        referral.asked = referral.asked.or(own.asked);
        referral.allowances.extend(own.allowances);
        let mut findings = handover.withheld.clone();
        findings.extend(review(self.subject(case, opening)));
        self.weigh_findings(findings, case, opening, referral)
    }
}
