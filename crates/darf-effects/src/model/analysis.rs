//! All that one call may do.

use serde::{Deserialize, Serialize};

use super::{Command, CommandId, Effect, Kind, Site, Span, Unknown};

/// The commands and effects of a call, in the order in which they would happen. Every branch is
/// taken to run. A parent comes before its children.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analysis {
    /// Every command that may run. A tool other than a shell has one without words.
    pub commands: Vec<Command>,
    /// What they do.
    pub effects: Vec<Effect>,
}

impl Analysis {
    /// The command with this id.
    pub fn command(&self, id: CommandId) -> Option<&Command> {
        self.commands.get(id)
    }

    /// The command with this id, then its parent, and so on up to one that the call spells out.
    pub fn lineage(&self, id: CommandId) -> impl Iterator<Item = (CommandId, &Command)> {
        let entry = |id| Some((id, self.command(id)?));
        std::iter::successors(entry(id), move |(_, command)| entry(command.parent?))
    }

    /// The part of the call that leads to this command.
    pub fn span(&self, id: CommandId) -> Span {
        self.command(id).map(|command| command.span).unwrap_or_default()
    }

    /// Whether the effect happens on this machine.
    pub fn is_local(&self, effect: &Effect) -> bool {
        self.command(effect.command).is_none_or(|command| command.site == Site::Local)
    }

    /// The parts that could not be worked out.
    pub fn unknowns(&self) -> impl Iterator<Item = (CommandId, &Unknown)> {
        self.effects.iter().filter_map(|effect| match &effect.kind {
            Kind::Unknown(unknown) => Some((effect.command, unknown)),
            _ => None,
        })
    }
}
