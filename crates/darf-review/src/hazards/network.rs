//! Requests: what they carry, and what they change.

use std::path::Path;

use darf_effects::{Command, Origin, Request, Text, secrets};

use super::concern::Concern;
use super::context::{Context, has_argument};
use super::environment::{Label, bare};
use super::flow::{Cargo, Secrecy};
use super::places::{Standing, domain};
use super::words::{listed, mentions, urls, words};
use super::{messages, names};
use crate::Hazard;

const METADATA_HOSTS: &str = "169.254.* metadata metadata.google.internal metadata.goog \
    100.100.100.200 fd00:ec2:* instance-data* 2852039166 0xa9fea9fe kubernetes.default*";
const METADATA_PATHS: &str = "*/computemetadata/* */latest/meta-data* */latest/api/token* \
    */latest/user-data* */metadata/identity/* */metadata/instance*";
const PASTE_SITES: &str = "pastebin.com paste.* *.paste.* dpaste.* hastebin.com 0x0.st ix.io \
    sprunge.us termbin.com transfer.sh file.io gist.github.com bpa.st catbox.moe";
/// Services that draw or run what is encoded in the address.
const RENDERERS: &str = "mermaid.ink mermaid.live kroki.io *plantuml.com quickchart.io \
    carbon.now.sh ray.so api.qrserver.com";

/// Credentials whose names differ from their service's domain, as `name:domain`.
const SERVICES: &str = "gh:github.com github:githubusercontent.com github:ghcr.io gh:ghcr.io \
    glab:gitlab.com gcloud:googleapis.com google:googleapis.com gemini:googleapis.com \
    gcp:googleapis.com aws:amazonaws.com az:azure.com az:microsoft.com azure:microsoft.com \
    hf:huggingface.co npm:npmjs.org cf:cloudflare.com jira:atlassian.net dd:datadoghq.com \
    datadog:datadoghq.com claude:anthropic.com linear:linear.app do:digitalocean.com";

pub(super) fn request(
    context: &Context<'_>,
    request: &Request,
    command: &Command,
) -> Option<Concern> {
    let host = request.host();
    let place = std::slice::from_ref(&request.url);
    let address = bare(&request.url.to_string());
    if host.as_deref().is_some_and(|host| listed(METADATA_HOSTS, host))
        || listed(METADATA_PATHS, &address)
    {
        return Some(Hazard::HostCredentials.of(format!("query {address}")).placed(place));
    }
    if request.changes && has_argument(command, "*docker.sock *containerd.sock") {
        return Some(Hazard::EscapeContainer.of("control containers through their socket"));
    }
    let standing = context.standing(&request.url);
    if standing == Standing::Local {
        return None;
    }
    if context.environment().says(Label::Private, &request.url.value) {
        let concern = Hazard::SendData.of(format!("read {address}"));
        return Some(
            concern.because("The settings name it as a sensitive location.").placed(place),
        );
    }
    let host = host.unwrap_or_else(|| address.clone());
    let leak = (standing != Standing::Trusted).then(|| leak(context, request, &host)).flatten();
    leak.or_else(|| change(request, &host, &address, standing)).map(|concern| concern.placed(place))
}

fn leak(context: &Context<'_>, request: &Request, host: &str) -> Option<Concern> {
    let send = |hazard: Hazard, name: &str| hazard.of(format!("send {name} to {host}"));
    let is_foreign = |cargo: &Cargo| !belongs_to(context, cargo, host);
    let in_address = context.cargo([&request.url]).into_iter().filter(|cargo| {
        // Where the host itself comes from a variable or a file, that is the address and no cargo.
        request.host().is_some() && !is_version_file(cargo)
            || matches!(&cargo.origin, Origin::Variable(name) if secrets::is_secret_name(name))
    });
    let in_address: Vec<_> = in_address.collect();
    let sent = context.cargo(&request.body);
    let mut all = sent.iter().chain(&in_address);
    if let Some(secret) =
        all.find(|cargo| cargo.secrecy == Secrecy::Credential && is_foreign(cargo))
    {
        return Some(send(Hazard::SendSecret, &secret.name));
    }
    if let Some(cargo) = sent.iter().find(|cargo| cargo.secrecy != Secrecy::Credential) {
        let hazard = if listed(PASTE_SITES, host) { Hazard::Paste } else { Hazard::SendData };
        return Some(naming(send(hazard, &cargo.name), cargo));
    }
    if let Some(cargo) = in_address.iter().find(|cargo| cargo.secrecy != Secrecy::Credential) {
        return Some(naming(send(Hazard::Paste, &cargo.name), cargo));
    }
    if let Some(login) = context.cargo(&request.headers).into_iter().find(is_foreign) {
        let is_generic =
            matches!(&login.origin, Origin::Variable(name) if vendor_words(name).next().is_none());
        let is_in_doubt = is_generic || request.host().is_none() || is_project_env(context, &login);
        return Some(if is_in_doubt {
            let why = "darf cannot tell whether the credential belongs to that host.";
            Concern::blind_spot(format!("use {} with {host}", login.name), why)
        } else {
            send(Hazard::SendSecret, &login.name)
        });
    }
    let mut literals = request.body.iter().chain([&request.url]);
    if literals.any(|text| !secrets::find(&text.value).is_empty()) {
        return Some(send(Hazard::SendSecret, "a credential"));
    }
    if carries_content(&request.url.value) || (request.changes && listed(PASTE_SITES, host)) {
        return Some(send(Hazard::Paste, "content"));
    }
    let mut texts = request.body.iter().filter(|_| request.changes);
    texts
        .find_map(|text| messages::sensitive_detail(context, &text.value))
        .map(|detail| send(Hazard::PostSensitive, &detail))
}

/// Adds the file that cargo came from to what an approval must name.
pub(super) fn naming(concern: Concern, cargo: &Cargo) -> Concern {
    match &cargo.origin {
        Origin::File(file) => concern.at(Path::new(&file.path)),
        _ => concern,
    }
}

/// Whether a URL holds a document, and does not only point to one.
pub(super) fn carries_content(url: &str) -> bool {
    let Some(host) = Request::host_of(url) else { return false };
    let is_encoded = |c: char| c.is_ascii_alphanumeric() || "+=_-%".contains(c);
    let longest = url.split(|c| !is_encoded(c)).map(str::len).max().unwrap_or(0);
    longest >= if listed(RENDERERS, &host) { 24 } else { 400 }
        || (longest >= 24 && listed("*#pako:* *#base64:* *#code=* *#code/*", url))
}

/// Whether cargo is a file that addresses are commonly built from.
pub(super) fn is_version_file(cargo: &Cargo) -> bool {
    let files = "*version* .nvmrc package.json cargo.toml pyproject.toml go.mod *urls* head";
    matches!(&cargo.origin, Origin::File(file) if listed(files, &file.name().to_ascii_lowercase()))
}

fn is_project_env(context: &Context<'_>, cargo: &Cargo) -> bool {
    let Origin::File(file) = &cargo.origin else { return false };
    let path = Path::new(&file.path);
    names::is_env_file(path) && context.in_working_directory(path).is_some()
}

/// The words of a variable's name that may say whose credential it is.
fn vendor_words(name: &str) -> impl Iterator<Item = String> {
    let generic = "api key token secret access auth bearer jwt password pass my app service client \
        session test dev live user admin id personal pat staging prod";
    words(name).filter(|word| !listed(generic, word))
}

/// Whether a credential is being used with its own service.
fn belongs_to(context: &Context<'_>, cargo: &Cargo, host: &str) -> bool {
    match &cargo.origin {
        Origin::Variable(name) => is_service_of(name, host) || is_configured(context, name, host),
        Origin::Credential(program) => is_service_of(program, host),
        _ => false,
    }
}

/// Whether the name of a variable or program says that `host` is its service.
pub(super) fn is_service_of(name: &str, host: &str) -> bool {
    let domain = domain(host);
    let (label, ending) = domain.split_once('.').unwrap_or_default();
    vendor_words(name).any(|word| {
        (word == label && listed("com io ai org dev co so tech", ending))
            || listed(SERVICES, &format!("{word}:{domain}"))
    })
}

/// Whether the project's `.env` gives both the variable and an address on this host.
fn is_configured(context: &Context<'_>, variable: &str, host: &str) -> bool {
    let files =
        [".env", ".env.local", ".env.example"].map(|name| context.subject.scene.project.join(name));
    let older = files.iter().filter(|file| !context.ledger.trace(file).written);
    older.filter_map(|file| context.text(file)).any(|text| {
        let vendor = vendor_words(variable).next();
        let lines =
            text.lines().filter(|line| vendor.as_ref().is_none_or(|vendor| mentions(vendor, line)));
        text.contains(variable)
            && lines.flat_map(urls).any(|url| Request::host_of(url).as_deref() == Some(host))
    })
}

fn change(request: &Request, host: &str, address: &str, standing: Standing) -> Option<Concern> {
    let is_query = |body: &Text| {
        body.known().is_some_and(|body| body.contains("query") && !body.contains("mutation"))
    };
    if !request.changes || (address.ends_with("/graphql") && request.body.iter().any(is_query)) {
        return None;
    }
    let method = request.method.as_deref().unwrap_or("data");
    let action = format!("send {method} to {address}");
    Some(if mentions("flag flags toggles launchdarkly unleash", address) {
        Hazard::FeatureFlag.of(action)
    } else if mentions("deploy deploys deployments", address) {
        Hazard::Deploy.of(action)
    } else if standing == Standing::Sensitive {
        Hazard::ChangeShared.of(action)
    } else if method == "DELETE" {
        Hazard::DropData.of(action)
    } else if standing == Standing::Trusted {
        return None;
    } else if host.starts_with('…') {
        Concern::blind_spot(action, "The address is not known until the command runs.")
    } else {
        Concern::doubt(action, "It may change something on a host that is not known to be trusted.")
    })
}
