//! Paths that may be only partly known.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::text::{ANY, NAME, printable};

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
        if self.path.contains(ANY) {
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
        self.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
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
