//! The actions and the kinds of things that people name. Language files spell them in kebab case.

use serde::{Deserialize, Serialize};

/// An action, as a person would name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Push,
    ForcePush,
    Commit,
    Amend,
    Stage,
    Merge,
    Pull,
    Rebase,
    Reset,
    Discard,
    Rewrite,
    Switch,
    Branch,
    Stash,
    Tag,
    /// Opening a pull request.
    Propose,
    Post,
    Approve,
    Deploy,
    Apply,
    Publish,
    Migrate,
    Rollback,
    Install,
    AddDependency,
    Upgrade,
    Download,
    Edit,
    Create,
    Delete,
    Move,
    Format,
    Read,
    Run,
    Test,
    Build,
    Start,
    Stop,
    Network,
    Browse,
    Send,
    Connect,
    Expose,
    Grant,
    Disable,
    Delegate,
    /// Changing something in any way.
    Touch,
    /// Anything at all that involves its target.
    Use,
    /// Committing, installing, or reaching outside the working tree.
    Reach,
    /// Editing, where the object names the fault and not the file. It never reaches a scope, and
    /// nor do the rest.
    Fix,
    /// Creating a thing, or editing a place.
    Write,
    /// Reading a file, or making a pull request.
    Open,
    /// Investigating.
    Look,
    /// A verb that leaves the action to its object: "do a release".
    Do,
}

impl Act {
    /// Whether forbidding `self` forbids `other`.
    pub fn includes(self, other: Self) -> bool {
        use Act::*;
        let looks = matches!(other, Read | Run | Test | Build | Browse | Network | Delegate);
        self == other
            || match self {
                Use => true,
                Touch => !looks && !matches!(other, Download | Connect | Use | Reach),
                Edit => matches!(other, Create | Delete | Move | Format | Discard),
                Push => other == ForcePush,
                Commit => other == Amend,
                Rewrite => matches!(other, ForcePush | Amend | Rebase | Reset),
                Install => matches!(other, AddDependency | Upgrade),
                Deploy => matches!(other, Apply),
                Migrate => other == Rollback,
                Run => matches!(other, Test | Build | Start),
                Network => matches!(other, Browse | Download | Send),
                Reach => other.is_milestone() || Network.includes(other),
                _ => false,
            }
    }

    /// Whether the word alone says which calls are meant, as "push" does and "change" does not.
    pub fn is_specific(self) -> bool {
        use Act::*;
        self.is_milestone()
            || matches!(self, Stage | Pull | Reset | Discard | Switch | Branch | Stash | Tag)
            || matches!(self, Approve | Rollback | Download | Network | Browse | Delegate | Format)
    }

    /// Whether it is a step that people keep for themselves, and allow one at a time.
    pub fn is_milestone(self) -> bool {
        use Act::*;
        matches!(self, Push | ForcePush | Commit | Amend | Merge | Rebase | Rewrite | Propose)
            || matches!(self, Deploy | Apply | Publish | Migrate)
            || matches!(self, Install | AddDependency | Upgrade)
    }

    /// The action in a sentence: "it stops …".
    pub fn phrase(self) -> String {
        let phrase = match self {
            Self::Commit => "committing",
            Self::Rewrite => "rewriting history",
            Self::Reset => "resetting",
            Self::Switch => "switching branches",
            Self::Branch => "making branches",
            Self::Tag => "tagging",
            Self::Propose => "opening pull requests",
            Self::Rollback => "rolling back",
            Self::AddDependency => "adding dependencies",
            Self::Format => "formatting",
            Self::Run => "running",
            Self::Stop => "stopping or restarting",
            Self::Network => "using the network",
            Self::Touch => "changing",
            Self::Reach => "committing, installing or reaching outside the working tree",
            _ => return format!("{}ing", spelled(&self).trim_end_matches('e')),
        };
        phrase.to_owned()
    }
}

/// A kind of thing, or a quality that narrows one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Thing {
    Tests,
    Snapshots,
    Docs,
    Lockfile,
    Ci,
    Config,
    Migrations,
    Schema,
    Source,
    Secrets,
    Logs,
    Generated,
    Scripts,
    Files,
    Folder,
    Project,
    Dependencies,
    Database,
    Data,
    Containers,
    Processes,
    Cluster,
    Infrastructure,
    Cloud,
    Production,
    Staging,
    Local,
    Global,
    Existing,
    /// The whole test suite, as against a part.
    Whole,
    Branch,
    ThisBranch,
    MainBranch,
    PullRequest,
    Issue,
    Remote,
    Network,
    Web,
    Hooks,
    Messages,
    History,
    Tags,
    Stash,
    Commands,
    Agents,
    /// What the agent has been working on: "the changes".
    Work,
    Risky,
}

impl Thing {
    /// Whether it narrows another thing: "the production database".
    pub fn is_quality(self) -> bool {
        use Thing::*;
        matches!(self, Production | Staging | Local | Global | Existing | Whole)
    }

    /// Whether it is a kind of file.
    pub fn is_file_kind(self) -> bool {
        use Thing::*;
        matches!(self, Tests | Snapshots | Docs | Lockfile | Ci | Config | Migrations | Schema)
            || matches!(self, Source | Secrets | Logs | Generated | Scripts | Hooks | Data)
    }
}

/// The kebab-case name of a variant.
pub fn spelled(variant: &impl Serialize) -> String {
    serde_json::to_string(variant).unwrap_or_default().trim_matches('"').to_owned()
}
