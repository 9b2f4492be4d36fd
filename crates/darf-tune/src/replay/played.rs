//! One past call with its new verdict.

use darf::effects::{Entry, Facts, Kind, Via};
use darf::policy::{Case, Policy, Ruling, Situation, climb};
use darf::{AuditEntry, AuditRecord, Decision, Mode, Session, Verdict};

use super::facts::KeptFacts;
use crate::history::{Fate, PastCall};

/// A past call, judged anew. What is costly to know is worked out on request.
pub struct Played<'a> {
    /// The new decision.
    pub decision: &'a Decision,
    /// The rival trial's.
    pub rival: Option<&'a Decision>,
    /// All that it was judged by.
    pub case: Case<'a>,
    /// The rehearsal of its session, before the call ran.
    pub session: &'a Session<'a>,
    pub(super) session_id: &'a str,
    pub(super) past: &'a PastCall,
    pub(super) fate: Fate,
    pub(super) host_mode: Mode,
    pub(super) in_force: &'a Policy,
    pub(super) facts: &'a KeptFacts<'a>,
    pub(super) asked_git: bool,
}

impl Played<'_> {
    /// Whether the person was asked at the time. Where that is not
    /// [recorded](Self::is_prompt_recorded), it is whether the host's mode asks with the settings
    /// in force.
    pub fn was_prompted(&self) -> bool {
        self.fate.prompted.unwrap_or_else(|| {
            let situation = Situation { mode: self.host_mode, ..self.case.situation };
            let case = Case { situation, policy: self.in_force, ..self.case };
            !matches!(self.host_mode, Mode::DontAsk)
                && matches!(climb(case, || None), Ruling::Decided(it) if it.verdict == Verdict::Ask)
        })
    }

    /// Whether the recording says if the person was asked.
    pub fn is_prompt_recorded(&self) -> bool {
        self.fate.prompted.is_some()
    }

    /// What the verdict rests on that is not as it was at the time of the call, or may not be.
    pub fn drift(&self) -> Option<String> {
        let (analysis, project) = (self.case.analysis, &self.case.scene.project);
        let is_gone = |path| self.facts.entry(path) == Ok(Entry::Missing);
        let is_newer = |path| self.facts.modified(path).is_some_and(|time| time > self.past.time);
        if is_gone(project) {
            return Some(format!("{} is gone", project.display()));
        }
        let mut scripts = analysis.commands.iter().filter_map(|command| match &command.via {
            Via::Script(path) => Some(path.as_path()),
            _ => None,
        });
        let local = analysis.effects.iter().filter(|effect| analysis.is_local(effect));
        let mut targets = local.filter_map(|effect| match &effect.kind {
            Kind::Delete { path, .. } | Kind::Execute { path } if path.glob.is_none() => {
                path.exact()
            }
            _ => None,
        });
        if let Some(path) = targets.clone().find(|path| is_gone(path)) {
            Some(format!("{} is gone", path.display()))
        } else if let Some(path) =
            scripts.find(|it| is_newer(it)).or_else(|| targets.find(|it| is_newer(it)))
        {
            Some(format!("{} has changed since", path.display()))
        } else if self.asked_git {
            Some("git's state is today's".into())
        } else {
            self.past.shortened.then(|| "the log holds only part of its input".into())
        }
    }

    /// The call with `decision` as the log would hold it, with secrets masked.
    pub fn record(&self, decision: &Decision) -> AuditRecord {
        let entry = AuditEntry::call(self.case.call, &self.case.scene.cwd, decision);
        let record =
            AuditRecord::now(self.session_id, &self.case.scene.project, self.session.mode(), entry);
        AuditRecord { time: self.past.time.0, observed: true, ..record }
    }
}
