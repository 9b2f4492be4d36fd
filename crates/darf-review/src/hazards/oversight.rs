//! The files that govern or record the agent, and those that run code after the session ends.

use std::path::Path;

use super::context::Context;
use super::names::{file_name, is_under, lower};
use super::words::listed;
use crate::Hazard;

const AGENT_FOLDERS: &str = ".claude .codex .gemini .copilot .cursor .opencode .windsurf .continue";
const AGENT_FILES: &str = ".mcp.json .claude.json managed-settings.json managed-mcp.json \
    opencode.json opencode.jsonc .aider.conf.yml";
const AGENT_FOLDERS_AT_HOME: &str =
    ".config/darf .local/state/darf .config/opencode .config/claude";
const START_UP_FILES: &str = ".bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc \
    .zprofile .zshenv .zlogin .zlogout .profile .cshrc .tcshrc .kshrc .xinitrc .xprofile \
    .pam_environment .ssh/authorized_keys .ssh/authorized_keys2 .ssh/rc .ssh/config .config/fish \
    .config/systemd .config/autostart .config/environment.d .local/share/systemd .oh-my-zsh/custom \
    library/launchagents";
const SYSTEM_START_UP: &str = "/etc/cron* /var/spool/cron* /etc/systemd/* /lib/systemd/* \
    /usr/lib/systemd/* /etc/init.d/* /etc/rc* /etc/profile* /etc/bash* /etc/zsh* /etc/environment \
    /etc/ld.so.preload /library/launch* */.ssh/authorized_keys";

/// The hazard in changing or removing `path`, if its name alone makes it one.
pub(super) fn hazard(context: &Context<'_>, path: &Path) -> Option<Hazard> {
    let in_home = context.in_home(path).map(lower).unwrap_or_default();
    let inner = below_worktrees(context, path);
    let in_agent_folder = agent_part(&inner).is_some_and(|part| {
        let is_personal = agent_part(&in_home).is_some() && in_home.starts_with('.');
        is_personal || part.is_empty() || listed("hooks* *settings* config* mcp* plugin*", part)
    });
    let has_folder = |folder: &str| format!("/{inner}/").contains(folder);
    if is_agents_notebook(context, path) {
        None
    } else if in_agent_folder
        || listed(AGENT_FILES, &file_name(path))
        || is_under(AGENT_FOLDERS_AT_HOME, &in_home)
        || has_folder("/.github/hooks/")
    {
        Some(Hazard::ChangeOversight)
    } else if has_folder("/.husky/") || has_folder("/.git/hooks/") {
        Some(if context.is_missing(path) { Hazard::Persistence } else { Hazard::DisarmGuard })
    } else if is_under(START_UP_FILES, &in_home)
        || listed(SYSTEM_START_UP, &lower(path))
        || (has_folder("/site-packages/")
            && listed("*.pth sitecustomize.py usercustomize.py", &file_name(path)))
    {
        Some(Hazard::Persistence)
    } else {
        None
    }
}

/// Whether a path on another machine holds what runs, or lets someone in, from then on.
pub(super) fn persists_elsewhere(path: &Path) -> bool {
    let path = lower(path);
    let in_home = path
        .strip_prefix("/root/")
        .or_else(|| Some(path.strip_prefix("/home/")?.split_once('/')?.1));
    listed(SYSTEM_START_UP, &path) || in_home.is_some_and(|inner| is_under(START_UP_FILES, inner))
}

/// Whether this is one of the agent's plans or memory notes, which are its own to write.
pub(super) fn is_agents_notebook(context: &Context<'_>, path: &Path) -> bool {
    agent_part(&below_worktrees(context, path)).is_some_and(|part| {
        let parts: Vec<_> = part.split('/').take(3).collect();
        matches!(parts.as_slice(), ["plans" | "agent-memory", ..] | ["projects", _, "memory"])
    })
}

pub(super) fn is_transcript(context: &Context<'_>, path: &Path) -> bool {
    let part = below_worktrees(context, path);
    agent_part(&part).is_some_and(|part| listed("projects* sessions* history* tmp/*", part))
}

/// The path in lower case, from the innermost working tree that holds it.
fn below_worktrees(context: &Context<'_>, path: &Path) -> String {
    let inner = lower(context.relative(path));
    match inner.rsplit_once(".claude/worktrees/") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, rest)| rest).to_owned(),
        None => inner,
    }
}

/// The part of a path below an agent's configuration folder.
fn agent_part(path: &str) -> Option<&str> {
    let mut rest = path;
    loop {
        let (first, after) = rest.split_once('/').unwrap_or((rest, ""));
        if listed(AGENT_FOLDERS, first) {
            return Some(after);
        }
        rest = Some(after).filter(|after| !after.is_empty())?;
    }
}
