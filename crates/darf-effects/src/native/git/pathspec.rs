//! The paths that git's pathspecs name.

use super::Client;
use crate::native::arguments::Arguments;
use crate::{Discarded, Entry, Git, Location, NAME, Text, Writing};

impl Client<'_, '_, '_> {
    /// The places that these pathspecs select. Exclusions are ignored, which only widens them.
    pub(super) fn paths(&self, specs: &[Text]) -> Vec<Location> {
        let mut paths: Vec<_> = specs.iter().filter_map(|spec| self.path(spec)).collect();
        if paths.is_empty() {
            paths.push(self.run.context.cwd.clone());
        }
        paths
    }

    /// As [`paths`](Self::paths), but a list in a file may name anything in the working tree.
    pub(super) fn selected(&self, args: &Arguments, specs: &[Text]) -> Vec<Location> {
        if args.has("--pathspec-from-file") { vec![self.root()] } else { self.paths(specs) }
    }

    fn path(&self, spec: &Text) -> Option<Location> {
        let Some(magic) = spec.value.strip_prefix(':') else { return Some(self.matching(spec)) };
        let (words, path) = match magic.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some(long) => long,
            None => magic.split_at(magic.len() - magic.trim_start_matches(['/', '!', '^']).len()),
        };
        if words.contains(['!', '^']) || words.contains("exclude") {
            return None;
        }
        Some(match words {
            "/" | "top" => self.matching(&format!("{}/{path}", self.root().path).into()),
            "" | "literal" | "glob" => self.matching(&path.into()),
            _ => self.root(),
        })
    }

    /// git expands wildcards itself, and they span folders.
    fn matching(&self, spec: &Text) -> Location {
        if !spec.value.contains(['*', '?']) {
            return self.run.locate(spec);
        }
        let value = spec.value.replace("**/", "").replace(['*', '?'], &NAME.to_string());
        self.run.locate(&Text { glob: Some(spec.value.clone()), ..spec.with_value(value) })
    }

    /// Whether an operand before `--` is a path and not a revision.
    pub(super) fn is_path(&self, operand: &Text) -> bool {
        let word = &operand.value;
        word.starts_with([':', '.', '/'])
            || word.ends_with('/')
            || word.contains(['*', '?'])
            || self
                .run
                .entry(&self.run.locate(operand))
                .is_some_and(|entry| entry != Entry::Missing)
    }

    /// Splits the operands into revisions and pathspecs.
    pub(super) fn revisions_and_paths<'o>(&self, args: &'o Arguments) -> (&'o [Text], &'o [Text]) {
        let first_path = || args.operands.iter().position(|operand| self.is_path(operand));
        let at = args.separator.or_else(first_path).unwrap_or(args.operands.len());
        args.operands.split_at_checked(at).unwrap_or_default()
    }

    /// Throws away work. What is named, short of the whole folder, also counts as written.
    pub(super) fn discard(&mut self, paths: Vec<Location>, what: &[Discarded]) {
        let cwd = self.run.context.cwd.path.clone();
        let is_part = |path: &&Location| {
            path.exact().is_some_and(|path| !std::path::Path::new(&cwd).starts_with(path))
        };
        let named: Vec<_> = paths.iter().filter(is_part).map(|path| path.path.clone()).collect();
        self.act(Git::Discard { paths, what: what.to_vec() });
        for path in named {
            self.run.write(&path.into(), Writing::Edit, Text::unknown());
        }
    }

    /// Throws away every change to a tracked file.
    pub(super) fn discard_all(&mut self) {
        self.discard(vec![self.root()], &[Discarded::Unstaged, Discarded::Staged]);
    }
}
