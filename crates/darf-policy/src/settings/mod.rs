//! Finds and reads the settings files of every scope.

mod document;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use darf_effects::{Entry, Facts, Repository, Scene};
use serde::{Deserialize, Serialize};

pub(crate) use document::Settings;

const MANAGED_FILE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// The cache of server-managed settings, in the user's folder.
const REMOTE_FILE: &str = "remote-settings.json";

/// Where a setting comes from, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// `~/.claude/settings.json`.
    User,
    /// `.claude/settings.json` in the project.
    Project,
    /// `.claude/settings.local.json` in the project.
    Local,
    /// Given when the session was started.
    CommandLine,
    /// Set by the organisation.
    Managed,
}

impl Scope {
    /// Whether its file lies in the repository, where anyone who can commit may have written it.
    pub fn is_repository(self) -> bool {
        matches!(self, Self::Project | Self::Local)
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Where settings are looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// Replaces the system-wide managed settings file. Drop-ins are looked for beside it.
    pub managed_file: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`, if set.
    pub claude_folder: Option<PathBuf>,
    /// The command line's settings, as JSON.
    pub command_line: Option<String>,
    /// An embedder's settings, as JSON. They rank just below the command line's.
    pub embedded: Option<String>,
    /// The scopes whose files are not read. Without the user's, nothing of theirs is.
    pub ignored: Vec<Scope>,
    /// The roots that are known to be trusted, such as those that `darf trust` was given.
    pub trusted: Vec<PathBuf>,
    /// darf's binary and its configuration and state folders, which no call may change unasked.
    pub own_paths: Vec<PathBuf>,
}

impl Sources {
    /// The folder that holds the user's settings and the agent's notes.
    pub fn user_folder(&self, scene: &Scene) -> PathBuf {
        self.claude_folder.clone().unwrap_or_else(|| scene.home.join(".claude"))
    }

    fn ignores(&self, file: &SettingsFile, scene: &Scene) -> bool {
        match (file.scope, &file.path) {
            (Scope::Managed, Some(path)) => {
                self.ignored.contains(&Scope::User)
                    && *path == self.user_folder(scene).join(REMOTE_FILE)
            }
            (scope, path) => path.is_some() && self.ignored.contains(&scope),
        }
    }

    /// The managed settings file.
    pub fn managed_path(&self) -> &Path {
        self.managed_file.as_deref().unwrap_or(Path::new(MANAGED_FILE))
    }
}

/// A slip in a settings file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The file, unless the settings were given on the command line.
    pub file: Option<PathBuf>,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
    /// The file cannot be read at all, so every call asks.
    pub fatal: bool,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let file = self.file.as_deref().unwrap_or(Path::new("command line"));
        write!(f, "{}:{}:{}: {}", file.display(), self.line, self.column, self.message)
    }
}

/// A source of settings that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SettingsFile {
    /// Its scope.
    pub scope: Scope,
    /// Its path, unless the settings were given on the command line.
    pub path: Option<PathBuf>,
    /// The folder at which its `/path` rules start.
    pub anchor: PathBuf,
}

/// Reads every source that exists, weakest first, and marks those that wait on trust. Also returns
/// the root for which `~/.claude.json` gave trust.
pub(crate) fn read_all(
    sources: &Sources,
    scene: &Scene,
    facts: &dyn Facts,
) -> (Vec<Settings>, Option<PathBuf>) {
    let repository = surrounding_repository(scene, facts);
    let mut all: Vec<Settings> = candidates(sources, scene, repository.as_ref(), facts)
        .into_iter()
        .filter(|file| !sources.ignores(file, scene))
        .flat_map(|file| read(file, sources, facts))
        .collect();
    let accepted = trust::hold_back(&mut all, sources, scene, repository.as_ref(), facts);
    (all, accepted)
}

/// The repository that the project is in. Most projects are the top of their main working tree,
/// which one look shows without reading git's configuration. An empty `.git` may be the sandbox's.
fn surrounding_repository(scene: &Scene, facts: &dyn Facts) -> Option<Repository> {
    if facts.entry(&scene.project.join(".git/HEAD")) == Ok(Entry::File) {
        let root = scene.project.clone();
        return Some(Repository { main_root: root.clone(), root, ..Repository::default() });
    }
    facts.repository(&scene.project).ok().flatten()
}

fn candidates(
    sources: &Sources,
    scene: &Scene,
    repository: Option<&Repository>,
    facts: &dyn Facts,
) -> Vec<SettingsFile> {
    let file = |scope, path, anchor: &Path| SettingsFile {
        scope,
        path: Some(path),
        anchor: anchor.to_path_buf(),
    };
    let (project, user) = (&scene.project, sources.user_folder(scene));
    let mut files = vec![file(Scope::User, user.join("settings.json"), &user)];
    if project.join(".claude") != user {
        files.push(file(Scope::Project, project.join(".claude/settings.json"), project));
    }
    // Worktrees and subfolders share the local file at the top of the main working tree.
    if let Some(repository) = repository.filter(|repository| repository.main_root != *project) {
        let shared = repository.main_root.join(".claude/settings.local.json");
        files.push(file(Scope::Local, shared, &repository.root));
    }
    files.push(file(Scope::Local, project.join(".claude/settings.local.json"), project));
    files.push(SettingsFile { scope: Scope::CommandLine, path: None, anchor: project.clone() });

    // The cache of server-managed settings is in the user's hands, so the system's files outrank it.
    let managed = [user.join(REMOTE_FILE), sources.managed_path().to_path_buf()];
    let managed = managed.into_iter().chain(drop_ins(sources.managed_path(), facts));
    files.extend(managed.map(|path| file(Scope::Managed, path, project)));
    files
}

fn drop_ins(managed: &Path, facts: &dyn Facts) -> Vec<PathBuf> {
    let folder = managed.with_file_name("managed-settings.d");
    match facts.list(&folder) {
        Ok(entries) => entries
            .into_iter()
            .filter(|(name, _)| name.ends_with(".json") && !name.starts_with('.'))
            .map(|(name, _)| folder.join(name))
            .collect(),
        // It is then reported as a file that cannot be read.
        Err(_) => vec![folder.join("*.json")],
    }
}

fn read(file: SettingsFile, sources: &Sources, facts: &dyn Facts) -> Vec<Settings> {
    let Some(path) = &file.path else {
        let given = sources.embedded.iter().chain(&sources.command_line);
        return given.map(|text| Settings::parse(Arc::new(file.clone()), text)).collect();
    };
    match facts.text(path) {
        Ok(text) => Vec::from_iter(text.map(|text| Settings::parse(Arc::new(file), &text))),
        Err(cause) => vec![Settings::unreadable(Arc::new(file), cause.0)],
    }
}
