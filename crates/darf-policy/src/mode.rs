//! The six modes.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// What runs unasked, and what happens to the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// Reads and allow rules run; the rest asks.
    #[default]
    #[serde(alias = "manual")]
    Default,
    /// Edits in the working directories run too.
    AcceptEdits,
    /// Reads run, and edits wait for the plan's approval.
    Plan,
    /// Review takes the place of prompts.
    Auto,
    /// Whatever would ask is denied.
    DontAsk,
    /// Everything runs that no rule, boundary or critical removal stops.
    BypassPermissions,
}

/// A name that is not a mode's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a mode; the modes are default, acceptEdits, plan, auto, dontAsk and bypassPermissions"
)]
pub struct UnknownMode(String);

impl std::str::FromStr for Mode {
    type Err = UnknownMode;

    fn from_str(name: &str) -> Result<Self, UnknownMode> {
        Self::deserialize(name.into_deserializer())
            .map_err(|_: serde::de::value::Error| UnknownMode(name.to_owned()))
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A session's mode and what bears on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Situation {
    /// The mode.
    pub mode: Mode,
    /// A person can be asked.
    pub interactive: bool,
    /// The session was started with `bypassPermissions` available.
    pub bypass_available: bool,
}
