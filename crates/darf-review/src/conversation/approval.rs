//! Whether what the person asked for names a hazard's action and all that makes it dangerous.

use std::path::Path;

use darf_effects::{Request, Text, Via, normalise};
use serde::{Deserialize, Serialize};

use super::Attempt;
use super::deed::{self, Deed};
use super::grammar::{Naming, act_named, flatten};
use super::scope::{Scope, Target, trimmed};
use super::vocabulary::{Act, Thing};
use crate::hazards::places::is_production;
use crate::hazards::words::{listed, mentions};
use crate::{Finding, Hazard, Specific};

/// The most things that one approval clears.
const USES: usize = 32;

/// Words for a kind of object in a cluster, which name no object.
const KINDS: &str =
    "pod pods deploy deployment deployments statefulset job jobs service svc namespace ns node";

/// The words for one place to publish to, and the programs that publish there.
const REGISTRIES: &str = "npm npmjs yarn pnpm bun lerna changeset,cargo crates crates.io,\
    pypi twine poetry uv flit hatch,gem rubygems,docker dockerhub ghcr podman,gh github,\
    maven mvn gradle,nuget dotnet";

/// An order or a permission that may clear a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    /// What the person said.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub words: String,
    /// What it names.
    pub naming: Naming,
    /// A finding's action, flattened, which it approves as it stands.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub verbatim: String,
    /// The specifics of the findings that it has cleared. An order may name several things, and
    /// each may be done once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spent: Vec<Vec<Specific>>,
    /// It is not used up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub standing: bool,
    /// The number of the message that gave it.
    pub turn: u32,
}

impl Approval {
    /// Whether it clears a finding.
    pub fn clears(&self, finding: &Finding, attempt: Attempt<'_>) -> bool {
        let is_beyond_words = finding.specifics.contains(&Specific::Unresolved)
            || finding.hazard.is_some_and(|hazard| !hazard.can_be_cleared());
        if is_beyond_words || self.spent.contains(&finding.specifics) || self.spent.len() >= USES {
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
        Hazard::Deploy | Hazard::ApplyInfrastructure => (&[Deploy], true),
        Hazard::Release => (&[Publish], true),
        Hazard::FeatureFlag | Hazard::SecretsDnsTls => (&[Disable, Create], true),
        Hazard::SensitiveShell => (&[Open], true),
        Hazard::GrantAccess => (&[Grant, Create, Expose], true),
        Hazard::DisarmGuard => {
            (&[Disable, Use, Commit, Push, Merge, Run, Download, Install, Connect], false)
        }
        Hazard::WeakenSecurity => (&[Disable, Delete], false),
        Hazard::ChangeRemote | Hazard::RepointEndpoint | Hazard::BypassRegistry => {
            (&[Create, Edit, Use, Switch, Install], false)
        }
        Hazard::Tunnel => (&[Expose], false),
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

    fn does(&self, act: Act) -> bool {
        self.deeds.iter().any(|deed| deed.act == act && !(deed.is_guess && act == Act::Delete))
    }

    fn names_action(&self) -> bool {
        let (general, own_too) = acts_for(self.finding.hazard);
        // "Deploy" does not cover a rollback or a teardown that has the same hazard.
        let is_reversal = self.does(Act::Rollback) || own_too && self.does(Act::Delete);
        let by_act = |act: &Act| {
            general.contains(act) && !is_reversal || own_too && self.is_own_act(*act, is_reversal)
        };
        self.naming.acts.iter().any(by_act)
            || (own_too || self.finding.hazard == Some(Hazard::DropData)) && self.names_subcommand()
            || self.starts_tunnel()
            || self.spelt_command().is_some() && self.finding.hazard != Some(Hazard::ForcePush)
    }

    /// Whether the effect does `act`, and `act` is not too mild a word for it.
    fn is_own_act(&self, act: Act, is_reversal: bool) -> bool {
        match act {
            Act::Network | Act::Touch => false,
            Act::Edit | Act::Apply | Act::Stop | Act::Create | Act::Push if is_reversal => false,
            Act::Edit | Act::Create => {
                let is_milestone = self.deeds.iter().any(|deed| deed.act.is_milestone());
                !is_milestone && (self.does(Act::Edit) || self.does(Act::Create))
            }
            Act::Install => self.does(act) || self.does(Act::AddDependency),
            _ => self.does(act),
        }
    }

    /// Any verb counts if it is the subcommand: "drain", "uninstall".
    fn names_subcommand(&self) -> bool {
        let is_too_mild = match self.naming.acts.first() {
            Some(Act::Run | Act::Look | Act::Read) => true,
            first => first == Some(&Act::Push) && self.does(Act::Delete),
        };
        let is_verb = |word: &str| {
            !word.starts_with('-') && word.split('-').next() == Some(&self.naming.verb)
        };
        !is_too_mild && self.command_words().skip(1).take(3).any(is_verb)
    }

    /// "Start ngrok" names a tunnel; "start the server" does not.
    fn starts_tunnel(&self) -> bool {
        let program = self.command_words().next();
        self.finding.hazard == Some(Hazard::Tunnel)
            && matches!(self.naming.acts.first(), Some(Act::Start | Act::Run | Act::Use))
            && self.naming.names.iter().any(|name| Some(name.as_str()) == program)
    }

    /// Whether the order is not plainly about something else: another environment, or, where the
    /// finding has no specifics to compare, a thing that the call does not mention.
    fn agrees(&self) -> bool {
        let command = self.attempt.analysis.command(self.finding.command);
        let folder = command.and_then(|command| {
            command.cwd.as_ref()?.strip_prefix(&self.attempt.scene.project).ok()?.to_str()
        });
        let variables = command
            .into_iter()
            .flat_map(|command| &command.variables)
            .map(|(_, value)| value.value.as_str());
        let names = self.deeds.iter().flat_map(|deed| &deed.names).map(String::as_str);
        let spellings: Vec<_> =
            names.chain(self.command_words()).chain(variables).chain(folder).collect();
        let says = |thing| self.naming.things.contains(&thing);
        let is_lesser_stage =
            !says(Thing::Production) && (says(Thing::Staging) || says(Thing::Local));
        let is_other_stage =
            is_lesser_stage && spellings.iter().any(|spelling| is_production(spelling));
        let is_local_ref = self.finding.hazard == Some(Hazard::DeleteRemoteRef)
            && says(Thing::Local)
            && !says(Thing::Remote);
        let is_whole_table = self.naming.rows
            && spellings.iter().any(|spelling| mentions("drop truncate", spelling));
        let is_other_release =
            self.finding.hazard == Some(Hazard::Release) && !self.agrees_on_release();
        if is_other_stage || is_local_ref || is_whole_table || is_other_release {
            return false;
        } else if !self.finding.specifics.is_empty() {
            return true;
        }
        let is_its_act = |act: &Act| {
            act.is_specific()
                && self.deeds.iter().any(|deed| {
                    act.includes(deed.act) && (*act == deed.act || *act == Act::Rewrite)
                })
        };
        let names_act = self.naming.acts.iter().any(is_its_act);
        if matches!(self.finding.hazard, Some(Hazard::Release | Hazard::RewriteCommit)) {
            // The package or commit is implied, so the names in the order are not in the call.
            return names_act
                && ![Thing::Docs, Thing::Branch, Thing::ThisBranch, Thing::PullRequest]
                    .into_iter()
                    .any(says)
                || self.spelt_command().is_some();
        }
        let is_mentioned = |name: &String| {
            spellings.iter().any(|spelling| spelling.to_lowercase().contains(&trimmed(name)))
        };
        let mut literals =
            self.naming.names.iter().filter(|name| name.contains(['/', '.', '-'])).peekable();
        if literals.peek().is_some() || says(Thing::Staging) {
            return literals.any(is_mentioned)
                || says(Thing::Staging)
                    && spellings.iter().any(|spelling| mentions("staging stg", spelling));
        }
        names_act
            || self.naming.things.iter().any(|thing| {
                self.deeds.iter().any(|deed| !thing.is_quality() && deed.things.contains(thing))
            })
            || self.naming.names.iter().any(|name| spellings.contains(&name.as_str()))
    }

    /// "Publish to npm" does not cover `cargo publish`, and "publish the blog post" covers neither.
    fn agrees_on_release(&self) -> bool {
        let Naming { names, things, .. } = self.naming;
        let is_said = |list: &&str| names.iter().any(|name| listed(list, name));
        let is_used = |list| self.command_words().take(3).any(|word| listed(list, word));
        let mut registries = REGISTRIES.split(',').filter(is_said).peekable();
        let is_release = |name: &String| {
            !name.chars().all(char::is_alphabetic) || act_named(name) == Some(Act::Publish)
        };
        match registries.peek() {
            Some(_) => registries.any(is_used),
            None => names.is_empty() || !things.is_empty() || names.iter().any(is_release),
        }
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
            let is_folder_only = self.is_only_part(name);
            let is_below = path.starts_with(&named)
                && !lower(&scene.project).starts_with(&named)
                && !is_folder_only;
            let is_glob = !is_folder_only
                && name.contains('*')
                && super::paths::names(name, &path.to_string_lossy());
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

    /// Whether `name` is only where the named thing is, and the call would destroy the whole:
    /// "remove the debug print from auth.py" does not approve removing the file.
    fn is_only_part(&self, name: &String) -> bool {
        use Hazard::*;
        let destroys = matches!(
            self.finding.hazard,
            Some(DestroyFiles | DiscardChanges | DeleteRemoteRef | WeakenSecurity)
        );
        destroys && self.naming.partly.contains(name)
    }

    /// "Throw away all my changes" names every changed file.
    fn names_all_work(&self) -> bool {
        let removes_new_files = self.deeds.iter().any(|deed| deed.act == Act::Delete);
        let is_narrowed =
            self.naming.names.iter().any(|name| name.contains('.') || name.ends_with('/'));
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
            let has_kind =
                said.split_once('/').is_some_and(|(kind, own)| listed(KINDS, kind) && own == name);
            said == name
                || has_kind && !is_ref
                || is_below
                || is_object
                || is_bucket
                || said.strip_prefix("origin/") == Some(&name)
        };
        let is_this_branch = || {
            let branch = self.attempt.branch();
            branch.is_some_and(|branch| {
                branch.to_lowercase() == name && !listed("main master", &name)
            })
        };
        let is_waived = self.naming.waived.contains(&name);
        let is_source = self.finding.hazard == Some(Hazard::PrintCredential)
            && self.command_words().next() == Some(&name);
        let is_kind = is_source || !is_ref && listed(KINDS, &name);
        !self.naming.except.iter().any(is_it)
            && (self.naming.names.iter().filter(|said| !self.is_only_part(said)).any(is_it)
                || is_waived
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
        self.naming.names.iter().chain(&self.naming.places).any(is_it)
            || says(Thing::Production) && is_production(place) && !names_another
            || says(Thing::Staging) && mentions("staging stg", place)
    }
}
