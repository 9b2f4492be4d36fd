//! What a session remembers of its own earlier calls.

use serde::{Deserialize, Serialize};

/// One thing that an earlier call left behind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// What it is about, such as a file or a branch.
    pub key: String,
    /// What is known of it. It never holds a credential.
    pub value: serde_json::Value,
}

/// The notes of the calls that ran. A lookup costs the same however long the session is.
pub trait Memory {
    /// The latest value noted under `key`.
    fn recall(&self, key: &str) -> Option<serde_json::Value>;
}

impl Memory for Vec<Note> {
    fn recall(&self, key: &str) -> Option<serde_json::Value> {
        self.iter().rev().find(|note| note.key == key).map(|note| note.value.clone())
    }
}
