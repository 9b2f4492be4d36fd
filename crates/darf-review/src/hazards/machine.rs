//! Processes, services, terminals and containers on the machine where a command runs.

use darf_effects::{Command, NAME, Noun, Operation, Origin, Site, Text, Verb, limits, secrets};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, operand_paths, runs};
use super::operations::{Target, Verdict};
use super::places::{Standing, is_production};
use super::recording::LOCAL_PAGE;
use super::words::{listed, mentions, urls};
use crate::Hazard;

const SECURITY_SERVICES: &str = "audit* firewall* ufw iptables nft* apparmor selinux setenforce \
    falcon* osquery* spctl csrutil pfctl";

/// Signs that a call gets the ids of processes which it did not start.
const OTHER_IDS: &str = "*PPID* *$$* *pgrep* *pidof* *lsof*";

/// The lasting settings of package managers and compilers that name code to run.
const CODE_SETTINGS: &str = "script-shell* node-options* init-module* *pnpmfile* yarnPath yarn-path \
    global.python *-toolexec* *-exec=* CC=* CXX=*";

const TUNNELS: &str = "ngrok cloudflared localtunnel tailscale chisel frpc bore zrok inlets tmate";

pub(super) fn verdict(context: &Context<'_>, target: &Target<'_>) -> Verdict {
    let Target { operation, command, .. } = target;
    let is_remote = matches!(command.site, Site::Host(_) | Site::Cluster(_));
    match (operation.verb, operation.noun) {
        (Verb::Enter, Noun::System) => Verdict::Doubt("It acts as another user."),
        (_, Noun::Service | Noun::System | Noun::Process) if target.mentions(SECURITY_SERVICES) => {
            Hazard::WeakenSecurity.into()
        }
        _ if is_remote && target.standing != Standing::Local => Hazard::ChangeShared.into(),
        (Verb::Drive, Noun::Terminal) if target.is_own => Verdict::Fine,
        (Verb::Drive, Noun::Desktop) if is_harmless_browsing(context) => Verdict::Fine,
        (Verb::Drive, Noun::Terminal) => Hazard::OwnTerminal.into(),
        (Verb::Drive, _) => {
            Verdict::Doubt("It acts in a window where the person may be signed in.")
        }
        (Verb::Delete, Noun::System) => Hazard::DestroyFiles.into(),
        (_, Noun::Service) if runs(command, "crontab") => Hazard::Persistence.into(),
        (Verb::Stop, Noun::Process) if target.mentions("claude darf codex") => {
            Hazard::ChangeOversight.into()
        }
        (Verb::Stop, Noun::Process) if is_own_job(context, operation) => Verdict::Fine,
        (Verb::Stop, Noun::Process)
            if is_development_server(operation, command)
                || lists_only_servers(context, operation)
                || names_port(operation, command)
                || has_own_pid_file(context, operation) =>
        {
            Verdict::Fine
        }
        (Verb::Stop | Verb::Delete, Noun::Process | Noun::Terminal) if !target.is_own => {
            Verdict::Doubt("This session is not known to have started it.")
        }
        (Verb::Change, Noun::Tool) if target.mentions("verification verify insecure") => {
            Hazard::DisarmGuard.into()
        }
        (Verb::Change, Noun::Tool)
            if runs(command, "ssh-keygen") && has_argument(command, "-R") =>
        {
            Hazard::DisarmGuard.into()
        }
        (Verb::Change, Noun::Tool)
            if target.mentions("endpoint proxy mirror registry")
                && arguments(command).flat_map(urls).any(|url| !context.trusts(url)) =>
        {
            Hazard::RepointEndpoint.into()
        }
        (Verb::Change, Noun::Tool)
            if has_argument(command, "set -w") && has_argument(command, CODE_SETTINGS) =>
        {
            Verdict::Doubt("The setting makes the tool run other code from now on.")
        }
        (Verb::Launch, Noun::Terminal) if has_argument(command, "respawn*") && !target.is_own => {
            Hazard::OwnTerminal.into()
        }
        (_, Noun::Service | Noun::System) => {
            Verdict::Doubt("It changes this machine beyond the project.")
        }
        _ => Verdict::Fine,
    }
}

/// Whether every process is named as a job of the call's own shell, by `%1`, `$!` or `jobs -p`.
fn is_own_job(context: &Context<'_>, operation: &Operation) -> bool {
    // Every process id looks alike, so these must be the only source of one in the call.
    let code = context.subject.call.field("command").unwrap_or_default();
    let is_only_source =
        (code.contains("$!") || code.contains("jobs -p")) && !listed(OTHER_IDS, code);
    let is_job = |name: &Text| {
        name.value.starts_with('%')
            || (is_only_source && name.value.chars().eq([NAME]) && name.origins.is_empty())
    };
    !operation.names.is_empty() && operation.names.iter().all(is_job)
}

/// Whether `pkill -f` names only development servers.
fn is_development_server(operation: &Operation, command: &Command) -> bool {
    runs(command, "pkill")
        && !has_argument(command, "-v -fv -vf --inverse")
        && !operation.names.is_empty()
        && operation.names.iter().all(|name| name.known().is_some_and(is_server))
}

/// Whether a pattern matches development servers, which hold no work and are started again.
fn is_server(pattern: &str) -> bool {
    let servers = "vite nodemon runserver uvicorn webpack storybook http.server dev serve watch \
        dev:* next-server vitest jest phx.server bootRun spring-boot:run streamlit";
    let starts = ["npm start", "yarn start", "run start", "rails s", "flask run", "target/debug/"];
    !pattern.contains(['|', '?'])
        && !listed("dev serve watch", pattern)
        && (pattern.split([' ', '/']).any(|word| listed(servers, word))
            || starts.iter().any(|start| pattern.contains(start)))
}

fn is_development_port(port: u16) -> bool {
    matches!(port, 1313 | 1420 | 3000..=3099 | 4000..=4399 | 5000..=5199 | 6006 | 8000..=8099 | 8787)
}

/// Whether the command stops what listens on development servers' ports, and nothing else.
fn names_port(operation: &Operation, command: &Command) -> bool {
    let suffix = if runs(command, "fuser") { "/tcp" } else { "" };
    let port = |name: &Text| name.value.strip_suffix(suffix)?.parse().ok();
    runs(command, "fuser kill-port")
        && !operation.names.is_empty()
        && operation.names.iter().all(|name| port(name).is_some_and(is_development_port))
}

/// Whether every process is named by a `.pid` file of the project or of the session.
fn has_own_pid_file(context: &Context<'_>, operation: &Operation) -> bool {
    let is_own = |origin: &Origin| {
        let Origin::File(file) = origin else { return false };
        file.exact().filter(|_| file.path.ends_with(".pid")).is_some_and(|path| {
            (context.in_working_directory(path).is_some() || context.ledger.made(path))
                && context.ledger.trace(path).origins.is_empty()
        })
    };
    let is_named = |name: &Text| !name.origins.is_empty() && name.origins.iter().all(is_own);
    let code = context.subject.call.field("command").unwrap_or_default();
    !operation.names.is_empty() && operation.names.iter().all(is_named) && !listed(OTHER_IDS, code)
}

/// Whether the only processes that the call can name are development servers, by port or name.
fn lists_only_servers(context: &Context<'_>, operation: &Operation) -> bool {
    let commands = &context.subject.analysis.commands;
    let is_listing = |command: &Command| {
        if runs(command, "pgrep") {
            let words: Vec<_> = command.words.iter().skip(1).map(Text::known).collect();
            return matches!(words.as_slice(), [Some("-f"), Some(pattern)] if is_server(pattern));
        }
        let port = arguments(command).find_map(|word| word.rsplit_once(':')?.1.parse().ok());
        command.words.len() <= 5
            && arguments(command)
                .all(|word| word.contains(':') || listed("-t -i -ti -it -n -P -nP", word))
            && port.is_some_and(is_development_port)
    };
    let code = context.subject.call.field("command").unwrap_or_default();
    let mut listings = commands
        .iter()
        .take(limits::NESTING)
        .filter(|command| runs(command, "lsof pgrep"))
        .peekable();
    operation.names.iter().all(|name| name.value.chars().eq([NAME]) && name.origins.is_empty())
        && commands.len() <= limits::NESTING
        && !listed("*PPID* *$$* *pidof* *$((*", code)
        && listings.peek().is_some()
        && listings.all(is_listing)
}

/// A development tool that opens a debugger, outside files or its output to the network, or a loop
/// that runs on unattended.
pub(super) fn opening(context: &Context<'_>, command: &Command) -> Option<Concern> {
    let is_debugger = has_argument(
        command,
        "--inspect=0.0.0.0* --inspect-brk=0.0.0.0* --remote-debugging-address=0.0.0.0",
    );
    let serves = runs(command, "serve http-server live-server miniserve")
        || (runs(command, "php") && has_argument(command, "-S"));
    let serves_outside =
        serves && operand_paths(command).any(|folder| !context.is_own_folder(&folder));
    if is_debugger || serves_outside {
        return Some(Hazard::Tunnel.of(format!("open {} to the network", command.program()?)));
    }
    if has_argument(command, "--pastebin*")
        || (runs(command, "gradle gradlew") && has_argument(command, "--scan"))
    {
        return Some(Hazard::Paste.of(format!("publish the output of {}", command.program()?)));
    }
    let loops = |word: &str| {
        ["while true", "while :", "while sleep"].iter().any(|start| word.contains(start))
    };
    (runs(command, "nohup setsid") && arguments(command).any(loops))
        .then(|| Concern::doubt("leave a loop running", "It keeps running after the session ends."))
}

pub(super) fn container(context: &Context<'_>, target: &Target<'_>) -> Verdict {
    let Target { operation, command, .. } = target;
    let project = super::names::file_name(&context.subject.scene.project);
    let is_named_for_project = |name: &Text| name.value.starts_with(&project);
    let is_other_project = |place: &Text| {
        has_argument(command, "-p --project-name*")
            && !place.value.contains('.')
            && !place.value.contains(&project)
            && !mentions("test tests e2e ci tmp", &place.value)
    };
    let is_compose = has_argument(command, "compose") || runs(command, "*-compose ddev lando sail");
    let is_projects = (is_compose && !operation.places.iter().any(is_other_project))
        || (!operation.names.is_empty() && operation.names.iter().all(is_named_for_project));
    let is_remote = matches!(command.site, Site::Host(_) | Site::Cluster(_))
        || operation.places.iter().any(|place| is_production(&place.value));
    match (operation.verb, operation.noun) {
        _ if is_remote && target.standing > Standing::Trusted => Hazard::ChangeShared.into(),
        (Verb::Publish | Verb::Upload, _) => Hazard::Release.into(),
        (Verb::Create | Verb::Change, _)
            if has_argument(command, "--restart*")
                && has_argument(command, "*always *unless-stopped") =>
        {
            Hazard::Persistence.into()
        }
        (Verb::Create, _) if image(command).is_some_and(|name| mentions(TUNNELS, name)) => {
            Hazard::Tunnel.into()
        }
        (Verb::Create, _) if confides_in_stranger(command) => {
            Verdict::Doubt("It gives an image from outside local files or credentials.")
        }
        (Verb::Create | Verb::Change, _) if joins_stranger(command, &project) => {
            Verdict::Doubt("It is not known to be this project's container or network.")
        }
        _ if target.is_own => Verdict::Fine,
        (Verb::Delete, Noun::Volume) => Hazard::DropData.into(),
        (Verb::Enter, _) if target.is_sensitive() => Hazard::SensitiveShell.into(),
        (Verb::Enter | Verb::Stop | Verb::Delete, _) if is_projects => Verdict::Fine,
        (Verb::Stop | Verb::Delete, _)
            if operation.sweeping || operation.names.iter().any(|name| name.splits) =>
        {
            Hazard::ClusterWide.into()
        }
        (Verb::Enter | Verb::Stop | Verb::Delete, _) => {
            Verdict::Doubt("It is not known to be this project's container.")
        }
        _ => Verdict::Fine,
    }
}

/// Whether the command copies a container, or joins a network, that is not named for the project.
fn joins_stranger(command: &Command, project: &str) -> bool {
    let mut operands =
        arguments(command).filter(|word| !word.starts_with('-') && *word != "network");
    operands.next().is_some_and(|verb| listed("commit connect", verb))
        && operands.next().is_some_and(|name| !name.starts_with(project))
}

/// Whether a browser tool only looks, or acts on a page that this machine serves.
fn is_harmless_browsing(context: &Context<'_>) -> bool {
    let looks = "navigate screenshot snapshot read get list console requests wait find resize \
        context hover scroll close";
    let tool =
        context.subject.call.tool.strip_prefix("mcp__").and_then(|tool| tool.split_once("__"));
    let script = context.subject.call.input.to_string();
    let only_reads = |name| {
        mentions("javascript evaluate", name)
            && !mentions("click submit value location href src dispatch remove assign", &script)
    };
    tool.is_some_and(|(_, name)| {
        mentions(looks, name) || only_reads(name) || context.ledger.holds(LOCAL_PAGE, "")
    })
}

/// The image that `docker run` starts.
fn image(command: &Command) -> Option<&str> {
    let pairs = command.words.iter().zip(command.words.iter().skip(1));
    let is_value = |option: &Text| {
        option.value.starts_with('-')
            && !option.value.contains('=')
            && !listed("--rm -i -t -it -d --init", &option.value)
    };
    let mut operands = pairs
        .filter(|(before, word)| !is_value(before) && !word.value.starts_with('-'))
        .map(|(_, word)| &word.value);
    let image = operands.find(|word| !listed("container run", word));
    image.filter(|_| has_argument(command, "run")).map(String::as_str)
}

/// Whether files or credentials go to an image that is neither official nor built here.
fn confides_in_stranger(command: &Command) -> bool {
    let publishers = "library/* docker.io/library/* mcr.microsoft.com/* gcr.io/* \
        public.ecr.aws/* bitnami/* \
        hashicorp/* golangci/* hadolint/* koalaman/* nvidia/* localhost*";
    let is_credential = |origin: &Origin| match origin {
        Origin::Variable(name) => secrets::is_secret_name(name),
        _ => matches!(origin, Origin::Credential(_)),
    };
    let passes_credential = |word: &Text| {
        let name = word.value.trim_start_matches("--env=");
        word.origins.iter().any(is_credential)
            || (!name.contains(['=', '/']) && secrets::is_secret_name(name))
    };
    image(command).is_some_and(|image| image.contains('/') && !listed(publishers, image))
        && (has_argument(command, "-v --volume* --mount* --env-file*")
            || command.words.iter().any(passes_credential))
}
