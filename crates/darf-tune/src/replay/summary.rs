//! What a replay comes to, in memory that does not grow with its length.

use std::collections::BTreeMap;

use darf::effects::secrets;
use darf::{AuditEntry, AuditRecord, Decision, Verdict};
use serde::Serialize;

use super::{Played, Tally};

/// How many calls got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// They would run.
    pub allow: u64,
    /// They would prompt.
    pub ask: u64,
    /// They would be stopped.
    pub deny: u64,
}

impl Counts {
    fn count(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Allow => &mut self.allow,
            Verdict::Ask => &mut self.ask,
            Verdict::Deny => &mut self.deny,
        } += 1;
    }

    fn merge(&mut self, other: Self) {
        self.allow += other.allow;
        self.ask += other.ask;
        self.deny += other.deny;
    }
}

/// A call worth showing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed {
    /// The call and its decision.
    #[serde(flatten)]
    pub record: AuditRecord,
    /// The rival trial's decision, where the verdicts differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rival: Option<Decision>,
    /// What the verdict rests on that has changed since.
    pub drift: Option<String>,
}

/// The counts of a replay, and its latest calls of each kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// All calls.
    pub calls: u64,
    /// Their new verdicts.
    pub verdicts: Counts,
    /// The prompts at the time.
    pub prompts_then: u64,
    /// Those of them that are estimated, not recorded.
    pub prompts_estimated: u64,
    /// Those of them that would now run unasked.
    pub prompts_saved: u64,
    /// The calls that were not prompted and now would be.
    pub prompts_added: u64,
    /// The denials by hazard, or else by step.
    pub stopped_by: BTreeMap<String, u64>,
    /// The verdicts that rest on facts which have changed, or may have.
    pub drifted: u64,
    /// The rival trial's verdicts.
    pub rival_verdicts: Option<Counts>,
    /// The calls on whose verdict the trials differ.
    pub differing: u64,
    /// The latest calls that would be stopped.
    pub stopped: Vec<Listed>,
    /// The latest calls that would prompt.
    pub asked: Vec<Listed>,
    /// The latest calls that would run, on facts that have changed.
    pub allowed_on_drift: Vec<Listed>,
    /// The latest calls on which the trials differ.
    pub differences: Vec<Listed>,
    /// How long each list may be.
    #[serde(skip)]
    room: usize,
}

impl Summary {
    /// An empty summary that lists up to `room` calls of each kind.
    pub fn new(room: usize) -> Self {
        Self { room, ..Self::default() }
    }
}

/// Puts a call of this `time` into a list that is in order of time, unless it is too old for it.
fn list(calls: &mut Vec<Listed>, room: usize, time: u64, listed: impl FnOnce() -> Listed) {
    let index = calls.partition_point(|other| other.record.time <= time);
    if index > 0 || calls.len() < room {
        calls.insert(index, listed());
        calls.drain(..calls.len().saturating_sub(room));
    }
}

impl Tally for Summary {
    fn call(&mut self, played: &Played<'_>) {
        let (decision, prompted, drift) = (played.decision, played.was_prompted(), played.drift());
        self.calls += 1;
        self.verdicts.count(decision.verdict);
        self.prompts_then += u64::from(prompted);
        self.prompts_estimated += u64::from(prompted && !played.is_prompt_recorded());
        self.prompts_saved += u64::from(prompted && decision.verdict == Verdict::Allow);
        self.prompts_added += u64::from(!prompted && decision.verdict == Verdict::Ask);
        self.drifted += u64::from(drift.is_some());

        let (room, time) = (self.room, played.past.time.0);
        let listed = || Listed {
            record: played.record(decision),
            rival: None,
            drift: drift.as_deref().map(secrets::mask),
        };
        match decision.verdict {
            Verdict::Allow if drift.is_none() => {}
            Verdict::Allow => list(&mut self.allowed_on_drift, room, time, listed),
            Verdict::Ask => list(&mut self.asked, room, time, listed),
            Verdict::Deny => {
                *self.stopped_by.entry(crate::log::cause(decision)).or_default() += 1;
                list(&mut self.stopped, room, time, listed);
            }
        }
        let Some(rival) = played.rival else { return };
        self.rival_verdicts.get_or_insert_default().count(rival.verdict);
        if rival.verdict != decision.verdict {
            self.differing += 1;
            list(&mut self.differences, room, time, || match played.record(rival).entry {
                AuditEntry::Call { decision, .. } => Listed { rival: Some(*decision), ..listed() },
                _ => listed(),
            });
        }
    }

    fn merge(&mut self, other: Self) {
        self.calls += other.calls;
        self.verdicts.merge(other.verdicts);
        self.prompts_then += other.prompts_then;
        self.prompts_estimated += other.prompts_estimated;
        self.prompts_saved += other.prompts_saved;
        self.prompts_added += other.prompts_added;
        self.drifted += other.drifted;
        self.differing += other.differing;
        for (cause, count) in other.stopped_by {
            *self.stopped_by.entry(cause).or_default() += count;
        }
        if let Some(counts) = other.rival_verdicts {
            self.rival_verdicts.get_or_insert_default().merge(counts);
        }
        for (own, others) in [
            (&mut self.stopped, other.stopped),
            (&mut self.asked, other.asked),
            (&mut self.allowed_on_drift, other.allowed_on_drift),
            (&mut self.differences, other.differences),
        ] {
            others.into_iter().for_each(|it| list(own, self.room, it.record.time, || it));
        }
    }
}
