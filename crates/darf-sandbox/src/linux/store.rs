//! The sandbox's own files in darf's state folder, which no confined command can see.

use std::fs::{self, DirBuilder, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use darf::Options;

use super::layout::real;
use super::{entries, placeholder};
use crate::Error;

/// How long a survey or a spare is kept. One that is still needed is simply made again.
const KEPT: Duration = Duration::from_hours(30 * 24);

pub struct Store {
    folder: PathBuf,
    /// Empty, with mode 000. git cannot hash `/dev/null`, and reading that would not fail.
    file_mask: PathBuf,
    folder_mask: PathBuf,
    /// What a placeholder shows: a folder that git ignores, so that `git clean` and `git stash -u`
    /// do not try to remove it.
    vacancy: PathBuf,
}

/// Makes a folder that only its owner can enter, and those above it.
pub fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

impl Store {
    pub fn open(options: &Options) -> Result<Self, Error> {
        let folder = options.state_folder.join("sandbox");
        make_private(&folder).map_err(Error::at(&folder))?;
        let folder = real(&folder);
        let [file_mask, folder_mask, vacancy] =
            ["file-mask", "folder-mask", "vacancy"].map(|name| folder.join(name));
        let store = Self { folder, file_mask, folder_mask, vacancy };
        if !store.file_mask.exists() {
            store.fill().map_err(Error::at(&store.folder))?;
        }
        store.clear_away();
        Ok(store)
    }

    /// Now and then, removes what was kept for projects that may be long gone.
    fn clear_away(&self) {
        let is_recent = |path: &Path| {
            let age = |time: SystemTime| time.elapsed().unwrap_or_default();
            path.symlink_metadata().and_then(|found| found.modified()).is_ok_and(|t| age(t) < KEPT)
        };
        let stamp = self.folder.join("last-clearing");
        if is_recent(&stamp) || fs::write(&stamp, "\n").is_err() {
            return;
        }
        let lasting = [&self.file_mask, &self.folder_mask, &self.vacancy];
        for path in entries(&self.folder) {
            if !lasting.contains(&&path) && !is_recent(&path) {
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir(&path));
            }
        }
    }

    /// Another run may be doing the same. The file mask comes last, as the sign that all is there.
    fn fill(&self) -> io::Result<()> {
        make_private(&self.vacancy)?;
        fs::write(self.vacancy.join(".gitignore"), "*\n")?;
        DirBuilder::new().recursive(true).mode(0o000).create(&self.folder_mask)?;
        match OpenOptions::new().write(true).create_new(true).mode(0o000).open(&self.file_mask) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    /// What is mounted over a folder or a file to hide it.
    pub fn mask(&self, is_folder: bool) -> PathBuf {
        if is_folder { &self.folder_mask } else { &self.file_mask }.clone()
    }

    /// What shows where `path` is read-only: itself, unless it is only a placeholder.
    pub fn stand_in(&self, path: &Path) -> PathBuf {
        if placeholder::is_vacant(path) { &self.vacancy } else { path }.to_owned()
    }

    /// The file that remembers the survey of `root`.
    pub fn survey_file(&self, root: &Path) -> PathBuf {
        self.file_for("survey", root)
    }

    /// Where the placeholder for the real `path` waits between runs.
    pub fn spare(&self, path: &Path) -> PathBuf {
        self.file_for("spare", path)
    }

    fn file_for(&self, kind: &str, path: &Path) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        path.hash(&mut hasher);
        self.folder.join(format!("{kind}-{:016x}", hasher.finish()))
    }
}
