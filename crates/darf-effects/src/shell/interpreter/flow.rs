//! Lists, pipelines, subshells and conditions.

use std::collections::BTreeSet;

use super::descriptors::Channel;
use super::state::State;
use super::{Shell, blurred};
use crate::shell::syntax::{Arm, Form, Joint, List, Pipeline, Statement, Word};
use crate::{Kind, Origin, Text, Writing};

impl Shell<'_, '_> {
    /// Follows a nested list.
    pub(super) fn list(&mut self, list: &[Pipeline]) -> Text {
        self.deeper(|shell| shell.sequence(list))
    }

    pub(super) fn sequence(&mut self, list: &[Pipeline]) -> Text {
        let mut output = Text::default();
        for chain in list.chunk_by(|_, next| next.joint != Joint::Then) {
            if self.analyser.is_exhausted() {
                break;
            }
            self.settle();
            if chain.last().is_some_and(|last| last.background) {
                self.background(chain, &mut output);
            } else {
                self.chain(chain, &mut output);
            }
        }
        output
    }

    fn background(&mut self, chain: &[Pipeline], output: &mut Text) {
        self.concurrent_since.get_or_insert(self.analyser.analysis.effects.len());
        let printed = self.branch(|shell| {
            shell.subshell(|shell| {
                let mut printed = Text::default();
                shell.chain(chain, &mut printed);
                printed
            })
        });
        self.append(output, &printed);
    }

    /// Follows pipelines that are joined by `&&` and `||`.
    fn chain(&mut self, chain: &[Pipeline], output: &mut Text) {
        let mut doubtful_since = None;
        for (index, pipeline) in chain.iter().enumerate() {
            let bypass = self.pass_joint(pipeline.joint);
            if pipeline.joint == Joint::Or {
                self.analyser.doubt_writes(doubtful_since.take());
            }
            let optional = bypass.as_ref().is_some_and(|bypass| !bypass.dead);
            if optional && doubtful_since.is_none() {
                doubtful_since = Some(self.analyser.count_writes());
            }
            self.link(pipeline, optional, index + 1 < chain.len(), output);
            self.rejoin(pipeline.joint, bypass);
        }
        self.analyser.doubt_writes(doubtful_since);
    }

    /// Enters the state in which the next pipeline runs, and returns that in which it does not.
    fn pass_joint(&mut self, joint: Joint) -> Option<State> {
        match joint {
            Joint::Then => None,
            Joint::And => Some(self.take_failure()),
            Joint::Or => Some(self.enter_failure()),
        }
    }

    fn rejoin(&mut self, joint: Joint, bypass: Option<State>) {
        let Some(bypass) = bypass else { return };
        if joint == Joint::And {
            self.may_fail_in(bypass);
        } else {
            self.failure = Some(self.take_failure());
            self.merge(bypass);
        }
    }

    /// Follows one pipeline of a chain.
    fn link(&mut self, pipeline: &Pipeline, optional: bool, followed: bool, output: &mut Text) {
        let (was_dead, tested) = (self.state.dead, usize::from(followed || pipeline.negated));
        self.tested += tested;
        self.branches += usize::from(optional);
        let printed = match pipeline.stages.as_slice() {
            [only] => self.statement(only),
            stages => self.stages(stages),
        };
        self.branches -= usize::from(optional);
        self.note_state_for_traps();
        self.conclude(pipeline);
        self.tested -= tested;
        if !was_dead {
            self.append(output, &if optional { blurred(printed) } else { printed });
        }
    }

    /// Applies `!` and `set -e` to the pipeline's outcome.
    fn conclude(&mut self, pipeline: &Pipeline) {
        let stages = pipeline.stages.as_slice();
        let is_simple = matches!(stages, [Statement { form: Form::Simple(_), .. }]);
        if pipeline.negated {
            self.failure = Some(self.enter_failure());
        } else if is_simple && self.tested == 0 && self.state.options.exits_on_error {
            self.cannot_fail();
        }
    }

    fn stages(&mut self, stages: &[Statement]) -> Text {
        let Some((last, earlier)) = stages.split_last() else { return Text::default() };
        let (descriptors, piped_from) = (self.descriptors.clone(), self.context.piped_from);
        let first_effect = self.analyser.analysis.effects.len();
        for stage in earlier {
            let piped = self.capture(|shell| shell.statement(stage));
            self.descriptors.set(0, Channel::input(piped));
            self.context.piped_from = self.last;
        }
        // zsh, and bash with `lastpipe`, run the last stage in the shell itself.
        let output = self.perhaps(|shell| shell.statement(last));
        self.doubt_order(first_effect);
        (self.descriptors, self.context.piped_from) = (descriptors, piped_from);
        output
    }

    /// The effects from `first` on may happen in any order, so a script may hold what is written to
    /// it only later in the text.
    pub(super) fn doubt_order(&mut self, first: usize) {
        let effects = self.analyser.analysis.effects.get(first..).unwrap_or_default();
        let mut scripts = BTreeSet::new();
        let races = effects.iter().any(|effect| match &effect.kind {
            Kind::Execute { path } => {
                scripts.insert(&path.path);
                false
            }
            Kind::Evaluate { origins } => {
                scripts.extend(origins.iter().filter_map(|origin| match origin {
                    Origin::File(path) => Some(&path.path),
                    _ => None,
                }));
                false
            }
            Kind::Write { path, how, .. } => {
                !matches!(how, Writing::Create | Writing::Attributes | Writing::TreeAttributes)
                    && scripts.contains(&path.path)
            }
            _ => false,
        });
        if self.spend(effects.len()) && races {
            self.unknown_commands("a script may be run while the call writes it");
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Text {
        let outer = self.span;
        self.span = self.context.span.unwrap_or(statement.span);
        let output = match self.forks(statement) {
            forks if forks.is_empty() => self.unforked(statement),
            forks => self.each_fork(&forks, statement),
        };
        self.span = outer;
        output
    }

    pub(super) fn unforked(&mut self, statement: &Statement) -> Text {
        match &statement.form {
            Form::Simple(simple) => self.simple(simple, &statement.redirects),
            form if statement.redirects.is_empty() => self.compound(form),
            form => self.redirected_compound(form, &statement.redirects),
        }
    }

    pub(super) fn compound(&mut self, form: &Form) -> Text {
        match form {
            Form::Simple(simple) => self.simple(simple, &[]),
            Form::Subshell(list) => self.subshell(|shell| shell.list(list)),
            Form::Group(list) => self.list(list),
            Form::If(branches, otherwise) => self.conditional(branches, otherwise),
            Form::While { until, condition, body } => self.repeat_while(*until, condition, body),
            Form::For { name, words, select, body } => self.iterate(name, words, *select, body),
            Form::Count(header, body) => self.count(header, body),
            Form::Case(subject, arms) => self.case(subject, arms),
            Form::Function(function) => self.define(function),
            Form::Test(test) => self.test(test),
            Form::Arithmetic(expression) => self.arithmetic_command(expression),
            Form::Coprocess(name, statement) => self.coprocess(name.as_deref(), statement),
        }
    }

    fn coprocess(&mut self, name: Option<&str>, statement: &Statement) -> Text {
        self.concurrent_since.get_or_insert(self.analyser.analysis.effects.len());
        self.capture(|shell| {
            shell.descriptors.set(0, Channel::input(Text::unknown()));
            shell.deeper(|shell| shell.statement(statement))
        });
        if let Some(name) = name {
            self.set(name, vec![crate::NAME.to_string().into(); 2]);
        }
        Text::default()
    }

    /// Follows a condition. The state is then that in which it holds.
    pub(super) fn condition(&mut self, list: &[Pipeline]) -> Text {
        self.tested += 1;
        let output = self.list(list);
        self.tested -= 1;
        output
    }

    fn conditional(&mut self, branches: &[(List, List)], otherwise: &[Pipeline]) -> Text {
        let (mut output, mut after) = (Text::default(), None);
        for (condition, body) in branches {
            let printed = self.branch(|shell| shell.condition(condition));
            self.append(&mut output, &printed);
            let failure = self.take_failure();
            self.alternative(body, &mut output, &mut after);
            self.state = failure;
        }
        self.alternative(otherwise, &mut output, &mut after);
        self.state = after.unwrap_or_else(|| self.state.clone());
        output
    }

    fn case(&mut self, subject: &Word, arms: &[Arm]) -> Text {
        let subject = self.scalar(subject);
        // A script does not run the subcommands that it was not asked for.
        let is_script = matches!(self.context.via, crate::Via::Script(_));
        let asked =
            subject.known().filter(|word| is_script && word.is_ascii() && self.branches == 0);
        let is_other = |pattern: &str| {
            let is_plain =
                pattern.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:".contains(&byte));
            is_plain && asked.is_some_and(|word| !word.eq_ignore_ascii_case(pattern))
        };
        let (mut output, mut after) = (Text::default(), None);
        let (mut is_exhaustive, mut may_fall_in) = (false, false);
        for arm in arms {
            let mut may_match = may_fall_in;
            for pattern in &arm.patterns {
                let pattern = self.optional(|shell| shell.pattern(pattern));
                is_exhaustive |= pattern.as_deref() == Some("*");
                may_match |= !pattern.as_deref().is_some_and(is_other);
            }
            may_fall_in = may_match && arm.falls_through;
            if !may_match {
                continue;
            }

            let before = self.state.clone();
            self.alternative(&arm.body, &mut output, &mut after);
            if arm.falls_through { self.merge(before) } else { self.state = before }
        }
        self.state.dead |= is_exhaustive;
        self.merge_any(after);
        output
    }

    /// Follows one of several bodies, and adds the state at its end to `after`.
    fn alternative(&mut self, body: &[Pipeline], output: &mut Text, after: &mut Option<State>) {
        let printed = self.branch(|shell| shell.list(body));
        self.append(output, &printed);
        self.settle();
        *after = Some(self.merged_with(after.take()));
    }

    /// Follows something that may not run.
    pub(super) fn branch(&mut self, follow: impl FnOnce(&mut Self) -> Text) -> Text {
        let writes = self.analyser.count_writes();
        self.branches += 1;
        let output = follow(self);
        self.branches -= 1;
        self.analyser.doubt_writes(Some(writes));
        blurred(output)
    }

    /// Follows something that may leave the state as it is.
    pub(super) fn perhaps<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let before = Box::new(self.state.clone());
        let result = follow(self);
        self.settle();
        self.merge(*before);
        result
    }

    /// Follows expansions that the shell may skip.
    pub(super) fn optional<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let writes = self.analyser.count_writes();
        let result = self.perhaps(follow);
        self.analyser.doubt_contents(writes);
        result
    }

    /// Follows something in a copy of this shell.
    pub(super) fn subshell(&mut self, follow: impl FnOnce(&mut Self) -> Text) -> Text {
        let outer = Box::new((self.state.clone(), self.failure.take(), self.exited.take()));
        let (descriptors, jumps) = (self.descriptors.clone(), self.jumps);
        let (loops, traps) = (std::mem::take(&mut self.loops), std::mem::take(&mut self.traps));
        self.state.dead = false;
        self.branches += 1;
        let writes = self.analyser.count_writes();
        let mut output = follow(self);
        if self.jumps != jumps || self.state.options.exits_on_error {
            self.analyser.doubt_contents(writes);
        }
        self.end(&mut output);
        self.branches -= 1;
        (self.state, self.failure, self.exited) = *outer;
        (self.descriptors, self.loops, self.traps) = (descriptors, loops, traps);
        if std::mem::replace(&mut self.jumps, jumps) == jumps { output } else { blurred(output) }
    }

    /// Follows something in a subshell whose output goes to a pipe.
    pub(super) fn capture(&mut self, follow: impl FnOnce(&mut Self) -> Text) -> Text {
        let outer = Box::new(std::mem::take(&mut self.stray));
        let mut output = self.subshell(|shell| {
            shell.descriptors.capture();
            follow(shell)
        });
        output.push_output(&self.stray);
        if !outer.value.is_empty() {
            self.let_stray(&outer);
        }
        output
    }

    pub(super) fn merge(&mut self, other: State) {
        let work = self.state.merge(other);
        self.spend(work);
    }

    pub(super) fn merge_any(&mut self, other: Option<State>) {
        if let Some(other) = other {
            self.merge(other);
        }
    }

    /// A state that may be `other` or the present one.
    pub(super) fn merged_with(&mut self, other: Option<State>) -> State {
        let Some(mut other) = other else { return self.state.clone() };
        let work = other.merge(self.state.clone());
        self.spend(work);
        other
    }

    /// Forgets whether the last command succeeded.
    pub(super) fn settle(&mut self) {
        let failure = self.failure.take();
        self.merge_any(failure);
    }

    pub(super) fn take_failure(&mut self) -> State {
        self.failure.take().unwrap_or_else(|| self.state.clone())
    }

    /// Goes on as if the last command had failed, and returns the state had it succeeded.
    pub(super) fn enter_failure(&mut self) -> State {
        let failure = self.take_failure();
        std::mem::replace(&mut self.state, failure)
    }

    pub(super) fn cannot_fail(&mut self) {
        self.failure = Some(self.state.unreachable());
    }

    /// Notes that the last command may also fail and leave `state`.
    pub(super) fn may_fail_in(&mut self, mut state: State) {
        let work = state.merge(self.take_failure());
        self.spend(work);
        self.failure = Some(state);
    }
}
