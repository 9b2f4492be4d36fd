//! The settings of every scope, merged.

use std::path::PathBuf;

use darf_effects::{Facts, Scene};
use serde::{Deserialize, Serialize};

use crate::{Mode, Situation};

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

/// Where settings are looked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// Replaces the system-wide managed settings file. Drop-ins are looked for beside it.
    pub managed_file: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`, if set.
    pub claude_folder: Option<PathBuf>,
    /// The command line's settings, as JSON.
    pub command_line: Option<String>,
    /// The roots that `darf trust` was given.
    pub trusted: Vec<PathBuf>,
    /// darf's binary and its configuration and state folders, which no call may change unasked.
    pub own_paths: Vec<PathBuf>,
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

/// The `autoMode` lists of the scopes that may set them, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AutoMode {
    /// What is trusted and what is sensitive.
    pub environment: Vec<String>,
    /// Exceptions to hazards and to `soft_deny`.
    pub allow: Vec<String>,
    /// Blocked unless approved.
    pub soft_deny: Vec<String>,
    /// Always blocked.
    pub hard_deny: Vec<String>,
}

/// The settings of every scope, merged.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    problems: Vec<Problem>,
    auto_mode: AutoMode,
    working_directories: Vec<PathBuf>,
}

impl Policy {
    /// Reads the settings that apply in `scene`. Slips are kept as [`problems`](Self::problems).
    pub fn load(_sources: &Sources, scene: &Scene, _facts: &dyn Facts) -> Self {
        Self { working_directories: vec![scene.project.clone()], ..Self::default() }
    }

    /// The slips in the settings files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The `autoMode` lists.
    pub fn auto_mode(&self) -> &AutoMode {
        &self.auto_mode
    }

    /// The project, then the extra working directories.
    pub fn working_directories(&self) -> &[PathBuf] {
        &self.working_directories
    }

    /// The mode that a session starts in.
    pub fn starting_mode(&self, flag: Option<Mode>, _interactive: bool) -> Mode {
        flag.unwrap_or_default()
    }

    /// Why a session in `situation` cannot be in `mode`, if it cannot.
    pub fn refusal(&self, _mode: Mode, _situation: &Situation) -> Option<String> {
        None
    }
}
