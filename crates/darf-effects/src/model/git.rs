//! What git is asked to do. Commands that only look, such as `git log`, are reads.

use serde::{Deserialize, Serialize};

use super::{Location, Text};

/// A change to a repository, or traffic with a remote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Git {
    /// Adds files to the index.
    Stage {
        /// The files or folders; the repository's root for `-A`.
        paths: Vec<Location>,
        /// Ignored files too.
        force: bool,
        /// Only files that are tracked already.
        tracked_only: bool,
    },
    /// Makes a commit.
    Commit {
        /// Its message, as far as given.
        message: Text,
        /// It replaces the last commit.
        amend: bool,
        /// It takes every change to a tracked file.
        all: bool,
    },
    /// Sends refs to a remote.
    Push {
        /// The remote's name or URL, with git's defaults applied.
        remote: Text,
        /// What is pushed, with git's defaults applied.
        refs: Vec<PushedRef>,
    },
    /// Takes refs from a remote.
    Fetch {
        /// The remote's name or URL.
        remote: Text,
    },
    /// Copies a repository.
    Clone {
        /// From where.
        url: Text,
        /// To where.
        into: Location,
    },
    /// Throws away work in the working tree.
    Discard {
        /// Under these files or folders.
        paths: Vec<Location>,
        /// Of these kinds.
        what: Vec<Discarded>,
    },
    /// Moves the current branch to another commit (`reset`).
    Reset {
        /// That commit.
        to: Text,
    },
    /// Puts changes aside, or brings them back.
    Stash {
        /// The files or folders whose changes are put aside; none if changes come back.
        paths: Vec<Location>,
        /// Of these kinds.
        what: Vec<Discarded>,
    },
    /// Drops one stash entry, or all of them.
    DropStash {
        /// The entry; none for `clear`.
        entry: Option<Text>,
    },
    /// Changes the branch that is checked out.
    Switch {
        /// The branch or commit.
        to: Text,
    },
    /// Makes a local branch.
    CreateBranch {
        /// Its name.
        name: Text,
    },
    /// Deletes a local branch.
    DeleteBranch {
        /// Its name.
        name: Text,
        /// Even if it is not merged.
        force: bool,
    },
    /// Makes or deletes a local tag.
    Tag {
        /// Its name.
        name: Text,
        /// It is deleted.
        delete: bool,
    },
    /// Brings other commits into the current branch (`merge`, `pull`, `cherry-pick`, `revert`).
    Merge {
        /// From where, if named.
        from: Option<Text>,
    },
    /// Replays the current branch.
    Rebase,
    /// Rewrites all history, or destroys what would bring lost commits back (`filter-repo`,
    /// `reflog expire`, `gc --prune=now`).
    Rewrite,
    /// Adds a remote or changes where one points, by any command or configuration key.
    SetRemote {
        /// Its name.
        name: Text,
        /// Its new URL.
        url: Text,
    },
    /// Stores a configuration value.
    Configure {
        /// The key, in lower case.
        key: Text,
        /// The value; empty when it is unset.
        value: Text,
        /// For the user or the machine.
        global: bool,
    },
    /// Adds a linked worktree.
    AddWorktree {
        /// Its folder.
        path: Location,
    },
    /// Removes a linked worktree.
    RemoveWorktree {
        /// Its folder.
        path: Location,
        /// Even with changes in it.
        force: bool,
    },
    /// Another local change that loses no work (`init`, `mv`, `apply`, `bisect`, unstaging).
    Maintain,
}

/// A kind of uncommitted work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Discarded {
    /// Changes to tracked files that are not staged.
    Unstaged,
    /// Staged changes.
    Staged,
    /// Untracked files.
    Untracked,
    /// Ignored files.
    Ignored,
}

/// One ref that a push changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushedRef {
    /// Its name on the remote, without `refs/heads/` or `refs/tags/`; `*` for all.
    pub name: Text,
    /// It is a tag.
    pub tag: bool,
    /// History on the remote may be overwritten.
    pub force: bool,
    /// It is deleted there.
    pub delete: bool,
}
