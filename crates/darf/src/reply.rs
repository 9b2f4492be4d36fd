//! What the engine tells a host.

use std::fmt::Display;

use serde::Serialize;

use crate::{Decision, Mode, Step, Verdict};

/// The answer to an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reply {
    /// For a call, its verdict. An event that makes no sense is denied.
    #[serde(flatten)]
    pub decision: Option<Decision>,
    /// The session's mode, after an event that may change it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// Lines to show to the person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// Lines to add to the agent's context.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    /// For a shell call, the command to run in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Why the event could not be handled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

pub(crate) fn failure(cause: &impl Display) -> Decision {
    Decision::new(Verdict::Deny, Step::Error, format!("darf could not decide: {cause}."))
}

impl Reply {
    /// The deny that answers an event which could not be handled.
    pub fn failure(cause: impl Display) -> Self {
        Self { error: Some(cause.to_string()), ..failure(&cause).into() }
    }

    /// Adds the lines of a later reply.
    pub fn append(&mut self, later: Self) {
        self.notices.extend(later.notices);
        self.context.extend(later.context);
    }
}

impl From<Decision> for Reply {
    fn from(decision: Decision) -> Self {
        Self { decision: Some(decision), ..Self::default() }
    }
}
