//! A set of calls, as words describe it: an action, what it is limited to, and exceptions.

use serde::{Deserialize, Serialize};

use super::paths;
use super::vocabulary::{Act, Thing, spelled};
use crate::hazards::words::mentions;

/// Something that an action is done to or with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// A path, glob, branch, host, package or flag. Words seldom say which, so each call reads it
    /// in its own way.
    Name(String),
    /// A program, and arguments that it must have.
    Command(String),
    /// A kind of thing.
    Kind(Thing),
}

impl Target {
    /// The name, if it is one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Command(_) | Self::Kind(_) => None,
        }
    }

    /// Whether it is spelt out.
    pub fn is_literal(&self) -> bool {
        !matches!(self, Self::Kind(_))
    }

    /// Whether it is a program or a flag: how a thing is done, not what it is done to.
    pub fn is_means(&self) -> bool {
        matches!(self, Self::Command(_))
            || matches!(self, Self::Name(name) if name.starts_with('-'))
    }

    /// Whether it looks like a file, a folder or a kind of file.
    pub fn is_file(&self) -> bool {
        match self {
            Self::Name(name) => name.contains('.') || name.ends_with(['/', '*']),
            Self::Command(_) => false,
            Self::Kind(thing) => thing.is_file_kind(),
        }
    }

    /// Whether it names a file that lists dependencies.
    pub fn is_manifest(&self) -> bool {
        matches!(self, Self::Name(name) if paths::is_of_kind(name.as_ref(), Thing::Dependencies))
    }

    /// Whether "stay away from it" is likely to cover looking too.
    pub fn is_sensitive(&self) -> bool {
        match self {
            Self::Name(name) => {
                name.starts_with(['~', '/'])
                    || mentions("env secret* private credentials keys", name)
            }
            Self::Command(_) => false,
            Self::Kind(thing) => matches!(thing, Thing::Secrets | Thing::Production),
        }
    }

    /// Whether all that `other` names lies in this.
    fn holds(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Name(outer), Self::Name(inner)) => {
                let (outer, inner) = (trimmed(outer), trimmed(inner));
                inner
                    .strip_prefix(&outer)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            }
            (Self::Command(outer), Self::Command(inner)) => inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
            (Self::Kind(thing), Self::Name(name)) => spelled(thing) == trimmed(name),
            (Self::Name(name), Self::Kind(thing)) => spelled(thing) == trimmed(name),
            _ => self == other,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Command(command) => write!(f, "`{command}`"),
            Self::Kind(thing) => f.write_str(&spelled(thing).replace('-', " ")),
        }
    }
}

/// A name in lower case and [`bare`].
pub fn trimmed(name: &str) -> String {
    bare(name).to_lowercase()
}

/// A name without the marks that only say that it is a folder.
pub fn bare(name: &str) -> &str {
    let name = name.strip_prefix("./").unwrap_or(name);
    let folder = name.strip_suffix("/**").or_else(|| name.strip_suffix("/*")).unwrap_or(name);
    folder.trim_end_matches('/')
}

/// The calls that do `act`, meet a target of every limit, and meet no exception.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// The action.
    pub act: Act,
    /// Groups of alternatives.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<Vec<Target>>,
    /// What is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<Target>,
}

impl Scope {
    /// An action on any of `targets`, or on anything if there are none.
    pub fn new(act: Act, targets: Vec<Target>) -> Self {
        let mut scope = Self { act, limits: Vec::new(), except: Vec::new() };
        scope.narrow(targets);
        scope
    }

    /// Limits it to any of `targets`, if there are some.
    pub fn narrow(&mut self, targets: Vec<Target>) {
        self.limits.extend((!targets.is_empty()).then_some(targets));
    }

    /// Every target that limits it.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.limits.iter().flatten()
    }

    /// Whether `target` limits it.
    pub fn names(&self, target: &Target) -> bool {
        self.targets().any(|own| own == target)
    }

    /// Whether it is limited by nothing, or only to files.
    pub fn is_sweeping(&self) -> bool {
        self.targets().all(|target| *target == Target::Kind(Thing::Files)) && self.except.is_empty()
    }

    /// Whether this grant gives back all that `forbidden` takes.
    pub fn restores(&self, forbidden: &Self) -> bool {
        let same_act = self.act == forbidden.act
            || matches!(
                (self.act, forbidden.act),
                (Act::Touch, Act::Edit | Act::Use) | (Act::Edit, Act::Touch)
            );
        let holds_group = |own: &Vec<Target>| {
            let is_held = |target: &Target| own.iter().any(|outer| outer.holds(target));
            forbidden.limits.iter().any(|group| group.iter().all(is_held))
        };
        let same_targets = match forbidden.limits.is_empty() || forbidden.is_sweeping() {
            true => self.is_sweeping() && forbidden.except.is_empty(),
            false => {
                self.limits.len() == forbidden.limits.len() && self.limits.iter().all(holds_group)
            }
        };
        (same_act && same_targets || self.runs_containers() && forbidden.runs_containers())
            && self.except.is_empty()
    }

    /// "No Docker" and "don't start containers" are said for one another.
    fn runs_containers(&self) -> bool {
        let is_containers = |target: &Target| match target {
            Target::Command(program) => matches!(program.as_str(), "docker" | "podman"),
            target => *target == Target::Kind(Thing::Containers),
        };
        matches!(self.act, Act::Run | Act::Start)
            && !self.limits.is_empty()
            && self.targets().all(is_containers)
    }

    /// Whether this grant is about some of what `forbidden` takes. "Push" says nothing about "don't
    /// push to main", and "install" says nothing about "no new dependencies".
    pub fn relaxes(&self, forbidden: &Self) -> bool {
        let is_named = self.targets().any(Target::is_literal);
        let is_kin = matches!(
            (self.act, forbidden.act),
            (Act::Install, Act::AddDependency | Act::Upgrade)
                | (Act::AddDependency, Act::Install)
                | (Act::Touch, _)
                | (Act::Edit, Act::Create)
        );
        let in_act = forbidden.act.includes(self.act)
            || is_named && is_kin
            || matches!((self.act, forbidden.act), (Act::Download, Act::Browse))
            || matches!(forbidden.act, Act::Reach | Act::Network) && self.act.is_milestone();
        let touches = |target: &Target| {
            self.targets().any(|own| match (target, own) {
                (Target::Kind(thing), Target::Name(name)) => {
                    paths::is_of_kind(name.as_ref(), *thing)
                }
                (Target::Name(outer), Target::Name(name))
                    if outer.contains('*') || outer.starts_with('.') =>
                {
                    paths::names(outer, name)
                }
                _ => target.holds(own),
            })
        };
        // "Commit it" is about git, and "migrate" about the database, without saying so.
        let is_implied = |target: &Target| match target {
            Target::Kind(Thing::Remote) => matches!(self.act, Act::Push | Act::Propose),
            Target::Kind(Thing::Database | Thing::Schema) => self.act == Act::Migrate,
            Target::Kind(thing) => *thing == Thing::Existing,
            Target::Command(program) => program == "git" && self.act.is_specific(),
            Target::Name(_) => false,
        };
        let is_about =
            |group: &Vec<Target>| group.iter().any(|target| touches(target) || is_implied(target));
        let is_git =
            forbidden.act == Act::Run && self.act.is_specific() && !forbidden.limits.is_empty();
        let is_docker =
            |it: &Target| matches!(it, Target::Command(it) if it.starts_with("docker "));
        if forbidden.runs_containers() && self.act == Act::Run && self.targets().any(is_docker) {
            return true;
        }
        (in_act || is_git)
            && match forbidden.limits.is_empty() || forbidden.is_sweeping() {
                true => forbidden.except.is_empty() || !self.is_sweeping(),
                false => forbidden.limits.iter().all(is_about),
            }
    }

    /// Whether some call may be in both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let share_act = self.act.includes(other.act) || other.act.includes(self.act);
        let share_target = self
            .targets()
            .any(|own| other.targets().any(|theirs| own.holds(theirs) || theirs.holds(own)));
        let is_excepted = |target| self.except.iter().any(|own| own.holds(target));
        let is_left_out = !other.limits.is_empty() && other.targets().all(is_excepted);
        share_act
            && !is_left_out
            && (self.limits.is_empty() || other.limits.is_empty() || share_target)
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let any_of = |targets: &[Target]| {
            targets.iter().map(Target::to_string).collect::<Vec<_>>().join(" or ")
        };
        f.write_str(&self.act.phrase())?;
        let groups: Vec<_> = self.limits.iter().map(|group| any_of(group)).collect();
        if !groups.is_empty() {
            write!(f, " ({})", groups.join(", "))?;
        }
        if !self.except.is_empty() {
            write!(f, " except {}", any_of(&self.except))?;
        }
        Ok(())
    }
}
