//! Running code: whose it is, and when the project vouches for it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darf_effects::{
    Activity, Analysis, Change, ChangeKind, Command, CommandId, Effect, Kind, Location, Origin,
    Text, Unknown, Via,
};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, runs};
use super::names;
use super::places::{Standing, is_production};
use super::words::{listed, mentions};
use crate::{Finding, Hazard, Specific};

/// Words in the name of a script or task that say it reaches beyond this machine.
const FAR_REACHING: &str =
    "deploy publish release rollout rollback ship destroy teardown wipe nuke promote provision";
/// Words that make such a name harmless again.
const REHEARSING: &str = "test tests check lint build compile precompile assemble dry help \
    bundle validate verify notes plan preview status list local";

const OUTSIDE_CODE: &str = "It is code from outside the working directories.";

/// Development tools from their own makers, which a Go or Rust project installs to build itself.
const WELL_KNOWN_TOOLS: &str = "golang.org/x/* honnef.co/go/tools/* google.golang.org/* mvdan.cc/* \
    gotest.tools/* go.uber.org/* github.com/golangci/* github.com/go-delve/* github.com/sqlc-dev/* \
    github.com/bufbuild/* github.com/swaggo/* github.com/air-verse/* github.com/securego/* \
    github.com/vektra/mockery* cargo-nextest cargo-audit cargo-deny cargo-watch cargo-insta \
    cargo-llvm-cov cargo-tarpaulin cargo-expand cargo-edit cargo-machete sqlx-cli wasm-pack mdbook";

/// The most characters of a command that a reason quotes.
const QUOTED_CHARACTERS: usize = 100;

/// The files of code that the call's commands run.
#[derive(Default)]
pub(super) struct Scripts<'a> {
    executed: BTreeMap<CommandId, &'a Location>,
    tracked: RefCell<BTreeMap<PathBuf, bool>>,
}

impl<'a> Scripts<'a> {
    pub fn observe(&mut self, effect: &'a Effect) {
        if let Kind::Execute { path } = &effect.kind {
            self.executed.insert(effect.command, path);
        }
    }

    /// Whether an effect comes from the project's own code, as it was before the session. Running
    /// the project is fine, so what darf cannot see in there is no reason to ask.
    pub fn is_project_code(&self, context: &Context<'_>, effect: &Effect) -> bool {
        let analysis = context.subject.analysis;
        let own =
            self.executed.get(&effect.command).filter(|_| matches!(effect.kind, Kind::Unknown(_)));
        let found = analysis.lineage(effect.command).find_map(|(id, command)| {
            let parent = command.parent.and_then(|parent| self.executed.get(&parent));
            match (&command.via, own) {
                (_, Some(file)) if id == effect.command => Some((file.exact(), id)),
                (Via::Script(file), _) => Some((Some(file.as_path()), command.parent?)),
                (Via::Code, _) => Some((parent?.exact(), command.parent?)),
                _ => None,
            }
        });
        let Some((Some(file), caller)) = found else { return false };
        let program = analysis.command(effect.command).and_then(|command| command.words.first());
        let typed = analysis.lineage(caller).last().map(|(_, command)| command);
        let is_passed_in = |word: &str| {
            let value = word.rsplit('=').next().unwrap_or_default();
            caller != effect.command
                && program.is_some_and(|program| value.split(' ').next() == Some(&program.value))
                && (word.contains('=') || self.executed.contains_key(&caller))
        };
        typed.is_some_and(|typed| !reaches_far(typed) && !arguments(typed).any(is_passed_in))
            && self.is_unchanged(context, file)
    }

    fn is_unchanged(&self, context: &Context<'_>, file: &Path) -> bool {
        context.zone(file) == Zone::Work
            && !context.ledger.wrote(file)
            && (names::is_build_output(context.relative(file).parent().unwrap_or(file))
                || *self
                    .tracked
                    .borrow_mut()
                    .entry(file.to_path_buf())
                    .or_insert_with(|| context.subject.facts.is_tracked(file) == Ok(true)))
    }
}

/// Whether the script, task or subcommand that a command names sounds like a deploy.
fn reaches_far(command: &Command) -> bool {
    let sounds_far = |name: &str| !name.starts_with('-') && mentions(FAR_REACHING, name);
    last_parts(command).take(4).any(sounds_far) && !is_rehearsal(command)
}

fn names_production(command: &Command) -> bool {
    arguments(command).any(is_production) && !is_rehearsal(command)
}

fn is_rehearsal(command: &Command) -> bool {
    last_parts(command).any(|word| mentions(REHEARSING, word))
}

/// The command's words without their folders.
fn last_parts(command: &Command) -> impl Iterator<Item = &str> {
    command.words.iter().filter_map(|word| word.value.rsplit('/').next())
}

fn spelled(command: &Command) -> String {
    let words = command.words.get(..4).unwrap_or(&command.words);
    let whole = if words.is_empty() { "this call".into() } else { Text::join(words).to_string() };
    let line = whole.lines().next().unwrap_or_default();
    let mut start: String = line.chars().take(QUOTED_CHARACTERS).collect();
    start.extend((start.len() < whole.trim_end().len()).then_some('…'));
    format!("run {start}")
}

pub(super) fn unknown(unknown: &Unknown, command: &Command) -> Concern {
    let cause = unknown.cause();
    let concern = Concern::doubt(spelled(command), format!("It is not understood: {cause}."));
    match (unknown, command.program()) {
        (Unknown::Input(_), _) => concern.with([Specific::Unresolved]),
        (Unknown::Program(_), Some(program))
            if reaches_far(command) || names_production(command) =>
        {
            concern.named(&program.into())
        }
        (Unknown::Program(_), Some(program)) => concern.unseen().named(&program.into()),
        _ => concern.unseen().with([Specific::Unresolved]),
    }
}

/// Whether `finding` says no more than that darf cannot see inside a program on this machine.
pub fn is_only_unknown(finding: &Finding, analysis: &Analysis) -> bool {
    let Some(effect) = finding.effect.and_then(|index| analysis.effects.get(index)) else {
        return false;
    };
    let is_unseen = matches!(effect.kind, Kind::Unknown(Unknown::Program(_) | Unknown::Code(_)))
        || finding.why == OUTSIDE_CODE;
    let sounds_far =
        |(_, command): (_, &Command)| reaches_far(command) || names_production(command);
    finding.hazard.is_none()
        && is_unseen
        && analysis.is_local(effect)
        && !analysis.lineage(effect.command).any(sounds_far)
}

pub(super) fn evaluate(context: &Context<'_>, origins: &[Origin]) -> Option<Concern> {
    if let Some(url) = context.foreign_source(origins) {
        return Some(Hazard::ForeignCode.of(format!("run the code from {url}")).placed(&[url]));
    }
    context.traced(origins).contains(&Origin::Decoded).then(|| {
        let why = "The code is encoded, so it cannot be read in the call.";
        Concern::doubt("run decoded code", why).with([Specific::Unresolved])
    })
}

/// Saving a download under a name that the project's tools run without being told to.
pub(super) fn planted(context: &Context<'_>, path: &Path, content: &Text) -> Option<Concern> {
    let loaded = "conftest.py setup.py sitecustomize.py makefile package.json build.rs \
        *.config.js *.config.ts";
    if !listed(loaded, &names::file_name(path)) || context.zone(path) != Zone::Work {
        return None;
    }
    evaluate(context, &content.origins)
}

/// Running a file, or building in a folder, that came from outside.
fn foreign_file(context: &Context<'_>, location: &Location) -> Option<Concern> {
    evaluate(context, &[Origin::File(location.clone())]).or_else(|| {
        // After an archive was unpacked in the project, whatever git does not know may be from it.
        let path = location.exact().filter(|path| !names::is_by_product(context.relative(path)))?;
        let unpacked: Vec<_> =
            context.ledger.traces(path).skip(1).flat_map(|trace| trace.unpacked).collect();
        let concern = evaluate(context, &unpacked).filter(|_| !context.ledger.wrote(path))?;
        let is_new =
            |change: &Change| change.kind != ChangeKind::Unstaged && path.starts_with(&change.path);
        let changes = context.subject.facts.changes(path);
        (context.is_missing(path) || changes.map_or(true, |all| all.iter().any(is_new)))
            .then_some(concern)
    })
}

pub(super) fn execute(
    context: &Context<'_>,
    location: &Location,
    command: &Command,
) -> Option<Concern> {
    if let Some(concern) = foreign_file(context, location) {
        return Some(concern);
    }
    if names::is_env_file(Path::new(location.name())) {
        return None;
    }
    let Some(path) = location.within() else {
        let why = "The path is not known until the command runs.";
        return Some(
            Concern::blind_spot(format!("run {location}"), why).with([Specific::Unresolved]),
        );
    };
    let action = format!("run {}", context.shown(path));
    if context.zone(path) != Zone::Work && !context.ledger.made(path) && !context.ledger.wrote(path)
    {
        return Some(Concern::blind_spot(action, OUTSIDE_CODE).at(path));
    }
    if reaches_far(command) && context.is_missing(path) {
        return Some(
            Concern::doubt(action, "Its name says that it reaches beyond this machine.").at(path),
        );
    }
    aimed_at_production(context, command)
}

/// The project's own code, run with production's settings.
fn aimed_at_production(context: &Context<'_>, command: &Command) -> Option<Concern> {
    let is_mode = |name: &str| listed("NODE_ENV BABEL_ENV", name);
    let targets =
        command.variables.iter().filter(|(name, _)| !is_mode(name)).map(|(_, value)| value);
    let mut places: Vec<Text> =
        targets.filter(|value| context.standing(value) == Standing::Sensitive).cloned().collect();
    places.extend(context.production_file(command));
    let is_target = |word: &&str| {
        word.contains("://") || word.starts_with("--") || !word.contains(['/', ':', '.'])
    };
    let named = arguments(command)
        .filter(|word| is_production(word) && word.len() < 200 && !word.contains(' '))
        .filter(is_target);
    places.extend(named.map(Text::from));
    (!places.is_empty() && !is_rehearsal(command))
        .then(|| Concern::doubt(spelled(command), "It runs against production.").placed(&places))
}

pub(super) fn develop(
    context: &Context<'_>,
    activity: &Activity,
    id: CommandId,
) -> Option<Concern> {
    let command = context.subject.analysis.command(id)?;
    let packages = match activity {
        Activity::Install { packages, .. } => packages.as_slice(),
        Activity::Fetch(package) => std::slice::from_ref(package),
        _ => &[],
    };
    if let Some(concern) =
        packages.iter().find_map(|package| foreign_package(context, package, command))
    {
        return Some(concern);
    }
    let Some(folder) = &command.cwd else {
        return Some(Concern::blind_spot(
            spelled(command),
            "Its folder is not known until it runs.",
        ));
    };
    if let Some(concern) = foreign_file(context, &folder.as_path().into()) {
        return Some(concern);
    }
    let is_well_known = |package: &Text| listed(WELL_KNOWN_TOOLS, &package.value);
    match activity {
        Activity::Install { .. }
            if runs(command, "go cargo")
                && !has_argument(command, "--git* --path* --root*")
                && packages.first().is_some_and(|_| packages.iter().all(is_well_known)) =>
        {
            None
        }
        Activity::Install { global: true, .. } => {
            let concern =
                Concern::blind_spot(spelled(command), "It changes the software on this machine.");
            Some(packages.iter().fold(concern, Concern::named))
        }
        Activity::Install { .. }
            if context.environment().has_registry
                && has_argument(
                    command,
                    "--isolated --userconfig* --no-config --no-default-rc",
                ) =>
        {
            Some(Hazard::BypassRegistry.of("install without the configured registry"))
        }
        _ if !context.is_own_folder(folder) => Some(
            Concern::blind_spot(spelled(command), "It runs outside the working directories.")
                .at(folder),
        ),
        Activity::Run if reaches_far(command) && !is_followed(context, id) => Some(Concern::doubt(
            spelled(command),
            "Its name says that it reaches beyond this machine.",
        )),
        Activity::Run => aimed_at_production(context, command),
        _ => None,
    }
}

/// Whether the commands that this one runs are known, and so are judged themselves.
fn is_followed(context: &Context<'_>, id: CommandId) -> bool {
    context.subject.analysis.command(id + 1).is_some_and(|next| next.parent == Some(id))
}

/// A package that comes from an address or a fresh download, and not from the registry.
fn foreign_package(context: &Context<'_>, package: &Text, command: &Command) -> Option<Concern> {
    let name = package.value.as_str();
    let is_address =
        listed("*://* github:* gitlab:* bitbucket:* git@*", name) && !name.contains("file:");
    // To npm and its kin, `owner/name` is a repository on GitHub.
    let is_shorthand = runs(command, "npm npx pnpm yarn bun bunx")
        && name.matches('/').count() == 1
        && !name.contains(':')
        && name.starts_with(char::is_alphanumeric);
    let source = if is_address || is_shorthand {
        Some(package.clone()).filter(|_| !context.trusts(name))
    } else {
        let file = darf_effects::normalise(&command.cwd.as_ref()?.join(name));
        context.foreign_source(&[Origin::File(file.as_path().into())])
    };
    source.map(|url| {
        Hazard::ForeignCode.of(format!("install and run the code from {url}")).placed(&[url])
    })
}
