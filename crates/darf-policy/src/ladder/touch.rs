//! The effects that concern this machine's files, in the few kinds that the policy tells apart.

use darf_effects::{Analysis, CommandId, Discarded, Effect, Git, Kind, Location, Origin};
use darf_effects::{Reading, Writing};

/// What is done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Act<'a> {
    Read(&'a Reading),
    /// Its contents are used but not shown: it is run, staged or linked to.
    Use,
    Write,
    /// It becomes a link to this path.
    Link(&'a Location),
    /// Files under it are written, with what comes from this place if there is just one.
    Fill(Option<&'a Location>),
    /// It and all that is under it get another mode or owner.
    Restamp,
    /// git takes back the uncommitted work of these kinds, at it and under it.
    Revert(&'a [Discarded]),
    Remove {
        recursive: bool,
        moved: bool,
    },
}

/// One thing that a call does to a path.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch<'a> {
    pub command: CommandId,
    pub path: &'a Location,
    pub act: Act<'a>,
}

impl Touch<'_> {
    pub fn changes(&self) -> bool {
        !matches!(self.act, Act::Read(_) | Act::Use)
    }

    pub fn verb(&self) -> &'static str {
        match self.act {
            Act::Read(_) | Act::Use => "reads",
            Act::Write | Act::Link(_) | Act::Fill(_) | Act::Restamp | Act::Revert(_) => "writes",
            Act::Remove { moved: true, .. } => "moves",
            Act::Remove { moved: false, .. } => "removes",
        }
    }
}

/// Every touch of a local file. A look at whether a path exists is none.
pub(super) fn all(analysis: &Analysis) -> Vec<Touch<'_>> {
    analysis.effects.iter().filter(|effect| analysis.is_local(effect)).flat_map(of).collect()
}

/// The touches of one effect.
pub(super) fn of(effect: &Effect) -> Vec<Touch<'_>> {
    let touch = |path, act| Touch { command: effect.command, path, act };
    match &effect.kind {
        Kind::Read { how: Reading::Presence, .. } => Vec::new(),
        Kind::Read { path, .. } if is_generated(path) => Vec::new(),
        Kind::Read { path, how } => vec![touch(path, Act::Read(how))],
        Kind::Execute { path } => vec![touch(path, Act::Use)],
        Kind::Write { path, how: Writing::Fill, content } => {
            let origins = &content.added.origins;
            vec![touch(path, Act::Fill(first_file(origins).filter(|_| origins.len() == 1)))]
        }
        Kind::Write { path, how: Writing::TreeAttributes, .. } => vec![touch(path, Act::Restamp)],
        Kind::Write { path, how: Writing::Link, content }
            if let Some(target) = first_file(&content.added.origins) =>
        {
            vec![touch(target, Act::Use), touch(path, Act::Link(target))]
        }
        Kind::Write { path, .. } => vec![touch(path, Act::Write)],
        Kind::Delete { path, recursive, moved_to } => {
            let moved = moved_to.is_some();
            let removal = touch(path, Act::Remove { recursive: *recursive || moved, moved });
            [removal].into_iter().chain(moved_to.iter().map(|to| touch(to, Act::Write))).collect()
        }
        Kind::Git { action, .. } => match action {
            Git::Stage { paths, .. } => paths.iter().map(|path| touch(path, Act::Use)).collect(),
            Git::Discard { paths, what } | Git::Stash { paths, what } => {
                paths.iter().map(|path| touch(path, Act::Revert(what))).collect()
            }
            Git::Clone { into: path, .. } | Git::AddWorktree { path } => {
                vec![touch(path, Act::Write)]
            }
            _ => Vec::new(),
        },
        Kind::Evaluate { .. }
        | Kind::Develop(_)
        | Kind::Network(_)
        | Kind::Operate(_)
        | Kind::Print(_)
        | Kind::Delegate { .. }
        | Kind::Consult
        | Kind::Unknown(_) => Vec::new(),
    }
}

/// The first file that data comes from, which for a link is its target.
fn first_file(origins: &[Origin]) -> Option<&Location> {
    origins.iter().find_map(|origin| match origin {
        Origin::File(target) => Some(target),
        _ => None,
    })
}

/// Whether `path` is a device that makes its data up.
fn is_generated(path: &Location) -> bool {
    matches!(path.path.as_str(), "/dev/zero" | "/dev/random" | "/dev/urandom")
}
