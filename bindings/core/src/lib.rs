//! What darf's Python and Node packages share: the engine behind JSON.
//!
//! A package makes a [`Bridge`] from its options, and passes it each message as text. So the native
//! part of a package is two functions, and no policy is written in its language.

mod control;
mod facts;
mod hook;
mod setup;

use std::panic::{AssertUnwindSafe, catch_unwind};

use darf::{Engine, Error, Reply};
pub use facts::Oracle;

/// The stack that a decision is given. The deepest call that darf follows needs less than half.
pub const STACK_BYTES: usize = 12 << 20;

/// An engine that takes and gives JSON.
#[derive(Debug)]
pub struct Bridge {
    engine: Engine,
    has_oracle: bool,
}

impl Bridge {
    /// An engine with these options. The oracle is asked for facts if they name an `agent_home`.
    pub fn new(options: &str, oracle: Oracle) -> Result<Self, Error> {
        let setup = setup::read(options)?;
        let has_oracle = setup.agent_home.is_some();
        Ok(Self { engine: setup.engine(oracle), has_oracle })
    }

    /// Whether an answer may wait for the embedder's facts, a model or a review server.
    pub fn may_wait(&self) -> bool {
        let config = self.engine.config();
        self.has_oracle || config.model.is_some() || config.server.is_some()
    }

    /// Answers a message on the channel `event`, `control` or `claude`. It never panics, and a
    /// failure is a deny with an `error`.
    pub fn answer(&self, channel: &str, message: &str) -> String {
        let attempt = || match channel {
            "event" => to_json(&self.engine.handle_json(message.as_bytes())),
            "control" => to_json(&control::answer(&self.engine, message)?),
            "claude" => hook::answer(&self.engine, message),
            _ => Err(Error::Event(format!("there is no channel `{channel}`"))),
        };
        // An overflow would end the host's process, and its threads may have small stacks.
        let attempt = || stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, attempt);
        let cause = match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(answer)) => return answer,
            Ok(Err(error)) => error.to_string(),
            Err(_) => Error::Panic.to_string(),
        };
        serde_json::json!(Reply::failure(cause)).to_string()
    }
}

fn to_json(value: &impl serde::Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|cause| Error::Event(cause.to_string()))
}
