//! Finding the files with certain names in a tree, without reading every folder at every start.
//!
//! A folder's change time moves whenever a name in it comes or goes, and no process can set it
//! back. So the tree of folders is remembered with those times, and a later survey costs one `stat`
//! for each folder and nothing for each file. The tree is walked level by level, and threads share
//! a wide level.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::num::NonZero;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use darf::policy::matches_name;
use darf::review::is_output_folder;
use rustix::fs::{AtFlags, Mode, OFlags};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A folder deeper than this counts as one that cannot be listed.
const DEPTH: usize = 200;

/// A second change this soon after the first may get the same time, so the first is not relied on.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_secs(3);

/// How many folders a thread takes at a time, and how many repay the start of one.
const BATCH: usize = 64;
const FOLDERS_PER_THREAD: usize = 200;
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(8));

/// How many folders repay opening their parent, from which their paths are shorter to follow.
const SIBLINGS: usize = 8;

/// The inode and change time of a folder.
type Stamp = (u64, i64, i64);

#[derive(Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Folder {
    #[serde(with = "serde_bytes")]
    name: Cow<'static, [u8]>,
    /// It holds build output or installed dependencies.
    is_output: bool,
    /// As it was when the folder was listed, if that can be relied on.
    stamp: Option<Stamp>,
    matches: Vec<ByteBuf>,
    folders: Vec<Folder>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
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
    pub enters: &'a (dyn Fn(&Path, bool) -> bool + Sync),
    /// The number of folders after which it goes no further.
    pub folders: usize,
}

#[derive(Default)]
pub struct Found {
    /// What has one of the names, in order.
    pub matches: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub locked: Vec<PathBuf>,
    pub is_cut_short: bool,
}

/// Some of the folders in one parent.
struct Batch<'m> {
    /// The parent's path, with a closing slash.
    parent: Vec<u8>,
    folders: &'m mut [Folder],
}

/// What the threads of a search share.
struct Walk<'a> {
    root: &'a Path,
    reach: Reach<'a>,
    /// The names that are sought: those without a wildcard, and the others.
    names: Vec<&'a String>,
    globs: Vec<&'a String>,
}

/// What has come of a level, or of one thread's share of it.
#[derive(Default)]
struct Harvest<'m> {
    found: Found,
    next: Vec<Batch<'m>>,
    entered: usize,
    has_learnt: bool,
}

impl Survey {
    /// A search of `root` for names that match `globs`, which is remembered in `file`.
    pub fn new(root: &Path, globs: Vec<String>, file: PathBuf) -> Self {
        // The names stay in the file's bytes, and those last as long as the process and its one run.
        let stored = fs::read(&file).ok().and_then(|bytes| postcard::from_bytes(bytes.leak()).ok());
        let memory = stored.filter(|memory: &Memory| memory.globs == globs);
        let mut memory = memory.unwrap_or(Memory { globs, top: Folder::default() });
        memory.top.name = root.as_os_str().as_bytes().to_vec().into();
        Self { root: root.to_owned(), file, memory }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn search(&mut self, reach: Reach<'_>) -> Found {
        let (globs, names) =
            self.memory.globs.iter().partition(|glob| glob.contains(['*', '?', '[', '\\']));
        let walk = Walk { root: &self.root, reach, names, globs };
        let top = Batch { parent: Vec::new(), folders: std::slice::from_mut(&mut self.memory.top) };
        let mut all = Harvest { next: vec![top], ..Harvest::default() };
        for depth in 0..=DEPTH {
            let level = std::mem::take(&mut all.next);
            if level.is_empty() {
                break;
            }
            let room = walk.reach.folders.saturating_sub(all.entered);
            all.add(walk.level(level, depth, room));
        }
        let Harvest { mut found, has_learnt, .. } = all;
        if has_learnt {
            // Without it, the next start is only slower.
            let _ = self.remember();
        }
        found.matches.sort_unstable();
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

impl Harvest<'_> {
    fn add(&mut self, other: Self) {
        self.found.matches.extend(other.found.matches);
        self.found.locked.extend(other.found.locked);
        self.found.is_cut_short |= other.found.is_cut_short;
        self.next.extend(other.next);
        self.entered += other.entered;
        self.has_learnt |= other.has_learnt;
    }
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

impl Walk<'_> {
    /// Looks at the folders of one level, or at as many as there is `room` for.
    fn level<'m>(&self, batches: Vec<Batch<'m>>, depth: usize, room: usize) -> Harvest<'m> {
        let width: usize = batches.iter().map(|batch| batch.folders.len()).sum();
        let threads = match width / FOLDERS_PER_THREAD {
            // A level that may be cut short is cut at the same place each time.
            wanted if wanted < 2 || width > room => 1,
            wanted => THREADS.min(wanted),
        };
        let (batches, all) = (Mutex::new(batches.into_iter()), Mutex::new(Harvest::default()));
        let work = || {
            let (root, mut share) = (self.open_root(), Harvest::default());
            let take = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
            while let Some(batch) = take() {
                self.visit(root.as_ref().map_err(|errno| *errno), batch, depth, room, &mut share);
            }
            all.lock().unwrap_or_else(PoisonError::into_inner).add(share);
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot start leaves its share to the others.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        all.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Paths from the root are shorter to follow. Threads would contend for one descriptor.
    fn open_root(&self) -> rustix::io::Result<OwnedFd> {
        rustix::fs::open(self.root, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
    }

    fn visit<'m>(
        &self,
        root: rustix::io::Result<&OwnedFd>,
        Batch { parent: mut path, folders }: Batch<'m>,
        depth: usize,
        room: usize,
        share: &mut Harvest<'m>,
    ) {
        let parent = path.len();
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        let open = |root| rustix::fs::openat(root, self.relative(&path), flags, Mode::empty()).ok();
        let near = root.ok().filter(|_| depth > 1 && folders.len() >= SIBLINGS).and_then(open);
        for folder in folders {
            path.truncate(parent);
            path.extend_from_slice(&folder.name);
            if depth > 0 && !(self.reach.enters)(as_path(&path), folder.is_output) {
                continue;
            }
            if share.entered >= room {
                share.found.is_cut_short = true;
                return;
            }
            share.entered += 1;
            let stamp = match &near {
                Some(parent) => stamp(parent.as_fd(), &folder.name),
                None => root.and_then(|root| stamp(root.as_fd(), self.relative(&path))),
            };
            match stamp.map_err(Into::into).and_then(|stamp| self.refresh(stamp, &path, folder)) {
                // Placeholders change the top at every run, so it alone is not worth remembering.
                Ok(has_learnt) if depth < DEPTH => share.has_learnt |= has_learnt && depth > 0,
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                _ => {
                    share.found.locked.push(as_path(&path).to_owned());
                    continue;
                }
            }
            let matches = folder.matches.iter().map(|name| as_path(&path).join(as_path(name)));
            share.found.matches.extend(matches);
            path.extend((!path.ends_with(b"/")).then_some(b'/'));
            let below = folder.folders.chunks_mut(BATCH);
            share.next.extend(below.map(|folders| Batch { parent: path.clone(), folders }));
        }
    }

    fn relative<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        let relative = path.get(self.root.as_os_str().len()..).unwrap_or_default();
        relative.strip_prefix(b"/").unwrap_or(relative)
    }

    /// Lists the folder again if it has changed, and returns whether that taught something lasting.
    fn refresh(&self, stamp: Stamp, path: &[u8], folder: &mut Folder) -> io::Result<bool> {
        if folder.stamp == Some(stamp) {
            return Ok(false);
        }
        // A change that shares this stamp comes before the listing, if the tick is over by now.
        let is_settled = is_settled(stamp, SystemTime::now());
        folder.stamp = None;
        self.list(as_path(path), folder)?;
        folder.stamp = is_settled.then_some(stamp);
        Ok(is_settled)
    }

    fn list(&self, path: &Path, folder: &mut Folder) -> io::Result<()> {
        // The dot makes this fail for a folder that can be listed and not entered.
        let entries = fs::read_dir(path.join("."))?;
        let mut known: BTreeMap<_, _> =
            folder.folders.drain(..).map(|below| (below.name.clone(), below)).collect();
        folder.matches.clear();
        let mut folders = Vec::new();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            if self.is_sought(&name) {
                folder.matches.push(name.as_bytes().to_vec().into());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && name != ".git" {
                let is_output = is_output_folder(Path::new(&name));
                let name = Cow::from(name.into_vec());
                let before = known.remove(&name).unwrap_or_default();
                folders.push((entry.ino(), Folder { name, is_output, ..before }));
            }
        }
        // Inodes that are neighbours on the disk tend to be so in the kernel's memory too.
        folders.sort_unstable_by_key(|(inode, _)| *inode);
        folder.folders = folders.into_iter().map(|(_, folder)| folder).collect();
        Ok(())
    }

    fn is_sought(&self, name: &OsStr) -> bool {
        let name = name.to_string_lossy();
        self.names.iter().any(|sought| sought.eq_ignore_ascii_case(&name))
            || self.globs.iter().any(|glob| matches_name(glob, &name))
    }
}

fn stamp(start: BorrowedFd<'_>, path: &[u8]) -> rustix::io::Result<Stamp> {
    let stat = rustix::fs::statat(start, path, AtFlags::SYMLINK_NOFOLLOW | AtFlags::EMPTY_PATH)?;
    Ok((stat.st_ino as _, stat.st_ctime as _, stat.st_ctime_nsec as _))
}

fn is_settled((_, seconds, nanoseconds): Stamp, now: SystemTime) -> bool {
    let tick = if nanoseconds == 0 { COARSE_TICK } else { FINE_TICK };
    let changed = Duration::new(seconds.unsigned_abs(), nanoseconds.try_into().unwrap_or(0));
    now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
}
