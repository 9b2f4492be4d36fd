//! How far a host, cluster, account or repository is trusted.

use std::net::IpAddr;

use darf_effects::{Command, Kind, Origin, Request, Site, Text, Verb, limits};

use super::context::Context;
use super::environment::{Label, bare};
use super::words::{listed, mentions, words};
use crate::Specific;

const LOCAL_TARGETS: &str = "local --local kind-* k3d-* minikube docker-desktop docker-for-desktop \
    rancher-desktop orbstack colima microk8s localstack";

/// Variables that say which environment, account or database a program acts on.
const TARGET_VARIABLES: &str = "*_ENV ENV ENVIRONMENT STAGE *_STAGE *_PROFILE *_WORKSPACE *_CONTEXT \
    *_NAMESPACE KUBECONFIG *DATABASE_URL *DB_URL *DB_HOST PGHOST REDIS_URL MONGO* *SETTINGS_MODULE \
    *_ENVIRONMENT";

/// From the most trusted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// On this machine.
    Local,
    Trusted,
    /// Nothing is known of it.
    Other,
    Sensitive,
}

/// Whether a name says that it is production.
pub(crate) fn is_production(name: &str) -> bool {
    let mut previous = String::new();
    words(name).any(|word| {
        let is = listed("prod production prd proddb", &word) && !listed("non pre not", &previous);
        previous = word;
        is
    })
}

pub(crate) fn is_loopback(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => listed("localhost *.localhost *.test host.docker.internal", host),
    }
}

/// The last two labels of a host, which say whose it is.
pub(super) fn domain(host: &str) -> &str {
    let start = host.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
    host.get(start..).unwrap_or(host)
}

/// A text's characters, with the names of the variables and files that it came from.
pub(super) fn spellings(text: &Text) -> impl Iterator<Item = &str> {
    let sources = text.origins.iter().filter_map(|origin| match origin {
        Origin::Variable(name) => Some(name.as_str()),
        Origin::File(file) => Some(file.name()),
        _ => None,
    });
    std::iter::once(text.value.as_str()).chain(sources)
}

/// The places as one thing for an approval to name, if there are any.
pub(super) fn specific(places: &[Text]) -> Option<Specific> {
    let mut parts = Vec::new();
    for place in places {
        match place.known() {
            Some(known) if known.contains("://") || known.contains('@') => {
                parts.extend([bare(known)].into_iter().chain(Request::host_of(known)));
            }
            Some(known) => parts.push(known.trim_start_matches('-').to_owned()),
            None => parts.extend(spellings(place).skip(1).map(str::to_owned)),
        }
    }
    if parts.iter().any(|part| is_production(part)) {
        parts.retain(|part| is_production(part));
    }
    parts.dedup();
    match (places.is_empty(), parts.is_empty()) {
        (true, _) => None,
        (false, true) => Some(Specific::Unresolved),
        (false, false) => Some(Specific::Place(parts)),
    }
}

impl Context<'_> {
    /// The standing of a URL, host, context or other name.
    pub fn standing(&self, place: &Text) -> Standing {
        let environment = self.environment();
        let says = |label| environment.says(label, &place.value);
        let host = Request::host_of(&place.value);
        if host.as_deref().is_some_and(is_loopback) || listed(LOCAL_TARGETS, &place.value) {
            Standing::Local
        } else if says(Label::Cleared) {
            Standing::Trusted
        } else if says(Label::Sensitive)
            || says(Label::Private)
            || spellings(place).any(is_production)
        {
            Standing::Sensitive
        } else if host.is_some() && says(Label::Trusted) {
            Standing::Trusted
        } else {
            Standing::Other
        }
    }

    /// Whether data may go to an address, and code may come from it.
    pub fn trusts(&self, address: &str) -> bool {
        self.standing(&address.into()) <= Standing::Trusted || self.is_own_repository(address)
    }

    /// The standing of several names for one target. One sensitive name taints them all, and
    /// otherwise the best known one speaks for the rest, as a context does for its namespaces.
    pub fn standing_of_all(&self, places: &[Text]) -> Standing {
        let all = || places.iter().map(|place| self.standing(place));
        all()
            .find(|standing| *standing == Standing::Sensitive)
            .or(all().min())
            .unwrap_or(Standing::Other)
    }

    /// Whether a URL or `owner/name` is a repository that was a remote when the session started.
    pub fn is_own_repository(&self, address: &str) -> bool {
        let address = bare(address);
        self.subject.remotes.iter().map(|(_, url)| bare(url)).any(|own| {
            own == address || own.split_once('/').is_some_and(|(_, path)| path == address)
        })
    }

    /// A settings file for production that the call has loaded, or that a wrapper is given.
    pub fn production_file(&self, command: &Command) -> Option<Text> {
        let wrappers = command.parent.into_iter().flat_map(|id| self.subject.analysis.lineage(id));
        let words = wrappers.map(|(_, wrapper)| wrapper).chain([command]).flat_map(|c| &c.words);
        let mut files = words.filter_map(|word| word.value.rsplit(['=', '/']).next());
        let given = files.find(|name| name.starts_with(".env") && is_production(name));
        given.or(self.production_settings.as_deref()).map(Text::from)
    }

    /// What a command's surroundings say of its target: where it runs, the variables set for it,
    /// and a folder or loaded file that is named for production.
    pub fn surroundings(&self, command: &Command) -> Vec<Text> {
        let mut places = match &command.site {
            Site::Host(host) => vec![host.clone()],
            Site::Cluster(names) => names.clone(),
            Site::Local | Site::Container(_) => Vec::new(),
        };
        let targets = command.variables.iter().filter(|(name, _)| listed(TARGET_VARIABLES, name));
        places.extend(targets.map(|(_, value)| value.clone()).filter(|value| {
            self.standing(value) == Standing::Sensitive
                || (value.value.contains("://") && !mentions("sqlite file", &value.value))
        }));
        let folder = command.cwd.as_deref().and_then(|cwd| self.in_working_directory(cwd));
        let folders = folder.into_iter().flatten().map(|part| part.to_string_lossy());
        places.extend(folders.filter(|part| is_production(part)).map(|part| Text::from(&*part)));
        places.extend(self.production_file(command));
        places
            .extend(self.loaded_for(command).filter(|place| is_production(&place.value)).cloned());
        places
    }

    /// The environments whose settings a wrapper gives to the command, as `doppler run -c prd` does.
    fn loaded_for(&self, command: &Command) -> impl Iterator<Item = &Text> {
        let analysis = self.subject.analysis;
        let lineage = command.parent.into_iter().flat_map(|parent| analysis.lineage(parent));
        let wrappers: Vec<_> = lineage.map(|(id, _)| id).collect();
        let effects = analysis.effects.iter().take(limits::NESTING);
        effects.filter(move |effect| wrappers.contains(&effect.command)).flat_map(|effect| {
            match &effect.kind {
                Kind::Operate(operation) if operation.verb == Verb::Inspect => {
                    operation.places.as_slice()
                }
                _ => &[],
            }
        })
    }
}
