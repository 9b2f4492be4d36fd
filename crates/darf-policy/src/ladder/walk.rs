//! Looks on the disk for a file, under a touched folder, that a deny or ask rule names.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use darf_effects::{ChangeKind, Discarded, Entry, Kind, Reading};

use super::filter::Filter;
use super::reach::{PathRule, PathRules};
use super::touch::{Act, Touch};
use crate::listed;
use crate::rule::Fit;

/// The most names that are looked at on the disk for one call. Past it, a rule might match.
const WALK_NAMES: usize = 100_000;

/// A walk this long is worth asking git which folders it can pass over.
const LONG_WALK: usize = 2_000;

/// The programs that fill a folder with the very names that their source has.
const COPIERS: &str = "cp gcp ditto mv gmv rsync scp";

/// How surely a rule covers a file that is reached, with the rule and the file.
type Found<'r, 'a> = (Fit, &'r PathRule<'a>, PathBuf);

/// One walk over the disk.
struct Walk<'w> {
    filter: Filter<'w>,
    /// How surely a file that the filter takes is touched.
    fit: Fit,
    links: Links,
    /// The names are those of a source, and are judged where their copies will be.
    is_copy: bool,
}

/// How far links under the folder lead.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Links {
    Nowhere,
    /// Even a search that passes over links hands their names to commands that do not.
    ToFiles,
    Everywhere,
}

impl<'a> PathRules<'_, 'a> {
    /// The nearest entry under `root` that the touch reaches and one of `rules` covers.
    pub(super) fn find_below<'r>(
        &self,
        rules: &[&'r PathRule<'a>],
        root: &Path,
        touch: &Touch<'_>,
    ) -> Option<Found<'r, 'a>> {
        if rules.is_empty() {
            return None;
        }
        let case = self.ladder.case;
        let fit = if touch.path.exact().is_some() { Fit::Yes } else { Fit::Maybe };
        let (filter, links) = (Filter::new(case, touch, root), self.links(touch, root));
        let walk = Walk { filter, fit, links, is_copy: false };
        match touch.act {
            Act::Revert(kinds) => self.find_reverted(rules, root, kinds, &walk),
            Act::Fill(_) => {
                if let Some(source) = self.copied_folder(touch) {
                    let filter = Filter::new(case, self.reading_of(source, touch), root);
                    let copy = Walk { filter, fit, links, is_copy: true };
                    let copied = self.walk(rules, root, source, &copy);
                    if copied.is_some() || !self.follows_changes(touch) {
                        return copied;
                    }
                }
                self.walk(rules, root, root, &Walk { fit: Fit::Maybe, ..walk })
            }
            _ => self.walk(rules, root, root, &walk),
        }
    }

    fn links(&self, touch: &Touch<'_>, root: &Path) -> Links {
        let is_listed_through_links = |other: &Touch<'_>| {
            other.act == Act::Read(&Reading::LinkedNames)
                && other.path.within().is_some_and(|start| {
                    self.ladder.places.known_names(start).iter().any(|name| root.starts_with(name))
                })
        };
        match touch.act {
            Act::Read(Reading::Tree { follows_links: true, .. }) => Links::Everywhere,
            _ if touch.path.exact().is_some() => Links::Nowhere,
            _ if self.ladder.touches.iter().any(is_listed_through_links) => Links::Everywhere,
            _ => Links::ToFiles,
        }
    }

    /// git writes only the files that differ from the last commit.
    fn find_reverted<'r>(
        &self,
        rules: &[&'r PathRule<'a>],
        root: &Path,
        kinds: &[Discarded],
        walk: &Walk<'_>,
    ) -> Option<Found<'r, 'a>> {
        // Asking starts a process.
        rules.iter().find(|rule| rule.reaches_into(root))?;
        let Ok(changes) = self.ladder.case.facts.changes(root) else {
            return self
                .walk(rules, root, root, walk)
                .map(|(_, rule, path)| (Fit::Maybe, rule, path));
        };
        let mut reverted = changes.into_iter().filter(|change| {
            kinds.contains(&match change.kind {
                ChangeKind::Unstaged => Discarded::Unstaged,
                ChangeKind::Staged => Discarded::Staged,
                ChangeKind::Untracked => Discarded::Untracked,
                ChangeKind::Ignored => Discarded::Ignored,
            })
        });
        reverted.find_map(|change| {
            let path = change.path;
            match self.covering(rules, &path).filter(|_| walk.filter.takes(&path)) {
                Some(rule) => Some((walk.fit, rule, path)),
                None => self.walk(rules, &path, &path, walk),
            }
        })
    }

    /// The folder of which the touch makes a copy.
    fn copied_folder<'t>(&self, touch: &Touch<'t>) -> Option<&'t Path> {
        let Act::Fill(source) = touch.act else { return None };
        let (source, case) = (source?.exact()?, self.ladder.case);
        let is_copy = listed(COPIERS, case.analysis.command(touch.command)?.program()?);
        (is_copy && touch.path.exact().is_some() && case.facts.target(source) == Ok(Entry::Folder))
            .then_some(source)
    }

    /// The copier's own read of `source`, which says what it leaves out.
    fn reading_of<'t>(&'t self, source: &Path, copy: &'t Touch<'t>) -> &'t Touch<'t> {
        let mut own = self.ladder.touches.iter().filter(|other| other.command == copy.command);
        own.find(|other| other.path.exact() == Some(source)).unwrap_or(copy)
    }

    /// Whether an earlier command of the call may leave files that are not on the disk yet.
    fn follows_changes(&self, touch: &Touch<'_>) -> bool {
        let effects = self.ladder.case.analysis.effects.iter();
        let mut earlier = effects.take_while(|effect| effect.command != touch.command);
        earlier.any(|effect| !matches!(effect.kind, Kind::Read { .. } | Kind::Print(_)))
    }

    /// Goes through the folder `stored`, nearest names first, as if it were at `root`.
    fn walk<'r>(
        &self,
        rules: &[&'r PathRule<'a>],
        root: &Path,
        stored: &Path,
        walk: &Walk<'_>,
    ) -> Option<Found<'r, 'a>> {
        let facts = self.ladder.case.facts;
        if matches!(facts.target(stored), Ok(Entry::Missing | Entry::File)) {
            return None;
        }
        let mut folders = VecDeque::from([(root.to_path_buf(), stored.to_path_buf())]);
        let mut entered = BTreeSet::from([stored.to_path_buf()]);
        while let Some((folder, stored)) = folders.pop_front() {
            let is_near = |rule: &&PathRule<'_>| {
                walk.links == Links::Everywhere || rule.reaches_into(&folder)
            };
            let nearby: Vec<_> = rules.iter().copied().filter(is_near).collect();
            let Some(&first) = nearby.first() else { continue };
            let walked = self.names_walked.get();
            if walked > LONG_WALK && walk.filter.is_ignored(&folder) {
                continue;
            }
            let Some(entries) = facts.list(&stored).ok().filter(|_| walked < WALK_NAMES) else {
                return Some((Fit::Maybe, first, folder.join("…")));
            };
            self.names_walked.set(walked + entries.len());
            for (name, entry) in entries {
                let (path, mut real) = (folder.join(&name), stored.join(&name));
                if walk.filter.passes_over(&path, entry) {
                    continue;
                }
                if entry == Entry::Link && walk.links != Links::Nowhere {
                    real = self.ladder.places.known_names(&real).pop().unwrap_or(real);
                }
                let is_linked_folder = || {
                    walk.links == Links::Everywhere
                        && entry == Entry::Link
                        && facts.target(&real) == Ok(Entry::Folder)
                };
                if entry == Entry::Folder {
                    folders.push_back((path, real));
                } else if is_linked_folder() {
                    if !real.ancestors().any(|above| entered.contains(above)) {
                        entered.insert(real.clone());
                        folders.push_back((path, real));
                    }
                } else {
                    let names =
                        [Some(&path), Some(&real).filter(|real| !walk.is_copy && **real != path)];
                    let covered = names
                        .into_iter()
                        .flatten()
                        .find_map(|name| Some((self.covering(&nearby, name)?, name)));
                    if let Some((rule, name)) = covered.filter(|_| walk.filter.takes(&path)) {
                        return Some((walk.fit, rule, name.clone()));
                    }
                }
            }
        }
        None
    }
}
