//! Handing a call that reaches review to the review server, and taking its verdict.

use darf_effects::{ANY, Call};
use darf_policy::{Case, Referral, climb};
use darf_review::briefing::Mask;
use darf_review::{Finding, Subject, review};
use serde::Deserialize;
use serde_json::json;

use super::advice::Matter;
use super::call::{Judgement, attempt};
use super::state::Opening;
use super::{Session, State, fingerprint};
use crate::client::server::Trouble;
use crate::remote::{Evidence, Handover, Recorder, Submission, review_settings};
use crate::{Decision, Error, Event, Message, Request, Step, Unreachable, Verdict};

impl Session<'_> {
    /// The server's judgement, if a server is configured.
    pub(super) fn ask_server(
        &mut self,
        matter: Matter<'_>,
        referral: Referral,
    ) -> Result<Option<Result<Judgement, Trouble>>, Error> {
        let Some(server) = self.server() else { return Ok(None) };
        let body = self.submission(matter, referral).and_then(|s| serde_json::to_string(&s));
        Ok(Some(match body {
            Ok(body) => self.unlocked(|| server.submit(&body))?,
            Err(error) => Err(Trouble::Refused(error.to_string())),
        }))
    }

    /// The call with all that its review consults, and with credentials masked.
    fn submission(
        &mut self,
        matter: Matter<'_>,
        referral: Referral,
    ) -> serde_json::Result<Submission> {
        let Matter { case, opening, .. } = matter;
        let recorder = Recorder::new(case.facts);
        let recorded = Case { facts: &recorder, ..case };
        let _ = climb(recorded, || None);
        let memory = recorder.listening_to(&self.notes);
        let findings = review(Subject { memory: &memory, ..self.subject(recorded, opening) });
        self.on_trial(|s| s.weigh_findings(findings.clone(), recorded, opening, referral.clone()));
        let (facts, notes) = recorder.finish();

        let settings = Some(review_settings(case.policy).to_string());
        let state = State {
            opening: Some(Opening { settings, ..opening.clone() }),
            conversation: self.state.conversation.clone(),
            fallback: self.state.fallback,
            last_block: self.state.last_block.clone(),
            ..State::default()
        };
        let plain = serde_json::to_value(Evidence {
            home: Some(case.scene.home.clone()),
            analysis: Some(case.analysis.clone()),
            facts,
            handover: Some(Handover { state, notes, referral, withheld: Vec::new() }),
        })?;
        // A word that is masked becomes unknown, so that a rule which might match it still asks.
        let mask = Mask::new(case.call, case.analysis, &ANY.to_string());
        let mut evidence = Evidence::deserialize(mask.json(&plain))?;
        let call = mask.call(case.call);
        let withheld = self.lost_by_masking(findings, &call, &evidence, matter);
        if let Some(handover) = &mut evidence.handover {
            handover.withheld = Vec::deserialize(mask.json(&json!(withheld)))?;
        }
        let event = Event::Call(Request { cwd: Some(case.scene.cwd.clone()), ..call.into() });
        Ok(Submission { message: Message { session: self.id.clone(), event }, evidence })
    }

    /// The findings that review does not make again from the evidence alone.
    fn lost_by_masking(
        &self,
        mut findings: Vec<Finding>,
        call: &Call,
        evidence: &Evidence,
        matter: Matter<'_>,
    ) -> Vec<Finding> {
        if let (false, Some(analysis), Some(handover)) =
            (findings.is_empty(), &evidence.analysis, &evidence.handover)
        {
            let case = Case { call, analysis, facts: &evidence.facts, ..matter.case };
            let subject = self.subject(case, matter.opening);
            let kept = review(Subject { memory: &handover.notes, ..subject });
            let identity = |finding: &Finding| (finding.hazard, finding.command, finding.effect);
            let kept: std::collections::HashSet<_> = kept.iter().map(identity).collect();
            findings.retain(|finding| !kept.contains(&identity(finding)));
        }
        findings
    }

    /// Takes the server's judgement in place of local review, or does without it.
    pub(super) fn heed_server(
        &mut self,
        answer: &Result<Judgement, Trouble>,
        matter: Matter<'_>,
        referral: Referral,
    ) -> Judgement {
        let Matter { case, opening, .. } = matter;
        let settings = self.engine.config().server.as_ref();
        let must_deny = settings.is_some_and(|server| server.unreachable == Unreachable::Deny);
        match answer {
            Ok(judgement) => self.take_over(judgement.clone(), matter, referral),
            Err(Trouble::Unreachable(cause)) if !must_deny => {
                let mut local = self.weigh(case, opening, referral);
                local.decision.reason +=
                    &format!(" Local review decided, as the server cannot be reached: {cause}.");
                local
            }
            Err(Trouble::Unreachable(cause) | Trouble::Refused(cause)) => {
                let local = self.weigh(case, opening, referral);
                let verdict = if must_deny { Verdict::Deny } else { Verdict::Ask };
                if local.decision.verdict == Verdict::Deny && !(must_deny && local.clearable) {
                    return local;
                }
                let reason = format!("The review server gave no verdict: {cause}.");
                Decision::new(verdict, Step::Error, reason).into()
            }
        }
    }

    fn take_over(
        &mut self,
        judgement: Judgement,
        matter: Matter<'_>,
        referral: Referral,
    ) -> Judgement {
        let Matter { case, opening, .. } = matter;
        let would_loosen = judgement.decision.verdict == Verdict::Allow || judgement.unsure;
        if let Some(ask) = referral.asked.as_ref().filter(|_| would_loosen) {
            return ask.clone().into();
        }
        // Another call may have spent an approval while the server was asked.
        let is_spent = |cleared| self.state.conversation.approval(cleared, attempt(case)).is_none();
        if judgement.decision.verdict == Verdict::Allow && judgement.cleared.iter().any(is_spent) {
            let mut local = self.weigh(case, opening, referral);
            if local.decision.verdict == Verdict::Allow {
                let reason = "The approval that the review server counted on is used up.";
                local.decision = Decision::new(Verdict::Ask, Step::Error, reason);
            }
            return local;
        }
        if judgement.unsure && self.is_settled(&fingerprint::of_call(case)) {
            return Judgement { cleared: judgement.cleared, ..super::weighing::settled().into() };
        }
        // Only this machine knows of its sandbox.
        let is_confined = |doubt| self.confinement.settles(doubt, case);
        if !judgement.doubts.is_empty() && judgement.doubts.iter().all(is_confined) {
            return self.weigh(case, opening, referral);
        }
        if let Some(worst) = super::weighing::worst(&judgement.stopped) {
            self.count_block(case, &worst.action);
        }
        judgement
    }
}
