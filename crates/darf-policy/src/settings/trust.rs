//! Keeps a repository from loosening anything until the person trusts it.

use std::path::Path;

use darf_effects::{Facts, Repository, Scene};
use serde::Deserialize;

use super::{Scope, Settings, Sources};

/// Marks the repository's files as waiting unless it is trusted. Trust is looked up only if one of
/// them loosens something, since `~/.claude.json` can be megabytes long.
pub(super) fn hold_back(
    all: &mut [Settings],
    sources: &Sources,
    scene: &Scene,
    repository: Option<&Repository>,
    facts: &dyn Facts,
) {
    let loosens = |settings: &Settings| settings.file.scope.is_repository() && settings.loosens();
    if !all.iter().any(loosens) || is_trusted(sources, scene, repository, facts) {
        return;
    }
    for settings in all.iter_mut().filter(|settings| loosens(settings)) {
        let is_personal = settings.file.scope == Scope::Local
            && settings.file.path.as_deref().is_some_and(|path| {
                !is_linked(path, facts)
                    && (repository.is_none() || facts.is_tracked(path) == Ok(false))
            });
        settings.waits = !is_personal;
    }
}

/// Git tracks a linked `.claude` folder as the link, so the file in it would look untracked.
fn is_linked(file: &Path, facts: &dyn Facts) -> bool {
    file.parent().is_none_or(|folder| facts.entry(folder) != Ok(darf_effects::Entry::Folder))
}

fn is_trusted(
    sources: &Sources,
    scene: &Scene,
    repository: Option<&Repository>,
    facts: &dyn Facts,
) -> bool {
    // Trust in a folder does not pass to a repository that is cloned into it.
    let mut roots: Vec<&Path> = match repository {
        Some(repository) => vec![&scene.project, &repository.root, &repository.main_root],
        None => scene.project.ancestors().collect(),
    };
    roots.dedup();
    if sources.trusted.iter().any(|trusted| roots.contains(&trusted.as_path())) {
        return true;
    }
    if sources.ignored.contains(&Scope::User) {
        return false;
    }
    let state = sources.claude_folder.as_ref().unwrap_or(&scene.home).join(".claude.json");
    let Ok(Some(text)) = facts.text(&state) else { return false };
    roots.iter().any(|root| has_accepted(&text, root))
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
