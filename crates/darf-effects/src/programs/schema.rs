//! The description of a program, as `docs/describing-programs.md` defines it.
//!
//! The build script shares this module. Everything borrows its text, so decoding a program copies
//! nothing, and `does` and `operands` are parsed only for the one entry that a call matches.

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde::{Deserialize, Serialize};

use crate::{Noun, Verb};

#[derive(Default, Serialize, Deserialize)]
pub struct Program<'t> {
    pub name: &'t str,
    pub about: &'t str,
    pub also: &'t str,
    /// The name of its file, without the extension.
    pub family: &'t str,
    pub whole_words: bool,
    pub abbreviates: bool,
    pub place_variables: &'t str,
    #[serde(borrow)]
    pub options: Vec<Flag<'t>>,
    /// General entries first. The program's own `does` is an entry with an empty pattern.
    #[serde(borrow)]
    pub entries: Vec<Entry<'t>>,
}

/// One option in all its spellings.
#[derive(Serialize, Deserialize)]
pub struct Flag<'t> {
    pub spellings: &'t str,
    pub roles: &'t str,
}

/// What the calls that match a pattern do.
#[derive(Default, Serialize, Deserialize)]
pub struct Entry<'t> {
    pub pattern: &'t str,
    pub does: &'t str,
    pub operands: Option<&'t str>,
    #[serde(borrow)]
    pub options: Vec<Flag<'t>>,
}

/// One part of `does`.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deed {
    Build,
    Test,
    Check,
    Format,
    Run,
    Clean,
    Install,
    #[serde(rename = "install global")]
    InstallGlobal,
    Decode,
    Quiet,
    Number,
    Location,
    Filter,
    Unpack,
    ShellInput,
    Records,
    Environment,
    Unknown,
    #[serde(skip)]
    Operate {
        verb: Verb,
        noun: Noun,
        all: bool,
    },
}

/// What an operand or an option means.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Text,
    Probe,
    List,
    Read,
    ReadTree,
    Use,
    Write,
    Append,
    Edit,
    Make,
    Fill,
    Attributes,
    Remove,
    RemoveTree,
    Execute,
    Folder,
    Fetch,
    Send,
    Name,
    Place,
    Selector,
    Payload,
    Upload,
    Source,
    Destination,
    Package,
    Registry,
    Task,
    OwnTask,
    Command,
    Tool,
    RemoteCommand,
    Shell,
    RemoteShell,
    Sql,
    SqlFile,
    DryRun,
    All,
    Global,
    InPlace,
    Disarm,
    IsPlace,
    Unknown,
}

/// One word of `operands`.
#[derive(Clone, Copy)]
pub struct Slot<'t> {
    pub role: Role,
    pub repeats: bool,
    pub default: Option<&'t str>,
}

fn named<T: DeserializeOwned>(kind: &str, word: &str) -> Result<T, String> {
    T::deserialize(word.into_deserializer())
        .map_err(|_: value::Error| format!("`{word}` is not {kind}"))
}

impl<'t> Program<'t> {
    pub fn names(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        std::iter::once(self.name).chain(self.also.split_ascii_whitespace())
    }
}

impl Flag<'_> {
    pub fn roles(&self) -> Result<Vec<Role>, String> {
        self.roles.split_ascii_whitespace().map(|word| named("a role", word)).collect()
    }
}

impl<'t> Entry<'t> {
    pub fn deeds(&self) -> Result<Vec<Deed>, String> {
        self.does.split(';').map(str::trim).filter(|deed| !deed.is_empty()).map(deed).collect()
    }

    pub fn slots(&self) -> Result<Vec<Slot<'t>>, String> {
        self.operands.unwrap_or_default().split_ascii_whitespace().map(slot).collect()
    }
}

fn deed(text: &str) -> Result<Deed, String> {
    named("something that a command does", text).or_else(|cause| {
        let (verb, rest) = text.split_once(' ').ok_or(cause)?;
        let noun = rest.strip_prefix("all ");
        Ok(Deed::Operate {
            verb: named("a verb", verb)?,
            noun: named("a noun", noun.unwrap_or(rest))?,
            all: noun.is_some(),
        })
    })
}

fn slot(word: &str) -> Result<Slot<'_>, String> {
    let (role, default) = word.split_once('=').map_or((word, None), |(r, d)| (r, Some(d)));
    let repeated = role.strip_suffix("...");
    Ok(Slot {
        role: named("a role", repeated.unwrap_or(role))?,
        repeats: repeated.is_some(),
        default,
    })
}

impl Role {
    /// Whether the word is followed by arguments of its own.
    pub fn takes_the_rest(self) -> bool {
        matches!(
            self,
            Self::Task | Self::OwnTask | Self::Command | Self::Tool | Self::RemoteCommand
        )
    }
}
