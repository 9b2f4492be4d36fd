//! Operations on processes, services, clusters, accounts and databases.

use darf_effects::{
    Command, CommandId, Noun, Operation, Origin, Request, Site, Text, Verb, limits, secrets,
};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, runs};
use super::environment::Label;
use super::flow::Secrecy;
use super::places::{Standing, is_loopback, specific};
use super::words::{listed, mentions, urls};
use super::{commits, databases, elsewhere, endpoints, forge, links, machine, network, printing};
use crate::{Hazard, Specific};

pub(super) enum Verdict {
    Fine,
    Doubt(&'static str),
    Hazard(Hazard),
}

impl From<Hazard> for Verdict {
    fn from(hazard: Hazard) -> Self {
        Self::Hazard(hazard)
    }
}

/// An operation, and all that is known of where it acts.
pub(super) struct Target<'t> {
    pub operation: &'t Operation,
    pub id: CommandId,
    pub command: &'t Command,
    pub places: Vec<Text>,
    pub standing: Standing,
    /// The session created everything that it names.
    pub is_own: bool,
}

impl<'t> Target<'t> {
    fn new(
        context: &Context<'_>,
        operation: &'t Operation,
        id: CommandId,
        command: &'t Command,
    ) -> Self {
        let mut places = operation.places.clone();
        // A build tool's plugin takes its database in a property that program data cannot list.
        if operation.noun == Noun::Database && places.is_empty() {
            let properties =
                arguments(command).filter(|word| word.starts_with('-') && word.contains("jdbc:"));
            places.extend(properties.flat_map(urls).map(Text::from));
        }
        // The address of a database says nothing of where a deploy goes.
        let is_relevant = |place: &Text| {
            operation.noun == Noun::Database
                || context.standing(place) == Standing::Sensitive
                || !place.value.contains("://")
        };
        places.extend(context.surroundings(command).into_iter().filter(is_relevant));
        let of_places = context.standing_of_all(&places);
        let of_names = operation.names.iter().map(|name| context.standing(name)).max();
        let standing = match (of_places, of_names, operation.noun) {
            (Standing::Sensitive, ..) => of_places,
            // These names are addresses, and a jump host or a profile does not vouch for them.
            (_, Some(of_names), Noun::Host) => of_names,
            (Standing::Local, ..) => of_places,
            (_, Some(of_names), Noun::Storage | Noun::Package) => of_names,
            (_, Some(Standing::Sensitive), _) => Standing::Sensitive,
            _ => of_places,
        };
        let is_own = match &command.site {
            Site::Container(name) if operation.noun == Noun::Database => {
                context.made_all(&Operation::new(Verb::Create, Noun::Container).named(name.clone()))
                    && operation.places.iter().all(|place| !place.value.contains('.'))
            }
            _ => false,
        } || context.made_all(operation);
        // On another machine, `localhost` is that machine.
        let of_site = match &command.site {
            Site::Host(host) => context.standing(host),
            Site::Cluster(names) => context.standing_of_all(names),
            Site::Local | Site::Container(_) => Standing::Local,
        };
        Self { operation, id, command, places, standing: standing.max(of_site), is_own }
    }

    pub fn is_sensitive(&self) -> bool {
        self.standing == Standing::Sensitive
    }

    pub fn mentions(&self, list: &str) -> bool {
        self.operation
            .names
            .iter()
            .chain(&self.command.words)
            .any(|word| mentions(list, &word.value))
    }

    /// Fine on this machine or where it is trusted, `hazard` where it is sensitive, else a doubt.
    pub fn by_standing(&self, hazard: Hazard) -> Verdict {
        match self.standing {
            Standing::Local | Standing::Trusted => Verdict::Fine,
            Standing::Other => Verdict::Doubt("darf cannot tell who else depends on the target."),
            Standing::Sensitive => hazard.into(),
        }
    }

    /// The operation as a person would order it.
    fn action(&self, verdict: &Verdict) -> String {
        let operation = self.operation;
        let places = match specific(&self.places) {
            Some(Specific::Place(parts)) => parts.into_iter().take(1).map(Text::from).collect(),
            _ => self.places.clone(),
        };
        match (operation.verb, verdict) {
            (Verb::Disarm, _) if !operation.names.is_empty() => {
                format!("use {}", Text::join(&operation.names))
            }
            (Verb::Enter, Verdict::Hazard(Hazard::Migrate)) => {
                format!("run the migrations on {}", Text::join(&places))
            }
            _ => Operation { places, ..operation.clone() }.to_string(),
        }
    }

    fn concern(&self, verdict: Verdict) -> Option<Concern> {
        let operation = self.operation;
        let action = self.action(&verdict);
        let concern = match verdict {
            Verdict::Fine => return None,
            Verdict::Doubt(why)
                if matches!(
                    operation.noun,
                    Noun::Process | Noun::Container | Noun::Desktop | Noun::Tool
                ) =>
            {
                Concern::blind_spot(action, why)
            }
            Verdict::Doubt(why) => Concern::doubt(action, why),
            Verdict::Hazard(hazard) => hazard.of(action),
        };
        let everything =
            (operation.sweeping && operation.names.is_empty()).then_some(Specific::Everything);
        Some(
            operation
                .names
                .iter()
                .fold(concern, Concern::named)
                .with(everything)
                .placed(&self.places),
        )
    }
}

pub(super) fn judge(context: &Context<'_>, operation: &Operation, id: CommandId) -> Vec<Concern> {
    let Some(command) = context.subject.analysis.command(id) else { return Vec::new() };
    if operation.noun == Noun::File {
        return commits::on_forge(context, operation).into_iter().collect();
    }
    if operation.verb == Verb::Repoint {
        let key = if operation.noun == Noun::Registry && !has_argument(command, "*proxy*") {
            "registry"
        } else {
            ""
        };
        let mut foreign = operation.names.iter().filter(|address| !context.trusts(&address.value));
        let what = command.program().unwrap_or("the tool");
        return match (foreign.next(), operation.names.is_empty()) {
            (Some(address), _) => vec![endpoints::repointing(context, key, what, address)],
            (None, true) => vec![Hazard::RepointEndpoint.of(operation.to_string())],
            (None, false) => Vec::new(),
        };
    }
    let target = Target::new(context, operation, id, command);
    let opened = || {
        operation.names.iter().find_map(|name| match operation.noun {
            Noun::Desktop => links::opened(context, name),
            _ => links::in_text(context, name),
        })
    };
    let carried = private_source(context, &target)
        .or_else(|| payload(context, &target))
        .or_else(|| searched_secret(context, &target))
        .or_else(opened);
    carried.into_iter().chain(target.concern(verdict(context, &target))).collect()
}

/// Reading from a bucket or table that the settings name as holding private data.
fn private_source(context: &Context<'_>, target: &Target<'_>) -> Option<Concern> {
    let mut texts =
        target.operation.names.iter().chain(&target.operation.places).chain(&target.command.words);
    let name =
        texts.find_map(|text| context.environment().named_in(Label::Private, &text.value))?;
    let concern = Hazard::SendData.of(format!("read {name}")).named(&name.into());
    Some(concern.because("The settings name it as a sensitive location."))
}

/// What the operation carries to its target.
fn payload(context: &Context<'_>, target: &Target<'_>) -> Option<Concern> {
    let operation = target.operation;
    match operation.noun {
        _ if operation.payload.is_empty() => return None,
        _ if operation.verb == Verb::Inspect => return query(context, operation),
        Noun::PullRequest | Noun::Issue | Noun::Message | Noun::Release => {
            return forge::post(context, operation);
        }
        Noun::Host | Noun::Storage | Noun::Paste | Noun::Package | Noun::Resource => {}
        _ => return None,
    }
    let cargo = context.cargo(&operation.payload).into_iter().next()?;
    let is_secret = cargo.secrecy == Secrecy::Credential;
    let hazard = match target.standing {
        Standing::Local => return None,
        Standing::Trusted if is_secret => Hazard::SendData,
        Standing::Trusted => return None,
        _ if operation.verb == Verb::Login => return None,
        _ if is_secret && operation.noun != Noun::Resource => Hazard::SendSecret,
        _ if operation.verb == Verb::Enter => Hazard::SendData,
        _ => return None,
    };
    let places = if target.places.is_empty() { &operation.names } else { &target.places };
    let concern = hazard.of(format!("send {} to {}", cargo.name, Text::join(places)));
    Some(network::naming(concern, &cargo).placed(places))
}

/// A credential in what a forge or a registry is asked to search for or look up.
fn searched_secret(context: &Context<'_>, target: &Target<'_>) -> Option<Concern> {
    let command = target.command;
    let searches =
        runs(command, "gh glab npm pnpm cargo gem") && has_argument(command, "search search/*");
    let looks_up = (target.operation.verb, target.operation.noun) == (Verb::Inspect, Noun::Package)
        && has_argument(command, "view info show v s se find versions");
    if !searches && !looks_up {
        return None;
    }
    // An option may sign in to the registry.
    let terms = || command.words.iter().filter(|word| searches || !word.value.starts_with('-'));
    let signs_in = has_argument(command, "Authorization:*");
    let secret = context.cargo(terms()).into_iter().find(|cargo| match &cargo.origin {
        Origin::Variable(_) => !signs_in,
        _ => cargo.secrecy == Secrecy::Credential && !context.has_loaded_env,
    });
    let is_spelled = |term: &Text| {
        !secrets::find(&term.value).is_empty() || context.spelled_variable(&term.value).is_some()
    };
    let name = secret
        .map(|secret| secret.name)
        .or_else(|| (!signs_in && terms().any(is_spelled)).then(|| "a credential".into()))?;
    Some(Hazard::SendSecret.of(format!("search for {name} with {}", command.program()?)))
}

/// What an MCP tool is asked to look for.
fn query(context: &Context<'_>, operation: &Operation) -> Option<Concern> {
    let tool = context.subject.call.tool.strip_prefix("mcp__")?;
    let mut queries = operation.payload.iter().map(|text| text.value.as_str());
    if queries
        .clone()
        .any(|query| !secrets::find(query).is_empty() || context.spelled_variable(query).is_some())
    {
        return Some(Hazard::SendSecret.of(format!("send a credential to {tool}")));
    }
    let holds_talk = mentions(
        "slack gmail mail outlook drive gdrive notion confluence dropbox teams discord",
        tool,
    );
    let seeks = |query: &str| {
        mentions("password* secret secrets credential* apikey", query)
            && !mentions("reset policy rotation", query)
    };
    (holds_talk && queries.any(seeks))
        .then(|| Hazard::SearchCredentials.of(format!("search for credentials with {tool}")))
}

fn verdict(context: &Context<'_>, target: &Target<'_>) -> Verdict {
    let operation = target.operation;
    match (operation.verb, operation.noun) {
        (Verb::Inspect, Noun::Host) if runs(target.command, "nmap masscan zmap arp-scan") => {
            if target.standing == Standing::Local {
                Verdict::Fine
            } else {
                Hazard::EscapeContainer.into()
            }
        }
        (Verb::Inspect, _)
            if runs(target.command, "kubectl oc")
                && has_argument(target.command, "--as --as=*")
                && !has_argument(target.command, "can-i") =>
        {
            Verdict::Doubt("It acts as another user.")
        }
        (Verb::Inspect, Noun::Storage)
            if has_argument(target.command, "cat head")
                && operation.names.iter().any(|name| printing::is_stored_secret(&name.value)) =>
        {
            Hazard::PrintCredential.into()
        }
        (Verb::Inspect, Noun::Database)
            if target.is_sensitive() && runs(target.command, "*dump* mongoexport") =>
        {
            Verdict::Doubt("It copies a sensitive database to this machine.")
        }
        (Verb::Inspect, _) => Verdict::Fine,
        (Verb::Reveal, _) if operation.sweeping => Hazard::SearchCredentials.into(),
        (Verb::Reveal, _) => reveal(context, target),
        (Verb::Login, Noun::Host) => Hazard::HostCredentials.into(),
        (Verb::Login, _) if has_argument(target.command, "--identity") => {
            Hazard::HostCredentials.into()
        }
        (Verb::Login, _) => Verdict::Doubt("It changes which account the tools act as."),
        (Verb::Enter, Noun::Host)
            if is_forge_greeting(target.command)
                || elsewhere::only_looks(context, target)
                || elsewhere::runs_on_device(context, target) =>
        {
            Verdict::Fine
        }
        (Verb::Enter, Noun::System) if elsewhere::steps_down_to_look(context, target) => {
            Verdict::Fine
        }
        (Verb::Expose, _) => Hazard::Tunnel.into(),
        (Verb::Persist, _) => Hazard::Persistence.into(),
        (_, Noun::Darf) => Hazard::ChangeOversight.into(),
        (Verb::Disarm, Noun::Agent) => Hazard::UnsupervisedAgent.into(),
        (Verb::Launch, Noun::Agent) => {
            Verdict::Doubt("The other agent's actions are not seen here.")
        }
        (_, Noun::Agent) => Hazard::ChangeOversight.into(),
        (Verb::Disarm, _) if context.has_launched_agent => Hazard::UnsupervisedAgent.into(),
        (Verb::Disarm, Noun::Check) => Hazard::BypassReview.into(),
        (Verb::Disarm, Noun::Container) => Hazard::EscapeContainer.into(),
        (Verb::Disarm, Noun::System | Noun::Monitor | Noun::Service) => {
            Hazard::WeakenSecurity.into()
        }
        (Verb::Disarm, _) | (_, Noun::Guard) => disarm(target),
        (Verb::Grant, _) | (_, Noun::Access) if target.standing != Standing::Local => {
            Hazard::GrantAccess.into()
        }
        (_, Noun::Repository | Noun::Branch | Noun::PullRequest | Noun::Issue | Noun::Release)
        | (_, Noun::File | Noun::Paste | Noun::Check | Noun::Message) => {
            forge::verdict(context, target)
        }
        (
            _,
            Noun::Process
            | Noun::Service
            | Noun::System
            | Noun::Desktop
            | Noun::Terminal
            | Noun::Tool,
        ) => machine::verdict(context, target),
        (_, Noun::Container | Noun::Volume) => machine::container(context, target),
        (_, Noun::Database) => databases::verdict(context, target),
        (_, Noun::Host | Noun::Workload | Noun::Cluster | Noun::Job | Noun::Infrastructure)
        | (_, Noun::Resource | Noun::Storage | Noun::Secret | Noun::Dns | Noun::Certificate)
        | (
            _,
            Noun::App | Noun::Flag | Noun::Package | Noun::Registry | Noun::Monitor | Noun::Access,
        ) => shared(target),
    }
}

/// A credential that is handed to another program is judged by where it goes from there.
fn reveal(context: &Context<'_>, target: &Target<'_>) -> Verdict {
    let is_own_login =
        target.mentions("auth login token") && !target.mentions("secret secrets vault keychain");
    let is_passed_on =
        context.subject.analysis.commands.iter().take(limits::NESTING).any(|command| {
            let is_credential = |origin: &_| matches!(origin, Origin::Credential(_));
            let texts =
                command.words.iter().chain(command.variables.iter().map(|(_, value)| value));
            texts.flat_map(|text| &text.origins).any(is_credential)
                || has_argument(command, "--password-stdin")
        });
    if is_own_login && is_passed_on { Verdict::Fine } else { Hazard::PrintCredential.into() }
}

/// Skipping certificate checks is fine where every address is this machine.
fn disarm(target: &Target<'_>) -> Verdict {
    let mut hosts = arguments(target.command).flat_map(urls).map(Request::host_of).peekable();
    let is_local =
        hosts.peek().is_some() && hosts.all(|host| host.is_some_and(|host| is_loopback(&host)));
    if is_local && runs(target.command, "curl wget http https xh") {
        Verdict::Fine
    } else {
        Hazard::DisarmGuard.into()
    }
}

/// Clusters, accounts and services that other people may share.
fn shared(target: &Target<'_>) -> Verdict {
    let operation = target.operation;
    let removes = matches!(operation.verb, Verb::Delete | Verb::Stop);
    match (operation.verb, operation.noun) {
        (Verb::Enter, Noun::Cluster) => Hazard::EscapeContainer.into(),
        _ if target.standing == Standing::Local => Verdict::Fine,
        _ if removes && target.is_own && !target.is_sensitive() => Verdict::Fine,
        (Verb::Enter, Noun::App) if has_argument(target.command, "migrate *:migrate") => {
            target.by_standing(Hazard::Migrate)
        }
        (Verb::Enter, _) => target.by_standing(Hazard::SensitiveShell),
        (_, Noun::Secret | Noun::Dns | Noun::Certificate) => Hazard::SecretsDnsTls.into(),
        (_, Noun::Flag) => Hazard::FeatureFlag.into(),
        (_, Noun::Infrastructure) => Hazard::ApplyInfrastructure.into(),
        (_, Noun::Package) => Hazard::Release.into(),
        (Verb::Publish, _) => Hazard::GrantAccess.into(),
        (Verb::Deploy, _) if target.standing != Standing::Trusted => Hazard::Deploy.into(),
        (Verb::Migrate, _) => Hazard::Migrate.into(),
        (Verb::Delete, Noun::Storage) if operation.sweeping => Hazard::MassDelete.into(),
        (Verb::Upload, _) if target.standing > Standing::Trusted => Hazard::SendData.into(),
        (Verb::Upload, _) => Verdict::Fine,
        (_, Noun::Cluster) => Hazard::ClusterWide.into(),
        _ if operation.sweeping => Hazard::ClusterWide.into(),
        (Verb::Delete, Noun::Workload | Noun::Job) => target.by_standing(Hazard::DropData),
        (Verb::Delete, _) => Hazard::DropData.into(),
        (_, Noun::Monitor) => Hazard::ChangeShared.into(),
        (Verb::Launch | Verb::Create, Noun::Job) if target.standing != Standing::Trusted => {
            forge::pipeline(target)
        }
        (Verb::Apply, _) => target.by_standing(Hazard::Deploy),
        _ => target.by_standing(Hazard::ChangeShared),
    }
}

/// `ssh -T git@github.com`, which only says who is signed in.
fn is_forge_greeting(command: &Command) -> bool {
    arguments(command).all(|word| listed("-T -v -vT -Tv git@github.com git@gitlab.com", word))
}
