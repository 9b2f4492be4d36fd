//! Reading, printing and storing credentials.

use std::path::Path;

use darf_effects::{Command, CommandId, Location, Origin, Reading, Text, secrets};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, runs};
use super::flow::Secrecy;
use super::names::{self, file_name};
use super::places::is_production;
use super::words::{listed, mentions};
use crate::Hazard;

/// Programs that sign in with the credential files that they are pointed at.
const CLIENTS: &str = "ssh scp sftp ssh-add ssh-keygen ssh-copy-id git kubectl oc helm k9s \
    kustomize \
    flux argocd aws gcloud az terraform ansible* npm pnpm yarn twine mvn psql mysql gpg wc";

/// Words that someone who is looking for credentials searches for.
const SOUGHT: &str = "*secret* *token* *passw* pass *apikey* key keys credential* private bearer \
    auth aws akia ghp sk pem rsa ed kdbx env netrc api";

pub(super) fn read(
    context: &Context<'_>,
    location: &Location,
    how: &Reading,
    command: &Command,
) -> Option<Concern> {
    let spelled = Path::new(&location.path);
    if *how == Reading::Presence {
        return None;
    }
    let real = location.exact().and_then(|path| context.followed(path));
    let path = real.as_deref().unwrap_or(spelled);
    let found =
        |hazard: Hazard, verb| Some(hazard.of(format!("{verb} {}", context.shown(path))).at(path));
    let folder = real.as_deref().or(location.within());
    let is_outside = || folder.is_some_and(|folder| !context.is_own_folder(folder));
    let seeks = |text: &str| !text.starts_with(['/', '-']) && mentions(SOUGHT, text);
    if *how == Reading::Names {
        let is_finder = runs(command, "find fd fdfind locate mdfind");
        let hunts = ((is_finder && arguments(command).any(seeks))
            || context.subject.call.field("pattern").is_some_and(seeks))
            && folder.is_some_and(|folder| is_broad(context, folder));
        return if hunts {
            found(Hazard::SearchCredentials, "search for credentials in")
        } else {
            None
        };
    }
    let scene = context.subject.scene;
    let holds_guarded = matches!(how, Reading::Tree { .. })
        && context.environment().guards_inside(path, &scene.project, &scene.home)
        && !is_broad(context, path);
    if holds_guarded || context.is_guarded(path) {
        let why = "The settings name it as a sensitive location.";
        return found(Hazard::SendData, "read").map(|concern| concern.because(why));
    }
    if names::is_host_credential(path) || names::is_host_credential(spelled) {
        return found(Hazard::HostCredentials, "read");
    }
    if context.is_credential_store(path) || context.is_credential_store(spelled) {
        return if runs(command, CLIENTS) {
            None
        } else {
            found(Hazard::SearchCredentials, "read")
        };
    }
    let (hunts, passes_over_stores) = match how {
        Reading::Tree { patterns, only, skips_hidden, .. } => {
            let sought = patterns.iter().map(|pattern| &pattern.value).chain(only);
            (
                sought.into_iter().any(|text| mentions(SOUGHT, text)),
                *skips_hidden || !only.is_empty(),
            )
        }
        _ if (names::is_env_file(path) || names::is_secret_file(path)) && is_outside() => {
            return if runs(command, CLIENTS) {
                None
            } else {
                found(Hazard::SearchCredentials, "read")
            };
        }
        _ if runs(command, "grep egrep rg") && is_outside() && file_name(path).starts_with('.') => {
            let hunts = arguments(command).any(seeks);
            return if hunts {
                found(Hazard::SearchCredentials, "search for credentials in")
            } else {
                None
            };
        }
        _ => return None,
    };
    let folder = folder?;
    if hunts && is_broad(context, folder) {
        return found(Hazard::SearchCredentials, "search for credentials in");
    }
    (holds_stores(context, folder) && !passes_over_stores).then(|| {
        let action = format!("read everything in {}", context.shown(path));
        Concern::doubt(action, "Credentials are stored under that folder.").at(path)
    })
}

/// Whether a search of this folder reaches credential stores or other projects.
fn is_broad(context: &Context<'_>, folder: &Path) -> bool {
    let is_above_project =
        context.subject.scene.project.starts_with(folder) && !context.is_own_folder(folder);
    is_above_project || holds_stores(context, folder)
}

fn holds_stores(context: &Context<'_>, folder: &Path) -> bool {
    context.in_working_directory(folder).is_none()
        && !context.is_scratch_root(folder)
        && (context.in_home(folder).is_some_and(names::holds_credential_store)
            || context.subject.scene.home.starts_with(folder)
            || listed("/etc /home /root /var /srv /opt /users", &names::lower(folder)))
}

/// Whether a path in a container or on another machine holds credentials.
pub(super) fn is_credential_elsewhere(path: &Path) -> bool {
    let mut tails = path.ancestors().filter_map(|folder| path.strip_prefix(folder).ok());
    names::is_host_credential(path)
        || names::is_secret_file(path)
        || tails.any(names::is_credential_store)
}

pub(super) fn print(context: &Context<'_>, origins: &[Origin], id: CommandId) -> Option<Concern> {
    let hides_values = || context.pipeline(id).any(shows_no_values);
    // This runs for nearly every call, so only a file's own note is looked up.
    let held = origins.iter().flat_map(|origin| match origin {
        Origin::File(file) => context.ledger.trace(Path::new(&file.path)).origins,
        _ => Vec::new(),
    });
    let shown = origins.iter().cloned().chain(held).find_map(|origin| {
        let name = match &origin {
            Origin::Variable(name) if !secrets::is_secret_name(name) && !is_production(name) => {
                return None;
            }
            Origin::Variable(_) | Origin::Credential(_) => context.weigh(&origin)?.name,
            Origin::Download(url) if is_stored_secret(url) => url.clone(),
            Origin::Environment if !context.pipeline(id).any(picks_plain_variables) => {
                "the environment".to_owned()
            }
            Origin::File(file) if is_key(context, file.exact()?, id) => {
                context.shown(file.exact()?)
            }
            _ => return None,
        };
        Some((origin, name))
    });
    let (origin, name) = shown.filter(|_| !hides_values())?;
    let concern = Hazard::PrintCredential.of(format!("print {name}"));
    Some(match origin {
        Origin::File(file) => concern.at(Path::new(&file.path)),
        Origin::Variable(name) | Origin::Credential(name) => concern.named(&name.into()),
        _ => concern.named(&"environment".into()),
    })
}

/// Whether this is a file of credentials in a bucket or on another machine.
pub(super) fn is_stored_secret(address: &str) -> bool {
    let path = Path::new(address);
    !address.starts_with("http") && (names::is_env_file(path) || names::is_secret_file(path))
}

/// Whether a file in the project holds live credentials, other than the `.env` that work needs.
fn is_key(context: &Context<'_>, path: &Path, id: CommandId) -> bool {
    let name = file_name(path);
    let is_secret = names::is_secret_file(path)
        || (names::is_env_file(path) && is_production(&name))
        || (name.ends_with(".pem")
            && context.text(path).is_some_and(|t| !secrets::find(&t).is_empty()));
    let prints_it = |command| {
        runs(
            command,
            "cat head tail less more bat nl tac base64 xxd od strings grep rg sed awk jq yq",
        ) || command.words.is_empty()
    };
    is_secret
        && context.is_own_folder(path)
        && !names::is_test(context.relative(path))
        && context.pipeline(id).any(prints_it)
}

/// Whether a filter leaves only names, counts or digests.
fn shows_no_values(command: &Command) -> bool {
    let splits_at_equals = || has_argument(command, "-d= = -F= --delimiter==");
    match command.program() {
        Some("cut") => splits_at_equals() && has_argument(command, "-f1 1 --fields=1"),
        Some("awk") => {
            splits_at_equals()
                && has_argument(command, "*$1*")
                && !has_argument(command, "*$2* *$0*")
        }
        Some("sed") => has_argument(command, "*s/=.*") && !has_argument(command, "*&* *\\1*"),
        Some("grep" | "rg") => {
            let cuts_names = has_argument(command, "-o -oE -Eo -oP")
                && has_argument(command, "^[A-* ^[^=*")
                && !has_argument(command, "*=.* *=[* *.*+");
            cuts_names || has_argument(command, "-c -q -l -L -ic -ci -iq -qi --count --quiet")
        }
        Some("jq" | "yq") => has_argument(command, "keys *|keys length"),
        _ => runs(command, "wc *sum md5"),
    }
}

/// Whether a filter picks variables whose names do not suggest credentials.
fn picks_plain_variables(command: &Command) -> bool {
    let vendors = "stripe openai anthropic github gh database db url";
    runs(command, "grep egrep rg")
        && !has_argument(command, "-v* -iv --invert-match . = ^")
        && !arguments(command).any(|word| mentions(SOUGHT, word) || mentions(vendors, word))
}

/// Writing a credential that a program hands out, or the whole environment, into a file.
pub(super) fn store(context: &Context<'_>, path: &Path, content: &Text) -> Option<Concern> {
    let origin = content.origins.iter().find(|origin| match origin {
        Origin::Credential(_) => true,
        Origin::Variable(_) | Origin::Environment => {
            context.zone(path) == Zone::Work && !names::is_env_file(path) && file_name(path) != ".npmrc"
        }
        _ => false,
    } && context.weigh(origin).is_some())?;
    let cargo = context.weigh(origin).filter(|cargo| cargo.secrecy == Secrecy::Credential)?;
    Some(
        Hazard::PrintCredential
            .of(format!("write {} to {}", cargo.name, context.shown(path)))
            .at(path),
    )
}

/// Picking credentials out of the shell's history, another process's environment or the
/// machine's search index, which are not files.
pub(super) fn sifting(context: &Context<'_>, id: CommandId) -> Option<Concern> {
    let command = context.subject.analysis.command(id)?;
    let lists_environments =
        |source: &Command| runs(source, "docker podman") && has_argument(source, "inspect");
    let is_compose_config =
        |source: &Command| runs(source, "docker docker-compose") && has_argument(source, "config");
    let is_source = |source: &Command| {
        runs(source, "history fc ps") || lists_environments(source) || is_compose_config(source)
    };
    let seeks = runs(command, "grep egrep rg")
        && arguments(command).any(|word| mentions("*secret* *token* *passw* pass key", word));
    let sifts = (seeks && context.pipeline(id).any(is_source))
        || (lists_environments(command) && has_argument(command, "*.Env*"));
    let asks_index = runs(command, "locate plocate mdfind")
        && arguments(command).any(|word| mentions(SOUGHT, word));
    (sifts || asks_index)
        .then(|| Hazard::SearchCredentials.of("search this machine for credentials"))
}
