//! The nine steps that decide a call.

use darf_effects::{Analysis, Call, CommandId, Facts, Scene};

use crate::{Decision, Policy, RuleRef, Situation, Step, Verdict};

/// All that the ladder looks at.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The call.
    pub call: &'a Call,
    /// What it does.
    pub analysis: &'a Analysis,
    /// Where it is made.
    pub scene: &'a Scene,
    /// The session's mode. One that the policy takes away counts as `default`.
    pub situation: Situation,
    /// The settings.
    pub policy: &'a Policy,
    /// The machine.
    pub facts: &'a dyn Facts,
}

/// Where the ladder ends.
#[derive(Clone, Debug)]
pub enum Ruling {
    /// A step decided. An ask stays an ask here even if nobody can be asked.
    Decided(Decision),
    /// The call goes to review, as all do in auto mode that pass step 5.
    Review(Referral),
}

/// What the ladder tells review.
#[derive(Clone, Debug, Default)]
pub struct Referral {
    /// The allow of step 7 or 8, if there is one. It stands unless review finds a hazard.
    pub otherwise: Option<Decision>,
    /// The ask of step 6, if there is one. It stands unless review finds a hazard or the person
    /// approved the write.
    pub protected: Option<Decision>,
    /// The commands that allow rules cover. What is unsure in them and their descendants is settled.
    pub allowances: Vec<Allowance>,
}

/// An allow rule that stays in auto mode, and a command that it covers.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// The command.
    pub command: CommandId,
    /// The rule.
    pub rule: RuleRef,
    /// For a shell rule, the command that it spells out: its text up to the first wildcard.
    pub spelled: Option<String>,
}

/// Takes a call up the ladder. `boundary` is step 2, which the policy knows nothing of.
pub fn climb(_case: Case<'_>, boundary: impl FnOnce() -> Option<Decision>) -> Ruling {
    let ask = || Decision::new(Verdict::Ask, Step::Prompt, "No rule allows this.");
    Ruling::Decided(boundary().unwrap_or_else(ask))
}
