//! What a model is told of the session so far.

use darf_effects::{Analysis, Call, Kind, secrets};
use serde::{Deserialize, Serialize};

use super::{Mask, abridge};
use crate::conversation::Speaker;

const MESSAGE_BYTES: usize = 1500;
const CALL_BYTES: usize = 240;

/// The room for all messages, and for all calls.
const MESSAGES_BYTES: usize = 5000;
const CALLS_BYTES: usize = 2500;

/// What JSON adds to each entry.
const ENTRY_BYTES: usize = 14;

/// The person's messages and the calls other than plain reads, masked, oldest first. When it is
/// full the oldest go, except for the first message, which usually holds the task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History(Vec<Entry>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Person(String),
    Job(String),
    Call(String),
}

impl Entry {
    fn is_call(&self) -> bool {
        matches!(self, Self::Call(_))
    }

    fn bytes(&self) -> usize {
        let (Self::Person(text) | Self::Job(text) | Self::Call(text)) = self;
        text.len() + ENTRY_BYTES
    }
}

impl History {
    /// Adds a message. A doubtful one is shown as a job's prompt, which approves nothing.
    pub fn add_message(&mut self, text: &str, speaker: Speaker) {
        let text = abridge(&secrets::mask(text), MESSAGE_BYTES);
        let entry = match speaker {
            Speaker::Person => Entry::Person(text),
            Speaker::Doubtful => Entry::Job(text),
        };
        self.add(entry, MESSAGES_BYTES);
    }

    /// Whether a call is worth telling of. One that only reads, or only talks to the person, is not.
    pub fn concerns(analysis: &Analysis) -> bool {
        let only_looks =
            |kind: &Kind| matches!(kind, Kind::Read { .. } | Kind::Print(_) | Kind::Consult);
        !analysis.effects.iter().all(|effect| only_looks(&effect.kind))
    }

    /// Adds a call. Of an edit only the path is kept.
    pub fn add_call(&mut self, call: &Call, analysis: &Analysis) {
        let call = Mask::new(call, analysis, "***").call(call);
        let gist = call.field("command").or_else(|| call.field("file_path"));
        let gist = gist.map_or_else(|| call.input.to_string(), str::to_owned);
        self.add(Entry::Call(abridge(&format!("{}: {gist}", call.tool), CALL_BYTES)), CALLS_BYTES);
    }

    fn add(&mut self, entry: Entry, room: usize) {
        let is_call = entry.is_call();
        self.0.push(entry);
        let is_alike = |entry: &&Entry| entry.is_call() == is_call;
        while self.0.iter().filter(is_alike).map(Entry::bytes).sum::<usize>() > room {
            let mut alike = self.0.iter().enumerate().filter(|(_, entry)| is_alike(entry));
            let Some((oldest, _)) = alike.nth(usize::from(!is_call)) else { return };
            self.0.remove(oldest);
        }
    }
}
