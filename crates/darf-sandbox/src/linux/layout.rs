//! What a confined command sees of each path, and the mounts that make it so.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::mounts::{Action, Step};
use super::store::Store;
use crate::Error;

/// What is taken away from a path and all that is under it, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Restriction {
    /// Writing, except where a deeper path is writable.
    Guarded,
    /// Writing.
    Fixed,
    /// Reading and writing, except where a deeper path is opened.
    Veiled,
    /// Reading and writing.
    Sealed,
}

/// What is given, whatever lies above the path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grant {
    /// Reading, through a veil too.
    Readable,
    Writable,
    /// Another folder stands in its place, or a new one in memory.
    Replaced(Option<PathBuf>),
}

#[derive(Clone, Debug, Default)]
struct Entry {
    grant: Option<Grant>,
    restrictions: BTreeMap<Restriction, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum View {
    ReadOnly,
    Writable,
    Private,
    Hidden,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// The real paths that differ from the rest of the disk, which is read-only. A real path has one
    /// spelling, so they are compared as bytes, which is quicker. Parents sort first.
    entries: BTreeMap<OsString, Entry>,
    /// What is made in replaced folders.
    contents: Vec<Step>,
}

/// Where `path` leads, or `path` itself if it leads nowhere.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Layout {
    /// Where `path` leads. Most paths lie right in a folder that is known to be real, which spares
    /// a system call for each folder above it.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let is_link = path.symlink_metadata()?.is_symlink();
        let known = path.parent().filter(|parent| !is_link && self.has(parent));
        // A closing slash or dot would have hidden a link.
        match known.zip(path.file_name()).map(|(parent, name)| parent.join(name)) {
            Some(plain) if plain.as_os_str() == path.as_os_str() => Ok(plain),
            _ => path.canonicalize(),
        }
    }

    fn has(&self, path: &Path) -> bool {
        self.entries.contains_key(path.as_os_str())
    }

    fn all(&self) -> impl Iterator<Item = (&Path, &Entry)> {
        self.entries.iter().map(|(path, entry)| (Path::new(path), entry))
    }

    /// Gives access to where `path` leads, if it exists.
    pub fn grant(&mut self, path: &Path, grant: Grant) {
        if let Ok(real) = self.resolve(path) {
            let entry = self.entries.entry(real.into()).or_default();
            entry.grant = entry.grant.take().max(Some(grant));
        }
    }

    /// Restricts where `path` leads, if it exists. `source` names what asks for that.
    pub fn restrict(&mut self, path: &Path, restriction: Restriction, source: &str) {
        let (real, restriction) = match self.resolve(path) {
            Ok(real) => (real, restriction),
            // A command can lock a folder of its own in one run, and unlock it in the next.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                let Some(locked) = own_locked_folder(path) else { return };
                (locked, Restriction::Sealed)
            }
            Err(_) => return,
        };
        let restrictions = &mut self.entries.entry(real.into()).or_default().restrictions;
        restrictions.entry(restriction).or_insert_with(|| source.to_owned());
    }

    /// Makes a file or a link at the real `path` in a replaced folder, unless that is hidden.
    pub fn put(&mut self, path: PathBuf, action: Action) {
        self.contents.push((path, action));
    }

    /// Whether the command could write to the real `path`.
    pub fn is_writable(&self, path: &Path) -> bool {
        self.view(path) == View::Writable
    }

    /// Whether the command cannot read the real `path`.
    pub fn is_hidden(&self, path: &Path) -> bool {
        self.view(path) == View::Hidden
    }

    /// Where `path` would be made, if the command could make it.
    pub fn makeable(&self, path: &Path) -> Option<PathBuf> {
        let parent = path.parent()?;
        let parent = if self.has(parent) { parent.to_owned() } else { real(parent) };
        self.is_writable(&parent).then_some(parent.join(path.file_name()?))
    }

    /// Each restricted path with its strictest restriction and the source of that.
    pub fn restricted(&self) -> impl Iterator<Item = (&Path, Restriction, &str)> {
        self.all().filter_map(|(path, entry)| {
            let (restriction, source) = entry.restrictions.last_key_value()?;
            Some((path, *restriction, source.as_str()))
        })
    }

    fn view(&self, path: &Path) -> View {
        let mut entries: Vec<_> =
            path.ancestors().filter_map(|p| self.entries.get(p.as_os_str())).collect();
        entries.reverse();
        let (mut view, mut is_fixed) = (View::ReadOnly, false);
        for entry in entries {
            let has = |restriction| entry.restrictions.contains_key(&restriction);
            if has(Restriction::Sealed) {
                return View::Hidden;
            }
            is_fixed |= has(Restriction::Fixed);
            view = match (&entry.grant, view) {
                (None | Some(Grant::Replaced(_)), _) if has(Restriction::Veiled) => View::Hidden,
                (Some(Grant::Replaced(_)), _) => View::Private,
                (Some(Grant::Writable), _) => View::Writable,
                (Some(Grant::Readable), View::Hidden | View::Private) => View::ReadOnly,
                (Some(Grant::Readable) | None, above) => above,
            };
            if view == View::Writable && (is_fixed || has(Restriction::Guarded)) {
                view = View::ReadOnly;
            }
        }
        view
    }

    /// Whether anything under `folder` shows.
    fn has_opening(&self, folder: &Path) -> bool {
        let start = folder.join("").into_os_string();
        let later = self.entries.range::<OsStr, _>((Bound::Included(&*start), Bound::Unbounded));
        let mut below =
            later.map(|(path, _)| Path::new(path)).take_while(|p| p.starts_with(folder));
        below.any(|path| !self.is_hidden(path))
    }

    /// The writable folders whose renaming would carry a path away from its protection, or put a
    /// link in the place of a grant. Each comes before its parent.
    fn pins(&self) -> Vec<&Path> {
        let folders = self.all().flat_map(|(path, _)| path.ancestors());
        let is_movable = |path: &&Path| {
            self.is_writable(path) && path.parent().is_some_and(|parent| self.is_writable(parent))
        };
        let mut pins: Vec<_> = folders.collect();
        pins.sort_unstable_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
        pins.dedup_by_key(|path| path.as_os_str());
        pins.retain(|path| is_movable(path) && path.is_dir());
        pins
    }

    /// The steps from a read-only disk to this layout.
    pub fn steps(&self, store: &Store) -> Result<Vec<Step>, Error> {
        // A mount there would cover the sandbox's own `/dev` and `/proc`.
        if self.view(Path::new("/")) != View::ReadOnly {
            let why = "the settings open or hide the whole disk. Name the folders instead of `/`";
            return Err(Error::Policy(why.into()));
        }
        let (mut steps, mut last, mut pins) = (Vec::new(), Vec::new(), self.pins());
        for (path, entry) in self.all().filter(|(path, _)| !is_of_a_process(path)) {
            let view = self.view(path);
            let above = path.parent().map_or(view, |parent| self.view(parent));
            let kind = path.metadata().map(|found| found.file_type());
            let is_folder = kind.as_ref().is_ok_and(|kind| kind.is_dir());
            let action = match (view, &entry.grant) {
                (View::Private, Some(Grant::Replaced(other))) => {
                    other.clone().map_or(Action::Memory, Action::Open)
                }
                _ if view == above => continue,
                (View::Private, _) => continue,
                // No bound device can be opened, so this would only break the sandbox's own.
                (View::Writable, _) if kind.is_ok_and(|kind| kind.is_char_device()) => continue,
                (View::Writable, _) => Action::Open(path.to_owned()),
                (View::ReadOnly, _) => Action::Show(store.stand_in(path)),
                (View::Hidden, _) if self.has_opening(path) => {
                    last.push((path.to_owned(), Action::Freeze));
                    Action::Memory
                }
                (View::Hidden, _) => Action::Show(store.mask(is_folder)),
            };
            if matches!(above, View::Private | View::Hidden) || path.starts_with("/dev") {
                steps.push((path.to_owned(), Action::Point { is_folder }));
            }
            // No mount point can be renamed, even one that a later mount covers. So the pins are
            // mounted in a copy that is then covered, and moving a file across one stays a rename.
            if view == View::Writable && pins.iter().any(|pin| pin.starts_with(path)) {
                steps.push((path.to_owned(), Action::Show(path.to_owned())));
                let below = pins.extract_if(.., |pin| pin.starts_with(path));
                steps.extend(below.map(|pin| (pin.to_owned(), Action::Show(store.mask(true)))));
            }
            steps.push((path.to_owned(), action));
        }
        let contents = self.contents.iter().filter(|(path, _)| self.view(path) == View::Private);
        Ok(steps.into_iter().chain(contents.cloned()).chain(last).collect())
    }
}

/// The machine's processes are not in the sandbox's `/proc`, so there is nothing to mount on.
fn is_of_a_process(path: &Path) -> bool {
    let first = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str());
    first.is_some_and(|name| name.parse::<u32>().is_ok())
}

/// The folder above `path` that cannot be entered, if this user could change that.
fn own_locked_folder(path: &Path) -> Option<PathBuf> {
    let folder = path.ancestors().find_map(|folder| folder.canonicalize().ok())?;
    (folder.metadata().ok()?.uid() == rustix::process::geteuid().as_raw()).then_some(folder)
}
