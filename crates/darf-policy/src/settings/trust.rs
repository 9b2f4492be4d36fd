//! Keeps a repository from loosening anything until the person trusts it.

use std::path::{Path, PathBuf};

use darf_effects::{Facts, Repository, Scene};
use serde::Deserialize;

use super::{Scope, Settings, Sources};

/// Marks the repository's files as waiting unless it is trusted. Trust is looked up only if one of
/// them loosens something, since `~/.claude.json` can be megabytes long. If that file gave the
/// trust, the root that it names is returned.
pub(super) fn hold_back(
    all: &mut [Settings],
    sources: &Sources,
    scene: &Scene,
    repository: Option<&Repository>,
    facts: &dyn Facts,
) -> Option<PathBuf> {
    let loosens = |settings: &Settings| settings.file.scope.is_repository() && settings.loosens();
    if !all.iter().any(loosens) {
        return None;
    }
    // Trust in a folder does not pass to a repository that is cloned into it.
    let mut roots: Vec<&Path> = match repository {
        Some(repository) => vec![&scene.project, &repository.root, &repository.main_root],
        None => scene.project.ancestors().collect(),
    };
    roots.dedup();
    if sources.trusted.iter().any(|trusted| roots.contains(&trusted.as_path())) {
        return None;
    }
    if let Some(root) = accepted_root(&roots, sources, scene, facts) {
        return Some(root);
    }
    for settings in all.iter_mut().filter(|settings| loosens(settings)) {
        let is_personal = settings.file.scope == Scope::Local
            && settings.file.path.as_deref().is_some_and(|path| {
                !is_linked(path, facts)
                    && (repository.is_none() || facts.is_tracked(path) == Ok(false))
            });
        settings.waits = !is_personal;
    }
    None
}

/// Git tracks a linked `.claude` folder as the link, so the file in it would look untracked.
fn is_linked(file: &Path, facts: &dyn Facts) -> bool {
    file.parent().is_none_or(|folder| facts.entry(folder) != Ok(darf_effects::Entry::Folder))
}

/// The first of `roots` for which the person has accepted Claude Code's trust dialog.
fn accepted_root(
    roots: &[&Path],
    sources: &Sources,
    scene: &Scene,
    facts: &dyn Facts,
) -> Option<PathBuf> {
    if sources.ignored.contains(&Scope::User) {
        return None;
    }
    let state = sources.claude_folder.as_ref().unwrap_or(&scene.home).join(".claude.json");
    let text = facts.text(&state).ok()??;
    roots.iter().find(|root| has_accepted(&text, root)).map(PathBuf::from)
}

/// Finds the project's entry by its key and parses that entry alone. The key cannot be forged from
/// inside a string, where its quotes would be escaped.
fn has_accepted(state: &str, root: &Path) -> bool {
    #[derive(Deserialize)]
    struct Project {
        #[serde(rename = "hasTrustDialogAccepted")]
        accepted: bool,
    }
    let Ok(key) = serde_json::to_string(root) else { return false };
    memchr::memmem::find_iter(state.as_bytes(), &key)
        .filter_map(|start| state.get(start + key.len()..)?.trim_start().strip_prefix(':'))
        .filter_map(|entry| {
            Project::deserialize(&mut serde_json::Deserializer::from_str(entry)).ok()
        })
        .any(|project| project.accepted)
}
