//! The facts of this machine, each asked for once.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use darf::effects::{Change, Entry, Fact, Facts, Head, Repository};
use darf::{Disk, Engine};

use crate::Time;

/// Roughly how many bytes of answers are kept. Past it, all are forgotten.
const BUDGET: usize = 16 << 20;

/// What an answer costs apart from its contents.
const OVERHEAD: usize = 256;

type Answers<T> = RefCell<HashMap<OsString, T>>;

#[derive(Default)]
struct Known {
    entries: Answers<Fact<Entry>>,
    real_paths: Answers<Fact<PathBuf>>,
    lists: Answers<Fact<Vec<(String, Entry)>>>,
    texts: Answers<Fact<Option<String>>>,
    repositories: Answers<Fact<Option<Repository>>>,
    changes: Answers<Fact<Vec<Change>>>,
    tracked: Answers<Fact<bool>>,
    heads: Answers<Fact<Head>>,
    merged: Answers<Fact<bool>>,
    modified: Answers<Option<Time>>,
    program_files: OnceCell<Fact<Vec<(PathBuf, String)>>>,
    bytes: Cell<usize>,
}

pub(super) struct KeptFacts<'e> {
    engine: &'e Engine,
    disk: RefCell<Disk>,
    known: Known,
    /// The project of the call, and the branch that its transcript says was checked out there.
    pub checkout: Option<(PathBuf, String)>,
    /// Whether git was asked about its working tree or history.
    pub asked_git: Cell<bool>,
}

impl<'e> KeptFacts<'e> {
    pub fn new(engine: &'e Engine) -> Self {
        let (known, checkout, asked_git) = Default::default();
        Self { engine, disk: RefCell::new(engine.disk()), known, checkout, asked_git }
    }

    /// Gets ready for the next call.
    pub fn reset(&mut self) {
        self.asked_git.set(false);
        if self.known.bytes.get() > BUDGET {
            self.known = Known::default();
            self.disk.replace(self.engine.disk());
        }
    }

    /// When the file at `path` was last changed, if there is one.
    pub fn modified(&self, path: &Path) -> Option<Time> {
        let ask = |_: &Disk| Some(path.metadata().ok()?.modified().ok()?.into());
        self.recall(&self.known.modified, path, ask, |_| 0)
    }

    fn recall<T: Clone>(
        &self,
        answers: &Answers<T>,
        path: &Path,
        ask: impl FnOnce(&Disk) -> T,
        size: impl FnOnce(&T) -> usize,
    ) -> T {
        if let Some(answer) = answers.borrow().get(path.as_os_str()) {
            return answer.clone();
        }
        let answer = ask(&self.disk.borrow());
        self.known.bytes.update(|bytes| bytes + OVERHEAD + path.as_os_str().len() + size(&answer));
        answers.borrow_mut().insert(path.into(), answer.clone());
        answer
    }

    /// A disk keeps git's status but has one deadline for all questions, so a spent one is replaced.
    fn ask_git<T: Clone>(
        &self,
        answers: &Answers<Fact<T>>,
        key: &Path,
        ask: impl Fn(&Disk) -> Fact<T>,
        size: impl FnOnce(&T) -> usize,
    ) -> Fact<T> {
        self.asked_git.set(true);
        let mut fresh = None;
        let retried = |disk: &Disk| ask(disk).or_else(|_| ask(fresh.insert(self.engine.disk())));
        let answer = self.recall(answers, key, retried, |it| it.as_ref().map_or(0, size));
        if let Some(fresh) = fresh {
            self.disk.replace(fresh);
        }
        answer
    }
}

impl Facts for KeptFacts<'_> {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        self.recall(&self.known.entries, path, |disk| disk.entry(path), |_| 0)
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        self.recall(&self.known.real_paths, path, |disk| disk.real_path(path), |_| 0)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        let size =
            |names: &Fact<Vec<_>>| names.as_ref().map_or(0, |names| names.len() * OVERHEAD / 4);
        self.recall(&self.known.lists, folder, |disk| disk.list(folder), size)
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        let size = |text: &Fact<Option<String>>| text.iter().flatten().map(String::len).sum();
        self.recall(&self.known.texts, path, |disk| disk.text(path), size)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.disk.borrow().variable(name)
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        self.known.program_files.get_or_init(|| self.disk.borrow().program_files()).clone()
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        let size = |found: &Fact<Option<Repository>>| {
            found.iter().flatten().map(|repository| repository.config.len() * OVERHEAD).sum()
        };
        let mut found =
            self.recall(&self.known.repositories, path, |disk| disk.repository(path), size)?;
        if let (Some(repository), Some((project, branch))) = (&mut found, &self.checkout)
            && project.starts_with(&repository.root)
        {
            repository.branch = Some(branch.clone());
        }
        Ok(found)
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        self.ask_git(
            &self.known.changes,
            path,
            |disk| disk.changes(path),
            |all| all.len() * OVERHEAD,
        )
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        self.ask_git(&self.known.tracked, path, |disk| disk.is_tracked(path), |_| 0)
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.ask_git(&self.known.heads, path, |disk| disk.head(path), |_| 0)
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        let key = path.join(format!("\0{branch}"));
        self.ask_git(&self.known.merged, &key, |disk| disk.is_merged(path, branch), |_| 0)
    }
}
