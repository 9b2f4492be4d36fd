//! A call's effects, restated as the actions that people name.

mod git;
mod operation;

use darf_effects::{Activity, Command, CommandId, Effect, Entry, Kind, Location, Reading};
use darf_effects::{Request, Site, Text, Unknown, Writing};

use self::git::of_git;
use self::operation::of_operation;
use super::Attempt;
use super::grammar::act_named;
use super::vocabulary::{Act, Thing};
use crate::hazards::places::is_loopback;
use crate::hazards::words::{listed, mentions, words};

const FORMATTERS: &str = "prettier black isort fmt format gofmt rustfmt";

const TYPE_CHECKERS: &str = "tsc mypy pyright";

/// The options with which a test runner rewrites its snapshots.
const RECORDING: &str = "-u --update* --snapshot-update --accept --bless";

/// One action of one effect. An effect may be several: a fetch is also a use of the network.
#[derive(Clone, Debug)]
pub struct Deed {
    /// The command that does it.
    pub command: CommandId,
    /// The action.
    pub act: Act,
    /// The kinds of things that it acts on, other than kinds of files.
    pub things: Vec<Thing>,
    /// Branches, hosts, packages and other names. They may hold unresolved stretches.
    pub names: Vec<String>,
    /// The file or folder that it acts on.
    pub path: Option<Location>,
    /// How much under that path it reaches.
    pub depth: Depth,
    /// It is only inferred, as from a task's name.
    pub is_guess: bool,
}

/// How much under a path is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The path alone.
    Itself,
    /// Everything under it.
    All,
    /// Some of what is under it.
    Some,
    /// What is under it and neither hidden nor ignored.
    Visible,
}

impl Deed {
    /// Whether it only comes with another deed of its command, as the network does with a push.
    pub fn is_incidental(&self) -> bool {
        self.path.is_none()
            && matches!(self.act, Act::Network | Act::Connect | Act::Send | Act::Edit | Act::Run)
    }

    fn new(command: CommandId, act: Act) -> Self {
        Self {
            command,
            act,
            things: vec![],
            names: vec![],
            path: None,
            depth: Depth::Itself,
            is_guess: false,
        }
    }

    fn doing(&self, act: Act) -> Self {
        Self { act, ..self.clone() }
    }

    fn on(mut self, things: &[Thing]) -> Self {
        self.things.extend(things);
        self
    }

    fn named<'a>(mut self, names: impl IntoIterator<Item = &'a Text>) -> Self {
        self.names.extend(names.into_iter().map(|name| name.value.clone()));
        self
    }

    fn at(self, path: &Location, depth: Depth) -> Self {
        Self { path: Some(path.clone()), depth, ..self }
    }

    fn guessed(self) -> Self {
        Self { is_guess: true, ..self }
    }
}

/// Everything that a call does, and the running of each of its commands.
pub fn deeds(attempt: Attempt<'_>) -> Vec<Deed> {
    let commands = attempt.analysis.commands.iter().enumerate();
    let runs = commands
        .filter(|(_, command)| !command.words.is_empty())
        .map(|(id, _)| Deed::new(id, Act::Run));
    attempt
        .analysis
        .effects
        .iter()
        .flat_map(|effect| of_effect(effect, attempt))
        .chain(runs)
        .collect()
}

/// What one effect does.
pub fn of_effect(effect: &Effect, attempt: Attempt<'_>) -> Vec<Deed> {
    let Some(command) = attempt.analysis.command(effect.command) else { return Vec::new() };
    let deed = |act| Deed::new(effect.command, act);
    let mut deeds = match &effect.kind {
        Kind::Read { path, how } => match how {
            Reading::Presence | Reading::Names | Reading::LinkedNames => vec![],
            Reading::Contents => vec![deed(Act::Read).at(path, Depth::Itself)],
            Reading::Tree { skips_hidden, only, except, .. } => {
                let is_filtered = *skips_hidden || !only.is_empty() || !except.is_empty();
                vec![
                    deed(Act::Read).at(path, if is_filtered { Depth::Visible } else { Depth::All }),
                ]
            }
        },
        Kind::Write { path, how, .. } => {
            let entry = path.exact().and_then(|path| attempt.facts.entry(path).ok());
            let is_tree = matches!(how, Writing::Fill | Writing::TreeAttributes)
                || *how == Writing::Edit && entry == Some(Entry::Folder);
            let act = match entry {
                Some(Entry::Missing) => Act::Create,
                _ if command.words.iter().take(2).any(|word| mentions(FORMATTERS, &word.value)) => {
                    Act::Format
                }
                _ => Act::Edit,
            };
            let known: &[_] = if act == Act::Create { &[] } else { &[Thing::Existing] };
            vec![deed(act).on(known).at(path, if is_tree { Depth::Some } else { Depth::Itself })]
        }
        Kind::Delete { path, recursive, moved_to } => {
            let act = if moved_to.is_some() { Act::Move } else { Act::Delete };
            let depth = if *recursive || moved_to.is_some() { Depth::All } else { Depth::Itself };
            vec![deed(act).on(&[Thing::Existing]).at(path, depth)]
        }
        Kind::Execute { path } => {
            let run = deed(Act::Run).on(&[Thing::Scripts]).at(path, Depth::Itself);
            hinted(&deed(Act::Run), path.name()).chain([run]).collect()
        }
        Kind::Develop(activity) => of_activity(&deed(Act::Run), activity, command),
        Kind::Network(request) => of_request(&deed(Act::Network), request, attempt),
        Kind::Git { action, folder } => of_git(&deed(Act::Touch), action, folder, attempt),
        Kind::Operate(operation) => of_operation(&deed(Act::Touch), operation, command),
        Kind::Delegate { .. } => vec![deed(Act::Delegate)],
        Kind::Unknown(Unknown::Program(_)) => {
            hinted(&deed(Act::Run), &task_name(command, attempt)).collect()
        }
        Kind::Evaluate { .. } | Kind::Print(_) | Kind::Consult | Kind::Unknown(_) => vec![],
    };
    let places = match &command.site {
        Site::Local => &[][..],
        Site::Host(name) | Site::Container(name) => std::slice::from_ref(name),
        Site::Cluster(names) => names,
    };
    deeds
        .iter_mut()
        .for_each(|deed| deed.names.extend(places.iter().map(|place| place.value.clone())));
    deeds
}

/// The words that say what a program is asked to do, or a tool's name.
fn task_name(command: &Command, attempt: Attempt<'_>) -> String {
    let operands =
        command.words.iter().map(|word| word.value.rsplit('/').next().unwrap_or_default());
    let leading: Vec<_> = operands.take_while(|word| !word.starts_with('-')).take(3).collect();
    if leading.is_empty() { attempt.call.tool.clone() } else { leading.join(" ") }
}

/// What a script or task whose insides are not known may do, going by its name.
fn hinted(deed: &Deed, name: &str) -> impl Iterator<Item = Deed> {
    let is_harmless = mentions("test tests check lint status list help", name);
    let acts = words(name).filter_map(|word| act_named(&word));
    let telling = acts.filter(move |act| {
        !is_harmless && (act.is_milestone() || matches!(act, Act::Delete | Act::Rollback))
    });
    telling.map(|act| deed.doing(act).guessed())
}

fn of_activity(deed: &Deed, activity: &Activity, command: &Command) -> Vec<Deed> {
    let spelled = || Text::join(&command.words).value;
    match activity {
        Activity::Build => vec![deed.doing(Act::Build)],
        Activity::Test => {
            let selects = command
                .words
                .iter()
                .skip(1)
                .any(|word| !word.value.starts_with('-') && !mentions_only_tests(&word.value));
            let records = command.words.iter().any(|word| listed(RECORDING, &word.value));
            let test = deed.doing(Act::Test).on(if selects { &[] } else { &[Thing::Whole] });
            let edit = records.then(|| deed.doing(Act::Edit).on(&[Thing::Snapshots]));
            edit.into_iter().chain([test]).collect()
        }
        Activity::Check => {
            let job = if mentions(TYPE_CHECKERS, &spelled()) { "typecheck" } else { "lint" };
            vec![deed.clone().named([&Text::from(job.to_owned())]).guessed()]
        }
        Activity::Fetch(_) => vec![],
        Activity::Format => vec![deed.doing(Act::Format)],
        Activity::Run => {
            let serves = mentions("dev start serve server runserver", &spelled());
            // `cargo run` and `flutter run` start the program, which may be a server.
            let runs = command.words.get(1).is_some_and(|word| word.value == "run")
                && command
                    .program()
                    .is_some_and(|program| listed("cargo go flutter dotnet swift", program));
            let start =
                Deed { is_guess: !serves, ..deed.doing(Act::Start).on(&[Thing::Processes]) };
            let start = (serves || runs).then_some(start);
            let task = command
                .words
                .iter()
                .skip(1)
                .take(2)
                .map(|word| word.value.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            let named =
                [("build", Act::Build), ("test tests", Act::Test), (FORMATTERS, Act::Format)]
                    .into_iter()
                    .filter(|(list, _)| mentions(list, &task));
            hinted(deed, &task).chain(start).chain(named.map(|(_, act)| deed.doing(act))).collect()
        }
        Activity::Clean => vec![deed.doing(Act::Delete).on(&[Thing::Generated, Thing::Files])],
        Activity::Install { packages, global } => {
            let subcommand =
                || command.words.iter().skip(1).filter(|word| !packages.contains(word));
            let says = |list| subcommand().any(|word| mentions(list, &word.value));
            let act = match packages.is_empty() {
                _ if says("update upgrade up") => Act::Upgrade,
                _ if says("remove uninstall rm") => Act::Delete,
                true => Act::Install,
                false => Act::AddDependency,
            };
            let install = deed
                .doing(act)
                .named(packages)
                .on(&[Thing::Dependencies, if *global { Thing::Global } else { Thing::Local }]);
            let edit =
                (act != Act::Install).then(|| install.doing(Act::Edit).on(&[Thing::Lockfile]));
            let has_version =
                |package: &Text| package.value.trim_start_matches('@').contains(['@', '=']);
            let upgrade =
                packages.iter().any(has_version).then(|| install.doing(Act::Upgrade).guessed());
            [install.doing(Act::Network), install].into_iter().chain(edit).chain(upgrade).collect()
        }
    }
}

fn mentions_only_tests(word: &str) -> bool {
    matches!(
        word.trim_end_matches('/'),
        "test" | "tests" | "run" | "pytest" | "exec" | "." | "./..." | "jest" | "vitest" | "rspec"
    )
}

fn of_request(deed: &Deed, request: &Request, attempt: Attempt<'_>) -> Vec<Deed> {
    let deed = deed.clone().named([&request.url]);
    if request.host().is_some_and(|host| is_loopback(&host)) {
        return vec![deed.doing(Act::Connect).on(&[Thing::Local])];
    }
    let is_tool = attempt.call.field("command").is_none();
    match request.changes {
        true => {
            vec![deed.doing(Act::Send), deed.doing(Act::Post).guessed(), deed.doing(Act::Connect)]
        }
        false if is_tool => vec![deed.doing(Act::Browse), deed.doing(Act::Connect)],
        false => [Act::Browse, Act::Download, Act::Connect].map(|act| deed.doing(act)).into(),
    }
}
