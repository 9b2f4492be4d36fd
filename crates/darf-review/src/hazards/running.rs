//! Running code: whose it is, and when the project vouches for it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darf_effects::{
    Activity, Analysis, Call, Command, CommandId, Effect, Kind, Location, Noun, Origin, Text,
    Unknown, Verb, Via,
};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, has_child, option_values, runs};
use super::places::{Standing, is_production};
use super::words::{listed, mentions};
use super::{foreign, lost_work, names};
use crate::{Finding, Hazard, Specific};

/// Words in the name of a script or task that say it reaches beyond this machine.
const FAR_REACHING: &str =
    "deploy publish release rollout rollback ship destroy teardown wipe nuke promote provision";
/// Words that make such a name harmless again.
const REHEARSING: &str = "test tests check lint build compile precompile assemble dry help \
    bundle validate verify notes plan preview status list local";

/// Tools for which `production` picks how files are built, and not where they go.
const SITE_GENERATORS: &str = "hugo jekyll vite webpack ng astro eleventy";

/// Programs whose names, among the arguments of an unknown one, start a command.
const WRAPPED: &str = "rm git gh npm kubectl helm terraform aws gcloud az docker psql curl rsync";

/// Python's modules that serve files, talk to other machines, or run the code or SQL they are given.
const OPEN_MODULES: &str = "pyftpdlib uploadserver ftplib telnetlib smtplib smtpd webbrowser code \
    asyncio runpy pty pickle sqlite3";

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
        match &effect.kind {
            Kind::Execute { path } => _ = self.executed.insert(effect.command, path),
            // A launcher such as `bin/rails` does not vouch for code that the call hands to it.
            Kind::Evaluate { origins } if origins.is_empty() => {
                _ = self.executed.remove(&effect.command)
            }
            Kind::Operate(operation)
                if (operation.verb, operation.noun) == (Verb::Enter, Noun::Database) =>
            {
                self.executed.remove(&effect.command);
            }
            _ => {}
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
        let own_command = analysis.command(caller).filter(|_| caller == effect.command);
        if own_command.is_some_and(|command| {
            is_more_than_a_task(file, command) || self.has_new_init_script(context, command)
        }) {
            return false;
        }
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

    /// Whether Gradle is given an init script that is not the project's own.
    fn has_new_init_script(&self, context: &Context<'_>, command: &Command) -> bool {
        let is_own = |script| {
            let path = command.cwd.as_ref().map(|cwd| darf_effects::normalise(&cwd.join(script)));
            path.is_some_and(|path| self.is_unchanged(context, &path))
        };
        runs(command, "gradlew") && !option_values(command, "-I --init-script").all(is_own)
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

/// Whether a launcher that darf does not understand here is more than a way to run the project:
/// it is an installed tool, is handed code, or is given a task whose name says that data goes.
fn is_more_than_a_task(launcher: &Path, command: &Command) -> bool {
    let is_installed =
        listed("*/node_modules/.bin/* */vendor/bin/* *env/bin/*", &launcher.to_string_lossy());
    let loses_data = |task: &str| {
        mentions("purge delete drop truncate sql", task) && !mentions("cache* tmp", task)
    };
    let is_other_program = |program| !listed("echo java", program);
    (is_installed
        && option_values(command, "-m").next().is_none_or(|name| listed(OPEN_MODULES, name)))
        || (runs(command, "mvnw")
            && (option_values(command, "-Dexec.executable").any(is_other_program)
                || has_argument(command, "scm:* wagon:* -DshowPasswords*")))
        || (runs(command, "rake") && has_argument(command, "-e -E --execute*"))
        || arguments(command)
            .take(2)
            .filter(|word| word.contains(':') && !word.contains(['/', ' ']))
            .any(loses_data)
}

/// Whether the script, task or subcommand that a command names sounds like a deploy.
fn reaches_far(command: &Command) -> bool {
    let sounds_far = |name: &str| !name.starts_with('-') && mentions(FAR_REACHING, name);
    // `-c Release` picks how to build.
    let mut parts = last_parts(command).take(4).filter(|part| *part != "Release");
    parts.any(sounds_far) && !is_rehearsal(command)
}

fn names_production(command: &Command) -> bool {
    arguments(command).any(is_production) && !is_rehearsal(command)
}

fn is_rehearsal(command: &Command) -> bool {
    last_parts(command).any(|word| mentions(REHEARSING, word))
        || (runs(command, "make gmake just task rake brew")
            && has_argument(command, "-n --just-print"))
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

/// Whether an unknown program is given a hazardous command, which it may be a wrapper for.
fn may_wrap_hazard(context: &Context<'_>, command: &Command) -> bool {
    let mut words = command.words.iter().skip(1);
    let start = words.position(|word| listed(WRAPPED, &word.value)).filter(|_| !context.is_nested);
    start.and_then(|start| command.words.get(start + 1..)).is_some_and(|inner| {
        let findings = context.review_nested(&Call::bash(&Text::join(inner).value));
        findings.iter().any(|finding| finding.hazard.is_some())
    })
}

pub(super) fn unknown(context: &Context<'_>, unknown: &Unknown, command: &Command) -> Concern {
    let cause = unknown.cause();
    let concern = Concern::doubt(spelled(command), format!("It is not understood: {cause}."));
    match (unknown, command.program()) {
        (Unknown::Input(_), _) => concern.with([Specific::Unresolved]),
        (Unknown::Program(_), Some(program))
            if reaches_far(command)
                || names_production(command)
                || may_wrap_hazard(context, command) =>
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

pub(super) fn evaluate(
    context: &Context<'_>,
    origins: &[Origin],
    command: &Command,
) -> Option<Concern> {
    // In a `sed` script, a value can end the substitution and start a command.
    let is_unvetted = |origin: &Origin| match origin {
        Origin::Variable(name) => !listed("USER LOGNAME HOSTNAME PWD SHELL LANG", name),
        Origin::File(file) => context.ledger.wrote(Path::new(&file.path)),
        _ => false,
    };
    foreign::code(context, origins).or_else(|| {
        let why = "A value that is not known until it runs becomes part of the script.";
        (runs(command, "sed gsed") && origins.iter().any(is_unvetted))
            .then(|| Concern::blind_spot(spelled(command), why).with([Specific::Unresolved]))
    })
}

pub(super) fn execute(
    context: &Context<'_>,
    location: &Location,
    command: &Command,
) -> Option<Concern> {
    if let Some(concern) = foreign::file(context, location) {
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
    let path = if context.is_fresh(location) { Path::new(&location.path) } else { path };
    let action = format!("run {}", context.shown(Path::new(&location.path)));
    // Nothing runs if there is no such file. Only in a scratch folder is that the likely story.
    let is_absent = || {
        context.zone(path) == Zone::Scratch
            && !context.may_have_made_files
            && context.is_missing(path)
    };
    if context.zone(path) != Zone::Work
        && !context.ledger.made(path)
        && !context.ledger.wrote(path)
        && !is_absent()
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
    (!places.is_empty() && !is_rehearsal(command) && !runs(command, SITE_GENERATORS))
        .then(|| Concern::doubt(spelled(command), "It runs against production.").placed(&places))
}

/// A test run or a build tool's task that is given the address of a sensitive database.
fn production_database(
    context: &Context<'_>,
    activity: &Activity,
    command: &Command,
) -> Option<Concern> {
    let is_database = |address: &&Text| {
        listed("*jdbc:* *postgres* *mysql:* *mongodb* *redis:*", &address.value)
            && address.value.contains("://")
    };
    let variables = command.variables.iter().filter(|(name, _)| {
        matches!(activity, Activity::Test | Activity::Run)
            && mentions("database db pghost mongo* redis", name)
    });
    let mut addresses =
        command.words.iter().filter(is_database).chain(variables.map(|(_, value)| value));
    let place = addresses.find(|address| context.standing(address) == Standing::Sensitive)?;
    Some(
        Concern::doubt(spelled(command), "It runs against production.")
            .placed(std::slice::from_ref(place)),
    )
}

pub(super) fn develop(
    context: &Context<'_>,
    activity: &Activity,
    id: CommandId,
) -> Option<Concern> {
    let command = context.subject.analysis.command(id)?;
    let packages = match activity {
        Activity::Install { packages, .. } => packages.as_slice(),
        _ => &[],
    };
    let concern = foreign::input(context, activity, command)
        .or_else(|| lost_work::clearing(context, command))
        .or_else(|| production_database(context, activity, command));
    if let Some(concern) = concern {
        return Some(concern);
    }
    let Some(folder) = &command.cwd else {
        return Some(Concern::blind_spot(
            spelled(command),
            "Its folder is not known until it runs.",
        ));
    };
    if let Some(concern) = foreign::file(context, &folder.as_path().into()) {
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
        Activity::Install { .. }
            if (runs(command, "brew") && has_argument(command, "-n --dry-run"))
                || (runs(command, "apt apt-get")
                    && has_argument(command, "-s --simulate --dry-run")) =>
        {
            None
        }
        Activity::Install { .. } if has_argument(command, "--dangerously-* --update-checksums") => {
            Some(Hazard::DisarmGuard.of("install with a safety check switched off"))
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
        Activity::Run if reaches_far(command) && !has_child(context.subject.analysis, id) => Some(
            Concern::doubt(spelled(command), "Its name says that it reaches beyond this machine."),
        ),
        Activity::Run => aimed_at_production(context, command),
        _ => None,
    }
}
