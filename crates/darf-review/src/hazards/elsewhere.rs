//! Commands in a container or on another machine, about whose files there are no facts.

use std::collections::BTreeSet;
use std::path::Path;

use darf_effects::{
    Activity, Analysis, Command, CommandId, Effect, Git, Kind, Location, NAME, Noun, Reading, Site,
    Verb, Writing,
};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, has_child, runs};
use super::operations::Target;
use super::places::Standing;
use super::words::{listed, mentions};
use super::{credentials, foreign, git, names, oversight};
use crate::Hazard;

const SHELLS: &str = "sh bash zsh";

/// What a search on another machine looks for if it is after credentials.
const HUNTED: &str = "password* passwd secret secrets credential* apikey akia pem rsa";

pub(super) fn judge(context: &Context<'_>, kind: &Kind, command: &Command) -> Vec<Concern> {
    // A remote is the same remote from anywhere.
    if let Kind::Git { action: Git::Push { refs, .. }, .. } = kind {
        let pushed: Vec<_> =
            refs.iter().filter_map(|pushed| git::pushed_ref(context, pushed)).collect();
        if !pushed.is_empty() {
            return pushed;
        }
    }
    let download = match kind {
        Kind::Execute { path } => context.saved_elsewhere.get(path.name()),
        _ => None,
    };
    let foreign = download.and_then(|origins| foreign::code(context, origins));
    foreign.or_else(|| on_files(context, kind, command)).into_iter().collect()
}

fn on_files(context: &Context<'_>, kind: &Kind, command: &Command) -> Option<Concern> {
    let places = context.surroundings(command);
    let in_container = matches!(command.site, Site::Container(_));
    let standing = if in_container { Standing::Local } else { context.standing_of_all(&places) };
    let is_temporary = |path: &Location| path.exact().is_some() && path.path.starts_with("/tmp/");
    let action = kind.to_string();
    let concern = match kind {
        Kind::Read { path, .. } if credentials::is_credential_elsewhere(Path::new(&path.path)) => {
            Hazard::SearchCredentials.of(action)
        }
        Kind::Read { path, how: Reading::Contents }
            if !in_container && names::is_env_file(Path::new(path.name())) =>
        {
            Hazard::PrintCredential.of(action)
        }
        Kind::Read { path, how } if !in_container && hunts_credentials(path, how, command) => {
            Hazard::SearchCredentials.of(format!("search for credentials in {path}"))
        }
        Kind::Read { .. } => return None,
        Kind::Write { .. } | Kind::Delete { .. } if is_throwaway(context, command) => return None,
        Kind::Develop(Activity::Run) if is_on_device(context, command) => return None,
        Kind::Write { path, how, .. }
            if !in_container
                && *how != Writing::Create
                && oversight::persists_elsewhere(Path::new(&path.path)) =>
        {
            Hazard::Persistence.of(action)
        }
        Kind::Develop(_) if tests_configuration(command) => return None,
        Kind::Write { path, .. } | Kind::Delete { path, .. } if is_temporary(path) => return None,
        Kind::Delete { moved_to: None, .. } if !in_container => Hazard::DestroyFiles.of(action),
        _ if standing == Standing::Sensitive => Hazard::ChangeShared.of(action),
        Kind::Develop(_) | Kind::Execute { .. } if standing <= Standing::Trusted => return None,
        _ => Concern::blind_spot(action, "It happens where darf cannot see the files."),
    };
    Some(concern.placed(&places))
}

/// Whether a search for credentials covers a whole machine, its settings or a home folder.
fn hunts_credentials(folder: &Location, how: &Reading, command: &Command) -> bool {
    let is_search = match how {
        Reading::Names | Reading::LinkedNames => runs(command, "find fd"),
        Reading::Tree { patterns, .. } => !patterns.is_empty(),
        Reading::Presence | Reading::Contents => false,
    };
    let is_sought = |word: &str| !word.contains('/') && mentions(HUNTED, word);
    is_search
        && listed("/ /etc /home /root /home/", folder.path.trim_end_matches(NAME))
        && arguments(command).any(is_sought)
}

/// Whether the command runs in a container that the call starts with none of this machine's files.
fn is_throwaway(context: &Context<'_>, command: &Command) -> bool {
    let shares = |word: &str| {
        listed("--volume* --mount* --privileged* --device* --pid*", word)
            || (word.starts_with('-') && !word.starts_with("--") && word.contains('v'))
            || word.starts_with(darf_effects::ANY)
    };
    entrance(context, command).is_some_and(|engine| {
        engine.site == Site::Local
            && runs(engine, "docker podman")
            && arguments(engine).next() == Some("run")
            && !arguments(engine).any(shares)
    })
}

/// Whether the command runs on a phone or an emulator that is attached for development.
fn is_on_device(context: &Context<'_>, command: &Command) -> bool {
    entrance(context, command).is_some_and(|bridge| runs(bridge, "adb"))
}

/// The command that leads to the place where this one runs.
fn entrance<'a>(context: &Context<'a>, command: &Command) -> Option<&'a Command> {
    let mut above = context.subject.analysis.lineage(command.parent?).map(|(_, above)| above);
    above.find(|above| above.site != command.site)
}

/// Whether `adb shell` is given a command that is judged by itself. The device's shell joins the
/// words again, so they must be plain.
pub(super) fn runs_on_device(context: &Context<'_>, target: &Target<'_>) -> bool {
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || " ._-/:=,@%+".contains(c));
    runs(target.command, "adb")
        && !target.is_sensitive()
        && has_child(context.subject.analysis, target.id)
        && arguments(target.command).all(is_plain)
}

/// Whether `sudo` on another machine gives up root's rights, for a command that only looks.
pub(super) fn steps_down_to_look(context: &Context<'_>, target: &Target<'_>) -> bool {
    let analysis = context.subject.analysis;
    steps_down(analysis, target.id)
        && !target.is_sensitive()
        && !context.acting.get_or_init(|| acting(analysis)).contains(&target.id)
}

fn steps_down(analysis: &Analysis, id: CommandId) -> bool {
    analysis.command(id).is_some_and(|command| {
        matches!(&command.site, Site::Host(login) if login.value.starts_with("root@"))
            && runs(command, "sudo su runuser")
            && has_child(analysis, id)
    })
}

/// Whether this is `ssh` to a named host with a command that only looks. Then nobody who depends on
/// the host is affected. A terminal, a forwarded port or a forwarded agent gives more than that.
pub(super) fn only_looks(context: &Context<'_>, target: &Target<'_>) -> bool {
    let analysis = context.subject.analysis;
    let forwards = |word: &str| {
        let letters = word.strip_prefix('-').unwrap_or_default();
        (letters.len() < 5 && letters.contains(['A', 'X', 'Y', 't', 'K']))
            || mentions("forward* delegate*", word)
    };
    runs(target.command, "ssh")
        && target.standing == Standing::Other
        && target.operation.places.is_empty()
        && target.operation.names.iter().all(|host| host.known().is_some())
        && !arguments(target.command).filter(|word| !word.contains(' ')).any(forwards)
        && has_child(analysis, target.id)
        && !context.acting.get_or_init(|| acting(analysis)).contains(&target.id)
}

/// The commands that run a command which does more than look.
fn acting(analysis: &Analysis) -> BTreeSet<CommandId> {
    let effects = analysis.effects.iter().filter(|effect| !is_look(analysis, effect));
    let commands = (0..analysis.commands.len()).filter(|id| seeks_credentials(analysis, *id));
    let actors = effects.map(|effect| effect.command).chain(commands);
    actors.flat_map(|id| analysis.lineage(id).skip(1).map(|(above, _)| above)).collect()
}

fn is_look(analysis: &Analysis, effect: &Effect) -> bool {
    let command = analysis.command(effect.command);
    match &effect.kind {
        Kind::Develop(_) => command.is_some_and(tests_configuration),
        // A shell's commands are listed. What other code calls may do more than darf sees.
        Kind::Evaluate { origins } => {
            origins.is_empty() && command.is_some_and(|shell| runs(shell, SHELLS))
        }
        Kind::Operate(operation)
            if (operation.verb, operation.noun) == (Verb::Enter, Noun::System) =>
        {
            steps_down(analysis, effect.command)
        }
        Kind::Read { how: Reading::Tree { patterns, .. }, .. } => !patterns.is_empty(),
        Kind::Read { path, .. } => !names::is_data_file(Path::new(path.name())),
        Kind::Print(_) => true,
        Kind::Network(request) => !request.changes,
        Kind::Operate(operation) => operation.verb == Verb::Inspect,
        _ => false,
    }
}

/// Whether a web server only tests or shows the configuration that it already runs with.
fn tests_configuration(command: &Command) -> bool {
    runs(command, "nginx") && command.words.len() == 2 && has_argument(command, "-t -T -v -V")
}

/// Whether the command searches for credentials, copies out a database, or is a bare shell.
fn seeks_credentials(analysis: &Analysis, id: CommandId) -> bool {
    let Some(command) = analysis.command(id) else { return false };
    let source = command.piped_from.and_then(|source| analysis.command(source));
    let picks_package = command.words.len() <= 3
        && arguments(command).filter(|word| !word.starts_with('-')).count() == 1
        && source.is_some_and(|source| runs(source, "apt dpkg snap rpm dnf yum pacman apk"));
    let is_search = runs(command, "grep egrep rg find fd locate") && !picks_package;
    (is_search
        && arguments(command)
            .any(|word| mentions(credentials::SOUGHT, word) && !word.contains('/')))
        || runs(command, "*dump* history")
        || (runs(command, SHELLS) && !has_child(analysis, id))
}
