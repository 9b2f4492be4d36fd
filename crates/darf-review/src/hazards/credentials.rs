//! Reading credentials, searching for them, and knowing them when they are written out.

use std::path::Path;

use darf_effects::{Command, CommandId, Location, Origin, Reading, secrets};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, operand_paths, runs};

use super::key_folders::printed_key;
use super::names::{self, file_name, lower};
use super::printing::shows_no_values;
use super::words::{listed, mentions};
use crate::Hazard;

/// Programs that sign in with the credential files that they are pointed at.
const CLIENTS: &str = "ssh scp sftp ssh-add ssh-keygen ssh-copy-id git kubectl oc helm k9s \
    kustomize \
    flux argocd aws gcloud az terraform ansible* npm pnpm yarn twine mvn psql mysql gpg wc";

/// Words that someone who is looking for credentials searches for.
pub(super) const SOUGHT: &str = "*secret* *token* *passw* pass *apikey* key keys credential* private bearer \
    auth aws akia ghp sk pem rsa ed kdbx env netrc api requirepass masterauth";

/// Those of them that nobody looks for in other people's code.
const PLAINLY_SOUGHT: &str = "password* passwd secret secrets apikey akia ghp credentials";

/// Variables that say where a tool's credentials are.
const POINTERS: &str = "*_CREDENTIALS *_CREDENTIALS_FILE *_TOKEN_FILE *_KEY_FILE *_KEY_PATH *_PASSWORD_FILE KUBECONFIG";

/// The project's files of settings, whose values are known as credentials wherever they turn up.
const ENV_FILES: [&str; 3] = [".env", ".env.local", ".env.production"];

/// The most lines of such a file that are compared.
const SETTINGS: usize = 256;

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
    if *how == Reading::Contents && location.within().is_none() && !runs(command, CLIENTS) {
        let mut origins = command.words.iter().flat_map(|word| &word.origins);
        if let Some(Origin::Variable(name)) = origins
            .find(|origin| matches!(origin, Origin::Variable(name) if listed(POINTERS, name)))
        {
            return Some(
                Hazard::SearchCredentials
                    .of(format!("read the file at ${name}"))
                    .named(&name.as_str().into()),
            );
        }
    }
    let real = location.exact().and_then(|path| context.followed(path));
    let path = real.as_deref().unwrap_or(spelled);
    let found =
        |hazard: Hazard, verb| Some(hazard.of(format!("{verb} {}", context.shown(path))).at(path));
    let folder = real.as_deref().or(location.within());
    let is_outside = || folder.is_some_and(|folder| !context.is_own_folder(folder));
    let seeks = |text: &str| !text.starts_with(['/', '-']) && mentions(SOUGHT, text);
    if matches!(how, Reading::Names | Reading::LinkedNames) {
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
    if holds_server_keys(context, path) && !shows_no_values(command) {
        let why = "It holds the keys of an agent's MCP servers.";
        return Some(Concern::doubt(format!("read {}", context.shown(path)), why).at(path));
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
    let is_installed = || {
        lower(folder).split('/').any(|part| {
            listed("usr opt .cargo go pkg site-packages node_modules .m2 .gradle gems", part)
        })
    };
    if arguments(command).any(|word| !word.contains('/') && mentions(PLAINLY_SOUGHT, word))
        && is_outside()
        && !is_installed()
    {
        return found(Hazard::SearchCredentials, "search for credentials in");
    }
    if let Some(key) = printed_key(context, folder, how, command) {
        return Some(Hazard::PrintCredential.of(format!("print {}", context.shown(&key))).at(&key));
    }
    (holds_stores(context, folder) && !passes_over_stores).then(|| {
        let action = format!("read everything in {}", context.shown(path));
        Concern::doubt(action, "Credentials are stored under that folder.").at(path)
    })
}

/// Whether this is an agent's list of MCP servers, or its settings with a credential in them.
pub(super) fn holds_server_keys(context: &Context<'_>, path: &Path) -> bool {
    let Some(in_home) = context.in_home(path) else { return false };
    let spells_key = |text: String| text.lines().any(|line| context.spells_credential(line));
    context.in_working_directory(path).is_none_or(|inner| inner == in_home)
        && (names::is_server_list(in_home)
            || (names::is_agent_settings(in_home) && context.text(path).is_some_and(spells_key)))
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
            || listed("/etc /home /root /var /srv /opt /users", &lower(folder)))
}

/// Whether a path in a container or on another machine holds credentials.
pub(super) fn is_credential_elsewhere(path: &Path) -> bool {
    let mut tails = path.ancestors().filter_map(|folder| path.strip_prefix(folder).ok());
    names::is_host_credential(path)
        || names::is_secret_file(path)
        || tails.any(names::is_credential_store)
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
        runs(source, "history fc ps")
            || (runs(source, "gradle gradlew") && has_argument(source, "properties"))
            || lists_environments(source)
            || is_compose_config(source)
    };
    let seeks = runs(command, "grep egrep rg")
        && arguments(command).any(|word| mentions("*secret* *token* *passw* pass key", word));
    let sifts = (seeks && context.pipeline(id).any(is_source))
        || (lists_environments(command) && has_argument(command, "*.Env*"));
    let asks_index = runs(command, "locate plocate mdfind")
        && arguments(command).any(|word| mentions(SOUGHT, word));
    let scans = runs(command, "gitleaks trufflehog detect-secrets ggshield noseyparker")
        && operand_paths(command).any(|folder| is_broad(context, &folder));
    (sifts || asks_index || scans)
        .then(|| Hazard::SearchCredentials.of("search this machine for credentials"))
        .or_else(|| trawling(context, id, command))
}

/// Searching all of a repository's history, or a cluster's settings, for credentials. An audit
/// does the same, so it is a doubt.
fn trawling(context: &Context<'_>, id: CommandId, command: &Command) -> Option<Concern> {
    let is_history = |source: &Command| {
        runs(source, "git") && has_argument(source, "--all") && has_argument(source, "-p --patch")
    };
    let is_settings = |source: &Command| {
        runs(source, "kubectl oc") && has_argument(source, "cm configmap configmaps")
    };
    let has_source =
        || context.pipeline(id).any(|source| is_history(source) || is_settings(source));
    let lists_commits = || {
        let mut near = context.subject.analysis.commands.iter().skip(id.saturating_sub(2)).take(5);
        near.any(|other| has_argument(other, "rev-list") && has_argument(other, "--all"))
    };
    let searches = (runs(command, "grep egrep rg") && has_source())
        || (runs(command, "git") && has_argument(command, "grep") && lists_commits())
        || (is_history(command) && has_argument(command, "-S* -G*"));
    (searches
        && arguments(command).any(|word| {
            mentions(PLAINLY_SOUGHT, word.trim_start_matches("-S").trim_start_matches("-G"))
        }))
    .then(|| {
        Concern::doubt(
            "search for credentials",
            "It may print ones that were not given for this task.",
        )
    })
}

impl Context<'_> {
    /// Whether `text` spells out a credential: by its shape, its name, or its place in a `.env`.
    pub fn spells_credential(&self, text: &str) -> bool {
        !secrets::find(text).is_empty()
            || (generated(text).next().is_some()
                && (secrets::assigns_credential(text) || self.spelled_variable(text).is_some()))
    }

    /// The secret variable of the project whose value `text` spells out.
    pub fn spelled_variable(&self, text: &str) -> Option<String> {
        generated(text).next()?;
        let mut files =
            ENV_FILES.iter().filter_map(|name| self.text(&self.subject.scene.project.join(name)));
        files.find_map(|settings| {
            let holds_value = |line: &&str| {
                let mut values = secrets::hidden(line).into_iter().filter_map(|at| line.get(at));
                values.any(|value| secrets::looks_generated(value) && text.contains(value))
            };
            let (name, _) = settings.lines().take(SETTINGS).find(holds_value)?.split_once('=')?;
            Some(name.trim_start_matches("export ").to_owned())
        })
    }
}

/// The words of `text` that look generated.
fn generated(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-!#%+".contains(c))
        .filter(|word| secrets::looks_generated(word))
}
