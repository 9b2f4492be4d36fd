//! A machine described in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Change, ChangeKind, Entry, Fact, Facts, Head, Repository, Scene, Unavailable};
use crate::{limits, normalise};

/// Facts about a made-up machine, for tests and for the examples in program data.
///
/// It starts with the project `/home/dev/app`, on branch `feature/login`, whose `origin` is
/// `git@github.com:acme/app.git`. Relative paths given to its methods are in the project.
#[derive(Clone, Debug)]
pub struct MemoryFacts {
    /// The folders that calls are made in.
    pub scene: Scene,
    /// The project's repository.
    pub repository: Repository,
    /// The commit that is checked out.
    pub head: Head,
    /// Branches with commits that nothing else holds.
    pub unmerged: Vec<String>,
    /// The agent's environment.
    pub variables: BTreeMap<String, String>,
    /// Descriptions of in-house programs.
    pub program_files: Vec<(PathBuf, String)>,
    files: BTreeMap<PathBuf, String>,
    links: BTreeMap<PathBuf, PathBuf>,
    changes: Vec<Change>,
}

impl Default for MemoryFacts {
    fn default() -> Self {
        let project = PathBuf::from("/home/dev/app");
        let git_head = (project.join(".git/HEAD"), "ref: refs/heads/feature/login\n".to_owned());
        Self {
            repository: Repository {
                root: project.clone(),
                main_root: project.clone(),
                branch: Some("feature/login".into()),
                config: vec![("remote.origin.url".into(), "git@github.com:acme/app.git".into())],
            },
            scene: Scene { cwd: project.clone(), project, home: "/home/dev".into() },
            head: Head { id: "1".repeat(40), pushed: true },
            unmerged: Vec::new(),
            variables: BTreeMap::new(),
            program_files: Vec::new(),
            files: BTreeMap::from([git_head]),
            links: BTreeMap::new(),
            changes: Vec::new(),
        }
    }
}

impl MemoryFacts {
    /// Adds a file. In the project, it is committed.
    pub fn with_file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(self.absolute(path), text.to_owned());
        self
    }

    /// Adds a file that differs from the last commit.
    pub fn with_change(mut self, path: &str, text: &str, kind: ChangeKind) -> Self {
        self.changes.push(Change { path: self.absolute(path), kind });
        self.with_file(path, text)
    }

    /// Adds a symbolic link.
    pub fn with_link(mut self, path: &str, target: &str) -> Self {
        self.links.insert(self.absolute(path), target.into());
        self
    }

    fn absolute(&self, path: &str) -> PathBuf {
        normalise(&match path.strip_prefix("~/") {
            Some(rest) => self.scene.home.join(rest),
            None => self.scene.project.join(path),
        })
    }

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys().chain(self.links.keys())
    }

    fn follow(&self, path: &Path, depth: usize) -> Fact<PathBuf> {
        if depth > limits::NESTING {
            return Err(Unavailable(format!("{} is a symlink loop", path.display())));
        }
        let mut real = PathBuf::new();
        for component in path.components() {
            let next = normalise(&real.join(component));
            real = match self.links.get(&next) {
                Some(target) => self.follow(&real.join(target), depth + 1)?,
                None => next,
            };
        }
        Ok(real)
    }
}

impl Facts for MemoryFacts {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        let path = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.real_path(folder)?.join(name),
            _ => self.real_path(path)?,
        };
        Ok(if self.links.contains_key(&path) {
            Entry::Link
        } else if self.files.contains_key(&path) {
            Entry::File
        } else if self.paths().any(|other| other.starts_with(&path)) {
            Entry::Folder
        } else {
            Entry::Missing
        })
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        self.follow(path, 0)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        let folder = self.real_path(folder)?;
        let mut names = BTreeMap::new();
        for name in self.paths().filter_map(|path| path.strip_prefix(&folder).ok()?.iter().next()) {
            names.insert(name.to_string_lossy().into_owned(), self.entry(&folder.join(name))?);
        }
        Ok(names.into_iter().collect())
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        Ok(self.files.get(&self.real_path(path)?).cloned())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        Ok(self.program_files.clone())
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        Ok(path.starts_with(&self.repository.root).then(|| self.repository.clone()))
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        Ok(self.changes.iter().filter(|change| change.path.starts_with(path)).cloned().collect())
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        let untracked = self.changes.iter().any(|change| {
            change.path == path
                && matches!(change.kind, ChangeKind::Untracked | ChangeKind::Ignored)
        });
        Ok(path.starts_with(&self.repository.root) && self.files.contains_key(path) && !untracked)
    }

    fn head(&self, _: &Path) -> Fact<Head> {
        Ok(self.head.clone())
    }

    fn is_merged(&self, _: &Path, branch: &str) -> Fact<bool> {
        Ok(!self.unmerged.iter().any(|unmerged| unmerged == branch))
    }
}
