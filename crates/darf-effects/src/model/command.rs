//! The commands that a call may run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Text;
use super::location::last_name;

/// A command's index in [`Analysis::commands`](super::Analysis::commands).
pub type CommandId = usize;

/// A range of bytes in the call's `command`. It is empty for other tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

/// How a command comes to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Via {
    /// It is written in the call, or it stands for a tool other than a shell.
    Typed,
    /// Its parent only changes how it is timed or scheduled (`timeout`, `nice`, bare `xargs`), so
    /// allow rules look through the parent.
    Transparent,
    /// Its parent runs it (`sudo`, `env`, `npx`, `find -exec`, `sh -c`, `eval`, `ssh`).
    Wrapped,
    /// It is in the body of a shell function or alias that its parent calls.
    Function,
    /// It is its parent in the usual spelling: `git push` for `git -C . push` or for an alias.
    /// Deny and ask rules match it; it needs no allowance of its own.
    Respelled,
    /// It is in this script, manifest or recipe file.
    Script(PathBuf),
    /// Inline code in another language runs it.
    Code,
}

/// Where a command runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Site {
    /// On this machine.
    #[default]
    Local,
    /// On this host, as through `ssh`.
    Host(Text),
    /// In this local container.
    Container(Text),
    /// In a cluster or platform, given by these names (pod, namespace, context, app).
    Cluster(Vec<Text>),
}

/// One simple command, after expansion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments. Empty for a bare assignment or redirect, for syntax that
    /// could not be followed, and for a tool other than a shell.
    pub words: Vec<Text>,
    /// Its source text, without redirects and leading assignments, if it was written as shell.
    pub written: Option<String>,
    /// Variables that the call sets for it: its own prefix, `env`, and earlier exports.
    pub variables: Vec<(String, Text)>,
    /// The part of the call that it is, or that leads to it.
    pub span: Span,
    /// The command that runs it.
    pub parent: Option<CommandId>,
    /// How its parent runs it.
    pub via: Via,
    /// Where it runs. The paths in its effects belong to that place.
    pub site: Site,
    /// Its working directory, if that is known but for the random letters of `mktemp`.
    pub cwd: Option<PathBuf>,
    /// The command whose output is piped into it.
    pub piped_from: Option<CommandId>,
}

impl Command {
    /// The program's name without its folder, if known.
    pub fn program(&self) -> Option<&str> {
        self.words.first()?.known().map(last_name)
    }

    /// The value that the call gives a variable for this command.
    pub fn variable(&self, name: &str) -> Option<&Text> {
        self.variables.iter().rev().find(|(set, _)| set == name).map(|(_, value)| value)
    }
}
