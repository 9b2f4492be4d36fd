//! Which of the entries under a folder a search, a copy or a partly known path reaches.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use darf_effects::{ANY, ChangeKind, Command, Entry, Facts, NAME, Reading};

use super::Case;
use super::touch::{Act, Touch};
use crate::rule::wildcard;

pub(super) struct Filter<'f> {
    facts: &'f dyn Facts,
    touch: &'f Touch<'f>,
    root: &'f Path,
    /// It is ripgrep, to which `.git` is a hidden folder like any other.
    enters_git: bool,
    ignored: OnceCell<Vec<PathBuf>>,
}

impl<'f> Filter<'f> {
    pub fn new(case: Case<'f>, touch: &'f Touch<'f>, root: &'f Path) -> Self {
        let enters_git =
            case.analysis.command(touch.command).and_then(Command::program) == Some("rg");
        Self { facts: case.facts, touch, root, enters_git, ignored: OnceCell::new() }
    }

    /// Whether the entry, and all that is under it, is left out by its name.
    pub fn passes_over(&self, path: &Path, entry: Entry) -> bool {
        let Act::Read(Reading::Tree { only, except, skips_hidden, skips_ignored, .. }) =
            self.touch.act
        else {
            return false;
        };
        let name = name_of(path);
        let applies = |glob: &&String| entry == Entry::Folder || !glob.ends_with('/');
        let names =
            |globs: &[String]| globs.iter().filter(applies).any(|glob| self.matches(glob, path));
        names(except)
            || (*skips_hidden && name.starts_with('.') && !names(only))
            || (*skips_ignored && !self.enters_git && name == ".git")
    }

    /// Whether a file that was not passed over is reached.
    pub fn takes(&self, path: &Path) -> bool {
        let is_tree =
            !matches!(self.touch.act, Act::Read(Reading::Contents) | Act::Use | Act::Write);
        let named = self.touch.path.path.replace(NAME, "*");
        let mut holders = path.ancestors().take(if is_tree { usize::MAX } else { 1 });
        if self.touch.path.exact().is_none()
            && !holders.any(|path| wildcard::matches(&named, &path.to_string_lossy()))
        {
            return false;
        }
        match self.touch.act {
            // A file that is asked for by a glob is searched even if git ignores it.
            Act::Read(Reading::Tree { only, .. }) if !only.is_empty() => {
                only.iter().any(|glob| glob.contains([ANY, NAME, '{']) || self.matches(glob, path))
                    && !path.parent().is_some_and(|folder| self.is_ignored(folder))
            }
            _ => !self.is_ignored(path),
        }
    }

    fn matches(&self, glob: &str, path: &Path) -> bool {
        let glob = glob.trim_start_matches("**/").trim_start_matches("./").trim_end_matches('/');
        let relative = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
        let text = if glob.contains('/') { &relative } else { name_of(path) };
        gix_glob::wildmatch(glob.into(), text.into(), gix_glob::wildmatch::Mode::empty())
    }

    /// Whether the touch passes over `path` because git ignores it. Asking starts a process.
    pub fn is_ignored(&self, path: &Path) -> bool {
        let ignored = || {
            let changes = self.facts.changes(self.root).unwrap_or_default().into_iter();
            // An ignored folder that is searched by name is searched in full.
            let below = changes.filter(|change| !self.root.starts_with(&change.path));
            below
                .filter(|change| change.kind == ChangeKind::Ignored)
                .map(|change| change.path)
                .collect()
        };
        matches!(self.touch.act, Act::Read(Reading::Tree { skips_ignored: true, .. }))
            && self.ignored.get_or_init(ignored).iter().any(|ignored| path.starts_with(ignored))
    }
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
