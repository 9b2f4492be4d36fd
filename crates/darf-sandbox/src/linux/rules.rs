//! The paths that deny rules name.

use std::path::{Path, PathBuf};

use darf::policy::{Access, Form, PathPattern, Policy, Rule};
use darf::{Scene, Verdict};

use super::layout::{Restriction, real};

/// An entry of `denyRead` or `denyWrite`, as the rule that means the same.
#[derive(Debug)]
pub struct Denial {
    pub rule: Rule,
    pub source: String,
}

/// One pattern of a deny rule, started where its folder really is.
pub struct PathRule<'p> {
    pub pattern: PathPattern<'p>,
    /// The folder that it spells out, before links are followed.
    spelled: PathBuf,
    pub restriction: Restriction,
    pub source: String,
    rule: &'p Rule,
}

impl PathRule<'_> {
    /// The folder that it surely names, whether or not that exists: `a/b` for `a/b/**`, and the
    /// topmost `a` for `a/**`, which matches at any depth.
    pub fn folder(&self) -> Option<PathBuf> {
        match self.pattern.parts.as_slice() {
            _ if !self.pattern.is_folder => None,
            [] => Some(self.spelled.clone()),
            ["**", name] if !name.contains(['*', '?', '[', '\\']) => Some(self.spelled.join(name)),
            _ => None,
        }
    }
}

/// The path rules that deny, in the order in which they are written.
pub struct PathRules<'p>(Vec<PathRule<'p>>);

impl<'p> PathRules<'p> {
    pub fn new(policy: &'p Policy, denials: &'p [Denial], scene: &Scene) -> Self {
        let denies = policy.rules().iter().filter(|rule| rule.list == Verdict::Deny);
        let denies = denies.map(|rule| (rule, None));
        let mut rules = Vec::new();
        for (rule, setting) in denies.chain(denials.iter().map(|d| (&d.rule, Some(&d.source)))) {
            let restriction = match (rule.form(), setting) {
                (Form::Path(Access::Edit, _), _) => Restriction::Fixed,
                (Form::Path(Access::Read, _), Some(_)) => Restriction::Veiled,
                (Form::Path(Access::Read, _), None) => Restriction::Sealed,
                _ => continue,
            };
            for pattern in rule.path_patterns(policy, scene) {
                let mut pattern = pattern.rooted();
                let base = real(&pattern.base);
                let spelled = std::mem::replace(&mut pattern.base, base);
                let named = || format!("the deny rule {}", rule.reference());
                let source = setting.cloned().unwrap_or_else(named);
                rules.push(PathRule { pattern, spelled, restriction, source, rule });
            }
        }
        Self(rules)
    }

    /// The rules that are no exceptions.
    pub fn all(&self) -> impl Iterator<Item = &PathRule<'p>> {
        self.0.iter().filter(|rule| !rule.pattern.negated)
    }

    /// The strictest rule that names `path` itself.
    pub fn naming(&self, path: &Path) -> Option<&PathRule<'p>> {
        let is_excepted = |index: usize, rule: &PathRule<'_>| {
            self.0.iter().skip(index).any(|later| {
                later.pattern.negated
                    && later.restriction == rule.restriction
                    && later.rule.file == rule.rule.file
                    && later.pattern.covers(path)
            })
        };
        let named = self.0.iter().enumerate().filter(|(index, rule)| {
            !rule.pattern.negated && rule.pattern.names(path) && !is_excepted(*index, rule)
        });
        named.map(|(_, rule)| rule).max_by_key(|rule| rule.restriction)
    }

    /// Whether a rule can name something under `folder`.
    pub fn reach_into(&self, folder: &Path) -> bool {
        self.all().any(|rule| rule.pattern.reaches_into(folder))
    }

    /// The globs for the names of all that a rule can name.
    pub fn last_names(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|rule| {
            let literal = || rule.pattern.base.file_name()?.to_str();
            rule.pattern.parts.last().copied().or_else(literal)
        })
    }
}
