//! Steps 1 and 3: deny and ask rules, and the settings that block what is outside.

use darf_effects::{ANY, CommandId, Git, Kind, Noun, Operation, Request, Text, Unknown, Verb};

use super::Ladder;
use super::reach::PathRules;
use super::touch::{Act, Touch};
use crate::rule::command::Commands;
use crate::rule::{Fit, domain};
use crate::{Decision, Form, Rule, Step, Verdict, listed};

/// A part of the call that a rule matches, or might.
pub(super) struct Hit<'a> {
    pub fit: Fit,
    pub rule: &'a Rule,
    pub command: CommandId,
    /// What the command does that the rule is about, such as "reads `.env`".
    pub deed: Option<String>,
    /// How to do the rest without it.
    pub advice: Option<String>,
}

impl<'a> Hit<'a> {
    pub fn new(fit: Fit, rule: &'a Rule, command: CommandId) -> Self {
        Self { fit, rule, command, deed: None, advice: None }
    }
}

type Forms<'a> = [(&'a Rule, Form<'a>)];

impl<'a> Ladder<'a> {
    /// The decision of the rules in `list`. One that only might match asks.
    pub(super) fn restriction(&self, list: Verdict) -> Option<Decision> {
        let rules = self.case.policy.rules().iter().rev().filter(|rule| rule.list == list);
        let rules: Vec<_> = rules.map(|rule| (rule, rule.form())).collect();
        if rules.is_empty() {
            return None;
        }
        let searches: [fn(&Self, &Forms<'a>) -> Option<Hit<'a>>; 5] =
            [Self::tool_hit, Self::command_hit, Self::path_hit, Self::host_hit, Self::unseen_hit];
        let hit = surest(searches.into_iter().filter_map(|search| search(self, &rules)))?;
        Some(self.explain(hit))
    }

    fn tool_hit(&self, rules: &Forms<'a>) -> Option<Hit<'a>> {
        let (rule, _) = rules.iter().find(|(rule, form)| rule.names(*form, self.case.call))?;
        Some(Hit::new(Fit::Yes, rule, 0))
    }

    fn command_hit(&self, rules: &Forms<'a>) -> Option<Hit<'a>> {
        if !self.is_shell() {
            return None;
        }
        let source = self.case.call.field("command").unwrap_or_default();
        let commands = Commands::new(self.case.analysis, self.case.scene, source);
        surest(rules.iter().take_while(|_| self.has_time()).filter_map(|&(rule, form)| {
            let (fit, command) = match form {
                Form::Command(pattern) => commands.best(pattern)?,
                Form::Tool("Bash") if self.case.call.tool == "Monitor" => (Fit::Yes, 0),
                _ => return None,
            };
            Some(Hit::new(fit, rule, command))
        }))
    }

    fn path_hit(&self, rules: &Forms<'a>) -> Option<Hit<'a>> {
        if self.touches.is_empty() {
            return None;
        }
        let rules = PathRules::new(self, rules.iter().rev().copied());
        surest(
            self.touches
                .iter()
                .take_while(|_| self.has_time())
                .filter_map(|touch| rules.hit(touch)),
        )
    }

    fn host_hit(&self, rules: &Forms<'a>) -> Option<Hit<'a>> {
        let analysis = self.case.analysis;
        let local = analysis.effects.iter().filter(|effect| analysis.is_local(effect));
        surest(local.take_while(|_| self.has_time()).filter_map(|effect| {
            let address = address(&effect.kind)?;
            let host = Request::host_of(&address.value);
            let (rule, _) = rules.iter().find(|(_, form)| match form {
                Form::Domain(pattern) => {
                    host.as_ref().is_none_or(|host| domain::matches(pattern, host))
                }
                _ => false,
            })?;
            let fit = if host.is_some() { Fit::Yes } else { Fit::Maybe };
            let deed = Some(format!("reaches {}", host.as_deref().unwrap_or("an unknown host")));
            Some(Hit { deed, ..Hit::new(fit, rule, effect.command) })
        }))
    }

    /// Commands that cannot be listed might do anything that a shell can.
    fn unseen_hit(&self, rules: &Forms<'a>) -> Option<Hit<'a>> {
        let mut unknowns = self.case.analysis.unknowns();
        let (command, unknown) =
            unknowns.find(|(_, unknown)| matches!(unknown, Unknown::Commands(_)))?;
        let (rule, _) = rules.iter().find(|(_, form)| match form {
            Form::Command(_) | Form::Path(..) | Form::Domain(_) => true,
            Form::Tool(tool) => listed("Read Edit", tool),
            Form::Subject(..) | Form::Void => false,
        })?;
        let deed = Some(format!("cannot be followed ({})", unknown.cause()));
        Some(Hit { deed, ..Hit::new(Fit::Maybe, rule, command) })
    }

    fn explain(&self, hit: Hit<'_>) -> Decision {
        let (rule, list) = (hit.rule.reference(), hit.rule.list);
        let (verdict, matches, next) = match (hit.fit, list) {
            (Fit::Yes, Verdict::Deny) => (
                Verdict::Deny,
                "matches",
                "Do not work around it; if this is needed, ask the person to change the rule.",
            ),
            (Fit::Yes, _) => (Verdict::Ask, "matches", "The person decides whether it runs."),
            _ => (
                Verdict::Ask,
                "might match",
                "Spell out what is unknown, or let the person decide.",
            ),
        };
        let deed = hit.deed.map(|deed| format!(" {deed}, which")).unwrap_or_default();
        let (subject, next) = (self.quote(hit.command), hit.advice.as_deref().unwrap_or(next));
        let reason = format!("{subject}{deed} {matches} the {list} rule {rule}. {next}");
        let step = if list == Verdict::Deny { Step::DenyRule } else { Step::AskRule };
        let decision =
            Decision::new(verdict, step, reason).at(self.case.analysis.span(hit.command));
        Decision { rule: Some(rule), ..decision }
    }

    /// `blockReadsOutsideWorkingDirectories` and its twin for writes, which act as deny rules.
    pub(super) fn outside_block(&self) -> Option<Decision> {
        let policy = self.case.policy;
        let is_blocked = |touch: &&Touch<'_>| {
            touch.act != Act::Use
                && if touch.changes() { policy.block_writes } else { policy.block_reads }
        };
        let is_open = |path: &_| self.places.is_inside(path) || self.is_note(path);
        let blocked = self.touches.iter().filter(is_blocked);
        let outside = blocked.filter(|touch| !self.places.always(touch.path, is_open));
        let touch = outside.min_by_key(|touch| touch.path.within().is_none())?;
        let (verdict, lies) = match touch.path.within() {
            Some(_) => (Verdict::Deny, "is"),
            None => (Verdict::Ask, "may be"),
        };
        let reason = format!(
            "{} {} {}, which {lies} outside the working directories, and \
             block{}OutsideWorkingDirectories is set. The person can add its folder to \
             additionalDirectories.",
            self.quote(touch.command),
            touch.verb(),
            self.show(touch.path),
            if touch.changes() { "Writes" } else { "Reads" },
        );
        Some(
            Decision::new(verdict, Step::DenyRule, reason)
                .at(self.case.analysis.span(touch.command)),
        )
    }
}

/// The first sure hit, or else the first.
fn surest<'a>(hits: impl Iterator<Item = Hit<'a>>) -> Option<Hit<'a>> {
    let mut first = None;
    for hit in hits {
        if hit.fit == Fit::Yes {
            return Some(hit);
        }
        first = first.or(Some(hit));
    }
    first
}

/// The address that an effect connects to. A git remote's name or a folder is none.
fn address(kind: &Kind) -> Option<&Text> {
    match kind {
        Kind::Network(request) => Some(&request.url),
        // A proxy or a package registry is reached on the way to something else.
        Kind::Operate(Operation { verb: Verb::Repoint, noun: Noun::Registry, names, .. }) => {
            names.last().filter(|name| name.value.contains('.'))
        }
        Kind::Git { action: Git::Clone { url, .. }, .. } if url.value.starts_with(ANY) => Some(url),
        Kind::Git {
            action:
                Git::Clone { url, .. } | Git::Fetch { remote: url } | Git::Push { remote: url, .. },
            ..
        } => Some(url).filter(|url| url.value.contains(':') && !url.value.starts_with("file:")),
        _ => None,
    }
}
