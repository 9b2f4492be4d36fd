//! Step 7: which allow rule covers a call, a command or a path. None is ever widened.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use darf_effects::{Command, Text};

use super::{Ladder, variables};
use crate::rule::shell_pattern::is_assignment;
use crate::rule::{domain, wildcard};
use crate::{Access, Form, Mode, PathPattern, Rule, Verdict, listed};

/// Stands for white space inside a word, so that `'npm test'` is not taken for `npm test`.
const INNER_SPACE: char = '\u{A0}';

/// The allow rules in force in the session's mode.
pub(super) struct AllowRules<'l, 'a> {
    ladder: &'l Ladder<'a>,
    paths: OnceCell<Vec<(&'a Rule, Access, PathPattern<'a>)>>,
}

impl<'l, 'a> AllowRules<'l, 'a> {
    pub fn new(ladder: &'l Ladder<'a>) -> Self {
        Self { ladder, paths: OnceCell::new() }
    }

    /// The rules that pass a quick look, latest first.
    fn candidates(
        &self,
        may_matter: impl Fn(&Rule) -> bool,
    ) -> impl Iterator<Item = (&'a Rule, Form<'a>)> {
        let rules = self.ladder.case.policy.rules().iter().rev();
        rules
            .filter(move |rule| rule.list == Verdict::Allow && may_matter(rule))
            .map(|rule| (rule, rule.form()))
    }

    /// The candidates for which `test` holds, but for those that review suspends.
    fn matching(
        &self,
        may_matter: impl Fn(&Rule) -> bool,
        test: impl Fn(&Rule, Form<'a>) -> bool,
    ) -> impl Iterator<Item = (&'a Rule, Form<'a>)> {
        let is_suspended =
            |rule| self.ladder.reviews() && self.ladder.case.policy.suspends_in_auto(rule);
        self.candidates(may_matter)
            .filter(move |&(rule, form)| test(rule, form) && !is_suspended(rule))
    }

    /// The rule that covers all of the call by its tool.
    pub fn for_call(&self) -> Option<&'a Rule> {
        let call = self.ladder.case.call;
        // What an MCP tool changes is not known, so it does not run unasked during planning.
        if self.ladder.mode == Mode::Plan && call.tool.starts_with("mcp__") {
            return None;
        }
        let covers = |rule: &Rule, form| match form {
            // `Edit(*)` looks like a path pattern but is none, so it stays with its own tool.
            Form::Tool("Edit") if rule.text == "Edit" => {
                listed("Edit Write MultiEdit NotebookEdit", &call.tool)
            }
            Form::Tool("Read") => listed("Read Grep Glob LS NotebookRead", &call.tool),
            _ => rule.names(form, call),
        };
        self.matching(may_be_about_more, covers).next().map(|(rule, _)| rule)
    }

    /// The rules that match `command`, with their patterns.
    pub fn for_command(&self, command: &Command) -> Vec<(&'a Rule, &'a str)> {
        let expanded = spelled_out(&command.words);
        let whole_call = self.ladder.case.call.field("command").map(str::trim);
        let needs_spelling = variables::first_harmful(command).is_some();
        let covers = |_: &Rule, form| {
            let Form::Command(pattern) = form else { return false };
            if whole_call == Some(pattern) && !pattern.contains('*') {
                return true;
            }
            // Without a wildcard the reference compares text, so `\*` is no escape.
            if pattern.contains("\\*") && wildcard::before_wildcard(pattern).is_none() {
                return !needs_spelling && command.written.as_deref() == Some(pattern);
            }
            let spaced = single_spaced(pattern);
            let (assignments, pattern) = split_assignments(&spaced);
            let mut texts = [expanded.as_str()].into_iter().chain(command.written.as_deref());
            texts.any(|text| wildcard::matches_command(pattern, text))
                && ((assignments.is_empty() && !needs_spelling)
                    || spells_variables(assignments, command))
        };
        let pattern = |(rule, form)| match form {
            Form::Command(pattern) => Some((rule, pattern)),
            _ => None,
        };
        let mut texts = vec![expanded.as_str()];
        texts.extend(command.written.as_deref().into_iter().chain(whole_call));
        texts.dedup();
        // The variables that a pattern may start with are not among the command's words.
        let may_assign = |rule: &Rule| !command.variables.is_empty() && rule.text.contains('=');
        let may_match = |rule: &Rule| {
            rule.text.starts_with("Bash(")
                && (!rule.is_about_other_than(&texts) || may_assign(rule))
        };
        self.matching(may_match, covers).filter_map(pattern).collect()
    }

    /// The rule that gives `access` to `path`. An `Edit` rule allows reading too.
    pub fn for_path(&self, access: Access, path: &Path) -> Option<&'a Rule> {
        if !self.ladder.has_time() {
            return None;
        }
        let paths = self.paths.get_or_init(|| {
            let case = self.ladder.case;
            let patterns = |(rule, form): (&'a Rule, Form<'a>)| {
                let Form::Path(access, written) = form else { return None };
                let patterns = rule.patterns_of(written, case.policy, case.scene).into_iter();
                Some(patterns.map(move |pattern| (rule, access, pattern)))
            };
            self.candidates(may_be_about_more).filter_map(patterns).flatten().collect()
        });
        let matching = paths.iter().filter(|(_, given, pattern)| {
            (*given == Access::Edit || access == Access::Read) && pattern.covers(path)
        });
        // The rules are in reverse order, so the first is the one that gitignore would go by.
        matching.map(|(rule, _, pattern)| (!pattern.negated).then_some(*rule)).next()?
    }

    pub fn for_host(&self, host: &str) -> Option<&'a Rule> {
        let covers = |_: &Rule, form| matches!(form, Form::Domain(pattern) if domain::matches(pattern, host));
        self.matching(may_be_about_more, covers).next().map(|(rule, _)| rule)
    }
}

/// Whether a rule may be about anything but single shell commands.
fn may_be_about_more(rule: &Rule) -> bool {
    !rule.is_about_other_than(&[])
}

fn spelled_out(words: &[Text]) -> String {
    let mut text = String::with_capacity(words.iter().map(|word| word.value.len() + 1).sum());
    for word in words {
        text.extend(word.value.chars().map(|c| if c.is_whitespace() { INNER_SPACE } else { c }));
        text.push(' ');
    }
    text.pop();
    text
}

/// In a pattern with a wildcard, the reference takes a run of spaces for one.
fn single_spaced(pattern: &str) -> Cow<'_, str> {
    if pattern.ends_with(" *") && pattern.contains("  ") && !pattern.contains(['"', '\'']) {
        pattern.split_ascii_whitespace().collect::<Vec<_>>().join(" ").into()
    } else {
        pattern.into()
    }
}

/// The leading `NAME=value` words of a pattern, and the rest.
fn split_assignments(pattern: &str) -> (&str, &str) {
    let length =
        pattern.split_inclusive(' ').take_while(|word| is_assignment(word)).map(str::len).sum();
    pattern.split_at_checked(length).unwrap_or(("", pattern))
}

/// Whether the command has each of the pattern's variables, and no other that is harmful.
fn spells_variables(assignments: &str, command: &Command) -> bool {
    let spells = |pattern: &str, (name, value): &(String, Text)| {
        wildcard::matches(&pattern.replace(['"', '\''], ""), &format!("{name}={}", value.value))
    };
    let patterns = assignments.split_ascii_whitespace();
    patterns
        .clone()
        .all(|pattern| command.variables.iter().any(|variable| spells(pattern, variable)))
        && command.variables.iter().all(|variable| {
            variables::is_harmless(&variable.0, &variable.1)
                || patterns.clone().any(|pattern| spells(pattern, variable))
        })
}
