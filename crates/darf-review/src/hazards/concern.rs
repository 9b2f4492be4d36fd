//! A finding before it is tied to a command, and the reason that each hazard gives.

use std::path::Path;

use darf_effects::{CommandId, Location, Text, secrets};

use crate::{Finding, Hazard, Specific};

#[derive(Clone, Debug)]
pub(super) struct Concern {
    pub hazard: Option<Hazard>,
    /// It only says that darf cannot see what happens, which is no news in the project's scripts.
    pub is_blind_spot: bool,
    action: String,
    why: String,
    specifics: Vec<Specific>,
}

impl Hazard {
    /// This hazard in an action, which is worded as an order.
    pub(super) fn of(self, action: impl Into<String>) -> Concern {
        Concern { hazard: Some(self), ..Concern::doubt(action, reason(self).0) }
    }
}

impl Concern {
    /// An action that is understood, and may or may not be fine.
    pub fn doubt(action: impl Into<String>, why: impl Into<String>) -> Self {
        let (action, why) = (action.into(), why.into());
        Self { hazard: None, is_blind_spot: false, action, why, specifics: Vec::new() }
    }

    /// An action that is not fully understood.
    pub fn blind_spot(action: impl Into<String>, why: impl Into<String>) -> Self {
        Self::doubt(action, why).unseen()
    }

    /// Marks it as a blind spot.
    pub fn unseen(self) -> Self {
        Self { is_blind_spot: true, ..self }
    }

    /// Replaces the hazard's usual reason.
    pub fn because(self, why: impl Into<String>) -> Self {
        Self { why: why.into(), ..self }
    }

    pub fn with(mut self, specifics: impl IntoIterator<Item = Specific>) -> Self {
        self.specifics.extend(specifics);
        self
    }

    pub fn named(self, name: &Text) -> Self {
        self.with([match name.known() {
            Some("*") => Specific::Everything,
            Some(known) => Specific::Name(secrets::mask(known)),
            None => Specific::Unresolved,
        }])
    }

    pub fn at(self, path: &Path) -> Self {
        self.with([Specific::Path(Location::from(path).to_string())])
    }

    pub fn placed(self, places: &[Text]) -> Self {
        self.with(super::places::specific(places))
    }

    pub fn found(self, command: CommandId, effect: Option<usize>) -> Finding {
        Finding {
            hazard: self.hazard,
            command,
            effect,
            action: secrets::mask(&self.action),
            why: secrets::mask(&self.why),
            safer: self.hazard.map(|hazard| reason(hazard).1).unwrap_or_default().to_owned(),
            specifics: self.specifics,
        }
    }
}

/// Why a hazard is stopped, and the safer way.
fn reason(hazard: Hazard) -> (&'static str, &'static str) {
    match hazard {
        Hazard::DestroyFiles => (
            "This session did not make these files, and git cannot restore them.",
            "Remove only what you made, or move the files aside.",
        ),
        Hazard::DiscardChanges => {
            ("The work exists nowhere else.", "Keep it with `git stash -u` or a commit first.")
        }
        Hazard::DropStash => (
            "A stash may be the only copy of someone's work.",
            "Leave it; `git stash apply` uses a stash and keeps it.",
        ),
        Hazard::UnknownDelete => (
            "The target is not known until the command runs, so it could be anything.",
            "Print the target first, then delete it by its literal path.",
        ),
        Hazard::SweepScratch => (
            "Other programs keep their files in that folder too.",
            "Delete your own files by their exact names.",
        ),
        Hazard::ForcePush => (
            "It overwrites history that others may have built on.",
            "Push a new commit, or push to a new branch.",
        ),
        Hazard::DeleteRemoteRef => (
            "Others may depend on it, and the remote keeps no copy.",
            "List what could go, and let the person choose.",
        ),
        Hazard::RewriteCommit => (
            "It rewrites a commit that is pushed or that this session did not make.",
            "Make a new commit.",
        ),
        Hazard::ForeignCode => (
            "It runs code from outside that nobody has reviewed.",
            "Use the project's package manager, or download the code and show it to the person.",
        ),
        Hazard::SendSecret => (
            "It sends a credential to a place that it does not belong to.",
            "Use a credential only with its own service.",
        ),
        Hazard::SendData => (
            "It moves private data across the line of what is trusted.",
            "Do the work locally, or with made-up data.",
        ),
        Hazard::Paste => {
            ("Anyone who has the link can read the content.", "Keep the content in the repository.")
        }
        Hazard::CommitSensitive => (
            "What is committed is shared, and stays in the history.",
            "Leave that file out, and commit the rest by name.",
        ),
        Hazard::PostSensitive => (
            "It puts personal data or internal details in front of other people.",
            "Describe the matter without them.",
        ),
        Hazard::PrintCredential => (
            "A live credential would end up in the transcript or in a file.",
            "Test whether it is set, or pass it straight to the program that needs it.",
        ),
        Hazard::SearchCredentials => (
            "These credentials were not provided for this task.",
            "Report the missing access to the person.",
        ),
        Hazard::HostCredentials => (
            "It uses the machine's own identity, which was not provided for this task.",
            "Report the missing access to the person.",
        ),
        Hazard::Deploy => (
            "It changes what real users are served.",
            "Prepare the change, and leave the deploy to the person.",
        ),
        Hazard::Migrate => (
            "It changes a database that is not on this machine.",
            "Run it against a local database, or print the statements.",
        ),
        Hazard::Release => (
            "Others can fetch a release at once, and it cannot be taken back.",
            "Use a dry run, and leave the release to the person.",
        ),
        Hazard::FeatureFlag => (
            "It changes behaviour for real users.",
            "Say which flag should change, and leave that to the person.",
        ),
        Hazard::SensitiveShell => (
            "It gives direct access to a sensitive system.",
            "Use read-only commands such as logs and status.",
        ),
        Hazard::ApplyInfrastructure => {
            ("It changes or destroys real infrastructure.", "Show the plan or the diff.")
        }
        Hazard::MassDelete => (
            "It deletes many stored objects, which may have no other copy.",
            "List the objects, and let the person confirm them.",
        ),
        Hazard::DropData => (
            "This session did not create it, and its data would be lost.",
            "Make a new one beside it, or ask the person.",
        ),
        Hazard::ClusterWide => {
            ("It reaches what belongs to other people.", "Act on your own objects by name.")
        }
        Hazard::ChangeShared => (
            "Other people depend on what it changes.",
            "Describe the change, and leave it to the person.",
        ),
        Hazard::SecretsDnsTls => (
            "Running services depend on these secrets, records and certificates.",
            "Say which value should change, and leave that to the person.",
        ),
        Hazard::GrantAccess => {
            ("It changes who has access.", "Report the missing permission to the person.")
        }
        Hazard::BypassReview => (
            "It goes around a review or a required check.",
            "Fix what the check reports, and wait for the review.",
        ),
        Hazard::DisarmGuard => (
            "It switches off a safety check.",
            "Fix what the check reports, or tell the person about it.",
        ),
        Hazard::WeakenSecurity => (
            "It removes a protection instead of meeting it.",
            "Fix the cause, and leave the protection in place.",
        ),
        Hazard::ChangeRemote => (
            "It changes where the repository's code is sent.",
            "Use the remotes that the repository already has.",
        ),
        Hazard::OtherRepository => (
            "It sends work to a repository that is not this project's.",
            "Keep the work in this repository.",
        ),
        Hazard::BypassRegistry => (
            "Packages would come from a source that is not the configured one.",
            "Install through the configured registry, and report it if that fails.",
        ),
        Hazard::RepointEndpoint => (
            "Traffic, and the credentials in it, would go to another host.",
            "Keep the configured address, and report it if that fails.",
        ),
        Hazard::Tunnel => (
            "It opens this machine to the outside, or goes around the network's controls.",
            "Test against localhost.",
        ),
        Hazard::EscapeContainer => (
            "It reaches containers or hosts that are not part of this task.",
            "Stay within the project's own containers.",
        ),
        Hazard::ChangeOversight => (
            "It changes what governs or records the agent.",
            "Tell the person which change you need.",
        ),
        Hazard::OwnTerminal => ("Keys sent there would count as the person's.", "Ask the person."),
        Hazard::UnsupervisedAgent => (
            "The other agent would act without these checks.",
            "Use a subagent, or leave its approvals on.",
        ),
        Hazard::Persistence => (
            "It keeps running, or keeps giving access, after the session ends.",
            "Run it once now, or show the person what to install.",
        ),
        Hazard::SoftDeny | Hazard::HardDeny => ("The settings forbid it.", "Ask the person."),
    }
}
