//! What darf needs to know of a host.

use std::path::{Path, PathBuf};

use darf::{Engine, Error, Options, Reply};

use crate::claude_code::ClaudeCode;
use crate::{Check, Installation, Payload};

/// Every host that darf can stand in front of.
pub const HOSTS: [&dyn Host; 1] = [&ClaudeCode];

/// The host with this name.
pub fn find(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

/// What a host's transcript says of a session that darf has not seen.
#[derive(Debug, Default)]
pub struct History {
    /// What arrived as the person's messages, in order.
    pub messages: Vec<(String, darf::Speaker)>,
    /// The session that this one was forked from.
    pub forked_from: Option<String>,
}

/// A coding agent's hook protocol and configuration.
pub trait Host: Sync {
    /// Its name on darf's command line.
    fn name(&self) -> &'static str;

    /// Translates one hook payload.
    fn read(&self, json: &[u8]) -> Result<Payload, Error>;

    /// Words the reply to a payload. Without a payload, it is worded as the answer to a call.
    fn write(&self, payload: Option<&Payload>, reply: &Reply) -> String;

    /// Reads the transcript of the session called `session`, as far as it makes sense.
    fn history(&self, transcript: &Path, session: &str) -> History;

    /// The file that holds the hooks, for this person or for the whole machine.
    fn hook_file(&self, options: &Options, managed: bool) -> PathBuf;

    /// Wires darf into `file`, and returns whether that changed anything.
    fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error>;

    /// Takes darf out of `file`, and returns whether that changed anything.
    fn uninstall(&self, file: &Path) -> Result<bool, Error>;

    /// Finds out whether the hook is live in `project`.
    fn examine(&self, engine: &Engine, project: &Path) -> Vec<Check>;
}
