//! Whether a deed lies in a scope.

use std::path::Path;

use darf_effects::{ANY, Entry, Kind, Location, NAME};

use super::Attempt;
use super::deed::{Deed, Depth};
use super::names::{RUNNERS, is_akin, is_argument, is_task, names_one, task_words};
use super::paths;
use super::scope::{Scope, Target};
use super::vocabulary::{Act, Thing};
use crate::hazards::places::is_production;
use crate::hazards::words::{listed, mentions};

/// The most entries looked at to find out whether a folder holds something named.
const ENTRIES: usize = 500;

/// An answer that may be open. The least of two is their conjunction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It does not.
    No,
    /// That is not known until it runs.
    Maybe,
    /// It does.
    Yes,
}

impl Fit {
    fn yes_if(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    fn maybe_if(holds: bool) -> Self {
        if holds { Self::Maybe } else { Self::No }
    }

    /// The opposite answer.
    pub fn inverse(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

/// A deed in its call.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The deed.
    pub deed: &'a Deed,
    /// The call.
    pub attempt: Attempt<'a>,
}

impl Case<'_> {
    /// Whether some of the deed lies in a forbidden scope.
    pub fn enters(self, scope: &Scope) -> Fit {
        if !self.is_act_of(scope) {
            return Fit::No;
        }
        let any = |group: &[Target]| {
            let fit = |target| self.reaches(target).max(Fit::maybe_if(self.resembles(target)));
            group.iter().map(fit).max().unwrap_or(Fit::No)
        };
        let excepted =
            scope.except.iter().map(|target| self.lies_in(target)).max().unwrap_or(Fit::No);
        let known = if self.deed.is_guess { Fit::Maybe } else { Fit::Yes };
        scope
            .limits
            .iter()
            .map(|group| any(group))
            .chain([known, excepted.inverse()])
            .min()
            .unwrap_or(known)
    }

    /// Whether all of the deed surely lies in a granted scope.
    pub fn is_granted(self, scope: &Scope) -> bool {
        let act = self.deed.act;
        let comes_with = match scope.act {
            Act::Edit => matches!(act, Act::Create | Act::Format | Act::Move),
            Act::Create => act == Act::Edit && scope.targets().any(Target::is_literal),
            Act::Install | Act::AddDependency | Act::Upgrade => {
                Act::Install.includes(act)
                    && (act != Act::AddDependency
                        || !scope.limits.is_empty()
                        || scope.act != Act::Install)
            }
            Act::Commit => act == Act::Stage,
            Act::Touch | Act::Use | Act::Run | Act::Network => scope.act.includes(act),
            _ => false,
        };
        let within = |group: &Vec<Target>| match self.deed.things.contains(&Thing::Dependencies) {
            true => {
                self.deed.names.iter().all(|name| {
                    group.iter().any(|target| !target.is_literal() || names_one(target, name))
                }) && !self.deed.names.is_empty()
            }
            false => group.iter().any(|target| self.lies_in(target) == Fit::Yes),
        };
        (act == scope.act || comes_with)
            && scope.limits.iter().all(within)
            && scope.except.iter().all(|target| self.reaches(target) == Fit::No)
    }

    fn is_act_of(self, scope: &Scope) -> bool {
        let deed = self.deed;
        let is_command = scope.targets().any(Target::is_means);
        let changes_file = deed.path.is_some() && Act::Edit.includes(deed.act);
        match scope.act {
            Act::Reach if changes_file => {
                !self.is_scratch() && self.lies_in(&Target::Kind(Thing::Project)) != Fit::Yes
            }
            Act::Reach => {
                scope.act.includes(deed.act)
                    || deed.path.is_none() && matches!(deed.act, Act::Stop | Act::Delete)
            }
            // Merely having a name among its words is not using a thing: `grep prod notes.txt`.
            Act::Use if deed.act == Act::Run && deed.path.is_none() => is_command,
            Act::Use | Act::Edit | Act::Touch | Act::Create
                if scope.limits.is_empty() || scope.is_sweeping() =>
            {
                let is_confinement = !scope.except.is_empty() && deed.path.is_none();
                scope.act.includes(deed.act) && !self.is_scratch() && !is_confinement
            }
            Act::Touch if deed.act == Act::Stage => false,
            Act::Run if self.is_tool() && deed.path.is_none() => !scope.limits.is_empty(),
            _ => scope.act.includes(deed.act),
        }
    }

    /// Whether the path is a temporary file, or the agent's own plan or notes.
    fn is_scratch(self) -> bool {
        let scene = self.attempt.scene;
        self.deed.path.as_ref().and_then(Location::within).is_some_and(|path| {
            let is_temporary = ["/tmp", "/private/tmp", "/var/folders", "/dev"]
                .iter()
                .any(|folder| path.starts_with(folder));
            let is_plan = path.starts_with(scene.home.join(".claude/plans"));
            is_plan
                || is_temporary
                    && !path.starts_with(&scene.project)
                    && !path.starts_with(&scene.home)
        })
    }

    /// Whether the deed is that of a tool, and not of a shell command.
    fn is_tool(self) -> bool {
        self.attempt.analysis.command(self.deed.command).is_some_and(|it| it.words.is_empty())
    }

    /// Whether the call has a word like the target's name. A name may have been read as the wrong
    /// kind of thing, or be said in another form, and neither may let the call through.
    fn resembles(self, target: &Target) -> bool {
        let Target::Name(name) = target else { return false };
        let Attempt { call, analysis, scene, .. } = self.attempt;
        let is_word = name.chars().all(char::is_alphabetic);
        if let Some(location) = &self.deed.path {
            let path = Path::new(&location.path);
            let inner = path.strip_prefix(&scene.project).unwrap_or(path).to_string_lossy();
            return is_word && (is_akin(name, &inner) || paths::is_written_in(name, &inner));
        } else if self.deed.act.is_specific() {
            return self.words().any(|word| names_one(target, &word));
        }
        let mut effects = analysis.effects.iter().filter(|it| it.command == self.deed.command);
        let acts = effects.any(|it| !matches!(it.kind, Kind::Read { .. } | Kind::Print(_)));
        let commands = analysis.lineage(self.deed.command).filter(|_| acts);
        let tasks = commands.flat_map(|(_, command)| task_words(command));
        let names = self.deed.names.iter().map(String::as_str);
        let tool = self.is_tool().then_some(call.tool.as_str());
        is_word && tasks.chain(names).chain(tool).any(|word| is_akin(name, word))
    }

    /// Whether the deed reaches some of a target.
    fn reaches(self, target: &Target) -> Fit {
        let direct = self.lies_in(target);
        match (&self.deed.path, self.deed.depth) {
            _ if direct == Fit::Yes || target.is_means() => direct,
            (Some(path), depth) if depth != Depth::Itself || path.path.contains(NAME) => {
                direct.max(self.holds(path, target))
            }
            (None, _) if self.deed.act == Act::Format => Fit::maybe_if(target.is_file()),
            (None, _)
                if self.deed.act == Act::Edit && self.deed.things.contains(&Thing::Lockfile) =>
            {
                let is_manifest = matches!(target, Target::Name(name) if paths::is_of_kind(name.as_ref(), Thing::Dependencies));
                direct.max(Fit::yes_if(is_manifest))
            }
            _ => direct,
        }
    }

    /// Whether the deed is done to a target, or to a part of it.
    fn lies_in(self, target: &Target) -> Fit {
        let by_path = match &self.deed.path {
            Some(path) if !target.is_means() => self.path_fit(path, target),
            _ => Fit::No,
        };
        by_path.max(match target {
            Target::Command(command) => self.runs(command),
            Target::Name(name) if name.starts_with('-') => self.runs(name),
            Target::Name(name) => self.is_called(target, name),
            Target::Kind(thing) => self.is_a(*thing),
        })
    }

    fn path_fit(self, location: &Location, target: &Target) -> Fit {
        if location.path.contains(ANY) && !self.is_named(Path::new(&location.path), target) {
            return Fit::maybe_if(
                target.is_literal() || target.is_file() || *target == Target::Kind(Thing::Project),
            );
        }
        let real = || self.attempt.facts.real_path(location.exact()?).ok();
        Fit::yes_if(
            self.is_named(Path::new(&location.path), target)
                || real().is_some_and(|real| self.is_named(&real, target)),
        )
    }

    fn is_named(self, path: &Path, target: &Target) -> bool {
        let scene = self.attempt.scene;
        let relative = path.strip_prefix(&scene.project).unwrap_or(path);
        let (whole, inner) = (path.to_string_lossy(), relative.to_string_lossy());
        match target {
            Target::Kind(thing) => paths::is_of_kind(relative, *thing),
            Target::Command(_) => false,
            Target::Name(name) => {
                match name.strip_prefix('~').or_else(|| name.strip_prefix("$HOME")) {
                    Some(rest) => paths::names(&format!("{}{rest}", scene.home.display()), &whole),
                    None if name.starts_with("../") => paths::names(
                        &darf_effects::normalise(&scene.project.join(name)).to_string_lossy(),
                        &whole,
                    ),
                    None => {
                        name.starts_with('/') && paths::names(name, &whole)
                            || paths::names(name, &inner)
                    }
                }
            }
        }
    }

    /// Whether a folder that the deed reaches into holds something that the target names.
    fn holds(self, location: &Location, target: &Target) -> Fit {
        let Some(top) = location.within() else { return Fit::Maybe };
        let facts = self.attempt.facts;
        let found = if self.deed.depth == Depth::All
            && location.exact().is_some()
            && self.deed.act != Act::Read
        {
            Fit::Yes
        } else {
            Fit::Maybe
        };
        if matches!(self.deed.act, Act::Stage | Act::Discard) {
            let Ok(changes) = facts.changes(top) else { return Fit::Maybe };
            let mut visible =
                changes.iter().filter(|change| change.kind != darf_effects::ChangeKind::Ignored);
            return Fit::maybe_if(visible.any(|change| self.is_named(&change.path, target)));
        }
        let ending = location
            .path
            .rsplit(NAME)
            .next()
            .filter(|_| location.exact().is_none())
            .unwrap_or_default();
        let (mut folders, mut seen) = (std::collections::VecDeque::from([top.to_path_buf()]), 0);
        while let Some(folder) = folders.pop_front().filter(|_| seen < ENTRIES) {
            for (name, entry) in facts.list(&folder).unwrap_or_default() {
                let path = folder.join(&name);
                seen += 1;
                if listed(".git node_modules .venv", &name)
                    || self.deed.depth == Depth::Visible && name.starts_with('.')
                {
                } else if self.is_named(&path, target)
                    && (name.ends_with(ending) || entry == Entry::Folder)
                {
                    return found;
                } else if entry == Entry::Folder {
                    folders.push_back(path);
                }
            }
        }
        Fit::maybe_if(
            seen >= ENTRIES
                && self.deed.act != Act::Read
                && !crate::hazards::names::is_build_output(
                    top.strip_prefix(&self.attempt.scene.project).unwrap_or(top),
                ),
        )
    }

    /// The words of the command and of those that run it.
    fn words(self) -> impl Iterator<Item = String> {
        let commands = self.attempt.analysis.lineage(self.deed.command);
        commands.flat_map(|(_, command)| &command.words).map(|word| word.value.to_lowercase())
    }

    /// Whether the command, or one that runs it, is this program with these arguments among its own.
    fn runs(self, spoken: &str) -> Fit {
        let spoken = spoken.to_lowercase();
        let mut wanted = spoken.split_whitespace().filter(|word| *word != "run").peekable();
        let program = wanted
            .next_if(|word| !word.starts_with('-'))
            .map(|word| word.rsplit('/').next().unwrap_or(word));
        let fit = |command: &darf_effects::Command| {
            let same = |own: &str| {
                program.is_none_or(|program| {
                    own.trim_end_matches('3') == program.trim_end_matches('3')
                })
            };
            let has = |wanted: &str| {
                command.words.iter().any(|word| is_argument(wanted, &word.value, command))
            };
            let is_open = command.words.iter().any(|word| word.value.starts_with(ANY));
            match command.program().is_some_and(same) {
                true => Fit::yes_if(wanted.clone().all(has)).max(Fit::maybe_if(is_open)),
                false => Fit::No,
            }
        };
        self.attempt
            .analysis
            .lineage(self.deed.command)
            .map(|(_, command)| fit(command))
            .max()
            .unwrap_or(Fit::No)
    }

    fn is_called(self, target: &Target, name: &str) -> Fit {
        let deed = self.deed;
        if deed.names.iter().any(|own| names_one(target, own)) {
            return Fit::Yes;
        }
        let by_words = match deed.act {
            _ if deed.path.is_some() => false,
            // A command is called by its program or its task, not by the files that it is given.
            Act::Run => self.attempt.analysis.command(deed.command).is_some_and(|command| {
                let is_runner = command.program().is_some_and(|program| listed(RUNNERS, program));
                command
                    .words
                    .iter()
                    .take(if is_runner { 3 } else { 1 })
                    .any(|word| is_task(name, &word.value))
            }),
            Act::Test
            | Act::Build
            | Act::Start
            | Act::Stop
            | Act::Deploy
            | Act::Apply
            | Act::Migrate => self.words().any(|word| is_task(name, &word)),
            _ => false,
        };
        let is_open = deed.names.iter().any(|own| own.contains([ANY, NAME]) || own == "*");
        let is_unsaid =
            deed.names.is_empty() && matches!(deed.act, Act::Deploy | Act::Publish | Act::Apply);
        Fit::yes_if(by_words).max(Fit::maybe_if(is_open && !target.is_file() || is_unsaid))
    }

    fn is_a(self, thing: Thing) -> Fit {
        let deed = self.deed;
        let is_remote =
            deed.path.is_none() && !matches!(deed.act, Act::Build | Act::Commit | Act::Amend);
        let variables = || {
            self.attempt
                .analysis
                .command(deed.command)
                .into_iter()
                .flat_map(|command| &command.variables)
        };
        let short = |word: &String| !word.contains(' ');
        let mut spellings = deed
            .names
            .iter()
            .cloned()
            .chain(self.words().filter(short))
            .chain(variables().map(|(_, value)| value.value.clone()));
        let is_open = deed.names.iter().any(|own| own.contains(ANY) || own == "*");
        match thing {
            _ if deed.things.contains(&thing) => Fit::Yes,
            Thing::Production | Thing::Staging if is_remote => {
                let is_staging = |name: &str| mentions("staging stage stg preprod", name);
                let stages: Vec<_> = spellings
                    .by_ref()
                    .filter(|name| {
                        is_production(name)
                            || is_staging(name)
                            || mentions("dev preview sandbox test local", name)
                    })
                    .collect();
                let is_it = stages.iter().any(|name| {
                    if thing == Thing::Production { is_production(name) } else { is_staging(name) }
                });
                Fit::yes_if(is_it)
                    .max(Fit::maybe_if(is_open || stages.is_empty() && deed.act == Act::Deploy))
            }
            Thing::MainBranch => {
                Fit::yes_if(deed.names.iter().any(|name| listed("main master trunk", name)))
                    .max(Fit::maybe_if(is_open))
            }
            Thing::ThisBranch => {
                let branch = self.attempt.branch();
                Fit::yes_if(branch.is_some_and(|branch| {
                    deed.names.contains(&branch) && !listed("main master", &branch)
                }))
                .max(Fit::maybe_if(is_open))
            }
            Thing::Files => {
                Fit::yes_if(deed.act == Act::Format || deed.things.contains(&Thing::Lockfile))
            }
            Thing::Local => Fit::yes_if(
                matches!(deed.act, Act::Commit | Act::Test | Act::Run | Act::Build | Act::Merge)
                    && !deed.things.contains(&Thing::Remote),
            ),
            _ => Fit::No,
        }
    }
}
