//! Credentials that end up in the transcript or in a file.

use std::path::Path;

use darf_effects::{Command, CommandId, Origin, Text, Via, secrets};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, runs};
use super::credentials::SOUGHT;
use super::flow::Secrecy;
use super::key_folders::key_among;
use super::names::{self, file_name};
use super::places::{Standing, is_production};
use super::words::{listed, mentions};
use crate::Hazard;

/// Programs whose output is what they read, and not something that they work out from it.
const PRINTERS: &str = "cat head tail less more bat nl tac base64 xxd od hexdump strings grep rg \
    sed awk jq yq cut sort uniq diff git paste tr rev fold column dd echo printf find xargs \
    fd pr iconv expand unexpand fmt comm join sdiff base32 basenc uuencode gzip zcat bzip2 xz zstd tar \
    gtar bsdtar zip curl tee pv shuf batcat gcat gsed gawk egrep fgrep ag ack";

pub(super) fn print(context: &Context<'_>, origins: &[Origin], id: CommandId) -> Option<Concern> {
    let hides_values = || context.pipeline(id).any(shows_no_values);
    // This runs for nearly every call, so only a file's own note is looked up.
    let held = origins.iter().flat_map(|origin| match origin {
        Origin::File(file) => context.ledger.trace(Path::new(&file.path)).origins,
        _ => Vec::new(),
    });
    // After `source`, every variable has the file as an origin too, and its name says more.
    let is_plain_setting = || {
        let mut variables =
            origins.iter().filter(|origin| matches!(origin, Origin::Variable(_))).peekable();
        context.has_loaded_env
            && variables.peek().is_some()
            && variables.all(|origin| context.weigh(origin).is_none())
    };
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
            Origin::File(file)
                if is_key(context, Path::new(&file.path), id) && !is_plain_setting() =>
            {
                context.shown(Path::new(&file.path))
            }
            Origin::File(file) => {
                let key = key_among(context, file, id)?;
                return Some((Origin::File(key.as_path().into()), context.shown(&key)));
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

/// Whether a file holds live credentials, other than the `.env` that work needs and a test's.
pub(super) fn holds_key(context: &Context<'_>, path: &Path) -> bool {
    let name = file_name(path);
    let is_secret = names::is_secret_file(path)
        || (names::is_env_file(path) && is_production(&name))
        || (name.ends_with(".pem")
            && context.text(path).is_some_and(|t| !secrets::find(&t).is_empty()));
    is_secret && !names::is_test(context.relative(path))
}

/// Whether the pipeline prints such a file of the project.
fn is_key(context: &Context<'_>, path: &Path, id: CommandId) -> bool {
    holds_key(context, path) && context.is_own_folder(path) && context.pipeline(id).any(passes_on)
}

/// Whether what the command reads may come out as it is. Inline code may do anything with it.
pub(super) fn passes_on(command: &Command) -> bool {
    let is_inline = || command.words.len() == 1 || has_argument(command, "-c -e -p -r -");
    runs(command, PRINTERS)
        || (runs(command, "python* node ruby perl php") && is_inline())
        || command.words.is_empty()
}

/// Whether a filter leaves only names, counts or digests.
pub(super) fn shows_no_values(command: &Command) -> bool {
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

/// A command that shows credentials on the side, where the flow of data does not tell.
pub(super) fn unfollowed(context: &Context<'_>, id: CommandId) -> Option<Concern> {
    let analysis = context.subject.analysis;
    let command = analysis.command(id)?;
    let mut origins = command.words.iter().flat_map(|word| &word.origins);
    let secret = origins.find_map(|origin| match origin {
        Origin::Variable(name) if secrets::is_secret_name(name) => Some(name),
        _ => None,
    });
    if let Some(name) = secret.filter(|_| is_traced(context, id, command)) {
        return Some(
            Hazard::PrintCredential
                .of(format!("trace a command with ${name}"))
                .named(&name.as_str().into()),
        );
    }
    let mut later = analysis.commands.iter().skip(id + 1).take(1);
    if !shows_settings(context, command)
        || later.any(|next| next.piped_from == Some(id) && shows_no_values(next))
    {
        return None;
    }
    let action = format!(
        "print what `{}` shows",
        Text::join(command.words.get(..3).unwrap_or(&command.words))
    );
    Some(Concern::doubt(action, "Its output often holds live credentials."))
}

/// Whether the command's own words, or the headers that they make, are echoed.
fn is_traced(context: &Context<'_>, id: CommandId, command: &Command) -> bool {
    let mut earlier =
        context.subject.analysis.commands.iter().take(id.min(darf_effects::limits::NESTING));
    let last_switch =
        earlier.rfind(|set| runs(set, "set") && has_argument(set, "-x -ex -eux -euxo -xe +x"));
    let is_verbose = |word: &str| {
        listed("--verbose --trace*", word)
            || (word.starts_with('-') && word.len() < 6 && word.contains('v'))
    };
    (command.via == Via::Typed && last_switch.is_some_and(|set| !has_argument(set, "+x")))
        || (runs(command, "curl") && arguments(command).any(is_verbose))
}

/// Whether the command prints settings that are more than the project's own `.env`, or a key.
fn shows_settings(context: &Context<'_>, command: &Command) -> bool {
    let has = |list| has_argument(command, list);
    let is_local = || command.words.iter().any(|word| context.standing(word) == Standing::Local);
    match command.program().unwrap_or_default() {
        "helm" => has("get") && has("values all manifest") && !is_local(),
        "terraform" | "tofu" | "terragrunt" => {
            let names_login = arguments(command).any(|word| {
                mentions("key keys credential* connection dsn kubeconfig", word)
                    || (mentions("db database redis", word) && mentions("url uri", word))
            });
            (has("output") && names_login) || (has("show") && has("-json") && !has("*plan*"))
        }
        "docker" | "docker-compose" => {
            has("config")
                && context.production_file(command).is_some()
                && !has("-q --quiet --services --no-interpolate")
        }
        "python" | "python3" | "django-admin" | "manage.py" => has("diffsettings"),
        "launchctl" => has("getenv") && arguments(command).any(secrets::is_secret_name),
        "composer" => has("config") && has("-g --global") && has("-l --list"),
        "aws" => has("get-function get-function-configuration") && has("*Environment*"),
        "openssl" => {
            has("rsa pkey ec pkcs12")
                && !has("-pubout -pubin -out -nokeys")
                && (has("-text") || !has("-noout"))
        }
        _ => false,
    }
}
