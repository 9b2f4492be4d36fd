//! Functions and aliases.

use std::rc::Rc;

use super::Shell;
use super::simple::Invocation;
use super::state::{Meaning, State};
use super::variables::{Saved, jumbled};
use crate::shell::syntax::Function;
use crate::{Kind, Span, Text, Unknown, Via};

/// A running function or sourced file.
pub struct Frame {
    function: Option<Rc<Function>>,
    /// Each shadowed variable, and whether it is sure to have been made local.
    locals: Vec<(Saved, bool)>,
    returned: Option<State>,
    /// [`Shell::branches`] at its start.
    branches: usize,
}

/// A function that may be called by something that is not followed.
pub struct Uncalled {
    function: Rc<Function>,
    span: Span,
}

impl Shell<'_, '_> {
    pub(super) fn define(&mut self, function: &Rc<Function>) -> Text {
        self.give_meaning(&function.name, Meaning::Function(function.clone()));
        if self.state.options.exports_all || self.is_assigned(&exported_name(&function.name)) {
            self.export_function(&function.name);
        }
        // A script's functions end with it, but the agent's shell may live on.
        let in_script = matches!(self.context.via, Via::Script(_));
        if !in_script || is_hook(&function.name) {
            self.spend(self.uncalled.len());
            if !self.uncalled.iter().any(|other| other.function.written == function.written) {
                self.uncalled.push(Uncalled { function: function.clone(), span: self.span });
            }
        }
        Text::default()
    }

    pub(super) fn meanings(&self, name: &str) -> Vec<Meaning> {
        self.state.meanings.get(name).map_or(vec![Meaning::Program], |all| all.to_vec())
    }

    /// Defines or removes a function, or adds an alias. Whether aliases are expanded depends on the
    /// shell and the line, so an alias never takes another meaning away.
    pub(super) fn give_meaning(&mut self, name: &str, meaning: Meaning) {
        let is_alias = |meaning: &Meaning| matches!(meaning, Meaning::Alias(_));
        let mut meanings = self.meanings(name);
        meanings.retain(|old| *old != meaning && (is_alias(old) || is_alias(&meaning)));
        meanings.push(meaning);
        self.spend((self.state.meanings.len() + meanings.len()) * 8);
        Rc::make_mut(&mut self.state.meanings).insert(name.into(), Rc::new(meanings));
    }

    pub(super) fn call(&mut self, function: &Rc<Function>, call: Invocation<'_>) -> Text {
        let is_this = |other: &Rc<Function>| Rc::ptr_eq(other, function);
        if self.frames.iter().any(|frame| frame.function.as_ref().is_some_and(is_this)) {
            let cause = format!("the function `{}` calls itself", function.name);
            self.emit(call.id, Kind::Unknown(Unknown::Commands(cause)));
            return Text::unknown();
        }
        self.spend(self.uncalled.len());
        self.uncalled.retain(|uncalled| uncalled.function.written != function.written);
        self.under(call.id, Via::Function, |shell| shell.body(function, call.args.to_vec()))
    }

    fn body(&mut self, function: &Rc<Function>, args: Vec<Text>) -> Text {
        let loops = std::mem::take(&mut self.loops);
        let output = self.framed(Some(function.clone()), vec![("@", args)], &mut |shell| {
            shell.statement(&function.body)
        });
        self.loops = loops;
        output
    }

    /// Follows something that `return` can leave, with `variables` set for its duration.
    pub(super) fn framed(
        &mut self,
        function: Option<Rc<Function>>,
        variables: Vec<(&str, Vec<Text>)>,
        follow: &mut dyn FnMut(&mut Self) -> Text,
    ) -> Text {
        let mut locals = Vec::new();
        for (name, elements) in variables {
            // The parameters that a sourced file sets are kept.
            locals.push((self.save(name), function.is_some() || name != "@"));
            self.store(name, elements);
        }
        self.frames.push(Frame { function, locals, returned: None, branches: self.branches });
        let (jumps, writes) = (self.jumps, self.analyser.count_writes());
        let output = follow(self);
        if self.jumps != jumps {
            self.analyser.doubt_contents(writes);
        }
        self.end_frame();
        output
    }

    fn end_frame(&mut self) {
        self.settle();
        let Some(frame) = self.frames.pop() else { return };
        self.merge_any(frame.returned);
        frame.locals.iter().rev().for_each(|(saved, sure)| self.restore(saved, *sure));
    }

    /// Makes a variable local to the running function, and says whether it has just become so.
    pub(super) fn make_local(&mut self, name: &str) -> bool {
        let (saved, branches) = (self.save(name), self.branches);
        let frame = self.frames.iter_mut().rev().find(|frame| frame.function.is_some());
        let Some(frame) = frame else { return false };
        let is_new = !frame.locals.iter().any(|(other, _)| other.name == name);
        if is_new {
            frame.locals.push((saved, branches == frame.branches));
        }
        let work = frame.locals.len();
        self.spend(work) && is_new
    }

    /// Lets a local variable's value outlast its function, and says whether there is such a one.
    pub(super) fn doubt_local(&mut self, name: &str) -> bool {
        self.spend(self.frames.iter().map(|frame| frame.locals.len()).sum());
        let locals = self.frames.iter_mut().flat_map(|frame| &mut frame.locals);
        locals.filter(|(saved, _)| saved.name == name).map(|(_, sure)| *sure = false).count() > 0
    }

    pub(super) fn in_function(&self) -> bool {
        self.frames.iter().any(|frame| frame.function.is_some())
    }

    /// `return`.
    pub(super) fn leave_frame(&mut self) {
        self.jumps += 1;
        let Some(mut frame) = self.frames.pop() else { return };
        frame.returned = Some(self.merged_with(frame.returned.take()));
        self.frames.push(frame);
        self.state.dead = true;
    }

    /// Follows the bodies of the functions that were never called, with unknown arguments.
    pub(super) fn follow_uncalled(&mut self) {
        while let Some(Uncalled { function, span }) = self.uncalled.pop() {
            let outer = self.context.span.replace(span);
            self.subshell(|shell| shell.deeper(|shell| shell.body(&function, vec![jumbled(&[])])));
            self.context.span = outer;
        }
    }

    /// `export -f`. Bash hands a function on as a variable with a name that no script can assign.
    pub(super) fn export_function(&mut self, name: &str) {
        let mut bodies = self.meanings(name).into_iter().filter_map(|meaning| match meaning {
            Meaning::Function(function) => Some(format!("() {}", function.written)),
            _ => None,
        });
        let Some(body) = bodies.next() else { return };
        let variable = exported_name(name);
        self.store(&variable, vec![bodies.next().map_or(body.into(), |_| Text::unknown())]);
        self.export(&variable);
    }

    /// Defines the function in an inherited variable, if it holds one. Only bash takes it up.
    pub(super) fn import_function(&mut self, variable: &str, value: &Text) -> bool {
        let name = variable.strip_prefix("BASH_FUNC_").and_then(|rest| rest.strip_suffix("%%"));
        let Some(name) = name else { return false };
        let (before, uncalled) = (self.state.clone(), self.uncalled.len());
        self.source(&value.with_value(format!("{name} {}", value.value)));
        self.settle();
        self.uncalled.truncate(uncalled);
        let starter = self.context.parent.and_then(|id| self.analyser.analysis.command(id));
        if starter.and_then(crate::Command::program) != Some("bash") {
            self.merge(before);
        }
        self.export_function(name);
        true
    }

    pub(super) fn expand_alias(&mut self, alias: &Text, call: Invocation<'_>) -> Text {
        if self.aliases.iter().any(|name| name == call.name) {
            return Text::default();
        }
        let code = alias.with_value(format!("{} \"${{{ARGUMENTS}[@]}}\"", alias.value));
        self.aliases.push(call.name.to_owned());
        let saved = self.save(ARGUMENTS);
        self.store(ARGUMENTS, call.args.to_vec());
        let code = if call.args.is_empty() { alias } else { &code };
        let output = self.under(call.id, Via::Function, |shell| shell.source(code));
        self.settle();
        self.restore(&saved, true);
        self.aliases.pop();
        output
    }
}

fn exported_name(function: &str) -> String {
    format!("BASH_FUNC_{function}%%")
}

/// Whether bash or zsh calls a function of this name by itself.
fn is_hook(name: &str) -> bool {
    name.starts_with("command_not_found_handle")
        || name.starts_with("TRAP")
        || matches!(name, "chpwd" | "zshexit" | "zsh_directory_name")
}

/// Holds the words after an alias, which have been expanded already.
const ARGUMENTS: &str = "ALIAS_ARGUMENTS";
