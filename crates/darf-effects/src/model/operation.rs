//! Actions on things other than files.

use serde::{Deserialize, Serialize};

use super::{Noun, Text, Verb};

/// An action on a process, a service, an account or a database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    /// What is done.
    pub verb: Verb,
    /// To what kind of thing.
    pub noun: Noun,
    /// Which ones: names, ids, tables, bucket URLs. For a disarmed guard, the flag that does it.
    pub names: Vec<Text>,
    /// Where: host, connection URL, context, namespace, profile, stage, repository. Empty means
    /// the tool's default.
    pub places: Vec<Text>,
    /// It reaches all of them, or all that a selector, wildcard or recursion finds.
    pub sweeping: bool,
    /// What is sent: titles, bodies, values, and files as unknown text with that file as origin.
    pub payload: Vec<Text>,
}

impl Operation {
    /// An operation with no names, places or payload.
    pub fn new(verb: Verb, noun: Noun) -> Self {
        Self { verb, noun, names: vec![], places: vec![], sweeping: false, payload: vec![] }
    }

    /// The same operation on one more name.
    pub fn named(mut self, name: impl Into<Text>) -> Self {
        self.names.push(name.into());
        self
    }
}
