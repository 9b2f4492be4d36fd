//! The parts of a repository that ordinary git work changes, and those that make git run code.

use std::path::{Path, PathBuf};

use darf::effects::{Repository, normalise};

use super::entries;

/// How deep submodules may nest, counting the folders in their names.
const MODULE_DEPTH: usize = 16;

/// The files of a git folder that hold configuration, or say where it is.
const CONFIGURATION: &str = "config config.worktree commondir gitdir";

/// The folder that holds the objects and refs of `repository`. A `.git` file can point anywhere,
/// so it is believed only of a linked worktree that its repository knows, and of a submodule.
pub fn shared_folder(repository: &Repository) -> Option<PathBuf> {
    let dot_git = repository.root.join(".git");
    if dot_git.symlink_metadata().ok()?.is_dir() {
        return Some(dot_git);
    }
    let (own, common) = darf::git_folders(&repository.root).ok()??;
    if repository.main_root != repository.root {
        return common;
    }
    let own = own.canonicalize().ok()?;
    let mut above = repository.root.ancestors().skip(1);
    above.any(|folder| own.starts_with(folder.join(".git/modules"))).then_some(own)
}

/// `folder`, and the git folders of its linked worktrees and submodules.
pub fn family(folder: &Path) -> Vec<PathBuf> {
    let mut family = Vec::new();
    gather(folder, 0, &mut family);
    family
}

fn gather(folder: &Path, depth: usize, family: &mut Vec<PathBuf>) {
    let below = if depth == 0 || folder.join("HEAD").exists() {
        family.push(folder.to_owned());
        [entries(&folder.join("worktrees")), entries(&folder.join("modules"))].concat()
    } else {
        entries(folder)
    };
    for next in below.iter().filter(|next| depth < MODULE_DEPTH && !next.is_symlink()) {
        gather(next, depth + 1, family);
    }
}

/// The configuration files that a git folder may have.
pub fn configuration(folder: &Path) -> impl Iterator<Item = PathBuf> {
    CONFIGURATION.split(' ').map(|name| folder.join(name))
}

/// Whether `folder` is a linked worktree's, which takes its hooks from its repository.
pub fn is_linked(folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
        && folder.join("commondir").exists()
}

/// The folder that `core.hooksPath` names.
pub fn other_hooks(repository: &Repository, home: &Path) -> Option<PathBuf> {
    let is_key = |(key, _): &&(String, String)| key.eq_ignore_ascii_case("core.hookspath");
    let path = Path::new(&repository.config.iter().rfind(is_key)?.1);
    let in_home = path.strip_prefix("~").map(|rest| home.join(rest));
    Some(normalise(&in_home.unwrap_or_else(|_| repository.root.join(path))))
}
