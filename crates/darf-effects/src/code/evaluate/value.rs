//! What an expression may evaluate to.

use std::rc::Rc;

use crate::code::syntax::Function;
use crate::{ANY, NAME, Text};

/// The most alternatives that are kept apart.
pub(super) const ALTERNATIVES: usize = 64;

#[derive(Clone)]
pub(in crate::code) enum Value {
    /// A string, a path, a number, or any data of which nothing more is known.
    Text(Text),
    List(Vec<Value>),
    /// A list of any length, whose items are like this one.
    Many(Box<Value>),
    Map(Vec<(String, Value)>),
    /// One of these. With none, it is `None` or `undefined`.
    Either(Vec<Value>),
    Library(Library),
    Function(Rc<Function>),
}

/// A module, something in it, or a handle that it gave out.
#[derive(Clone, Default)]
pub(in crate::code) struct Library {
    /// Its dotted name, as the library tables spell it.
    pub name: String,
    /// What a handle is connected to: a path, or addresses.
    pub subjects: Vec<Text>,
    /// What was picked on the way to it, such as a bucket or a collection.
    pub picked: Vec<Text>,
}

impl Value {
    pub const NOTHING: Self = Self::Either(Vec::new());

    pub fn unknown() -> Self {
        Self::Text(Text::unknown())
    }

    /// A number, or a yes or no.
    pub fn number() -> Self {
        Self::Text(NAME.to_string().into())
    }

    pub fn handle(name: &str, subjects: Vec<Text>) -> Self {
        Self::Library(Library { name: name.to_owned(), subjects, picked: Vec::new() })
    }

    pub fn many(item: Self) -> Self {
        Self::Many(Box::new(item))
    }

    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        for value in values.into_iter().flat_map(Self::alternatives) {
            let is_same = |other: &Self| match (other, &value) {
                (Self::Text(a), Self::Text(b)) => a == b,
                (Self::Library(a), Self::Library(b)) => {
                    a.name == b.name && a.subjects == b.subjects
                }
                (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(a, b),
                _ => false,
            };
            if !distinct.iter().take(ALTERNATIVES).any(is_same) {
                distinct.push(value);
            }
        }
        if distinct.len() == 1 { distinct.remove(0) } else { Self::Either(distinct) }
    }

    pub fn texts(texts: impl IntoIterator<Item = Text>) -> Self {
        Self::either(texts.into_iter().map(Self::Text))
    }

    pub fn alternatives(self) -> Vec<Self> {
        match self {
            Self::Either(values) => values,
            value => vec![value],
        }
    }

    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Text(text) => text.known(),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The cost of copying it. Each level doubles it, so a limit on weight also limits depth.
    pub fn weight(&self) -> usize {
        let text = |text: &Text| text.value.len() / 64 + text.origins.len();
        let inner = match self {
            Self::Text(value) => return 1 + text(value),
            Self::List(items) | Self::Either(items) => items.iter().map(Self::weight).sum(),
            Self::Many(item) => item.weight(),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.weight()).sum(),
            Self::Library(library) => {
                library.subjects.iter().chain(&library.picked).map(|value| 1 + text(value)).sum()
            }
            Self::Function(_) => 0,
        };
        inner.saturating_mul(2).min(1 << 30) + 1
    }
}

/// One text that covers all of `texts`.
pub(super) fn blend(mut texts: Vec<Text>) -> Text {
    if texts.len() == 1 {
        return texts.remove(0);
    }
    let mut blended = Text::unknown();
    texts.iter().for_each(|text| blended.absorb(&text.origins));
    blended
}

/// Each way to pick one of `left` and one of `right`, put together by `combine`.
pub(super) fn product<T>(
    left: &[T],
    mut right: Vec<Text>,
    combine: impl Fn(&T, &Text) -> T,
) -> Vec<T> {
    if left.len() * right.len() > ALTERNATIVES {
        right = vec![blend(right)];
    }
    left.iter().flat_map(|a| right.iter().map(|b| combine(a, b))).collect()
}

pub(super) fn concat(left: &Text, right: &Text) -> Text {
    let mut joined = left.with_value(left.value.as_str());
    joined.may_start_empty = if left.value.is_empty() { right } else { left }.may_start_empty;
    joined.push(right);
    if joined.value.len() > 1 << 16 {
        joined.value = ANY.into();
    }
    joined
}

/// `right` under the folder `left`, unless it is absolute.
pub(super) fn join_path(left: &Text, right: &Text) -> Text {
    if left.value.is_empty() || right.value.starts_with('/') {
        return right.clone();
    }
    concat(&concat(left, &if left.value.ends_with('/') { "" } else { "/" }.into()), right)
}

pub(super) fn parent(path: &Text) -> Text {
    let (folder, name) =
        path.value.trim_end_matches('/').rsplit_once('/').unwrap_or((".", &path.value));
    path.with_value(match folder {
        _ if name.contains(ANY) => ANY.to_string(),
        // A listed name may span folders, so its parent may lie deeper.
        _ if name.contains(NAME) => format!("{folder}/{NAME}"),
        "" => "/".to_owned(),
        _ => folder.to_owned(),
    })
}

pub(super) fn file_name(path: &Text) -> Text {
    let name = path.value.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    path.with_value(name.replace(ANY, &NAME.to_string()))
}

/// `path` without its extension.
pub(super) fn without_extension(path: &Text) -> Text {
    let split = path.value.rsplit_once('.');
    let split =
        split.filter(|(base, end)| !end.contains('/') && !base.is_empty() && !base.ends_with('/'));
    path.with_value(split.map_or(path.value.as_str(), |(base, _)| base))
}
