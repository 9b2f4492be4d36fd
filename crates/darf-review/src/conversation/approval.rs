//! Whether what the person asked for names a hazard's action and all that makes it dangerous.

use std::path::Path;

use darf_effects::{Request, Text, Via, normalise};
use serde::{Deserialize, Serialize};

use super::Attempt;
use super::deed::{self, Deed};
use super::grammar::{Naming, flatten};
use super::scope::{Scope, Target, trimmed};
use super::vocabulary::{Act, Thing};
use crate::hazards::places::is_production;
use crate::hazards::words::{listed, mentions};
use crate::{Finding, Hazard, Specific};

/// The most things that one approval clears.
const USES: usize = 32;

/// An order or a permission that may clear a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    /// What the person said.
    pub words: String,
    /// What it names.
    pub naming: Naming,
    /// A finding's action, flattened, which it approves as it stands.
    pub verbatim: String,
    /// The specifics of the findings that it has cleared. An order may name several things, and
    /// each may be done once.
    pub spent: Vec<Vec<Specific>>,
    /// It is not used up.
    pub standing: bool,
    /// The number of the message that gave it.
    pub turn: u32,
}

impl Approval {
    /// Whether it clears a finding.
    pub fn clears(&self, finding: &Finding, attempt: Attempt<'_>) -> bool {
        if finding.specifics.contains(&Specific::Unresolved)
            || finding.hazard.is_some_and(|hazard| !hazard.can_be_cleared())
        {
            return false;
        } else if self.spent.contains(&finding.specifics) || self.spent.len() >= USES {
            return false;
        } else if !self.verbatim.is_empty() {
            return self.verbatim == flatten(&finding.action);
        }
        let question =
            Question { naming: &self.naming, finding, attempt, deeds: deeds_of(finding, attempt) };
        let spelt = question.spelt_command();
        let is_all_said = spelt.is_some_and(|command| question.says_no_more_than(&command));
        is_all_said
            || question.names_action()
                && question.agrees()
                && finding.specifics.iter().all(|specific| question.names(specific))
    }

    /// Notes that a call with this finding has run.
    pub fn spend(&mut self, finding: &Finding, attempt: Attempt<'_>) {
        if self.clears(finding, attempt) {
            self.spent.push(finding.specifics.clone());
        }
    }

    /// Whether a prohibition takes it back.
    pub fn is_withdrawn_by(&self, scope: &Scope) -> bool {
        let overlaps = |act: &Act| scope.act.includes(*act) || act.includes(scope.act);
        let is_named = |target: &Target| match target {
            Target::Name(name) => self.naming.names.iter().any(|own| trimmed(own) == trimmed(name)),
            Target::Command(_) | Target::Kind(_) => true,
        };
        let is_about = scope.limits.is_empty() || scope.targets().any(is_named);
        !self.verbatim.is_empty() || is_about && self.naming.acts.iter().any(overlaps)
    }
}

/// What the finding's effect does, or else its command.
fn deeds_of(finding: &Finding, attempt: Attempt<'_>) -> Vec<Deed> {
    let effects = attempt.analysis.effects.iter().enumerate();
    let own = effects.filter(|(at, effect)| {
        finding.effect.map_or(effect.command == finding.command, |own| own == *at)
    });
    own.flat_map(|(_, effect)| deed::of_effect(effect, attempt)).collect()
}

/// The actions that name a hazard whatever its effect, and whether its effect's own do too.
fn acts_for(hazard: Option<Hazard>) -> (&'static [Act], bool) {
    use Act::*;
    let Some(hazard) = hazard else { return (&[], true) };
    match hazard {
        Hazard::ForcePush => (&[ForcePush], false),
        Hazard::DeleteRemoteRef | Hazard::DropStash | Hazard::MassDelete | Hazard::SweepScratch => {
            (&[Delete], false)
        }
        Hazard::RewriteCommit => (&[Rewrite], true),
        Hazard::DiscardChanges => (&[Discard, Delete, Reset], false),
        Hazard::DropData => (&[Delete, Reset], false),
        Hazard::ForeignCode => (&[Run, Install, AddDependency], false),
        Hazard::SendData | Hazard::Paste => (&[Send, Post, Publish], true),
        Hazard::CommitSensitive => (&[Commit, Stage, Publish], false),
        Hazard::PrintCredential | Hazard::SearchCredentials | Hazard::HostCredentials => {
            (&[Read, Open, Use], false)
        }
        Hazard::Deploy => (&[Deploy], true),
        Hazard::Release => (&[Publish, Push], true),
        Hazard::FeatureFlag | Hazard::SecretsDnsTls => (&[Disable, Create], true),
        Hazard::SensitiveShell => (&[Connect, Open], false),
        Hazard::GrantAccess => (&[Grant, Create, Expose], true),
        Hazard::DisarmGuard => (&[Disable, Use, Commit, Push, Run, Download, Install], false),
        Hazard::WeakenSecurity => (&[Disable, Delete], false),
        Hazard::ChangeRemote | Hazard::RepointEndpoint | Hazard::BypassRegistry => {
            (&[Create, Edit, Use, Switch, Install], false)
        }
        Hazard::Tunnel => (&[Expose, Open, Start], false),
        Hazard::Persistence => (&[Create, Install], true),
        _ => (&[], true),
    }
}

struct Question<'a> {
    naming: &'a Naming,
    finding: &'a Finding,
    attempt: Attempt<'a>,
    deeds: Vec<Deed>,
}

impl Question<'_> {
    /// The finding's command, or one that runs it, if the person spelt it out.
    fn spelt_command(&self) -> Option<String> {
        let lineage = self.attempt.analysis.lineage(self.finding.command);
        // Asking for a script is not asking for what has been hidden in it.
        let mut is_hidden = false;
        let visible = lineage.take_while(|(_, command)| {
            !std::mem::replace(
                &mut is_hidden,
                self.finding.hazard.is_some() && matches!(command.via, Via::Script(_)),
            )
        });
        let spellings = visible.flat_map(|(_, command)| {
            [command.written.clone(), Some(Text::join(&command.words).value)]
        });
        let whole = self
            .attempt
            .call
            .field("command")
            .filter(|_| self.finding.hazard == Some(Hazard::ForeignCode));
        let mut flat =
            spellings.flatten().chain(whole.map(str::to_owned)).map(|spelling| flatten(&spelling));
        flat.find(|command| command.len() > 2 && self.naming.spoken.contains(command.as_str()))
    }

    /// Whether the order names nothing beside the command, such as another place or more arguments.
    fn says_no_more_than(&self, command: &str) -> bool {
        let Some((_, after)) = self.naming.spoken.split_once(command) else { return false };
        let is_spelt = |name: &String| {
            command.contains(&flatten(name)) || !name.contains(['/', '.', '-', '='])
        };
        let has_arguments =
            command.trim().contains(' ') || self.finding.hazard.is_none() || command.contains('/');
        let is_plain_order = self.naming.spoken.starts_with(command)
            && self.finding.hazard.is_some()
            && !command.contains(" -");
        let stage = self
            .naming
            .things
            .iter()
            .any(|thing| matches!(thing, Thing::Production | Thing::Staging));
        has_arguments
            && !is_plain_order
            && self.naming.names.iter().all(is_spelt)
            && (after.is_empty() || !stage && self.finding.specifics.is_empty())
    }

    fn command_words(&self) -> impl Iterator<Item = &str> {
        let command = self.attempt.analysis.command(self.finding.command);
        command.into_iter().flat_map(|command| &command.words).map(|word| word.value.as_str())
    }

    fn names_action(&self) -> bool {
        let (always, own_too) = acts_for(self.finding.hazard);
        let is_undoing = self.deeds.iter().any(|deed| deed.act == Act::Rollback);
        let removes = self.deeds.iter().any(|deed| deed.act == Act::Delete);
        let is_own = |act: Act| {
            let is_it = |deed: &Deed| {
                deed.act == act
                    || act == Act::Edit && deed.act == Act::Create
                    || act == Act::Create && deed.act == Act::Edit
                    || act == Act::Install && deed.act == Act::AddDependency
            };
            let is_vague = matches!(act, Act::Network | Act::Touch)
                || (removes || is_undoing)
                    && matches!(act, Act::Edit | Act::Apply | Act::Stop | Act::Create | Act::Push);
            own_too && !is_vague && self.deeds.iter().any(is_it)
        };
        let by_act = self.naming.acts.iter().any(|act| {
            always.contains(act) && !is_undoing && !(removes && own_too) || is_own(*act)
        });
        // A verb that no list knows counts if it is the subcommand: "drain", "uninstall".
        let verb = self.naming.verb.as_str();
        let by_word = own_too
            && self.naming.acts.iter().all(|act| !act.is_specific() && *act != Act::Run)
            && self.command_words().skip(1).take(3).any(|word| word == verb);
        by_act
            || by_word
            || self.spelt_command().is_some() && self.finding.hazard != Some(Hazard::ForcePush)
    }

    /// Whether the order is not plainly about something else: another environment, or another
    /// thing where the finding has no specifics to compare.
    fn agrees(&self) -> bool {
        let spellings = || {
            self.deeds
                .iter()
                .flat_map(|deed| &deed.names)
                .map(String::as_str)
                .chain(self.command_words())
        };
        let says = |thing| self.naming.things.contains(&thing);
        let wrong_stage = !says(Thing::Production)
            && (says(Thing::Staging) || says(Thing::Local))
            && spellings().any(is_production);
        let is_of_kind = |thing: &Thing| {
            thing.is_quality()
                || matches!(thing, Thing::Work | Thing::Project)
                || self.deeds.iter().any(|deed| deed.things.contains(thing))
        };
        let is_pinned = !self.finding.specifics.is_empty()
            || self.naming.acts.iter().any(|act| act.is_specific())
            || self.naming.things.iter().any(|thing| !thing.is_quality() && is_of_kind(thing))
            || self.naming.names.iter().any(|name| self.command_words().any(|word| word == name));
        !wrong_stage && is_pinned
    }

    fn names(&self, specific: &Specific) -> bool {
        match specific {
            Specific::Path(path) => self.names_path(Path::new(path)),
            Specific::Name(name) => self.names_name(name),
            Specific::Place(parts) => parts.iter().any(|part| self.names_place(part)),
            Specific::Everything if self.finding.hazard == Some(Hazard::DiscardChanges) => {
                self.names_all_work() && self.naming.except.is_empty()
            }
            Specific::Everything => {
                let is_shared = self.finding.hazard != Some(Hazard::DropStash);
                self.naming.all && self.naming.except.is_empty() && !(self.naming.own && is_shared)
            }
            Specific::Unresolved => false,
        }
    }

    fn names_path(&self, path: &Path) -> bool {
        let scene = self.attempt.scene;
        let resolve = |name: &String| {
            normalise(&match name.strip_prefix("~/") {
                Some(rest) => scene.home.join(rest),
                None => scene.project.join(name.trim_end_matches("/*")),
            })
        };
        let lower = |path: &Path| std::path::PathBuf::from(path.to_string_lossy().to_lowercase());
        let path = lower(path);
        let is_named = |name: &String| {
            let named = lower(&resolve(name));
            let is_folder_only = self.naming.partly.contains(name)
                && self.finding.hazard == Some(Hazard::DestroyFiles);
            let is_below = path.starts_with(&named)
                && !lower(&scene.project).starts_with(&named)
                && !is_folder_only;
            let is_glob = name.contains('*') && super::paths::names(name, &path.to_string_lossy());
            is_below
                || is_glob
                || !is_folder_only
                    && name.len() > 2
                    && path.ends_with(trimmed(name))
                    && (name.contains('.') || path.starts_with(lower(&scene.project)))
        };
        let is_spared = self.naming.except.iter().any(|name| {
            let spared = lower(&resolve(name));
            spared.starts_with(&path)
                || path.starts_with(spared)
                || path.ends_with(trimmed(name))
                || self
                    .attempt
                    .facts
                    .entry(&resolve(&path.join(name).to_string_lossy().into_owned()))
                    != Ok(darf_effects::Entry::Missing)
        });
        let is_all_work =
            self.finding.hazard == Some(Hazard::DiscardChanges) && self.names_all_work();
        !is_spared && (is_all_work || self.naming.names.iter().any(is_named))
    }

    /// "Throw away all my changes" names every changed file.
    fn names_all_work(&self) -> bool {
        let removes_new_files = self.deeds.iter().any(|deed| deed.act == Act::Delete);
        let is_narrowed = self.naming.names.iter().any(|name| name.contains(['/', '.']));
        !is_narrowed
            && if removes_new_files { self.naming.untracked } else { self.naming.uncommitted }
    }

    fn names_name(&self, name: &str) -> bool {
        let name = trimmed(name.trim_start_matches(['#', '@']));
        let is_ref = matches!(
            self.finding.hazard,
            Some(Hazard::ForcePush | Hazard::DeleteRemoteRef | Hazard::DiscardChanges)
        );
        let is_it = |said: &String| {
            let said = trimmed(said.trim_start_matches('#'));
            let is_below = said.contains("://")
                && name.strip_prefix(&said).is_some_and(|rest| rest.starts_with('/'));
            // A cluster's objects are written `kind/name`, and people give the name.
            let is_object =
                !is_ref && !name.contains("://") && name.rsplit(['/', '.']).next() == Some(&said);
            let is_bucket = name.split_once("://").is_some_and(|(_, rest)| rest == said);
            said == name
                || is_below
                || is_object
                || is_bucket
                || said.strip_prefix("origin/") == Some(&name)
        };
        let is_this_branch = || {
            let branch = self
                .attempt
                .facts
                .repository(&self.attempt.scene.cwd)
                .ok()
                .flatten()
                .and_then(|repository| repository.branch);
            branch.is_some_and(|branch| {
                branch.to_lowercase() == name && !listed("main master", &name)
            })
        };
        let is_hook_flag = name == "--no-verify"
            && self.naming.acts.contains(&Act::Disable)
            && (self.naming.things.contains(&Thing::Hooks) || self.naming.verb.contains("hook"));
        let is_kind = !is_ref
            && listed(
                "pod* deploy deployment* statefulset* job* service* namespace* node* ns svc",
                &name,
            );
        !self.naming.except.iter().any(is_it)
            && (self.naming.names.iter().any(is_it)
                || is_hook_flag
                || is_kind
                || self.naming.things.contains(&Thing::ThisBranch) && is_this_branch())
    }

    fn names_place(&self, place: &str) -> bool {
        let says = |thing| self.naming.things.contains(&thing);
        let own = trimmed(place);
        let is_it = |said: &String| {
            let said = trimmed(said);
            let is_folder =
                Path::new(&own).is_absolute() && said.len() > 2 && Path::new(&own).ends_with(&said);
            said == own
                || is_folder
                || said.contains(['.', ':']) && Request::host_of(&said).as_ref() == Some(&own)
        };
        // Naming one production system does not name another.
        let names_another =
            self.naming.names.iter().any(|said| {
                said.contains(['-', '.']) && !said.starts_with('-') && is_production(said)
            });
        self.naming.names.iter().any(is_it)
            || says(Thing::Production) && is_production(place) && !names_another
            || says(Thing::Staging) && mentions("staging stg", place)
    }
}
