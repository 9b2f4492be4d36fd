//! A settings file with the place of every key and listed string.

use std::ops::Range;
use std::sync::Arc;

use darf::policy::{Policy, Rule, SettingsFile};
use darf::{Error, Scene, Verdict};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::parse_to_ast;

/// The top-level keys whose members darf reads.
const SECTIONS: &str = "permissions autoMode";

pub(crate) struct Key {
    /// The top-level key that it is under, or nothing.
    pub section: String,
    pub name: String,
    pub span: Range<usize>,
    pub value: serde_json::Value,
    /// The elements of its value, if that is a list.
    pub elements: Vec<Range<usize>>,
}

pub(crate) struct Document {
    pub file: Arc<SettingsFile>,
    /// Without a byte-order mark.
    pub text: String,
    /// What the file says on its own.
    pub policy: Policy,
    /// None if the file does not parse.
    pub keys: Vec<Key>,
    line_starts: Vec<usize>,
}

impl Key {
    /// The strings in its list, each with its place.
    pub fn strings(&self) -> impl Iterator<Item = (&str, &Range<usize>)> {
        let values = self.value.as_array().into_iter().flatten();
        values.zip(&self.elements).filter_map(|(value, span)| Some((value.as_str()?, span)))
    }

    /// The list of rules that it holds. darf applies a restriction at the top level too.
    pub fn list(&self) -> Option<Verdict> {
        match (self.section.as_str(), self.name.as_str()) {
            ("permissions", "allow") => Some(Verdict::Allow),
            ("permissions" | "", "ask") => Some(Verdict::Ask),
            ("permissions" | "", "deny") => Some(Verdict::Deny),
            _ => None,
        }
    }
}

impl Document {
    pub fn read(file: &SettingsFile, scene: &Scene) -> Result<Self, Error> {
        let text = file.path.as_deref().map(crate::read_named).transpose()?.unwrap_or_default();
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let mut keys = Vec::new();
        let parsed = parse_to_ast(&text, &Default::default(), &Default::default());
        if let Some(Value::Object(root)) = parsed.ok().and_then(|parsed| parsed.value) {
            collect(&root, "", &mut keys);
        }
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let policy = Policy::of_file(file.clone(), &text, scene);
        Ok(Self { file: Arc::new(file.clone()), text, policy, keys, line_starts })
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// Where a line is, without its line break.
    pub fn line_span(&self, line: usize) -> Range<usize> {
        let start = self.line_starts.get(line.saturating_sub(1)).copied().unwrap_or_default();
        let end = self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.slice(start..end).trim_end_matches(['\r', '\n']).len()
    }

    pub fn slice(&self, span: Range<usize>) -> &str {
        self.text.get(span).unwrap_or_default()
    }

    /// Whether one list of rules is given under two keys.
    pub fn has_a_list_twice(&self) -> bool {
        let keys = |list| self.keys.iter().filter(|key| key.list() == Some(list)).count();
        [Verdict::Allow, Verdict::Ask, Verdict::Deny].into_iter().any(|list| keys(list) > 1)
    }

    /// Every rule with its place. Of an `allow` key that is given twice, only the last counts.
    pub fn rules(&self) -> impl Iterator<Item = (Rule, Range<usize>)> {
        let last_allow = self.keys.iter().rposition(|key| key.list() == Some(Verdict::Allow));
        let lists = self.keys.iter().enumerate().filter_map(move |(index, key)| {
            let list = key.list()?;
            (list != Verdict::Allow || Some(index) == last_allow).then_some((list, key))
        });
        lists.flat_map(move |(list, key)| {
            key.strings().map(move |(text, span)| {
                let (line, file) = (self.line(span.start), Arc::clone(&self.file));
                (Rule { list, text: text.to_owned(), line, file }, span.clone())
            })
        })
    }
}

fn collect(object: &Object<'_>, section: &str, keys: &mut Vec<Key>) {
    for property in &object.properties {
        let name = property.name.as_str();
        let elements = property.value.as_array().into_iter().flat_map(|array| &array.elements);
        keys.push(Key {
            section: section.to_owned(),
            name: name.to_owned(),
            span: property.name.start()..property.name.end(),
            value: property.value.clone().into(),
            elements: elements.map(|element| element.start()..element.end()).collect(),
        });
        if let Value::Object(inner) = &property.value
            && section.is_empty()
            && crate::listed(SECTIONS, name)
        {
            collect(inner, name, keys);
        }
    }
}
