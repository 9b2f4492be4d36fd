//! Simple commands: finding out what a name stands for, and following that.

use super::Shell;
use super::redirects::Opened;
use super::state::Meaning;
use super::variables::Saved;
use crate::run::Run;
use crate::shell::syntax::{Assignment, Form, Redirect, Simple, plain};
use crate::shell::{glob, printing};
use crate::{ANY, CommandId, Text, listed};

/// The builtins whose prefix assignments may last.
const SPECIAL: &str =
    ": . source eval exec export readonly set shift trap unset times declare typeset";

/// A command that has been listed and is now followed.
#[derive(Clone, Copy)]
pub struct Invocation<'w> {
    pub id: CommandId,
    /// The first command that was listed for the statement, substitutions included.
    pub first: CommandId,
    pub name: &'w str,
    pub args: &'w [Text],
}

/// Whether the words are an `exec` without a program, whose redirects last.
fn is_bare_exec(words: &[Text]) -> bool {
    let mut words = words.iter().map(|word| word.value.as_str());
    words.find(|word| !matches!(*word, "command" | "--")) == Some("exec")
        && words.all(|word| word.starts_with('-'))
}

impl Shell<'_, '_> {
    pub(super) fn simple(&mut self, simple: &Simple, redirects: &[Redirect]) -> Text {
        let (first, sinks) = (self.analyser.analysis.commands.len(), self.sinks.len());
        let words = self.command_words(simple);
        let opened = self.open(redirects, sinks);
        let saved = self.assign_prefix(&simple.assignments, !words.is_empty());
        let id = self.list_command(&words, simple, &opened);
        let output = match words.split_first() {
            Some((name, args)) => self.invoke(Invocation { id, first, name: &name.value, args }),
            // For redirects alone, zsh runs `cat`.
            None if self.may_be_zsh && simple.assignments.is_empty() && !redirects.is_empty() => {
                self.only_assign(first == id);
                super::blurred(self.descriptors.input())
            }
            None => self.only_assign(first == id),
        };
        self.end_prefix(&saved, &words);
        self.last = Some(id);
        self.close(opened, id, output, is_bare_exec(&words))
    }

    fn command_words(&mut self, simple: &Simple) -> Vec<Text> {
        let mut words = self.words(&simple.words);
        if self.state.options.drops_unmatched {
            for word in words.iter_mut().filter(|it| it.glob.is_some() && glob::is_glob(&it.value))
            {
                *word = Text { splits: true, may_start_empty: true, ..word.with_value(ANY) };
            }
        }
        words
    }

    fn list_command(&mut self, words: &[Text], simple: &Simple, opened: &Opened) -> CommandId {
        let id = self.record(words.to_vec(), (!words.is_empty()).then(|| simple.written.clone()));
        self.report_inputs(opened, id);
        id
    }

    fn only_assign(&mut self, is_plain: bool) -> Text {
        if is_plain {
            self.cannot_fail();
        }
        Text::default()
    }

    pub(super) fn redirected_compound(&mut self, form: &Form, redirects: &[Redirect]) -> Text {
        let opened = self.open(redirects, self.sinks.len());
        let id = self.record(Vec::new(), None);
        self.report_inputs(&opened, id);
        let output = self.compound(form);
        self.close(opened, id, output, false)
    }

    /// Makes the assignments. For a command they are exported, and what they shadow is returned.
    fn assign_prefix(&mut self, assignments: &[Assignment], for_command: bool) -> Vec<Saved> {
        let mut saved = Vec::new();
        for assignment in assignments {
            saved.extend(for_command.then(|| self.save(&assignment.name)));
            self.assign(assignment);
            if for_command {
                self.export(&assignment.name);
            }
        }
        saved
    }

    fn end_prefix(&mut self, saved: &[Saved], words: &[Text]) {
        if saved.is_empty() {
            return;
        }
        self.settle();
        // A function may make them last, as with `export`.
        let is_function = |name: &str| self.state.meanings.contains_key(name);
        let may_last = words
            .first()
            .is_some_and(|name| listed(SPECIAL, &name.value) || is_function(&name.value));
        saved.iter().rev().for_each(|saved| self.restore(saved, !may_last));
    }

    fn invoke(&mut self, call: Invocation<'_>) -> Text {
        let Some(meanings) = self.state.meanings.get(call.name).cloned() else {
            return self.builtin_or_program(call);
        };
        self.either(meanings.len(), &mut |shell, index| match meanings.get(index) {
            Some(Meaning::Function(function)) => shell.call(function, call),
            Some(Meaning::Alias(text)) => shell.expand_alias(text, call),
            Some(Meaning::Program) | None => shell.builtin_or_program(call),
        })
    }

    pub(super) fn program(&mut self, call: Invocation<'_>) -> Text {
        let context = self.current();
        // These are built in, so `PATH` has no say, and they leave their input alone.
        if printing::is_builtin(call.name) {
            let mut run = Run::new(self.analyser, call.id, context);
            run.describe(call.name, call.args);
            return run.output;
        }
        self.descriptors.spend_input();
        let writes = self.analyser.count_writes();
        let mut output = self.analyser.execute(call.id, context);
        // What a nested shell prints to its other descriptors is not gathered.
        let started_more = self.analyser.analysis.commands.len() > call.id + 1;
        if started_more {
            // It may stop before it comes to them, or never start them, as `find -exec` may not.
            self.analyser.doubt_contents(writes);
        }
        if started_more && self.descriptors.shares_output() && output.known().is_some() {
            output.value.push(ANY);
        }
        output
    }

    /// `[[ ... ]]`.
    pub(super) fn test(&mut self, test: &Simple) -> Text {
        let words: Vec<_> =
            self.optional(|shell| test.words.iter().map(|word| shell.scalar(word)).collect());
        for (index, word) in test.words.iter().enumerate() {
            let around = match plain(word) {
                Some("-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge") => index.saturating_sub(1),
                Some("-v") => index + 1,
                _ => continue,
            };
            for operand in [around, index + 1].into_iter().filter_map(|at| words.get(at)) {
                self.calculate(operand);
            }
        }
        let splits = |word| plain(word).is_some_and(|text| text.contains('|'));
        if self.may_be_dash
            && (words.iter().any(|word| listed("|| >", &word.value))
                || test.words.iter().map(Vec::as_slice).any(splits))
        {
            self.unknown_commands("`sh` may not know `[[`, and take its operators for its own");
        }
        let id = self.record(words.clone(), Some(test.written.clone()));
        let args = words.get(1..).unwrap_or_default();
        self.program(Invocation { id, first: id, name: "[[", args })
    }
}
