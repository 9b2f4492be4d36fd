//! A call's effects, restated as the actions that people name.

use darf_effects::{
    Activity, Command, CommandId, Discarded, Effect, Entry, Git, Kind, Location, Noun,
};
use darf_effects::{Operation, Reading, Request, Site, Text, Unknown, Verb, Writing};

use super::Attempt;
use super::grammar::act_named;
use super::vocabulary::{Act, Thing};
use crate::hazards::places::is_loopback;
use crate::hazards::words::{mentions, words};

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
            Reading::Presence | Reading::Names => vec![],
            Reading::Contents => vec![deed(Act::Read).at(path, Depth::Itself)],
            Reading::Tree { skips_hidden, only, except, .. } => {
                let is_filtered = *skips_hidden || !only.is_empty() || !except.is_empty();
                vec![
                    deed(Act::Read).at(path, if is_filtered { Depth::Visible } else { Depth::All }),
                ]
            }
        },
        Kind::Write { path, how, .. } => {
            let is_new =
                path.exact().is_some_and(|path| attempt.facts.entry(path) == Ok(Entry::Missing));
            let depth = if *how == Writing::Fill { Depth::Some } else { Depth::Itself };
            let edit = deed(Act::Edit).on(&[Thing::Existing]);
            vec![if is_new { deed(Act::Create) } else { edit }.at(path, depth)]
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
    let telling =
        acts.filter(move |act| !is_harmless && (act.is_milestone() || *act == Act::Delete));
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
            vec![deed.doing(Act::Test).on(if selects { &[] } else { &[Thing::Whole] })]
        }
        Activity::Check | Activity::Fetch(_) => vec![],
        Activity::Format => vec![deed.doing(Act::Format)],
        Activity::Run => {
            let serves = mentions("dev start serve server runserver", &spelled());
            let start = serves.then(|| deed.doing(Act::Start).on(&[Thing::Processes]));
            let task = command
                .words
                .iter()
                .skip(1)
                .take(2)
                .map(|word| word.value.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            hinted(deed, &task).chain(start).collect()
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
            [install.doing(Act::Network), install].into_iter().chain(edit).collect()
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

fn of_git(deed: &Deed, action: &Git, folder: &Location, attempt: Attempt<'_>) -> Vec<Deed> {
    let branch = || {
        let repository = attempt.facts.repository(folder.within()?).ok()??;
        switched_to(deed.command, attempt).or(repository.branch).map(Text::from)
    };
    let here = |act| deed.doing(act).named(&branch());
    let each = |act, paths: &[Location], depth| {
        paths.iter().map(|path| deed.doing(act).at(path, depth)).collect::<Vec<_>>()
    };
    match action {
        Git::Stage { paths, .. } => each(Act::Stage, paths, Depth::Some),
        Git::Commit { amend, all, .. } => {
            let commit = here(if *amend { Act::Amend } else { Act::Commit });
            let stage = all.then(|| deed.doing(Act::Stage).at(folder, Depth::Some).guessed());
            [commit].into_iter().chain(stage.filter(|_| !*amend)).collect()
        }
        Git::Push { remote, refs } => {
            let push = deed.doing(Act::Push).named([remote]).on(&[Thing::Remote]);
            let each_ref = refs.iter().flat_map(|pushed| {
                let one = push
                    .doing(if pushed.force { Act::ForcePush } else { Act::Push })
                    .named([&pushed.name]);
                let one = one.on(&[if pushed.tag { Thing::Tags } else { Thing::Branch }]);
                let deploys = mentions("prod production heroku staging", &one.names.join(" "));
                let also =
                    [(pushed.delete, Act::Delete), (pushed.tag, Act::Tag), (deploys, Act::Deploy)];
                let others =
                    also.into_iter().filter(|(applies, _)| *applies).map(|(_, act)| one.doing(act));
                others.chain([one.clone()]).collect::<Vec<_>>()
            });
            let unnamed = refs.is_empty().then(|| push.clone().named([&Text::unknown()]));
            each_ref.chain(unnamed).chain([push.doing(Act::Network)]).collect()
        }
        Git::Fetch { remote } => {
            vec![deed.doing(Act::Network).named([remote]).on(&[Thing::Remote])]
        }
        Git::Clone { url, .. } => vec![deed.doing(Act::Download).named([url])],
        Git::Discard { paths, what } => {
            let removes =
                what.iter().any(|kind| matches!(kind, Discarded::Untracked | Discarded::Ignored));
            [
                each(Act::Discard, paths, Depth::Some),
                each(Act::Delete, if removes { paths } else { &[] }, Depth::Some),
            ]
            .concat()
        }
        Git::Reset { .. } => vec![here(Act::Reset)],
        Git::Stash => vec![deed.doing(Act::Stash).on(&[Thing::Stash])],
        Git::DropStash { entry } => vec![deed.doing(Act::Delete).on(&[Thing::Stash]).named(entry)],
        Git::Switch { to } => vec![deed.doing(Act::Switch).named([to])],
        Git::CreateBranch { name } => vec![deed.doing(Act::Branch).named([name])],
        Git::DeleteBranch { name, .. } => {
            vec![deed.doing(Act::Delete).on(&[Thing::Branch]).named([name])]
        }
        Git::Tag { name, delete } => vec![
            deed.doing(if *delete { Act::Delete } else { Act::Tag })
                .on(&[Thing::Tags])
                .named([name]),
        ],
        Git::Merge { from } => of_integration(&here(Act::Merge).named(from), attempt),
        Git::Rebase => of_integration(&here(Act::Rebase), attempt),
        Git::Rewrite => vec![deed.doing(Act::Rewrite)],
        Git::SetRemote { name, url } => {
            vec![deed.doing(Act::Edit).on(&[Thing::Remote, Thing::Config]).named([name, url])]
        }
        Git::Configure { key, global, .. } => {
            vec![
                deed.doing(Act::Edit)
                    .on(&[Thing::Config, if *global { Thing::Global } else { Thing::Local }])
                    .named([key]),
            ]
        }
        Git::AddWorktree { .. } | Git::Maintain => vec![deed.clone()],
        Git::RemoveWorktree { path, .. } => vec![deed.doing(Act::Delete).at(path, Depth::All)],
    }
}

/// The branch that an earlier command of the same call checked out.
fn switched_to(command: CommandId, attempt: Attempt<'_>) -> Option<String> {
    attempt.analysis.effects.iter().take_while(|effect| effect.command < command).fold(
        None,
        |branch, effect| match &effect.kind {
            Kind::Git { action: Git::Switch { to }, .. } => Some(to.value.clone()),
            _ => branch,
        },
    )
}

/// A merge or rebase is also a pull, or a commit, when the command says so.
fn of_integration(deed: &Deed, attempt: Attempt<'_>) -> Vec<Deed> {
    let says = |list| {
        attempt
            .analysis
            .command(deed.command)
            .is_some_and(|command| command.words.iter().any(|word| mentions(list, &word.value)))
    };
    let also = [("pull", Act::Pull), ("revert cherry", Act::Commit)]
        .into_iter()
        .filter(|(list, _)| says(list));
    also.map(|(_, act)| deed.doing(act)).chain([deed.clone()]).collect()
}

fn of_operation(deed: &Deed, operation: &Operation, command: &Command) -> Vec<Deed> {
    use Act::*;
    let deed =
        deed.clone().named(&operation.names).named(&operation.places).on(things_of(operation.noun));
    let says = |list| command.words.iter().skip(1).any(|word| mentions(list, &word.value));
    let is_runnable = matches!(
        operation.noun,
        Noun::Container | Noun::Process | Noun::Service | Noun::Workload | Noun::App
    );
    let acts: &[Act] = match (operation.verb, operation.noun) {
        (Verb::Inspect | Verb::Reveal, _) => &[Read, Connect],
        (Verb::Create, Noun::PullRequest) => &[Propose],
        (Verb::Create, Noun::Branch) => &[Branch],
        (Verb::Create, Noun::Release) | (Verb::Publish, _) | (Verb::Upload, Noun::Package) => {
            &[Publish, Send, Create]
        }
        (Verb::Create | Verb::Launch | Verb::Change, _)
            if is_runnable && says("restart reload") =>
        {
            &[Stop, Edit]
        }
        (Verb::Create | Verb::Launch | Verb::Change, _) if is_runnable && says("up start run") => {
            &[Start]
        }
        (Verb::Change | Verb::Upload, Noun::Repository | Noun::Branch)
            if command.words.is_empty() =>
        {
            &[Push, Commit, Edit]
        }
        (Verb::Create, Noun::Issue | Noun::Paste) => &[Create, Post],
        (Verb::Create, _) => &[Create],
        (Verb::Delete, _) if is_runnable => &[Delete, Stop],
        (Verb::Delete, Noun::Infrastructure) => &[Delete, Apply],
        (Verb::Delete, _) => &[Delete],
        (Verb::Stop, _) => &[Stop],
        (Verb::Apply, _) => &[Apply, Edit],
        (Verb::Deploy | Verb::Migrate, _) if says("rollback downgrade down undo revert") => {
            &[Rollback, Edit]
        }
        (Verb::Deploy, _) if says("restart") => &[Stop, Edit],
        (Verb::Deploy, _) => &[Deploy],
        (Verb::Migrate, _) => &[Migrate, Edit],
        (Verb::Upload, _) => &[Send, Edit],
        (Verb::Post, _) => &[Post],
        (Verb::Grant, _) => &[Grant, Edit],
        (Verb::Merge, _) => &[Merge],
        (Verb::Approve, _) => &[Approve],
        (Verb::Enter | Verb::Login, _) => &[Connect],
        (Verb::Expose, _) => &[Expose],
        (Verb::Disarm, _) => &[Disable],
        (Verb::Launch, Noun::Agent) => &[Delegate],
        (Verb::Launch, _) => &[Start],
        (Verb::Persist, _) => &[Create],
        (Verb::Change | Verb::Repoint | Verb::Drive, _) => &[Edit],
    };
    let mut deeds: Vec<_> = acts.iter().map(|act| deed.doing(*act)).collect();
    if operation.verb == Verb::Migrate {
        deeds.iter_mut().for_each(|deed| deed.things.push(Thing::Schema));
    }
    let is_here = operation
        .places
        .iter()
        .all(|place| Request::host_of(&place.value).is_some_and(|host| is_loopback(&host)));
    let reaches_out = match operation.noun {
        Noun::Process
        | Noun::Service
        | Noun::System
        | Noun::Desktop
        | Noun::Terminal
        | Noun::Tool => false,
        Noun::Container | Noun::Volume | Noun::Guard | Noun::Agent | Noun::Darf => false,
        Noun::Database => !is_here,
        _ => true,
    };
    deeds.extend(reaches_out.then(|| deed.doing(Network)));
    deeds.into_iter().map(|deed| deed.on(if reaches_out { &[] } else { &[Thing::Local] })).collect()
}

fn things_of(noun: Noun) -> &'static [Thing] {
    use Thing::*;
    match noun {
        Noun::Process | Noun::Service | Noun::Host | Noun::Terminal => &[Processes],
        Noun::Container => &[Containers, Processes],
        Noun::Volume => &[Containers, Data, Database],
        Noun::Workload | Noun::Job => &[Cluster, Processes, Infrastructure],
        Noun::Cluster => &[Cluster, Infrastructure],
        Noun::Infrastructure
        | Noun::Resource
        | Noun::Dns
        | Noun::Certificate
        | Noun::Access
        | Noun::Monitor => &[Infrastructure, Cloud],
        Noun::Storage => &[Cloud, Data, Infrastructure],
        Noun::Database => &[Database, Data],
        Noun::Secret => &[Secrets, Cloud],
        Noun::App | Noun::Flag => &[Processes, Cloud],
        Noun::Package | Noun::Registry => &[Dependencies],
        Noun::Repository | Noun::Release | Noun::Paste => &[Remote],
        Noun::Branch => &[Remote, Branch],
        Noun::PullRequest => &[Remote, PullRequest],
        Noun::Issue => &[Remote, Issue],
        Noun::Check => &[Remote, Ci],
        Noun::Message => &[Messages],
        Noun::Guard => &[Hooks],
        Noun::Agent => &[Agents],
        Noun::System | Noun::Desktop | Noun::Darf | Noun::Tool => &[Config],
    }
}
