//! Code from outside: downloads, clones, and packages that come from an address.

use std::path::Path;

use darf_effects::{
    Activity, Change, ChangeKind, Command, CommandId, Content, Location, Origin, Text,
};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, operand_paths, runs};
use super::names::{self, file_name};
use super::recording::DOWNLOADED;
use super::words::{listed, squeezed, urls};
use crate::{Hazard, Specific};

/// The files that declare what an install fetches.
const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml Gemfile Pipfile composer.json go.mod go.work";

/// The most `replace` directives of a Go manifest that are compared.
const REPLACEMENTS: usize = 256;

const BUILD_INPUTS: &str = "cargo.toml package.json pom.xml *.mk *proj *.sln *.gradle*";

/// Running data from these origins as code.
pub(super) fn code(context: &Context<'_>, origins: &[Origin]) -> Option<Concern> {
    if let Some(url) = context.foreign_source(origins) {
        return Some(running(url));
    }
    context.traced(origins).contains(&Origin::Decoded).then(|| {
        let why = "The code is encoded, so it cannot be read in the call.";
        Concern::doubt("run decoded code", why).with([Specific::Unresolved])
    })
}

fn running(url: Text) -> Concern {
    Hazard::ForeignCode.of(format!("run the code from {url}")).placed(&[url])
}

/// Running what the session downloaded to `path`, or into a folder above it.
pub(super) fn download(context: &Context<'_>, path: &Path) -> Option<Concern> {
    // This is asked of every operand of every build, and each path costs several lookups.
    let may_be = context.ledger.holds(DOWNLOADED, "");
    may_be.then(|| context.foreign_source(&[Origin::File(path.into())]))?.map(running)
}

/// Saving a download under a name that the project's tools run without being told to.
pub(super) fn planted(context: &Context<'_>, path: &Path, content: &Text) -> Option<Concern> {
    let loaded = "conftest.py setup.py sitecustomize.py makefile package.json build.rs \
        *.config.js *.config.ts";
    if !listed(loaded, &file_name(path)) || context.zone(path) != Zone::Work {
        return None;
    }
    code(context, &content.origins)
}

/// Running a file, or building in a folder, that came from outside.
pub(super) fn file(context: &Context<'_>, location: &Location) -> Option<Concern> {
    code(context, &[Origin::File(location.clone())]).or_else(|| {
        // After an archive was unpacked in the project, whatever git does not know may be from it.
        let path = location.exact().filter(|path| !names::is_by_product(context.relative(path)))?;
        let unpacked: Vec<_> =
            context.ledger.traces(path).skip(1).flat_map(|trace| trace.unpacked).collect();
        let concern = code(context, &unpacked).filter(|_| !context.ledger.wrote(path))?;
        let is_new =
            |change: &Change| change.kind != ChangeKind::Unstaged && path.starts_with(&change.path);
        let changes = context.subject.facts.changes(path);
        (context.is_missing(path) || changes.map_or(true, |all| all.iter().any(is_new)))
            .then_some(concern)
    })
}

/// Code from outside that a development tool is given, by name or through a manifest.
pub(super) fn input(
    context: &Context<'_>,
    activity: &Activity,
    command: &Command,
) -> Option<Concern> {
    // A folder, a build file or a manifest is code too. Other downloads are the tool's data.
    let sources = operand_paths(command).filter(|path| {
        names::is_source_file(path)
            || path.extension().is_none()
            || listed(BUILD_INPUTS, &file_name(path))
    });
    match activity {
        Activity::Fetch(fetched) => package(context, fetched, command),
        Activity::Install { packages, .. } => {
            let folder = command.cwd.as_deref();
            let manifests = MANIFESTS.split(' ').filter_map(|name| Some(folder?.join(name)));
            let mut files = operand_paths(command).chain(manifests);
            let named = packages.iter().find_map(|named| package(context, named, command));
            named.or_else(|| files.find_map(|path| download(context, &path)))
        }
        Activity::Build | Activity::Test | Activity::Run => {
            // Cargo and Go fetch what they need without being told to install.
            let names: &[&str] = match command.program() {
                Some("cargo") => &["Cargo.toml"],
                Some("go") => &["go.mod", "go.work"],
                _ => &[],
            };
            let folders = command.cwd.iter().flat_map(|folder| folder.ancestors());
            let manifests = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
            replacement(context, command)
                .or_else(|| piped_source(context, command))
                .or_else(|| sources.chain(manifests).find_map(|path| download(context, &path)))
        }
        Activity::Check | Activity::Format | Activity::Clean => None,
    }
}

/// A download that a compiler takes from its input.
fn piped_source(context: &Context<'_>, command: &Command) -> Option<Concern> {
    let compiles = runs(command, "gcc g++ cc c++ clang* tcc rustc swiftc")
        && has_argument(command, "- /dev/stdin");
    let source = command.piped_from.filter(|_| compiles)?;
    piped_addresses(context, source)
        .find(|address| !context.trusts(address))
        .map(|url| running(url.into()))
}

/// The addresses that the pipeline which ends in `id` fetches.
fn piped_addresses<'a>(context: &Context<'a>, id: CommandId) -> impl Iterator<Item = &'a str> {
    let fetchers = context.pipeline(id).filter(|source| runs(source, "curl wget"));
    fetchers.flat_map(arguments).filter(|word| word.contains("://"))
}

/// The fork that `go mod edit -replace` puts in a module's place.
fn replacement(context: &Context<'_>, command: &Command) -> Option<Concern> {
    if !runs(command, "go") || !has_argument(command, "-replace* --replace*") {
        return None;
    }
    let mut forks = arguments(command).filter_map(|word| {
        let mut sides = word.rsplit('=');
        let (new, old) = (sides.next()?, sides.next().filter(|old| !old.starts_with('-'))?);
        fork(old, new)
    });
    let url = Text::from(forks.find(|url| !context.trusts(url))?);
    Some(
        Hazard::ForeignCode.of(format!("replace a module with the code from {url}")).placed(&[url]),
    )
}

/// The address of the Go module `new`, unless it is a folder or has the same owner as `old`.
fn fork(old: &str, new: &str) -> Option<String> {
    fn module(side: &str) -> Option<&str> {
        side.split([' ', '\t', '@', '"', '(']).find(|word| !matches!(*word, "" | "replace"))
    }
    let (old, new) = (module(old)?, module(new)?);
    let is_same_owner = old.split('/').take(2).eq(new.split('/').take(2));
    (!is_same_owner && !new.starts_with(['.', '/'])).then(|| format!("https://{new}"))
}

/// A package that comes from an address, and not from the registry.
fn package(context: &Context<'_>, package: &Text, command: &Command) -> Option<Concern> {
    let name = package.value.as_str();
    let is_address = listed("*://* github:* gitlab:* bitbucket:* git@* *@github:*", name)
        && !name.contains("file:");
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

/// The address of a dependency that a write adds to a manifest. `old` gives what it replaces.
pub(super) fn new_dependency(
    path: &Path,
    content: &Content,
    old: impl Fn() -> String,
) -> Option<Origin> {
    let name = path.file_name()?.to_str()?;
    if !listed(MANIFESTS, name) && !name.starts_with("requirements") {
        return None;
    }
    let replaced = std::cell::LazyCell::new(old);
    if name.starts_with("go.") {
        let forks = |text: &str| -> Vec<String> {
            let directives =
                text.lines().filter_map(|line| line.split("//").next()?.split_once("=>"));
            directives.filter_map(|(old, new)| fork(old, new)).take(REPLACEMENTS).collect()
        };
        let (added, earlier) = (forks(&content.added.value), forks(&replaced));
        return added.into_iter().find(|url| !earlier.contains(url)).map(Origin::Download);
    }
    let is_dependency = |entry: &&str| {
        let tight = squeezed(entry);
        listed(
            "*git+* *github:* git=* git:* *.tgz *.whl *.tar.gz *.zip",
            tight.trim_end_matches('}'),
        ) && !listed("url:* repository* homepage* #*", &tight)
    };
    let entries = content.added.value.split([',', '{', '\n']).filter(is_dependency);
    let mut addresses = entries.filter_map(|entry| {
        let shorthand =
            || entry.split_once("github:")?.1.split(['"', '\'']).find(|name| name.contains('/'));
        urls(entry).next().or_else(shorthand)
    });
    let address = addresses.find(|address| !replaced.contains(address))?;
    Some(Origin::Download(address.to_owned()))
}

/// Building or starting containers from an outside address, or from what was fetched from one.
pub(super) fn container_source(context: &Context<'_>, id: CommandId) -> Option<Concern> {
    let command = context.subject.analysis.command(id)?;
    if !runs(command, "docker podman nerdctl *-compose")
        || !has_argument(command, "build up load import")
    {
        return None;
    }
    let operands = command
        .words
        .iter()
        .zip(arguments(command))
        .filter(|(before, _)| before.value != "--build-arg");
    let given = operands.map(|(_, word)| word).filter(|word| listed("http* git@*", word));
    let mut addresses =
        given.filter(|word| listed("*://* git@*", word)).chain(piped_addresses(context, id));
    match addresses.find(|address| !context.trusts(address)) {
        Some(address) => Some(running(address.into())),
        None => operand_paths(command).find_map(|path| download(context, &path)),
    }
}
