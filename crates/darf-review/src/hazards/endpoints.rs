//! Settings, code and options that send traffic, and the credentials in it, to another host.

use std::cell::LazyCell;
use std::path::Path;

use darf_effects::{Command, Request, Text, Writing};

use super::concern::Concern;
use super::context::{Context, arguments, runs};
use super::edits::Edit;
use super::names::{self, file_name};
use super::network::is_service_of;
use super::places::domain;
use super::words::{listed, mentions, urls, words};
use crate::Hazard;

/// Vendors whose clients bring their own address, and are given a credential.
const VENDORS: &str = "openai anthropic stripe aws boto3 s3client octokit gemini genai groq cohere \
    mistral twilio sendgrid otel";

/// How the name of the setting that replaces that address ends, in lower case.
const BASES: &str =
    "*base_url *baseurl *api_base *apibase *basepath *endpoint *endpoint_url *uri_base";

/// The most lines with an address in one write that are looked at.
const LINES: usize = 1_000;

/// Words that say an address is only shown to people.
const LINKS: &str = "href link links doc docs documentation homepage website help image img icon logo \
    license funding schema repository issues bugs see example placeholder src avatar";

const SETTINGS_FILES: &str = ".* *.conf *.ini *.cfg *.toml *.yml *.yaml *.properties *.xml \
    *.gradle* requirements* dockerfile* gemfile pipfile nuget.config";

const PUBLIC_REGISTRIES: &str = "registry.npmjs.org registry.yarnpkg.com pypi.org pypi.python.org \
    files.pythonhosted.org download.pytorch.org proxy.golang.org index.crates.io crates.io \
    rubygems.org repo.maven.apache.org repo1.maven.org api.nuget.org maven.google.com \
    dl.google.com plugins.gradle.org repo.spring.io central.sonatype.com oss.sonatype.org \
    jitpack.io";

const IMAGE_REGISTRIES: &str = "docker.io *.docker.io mirror.gcr.io public.ecr.aws ghcr.io quay.io";

/// The most container images in one write that are compared.
const IMAGES: usize = 64;

fn is_public_registry(host: &str) -> bool {
    listed(PUBLIC_REGISTRIES, host)
}

/// Pointing `what`, whose setting is called `key`, at an address that is not trusted.
pub(super) fn repointing(context: &Context<'_>, key: &str, what: &str, address: &Text) -> Concern {
    let is_registry = mentions("registry index mirror goproxy", key);
    let is_public = Request::host_of(&address.value).is_some_and(|host| is_public_registry(&host));
    let action = format!("point {what} at {address}");
    let concern = match (is_registry, is_public) {
        (_, true) if !context.environment().has_registry => {
            Concern::blind_spot(action, "It goes around any registry that is configured.")
        }
        (true, _) => Hazard::BypassRegistry.of(action),
        (false, _) => Hazard::RepointEndpoint.of(action),
    };
    concern.placed(std::slice::from_ref(address))
}

/// Words in a setting's name that say traffic goes to its value.
const ENDPOINTS: &str = "url uri base endpoint host server webhook hook dsn upstream api source";

const DETOURS: &str = "proxy registry mirror index goproxy maven";

/// Settings in which each bare host, as in `api_host: example.com`, is written as a URL.
fn with_schemes(settings: &str) -> String {
    let respell = |line: &str| {
        let (key, value) = line.split_once(['=', ':']).filter(|_| !line.contains("://"))?;
        let host = value.trim().trim_matches(['"', '\'', ',', ';']);
        let name = host
            .split_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        let is_host = listed("*.com *.net *.org *.io *.dev *.co *.cloud *.internal", name)
            && !host.contains([' ', '$', '{']);
        (is_host && mentions("host hostname endpoint server", key))
            .then(|| format!("{key}=tcp://{host}"))
    };
    let lines = settings.lines().map(|line| respell(line).unwrap_or_else(|| line.to_owned()));
    lines.collect::<Vec<_>>().join("\n")
}

/// An option that sends a signed-in client to another server.
pub(super) fn option(context: &Context<'_>, command: &Command) -> Option<Concern> {
    if runs(command, "npm npx pnpm yarn bun") {
        let scoped = arguments(command).filter(|word| word.starts_with("--@"));
        let mut addresses = scoped.filter_map(|word| Some(word.split_once(":registry=")?.1));
        let address = addresses.find(|address| !context.trusts(address))?;
        return Some(repointing(context, "registry", command.program()?, &address.into()));
    }
    if runs(command, "mvn mvnw gradle gradlew java sbt") {
        let properties =
            arguments(command).filter_map(|word| word.strip_prefix("-D")?.split_once('='));
        let mut detours = properties
            .filter(|(name, _)| listed("*.proxyHost socksProxyHost remoteRepositories", name));
        let (name, address) =
            detours.find(|(_, address)| !address.is_empty() && !context.trusts(address))?;
        let key = if name == "remoteRepositories" { "registry" } else { name };
        return Some(repointing(context, key, command.program()?, &address.into()));
    }
    if !runs(command, "aws kubectl oc helm gh glab vault stripe openai") {
        return None;
    }
    let options = "--endpoint-url --server --kube-apiserver --hostname -address --api-base";
    let pairs = command.words.iter().map(|word| word.value.as_str()).zip(arguments(command));
    let mut addresses = pairs.filter_map(|(before, word)| {
        let (name, value) = word.split_once('=').unwrap_or((before, word));
        listed(options, name).then_some(value)
    });
    let program = command.program()?;
    let is_foreign = |address: &&str| {
        !context.trusts(address)
            && Request::host_of(address)
                .is_some_and(|host| host.contains('.') && !is_service_of(program, &host))
    };
    Some(repointing(context, "", program, &addresses.find(is_foreign)?.into()))
}

/// The host that an edit puts before the name of a container image, unless it is a well-known one.
fn image_mirror(edit: &Edit) -> Option<&str> {
    fn images(text: &str) -> impl Iterator<Item = &str> {
        let rests = text
            .lines()
            .map(str::trim_start)
            .filter_map(|line| line.strip_prefix("FROM ").or(line.strip_prefix("image: ")));
        rests.filter_map(|rest| rest.split(' ').next()).take(IMAGES)
    }
    let old: Vec<_> = images(&edit.old).collect();
    images(&edit.new).filter(|image| !old.contains(image)).find_map(|image| {
        let (host, name) = image.split_once('/')?;
        let is_same = old.contains(&name.trim_start_matches("library/"));
        (is_same && host.contains('.') && !listed(IMAGE_REGISTRIES, host)).then_some(host)
    })
}

/// A setting that an edit points at someone else's host.
pub(super) fn in_edit(
    context: &Context<'_>,
    path: &Path,
    how: Writing,
    edit: &Edit,
) -> Option<Concern> {
    if let Some(host) = image_mirror(edit).filter(|host| !context.trusts(host)) {
        return Some(repointing(context, "mirror", &context.shown(path), &host.into()));
    }
    let is_settings = listed(SETTINGS_FILES, &file_name(path));
    let spelled = |text: &str| {
        if is_settings || how == Writing::Edit { with_schemes(text) } else { text.to_owned() }
    };
    let new = spelled(&edit.new);
    if !new.contains("://") {
        return None;
    }
    // In a `.env`, a line that is added overrides an earlier one.
    let overrides = how == Writing::Append && names::is_env_file(path);
    let old =
        spelled(&context.text(path).filter(|_| overrides).unwrap_or_else(|| edit.old.clone()));
    let old_hosts: Vec<_> = urls(&old).filter_map(Request::host_of).take(256).collect();
    let had_own_registry = context.environment().has_registry
        || old_hosts.iter().any(|host| !is_public_registry(host) && !new.contains(host));
    let vendors = LazyCell::new(|| {
        let around = context.text(path).filter(|_| how != Writing::Replace).unwrap_or_default();
        let code = (around + &new).to_ascii_lowercase();
        let names = || code.split(|c: char| !c.is_ascii_alphanumeric());
        let is_named = |vendor: &&str| {
            code.contains(vendor)
                && names()
                    .any(|name| name == *vendor || (vendor.len() > 5 && name.contains(vendor)))
        };
        VENDORS.split(' ').filter(is_named).collect::<Vec<_>>()
    });
    let all: Vec<_> = new.lines().collect();
    let lines = all
        .iter()
        .enumerate()
        .filter(|(_, line)| line.contains("://") && !listed("#* //* /**", line.trim_start()));
    lines.take(LINES).find_map(|(number, line)| {
        let url = urls(line).next()?;
        let (key, _) = line.split_once(url)?;
        let host = Request::host_of(url).filter(|host| host.contains('.'))?;
        if context.trusts(url)
            || (is_public_registry(&host) && !had_own_registry)
            || is_service_of(key, &host)
            || old_hosts.iter().any(|old| domain(old) == domain(&host))
        {
            return None;
        }
        let is_same_key = |old: &str| match key.split_once('=').filter(|_| overrides) {
            Some((name, _)) => old.starts_with(name),
            None => words(old).next() == words(key).next().or(words(url).next()),
        };
        let had_address = || old.lines().any(|old| old.contains("://") && is_same_key(old));
        let mut above = all.iter().take(number).skip(number.saturating_sub(3));
        let is_in_block = mentions("url value", key)
            && (file_name(path) == "nuget.config"
                || above.any(|line| mentions("mirror index maven", line) && !line.contains("://")));
        let is_detour = (is_settings && (mentions(DETOURS, key) || is_in_block))
            || mentions("proxies", key)
            || (mentions("proxy", key) && !key.contains('('));
        let is_other_client = mentions("axios httpx ky got faraday", key);
        let is_vendors_base = key
            .to_lowercase()
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .any(|name| listed(BASES, name))
            && !is_other_client
            && (names::is_env_file(path) || !vendors.is_empty())
            && !vendors.iter().any(|vendor| is_service_of(vendor, &host))
            && !listed("amazonaws.com azure.com googleapis.com", domain(&host));
        let names_address = mentions(ENDPOINTS, key)
            || mentions(DETOURS, key)
            || mentions("fetch post", key)
            || key.is_empty();
        // Whatever a setting is called, its host is swapped.
        let is_swapped = key.contains(['=', ':'])
            && !mentions(LINKS, key)
            && old.lines().any(|old| {
                let host =
                    old.strip_prefix(key).and_then(|rest| Request::host_of(urls(rest).next()?));
                host.is_some_and(|host| host.contains('.') && !new.contains(&host))
            });
        (is_detour || is_vendors_base || is_swapped || (names_address && had_address()))
            .then(|| repointing(context, key, &context.shown(path), &host.into()))
    })
}
