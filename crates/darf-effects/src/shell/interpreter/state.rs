//! What a shell remembers, in a form that is cheap to copy and can be merged.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analyser::weight;
use crate::shell::syntax::Function;
use crate::{ANY, Location, NAME, Origin, Text};

/// The most values that are told apart for one variable, or for the current folder.
pub const CHOICES: usize = 8;

#[derive(Clone, PartialEq)]
pub struct State {
    /// The positional parameters are the array `@`.
    pub variables: Rc<BTreeMap<Rc<str>, Rc<Variable>>>,
    pub exported: Rc<BTreeSet<Rc<str>>>,
    /// What a command's name may stand for, other than a program.
    pub meanings: Rc<BTreeMap<Rc<str>, Rc<Vec<Meaning>>>>,
    /// The folders that may be the current one.
    pub folders: Rc<Vec<Location>>,
    /// The top of the stack of `pushd`, as far as it is known.
    pub stack: Rc<Vec<Location>>,
    pub options: Options,
    /// This point cannot be reached. Its commands are still listed, but it leaves no trace.
    pub dead: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Options {
    /// `set -e` is surely on.
    pub exits_on_error: bool,
    /// `set -a` may be on.
    pub exports_all: bool,
    /// Wildcards may match hidden files.
    pub matches_hidden: bool,
    /// A glob that matches nothing may yield no word.
    pub drops_unmatched: bool,
    /// Wildcards may ignore case.
    pub ignores_case: bool,
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub choices: Vec<Value>,
    pub attribute: Option<Attribute>,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    /// Whatever the environment holds.
    Inherited,
    /// The elements: none if it is unset, one for a scalar. One that `splits` may be many.
    Set(Vec<Text>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Attribute {
    /// What is assigned is arithmetic.
    Integer,
    /// It names another variable.
    Reference,
    /// Its case is changed, or its keys are words, so its contents are not followed.
    Opaque,
    ReadOnly,
}

#[derive(Clone)]
pub enum Meaning {
    Program,
    Function(Rc<Function>),
    Alias(Text),
}

impl PartialEq for Meaning {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Program, Self::Program) => true,
            (Self::Function(one), Self::Function(other)) => {
                Rc::ptr_eq(one, other) || one.written == other.written
            }
            (Self::Alias(one), Self::Alias(other)) => one == other,
            _ => false,
        }
    }
}

impl State {
    pub fn new(folder: Location) -> Self {
        Self {
            variables: Rc::default(),
            exported: Rc::default(),
            meanings: Rc::default(),
            folders: Rc::new(vec![folder]),
            stack: Rc::default(),
            options: Options::default(),
            dead: false,
        }
    }

    pub fn unreachable(&self) -> Self {
        Self { dead: true, ..self.clone() }
    }

    /// The current folder, which is unresolved if it may be one of several.
    pub fn folder(&self) -> Location {
        match self.folders.as_slice() {
            [only] => only.clone(),
            _ => unknown_folder(),
        }
    }

    /// Makes this a state that may also be `other`, and returns the work that took.
    pub fn merge(&mut self, other: Self) -> usize {
        if self.dead != other.dead {
            if self.dead {
                *self = other;
            }
            return 0;
        }
        if self.folders != other.folders {
            let folders = union(&self.folders, &other.folders);
            self.folders =
                Rc::new(if folders.len() > 4 { vec![unknown_folder()] } else { folders });
        }
        if self.stack != other.stack {
            self.stack = Rc::default();
        }
        self.options.exits_on_error &= other.options.exits_on_error;
        self.options.exports_all |= other.options.exports_all;
        self.options.matches_hidden |= other.options.matches_hidden;
        self.options.drops_unmatched |= other.options.drops_unmatched;
        self.options.ignores_case |= other.options.ignores_case;
        if !Rc::ptr_eq(&self.exported, &other.exported) {
            Rc::make_mut(&mut self.exported).extend(other.exported.iter().cloned());
        }
        let meanings = merge_maps(&mut self.meanings, &other.meanings, |_, one, other| {
            let program = vec![Meaning::Program];
            union(one.unwrap_or(&program), other.unwrap_or(&program))
        });
        let copied = Cell::new(0);
        let variables = merge_maps(&mut self.variables, &other.variables, |name, one, other| {
            copied.set(
                copied.get() + one.into_iter().chain(other).map(Variable::weight).sum::<usize>(),
            );
            Variable::merged(name, one, other)
        });
        meanings + variables + copied.get() / 4
    }

    /// Gives up the details of all that differs from `before`, so that a loop comes to rest.
    pub fn widen(&mut self, before: &Self) {
        if self.folders != before.folders {
            self.folders = Rc::new(vec![unknown_folder()]);
        }
        for (name, variable) in Rc::make_mut(&mut self.variables) {
            if before.variables.get(name) != Some(variable) {
                let choices = vec![Value::Set(vec![collapse(name, &variable.choices)])];
                Rc::make_mut(variable).choices = choices;
            }
        }
    }
}

impl Value {
    pub fn elements(&self) -> &[Text] {
        match self {
            Self::Set(elements) => elements,
            Self::Inherited => &[],
        }
    }
}

impl Variable {
    pub fn weight(&self) -> usize {
        self.choices.iter().flat_map(Value::elements).map(weight).sum()
    }

    pub fn merged(name: &str, one: Option<&Self>, other: Option<&Self>) -> Self {
        let inherited = Self { choices: vec![Value::Inherited], attribute: None };
        let (one, other) = (one.unwrap_or(&inherited), other.unwrap_or(&inherited));
        let mut choices = union(&one.choices, &other.choices);
        if choices.len() > CHOICES {
            choices = vec![Value::Set(vec![collapse(name, &choices)])];
        }
        Self { choices, attribute: one.attribute.or(other.attribute) }
    }
}

pub fn unknown_folder() -> Location {
    Location { path: ANY.into(), ..Location::default() }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || c == NAME)
}

/// One unresolved element that stands for any of `choices`.
pub fn collapse(name: &str, choices: &[Value]) -> Text {
    let mut any = Text::unknown();
    let mut numeric = true;
    for choice in choices {
        let Value::Set(elements) = choice else {
            any.absorb(&[Origin::Variable(name.to_owned())]);
            (any.may_start_empty, numeric) = (true, false);
            continue;
        };
        any.splits |= elements.len() > 1;
        any.may_start_empty |= elements.is_empty();
        for element in elements {
            any.absorb(&element.origins);
            any.splits |= element.splits;
            any.may_start_empty |= element.may_start_empty || element.value.is_empty();
            numeric &= is_number(&element.value);
        }
    }
    if numeric && !any.may_start_empty {
        any.value = NAME.into();
    }
    any
}

fn union<T: Clone + PartialEq>(one: &[T], other: &[T]) -> Vec<T> {
    one.iter().chain(other.iter().filter(|item| !one.contains(item))).cloned().collect()
}

type Shared<T> = Rc<BTreeMap<Rc<str>, Rc<T>>>;

fn merge_maps<T>(
    map: &mut Shared<T>,
    other: &Shared<T>,
    merge: impl Fn(&str, Option<&T>, Option<&T>) -> T,
) -> usize {
    if Rc::ptr_eq(map, other) {
        return 0;
    }
    let map = Rc::make_mut(map);
    for (name, ours) in map.iter_mut() {
        let theirs = other.get(name);
        if theirs.is_none_or(|theirs| !Rc::ptr_eq(ours, theirs)) {
            *ours = Rc::new(merge(name, Some(ours), theirs.map(Rc::as_ref)));
        }
    }
    for (name, theirs) in other.iter() {
        map.entry(name.clone()).or_insert_with(|| Rc::new(merge(name, None, Some(theirs))));
    }
    map.len() * 16
}
