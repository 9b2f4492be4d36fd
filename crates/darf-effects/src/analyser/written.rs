//! What the earlier parts of a call have done to the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::{ANY, CommandId, Location, NAME, Origin, Text, normalise};

/// The most partly known paths that are told apart. Further ones stand for their whole folder.
const PATTERNS: usize = 64;

/// How the name ends that `mktemp` gives by default.
const TEMPORARY: &str = "/tmp.\u{FFFE}";

/// The longest chain of links that a system follows.
const LINKS: usize = 40;

/// One write, as far as later commands can see it.
#[derive(Clone)]
pub(crate) struct Write {
    pub text: Text,
    /// The program that made it; `None` for a redirect.
    pub writer: Option<CommandId>,
    order: usize,
}

/// Something that later commands rely on, and that is void if its branch is skipped.
pub(crate) enum Claim {
    /// The file no longer holds what it held: the text of an earlier write, or else of the disk.
    Replaced {
        path: String,
        earlier: Option<Vec<Origin>>,
    },
    Made(String),
}

#[derive(Default)]
pub(crate) struct Written {
    files: BTreeMap<String, Write>,
    patterns: BTreeMap<String, Write>,
    /// Everything that was made, and whether it is sure to be there.
    made: BTreeMap<String, bool>,
    /// How often a temporary name was made.
    temporaries: usize,
    removed: BTreeSet<String>,
    links: BTreeMap<String, Location>,
    /// The files that were written into a folder called `bin`, by name.
    programs: BTreeMap<String, String>,
    pub claims: Vec<Claim>,
    /// How many writes there have been.
    pub count: usize,
}

fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    Path::new(path).ancestors().take(256).filter_map(Path::to_str)
}

/// The entries of `map` that lie under `folder`, by the rest of their path.
fn under<'m, T>(map: &'m BTreeMap<String, T>, folder: &str) -> impl Iterator<Item = &'m str> {
    let prefix = format!("{}/", folder.trim_end_matches('/'));
    let later = map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    later.map_while(move |(path, _)| path.strip_prefix(&prefix))
}

/// Whether a path with listed names in it may be `path`, or a folder that holds it.
fn may_cover(pattern: &str, path: &str) -> bool {
    let start = pattern.split(NAME).next().unwrap_or_default();
    let end = pattern.rsplit(NAME).next().unwrap_or_default();
    path.strip_prefix(start).is_some_and(|rest| ancestors(rest).any(|part| part.ends_with(end)))
}

impl Written {
    pub fn put(&mut self, location: &Location, text: Text, writer: Option<CommandId>) {
        let Some(folder) = location.within() else { return };
        self.count += 1;
        if let Some((_, name)) = location.path.rsplit_once("/bin/") {
            self.programs.insert(name.to_owned(), location.path.clone());
        }
        let (map, key) = match self.is_single(location) {
            true => (&mut self.files, location.path.clone()),
            false if self.patterns.len() < PATTERNS => (&mut self.patterns, location.path.clone()),
            false => (&mut self.files, folder.to_string_lossy().into_owned()),
        };
        let mut write = Write { text, writer, order: self.count };
        if let Some(earlier) = map.get(&key).filter(|_| write.text.known().is_none()) {
            write.text.absorb(&earlier.text.origins);
        }
        map.insert(key, write);
    }

    /// The writes that may have reached `path`: to it, to a folder above it, or to a pattern.
    pub fn reaching<'w>(&'w self, path: &'w str) -> impl Iterator<Item = &'w Write> {
        let folders = ancestors(path).take_while(|_| !self.files.is_empty());
        let patterns = self.patterns.iter().filter(|(pattern, _)| may_cover(pattern, path));
        folders.filter_map(|folder| self.files.get(folder)).chain(patterns.map(|(_, write)| write))
    }

    /// The write to this very path.
    pub fn exactly(&self, path: &str) -> Option<&Write> {
        self.files.get(path)
    }

    /// Whether this very path has been written since there were `count` writes.
    pub fn has_changed(&self, path: &str, count: usize) -> bool {
        self.exactly(path).is_some_and(|write| write.order > count)
    }

    /// The file called `name` that the call has put where `PATH` may find it.
    pub fn program(&self, name: &str) -> Option<&str> {
        self.programs.get(name).map(String::as_str)
    }

    /// What the call has left in the file at `path`, if it has touched it.
    pub fn latest(&self, path: &str) -> Option<Write> {
        let mut latest = self.reaching(path).max_by_key(|write| write.order)?.clone();
        if self.exactly(path).is_none_or(|exact| exact.order != latest.order) {
            latest.text.value = ANY.into();
        }
        Some(latest)
    }

    /// Notes that the file may still hold something else, from `origins`.
    pub fn doubt(&mut self, path: &str, origins: &[Origin]) {
        if let Some(write) = self.files.get_mut(path) {
            write.text.value.extend(['\n', ANY]);
            write.text.absorb(origins);
        }
    }

    pub fn make(&mut self, path: &str) {
        self.temporaries += usize::from(path.ends_with(TEMPORARY));
        if self.made.insert(path.to_owned(), true) != Some(true) {
            self.claims.push(Claim::Made(path.to_owned()));
        }
        self.removed.remove(path);
    }

    pub fn doubt_made(&mut self, path: &str) {
        self.made.insert(path.to_owned(), false);
    }

    /// Whether the call is sure to have made `folder`, or something in it.
    pub fn has_made(&self, folder: &str) -> bool {
        let is_sure = |path: &str| self.made.get(path) == Some(&true);
        is_sure(folder)
            || under(&self.made, folder).take(8).any(|rest| is_sure(&format!("{folder}/{rest}")))
    }

    /// Whether `location` names one file: it is exact, or is so but for the random letters of the
    /// call's only `mktemp`. Two of those could not be told apart.
    pub fn is_single(&self, location: &Location) -> bool {
        let is_temporary =
            |folder: &str| folder.ends_with(TEMPORARY) && self.made.contains_key(folder);
        location.exact().is_some()
            || (self.temporaries == 1
                && self.links.is_empty()
                && location.path.matches(NAME).count() == 1
                && location.within().is_some()
                && ancestors(&location.path).any(is_temporary))
    }

    pub fn remove(&mut self, location: &Location) {
        self.removed.extend(location.within().map(|path| path.to_string_lossy().into_owned()));
        if let Some(is_sure) = self.made.get_mut(&location.path) {
            *is_sure = false;
        }
    }

    /// Whether the call may have removed `path`, and has not made it again.
    pub fn may_have_removed(&self, path: &str) -> bool {
        let mut removed = ancestors(path).filter(|folder| self.removed.contains(*folder));
        removed.any(|folder| folder == path || self.made.get(path) != Some(&true))
    }

    /// The names that the call may have put into `folder`.
    pub fn names_in<'w>(&'w self, folder: &str) -> impl Iterator<Item = &'w str> + use<'w> {
        let paths: Vec<_> = under(&self.files, folder).chain(under(&self.made, folder)).collect();
        paths.into_iter().filter_map(|rest| rest.split('/').next())
    }

    pub fn link(&mut self, path: &str, target: Location) {
        self.links.insert(path.to_owned(), target);
    }

    /// Where `location` leads through the links that the call has made.
    pub fn through_link(&self, location: &Location) -> Option<Location> {
        let targets = std::iter::successors(self.step(location), |target| self.step(target));
        targets.take(LINKS).last()
    }

    /// `path` with each `..` that follows a link of the call's taken from that link's target.
    pub fn climb(&self, path: &Path) -> Option<PathBuf> {
        let (mut walked, mut is_linked) = (PathBuf::new(), false);
        for part in path.iter().take_while(|_| !self.links.is_empty()) {
            let is_parent = part == ".." && walked.as_os_str().len() < 4096;
            if is_parent
                && let Some(target) = self.through_link(&normalise(&walked).as_path().into())
            {
                (walked, is_linked) = (target.path.into(), true);
            }
            walked.push(part);
        }
        is_linked.then_some(walked)
    }

    fn step(&self, location: &Location) -> Option<Location> {
        let mut folders = ancestors(&location.path).take_while(|_| !self.links.is_empty());
        let (link, target) = folders.find_map(|folder| self.links.get_key_value(folder))?;
        let rest = location.path.strip_prefix(link.as_str())?;
        Some(Location { path: format!("{}{rest}", target.path), ..target.clone() })
    }
}
