//! Calls that the host runs inside `darf run`.

use darf_effects::{Command, Text, Via};
use darf_policy::Case;
use darf_review::{Finding, is_only_unknown};
use serde_json::Value;

use super::Session;
use crate::{Decision, Step, Verdict};

/// The input with which an agent asks to run one command unconfined, as in Claude Code.
const WAY_OUT: &str = "dangerouslyDisableSandbox";

/// Whether the host confines shell calls, and what became of the latest.
#[derive(Debug, Default)]
pub(super) struct Confinement {
    is_on: bool,
    latest: Option<Vec<Vec<Text>>>,
}

impl Session<'_> {
    /// Promises that each call for which [`take_confined`](Self::take_confined) says so is run in
    /// the sandbox. In auto mode, an unknown program is then no reason to ask.
    pub fn confine_commands(&mut self) {
        self.confinement.is_on = true;
    }

    /// If the latest call must run in the sandbox, the words of the commands that are typed in it.
    pub fn take_confined(&mut self) -> Option<Vec<Vec<Text>>> {
        self.confinement.latest.take()
    }
}

impl Confinement {
    fn applies(&self, case: Case<'_>) -> bool {
        self.is_on && matches!(case.call.tool.as_str(), "Bash" | "Monitor") && !is_excluded(case)
    }

    fn confines(&self, case: Case<'_>) -> bool {
        self.applies(case) && !asks_to_leave(case)
    }

    /// Whether the sandbox answers this finding in place of the person.
    pub fn settles(&self, finding: &Finding, case: Case<'_>) -> bool {
        is_only_unknown(finding, case.analysis) && self.confines(case)
    }

    /// Notes how the call is to run. Only the person lets one out of the sandbox.
    pub fn conclude(&mut self, decision: &mut Decision, case: Case<'_>) {
        let words = || typed(case).map(|command| command.words.clone()).collect();
        self.latest = self.confines(case).then(words);
        if self.latest.is_none() && self.applies(case) {
            let leaves = "The call asks to run outside the sandbox.";
            match (decision.verdict, decision.step) {
                (Verdict::Deny, _) => {}
                (Verdict::Allow, _) | (_, Step::Prompt) => {
                    *decision = Decision::new(Verdict::Ask, Step::AskRule, leaves);
                }
                (Verdict::Ask, _) => {
                    decision.step = Step::AskRule;
                    decision.reason = format!("{leaves} {}", decision.reason);
                }
            }
        }
    }
}

fn typed(case: Case<'_>) -> impl Iterator<Item = &Command> {
    case.analysis.commands.iter().filter(|command| command.parent.is_none())
}

fn asks_to_leave(case: Case<'_>) -> bool {
    let forbids = |(_, settings): (_, &Value)| {
        settings.get("allowUnsandboxedCommands") == Some(&Value::Bool(false))
    };
    case.call.input.get(WAY_OUT) == Some(&Value::Bool(true)) && !case.policy.sandbox().any(forbids)
}

/// Whether `sandbox.excludedCommands` lists every command of the call but its `cd`s. One that is
/// given variables, or is a shell function, is not the command that was listed.
fn is_excluded(case: Case<'_>) -> bool {
    let trusted = case.policy.sandbox().filter(|(file, _)| !case.policy.waits_on_trust(file));
    let lists = trusted.filter_map(|(_, settings)| settings.get("excludedCommands")?.as_array());
    let entries: Vec<_> = lists.flatten().filter_map(Value::as_str).collect();
    let is_listed = |command: &Command| {
        let starts_with = |entry: &&str| {
            let start = entry.trim_end_matches(['*', ':', ' ']);
            let mut words = command.words.iter().map(Text::known);
            start.split(' ').all(|expected| words.next() == Some(Some(expected)))
        };
        command.variables.is_empty() && entries.iter().any(starts_with)
    };
    let is_cd = |command: &&Command| command.words.first().and_then(Text::known) == Some("cd");
    let mut others = typed(case).filter(|command| !is_cd(command)).peekable();
    let calls_function = || case.analysis.commands.iter().any(|it| it.via == Via::Function);
    others.peek().is_some() && others.all(is_listed) && !calls_function()
}
