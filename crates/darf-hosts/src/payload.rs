//! A hook's payload, in terms that are the same for every host.

use std::path::PathBuf;

use darf::{Mode, Request, Speaker};

/// One hook event.
#[derive(Clone, Debug)]
pub struct Payload {
    /// The host's name for the event, which its answer may have to repeat.
    pub name: String,
    /// The session's id.
    pub session: String,
    /// The project's root.
    pub project: PathBuf,
    /// The host's own mode, if the payload gives one.
    pub mode: Option<Mode>,
    /// The host's transcript of the session.
    pub transcript: Option<PathBuf>,
    /// What happened.
    pub happening: Happening,
}

/// What a hook event reports.
#[derive(Clone, Debug)]
pub enum Happening {
    /// A session begins, or goes on after a break.
    Start(Source),
    /// A message arrives as the person's.
    Prompt(String, Speaker),
    /// A background task or subagent reports back.
    Report,
    /// The agent wants to call a tool.
    Call(Request),
    /// A call ran.
    Result {
        /// Its id.
        id: String,
        /// Its result is a subagent's report.
        is_report: bool,
    },
    /// The agent ends its turn.
    Stop {
        /// Its last words.
        text: String,
        /// The prompts that it has scheduled for itself.
        scheduled: Vec<String>,
    },
    /// The session ends.
    End,
    /// Something that darf has no use for.
    Other,
}

/// Why a session begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It is new.
    Fresh,
    /// It is resumed.
    Resume,
    /// It is a copy of another, under a new id.
    Fork,
    /// The person cleared the one before it.
    Clear,
    /// Its context was compacted.
    Compact,
}

/// Prose in a payload. JavaScript hosts write half a character as an escape that is not valid
/// Unicode, which must not cost the boundary beside it.
#[derive(Debug, Default)]
pub(crate) struct LooseText(pub String);

impl<'de> serde::Deserialize<'de> for LooseText {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        Ok(Self(String::from_utf8_lossy(&bytes).into_owned()))
    }
}
