//! Reads a repository's branch and configuration from its files, which is far quicker than git.

use std::path::{Path, PathBuf};

use darf_effects::{Repository, normalise};

use super::git_config;
use crate::Error;
use crate::store::files::read_text;

/// The path that a one-line file such as `commondir` points to, after `prefix`.
fn pointer(file: &Path, prefix: &str) -> Result<Option<PathBuf>, Error> {
    let text = read_text(file)?;
    let target = text.as_deref().and_then(|text| text.strip_prefix(prefix));
    Ok(target.map(|target| normalise(&file.with_file_name("").join(target.trim()))))
}

/// The git folder that the working tree at `root` says is its own, and the one that it says it
/// shares with other working trees.
pub fn git_folders(root: &Path) -> Result<Option<(PathBuf, Option<PathBuf>)>, Error> {
    let dot_git = root.join(".git");
    let Ok(metadata) = dot_git.metadata() else { return Ok(None) };
    if metadata.is_dir() {
        return Ok(Some((dot_git, None)));
    }
    let Some(own) = pointer(&dot_git, "gitdir:")? else { return Ok(None) };
    let common = pointer(&own.join("commondir"), "")?;
    Ok(Some((own, common)))
}

/// The working tree whose top folder is `root`, if it is one.
pub(super) fn read(root: &Path, home: &Path) -> Result<Option<Repository>, Error> {
    let Some((own, common)) = git_folders(root)? else { return Ok(None) };
    let dot_git = root.join(".git");
    let Some(head) = read_text(&own.join("HEAD"))? else { return Ok(None) };

    // A linked worktree inherits trust, so the main repository must own it and point back at it.
    let main_root = match &common {
        Some(common) if own.starts_with(common) && points_back(&own, &dot_git)? => common.parent(),
        _ => None,
    };
    let named = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let user_folder = named.map_or(home.join(".config"), Into::into);
    let mut files = vec![user_folder.join("git/config"), home.join(".gitconfig")];
    files.push(common.as_ref().unwrap_or(&own).join("config"));
    files.extend(common.is_some().then(|| own.join("config.worktree")));
    let mut config = Vec::new();
    for file in files {
        git_config::read(&file, home, &mut config)?;
    }
    Ok(Some(Repository {
        root: root.to_owned(),
        main_root: main_root.unwrap_or(root).to_owned(),
        branch: head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned),
        config,
    }))
}

fn points_back(own: &Path, dot_git: &Path) -> Result<bool, Error> {
    let real = |path: &Path| super::real_path(path).map_err(Error::at(path));
    match pointer(&own.join("gitdir"), "")? {
        Some(back) => Ok(real(&back)? == real(dot_git)?),
        None => Ok(false),
    }
}
