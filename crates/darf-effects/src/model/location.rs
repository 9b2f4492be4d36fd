//! Paths that may be only partly known.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::text::{ANY, NAME, printable};

/// Stands for an absolute path that a program prints, as `go env GOPATH` does.
pub(crate) const SOME_PATH: &str = "/\u{FFFE}";

/// Stands for `$TMPDIR` where only the agent's shell may know it.
pub const SOME_TMPDIR: &str = "/tmp/TMPDIR\u{FFFE}";

/// A path that an effect touches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// Absolute and free of `.` and `..`, unless it starts with an unresolved stretch. Symlinks
    /// are not followed. A closing slash is kept only after an unresolved stretch.
    pub path: String,
    /// The absolute glob that named it, if one did.
    pub glob: Option<String>,
    /// It starts with a variable that may be empty, so the rest may hang from the root.
    pub may_start_empty: bool,
}

impl Location {
    /// The path, if all of it is known.
    pub fn exact(&self) -> Option<&Path> {
        (self.path.is_ascii() || !self.path.contains([ANY, NAME])).then(|| Path::new(&self.path))
    }

    /// The deepest known path that this is sure to be, or to lie under.
    pub fn within(&self) -> Option<&Path> {
        if self.path.is_ascii() {
            return Some(Path::new(&self.path));
        }
        if self.path.contains(ANY) || (self.may_start_empty && self.path.starts_with(SOME_PATH)) {
            return None;
        }
        match self.path.split_once(NAME) {
            None => Some(Path::new(&self.path)),
            Some((_, after)) if after.split('/').any(|part| part == "..") => None,
            Some((before, _)) => {
                let (folder, _) = before.rsplit_once('/')?;
                Some(Path::new(if folder.is_empty() { "/" } else { folder }))
            }
        }
    }

    /// The last component, which may hold unresolved stretches.
    pub fn name(&self) -> &str {
        last_name(self.path.trim_end_matches('/'))
    }

    /// The entry called `name` in this folder.
    pub fn join(&self, name: &str) -> Self {
        let path = format!("{}/{name}", self.path.trim_end_matches('/'));
        Self { path, glob: None, may_start_empty: self.may_start_empty }
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into_owned(), ..Self::default() }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&printable(&self.path))
    }
}

/// Removes `.` and `..` from an absolute path without looking at the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut names = path.as_os_str().as_bytes().split(|byte| *byte == b'/').skip(1);
    if path.has_root() && names.all(|name| !matches!(name, b"" | b"." | b"..")) {
        return path.to_owned();
    }
    let mut clean = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            clean.pop();
        } else if component != Component::CurDir {
            clean.push(component);
        }
    }
    clean
}

/// What comes after the last slash.
pub(super) fn last_name(path: &str) -> &str {
    path.get(path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..)
        .unwrap_or(path)
}

/// The same as `path.strip_prefix(folder)`. The bytes settle most cases far sooner than components.
pub fn below<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let (whole, start) = (path.as_os_str().as_bytes(), folder.as_os_str().as_bytes());
    let shared = whole.iter().zip(start).take_while(|(one, other)| one == other).count();
    let is_plain = |byte: Option<&u8>| byte.is_some_and(|byte| !matches!(byte, b'/' | b'.'));
    match (whole.get(shared..)?, start.get(shared..)?) {
        ([], []) => Some(Path::new("")),
        ([b'/', rest @ ..], [])
            if shared > 0 && is_plain(rest.first()) && is_plain(rest.last()) =>
        {
            Some(Path::new(OsStr::from_bytes(rest)))
        }
        (one, other) if is_plain(one.first()) && is_plain(other.first()) => None,
        _ => path.strip_prefix(folder).ok(),
    }
}

/// The same as `path.starts_with(folder)`.
pub fn lies_in(path: &Path, folder: &Path) -> bool {
    below(path, folder).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library_on_every_short_path() {
        let mut paths = vec![String::new()];
        for index in 0..341 {
            let start = paths.get(index).cloned().unwrap_or_default();
            paths.extend(["a", "b", ".", "/"].map(|next| format!("{start}{next}")));
        }
        for path in paths.iter().map(Path::new) {
            for folder in paths.iter().take(341).map(Path::new) {
                assert_eq!(
                    below(path, folder),
                    path.strip_prefix(folder).ok(),
                    "{path:?} {folder:?}"
                );
            }
        }
    }
}
