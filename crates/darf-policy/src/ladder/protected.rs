//! Step 6: files that make tools run code, or that configure the agent.

use std::path::Path;

use super::Ladder;
use super::touch::{Act, Touch};
use crate::rule::folded;
use crate::{Decision, Step};

/// The folders in which nothing is written unasked, separated by spaces.
pub const PROTECTED_FOLDERS: &str = ".git .config/git .vscode .idea .husky .cargo .devcontainer \
    .yarn .mvn .claude .codex .gemini .copilot .cursor .opencode .config/opencode .github/hooks \
    .github/copilot";

/// The names of the files that are not written unasked, separated by spaces.
pub const PROTECTED_FILES: &str = ".gitconfig .gitmodules .bashrc .bash_profile .bash_login \
    .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc .npmrc \
    .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc \
    .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml \
    .lefthook.yaml gradle-wrapper.properties maven-wrapper.properties .devcontainer.json \
    .ripgreprc pyrightconfig.json .mcp.json .claude.json opencode.json opencode.jsonc";

impl Ladder<'_> {
    pub(super) fn protected_write(&self) -> Option<Decision> {
        let mut changes = self.touches.iter().filter(|touch| touch.changes());
        let (touch, name) = changes.find_map(|touch| Some((touch, self.protected_name(touch)?)))?;
        let reason = format!(
            "{} {} {name}, which is protected because it can make tools run code or change the \
             agent's settings. No allow rule covers that; the person decides.",
            self.quote(touch.command),
            touch.verb(),
        );
        Some(self.ask(Step::Protected, touch.command, reason))
    }

    fn protected_name(&self, touch: &Touch<'_>) -> Option<String> {
        let is_named = match touch.act {
            // A later write through a hard link cannot be told from any other.
            Act::Link(target) if is_protected_path(&target.path) => return Some(self.show(target)),
            Act::Link(_) | Act::Fill(_) => holds_protected_folder(touch.path.name()),
            _ => false,
        };
        if is_named || is_protected_path(&touch.path.path) {
            return Some(self.show(touch.path));
        }
        let names = self.places.known_names(touch.path.within()?);
        let is_protected = |name: &&std::path::PathBuf| {
            is_protected_path(&name.to_string_lossy()) || self.is_settings(name)
        };
        names.iter().find(is_protected).map(|name| self.show(name.display()))
    }

    /// Whether `path` is a settings file or what one links to, or is in the user's settings folder.
    fn is_settings(&self, path: &Path) -> bool {
        let policy = self.case.policy;
        let in_user_folder = path.strip_prefix(&policy.user_folder);
        in_user_folder.is_ok_and(|rest| !is_open_in_claude(&lower_names(&rest.to_string_lossy())))
            || policy
                .files()
                .filter_map(|file| file.path.as_deref())
                .any(|file| self.places.known_names(file).iter().any(|name| name == path))
    }

    /// Whether `path` is one of the agent's plans or memory notes.
    pub(super) fn is_note(&self, path: &Path) -> bool {
        let rest = path.strip_prefix(&self.case.policy.user_folder);
        rest.is_ok_and(|rest| holds_notes(&lower_names(&rest.to_string_lossy())))
    }
}

/// Whether a folder of this name has a protected one in it, as `.github` has `hooks`.
fn holds_protected_folder(name: &str) -> bool {
    let mut pairs = PROTECTED_FOLDERS.split(' ').filter_map(|folder| folder.split_once('/'));
    pairs.any(|(outer, _)| outer.eq_ignore_ascii_case(name))
}

fn lower_names(path: &str) -> Vec<String> {
    path.split('/').filter(|name| !name.is_empty()).map(folded).collect()
}

/// Whether `path` has the name of a protected file, or is or lies in a protected folder.
pub fn is_protected_path(path: &str) -> bool {
    let names = lower_names(path);
    let starts_folder = |rest: &[String]| match rest {
        [first, below @ ..] if first == ".claude" => !is_open_in_claude(below),
        [first, ..] if first.starts_with('.') => PROTECTED_FOLDERS.split(' ').any(|folder| {
            let mut names = rest.iter();
            folder.split('/').all(|part| names.next().is_some_and(|name| name == part))
        }),
        _ => false,
    };
    names.last().is_some_and(|name| crate::listed(PROTECTED_FILES, name))
        || (0..names.len()).filter_map(|start| names.get(start..)).any(starts_folder)
}

/// Whether a path under `.claude` holds work and no configuration.
fn is_open_in_claude(below: &[String]) -> bool {
    below.first().is_some_and(|first| first == "worktrees") || holds_notes(below)
}

fn holds_notes(below: &[String]) -> bool {
    match below {
        [first, _, third, ..] if first == "projects" => third == "memory",
        [first, ..] => crate::listed("plans agent-memory agent-memory-local", first),
        [] => false,
    }
}
