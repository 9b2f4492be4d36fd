//! Reading and assigning variables.

use std::rc::Rc;

use super::Shell;
use super::state::{Attribute, Value, Variable, collapse};

use crate::shell::syntax::{Assigned, Assignment, Part, Word, is_name};
use crate::{ANY, NAME, Origin, Site, Text, Via, limits, listed};

/// Numbers that the shell supplies, whatever was assigned.
const COUNTERS: &str = "? $ ! RANDOM SRANDOM LINENO SECONDS BASHPID PPID UID EUID PIPESTATUS \
    EPOCHSECONDS EPOCHREALTIME";

/// Variables that the shell changes by itself, or that hold code which it runs by itself.
const VOLATILE: &str = "_ BASH_REMATCH BASH_COMMAND FUNCNAME COPROC";
const PROMPTS: &str = "PS0 PS1 PS2 PS4";

/// Variables that are often in the environment, so that assigning one changes what programs see.
const OFTEN_EXPORTED: &str = "PATH HOME SHELL TMPDIR PAGER EDITOR VISUAL BROWSER LD_PRELOAD \
    LD_LIBRARY_PATH BASH_ENV NODE_OPTIONS PYTHONPATH KUBECONFIG AWS_PROFILE DOCKER_HOST \
    GIT_EDITOR GIT_PAGER GIT_SSH_COMMAND HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy";

/// A variable as it was before a command or function shadowed it.
pub struct Saved {
    pub name: String,
    variable: Option<Rc<Variable>>,
    exported: bool,
}

impl Shell<'_, '_> {
    /// Takes over the environment and the parameters of a new shell.
    pub(super) fn inherit(&mut self, parameters: &[Text]) {
        for (name, value) in std::mem::take(&mut self.context.variables) {
            if !self.import_function(&name, &value) && name != "IFS" {
                if name == "PS4" {
                    self.notice_special(&name, &value);
                } else if name == "BASH_ENV" && !value.value.is_empty() {
                    self.unknown_commands(
                        "`BASH_ENV` names a file that a script's shell runs first",
                    );
                } else if name == "BASHOPTS" {
                    value.value.split(':').for_each(|option| self.set_option(option, true));
                }
                self.store(&name, vec![Text { splits: false, ..value }]);
                self.export(&name);
            }
        }
        if let Some((program, arguments)) = parameters.split_first() {
            self.store("0", vec![program.clone()]);
            self.store("@", arguments.to_vec());
            if matches!(self.context.via, Via::Script(_)) {
                self.store("BASH_SOURCE", vec![program.clone()]);
            }
        }
    }

    /// The elements of a variable; none if it is unset.
    pub(super) fn elements(&mut self, name: &str) -> Vec<Text> {
        if listed(COUNTERS, name) {
            return vec![NAME.to_string().into()];
        }
        let Some(name) = self.referent(name) else { return vec![maybe_empty(Text::unknown())] };
        let variable = self.state.variables.get(name.as_str()).filter(|_| !listed(VOLATILE, &name));
        let elements = match variable.map(|variable| variable.choices.as_slice()) {
            None | Some([Value::Inherited]) => vec![self.inherited(&name)],
            Some([Value::Set(elements)]) => elements.clone(),
            Some(choices) => vec![collapse(&name, choices)],
        };
        let work = variable.map_or(64, |variable| variable.weight());
        if self.spend(work) { elements } else { Vec::new() }
    }

    /// A variable's value as one word; empty if it is unset.
    pub(super) fn value(&mut self, name: &str) -> Text {
        let first = self.elements(name).into_iter().next().unwrap_or_default();
        Text { splits: false, ..first }
    }

    pub(super) fn is_assigned(&self, name: &str) -> bool {
        self.state.variables.contains_key(name)
    }

    /// What a variable holds if the call has not set it.
    pub(super) fn inherited(&self, name: &str) -> Text {
        let is_local = self.context.site == Site::Local;
        let known = match name {
            "HOME" if is_local => Some(self.analyser.scene.home.to_string_lossy().into_owned()),
            "HOME" => Some(format!("/home/{NAME}")),
            "TMPDIR" if is_local => self.analyser.facts.variable(name).filter(|to| !to.is_empty()),
            "PWD" => Some(self.state.folder().path),
            "IFS" => Some(" \t\n".to_owned()),
            "USER" | "LOGNAME" | "HOSTNAME" | "OSTYPE" | "OPTIND" | "SHLVL" | "COLUMNS" | "-" => {
                Some(NAME.into())
            }
            _ => None,
        };
        match known {
            Some(value) => value.into(),
            None if is_name(name) => maybe_empty(Text::from_origin(Origin::Variable(name.into()))),
            None => Text { splits: name == "@", ..maybe_empty(Text::unknown()) },
        }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<Attribute> {
        self.state.variables.get(name)?.attribute
    }

    /// The variable that `name` refers to, if that is known.
    fn referent(&mut self, name: &str) -> Option<String> {
        let variable = self.state.variables.get(name).cloned();
        let Some(reference) = variable.filter(|it| it.attribute == Some(Attribute::Reference))
        else {
            return Some(name.to_owned());
        };
        if let [Value::Set(target)] = reference.choices.as_slice()
            && let [target] = target.as_slice()
            && is_name(&target.value)
            && self.attribute(&target.value) != Some(Attribute::Reference)
        {
            return Some(target.value.clone());
        }
        self.unknown_commands("a variable refers to another that is not known");
        None
    }

    /// Replaces a variable's value, with no regard to its attributes.
    pub(super) fn store(&mut self, name: &str, elements: Vec<Text>) {
        self.store_choices(name, vec![Value::Set(elements)]);
    }

    pub(super) fn store_choices(&mut self, name: &str, choices: Vec<Value>) {
        let attribute = self.attribute(name);
        self.put(name, Some(Rc::new(Variable { choices, attribute })));
    }

    fn put(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        if Rc::strong_count(&self.state.variables) > 1 {
            self.spend(self.state.variables.len() * 8);
        }
        let variables = Rc::make_mut(&mut self.state.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    pub(super) fn set_attribute(&mut self, name: &str, attribute: Option<Attribute>) {
        let variable = self.state.variables.get(name);
        let choices = variable.map_or(vec![Value::Inherited], |it| it.choices.clone());
        self.put(name, Some(Rc::new(Variable { choices, attribute })));
    }

    /// Assigns as the shell does.
    pub(super) fn set(&mut self, name: &str, mut elements: Vec<Text>) {
        let Some(name) = self.referent(name) else { return };
        for element in &mut elements {
            if element.value.len() > limits::COMMAND_BYTES {
                element.value = ANY.into();
            }
            self.notice_special(&name, element);
        }
        let before = self.state.variables.get(name.as_str()).cloned();
        match self.attribute(&name) {
            Some(Attribute::Integer) => {
                elements = elements.iter().map(|element| self.calculate(element)).collect();
            }
            Some(Attribute::Opaque) => elements = vec![jumbled(&elements)],
            _ => {}
        }
        self.store(&name, elements);
        if self.attribute(&name) == Some(Attribute::ReadOnly) {
            self.merge_variable(&name, before.as_deref());
        }
        if self.state.options.exports_all || listed(OFTEN_EXPORTED, &name) {
            self.export(&name);
        }
    }

    /// Follows what assigning `value` sets in motion.
    fn notice_special(&mut self, name: &str, value: &Text) {
        match name {
            "GLOBIGNORE" => self.state.options.matches_hidden = true,
            "DIRSTACK" => self.state.stack = Rc::default(),
            "BASH_ARGV0" => self.store("0", vec![value.clone()]),
            "BASH_ALIASES" | "BASH_CMDS" | "PROMPT_COMMAND" | "NULLCMD" | "READNULLCMD" => {
                self.unknown_commands(&format!("`{name}` changes which commands run"));
            }
            "RANDOM" | "SRANDOM" | "OPTIND" | "HISTCMD" | "SECONDS" => drop(self.calculate(value)),
            _ if listed(PROMPTS, name) => {
                self.expand_again(value);
                let code = value.value.split_once("$(").or(value.value.split_once('`'));
                if name == "PS4" && code.is_some_and(|(_, code)| code.contains('$')) {
                    self.unknown_commands("`PS4` runs commands whose words may change");
                }
            }
            _ => {}
        }
    }

    fn merge_variable(&mut self, name: &str, other: Option<&Variable>) {
        let present = self.state.variables.get(name).map(Rc::as_ref);
        self.put(name, Some(Rc::new(Variable::merged(name, present, other))));
    }

    /// Assigns to the variable or element that `target` spells out, as `read` and `printf -v` do.
    pub(super) fn set_named(&mut self, target: &Text, value: Text) {
        match target.value.split_once('[') {
            _ if is_name(&target.value) => self.set(&target.value, vec![value]),
            Some((name, _)) if is_name(name) => {
                self.calculate(target);
                self.set_element(name, None, value);
            }
            _ if target.known().is_some() => {}
            _ => self.unknown_commands("the name of a variable is not known until it runs"),
        }
    }

    fn set_element(&mut self, name: &str, index: Option<usize>, value: Text) {
        self.doubt_zsh_array(name);
        let mut elements = if self.is_assigned(name) { self.elements(name) } else { Vec::new() };
        let countable = elements.iter().all(|element| !element.splits);
        match index.filter(|index| countable && *index <= elements.len()) {
            Some(index) => match elements.get_mut(index) {
                Some(element) => *element = value,
                None => elements.push(value),
            },
            None => {
                elements.push(value);
                elements = vec![jumbled(&elements)];
            }
        }
        self.set(name, elements);
    }

    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let name = &assignment.name;
        match (&assignment.value, &assignment.index) {
            (Assigned::Array(words), _) => {
                let elements = self.array(words);
                self.assign_array(name, assignment.append, elements);
            }
            (Assigned::Scalar(word), None) => {
                let value = self.assigned_value(name, word);
                // To dash, `name+=word` is a command.
                match assignment.append && self.may_be_dash {
                    true => self.perhaps(|shell| shell.assign_scalar(name, true, value)),
                    false => self.assign_scalar(name, assignment.append, value),
                }
            }
            (Assigned::Scalar(word), Some(index)) => {
                let index = self.arithmetic(index).value.parse().ok();
                let value = self.assigned_value(name, word);
                self.set_element(name, index.filter(|_| !assignment.append), value);
            }
        }
    }

    /// Expands the right side of an assignment. A value from a sourced file is marked with the file,
    /// and with its name, which may say that it is a secret.
    pub(super) fn assigned_value(&mut self, name: &str, word: &[Part]) -> Text {
        let mut value = self.assignable(word);
        if !self.origins.is_empty() {
            value.absorb(&self.origins);
            value.absorb(&[Origin::Variable(name.to_owned())]);
        }
        value
    }

    pub(super) fn assign_scalar(&mut self, name: &str, append: bool, mut value: Text) {
        if append {
            let more = std::mem::replace(&mut value, self.value(name));
            value.push(&more);
            value.glob = None;
        }
        let is_array = |choice: &Value| matches!(choice, Value::Set(all) if all.len() > 1);
        match self.state.variables.get(name) {
            Some(old) if old.choices.iter().any(is_array) => self.set_element(name, Some(0), value),
            _ => self.set(name, vec![value]),
        }
    }

    pub(super) fn assign_array(&mut self, name: &str, append: bool, elements: Vec<Text>) {
        self.doubt_zsh_array(name);
        let mut all = if append { self.elements(name) } else { Vec::new() };
        all.extend(elements);
        self.set(name, all);
    }

    /// Expands the words between the brackets of `name=(...)`.
    pub(super) fn array(&mut self, words: &[Word]) -> Vec<Text> {
        let elements = self.words(words);
        let is_keyed = |text: &&Text| text.value.starts_with('[') && text.value.contains('=');
        let keyed: Vec<_> = elements.iter().filter(is_keyed).collect();
        for element in &keyed {
            let key = element.value.rsplit_once("]=").map_or(&*element.value, |(key, _)| key);
            self.calculate(&element.with_value(key));
        }
        if keyed.is_empty() { elements } else { vec![jumbled(&elements)] }
    }

    pub(super) fn export(&mut self, name: &str) {
        if !self.state.exported.contains(name) {
            Rc::make_mut(&mut self.state.exported).insert(name.into());
        }
    }

    pub(super) fn unexport(&mut self, name: &str) {
        if self.state.exported.contains(name) {
            Rc::make_mut(&mut self.state.exported).remove(name);
        }
    }

    /// The variables that the call has set and that a program would see.
    pub(super) fn exported(&self) -> Vec<(String, Text)> {
        let entry = |name: &Rc<str>| {
            let choices = &self.state.variables.get(name)?.choices;
            let mut set = choices.iter().filter_map(|choice| choice.elements().first());
            let mut first = set.next()?.clone();
            // Searching the folders of all its values finds whatever any of them would.
            if &**name == "PATH" {
                for other in set {
                    first.value.push(':');
                    first.push(other);
                }
                return Some((name.to_string(), first));
            }
            Some((name.to_string(), set.next().map_or(first, |_| collapse(name, choices))))
        };
        self.state.exported.iter().filter_map(entry).collect()
    }

    pub(super) fn save(&self, name: &str) -> Saved {
        let variable = self.state.variables.get(name).cloned();
        Saved { name: name.to_owned(), variable, exported: self.state.exported.contains(name) }
    }

    /// Ends a shadowing. Unless it is `sure` to end, the variable may keep its present value.
    pub(super) fn restore(&mut self, saved: &Saved, sure: bool) {
        if !sure {
            return self.merge_variable(&saved.name, saved.variable.as_deref());
        }
        self.put(&saved.name, saved.variable.clone());
        if saved.exported { self.export(&saved.name) } else { self.unexport(&saved.name) }
    }
}

pub fn maybe_empty(text: Text) -> Text {
    Text { may_start_empty: true, ..text }
}

/// Any number of unknown elements that hold data from `elements`.
pub fn jumbled(elements: &[Text]) -> Text {
    Text { splits: true, ..maybe_empty(Text::join(elements).with_value(ANY)) }
}
