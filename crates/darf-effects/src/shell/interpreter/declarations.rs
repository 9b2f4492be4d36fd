//! `declare`, `local`, `export`, `readonly` and `unset`.

use super::Shell;
use super::simple::Invocation;
use super::state::{Attribute, Meaning, Value};
use super::variables::jumbled;
use crate::analyser::weight;
use crate::native::arguments::{Arguments, Syntax};
use crate::shell::syntax::is_name;
use crate::{ANY, Kind, Origin, Text, Unknown};

impl Shell<'_, '_> {
    pub(super) fn declare(&mut self, call: Invocation<'_>) -> Text {
        let (removed, args): (Vec<_>, Vec<_>) =
            call.args.iter().cloned().partition(|word| word.value.starts_with('+'));
        let parsed = Syntax { ordered: true, ..Syntax::default() }.parse(&args);
        let fixes_function = parsed.has("-f") && (call.name == "readonly" || parsed.has("-r"));
        if fixes_function || removed.iter().any(|option| option.value.contains('n')) {
            self.unknown_commands("a declaration changes what a name stands for");
        }
        if parsed.has("-f -F") {
            if call.name == "export" || parsed.has("-x") {
                parsed.operands.iter().for_each(|name| self.export_function(&name.value));
            }
            return Text::unknown();
        }
        if parsed.operands.is_empty() {
            return Text::from_origin(Origin::Environment);
        }
        if parsed.has("-p") && !matches!(call.name, "export" | "readonly") {
            let values = parsed.operands.iter().flat_map(|name| self.elements(&name.value));
            return Text::join(&values.collect::<Vec<_>>()).with_value(ANY);
        }
        for operand in &parsed.operands {
            self.declare_one(operand, &parsed, call);
        }
        let exported = self.exported();
        if let Some(command) = self.analyser.analysis.commands.get_mut(call.id) {
            command.variables = exported;
        }
        Text::default()
    }

    fn declare_one(&mut self, operand: &Text, parsed: &Arguments, call: Invocation<'_>) {
        let (target, value) = match operand.value.split_once('=') {
            Some((target, value)) => (target, Some(value)),
            None => (operand.value.as_str(), None),
        };
        let name = target.trim_end_matches('+');
        if !is_name(name) {
            return self.declare_odd(operand, name, call);
        }
        let shadows = !matches!(call.name, "export" | "readonly") && !parsed.has("-g");
        let shadows = shadows && self.attribute(name) != Some(Attribute::ReadOnly);
        if shadows && self.in_function() && self.make_local(name) {
            self.set_attribute(name, None);
            // In dash it keeps its value, and in bash that of an assignment before the command.
            match self.may_be_dash || self.state.exported.contains(name) {
                true => self.perhaps(|shell| shell.store(name, Vec::new())),
                false => self.store(name, Vec::new()),
            }
            if name == "PATH" {
                self.unset_search_path();
            }
        }
        // Under a local variable, `-g` sets the one that is hidden.
        let local = (parsed.has("-g") && self.doubt_local(name)).then(|| self.save(name));
        let attribute = attribute(parsed, call.name);
        if matches!(attribute, Some(Attribute::Integer | Attribute::Opaque)) {
            self.set_attribute(name, attribute);
        } else if attribute == Some(Attribute::Reference) && self.attribute(name) == attribute {
            // The value is a new target, and is not assigned to the old one.
            self.set_attribute(name, None);
        }
        if let Some(value) = value {
            let may_start_empty = value.starts_with(ANY) && operand.may_start_empty;
            let value = Text { may_start_empty, ..operand.with_value(value) };
            self.declare_value(name, name != target, value, parsed);
        }
        if let Some(local) = local {
            self.restore(&local, false);
        }
        if attribute.is_some() {
            self.set_attribute(name, attribute);
        }
        // The shell itself goes on using `PATH`.
        if call.name == "export" && parsed.has("-n") && name != "PATH" {
            self.unexport(name);
        } else if call.name == "export" || parsed.has("-x") {
            self.export(name);
        }
    }

    fn declare_value(&mut self, name: &str, append: bool, value: Text, parsed: &Arguments) {
        let is_bracketed = value.value.starts_with('(') && value.value.ends_with(')');
        let array = self.arrays.iter().rposition(|(other, _)| is_bracketed && other == name);
        match array.map(|index| self.arrays.remove(index)) {
            Some((_, elements)) => self.assign_array(name, append, elements),
            // Bash reads a quoted list again if the variable is an array.
            None if is_bracketed && (parsed.has("-a -A") || self.is_assigned(name)) => {
                self.expand_again(&value);
                self.set(name, vec![jumbled(&[value])]);
            }
            None => self.assign_scalar(name, append, value),
        }
    }

    /// Declares an element, or variables whose names are unresolved, as `export $(cat .env)` does.
    fn declare_odd(&mut self, operand: &Text, target: &str, call: Invocation<'_>) {
        if !target.starts_with(ANY) || call.name != "export" {
            return self.set_named(&operand.with_value(target), operand.with_value(ANY));
        }
        let assigned: Vec<_> = self.state.variables.keys().cloned().collect();
        if !self.spend(assigned.len() * weight(operand)) {
            return;
        }
        for name in assigned.iter().filter(|name| is_name(name)) {
            let before = self.save(name);
            self.store_choices(name, vec![Value::Set(vec![operand.with_value(ANY)])]);
            self.restore(&before, false);
        }
        if !operand.origins.iter().any(is_settings_file) {
            let cause = "the variables that are exported are not known until it runs".to_owned();
            self.emit(call.id, Kind::Unknown(Unknown::Program(cause)));
        }
    }

    pub(super) fn unset(&mut self, args: &[Text]) {
        let parsed = Syntax { ordered: true, ..Syntax::default() }.parse(args);
        for target in &parsed.operands {
            let name = target.value.as_str();
            if parsed.has("-f") {
                self.give_meaning(name, Meaning::Program);
                continue;
            }
            if !parsed.has("-v") && self.state.meanings.contains_key(name) {
                let before = self.state.clone();
                self.give_meaning(name, Meaning::Program);
                self.merge(before);
            }
            if !is_name(name) {
                self.set_named(target, Text::unknown());
            } else if name == "PATH" {
                self.unset_search_path();
            } else if self.in_function() {
                // This may uncover the variable of a calling function.
                self.store_choices(name, vec![Value::Set(Vec::new()), Value::Inherited]);
            } else {
                self.set(name, Vec::new());
                self.unexport(name);
            }
        }
    }

    /// Without `PATH`, bash looks for programs in the current folder, as with an empty one.
    fn unset_search_path(&mut self) {
        self.set("PATH", vec![Text::default()]);
    }
}

fn is_settings_file(origin: &Origin) -> bool {
    matches!(origin, Origin::File(path) if crate::shell::setup::holds_settings(path))
}

fn attribute(parsed: &Arguments, builtin: &str) -> Option<Attribute> {
    if parsed.has("-n") && builtin != "export" {
        Some(Attribute::Reference)
    } else if parsed.has("-i") {
        Some(Attribute::Integer)
    } else if parsed.has("-l -u -c -A") {
        Some(Attribute::Opaque)
    } else {
        (parsed.has("-r") || builtin == "readonly").then_some(Attribute::ReadOnly)
    }
}
