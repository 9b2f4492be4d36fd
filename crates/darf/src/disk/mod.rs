//! The facts of this machine.

mod git;
mod git_config;
mod links;
mod repository;

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use darf_effects::{Change, Entry, Fact, Facts, Head, Repository, Unavailable, positions};

pub(crate) use self::links::real_path;
pub use self::repository::git_folders;
use crate::Error;
use crate::store::files::{decode, is_missing, open_regular, read_rest, read_text};

/// How much of a file is read before deciding whether it is binary.
const HEAD_BYTES: u64 = 16 << 10;

/// Answers questions by looking at the disk and, for a few, by running git.
#[derive(Debug)]
pub struct Disk {
    home: PathBuf,
    program_folders: Vec<PathBuf>,
    /// The folders asked about so far, with the working tree that holds each.
    repositories: RefCell<Vec<(PathBuf, Option<Repository>)>>,
    links: RefCell<links::Links>,
    git: git::Git,
}

impl From<Error> for Unavailable {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

fn entry_of(kind: fs::FileType) -> Entry {
    if kind.is_symlink() {
        Entry::Link
    } else if kind.is_dir() {
        Entry::Folder
    } else if kind.is_file() {
        Entry::File
    } else {
        Entry::Special
    }
}

impl Disk {
    pub(crate) fn new(home: &Path, program_folders: Vec<PathBuf>) -> Self {
        let (repositories, links, git) = Default::default();
        Self { home: home.to_owned(), program_folders, repositories, links, git }
    }

    /// The root of the working tree that holds `path`.
    fn root(&self, path: &Path) -> Fact<PathBuf> {
        let outside = || Unavailable(format!("{} is not in a git repository", path.display()));
        Ok(self.repository(path)?.ok_or_else(outside)?.root)
    }
}

impl Facts for Disk {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Ok(entry_of(metadata.file_type())),
            Err(error) if is_missing(&error) => Ok(Entry::Missing),
            Err(error) => Err(Error::at(path)(error).into()),
        }
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        Ok(self.links.borrow_mut().real_path(path).map_err(Error::at(path))?)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().to_string_lossy().into_owned(), entry_of(entry.file_type()?)))
        };
        let mut names: Vec<_> =
            match fs::read_dir(folder).and_then(|all| all.map(describe).collect()) {
                Err(error) if is_missing(&error) => Vec::new(),
                listed => listed.map_err(Error::at(folder))?,
            };
        names.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Ok(names)
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        let Some((file, size)) = open_regular(path)? else { return Ok(None) };
        let head = size.min(HEAD_BYTES);
        let mut bytes = Vec::with_capacity(head as usize);
        (&file).take(head).read_to_end(&mut bytes).map_err(Error::at(path))?;
        // A shell runs any file whose first line holds no NUL, whatever follows.
        let first_line = positions(b'\n', &bytes).next().and_then(|end| bytes.get(..end));
        if first_line.unwrap_or(&bytes).contains(&0) {
            return Ok(Some("\0".into()));
        }
        read_rest(path, &file, size, &mut bytes)?;
        Ok(Some(decode(bytes)))
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        let mut files = Vec::new();
        for folder in &self.program_folders {
            for (name, _) in self.list(folder)? {
                let path = folder.join(name);
                if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
                    && let Some(text) = read_text(&path)?
                {
                    files.push((path, text));
                }
            }
        }
        Ok(files)
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        let mut known = self.repositories.borrow_mut();
        let mut found = None;
        for folder in path.ancestors() {
            if let Some((_, repository)) = known.iter().find(|(asked, _)| asked == folder) {
                return Ok(repository.clone());
            }
            if let Some(repository) = repository::read(folder, &self.home)? {
                found = Some(repository);
                break;
            }
        }
        let folder = found.as_ref().map_or(path, |repository| &repository.root);
        known.push((folder.to_owned(), found.clone()));
        Ok(found)
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        self.git.changes(&self.root(path)?, path)
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        match self.repository(path)? {
            Some(repository) => self.git.is_tracked(&repository.root, path),
            None => Ok(false),
        }
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.git.head(&self.root(path)?)
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        self.git.is_merged(&self.root(path)?, branch)
    }
}
