//! Whether a read or write reaches a path that a deny or ask rule names.

use std::cell::{Cell, OnceCell};
use std::path::Path;

use darf_effects::Reading;

use super::Ladder;
use super::restriction::Hit;
use super::touch::{Act, Touch};
use crate::rule::Fit;
use crate::{Access, Form, PathPattern, Rule, Verdict};

pub(super) struct PathRule<'a> {
    rule: &'a Rule,
    access: Access,
    /// None for a bare `Read` or `Edit`, which matches every path.
    pattern: Option<PathPattern<'a>>,
    /// The pattern from where its folder really is, if that is behind a link.
    relinked: OnceCell<Option<PathPattern<'a>>>,
}

/// The path rules of one list, in the order in which they are written.
pub(super) struct PathRules<'l, 'a> {
    pub ladder: &'l Ladder<'a>,
    rules: Vec<PathRule<'a>>,
    /// How many names have been looked at on the disk for this call.
    pub names_walked: Cell<usize>,
}

impl<'l, 'a> PathRules<'l, 'a> {
    pub fn new(ladder: &'l Ladder<'a>, forms: impl Iterator<Item = (&'a Rule, Form<'a>)>) -> Self {
        let mut rules = Vec::new();
        for (rule, form) in forms {
            let entry =
                |access, pattern| PathRule { rule, access, pattern, relinked: OnceCell::new() };
            match form {
                Form::Tool("Read") => rules.push(entry(Access::Read, None)),
                Form::Tool("Edit") => rules.push(entry(Access::Edit, None)),
                Form::Path(Access::Edit, _) if !ladder.touches.iter().any(Touch::changes) => {}
                Form::Path(access, written) => {
                    let patterns = rule.patterns_of(written, ladder.case.policy, ladder.case.scene);
                    rules.extend(patterns.into_iter().map(|pattern| entry(access, Some(pattern))));
                }
                _ => {}
            }
        }
        Self { ladder, rules, names_walked: Cell::new(0) }
    }

    pub fn hit(&self, touch: &Touch<'_>) -> Option<Hit<'a>> {
        let rules: Vec<_> = self.rules.iter().filter(|rule| rule.concerns(touch)).collect();
        let first = rules.first()?;
        let hit = |fit, rule: &PathRule<'a>, path: &dyn std::fmt::Display| Hit {
            deed: Some(format!("{} {}", touch.verb(), self.ladder.show(path))),
            ..Hit::new(fit, rule.rule, touch.command)
        };
        let Some(root) = touch.path.within() else {
            let may_match = |rule: &&&PathRule<'a>| {
                let is_tree = matches!(touch.act, Act::Read(Reading::Tree { .. }));
                is_tree || rule.pattern.as_ref().is_none_or(|pattern| pattern.may_cover(touch.path))
            };
            return rules.iter().find(may_match).map(|rule| hit(Fit::Maybe, rule, touch.path));
        };
        let Some(names) = self.ladder.places.names(root) else {
            let covering = self.covering(&rules, root);
            let fit = if covering.is_some() { Fit::Yes } else { Fit::Maybe };
            return Some(hit(fit, covering.unwrap_or(first), touch.path));
        };
        if let Some((rule, name)) =
            names.iter().find_map(|name| Some((self.covering(&rules, name)?, name)))
        {
            return Some(hit(Fit::Yes, rule, &name.display()));
        }
        let rules: Vec<_> =
            rules.into_iter().filter(|rule| self.looks_below(rule, touch)).collect();
        let Some((fit, rule, found)) =
            names.iter().find_map(|name| self.find_below(&rules, name, touch))
        else {
            // A file that is yet to be made is not on the disk.
            let made = Some(Path::new(&touch.path.path)).filter(|_| touch.act == Act::Write)?;
            return Some(hit(Fit::Maybe, self.covering(&rules, made)?, touch.path));
        };
        let advice = (fit == Fit::Yes).then(|| self.leave_out(touch, &found)).flatten();
        Some(Hit { advice, ..hit(fit, rule, &found.display()) })
    }

    /// Whether `rule` is about what lies under the touched folder too.
    fn looks_below(&self, rule: &PathRule<'_>, touch: &Touch<'_>) -> bool {
        match touch.act {
            // Claude Code leaves denied files out of its own search; other hosts say that they do not.
            Act::Read(Reading::Tree { .. }) => {
                let call = self.ladder.case.call;
                call.tool != "Grep" || call.input.get("unfiltered").is_some()
            }
            Act::Read(Reading::Presence | Reading::Names | Reading::LinkedNames) | Act::Link(_) => {
                false
            }
            Act::Fill(_)
            | Act::Restamp
            | Act::Revert(_)
            | Act::Remove { recursive: true, moved: false } => rule.access == Access::Edit,
            Act::Remove { moved: true, .. } => true,
            Act::Read(Reading::Contents) | Act::Use | Act::Write | Act::Remove { .. } => {
                touch.path.exact().is_none()
            }
        }
    }

    /// The first rule that covers `path`, and to which no later `!` rule makes an exception.
    pub fn covering<'r>(
        &self,
        rules: &[&'r PathRule<'a>],
        path: &Path,
    ) -> Option<&'r PathRule<'a>> {
        rules.first().filter(|_| self.ladder.has_time())?;
        rules.iter().copied().find(|rule| {
            let Some(pattern) = &rule.pattern else { return true };
            let relinked = || self.relinked(rule, path).is_some_and(|real| real.covers(path));
            (pattern.covers(path) || relinked()) && !self.is_excepted(rule, pattern, path)
        })
    }

    /// As in gitignore, nothing under an excluded folder can be excepted. Nor can one file make an
    /// exception to another's rule.
    fn is_excepted(&self, rule: &PathRule<'_>, pattern: &PathPattern<'_>, path: &Path) -> bool {
        let later = self.rules.iter().skip_while(|other| !std::ptr::eq(other.rule, rule.rule));
        let mut exceptions = later
            .filter(|other| other.access == rule.access && other.rule.file == rule.rule.file)
            .filter_map(|other| other.pattern.as_ref().filter(|pattern| pattern.negated));
        exceptions.any(|exception| exception.names(path))
            && !path.parent().is_some_and(|folder| pattern.covers(folder))
    }

    /// Looked up only for paths outside the working directories, which most calls never touch.
    fn relinked<'r>(&self, rule: &'r PathRule<'a>, path: &Path) -> Option<&'r PathPattern<'a>> {
        if self.ladder.places.is_inside(path) {
            return None;
        }
        let relink = || {
            let mut rooted = rule.pattern.as_ref()?.rooted();
            let real = self.ladder.places.names(&rooted.base)?.pop()?;
            (std::mem::replace(&mut rooted.base, real) != rooted.base).then_some(rooted)
        };
        rule.relinked.get_or_init(relink).as_ref()
    }

    /// How to search or copy a folder without the file that a rule names.
    fn leave_out(&self, touch: &Touch<'_>, found: &Path) -> Option<String> {
        let rules: Vec<_> = self.rules.iter().filter(|rule| rule.concerns(touch)).collect();
        let top =
            found.ancestors().take_while(|path| self.covering(&rules, path).is_some()).last()?;
        let name = top.file_name()?.to_str()?;
        let form = match self.ladder.case.analysis.command(touch.command)?.program()? {
            "grep" | "egrep" | "fgrep" if top != found => format!("--exclude-dir='{name}'"),
            "grep" | "egrep" | "fgrep" | "tar" | "rsync" | "diff" => format!("--exclude='{name}'"),
            "rg" => format!("--glob '!{name}'"),
            "git" if !touch.changes() => {
                format!("-- ':!*{name}{}'", if top == found { "" } else { "/*" })
            }
            _ => return Some("Name the files that are needed, and leave that one out.".to_owned()),
        };
        Some(format!("Leave it out with `{form}`, or name the folders that are needed."))
    }
}

impl PathRule<'_> {
    pub fn reaches_into(&self, folder: &Path) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.reaches_into(folder))
    }

    /// A `Read` deny rule also stops writes.
    fn concerns(&self, touch: &Touch<'_>) -> bool {
        let applies = match self.access {
            Access::Edit => touch.changes(),
            Access::Read => !touch.changes() || self.rule.list == Verdict::Deny,
        };
        applies && !self.pattern.as_ref().is_some_and(|pattern| pattern.negated)
    }
}
