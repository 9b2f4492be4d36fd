//! Empty folders that hold the place of protected ones, since only what exists can be mounted over.
//!
//! Removing one would lift the protection from every run that is still going. So each run holds a
//! shared lock on it, and the last one removes it. Its mode marks it, so that a later run also
//! removes one that a killed run left.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// The sticky bit, which has no use on a folder that only its owner can write to.
const MARK: u32 = 0o1000;
const MODE: u32 = MARK | 0o755;

pub struct Placeholder {
    path: PathBuf,
    lock: File,
}

/// Whether `path` is a placeholder into which nobody has put anything.
pub fn is_vacant(path: &Path) -> bool {
    let is_marked = |found: fs::Metadata| found.is_dir() && found.mode() & (MARK | 0o022) == MARK;
    path.symlink_metadata().is_ok_and(is_marked)
        && path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

impl Placeholder {
    /// Holds the place at `path`, unless something else is there or its parent is missing.
    pub fn hold(path: &Path) -> io::Result<Option<Self>> {
        loop {
            match DirBuilder::new().mode(MODE).create(path).map_err(|error| error.kind()) {
                Ok(()) => {}
                Err(ErrorKind::AlreadyExists) if is_vacant(path) => {}
                // The last run removed it just now.
                Err(ErrorKind::AlreadyExists) if path.symlink_metadata().is_err() => continue,
                Err(
                    ErrorKind::AlreadyExists
                    | ErrorKind::NotFound
                    | ErrorKind::NotADirectory
                    | ErrorKind::ReadOnlyFilesystem,
                ) => return Ok(None),
                Err(kind) => return Err(kind.into()),
            }
            let lock = match File::open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened?,
            };
            lock.lock_shared()?;
            if lock.metadata()?.nlink() > 0 {
                return Ok(Some(Self { path: path.to_owned(), lock }));
            }
        }
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        // Two runs that end together must not each see the other's shared lock.
        let _ = self.lock.unlock();
        if self.lock.try_lock().is_ok() && self.lock.metadata().is_ok_and(|own| own.nlink() > 0) {
            // This fails if the person has put something there meanwhile, which then stays.
            let _ = fs::remove_dir(&self.path);
        }
    }
}
