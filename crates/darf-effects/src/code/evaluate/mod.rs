//! Follows a program without running it: what its names may hold, and what its calls do.
//!
//! Every branch is taken, and a loop's body is followed for all of its items together.

mod calls;
mod data;
mod files;
mod members;
mod network;
mod processes;
mod services;
mod value;
mod variables;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

pub(super) use value::Value;
use value::{ALTERNATIVES, blend, concat, join_path, product};

use super::syntax::{self, Function, Node};
use super::{Language, Program, library};
use crate::run::Run;
use crate::{ANY, NAME, Origin, Text, Unknown, limits};

struct Evaluator<'e, 'r, 'a> {
    run: &'e mut Run<'r, 'a>,
    program: &'e Program<'e>,
    variables: variables::Variables,
    /// Every function that was defined, and those that were followed.
    defined: Vec<Rc<Function>>,
    followed: HashSet<*const Function>,
    /// The functions that are being followed, each with what it may return.
    calls: Vec<(Rc<Function>, Vec<Value>)>,
    files: files::Files,
    /// What the library tables say of each name that was looked up. A search reads a whole table.
    actions: RefCell<BTreeMap<String, Option<&'static str>>>,
    doubted: bool,
    depth: usize,
    /// How many more steps may be taken.
    fuel: usize,
}

/// Reports what `program` does.
pub(super) fn follow(run: &mut Run<'_, '_>, program: &Program<'_>) {
    let mut evaluator = Evaluator {
        run,
        program,
        variables: variables::Variables::default(),
        defined: Vec::new(),
        followed: HashSet::new(),
        calls: Vec::new(),
        files: files::Files::default(),
        actions: RefCell::default(),
        doubted: false,
        depth: 0,
        fuel: (50_000 + 8 * program.code.value.len()).min(400_000),
    };
    for (name, value) in &program.globals {
        evaluator.set(name, value.clone(), true);
    }
    let last = evaluator.evaluate(&syntax::parse(program.language, &program.code.value));
    if program.prints_value {
        evaluator.print(last);
    }
    for name in program.user.split(|c: char| !c.is_alphanumeric() && c != '_') {
        evaluator.call_once(name);
    }
    // A function may be called in ways that are not followed.
    while let Some(function) = evaluator.defined.pop().filter(|_| !program.is_projects) {
        if !evaluator.followed.contains(&Rc::as_ptr(&function)) {
            evaluator.call_back(&function, &Value::unknown());
        }
    }
    evaluator.flush_files();
}

impl Evaluator<'_, '_, '_> {
    /// Follows the function or method of this name, unless that has been done.
    fn call_once(&mut self, name: &str) {
        let defined = self.variables.get(name).cloned().or_else(|| self.own_member(name));
        if let Some(Value::Function(function)) = defined
            && !self.followed.contains(&Rc::as_ptr(&function))
        {
            self.call_back(&function, &Value::unknown());
        }
    }

    /// Reports, once, that the code is only partly understood.
    fn doubt(&mut self, cause: impl Into<String>) -> Value {
        if !std::mem::replace(&mut self.doubted, true) {
            self.run.unknown(Unknown::Code(cause.into()));
        }
        Value::unknown()
    }

    /// Takes `cost` steps, and says whether there were that many left.
    fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        if self.fuel == 0 {
            self.doubt("the code is too long to follow");
        }
        self.fuel > 0 && !self.run.analyser.is_exhausted()
    }

    fn action(&self, name: &str) -> Option<&'static str> {
        let mut actions = self.actions.borrow_mut();
        if let Some(known) = actions.get(name) {
            return *known;
        }
        *actions.entry(name.to_owned()).or_insert(library::action(self.program.language, name))
    }

    /// Does `work` one level deeper, unless that is past a limit.
    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth + self.run.context.depth >= limits::NESTING {
            return self.doubt("the code is nested too deeply to follow");
        }
        if !self.spend(1) {
            return Value::unknown();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        let value = self.nested(|this| this.step(node));
        let weight = value.weight();
        let too_many = matches!(&value, Value::Either(values) if values.len() > ALTERNATIVES);
        if self.spend(weight / 4) && weight < 1 << 15 && !too_many {
            return value;
        }
        self.computed([value])
    }

    fn step(&mut self, node: &Node) -> Value {
        match node {
            Node::Literal(text) => Value::Text(self.literal(text)),
            Node::Name(name) => self.name(name),
            Node::Import(module) => self.library(module),
            Node::Concat(parts) => {
                let parts = self.evaluate_all(parts);
                self.fold(parts, concat)
            }
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.binary(*operator, left, right)
            }
            Node::List(items) => self.list(items),
            Node::Map(entries) => Value::Map(self.entries(entries)),
            Node::Spread(items) => {
                let items = self.evaluate(items);
                self.item(items)
            }
            Node::Member(object, name) => {
                let object = self.evaluate(object);
                self.member(object, name)
            }
            Node::Index(object, index) => {
                let (object, index) = (self.evaluate(object), self.evaluate(index));
                self.index(object, &index)
            }
            Node::Call(callee, args, named) => self.evaluate_call(callee, args, named),
            Node::Assign { target, value, local } => {
                let value = self.evaluate(value);
                self.assign(target, value.clone(), *local);
                value
            }
            Node::For { target, items, body } => self.each(target, items, body),
            Node::Function(function) => {
                self.defined.push(Rc::clone(function));
                Value::Function(Rc::clone(function))
            }
            Node::Return(value) => {
                let value = self.evaluate(value);
                self.calls.last_mut().into_iter().for_each(|(_, all)| all.push(value.clone()));
                Value::NOTHING
            }
            Node::Either(options) => Value::either(self.evaluate_all(options)),
            Node::Sequence(nodes) => {
                nodes.iter().fold(Value::NOTHING, |_, node| self.evaluate(node))
            }
            Node::Branch(nodes) => self.branch(|this| {
                nodes.iter().for_each(|node| _ = this.evaluate(node));
                Value::number()
            }),
            Node::IfEqual { left, right, body } => self.branch(|this| {
                let (left, right) = (this.evaluate(left), this.evaluate(right));
                if this.may_be_equal(&left, &right) {
                    this.evaluate(body);
                }
                Value::NOTHING
            }),
            Node::Computed(parts) => {
                let parts = self.evaluate_all(parts);
                self.computed(parts)
            }
            Node::Doubt(cause) => self.doubt(*cause),
        }
    }

    /// A script of the project does not plainly run the subcommands that it was not asked for.
    fn may_be_equal(&self, left: &Value, right: &Value) -> bool {
        let word = right.known().filter(|word| {
            (word.starts_with(char::is_alphabetic) && !matches!(*word, "true" | "false"))
                || (*word == "__main__" && !self.program.globals.is_empty())
        });
        let Some(word) = word.filter(|_| self.program.is_projects) else { return true };
        let mut given = self
            .program
            .args
            .iter()
            .filter(|arg| self.program.path.is_none_or(|path| path.path != arg.value))
            .peekable();
        match left {
            Value::Text(text) if let Some(known) = text.known() => known == word,
            Value::Text(text) if text.origins.is_empty() && given.peek().is_some() => {
                given.any(|arg| arg.known().is_none_or(|arg| arg.contains(word)))
            }
            _ => true,
        }
    }

    /// A literal, into which the shell may have pasted something.
    fn literal(&self, text: &str) -> Text {
        if text.contains([ANY, NAME]) { self.program.code.with_value(text) } else { text.into() }
    }

    fn evaluate_all(&mut self, nodes: &[Node]) -> Vec<Value> {
        nodes.iter().map(|node| self.evaluate(node)).collect()
    }

    fn each(&mut self, target: &Node, items: &Node, body: &Node) -> Value {
        let items = self.evaluate(items);
        let item = self.item(items);
        let turn = |this: &mut Self| {
            this.branch(|this| {
                this.assign(target, item.clone(), true);
                Value::many(this.evaluate(body))
            })
        };
        let analysis = &self.run.analyser.analysis;
        let (commands, effects) = (analysis.commands.len(), analysis.effects.len());
        let (mark, open, doubted) = (self.variables.mark(), self.files.open.clone(), self.doubted);
        let first = turn(self);
        if !self.variables.changed_since(mark)
            || !self.spend(open.len())
            || self.run.analyser.analysis.effects.len() == effects
        {
            return first;
        }
        // A later turn sees what this one left behind, and then does all that this one did.
        self.run.analyser.analysis.commands.truncate(commands);
        self.run.analyser.analysis.effects.truncate(effects);
        (self.files.open, self.doubted) = (open, doubted);
        turn(self)
    }

    fn list(&mut self, nodes: &[Node]) -> Value {
        Value::List(self.items(nodes))
    }

    /// The values of `nodes`. A spread list of unknown length gives one value for all its items.
    fn items(&mut self, nodes: &[Node]) -> Vec<Value> {
        let mut items = Vec::new();
        for node in nodes {
            match node {
                Node::Spread(inner) => {
                    let spread = self.evaluate(inner);
                    items.extend(self.spread(spread));
                }
                _ => items.push(self.evaluate(node)),
            }
        }
        items
    }

    fn spread(&mut self, list: Value) -> Vec<Value> {
        if let Value::List(items) = list {
            return items;
        }
        let item = self.item(list);
        vec![match item {
            Value::Text(text) => Value::Text(Text { splits: true, ..text }),
            other => other,
        }]
    }

    fn entries(&mut self, nodes: &[(String, Node)]) -> Vec<(String, Value)> {
        let mut entries = Vec::new();
        for (key, node) in nodes {
            match self.evaluate(node) {
                Value::Map(spread) if key.is_empty() => entries.extend(spread),
                value => entries.push((key.clone(), value)),
            }
        }
        entries
    }

    fn binary(&mut self, operator: char, left: Value, right: Value) -> Value {
        let is_list = |value: &Value| matches!(value, Value::List(_) | Value::Many(_));
        let is_number = |value: &Value| value.known().is_some_and(|n| n.parse::<f64>().is_ok());
        let is_python = self.program.language == Language::Python;
        match operator {
            _ if is_number(&left) && is_number(&right) => Value::number(),
            '+' if is_python && (is_list(&left) || is_list(&right)) => {
                let mut items = self.spread(left);
                items.extend(self.spread(right));
                Value::List(items)
            }
            '+' => self.fold(vec![left, right], concat),
            '/' if is_python => self.fold(vec![left, right], join_path),
            '%' if is_python => self.percent_format(left, right),
            _ => self.computed([left, right]),
        }
    }

    /// The texts that result from putting `parts` together one by one.
    fn fold(&mut self, parts: Vec<Value>, combine: fn(&Text, &Text) -> Text) -> Value {
        let mut texts = vec![Text::default()];
        for part in parts {
            texts = product(&texts, self.texts(part), combine);
            self.spend(texts.iter().map(|text| text.value.len() / 256).sum());
            if self.fuel == 0 {
                return Value::unknown();
            }
        }
        Value::texts(texts)
    }

    /// Unknown data that is made from `parts`.
    fn computed(&mut self, parts: impl IntoIterator<Item = Value>) -> Value {
        let mut text = Text::unknown();
        for part in parts {
            text.absorb(&self.text(part).origins);
            self.spend(text.origins.len());
        }
        Value::Text(text)
    }

    fn text(&mut self, value: Value) -> Text {
        blend(self.texts(value))
    }

    /// The texts that `value` may be. Whatever else it is, it is no longer followed.
    fn texts(&mut self, value: Value) -> Vec<Text> {
        let parts = match value {
            Value::Text(text) => return vec![text],
            Value::Either(values) if !values.is_empty() => {
                return values.into_iter().flat_map(|value| self.texts(value)).collect();
            }
            Value::Library(library) => return vec![self.library_text(&library)],
            Value::List(items) | Value::Either(items) => items,
            Value::Many(item) => vec![*item],
            Value::Map(entries) => entries.into_iter().map(|(_, value)| value).collect(),
            Value::Function(_) => Vec::new(),
        };
        let computed = self.computed(parts);
        self.texts(computed)
    }

    fn print(&mut self, value: Value) {
        let text = self.text(value);
        self.run.output.absorb(&text.origins);
    }

    /// The value of an environment variable.
    fn environment_variable(&mut self, name: Value) -> Value {
        let names = self.texts(name);
        Value::texts(names.iter().map(|name| match name.known() {
            None => Text::from_origin(Origin::Environment),
            Some(name) => match (self.run.variable(name), name) {
                (Some(value), _) => value.clone(),
                (None, "HOME") => self.home(),
                (None, "PWD") => self.run.context.cwd.path.as_str().into(),
                (None, _) => Text::from_origin(Origin::Variable(name.to_owned())),
            },
        }))
    }

    fn home(&self) -> Text {
        self.run.analyser.scene.home.to_string_lossy().as_ref().into()
    }
}
