//! The nine steps that decide a call.

mod allowed;
mod allowing_rules;
mod critical;
mod filter;
mod places;
mod plan;
mod protected;
mod reach;
mod restriction;
mod touch;
mod variables;
mod walk;
mod wording;

use darf_effects::{Analysis, Call, CommandId, Facts, Kind, Scene, Unknown};
use serde::{Deserialize, Serialize};

pub use protected::{PROTECTED_FILES, PROTECTED_FOLDERS, is_protected_path};

use crate::{Decision, Mode, Policy, RuleRef, Situation, Step, Verdict};
use allowed::Coverage;
use places::Places;
use touch::Touch;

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
#[expect(
    clippy::large_enum_variant,
    reason = "there is one for each call, and it is taken apart at once"
)]
pub enum Ruling {
    /// A step decided. An ask stays an ask here even if nobody can be asked.
    Decided(Decision),
    /// The call goes to review, as all do in auto mode that pass step 5.
    Review(Referral),
}

/// What the ladder tells review.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Referral {
    /// The ask of a step above review. It stands unless review denies; see [`refer_ask`].
    pub asked: Option<Decision>,
    /// The allow of step 7 or 8, if there is one. It stands unless review finds a hazard.
    pub otherwise: Option<Decision>,
    /// The ask of step 6, if there is one. It stands unless review finds a hazard or the person
    /// approved the write.
    pub protected: Option<Decision>,
    /// The commands that allow rules cover. What is unsure in them and their descendants is settled.
    pub allowances: Vec<Allowance>,
}

/// An allow rule that stays in auto mode, and a command that it covers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allowance {
    /// The command.
    pub command: CommandId,
    /// The rule.
    pub rule: RuleRef,
    /// For a shell rule, the command that it spells out: its text up to the first wildcard.
    pub spelled: Option<String>,
}

/// Takes a call up the ladder. `boundary` is step 2, which the policy knows nothing of.
pub fn climb(case: Case<'_>, boundary: impl FnOnce() -> Option<Decision>) -> Ruling {
    let ladder = Ladder::new(case);
    // A step that only asks, because a part of the call is unknown, gives way to one that denies.
    let restricted = strictest(ladder.deny_rule(), || ladder.outside_block());
    let restricted = strictest(restricted, boundary);
    let decided = strictest(restricted, || ladder.malformed())
        .or_else(|| ladder.ask_rule())
        .or_else(|| ladder.needs_person())
        .or_else(|| ladder.critical())
        .or_else(|| ladder.bypass())
        .or_else(|| ladder.plan_hold());
    if let Some(decision) = decided {
        return Ruling::Decided(decision);
    }
    let protected = ladder.protected_write();
    let Coverage { outcome, allowances } = ladder.allow_rules_and_mode();
    let is_plain_read = outcome.as_ref().is_ok_and(|allow| allow.step == Step::Mode);
    if ladder.mode == Mode::Auto || (ladder.reviews() && !is_plain_read) {
        let otherwise = outcome.ok().filter(|_| protected.is_none());
        return Ruling::Review(Referral { asked: None, otherwise, protected, allowances });
    }
    Ruling::Decided(
        protected.unwrap_or_else(|| outcome.unwrap_or_else(|obstacle| ladder.prompt(obstacle))),
    )
}

/// What review is told of a call that a step above it only asks for, if the mode reviews at all.
/// A compound is as strict as its strictest part, so a hazard elsewhere in the call still denies it.
pub fn refer_ask(case: Case<'_>, ask: &Decision) -> Option<Referral> {
    let ladder = Ladder::new(case);
    let reviews = ladder.reviews() && ask.step != Step::Error && ladder.bypass().is_none();
    reviews.then(|| Referral {
        asked: Some(ask.clone()),
        allowances: ladder.allow_rules_and_mode().allowances,
        ..Referral::default()
    })
}

/// Whether a call writes to a protected path, whichever step decides it.
pub fn writes_protected_path(case: Case<'_>) -> bool {
    Ladder::new(case).protected_write().is_some()
}

/// The stricter of two steps' decisions, or the first of equals. A deny spares the second step.
fn strictest(
    first: Option<Decision>,
    second: impl FnOnce() -> Option<Decision>,
) -> Option<Decision> {
    match first {
        Some(first) if first.verdict == Verdict::Deny => Some(first),
        Some(first) => second().filter(|second| second.verdict > first.verdict).or(Some(first)),
        None => second(),
    }
}

/// One call on its way up. Each step is a method, and the longer ones have a module each.
struct Ladder<'a> {
    case: Case<'a>,
    /// The mode in force.
    mode: Mode,
    places: Places<'a>,
    /// What the call does to this machine's files.
    touches: Vec<Touch<'a>>,
}

impl<'a> Ladder<'a> {
    fn new(case: Case<'a>) -> Self {
        let mode = case.policy.effective_mode(case.situation.mode);
        let touches = touch::all(case.analysis);
        Self { case, mode, places: Places::new(case, &touches), touches }
    }

    /// Whether review takes the place of the mode's prompt.
    fn reviews(&self) -> bool {
        self.mode == Mode::Auto
            || (self.mode == Mode::Plan && self.case.policy.reviews_during_plan())
    }

    /// Whether to go on with work that grows as the rules times the parts of the call.
    fn has_time(&self) -> bool {
        !self.case.facts.is_overdue()
    }

    /// Whether the tool runs commands, as opposed to acting itself.
    fn is_shell(&self) -> bool {
        crate::listed("Bash Monitor PowerShell", &self.case.call.tool)
    }

    fn deny_rule(&self) -> Option<Decision> {
        self.restriction(Verdict::Deny)
    }

    /// Settings or a call that cannot be read.
    fn malformed(&self) -> Option<Decision> {
        if let Some(problem) = self.case.policy.problems().iter().find(|problem| problem.fatal) {
            let reason = format!(
                "The settings cannot be read ({problem}), so every call asks until that is fixed."
            );
            return Some(Decision::new(Verdict::Ask, Step::Error, reason));
        }
        let mut unknowns = self.case.analysis.unknowns();
        let input = unknowns.find(|(_, unknown)| matches!(unknown, Unknown::Input(_)));
        let Some((id, unknown)) = input else { return self.lost_path() };
        let reason = format!(
            "darf cannot follow this call: {}. Correct it, or split it into smaller calls.",
            unknown.cause()
        );
        Some(self.ask(Step::Error, id, reason))
    }

    /// A path of which nobody can say where it leads, such as a symlink loop.
    fn lost_path(&self) -> Option<Decision> {
        self.touches.iter().find_map(|touch| {
            let path = touch.path.exact().filter(|path| self.places.names(path).is_none())?;
            let cause = self.case.facts.real_path(path).err()?;
            let reason = format!("darf cannot tell where a path leads: {cause}.");
            Some(self.ask(Step::Error, touch.command, reason))
        })
    }

    fn ask_rule(&self) -> Option<Decision> {
        self.restriction(Verdict::Ask)
    }

    fn needs_person(&self) -> Option<Decision> {
        let effect =
            self.case.analysis.effects.iter().find(|effect| effect.kind == Kind::Consult)?;
        let reason = format!("{} needs the person's answer.", self.quote(effect.command));
        Some(self.ask(Step::AskRule, effect.command, reason))
    }

    fn bypass(&self) -> Option<Decision> {
        let Situation { interactive, bypass_available, .. } = self.case.situation;
        let is_available = bypass_available && !self.case.policy.disables(Mode::BypassPermissions);
        let reason = match self.mode {
            Mode::BypassPermissions => "bypassPermissions mode runs what no rule stops.",
            Mode::Plan if interactive && is_available => {
                "Plan mode holds nothing back while bypassPermissions is available."
            }
            _ => return None,
        };
        Some(Decision::new(Verdict::Allow, Step::Bypass, reason))
    }

    /// An ask that points at a command.
    fn ask(&self, step: Step, command: CommandId, reason: String) -> Decision {
        Decision::new(Verdict::Ask, step, reason).at(self.case.analysis.span(command))
    }
}
