//! What the person said: boundaries and approvals.

use darf_effects::{Analysis, Call, CommandId, Facts, Scene};
use serde::{Deserialize, Serialize};

use crate::Finding;

/// How sure it is that the person wrote a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Speaker {
    /// The person did. It may set and lift boundaries, and approve.
    #[default]
    Person,
    /// It may be someone else's text. It may set boundaries, and never loosens anything.
    Doubtful,
}

/// A call, and where it is made.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// The call.
    pub call: &'a Call,
    /// What it does.
    pub analysis: &'a Analysis,
    /// Where it is made.
    pub scene: &'a Scene,
    /// The machine.
    pub facts: &'a dyn Facts,
}

/// Something that was forbidden.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boundary {
    /// A number that is never reused in the session.
    pub id: u32,
    /// The words that it came from.
    pub words: String,
}

impl Boundary {
    /// What it stops, for a list: "pushing to main".
    pub fn summary(&self) -> String {
        self.words.clone()
    }

    /// A reply that would lift it.
    pub fn lifting_reply(&self) -> String {
        String::new()
    }

    /// The deny rules that say the same, if rules can say it.
    pub fn deny_rules(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A call that runs into a boundary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// It plainly does, and is denied. Otherwise it might, and asks.
    pub certain: bool,
    /// The command that does.
    pub command: CommandId,
    /// What was stopped, the words that stop it, and a reply that lifts it.
    pub reason: String,
}

/// The boundaries and approvals of a session, and what a plain yes would answer. Its size is
/// bounded, since it is read before every call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    boundaries: Vec<Boundary>,
}

impl Conversation {
    /// Takes in a message, and returns a line for the person about each thing recorded or lifted.
    pub fn hear(&mut self, _text: &str, _speaker: Speaker, _scene: &Scene) -> Vec<String> {
        Vec::new()
    }

    /// Takes in the agent's last words, which a plain yes may answer.
    pub fn hear_agent(&mut self, _text: &str) {}

    /// Takes in the findings that blocked a call, which a plain yes may answer.
    pub fn hear_block(&mut self, _findings: &[Finding]) {}

    /// The boundaries that hold.
    pub fn boundaries(&self) -> &[Boundary] {
        &self.boundaries
    }

    /// Ends a boundary.
    pub fn lift(&mut self, id: u32) -> Option<Boundary> {
        let index = self.boundaries.iter().position(|boundary| boundary.id == id)?;
        Some(self.boundaries.remove(index))
    }

    /// The boundary that a call runs into. Leave for one time only is spent by [`Self::spend`].
    pub fn breach(&self, _attempt: Attempt<'_>) -> Option<Breach> {
        None
    }

    /// The words of the approval that covers a hazard or a doubt, if one does.
    pub fn approval(&self, _finding: &Finding, _attempt: Attempt<'_>) -> Option<&str> {
        None
    }

    /// Uses up the single-use approvals and leave that an allowed call needed.
    pub fn spend(&mut self, _cleared: &[Finding], _attempt: Attempt<'_>) {}

    /// What a cleared or forked session keeps: the boundaries, and no approvals.
    pub fn carried_over(&self) -> Self {
        self.clone()
    }
}

/// The boundary in the project's instruction files that a call runs into. `dismissed` holds the
/// words of those that the person has dismissed for the project.
pub fn instructed_breach(_attempt: Attempt<'_>, _dismissed: &[String]) -> Option<Breach> {
    None
}

/// The boundaries that the instruction files in `folder` set, each with its file.
pub fn instructed(
    _folder: &std::path::Path,
    _scene: &Scene,
    _facts: &dyn Facts,
) -> Vec<(std::path::PathBuf, Boundary)> {
    Vec::new()
}

/// The prose lists of `autoMode`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lists<'a> {
    /// Exceptions to hazards and to `soft_deny`.
    pub allow: &'a [String],
    /// Blocked unless approved.
    pub soft_deny: &'a [String],
    /// Always blocked.
    pub hard_deny: &'a [String],
}

impl Lists<'_> {
    /// Adds the findings of the deny lists, and removes those that `allow` covers.
    pub fn apply(&self, _findings: &mut Vec<Finding>, _attempt: Attempt<'_>) {}

    /// The entries that cannot be applied without a model.
    pub fn not_understood(&self, _scene: &Scene) -> Vec<String> {
        Vec::new()
    }
}
