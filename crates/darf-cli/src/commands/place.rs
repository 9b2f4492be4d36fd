//! Finding the project and the session that the person means.

use std::path::{Path, PathBuf};

use darf::effects::Facts;
use darf::{Engine, Listing};

use crate::failure::Failure;

/// The project that `folder` is in: the nearest folder with settings, up to the repository's root.
pub fn project(engine: &Engine, folder: &Path) -> PathBuf {
    let root = engine.disk().repository(folder).ok().flatten().map(|repository| repository.root);
    let Some(root) = root else { return folder.to_owned() };
    let has_settings = |folder: &&Path| {
        ["settings.json", "settings.local.json"]
            .iter()
            .any(|n| folder.join(".claude").join(n).exists())
    };
    let mut inside = folder.ancestors().take_while(|folder| folder.starts_with(&root));
    inside.find(has_settings).map_or_else(|| root.clone(), Path::to_owned)
}

/// The settings file that commands add rules to.
pub fn local_settings(project: &Path) -> PathBuf {
    project.join(".claude/settings.local.json")
}

/// The sessions that the person may mean, the most recently active first: those whose id starts
/// with `id`, or else those of the project that `folder` is in, or else those of any project.
pub fn sessions(engine: &Engine, folder: &Path, id: Option<&str>) -> Result<Vec<Listing>, Failure> {
    let mut sessions = engine.sessions()?;
    if let Some(id) = id {
        sessions.retain(|session| session.id.starts_with(id));
        narrow(&mut sessions, |session| session.id == id);
        if sessions.is_empty() {
            return Err(Failure::Usage(format!("no session's id starts with `{id}`")));
        }
        return Ok(sessions);
    }
    narrow(&mut sessions, |session| folder.starts_with(&session.project));
    narrow(&mut sessions, |session| !session.ended);
    if sessions.first().is_some_and(|session| session.ended) {
        sessions.truncate(1);
    }
    Ok(sessions)
}

/// Keeps the sessions that pass `test`, unless none does.
fn narrow(sessions: &mut Vec<Listing>, test: impl Fn(&Listing) -> bool) {
    if sessions.iter().any(&test) {
        sessions.retain(test);
    }
}

/// A session in one line, for choosing among several.
pub fn describe(session: &Listing) -> String {
    let minutes = session.active.elapsed().unwrap_or_default().as_secs() / 60;
    format!("{} in {}, last active {minutes} min ago", session.id, session.project.display())
}
