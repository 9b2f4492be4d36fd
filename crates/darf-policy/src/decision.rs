//! The answer to a call.

use std::path::PathBuf;

use darf_effects::Span;
use serde::{Deserialize, Serialize};

use crate::Scope;

/// Whether a call may run. The order is from lenient to strict, so combining is a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It runs.
    Allow,
    /// The person decides.
    Ask,
    /// It does not run.
    Deny,
}

/// The step of the ladder that decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// The call, the settings or darf's state could not be read, or a limit was passed.
    Error,
    /// A deny rule matches, or might match a part that is unknown.
    DenyRule,
    /// The person, or the project's instructions, forbade it.
    Boundary,
    /// An ask rule matches, or the tool needs a person.
    AskRule,
    /// It removes a critical folder, changes darf itself, or grants something.
    Critical,
    /// The mode is `bypassPermissions`.
    Bypass,
    /// It writes to a protected path.
    Protected,
    /// Allow rules cover it.
    AllowRule,
    /// The mode lets it run, or holds it back as plan mode does an edit.
    Mode,
    /// Auto mode's review.
    Review,
    /// The person's approval cleared it.
    Approval,
    /// Auto mode is paused after repeated blocks.
    Fallback,
    /// Nothing else applies, so the mode's ordinary prompt does.
    Prompt,
}

/// A rule and where it is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleRef {
    /// The rule as written.
    pub text: String,
    /// Its scope.
    pub scope: Scope,
    /// Its file, unless it was given on the command line.
    pub file: Option<PathBuf>,
    /// Its line in that file, from 1.
    pub line: usize,
}

/// A verdict with its grounds.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// The answer.
    pub verdict: Verdict,
    /// The step that gave it.
    pub step: Step,
    /// What was stopped or let through, by what, and what to do next, in whole sentences.
    pub reason: String,
    /// The part of the command that decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    /// The rule that decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<RuleRef>,
    /// The stable name of the hazard that decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hazard: Option<String>,
}

impl Decision {
    /// A decision that points at no span, rule or hazard.
    pub fn new(verdict: Verdict, step: Step, reason: impl Into<String>) -> Self {
        Self { verdict, step, reason: reason.into(), span: None, rule: None, hazard: None }
    }

    /// The same decision, pointing at a part of the command.
    pub fn at(mut self, span: Span) -> Self {
        self.span = (span.end > span.start).then_some(span);
        self
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for RuleRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.file {
            Some(file) => write!(f, "`{}` ({}:{})", self.text, file.display(), self.line),
            None => write!(f, "`{}` (command line)", self.text),
        }
    }
}
