//! What names hold. All scopes share one table, and a log of changes undoes those of a function.

use std::collections::HashMap;

use super::{Evaluator, Value};
use crate::code::syntax::Node;

#[derive(Default)]
pub(super) struct Variables {
    /// The members that the code gives to its own objects are here too, as `.name`.
    values: HashMap<String, Value>,
    changes: Vec<Change>,
}

struct Change {
    name: String,
    before: Option<Value>,
    /// It ends with the function that made it.
    local: bool,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn mark(&self) -> usize {
        self.changes.len()
    }

    /// Whether a name that had a value at `mark` has been given another.
    pub fn changed_since(&self, mark: usize) -> bool {
        self.changes.iter().skip(mark).any(|change| change.before.is_some())
    }
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn set(&mut self, name: &str, value: Value, local: bool) {
        let value = if value.weight() < 1 << 15 { value } else { self.computed([value]) };
        let before = self.variables.values.insert(name.to_owned(), value);
        self.variables.changes.push(Change { name: name.to_owned(), before, local });
    }

    /// Follows code that may not run: afterwards a name may also hold what it held before.
    pub(super) fn branch(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.scope(false, work)
    }

    /// Follows a function's body, and forgets its local names.
    pub(super) fn function_scope(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        self.scope(true, work)
    }

    fn scope(&mut self, ends_locals: bool, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let start = self.variables.changes.len();
        let result = work(self);
        let mut changes = self.variables.changes.split_off(start);
        self.spend(changes.len());
        changes.sort_by(|a, b| a.name.cmp(&b.name));
        changes.dedup_by(|later, first| later.name == first.name);
        for change in changes {
            let after = self.variables.values.remove(&change.name);
            let ends = ends_locals && change.local;
            self.spend(change.before.as_ref().map_or(0, Value::weight) / 4);
            let options: Vec<_> =
                change.before.iter().cloned().chain(after.filter(|_| !ends)).collect();
            if !options.is_empty() {
                self.variables.values.insert(change.name.clone(), Value::either(options));
            }
            self.variables.changes.extend((!ends).then_some(change));
        }
        result
    }

    pub(super) fn name(&mut self, name: &str) -> Value {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        let modules = self.variables.get("*").cloned().map(Value::alternatives).unwrap_or_default();
        let imported = modules.iter().find_map(|module| match module {
            Value::Library(module) => {
                let full = format!("{}.{name}", module.name);
                (self.action(name).is_none() && self.action(&full).is_some()).then_some(full)
            }
            _ => None,
        });
        self.library(imported.as_deref().unwrap_or(name))
    }

    pub(super) fn assign(&mut self, target: &Node, value: Value, local: bool) {
        match target {
            Node::Name(name) if name == "*" => self.add_to(name, value),
            Node::Name(name) => self.set(name, value, local),
            Node::Spread(rest) => self.assign(rest, Value::many(value), local),
            Node::List(targets) => {
                let exact = !targets.iter().any(|target| matches!(target, Node::Spread(_)));
                for (position, target) in targets.iter().enumerate() {
                    let index = if exact { position.to_string() } else { crate::NAME.into() };
                    if self.spend(value.weight()) {
                        let item = self.index(value.clone(), &Value::Text(index.into()));
                        self.assign(target, item, local);
                    }
                }
            }
            Node::Map(targets) => {
                for (key, target) in targets {
                    if self.spend(value.weight()) {
                        let whole = value.clone();
                        let member = if key.is_empty() { whole } else { self.member(whole, key) };
                        self.assign(target, member, local);
                    }
                }
            }
            Node::Member(object, key) => {
                self.store(object, &Value::Text(key.as_str().into()), value)
            }
            Node::Index(object, key) => {
                let key = self.evaluate(key);
                self.store(object, &key, value);
            }
            _ => _ = self.computed([value]),
        }
    }

    /// Lets `name` hold `value` as well as what it holds.
    fn add_to(&mut self, name: &str, value: Value) {
        let before = self.variables.get(name).cloned();
        self.spend(before.as_ref().map_or(0, Value::weight));
        self.set(name, Value::either(before.into_iter().chain([value])), false);
    }

    /// Puts `value` into an object.
    fn store(&mut self, object: &Node, key: &Value, value: Value) {
        let name = key.known().unwrap_or_default();
        let changed = match self.evaluate(object) {
            Value::Library(library) if self.action(&library.name) == Some("environment") => {
                let value = self.text(value);
                return self.run.context.variables.push((name.to_owned(), value));
            }
            Value::Library(library)
                if self.action(&format!("{}.{name}=", library.name)) == Some("http") =>
            {
                let url = self.text(value);
                return drop(self.run.request(crate::Request::fetch(url)));
            }
            Value::Map(mut entries) => {
                entries.push((name.to_owned(), value));
                Value::Map(entries)
            }
            list @ (Value::List(_) | Value::Many(_)) => {
                Value::many(Value::either([self.item(list), value]))
            }
            Value::Library(_) => return self.add_to(&format!(".{name}"), value),
            other => {
                self.add_to(&format!(".{name}"), value.clone());
                let data = if name.is_empty() || matches!(value, Value::Text(_)) {
                    value
                } else {
                    Value::NOTHING
                };
                self.computed([other, data])
            }
        };
        self.replace(object, changed);
    }

    /// Notes that the object which `node` names has changed.
    pub(super) fn replace(&mut self, node: &Node, changed: Value) {
        match node {
            Node::Name(name) => self.set(name, changed, false),
            Node::Member(object, _) | Node::Index(object, _) if is_plain(object) => {
                self.assign(node, changed, false);
            }
            _ => _ = self.computed([changed]),
        }
    }
}

/// Whether `node` is short and can be evaluated again without effects.
fn is_plain(node: &Node) -> bool {
    match node {
        Node::Member(object, _) | Node::Index(object, _) => matches!(**object, Node::Name(_)),
        _ => matches!(node, Node::Name(_)),
    }
}
