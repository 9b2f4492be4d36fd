//! `cd`, `pushd` and `popd`.

use std::path::Path;
use std::rc::Rc;

use super::Shell;
use super::simple::Invocation;
use super::state::unknown_folder;
use crate::native::arguments::Syntax;
use crate::{Kind, Location, Reading, Site, Text, normalise};

impl Shell<'_, '_> {
    /// Moves to another folder. Unless that is sure to work, failure leaves the shell where it was.
    pub(super) fn change_folder(&mut self, call: Invocation<'_>) -> Text {
        let (before, from) = (self.state.clone(), self.state.folder());
        let to = Some(self.destination(call)).filter(|to| to.path.len() <= 4096);
        let to = to.unwrap_or_else(unknown_folder);
        if call.name != "popd" {
            self.emit(call.id, Kind::Read { path: to.clone(), how: Reading::Names });
        }
        if call.name == "pushd" {
            self.spend(self.state.stack.len() * 64);
            Rc::make_mut(&mut self.state.stack).push(from.clone());
        }
        self.store("OLDPWD", vec![from.path.as_str().into()]);
        if self.is_assigned("PWD") {
            self.store("PWD", vec![to.path.as_str().into()]);
        }
        let is_sure =
            to == from || (self.context.site == Site::Local && self.analyser.can_enter(&to));
        self.state.folders = Rc::new(vec![to]);
        self.failure = Some(if is_sure { before.unreachable() } else { before });
        let prints = call.name != "cd" || call.args.iter().any(|arg| arg.value == "-");
        if prints { Text::unknown() } else { Text::default() }
    }

    fn destination(&mut self, call: Invocation<'_>) -> Location {
        let parsed = Syntax { ordered: true, ..Syntax::default() }.parse(call.args);
        let is_cd = matches!(call.name, "cd" | "chdir");
        let word = match parsed.operands.as_slice() {
            [] if call.name == "popd" && parsed.options.is_empty() => {
                return Rc::make_mut(&mut self.state.stack).pop().unwrap_or_else(unknown_folder);
            }
            [] if is_cd => self.value("HOME"),
            [word] if word.value == "-" => self.value("OLDPWD"),
            [word] if is_cd || (parsed.options.is_empty() && !word.value.starts_with('+')) => {
                word.clone()
            }
            _ => {
                self.state.stack = Rc::default();
                return unknown_folder();
            }
        };
        if self.is_assigned("CDPATH") && !self.value("CDPATH").value.is_empty() {
            return unknown_folder();
        }
        self.folder_named(&word, parsed.has("-P"))
    }

    /// Without `-P`, `..` undoes the last name of the path, even if that is a link.
    fn folder_named(&self, word: &Text, physical: bool) -> Location {
        let located = Location { glob: None, ..self.analyser.locate(word, &self.place()) };
        let (Some(path), Some(name)) = (located.exact(), word.known()) else { return located };
        if physical && self.context.site == Site::Local {
            let real = self.analyser.facts.real_path(path);
            return real.map_or_else(|_| unknown_folder(), |real| real.as_path().into());
        }
        let logical = normalise(&Path::new(&self.state.folder().path).join(name));
        let logical = Location::from(logical.as_path());
        if logical == located || self.analyser.can_enter(&logical) { logical } else { located }
    }
}
