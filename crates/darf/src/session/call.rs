//! Deciding a call, from its effects to the record of its verdict.

use darf_effects::{Analysis, Facts, Kind, analyse, secrets};
use darf_policy::{Case, Ruling, climb, refer_ask};
use darf_review::briefing::History;
use darf_review::conversation::{Attempt, Breach};
use darf_review::{Finding, Note, Subject};
use serde::{Deserialize, Serialize};

use super::advice::{Advice, Matter, heed_petition};
use super::outcome::{LostAsk, Pending};
use super::state::Opening;
use super::{Session, fingerprint, hearing};
use crate::deadline::Deadline;
use crate::reply::failure;
use crate::{AskLoss, AuditEntry, Decision, Error, Grounds, Mode, Request, Step, Verdict};

/// How many of its subagents' blocks a report tells of.
const SUBAGENT_BLOCKS: usize = 8;

const NO_WORKAROUND: &str = "Do not work around this.";

/// A decision, and what follows from it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Judgement {
    #[serde(flatten)]
    pub decision: Decision,
    /// The findings that the person's approvals cleared.
    #[serde(default)]
    pub cleared: Vec<Finding>,
    /// The findings that the reason names, which a plain yes may answer.
    #[serde(default)]
    pub stopped: Vec<Finding>,
    /// `darf approve` can clear it although it is a deny.
    #[serde(default)]
    pub clearable: bool,
    /// Review was only unsure.
    #[serde(default)]
    pub unsure: bool,
    /// All that it was unsure of.
    #[serde(default)]
    pub doubts: Vec<Finding>,
    /// What to remember if the call runs, where review has worked that out on its way.
    #[serde(skip)]
    pub notes: Option<Vec<Note>>,
}

impl From<Decision> for Judgement {
    fn from(decision: Decision) -> Self {
        let (cleared, stopped, doubts, notes) = Default::default();
        Self { decision, cleared, stopped, doubts, notes, clearable: false, unsure: false }
    }
}

pub(super) fn attempt(case: Case<'_>) -> Attempt<'_> {
    Attempt { call: case.call, analysis: case.analysis, scene: case.scene, facts: case.facts }
}

/// The ladder's ruling, with an ask that review may yet turn into a deny referred to it.
pub(super) fn rule(case: Case<'_>, boundary: impl FnOnce() -> Option<Decision>) -> Ruling {
    match climb(case, boundary) {
        Ruling::Decided(ask) if ask.verdict == Verdict::Ask => {
            refer_ask(case, &ask).map_or(Ruling::Decided(ask), Ruling::Review)
        }
        ruling => ruling,
    }
}

/// Nothing is allowed while darf's own files fail it. A deny stands.
fn hold(decision: &mut Decision, cause: &str) {
    let is_routine = matches!(decision.step, Step::Prompt | Step::Review);
    if decision.verdict == Verdict::Allow || (decision.verdict == Verdict::Ask && is_routine) {
        *decision = Decision::new(Verdict::Ask, Step::Error, cause);
    }
}

/// Deny and ask rules that name an embedder's tool hold beside those for its translation.
fn restrict_by_name(judgement: &mut Judgement, call: &crate::Call, case: Case<'_>) {
    let named = Case { call, analysis: &Analysis::default(), ..case };
    if let Ruling::Decided(decision) = climb(named, || None)
        && matches!(decision.step, Step::DenyRule | Step::AskRule)
        && decision.verdict >= judgement.decision.verdict
    {
        *judgement = decision.into();
    }
}

impl Session<'_> {
    /// Decides a call. A failure is an ask or a deny that names the cause.
    pub fn call(&mut self, request: &Request) -> Decision {
        self.explain(request).0
    }

    /// Decides a call, and also returns what it does.
    pub fn explain(&mut self, request: &Request) -> (Decision, Analysis) {
        let engine = self.engine;
        let facts = engine.facts();
        let facts = &engine.deadline(&*facts);
        let grounds = match self.opening() {
            Ok(Opening { project, settings, trusted, .. }) => {
                engine.grounds_trusting(project, settings.as_deref(), trusted.as_deref(), facts)
            }
            Err(error) => return (failure(&error), Analysis::default()),
        };
        if let (Some(opening), Some(root)) =
            (&mut self.state.opening, grounds.policy.accepted_root())
        {
            opening.trusted = Some(root.to_owned());
        }
        self.decide(request, &grounds, facts, None)
    }

    /// As [`explain`](Self::explain), on grounds and facts that the caller keeps. They no longer
    /// follow the disk, so this is for rehearsals.
    pub fn explain_on(
        &mut self,
        request: &Request,
        grounds: &Grounds,
        facts: &dyn Facts,
    ) -> (Decision, Analysis) {
        self.decide(request, grounds, &self.engine.deadline(facts), None)
    }

    /// Decides a call whose `analysis` may have been made on another machine.
    pub(super) fn decide(
        &mut self,
        request: &Request,
        grounds: &Grounds,
        facts: &Deadline<'_>,
        analysis: Option<Analysis>,
    ) -> (Decision, Analysis) {
        let mut opening = match self.opening() {
            Ok(opening) => opening.clone(),
            Err(error) => return (failure(&error), Analysis::default()),
        };
        let scene = self.engine.scene_of(&opening.project, request);
        let (policy, fault) = (&grounds.policy, grounds.fault.clone());
        self.settle_mode(policy);
        opening.situation.mode = self.mode();
        let tool = self.engine.options().tools.get(&request.call.tool);
        let translated = match tool.map(|tool| tool.translate(&request.call.input)).transpose() {
            Ok(translated) => translated,
            Err(error) => return (failure(&error), Analysis::default()),
        };
        let (call, situation) = (translated.as_ref().unwrap_or(&request.call), opening.situation);
        let analysis = analysis.unwrap_or_else(|| analyse(call, &scene, facts));
        let case = Case { call, analysis: &analysis, scene: &scene, situation, policy, facts };

        let dismissed = &grounds.dismissed;
        let advice = match self.seek_advice(Matter { case, opening: &opening, dismissed }) {
            Ok(advice) => advice,
            Err(error) => return (failure(&error), analysis),
        };
        self.settle_mode(policy);
        opening.situation.mode = self.mode();
        let case = Case { situation: opening.situation, ..case };
        let mut judgement = self.judge(Matter { case, opening: &opening, dismissed }, &advice);
        heed_petition(&mut judgement.decision, &advice);
        if translated.is_some() {
            restrict_by_name(&mut judgement, &request.call, case);
        }
        self.confinement.conclude(&mut judgement.decision, case);
        let noted = judgement.notes.take();
        let notes = noted.unwrap_or_else(|| darf_review::notes(self.subject(case, &opening)));
        if let Some(refusal) = facts.refusal() {
            judgement = refusal.into();
        }
        if let Some(cause) = fault.or_else(|| Some(self.notes.take_fault()?.to_string())) {
            hold(&mut judgement.decision, &format!("darf {cause}."));
        }
        if self.state.damaged {
            hold(&mut judgement.decision, hearing::DAMAGE);
        }
        if let Err(error) = self.conclude(&mut judgement, case, request, notes) {
            // An approval that was spent in memory only must not stay spent.
            self.state.clone_from(&self.stored);
            self.state.opening = Some(opening);
            hold(&mut judgement.decision, &format!("darf cannot keep its state: {error}."));
            refuse_unanswerable(&mut judgement, case, request);
        }
        (judgement.decision, analysis)
    }

    /// The hazards and doubts in a call, whatever the mode, the rules and the person's approvals.
    pub fn findings(&self, case: Case<'_>) -> Result<Vec<Finding>, Error> {
        let mut findings = darf_review::review(self.subject(case, self.opening()?));
        super::lists(case.policy).apply(&mut findings, attempt(case));
        Ok(findings)
    }

    pub(super) fn subject<'a>(&'a self, case: Case<'a>, opening: &'a Opening) -> Subject<'a> {
        Subject {
            call: case.call,
            analysis: case.analysis,
            scene: case.scene,
            facts: case.facts,
            memory: &self.notes,
            working_directories: case.policy.working_directories(),
            remotes: &opening.remotes,
            environment: &case.policy.auto_mode().environment,
        }
    }

    /// Takes the call up the ladder.
    pub(super) fn ruling(&self, matter: Matter<'_>, advice: &Advice) -> Ruling {
        let Matter { case, dismissed, .. } = matter;
        let boundary = || {
            let stated = self.state.conversation.breach(attempt(case));
            let stated = stated.filter(|breach| advice.vague.as_ref() != Some(breach));
            let instructed = || {
                let read = |text: &str| self.instructions_in(text);
                self.state.conversation.instructed_breach(attempt(case), dismissed, &read)
            };
            let breach = match stated {
                Some(Breach { certain: true, .. }) => stated,
                _ => {
                    [instructed(), stated].into_iter().flatten().max_by_key(|breach| breach.certain)
                }
            }?;
            let verdict = if breach.certain { Verdict::Deny } else { Verdict::Ask };
            let decision = Decision::new(verdict, Step::Boundary, breach.reason);
            Some(decision.at(case.analysis.span(breach.command)))
        };
        rule(case, boundary)
    }

    /// Takes the call up the ladder, and on to review if the ladder says so.
    pub(super) fn judge(&mut self, matter: Matter<'_>, advice: &Advice) -> Judgement {
        let (case, fallback) = (matter.case, self.state.fallback);
        let judgement = match self.ruling(matter, advice) {
            Ruling::Decided(decision) => decision.into(),
            Ruling::Review(referral) => {
                let reviewed = match &advice.server {
                    Some(answer) => self.heed_server(answer, matter, referral),
                    None => self.weigh(case, matter.opening, referral),
                };
                self.heed_model(reviewed, case, advice)
            }
        };
        // What was cut short neither spends an approval nor counts as a block.
        if case.facts.is_overdue() {
            self.state.fallback = fallback;
            return judgement;
        }
        if !judgement.stopped.is_empty() {
            self.state.conversation.hear_block(&judgement.stopped);
        }
        let can_be_granted = judgement.clearable || judgement.decision.verdict == Verdict::Ask;
        if can_be_granted && !self.state.granted.is_empty() {
            let fingerprint = fingerprint::of_call(case);
            if self.state.granted.contains(&fingerprint) {
                self.state.fallback = fallback;
                self.state.granted.retain(|granted| *granted != fingerprint);
                let reason = "The person approved this call with `darf approve`.";
                return Decision::new(Verdict::Allow, Step::Approval, reason).into();
            }
        }
        judgement
    }

    /// Fits the verdict to the host, and records it.
    fn conclude(
        &mut self,
        judgement: &mut Judgement,
        case: Case<'_>,
        request: &Request,
        notes: Vec<Note>,
    ) -> Result<(), Error> {
        let asking = &judgement.decision;
        let asking = (asking.verdict == Verdict::Ask).then(|| asking.reason.clone());
        refuse_unanswerable(judgement, case, request);
        let decision = &mut judgement.decision;
        match decision.verdict {
            Verdict::Allow => {
                self.state.conversation.spend(&judgement.cleared, attempt(case));
                self.state.fallback.count_allow();
            }
            Verdict::Ask => {}
            Verdict::Deny => {
                if decision.step == Step::Boundary {
                    self.state.conversation.hear_denial(attempt(case));
                }
                if request.agent.is_some() && self.state.subagent_blocks.len() < SUBAGENT_BLOCKS {
                    self.state.subagent_blocks.push(secrets::mask(&decision.reason));
                }
                if judgement.clearable && self.journal.is_some() {
                    let ask = asking.map(|reason| LostAsk::new(&reason, case, judgement.unsure));
                    let id =
                        self.offer_approval(fingerprint::of_call(case), &decision.reason, ask)?;
                    decision.reason +=
                        &format!(" The person can run `darf approve {id}` to let it run once.");
                }
                if !decision.reason.contains("work around") {
                    decision.reason += &format!(" {NO_WORKAROUND}");
                }
            }
        }
        for effect in &case.analysis.effects {
            if let Kind::Delegate { task } = &effect.kind {
                self.mark_delegated(task)?;
            }
        }
        let asked = decision.verdict == Verdict::Ask;
        if let Some(id) = request.id.as_deref().filter(|_| asked || !notes.is_empty()) {
            let unsure = (asked && judgement.unsure).then(|| fingerprint::of_call(case));
            let cautioned = (asked && decision.step == Step::Boundary)
                .then(|| self.state.conversation.cautioned(attempt(case)));
            self.expect_run(id, &Pending { notes, asked, unsure, cautioned })?;
        }
        self.store()?;
        if decision.verdict != Verdict::Deny && History::concerns(case.analysis) {
            self.add_to_history(|history| history.add_call(case.call, case.analysis))?;
        }
        self.audit(|| AuditEntry::call(case.call, &case.scene.cwd, decision))
    }
}

/// Turns an ask that nobody would answer into a deny.
fn refuse_unanswerable(judgement: &mut Judgement, case: Case<'_>, request: &Request) {
    let decision = &mut judgement.decision;
    if decision.verdict != Verdict::Ask {
        return;
    }
    let lost = match request.ask_loss {
        AskLoss::Never => false,
        AskLoss::OnProtectedPaths => darf_policy::writes_protected_path(case),
        AskLoss::WhenForced => decision.step != Step::Prompt,
        AskLoss::Always => true,
    };
    let why = if case.situation.mode == Mode::DontAsk {
        "It would need a prompt, and dontAsk mode gives none."
    } else if !case.situation.interactive {
        "It would need a prompt, and nobody is there to answer."
    } else if lost {
        judgement.clearable = true;
        "It needs the person's yes, and this host would not ask for it."
    } else {
        return;
    };
    decision.verdict = Verdict::Deny;
    decision.reason += &format!(" {why}");
}
