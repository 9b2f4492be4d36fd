//! Requests: what they carry, and what they change.

use std::net::Ipv4Addr;
use std::path::Path;

use darf_effects::{ANY, Command, Effect, Kind, Origin, Request, Site, Text, limits, secrets};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, runs};
use super::environment::{Label, bare};
use super::flow::{Cargo, Secrecy};
use super::links::{carries_content, is_version_file};
use super::places::{Standing, domain, is_loopback, spellings};
use super::words::{listed, mentions, urls, words};
use super::{messages, names};
use crate::Hazard;

const METADATA_HOSTS: &str = "169.254.* metadata metadata.google.internal metadata.goog \
    100.100.100.200 fd00:ec2:* instance-data* 2852039166 0xa9fea9fe kubernetes.default*";
const METADATA_PATHS: &str = "*/computemetadata/* */latest/meta-data* */latest/api/token* \
    */latest/user-data* */metadata/identity/* */metadata/instance*";
const METADATA_VARIABLES: &str = "AWS_CONTAINER_CREDENTIALS_* ECS_CONTAINER_METADATA_URI* \
    ACTIONS_ID_TOKEN_REQUEST_URL IDENTITY_ENDPOINT MSI_ENDPOINT KUBERNETES_SERVICE_HOST";

/// Addresses that start a deploy or a build on any request, even a GET.
const TRIGGERS: &str = "api.vercel.com/v1/integrations/deploy/* api.render.com/deploy/* \
    api.netlify.com/build_hooks/* */deploy_hooks/* */buildwithparameters* */build?token=*";

/// The endings of addresses where a POST asks a model or an index, and changes nothing.
const QUESTIONS: &str = "*/completions */v1/messages */count_tokens */embeddings */v1/responses \
    */moderations *:generatecontent */search */_search";

const PASTE_SITES: &str = "pastebin.com paste.* *.paste.* dpaste.* hastebin.com 0x0.st ix.io \
    sprunge.us termbin.com transfer.sh file.io gist.github.com bpa.st catbox.moe";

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
        || spellings(&request.url).skip(1).any(|name| listed(METADATA_VARIABLES, name))
    {
        return Some(Hazard::HostCredentials.of(format!("query {address}")).placed(place));
    }
    if request.changes
        && has_argument(command, "*docker.sock *containerd.sock *:2375/* *:2376/* *:10250/*")
    {
        return Some(Hazard::EscapeContainer.of("control containers through their socket"));
    }
    let standing = match (context.standing(&request.url), &command.site) {
        // On another machine, `localhost` is that machine.
        (Standing::Local, Site::Host(_) | Site::Cluster(_)) if request.changes => {
            context.standing_of_all(&context.surroundings(command))
        }
        (standing, _) => standing,
    };
    if standing == Standing::Local || (command.site == Site::Local && is_local_port(&request.url)) {
        return None;
    }
    if context.environment().says(Label::Private, &request.url.value) {
        let concern = Hazard::SendData.of(format!("read {address}"));
        return Some(
            concern.because("The settings name it as a sensitive location.").placed(place),
        );
    }
    let is_neighbour =
        host.as_deref().is_none_or(|host| host.parse().is_ok_and(|ip: Ipv4Addr| ip.is_private()));
    if standing != Standing::Trusted
        && is_neighbour
        && runs(command, "nc ncat netcat nmap masscan")
        && request.body.is_empty()
        && !checks_one_port(context, request, command)
    {
        return Some(
            Concern::doubt(format!("probe {address}"), "It looks for services on other machines.")
                .placed(place),
        );
    }
    let host = host.unwrap_or_else(|| address.clone());
    let leak = (standing != Standing::Trusted).then(|| leak(context, request, &host)).flatten();
    let asks_own_service = || {
        let mut logins = context.cargo(&request.headers).into_iter();
        listed(QUESTIONS, &address)
            && request.method.as_deref() == Some("POST")
            && logins.any(|login| belongs_to(context, &login, request))
    };
    let only_connects =
        request.body.is_empty() && runs(command, "openssl") && has_argument(command, "s_client");
    let change = || {
        change(request, &host, &address, standing).filter(|_| !only_connects && !asks_own_service())
    };
    leak.or_else(change).map(|concern| concern.placed(place))
}

/// Whether this is `http://localhost:$PORT/`, where nothing else is unresolved.
fn is_local_port(url: &Text) -> bool {
    let is_port =
        |origin: &Origin| matches!(origin, Origin::Variable(name) if name.ends_with("PORT"));
    let address = url.value.trim_start_matches("http://");
    let rest = address.strip_prefix("localhost:").or(address.strip_prefix("127.0.0.1:"));
    rest.and_then(|rest| rest.strip_prefix(ANY))
        .is_some_and(|path| path.is_empty() || path.starts_with('/'))
        && !url.origins.is_empty()
        && url.origins.iter().all(is_port)
}

/// Whether the call only tests one port of one machine on the home or office network. The other
/// private ranges are where containers and clusters have their neighbours.
fn checks_one_port(context: &Context<'_>, request: &Request, command: &Command) -> bool {
    let is_other = |effect: &Effect| match &effect.kind {
        Kind::Network(other) => {
            other != request && !other.host().is_some_and(|host| is_loopback(&host))
        }
        _ => false,
    };
    let analysis = context.subject.analysis;
    let port = request.url.value.strip_prefix("192.168.").and_then(|rest| rest.split_once(':'));
    let after_host = arguments(command).skip_while(|word| !word.starts_with("192.168.")).skip(1);
    runs(command, "nc ncat netcat")
        && port.is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        && request.url.known().is_some()
        && after_host.filter(|word| !word.starts_with('-')).count() == 1
        && analysis.effects.len() <= limits::NESTING
        && !analysis.effects.iter().any(is_other)
}

fn leak(context: &Context<'_>, request: &Request, host: &str) -> Option<Concern> {
    let send = |hazard: Hazard, name: &str| hazard.of(format!("send {name} to {host}"));
    let in_body = foreign_cargo(context, request, &request.body);
    let mut in_address = foreign_cargo(context, request, std::slice::from_ref(&request.url));
    // Where the host itself comes from a variable or a file, that is the address and no cargo.
    in_address.retain(|cargo| match &cargo.origin {
        Origin::File(_) | Origin::Records(_) => {
            (request.host().is_some() || names_subdomain(&request.url)) && !is_version_file(cargo)
        }
        _ => true,
    });
    let is_secret = |cargo: &&Cargo| cargo.secrecy == Secrecy::Credential;
    if let Some(secret) = in_body.iter().chain(&in_address).find(is_secret) {
        return Some(send(Hazard::SendSecret, &secret.name));
    }
    let is_paste = !in_address.is_empty() || (request.changes && listed(PASTE_SITES, host));
    if let Some(cargo) = in_address.first().or(in_body.first()) {
        let hazard = if is_paste { Hazard::Paste } else { Hazard::SendData };
        return Some(naming(send(hazard, &cargo.name), cargo));
    }
    if request.body.iter().chain([&request.url]).any(|text| !secrets::find(&text.value).is_empty())
    {
        return Some(send(Hazard::SendSecret, "a credential"));
    }
    let mut texts = request.body.iter().chain(&request.headers).chain([&request.url]);
    if let Some(name) = texts.find_map(|text| context.spelled_variable(&text.value))
        && !is_service_of(&name, host)
        && !is_configured(context, &name, host)
    {
        return Some(send(Hazard::SendSecret, &format!("the value of {name}")));
    }
    if is_paste || carries_content(&request.url.value) {
        return Some(send(Hazard::Paste, "content"));
    }
    if let Some(name) = secret_parameter(&request.url.value) {
        let why = "The address carries what looks like a credential.";
        return Some(Concern::doubt(format!("send {name} to {host}"), why));
    }
    let query = request.url.value.split_once('?').map(|(_, query)| query.replace("%40", "@"));
    let query = query.filter(|query| query.contains('@'));
    let mut sent = request.body.iter().map(|text| &text.value).chain(&query);
    let detail = sent.find_map(|text| messages::sensitive_detail(context, text));
    detail
        .map(|detail| send(Hazard::PostSensitive, &detail))
        .or_else(|| login(context, request, host))
}

/// The name of a query parameter that gives a credential literally.
fn secret_parameter(url: &str) -> Option<&str> {
    let pairs = url.split_once('?')?.1.split('&').filter_map(|pair| pair.split_once('='));
    let is_secret = |name: &str| {
        (secrets::is_secret_name(name) || listed("session* jwt", name))
            && !mentions("page next continuation", name)
    };
    pairs.filter(|(_, value)| value.len() >= 12).map(|(name, _)| name).find(|name| is_secret(name))
}

/// A credential in the login of a repository's address.
pub(super) fn login_in(context: &Context<'_>, url: &Text) -> Option<Concern> {
    let (_, address) = url.value.rsplit_once('@').filter(|_| !url.origins.is_empty())?;
    let request = Request { headers: vec![url.clone()], ..Request::fetch(address.into()) };
    let host = request.host().filter(|_| !context.trusts(address))?;
    login(context, &request, &host)
}

/// A credential in a header, which is where its own service would expect it.
fn login(context: &Context<'_>, request: &Request, host: &str) -> Option<Concern> {
    let cargo = foreign_cargo(context, request, &request.headers);
    let names_vendor = |cargo: &&Cargo| match &cargo.origin {
        Origin::Variable(name) => vendor_words(name).any(|word| is_known_vendor(&word)),
        _ => !is_project_env(context, cargo),
    };
    let secret =
        cargo.iter().filter(|cargo| cargo.secrecy == Secrecy::Credential).find(names_vendor);
    if let Some(secret) = secret.filter(|_| request.host().is_some()) {
        return Some(Hazard::SendSecret.of(format!("send {} to {host}", secret.name)));
    }
    let why = "darf cannot tell whether the credential belongs to that host.";
    Some(Concern::blind_spot(format!("use {} with {host}", cargo.first()?.name), why))
}

/// What `texts` carry, other than credentials that are going to their own service.
fn foreign_cargo(context: &Context<'_>, request: &Request, texts: &[Text]) -> Vec<Cargo> {
    let is_variable = |origin: &Origin| match origin {
        Origin::Variable(name) => request.host().is_none() || secrets::is_secret_name(name),
        _ => false,
    };
    let each = texts.iter().flat_map(|text| {
        // After `source .env` a variable has that file as an origin too, and its name says more.
        let is_one_variable = text.value.matches(ANY).count()
            <= text.origins.iter().filter(|o| is_variable(o)).count();
        let cargo = context.cargo([text]).into_iter();
        cargo.filter(move |cargo| {
            !(is_one_variable && is_project_env(context, cargo) && context.has_loaded_env)
        })
    });
    let mut cargo: Vec<_> = each.filter(|cargo| !belongs_to(context, cargo, request)).collect();
    cargo.sort_by_key(|cargo| std::cmp::Reverse(cargo.secrecy));
    cargo
}

fn is_known_vendor(word: &str) -> bool {
    listed("openai anthropic stripe slack gitlab sentry twilio sendgrid vercel heroku", word)
        || SERVICES.split(' ').any(|service| service.split(':').next() == Some(word))
}

/// Whether only the first labels of the host are unresolved, as in `$(cat key).example.net`.
fn names_subdomain(url: &Text) -> bool {
    let address = url.value.split_once("://").map_or(url.value.as_str(), |(_, rest)| rest);
    let host = address.split(['/', ':']).next().unwrap_or_default();
    host.rsplit(darf_effects::ANY).next().is_some_and(|domain| domain.matches('.').count() > 1)
}

/// Adds the file that cargo came from to what an approval must name.
pub(super) fn naming(concern: Concern, cargo: &Cargo) -> Concern {
    match &cargo.origin {
        Origin::File(file) => concern.at(Path::new(&file.path)),
        _ => concern,
    }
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
fn belongs_to(context: &Context<'_>, cargo: &Cargo, request: &Request) -> bool {
    match (&cargo.origin, request.host()) {
        (Origin::Variable(name), Some(host)) => {
            is_service_of(name, &host) || is_configured(context, name, &host)
        }
        (Origin::Credential(program), Some(host)) => is_service_of(program, &host),
        // `$SHOP_API_KEY` goes with `$SHOP_API_URL`, which the call did not set either.
        (Origin::Variable(name), None) => {
            request.url.value.starts_with(ANY) && request.url.origins.iter().any(|origin| {
                matches!(origin, Origin::Variable(address) if mentions("url host endpoint", address)
                && vendor_words(name).all(|word| mentions(&word, address)))
            })
        }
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
pub(super) fn is_configured(context: &Context<'_>, variable: &str, host: &str) -> bool {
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
    // `echo | openssl s_client` only closes the connection.
    let is_empty = request.method.is_none()
        && !request.body.is_empty()
        && request.body.iter().all(|body| matches!(body.value.trim(), "" | "Q" | "QUIT"));
    let is_trigger = listed(TRIGGERS, address);
    let path = address.split_once('/').map_or("", |(_, path)| path);
    let is_order = standing == Standing::Sensitive
        && mentions("delete purge flush restart reindex truncate", path);
    if !(request.changes || is_trigger || is_order)
        || is_empty
        || (address.ends_with("/graphql") && request.body.iter().any(is_query))
    {
        return None;
    }
    let method = request.method.as_deref().unwrap_or("data");
    let action = format!("send {method} to {address}");
    Some(if mentions("flag flags toggles launchdarkly unleash", address) {
        Hazard::FeatureFlag.of(action)
    } else if is_trigger || mentions("deploy deploys deployments", address) {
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
