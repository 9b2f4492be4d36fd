//! What the journal holds of a session.

use std::path::PathBuf;

use darf_policy::Situation;
use darf_review::conversation::Conversation;
use serde::{Deserialize, Serialize};

use super::fallback::Fallback;
use super::hosting::Hosting;

/// All that is read before each call. It stays small; what piles up is in the session's notes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// Set by the `start` event.
    pub opening: Option<Opening>,
    pub conversation: Conversation,
    pub fallback: Fallback,
    /// The fingerprints of the calls that `darf approve` has cleared, each for one run.
    pub granted: Vec<String>,
    /// What review last stopped since the person spoke.
    pub last_block: Option<String>,
    /// What subagents were stopped from since the last report.
    pub subagent_blocks: Vec<String>,
    /// Records were lost, so nothing is allowed until the person approves a call.
    pub damaged: bool,
    pub ended: bool,
    #[serde(skip_serializing_if = "Hosting::is_default")]
    pub hosting: Hosting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub id: String,
    pub project: PathBuf,
    pub situation: Situation,
    /// The remotes when the session first started, as name and URL without its password.
    pub remotes: Vec<(String, String)>,
    /// The settings of the command-line scope, as JSON.
    pub settings: Option<String>,
    /// The root that `~/.claude.json` was found to trust. That holds until the next start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trusted: Option<PathBuf>,
}
