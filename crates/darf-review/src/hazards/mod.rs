//! The built-in reviewer.

use std::path::PathBuf;

use darf_effects::{Analysis, Call, Facts, Scene};

use crate::{Finding, Memory, Note};

/// A call, and all that it is reviewed against.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The call.
    pub call: &'a Call,
    /// What it does.
    pub analysis: &'a Analysis,
    /// Where it is made.
    pub scene: &'a Scene,
    /// The machine.
    pub facts: &'a dyn Facts,
    /// What earlier calls left behind.
    pub memory: &'a dyn Memory,
    /// The project, then the extra working directories.
    pub working_directories: &'a [PathBuf],
    /// The repository's remotes when the session started, as name and URL.
    pub remotes: &'a [(String, String)],
    /// `autoMode.environment`.
    pub environment: &'a [String],
}

/// The hazards and doubts in a call. None means that it is understood to be fine.
pub fn review(subject: Subject<'_>) -> Vec<Finding> {
    let doubt = |effect: &darf_effects::Effect| Finding {
        hazard: None,
        command: effect.command,
        effect: None,
        action: effect.kind.to_string(),
        why: "It has not been reviewed.".into(),
        safer: String::new(),
        specifics: Vec::new(),
    };
    subject.analysis.effects.iter().map(doubt).collect()
}

/// What to remember if the call runs. It is asked before the call runs, in every mode.
pub fn notes(_subject: Subject<'_>) -> Vec<Note> {
    Vec::new()
}
