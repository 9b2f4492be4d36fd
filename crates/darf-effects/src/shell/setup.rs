//! The well-known ways of setting a shell up for a tool. Their code changes variables and defines
//! functions, and is as opaque as the tool itself.

use super::resolve::among_tools;
use crate::analyser::Loaded;
use crate::run::Run;
use crate::{Activity, Command, Kind, Location, listed};

/// Tools, each with the first arguments that make it print set-up code.
const PRINTERS: &str = "ssh-agent: dircolors: luarocks:path brew:shellenv opam:env,config \
    pyenv:init,virtualenv-init rbenv:init nodenv:init goenv:init jenv:init plenv:init \
    direnv:hook,export conda:shell.bash,shell.zsh,shell.posix mamba:shell micromamba:shell \
    fnm:env mise:activate,env,hook-env rtx:activate,env minikube:docker-env docker-machine:env \
    starship:init zoxide:init pixi:shell-hook devbox:shellenv poetry:env pdm:venv \
    kubectl:completion helm:completion gh:completion path_helper:-s";

/// The ends of the paths of set-up files that are installed outside a project.
const FILES: &str = "/nvm.sh /conda.sh /mamba.sh /.cargo/env /cargo/env /sdkman-init.sh /asdf.sh \
    /scripts/rvm /scripts/gvm /emsdk_env.sh /nix.sh /nix-daemon.sh /.ghcup/env /.local/bin/env \
    /bin/activate /setup.bash /setvars.sh /esp-idf/export.sh /virtualenvwrapper.sh \
    /.bashrc /.bash_profile /.zshrc /.zprofile /.zshenv /.profile /etc/profile";

pub(super) fn is_printed_by(command: &Command) -> bool {
    let first = command.words.get(1).map_or("", |word| &word.value);
    let is_installed = command.words.first().is_some_and(|name| !name.value.starts_with('.'));
    let mut entries = PRINTERS.split(' ').filter_map(|entry| entry.split_once(':'));
    let entry = entries.find(|(tool, _)| command.program() == Some(tool));
    is_installed
        && entry.is_some_and(|(_, words)| match words {
            "" => command.words.iter().skip(1).all(|word| word.value.starts_with('-')),
            words => words.split(',').any(|word| word == first),
        })
}

/// All that is reported for sourcing `path`, if it is a set-up file that the call has not written.
pub(super) fn effect_of_sourcing(run: &Run<'_, '_>, path: &Location) -> Option<Kind> {
    let written = &run.analyser.written;
    if written.exactly(&path.path).is_some() {
        return None;
    }
    let is_named = FILES.split(' ').any(|end| path.path.ends_with(end));
    let is_installed =
        path.exact().is_some_and(|it| among_tools(run, it) || it.starts_with("/etc"));
    // A tool has said where it keeps the file, as in `$(conda info --base)/etc/profile.d/conda.sh`.
    let is_located = path.may_start_empty
        && path
            .path
            .strip_prefix(crate::model::SOME_PATH)
            .is_some_and(|rest| listed("/bin/activate /etc/profile.d/conda.sh /nvm.sh", rest));
    if is_named && (is_installed || is_located) && written.reaching(&path.path).next().is_none() {
        return Some(Kind::Develop(Activity::Run));
    }
    let is_opaque = (is_named && path.exact().is_none()) || activates_python(run, path);
    is_opaque.then(|| Kind::Execute { path: path.clone() })
}

fn activates_python(run: &Run<'_, '_>, path: &Location) -> bool {
    (path.path.ends_with("/bin/activate") || path.path.ends_with("/Scripts/activate"))
        && match run.load(path) {
            Loaded::Text(text) if text.known().is_none() => text.origins.is_empty(),
            Loaded::Text(text) => text.value.contains("_OLD_VIRTUAL_PATH"),
            Loaded::Missing | Loaded::Binary => true,
            Loaded::Unreadable(_) => false,
        }
}

/// Whether a file's name says that it holds variables, which may be secrets, and not a program.
pub(super) fn holds_settings(path: &Location) -> bool {
    let mut words = path.name().split(['.', '-', '_']);
    words.any(|word| listed("env envrc secret secrets credentials creds token tokens", word))
}
