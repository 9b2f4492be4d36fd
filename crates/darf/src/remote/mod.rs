//! What passes between an agent's machine and a review server.

mod facts;

use std::path::PathBuf;

use darf_effects::Analysis;
use darf_policy::Referral;
use darf_review::{Finding, Note};
pub use facts::Recorded;
pub(crate) use facts::Recorder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::session::State;
pub use crate::session::on_server::{Handled, ServerEngine};
use crate::{Call, Message};

/// The largest request that a server takes.
pub const BODY_BYTES: usize = 4 << 20;

/// An event, with what the agent's machine knows about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    /// The event.
    #[serde(flatten)]
    pub message: Message,
    /// What the server cannot find out by itself.
    #[serde(default)]
    pub evidence: Evidence,
}

impl Submission {
    /// Whether the client keeps the session and has sent it along, as darf's own does.
    pub fn brings_session(&self) -> bool {
        self.evidence.handover.is_some()
    }
}

/// What the agent's machine worked out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The person's home folder.
    pub home: Option<PathBuf>,
    /// What the call does. Without it, the server works that out from the facts.
    pub analysis: Option<Analysis>,
    /// The facts that were consulted.
    pub facts: Recorded,
    pub(crate) handover: Option<Handover>,
}

/// The session of a client that keeps one itself, as it stands when a call reaches review. The
/// server then needs no other event, and has missed nothing after an outage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Handover {
    pub state: State,
    /// The notes that review recalled.
    pub notes: Vec<Note>,
    /// What the client's rules and mode say of the call.
    pub referral: Referral,
    /// The findings that cannot be made once credentials are masked.
    pub withheld: Vec<Finding>,
}

/// An ask that waits for a person on the server's page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Petition {
    /// The session's id.
    pub session: String,
    /// The call, with credentials masked.
    #[serde(flatten)]
    pub call: Call,
    /// Where it is made.
    pub cwd: PathBuf,
    /// What it does, in words.
    pub effects: Vec<String>,
    /// Why it asks.
    pub reason: String,
    /// How long it waits.
    pub seconds: u32,
}

/// Where a petition stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Nobody has answered yet.
    Waiting,
    /// The call may run, once.
    Approved,
    /// It may not.
    Denied,
    /// Nobody answered in time.
    Expired,
}

impl std::fmt::Display for Standing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The server's answer about a petition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The petition's id.
    pub id: String,
    /// Where it stands.
    pub standing: Standing,
    /// The name of the token that answered it.
    pub by: Option<String>,
}

impl Receipt {
    /// The error for an id that is not one of the token's petitions.
    pub const UNKNOWN: &str = "no such approval";
}

/// The part of a client's settings that review depends on, in the form of a settings file.
pub(crate) fn review_settings(policy: &darf_policy::Policy) -> Value {
    let extra = policy.working_directories().iter().skip(1).map(|path| path.to_string_lossy());
    serde_json::json!({
        "autoMode": policy.auto_mode(),
        "permissions": { "additionalDirectories": extra.collect::<Vec<_>>() },
    })
}
