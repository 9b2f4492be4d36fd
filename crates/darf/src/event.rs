//! What a host tells the engine.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Call, Mode, Speaker};

/// An event and the session that it belongs to: one line of `darf decide`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The session's id.
    pub session: String,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}

/// Something that happens in a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    /// The session starts or is resumed.
    Start(Start),
    /// A message arrives as the person's.
    User {
        /// The message.
        text: String,
        /// How sure it is that the person wrote it.
        #[serde(default)]
        speaker: Speaker,
    },
    /// The agent ends its turn with these words.
    Assistant {
        /// The words.
        text: String,
    },
    /// The agent wants to call a tool.
    Call(Request),
    /// The person answers the prompt for a call.
    Answer {
        /// The call's id.
        id: String,
        /// Whether it may run.
        approved: bool,
    },
    /// A call ran. If it was asked, the person must have said yes.
    Result {
        /// The call's id.
        id: String,
        /// It ended in an error.
        #[serde(default)]
        failed: bool,
    },
    /// A subagent hands in its report.
    Report,
    /// The agent's context was compacted.
    Compact,
    /// The person switches the mode.
    Mode {
        /// The new mode.
        mode: Mode,
    },
    /// The person answers the agent's plan.
    Plan {
        /// Whether it is approved, which ends plan mode.
        approved: bool,
        /// The mode to go on in.
        #[serde(default)]
        mode: Mode,
    },
    /// The session ends. It can still be resumed.
    End,
}

/// How a session starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The project's root.
    pub cwd: PathBuf,
    /// The mode, as a flag would give it.
    #[serde(default)]
    pub mode: Option<Mode>,
    /// A person can be asked.
    #[serde(default = "attended")]
    pub interactive: bool,
    /// `bypassPermissions` may be entered later.
    #[serde(default)]
    pub bypass_available: bool,
    /// Settings of the command-line scope.
    #[serde(default)]
    pub settings: Option<serde_json::Value>,
    /// The sessions that this one was cleared or forked from. Their boundaries carry over.
    #[serde(default)]
    pub inherit: Vec<String>,
}

fn attended() -> bool {
    true
}

impl Start {
    /// An interactive session in `project`, in the mode that the settings choose.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            cwd: project.into(),
            mode: None,
            interactive: attended(),
            bypass_available: false,
            settings: None,
            inherit: Vec::new(),
        }
    }
}

/// A tool call to decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The id that the call's `result` will carry. Without one, nothing is learnt from the call.
    #[serde(default)]
    pub id: Option<String>,
    /// The tool and its input.
    #[serde(flatten)]
    pub call: Call,
    /// The shell's current directory, if it has left the project's root.
    #[serde(default)]
    pub cwd: Option<PathBuf>,
    /// The subagent that makes the call.
    #[serde(default)]
    pub agent: Option<String>,
    /// When the host would lose an ask.
    #[serde(default)]
    pub ask_loss: AskLoss,
}

impl From<Call> for Request {
    fn from(call: Call) -> Self {
        Self { id: None, call, cwd: None, agent: None, ask_loss: AskLoss::Never }
    }
}

/// When a host would run a call, or hang, in place of asking. Such an ask becomes a deny that the
/// person can clear with `darf approve`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AskLoss {
    /// It always asks.
    #[default]
    Never,
    /// It loses the ask for a write to a protected path.
    OnProtectedPaths,
    /// It cannot ask at darf's word, and the mode's ordinary prompt is left to its own judgement.
    WhenForced,
    /// It cannot ask.
    Always,
}
