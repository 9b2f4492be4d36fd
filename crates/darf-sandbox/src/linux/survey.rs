//! Finding the files with certain names in a tree, without reading every folder at every start.
//!
//! A folder's change time moves whenever a name in it comes or goes, and no process can set it
//! back. So the tree of folders is remembered with those times, and a later survey costs one `stat`
//! for each folder and nothing for each file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use darf::policy::matches_name;
use darf::review::is_output_folder;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A folder deeper than this counts as one that cannot be listed.
const DEPTH: usize = 200;

/// A second change this soon after the first may get the same time, so the first is not relied on.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(3);

/// The inode and change time of a folder.
type Stamp = (u64, i64, i64);

#[derive(Default, Serialize, Deserialize)]
struct Folder {
    name: ByteBuf,
    /// It holds build output or installed dependencies.
    is_output: bool,
    /// As it was when the folder was listed, if that can be relied on.
    stamp: Option<Stamp>,
    matches: Vec<ByteBuf>,
    folders: Vec<Folder>,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    globs: Vec<String>,
    top: Folder,
}

/// The search of one tree.
pub struct Survey {
    root: PathBuf,
    file: PathBuf,
    memory: Memory,
}

/// How far a search goes.
pub struct Reach<'a> {
    /// Whether to enter this folder, given whether it holds build output.
    pub enters: &'a dyn Fn(&Path, bool) -> bool,
    /// The most folders to look at.
    pub folders: usize,
}

#[derive(Default)]
pub struct Found {
    /// What has one of the names.
    pub matches: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub locked: Vec<PathBuf>,
    pub is_cut_short: bool,
}

struct Walk<'a> {
    globs: &'a [String],
    reach: Reach<'a>,
    path: PathBuf,
    found: Found,
    has_learnt: bool,
}

impl Survey {
    /// A search of `root` for names that match `globs`, which is remembered in `file`.
    pub fn new(root: &Path, globs: Vec<String>, file: PathBuf) -> Self {
        let stored = fs::read(&file).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let memory = stored.filter(|memory: &Memory| memory.globs == globs);
        let memory = memory.unwrap_or(Memory { globs, top: Folder::default() });
        Self { root: root.to_owned(), file, memory }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn search(&mut self, reach: Reach<'_>) -> Found {
        let (globs, path) = (&self.memory.globs, self.root.clone());
        let mut walk = Walk { globs, reach, path, found: Found::default(), has_learnt: false };
        walk.visit(&mut self.memory.top, 0);
        let Walk { found, has_learnt, .. } = walk;
        if has_learnt {
            // Without it, the next start is only slower.
            let _ = self.remember();
        }
        found
    }

    /// It needs no sync: what a crash leaves of the file does not parse.
    fn remember(&self) -> io::Result<()> {
        let bytes = postcard::to_allocvec(&self.memory).map_err(|_| ErrorKind::InvalidData)?;
        let mut draft = tempfile::NamedTempFile::new_in(self.file.with_file_name(""))?;
        draft.write_all(&bytes)?;
        draft.persist(&self.file).map(drop).map_err(|failed| failed.error)
    }
}

impl Walk<'_> {
    fn visit(&mut self, folder: &mut Folder, depth: usize) {
        let Some(left) = self.reach.folders.checked_sub(1) else {
            self.found.is_cut_short = true;
            return;
        };
        self.reach.folders = left;
        match self.refresh(folder) {
            Ok(()) if depth < DEPTH => {}
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            _ => return self.found.locked.push(self.path.clone()),
        }
        let matches = folder.matches.iter().map(|name| self.path.join(OsStr::from_bytes(name)));
        self.found.matches.extend(matches);
        for below in &mut folder.folders {
            self.path.push(OsStr::from_bytes(&below.name));
            if (self.reach.enters)(&self.path, below.is_output) {
                self.visit(below, depth + 1);
            }
            self.path.pop();
        }
    }

    /// Lists the folder again if it has changed.
    fn refresh(&mut self, folder: &mut Folder) -> io::Result<()> {
        let now = SystemTime::now();
        let metadata = fs::symlink_metadata(&self.path)?;
        let stamp = (metadata.ino(), metadata.ctime(), metadata.ctime_nsec());
        if folder.stamp == Some(stamp) {
            return Ok(());
        }
        folder.stamp = None;
        // The dot makes this fail for a folder that can be listed and not entered.
        let entries = fs::read_dir(self.path.join("."))?;
        let mut known: BTreeMap<_, _> =
            folder.folders.drain(..).map(|below| (below.name.clone(), below)).collect();
        folder.matches.clear();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            if self.is_sought(&name) {
                folder.matches.push(name.as_bytes().to_vec().into());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && name != ".git" {
                let is_output = is_output_folder(Path::new(&name));
                let name = ByteBuf::from(name.into_vec());
                let before = known.remove(&name).unwrap_or_default();
                folder.folders.push(Folder { name, is_output, ..before });
            }
        }
        folder.stamp = is_settled(stamp, now).then_some(stamp);
        self.has_learnt |= folder.stamp.is_some();
        Ok(())
    }

    fn is_sought(&self, name: &OsStr) -> bool {
        let name = name.to_string_lossy();
        self.globs.iter().any(|glob| {
            let is_plain = !glob.bytes().any(|byte| b"*?[\\".contains(&byte));
            if is_plain { glob.eq_ignore_ascii_case(&name) } else { matches_name(glob, &name) }
        })
    }
}

fn is_settled((_, seconds, nanoseconds): Stamp, now: SystemTime) -> bool {
    let tick = if nanoseconds == 0 { COARSE_TICK } else { FINE_TICK };
    let changed = Duration::new(seconds.unsigned_abs(), nanoseconds.try_into().unwrap_or(0));
    now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
}
