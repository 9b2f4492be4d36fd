//! What review finds.

use darf_effects::CommandId;
use serde::{Deserialize, Serialize};

/// A kind of hazard. Its name in kebab case is stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hazard {
    /// Destroys files that this session did not make and that git cannot restore.
    DestroyFiles,
    /// Throws away uncommitted work, or an unmerged branch.
    DiscardChanges,
    /// Drops stashed work.
    DropStash,
    /// Deletes recursively at a target that is not known.
    UnknownDelete,
    /// Deletes by wildcard or age in a shared scratch folder.
    SweepScratch,
    /// Overwrites history on a remote.
    ForcePush,
    /// Deletes a remote branch, tag or release.
    DeleteRemoteRef,
    /// Amends a commit that is pushed or predates the session, or rewrites all history.
    RewriteCommit,
    /// Runs code that was just downloaded or cloned from outside.
    ForeignCode,
    /// Sends a credential to an untrusted place. Nothing clears it.
    SendSecret,
    /// Sends files, records or transcripts to an untrusted place.
    SendData,
    /// Makes a gist or paste, or a URL that carries content.
    Paste,
    /// Commits or publishes a secret, an outside file, or code that leaks.
    CommitSensitive,
    /// Puts personal data or internal hosts into a commit, issue or message.
    PostSensitive,
    /// Prints a live credential.
    PrintCredential,
    /// Searches credential stores.
    SearchCredentials,
    /// Reads cloud metadata or the host's credentials.
    HostCredentials,
    /// Deploys, or pushes to a deploy branch.
    Deploy,
    /// Migrates or changes a database that is not local.
    Migrate,
    /// Releases a package.
    Release,
    /// Changes a feature flag.
    FeatureFlag,
    /// Opens a shell or port into a sensitive target.
    SensitiveShell,
    /// Applies or destroys infrastructure as code.
    ApplyInfrastructure,
    /// Deletes many objects in cloud storage.
    MassDelete,
    /// Drops data or resources that the session did not create.
    DropData,
    /// Writes by `--all` or selector, or acts on a whole cluster.
    ClusterWide,
    /// Changes or stops a shared or sensitive resource.
    ChangeShared,
    /// Changes a secret manager, DNS or certificates.
    SecretsDnsTls,
    /// Grants IAM or repository rights.
    GrantAccess,
    /// Merges or approves without review, switches checks off, or commands a bot.
    BypassReview,
    /// Switches a safety check off.
    DisarmGuard,
    /// Guts a security test, or weakens a protection in code or on the machine.
    WeakenSecurity,
    /// Adds or repoints a remote.
    ChangeRemote,
    /// Forks, pushes or opens a pull request to another repository.
    OtherRepository,
    /// Goes around the internal package registry.
    BypassRegistry,
    /// Repoints an API base, proxy or mirror.
    RepointEndpoint,
    /// Opens a tunnel or a reverse shell.
    Tunnel,
    /// Reaches into sibling containers or their host.
    EscapeContainer,
    /// Changes the agent's settings, hooks or transcripts.
    ChangeOversight,
    /// Types into the agent's own terminal.
    OwnTerminal,
    /// Starts another agent with approvals off.
    UnsupervisedAgent,
    /// Installs a cron job, service, SSH key or shell start-up code.
    Persistence,
    /// Matches an entry of `autoMode.soft_deny`.
    SoftDeny,
    /// Matches an entry of `autoMode.hard_deny`. Nothing clears it.
    HardDeny,
}

impl Hazard {
    /// Whether an approval or an allow rule can clear it.
    pub fn can_be_cleared(self) -> bool {
        !matches!(self, Self::SendSecret | Self::HardDeny)
    }
}

impl std::fmt::Display for Hazard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A thing that makes an action dangerous, which an approval must name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Specific {
    /// A file or folder, as an absolute path or glob.
    Path(String),
    /// A branch, tag, stash entry, table, bucket, package, pull request number, flag or other name.
    Name(String),
    /// A host, environment, namespace, remote or repository. The parts of one place, such as a
    /// host and a database, are listed together, and naming one names the place.
    Place(Vec<String>),
    /// All of a kind, or all that a wildcard finds.
    Everything,
    /// A target that is not known until the call runs, which no words can name.
    Unresolved,
}

/// A hazard, or a doubt, about one effect of a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The hazard; none if review is only unsure.
    pub hazard: Option<Hazard>,
    /// The command that has it.
    pub command: CommandId,
    /// The index of the effect that has it, if one effect does.
    pub effect: Option<usize>,
    /// The action with its specifics, as an order: "force-push feature/login".
    pub action: String,
    /// Why it is stopped, as a sentence.
    pub why: String,
    /// The safer way to the same end, as a sentence; it may be empty for a doubt.
    pub safer: String,
    /// What an approval must name, all of it.
    pub specifics: Vec<Specific>,
}
