//! Wildcards, matched against text and against the disk.

use std::collections::BTreeMap;

use gix_glob::wildmatch::Mode;

use crate::analyser::{Analyser, Context};
use crate::{Entry, NAME, Site, Text};

/// A glob with more matches than this, or more entries to look at, yields one unresolved name.
const MOST_MATCHES: usize = 1000;
const MOST_ENTRIES: usize = 20_000;

pub(super) fn matches(pattern: &str, text: &str, ignore_case: bool) -> bool {
    let mode = if ignore_case { Mode::IGNORE_CASE } else { Mode::empty() };
    gix_glob::wildmatch(pattern.into(), text.into(), mode)
}

/// Whether a bracket holds a form that bash knows and the matcher does not.
pub(super) fn is_beyond_matcher(pattern: &str) -> bool {
    let class = pattern.split_once('[').map_or("", |(_, class)| class);
    ["[=", "[.", "[:word:", "[:ascii:"].iter().any(|form| class.contains(form))
}

pub(super) fn escape_into(text: &str, pattern: &mut String) {
    pattern.reserve(text.len());
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '\\') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
}

/// Each character of a pattern, and whether it is escaped.
fn characters(pattern: &str) -> impl Iterator<Item = (char, bool)> {
    let mut rest = pattern.chars();
    std::iter::from_fn(move || match rest.next()? {
        '\\' => Some((rest.next().unwrap_or('\\'), true)),
        other => Some((other, false)),
    })
}

pub(super) fn unescape(pattern: &str) -> String {
    characters(pattern).map(|(character, _)| character).collect()
}

pub(super) fn is_glob(pattern: &str) -> bool {
    let mut in_class = false;
    characters(pattern).filter(|(_, escaped)| !escaped).any(|(character, _)| {
        in_class |= character == '[';
        matches!(character, '*' | '?') || (in_class && character == ']')
    })
}

/// One word that stands for all the matches of `pattern`.
pub(super) fn unlisted(pattern: &str, word: &Text) -> Text {
    let component = |part: &str| {
        if !is_glob(part) {
            return unescape(part);
        }
        let start = part.split(['*', '?', '[']).next().unwrap_or_default();
        let end = part.rsplit(['*', '?', ']']).next().unwrap_or_default();
        format!("{}{NAME}{}", unescape(start), unescape(end))
    };
    let value = pattern.split('/').map(component).collect::<Vec<_>>().join("/");
    Text { value, splits: true, glob: Some(pattern.to_owned()), ..word.clone() }
}

/// The expansion of one glob.
pub(super) struct Search<'s, 'a> {
    pub analyser: &'s Analyser<'a>,
    pub context: &'s Context,
    pub matches_hidden: bool,
    pub ignores_case: bool,
    /// How many entries have been looked at.
    pub entries: usize,
}

impl Search<'_, '_> {
    /// The words that `pattern` yields. If it matches nothing, or cannot be tried, that is `word`.
    pub fn expand(&mut self, pattern: &str, word: Text) -> Vec<Text> {
        let word = Text { glob: Some(pattern.to_owned()), ..word };
        let is_here = self.context.site == Site::Local
            && word.known().is_some()
            && pattern.len() <= 1024
            && (pattern.starts_with('/') || self.context.cwd.exact().is_some());
        if !is_here {
            return vec![word];
        }
        match self.paths(pattern) {
            Some(paths) if paths.is_empty() => vec![word],
            Some(paths) => paths.into_iter().map(|value| Text { value, ..word.clone() }).collect(),
            None => vec![unlisted(pattern, &word)],
        }
    }

    fn paths(&mut self, pattern: &str) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        let mut components = pattern.split('/').peekable();
        let mut is_listed = false;
        while let Some(component) = components.next() {
            let is_last = components.peek().is_none();
            // In dash, and in bash before 5.2, `.*/name` leads to the folder above too.
            let climbs = components.peek().is_some_and(|name| !name.is_empty())
                && is_glob(component)
                && self.accepts(component, "..")
                && component.starts_with('.');
            let mut next = Vec::new();
            for folder in &found {
                self.step(folder, component, is_last, is_listed, &mut next)?;
                next.extend(climbs.then(|| format!("{folder}../")));
            }
            is_listed |= is_glob(component);
            found = next;
        }
        found.sort_unstable();
        found.dedup();
        Some(found)
    }

    /// Adds to `found` what `component` matches in `folder`, which is empty or ends in a slash.
    fn step(
        &mut self,
        folder: &str,
        component: &str,
        is_last: bool,
        must_exist: bool,
        found: &mut Vec<String>,
    ) -> Option<()> {
        let slash = if is_last { "" } else { "/" };
        if !is_glob(component) {
            let name = unescape(component);
            let is_given = !must_exist || matches!(name.as_str(), "" | "." | "..");
            if is_given || self.list(folder)?.contains_key(&name) {
                found.push(format!("{folder}{name}{slash}"));
            }
            return Some(());
        }
        // zsh always lets `**` span folders, and bash may.
        let spans = matches!(component, "**" | "***");
        found.extend((spans && !is_last).then(|| folder.to_owned()));
        let mut folders = vec![folder.to_owned()];
        while let Some(folder) = folders.pop() {
            for (name, entry) in self.list(&folder)? {
                if !self.accepts(component, &name)
                    || !(is_last || self.is_folder(&folder, &name, entry))
                {
                    continue;
                }
                found.push(format!("{folder}{name}{slash}"));
                folders
                    .extend((spans && entry == Entry::Folder).then(|| format!("{folder}{name}/")));
            }
            (found.len() <= MOST_MATCHES).then_some(())?;
        }
        Some(())
    }

    fn accepts(&self, component: &str, name: &str) -> bool {
        let is_visible =
            !name.starts_with('.') || component.starts_with('.') || self.matches_hidden;
        // The matcher counts bytes, so `?` and classes cannot be trusted with other characters.
        let is_doubtful = !name.is_ascii() && component.contains(['?', '[']);
        let is_doubtful = is_doubtful || is_beyond_matcher(component);
        is_visible && (is_doubtful || matches(component, name, self.ignores_case))
    }

    fn is_folder(&self, folder: &str, name: &str, entry: Entry) -> bool {
        let path = || self.analyser.locate(&format!("{folder}{name}").into(), self.context).path;
        match entry {
            Entry::Link => self.analyser.facts.target(path().as_ref()) != Ok(Entry::File),
            entry => entry == Entry::Folder,
        }
    }

    /// What is in a folder, with what the call has put there. That is listed as links, since it may
    /// be either files or folders.
    fn list(&mut self, folder: &str) -> Option<BTreeMap<String, Entry>> {
        let location = self.analyser.locate(&format!("{folder}.").into(), self.context);
        let target = self.analyser.written.through_link(&location).unwrap_or(location);
        let mut entries = BTreeMap::from_iter(self.analyser.facts.list(target.exact()?).ok()?);
        for name in self.analyser.written.names_in(&target.path) {
            self.entries += 1;
            entries.entry(name.to_owned()).or_insert(Entry::Link);
        }
        self.entries += entries.len() + 1;
        (self.entries <= MOST_ENTRIES).then_some(entries)
    }
}
