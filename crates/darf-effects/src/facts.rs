//! The questions that analysis and review ask about the machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Why a fact could not be supplied. It is then unknown, and never taken as harmless.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

/// An answer about the machine.
pub type Fact<T> = Result<T, Unavailable>;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// Nothing.
    Missing,
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A device, socket or pipe.
    Special,
}

/// A git working tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repository {
    /// Its top folder.
    pub root: PathBuf,
    /// The top folder of the main working tree, which differs for a linked worktree.
    pub main_root: PathBuf,
    /// The branch that is checked out, unless the head is detached.
    pub branch: Option<String>,
    /// The user's and the repository's configuration, weakest first. Section and key names are
    /// in lower case.
    pub config: Vec<(String, String)>,
}

impl Repository {
    /// The value that git would use for `key`.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.config.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Each remote's name with each of its fetch and push URLs.
    pub fn remotes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.config.iter().filter_map(|(key, url)| {
            let rest = key.strip_prefix("remote.")?;
            let name = rest.strip_suffix(".url").or_else(|| rest.strip_suffix(".pushurl"))?;
            Some((name, url.as_str()))
        })
    }
}

/// A path whose present contents git could not restore.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The file, or a folder that is untracked or ignored as a whole.
    pub path: PathBuf,
    /// How it differs.
    pub kind: ChangeKind,
}

/// How a path differs from the last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It has changes that are not staged.
    Unstaged,
    /// It has staged changes.
    Staged,
    /// It is not tracked.
    Untracked,
    /// It is ignored.
    Ignored,
}

/// The commit that is checked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Its id.
    pub id: String,
    /// A remote-tracking branch contains it.
    pub pushed: bool,
}

/// What can be learnt about the agent's machine. Paths are absolute. Questions are asked only when
/// a verdict depends on them; those from [`changes`](Facts::changes) on may start a process.
pub trait Facts {
    /// What is at `path`. A link in the last component is not followed.
    fn entry(&self, path: &Path) -> Fact<Entry>;

    /// Where `path` leads with every link followed, dangling ones too. A missing tail is kept.
    fn real_path(&self, path: &Path) -> Fact<PathBuf>;

    /// The names in a folder, sorted. A missing folder has none.
    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>>;

    /// The text of a regular file without its byte-order mark, or `None` if there is nothing at
    /// `path`. Of a binary file, only a NUL character is given.
    fn text(&self, path: &Path) -> Fact<Option<String>>;

    /// A variable in the agent's environment that says where things are, such as `TMPDIR`,
    /// `PATH` or `KUBECONFIG`. The shell's own value may differ.
    fn variable(&self, name: &str) -> Option<String>;

    /// The program descriptions in darf's own configuration, as file name and text.
    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>>;

    /// The working tree that holds `path`.
    fn repository(&self, path: &Path) -> Fact<Option<Repository>>;

    /// What git could not restore at or under `path`, which is in a working tree.
    fn changes(&self, path: &Path) -> Fact<Vec<Change>>;

    /// Whether git tracks the file at `path`.
    fn is_tracked(&self, path: &Path) -> Fact<bool>;

    /// The commit that is checked out in the working tree that holds `path`.
    fn head(&self, path: &Path) -> Fact<Head>;

    /// Whether another branch, tag or remote-tracking branch holds every commit of `branch`.
    /// A branch that does not exist has none to lose.
    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool>;

    /// Whether the time for the decision is up. Long work then stops short, so whoever answers yes
    /// must keep answering yes and throw the verdict away.
    fn is_overdue(&self) -> bool {
        false
    }

    /// What is at `path` once links are followed.
    fn target(&self, path: &Path) -> Fact<Entry> {
        match self.entry(path)? {
            Entry::Link => self.entry(&self.real_path(path)?),
            entry => Ok(entry),
        }
    }
}
