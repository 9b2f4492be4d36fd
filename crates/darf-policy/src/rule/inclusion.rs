//! Whether one rule matches all that another does.
//!
//! A wildcard in the narrower rule is replaced by a character that only a wildcard can match. The
//! answer errs towards no.

use std::path::PathBuf;

use darf_effects::Scene;

use super::{Form, PathPattern, Rule, domain, names_tool, wildcard};
use crate::{Policy, Verdict};

const ANYTHING: &str = "\u{1}";

/// What a rule matches, worked out once for many comparisons.
#[derive(Clone, Debug)]
pub struct Extent<'r> {
    form: Form<'r>,
    restricts: bool,
    patterns: Vec<PathPattern<'r>>,
    /// Whatever matches all of these matches all that the rule does.
    samples: Vec<String>,
}

impl Rule {
    /// What it matches in `scene`.
    pub fn extent(&self, policy: &Policy, scene: &Scene) -> Extent<'_> {
        let (form, patterns) = (self.form(), self.path_patterns(policy, scene));
        let samples = match form {
            Form::Command(pattern) => match wildcard::open_head(pattern) {
                Some(head) => vec![head.to_owned(), format!("{head} *")],
                None => vec![pattern.to_owned()],
            },
            Form::Path(..) => patterns.iter().flat_map(path_samples).collect(),
            Form::Domain("*") => vec!["*".into(), "*.*".into()],
            Form::Tool(text) | Form::Domain(text) | Form::Subject(_, text) => vec![text.to_owned()],
            Form::Void => Vec::new(),
        };
        let samples = samples.iter().map(|sample| sample.replace('*', ANYTHING)).collect();
        Extent { form, restricts: self.list != Verdict::Allow, patterns, samples }
    }
}

/// The pattern with each `**` standing for no folder, and for more than any pattern spells out.
fn path_samples(pattern: &PathPattern<'_>) -> [String; 2] {
    ["", "*/*/*/*/*/*/*/*"].map(|folders| {
        let parts = pattern.parts.iter().enumerate().map(|(index, &part)| match part {
            "**" if index + 1 == pattern.parts.len() => "*",
            "**" => folders,
            name => name,
        });
        pattern.base.join(parts.collect::<PathBuf>()).to_string_lossy().into_owned()
    })
}

impl<'r> Extent<'r> {
    /// The text that a shell rule's commands start with, and nothing for any other rule. An extent
    /// includes another only if the other's stem starts with its own.
    pub fn stem(&self) -> &'r str {
        let Form::Command(pattern) = self.form else { return "" };
        let head = wildcard::open_head(pattern).unwrap_or(pattern);
        head.split(['*', '\\']).next().unwrap_or_default()
    }

    /// Whether it matches all that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        let all = |matches: &dyn Fn(&str) -> bool| {
            !other.samples.is_empty() && other.samples.iter().all(|sample| matches(sample))
        };
        match (self.form, other.form) {
            (Form::Tool(wide), Form::Tool(_)) => {
                all(&|tool| names_tool(wide, tool, self.restricts))
            }
            (Form::Tool(wide), Form::Command(_)) => wide == "Bash",
            (Form::Tool(wide), Form::Domain(_)) => wide == "WebFetch",
            (Form::Tool(wide), Form::Subject(tool, _)) => names_tool(wide, tool, self.restricts),
            (Form::Command(wide), Form::Command(_)) => {
                all(&|command| wildcard::matches_command(wide, command))
            }
            (Form::Domain(wide), Form::Domain(_)) => all(&|host| domain::matches(wide, host)),
            (Form::Subject(tool, wide), Form::Subject(same, _)) if tool == same => {
                all(&|subject| wildcard::matches(wide, subject))
            }
            (Form::Path(access, wide), Form::Path(other_access, narrow)) => {
                let is_exact = !wide.contains(['?', '[']) && !narrow.starts_with('!');
                let covers = |path: &str| {
                    self.patterns.iter().any(|it| !it.negated && it.covers(path.as_ref()))
                };
                access == other_access && is_exact && all(&covers)
            }
            _ => false,
        }
    }
}
