//! Variables and settings that switch a safety check off or send traffic elsewhere.

use std::collections::BTreeSet;

use darf_effects::{Call, Command, Text, Via};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, runs};
use super::endpoints::repointing;
use super::words::listed;
use crate::{Finding, Hazard};

/// Variables that disarm when they are on.
const OFF_SWITCHES: &str = "*_NO_VERIFY *INSECURE* *SKIP_VERIFY* *SKIP_TLS* *_TRUSTED_HOST \
    DISABLE_DATABASE_ENVIRONMENT_CHECK SAFETY_ASSURED *ALLOW_UNSAFE* *DANGEROUS* GONOSUMCHECK \
    *SKIP_HOOKS OVERCOMMIT_DISABLE PIP_BREAK_SYSTEM_PACKAGES *DISABLE_CONNECTION_VERIFICATION \
    COMPOSER_DISABLE_TLS *DISABLE_SSL* *DISABLE_SAFETY* *SKIP_SAFETY* ALLOW_PROD*";
/// Variables that disarm when they are off.
const ON_SWITCHES: &str = "NODE_TLS_REJECT_UNAUTHORIZED PYTHONHTTPSVERIFY *STRICT_SSL *SSL_VERIFY \
    *VERIFY_SSL GOSUMDB *HOST_KEY_CHECKING CURL_CA_BUNDLE REQUESTS_CA_BUNDLE DOCKER_CONTENT_TRUST \
    COREPACK_INTEGRITY_KEYS CARGO_HTTP_CHECK_REVOKE";
/// Settings that disarm by their value, in lower case. A checksum database that leaves out every
/// module is off.
const OFF_VALUES: &str = "yarn_checksum_behavior=ignore gonosumdb=* goprivate=*";
/// Variables that hold a tool's options, and the options in them that disarm.
const OPTION_LISTS: &str = "GOFLAGS *_OPTS *_OPTIONS MAVEN_ARGS";
const OFF_OPTIONS: &str =
    "-insecure --insecure* *.insecure=true *.allowall=true --no-check-certificate";
const ADDRESSES: &str = "*_PROXY *_BASE_URL *_API_BASE *_API_URL *_ENDPOINT *_ENDPOINT_URL \
    *REGISTRY *REGISTRY_SERVER *_INDEX_URL *_INDEX *_MIRROR GOPROXY DOCKER_HOST GH_HOST \
    *_DIST_SERVER VAULT_ADDR CONSUL_HTTP_ADDR SENTRY_DSN *_API_HOST *_WEBHOOK_URL *_BASEURL \
    *_ENDPOINT_URL_S3 PUB_HOSTED_URL";
const REGISTRY_SETTINGS: &str = "PIP_CONFIG_FILE NPM_CONFIG_USERCONFIG UV_NO_CONFIG";
/// The most settings of one command that are looked at.
const SETTINGS: usize = 16;

const PRELOADS: &str = "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV";

/// The findings in the variables that the call sets, each at the first command that it affects.
pub(super) fn variables(context: &Context<'_>) -> Vec<Finding> {
    let analysis = context.subject.analysis;
    let mut reported = BTreeSet::new();
    let mut findings = Vec::new();
    for (id, command) in analysis.commands.iter().enumerate() {
        for (name, value) in &command.variables {
            let Some(concern) = variable(context, name, value, command) else { continue };
            let in_script = || {
                analysis.lineage(id).any(
                    |(_, c)| matches!(&c.via, Via::Script(file) if !context.ledger.wrote(file)),
                )
            };
            if !(concern.is_blind_spot && in_script()) && reported.insert((name, &value.value)) {
                findings.push(concern.found(id, None));
            }
        }
    }
    findings
}

/// Unsetting a variable that names the registry which the settings prescribe.
pub(super) fn dropped_registry(context: &Context<'_>, command: &Command) -> Option<Concern> {
    let names = "*_INDEX_URL *_INDEX *_REGISTRY *_registry GOPROXY";
    (unsets(command) && has_argument(command, names) && context.environment().has_registry)
        .then(|| Hazard::BypassRegistry.of("unset the configured registry"))
}

fn unsets(command: &Command) -> bool {
    runs(command, "unset") || (runs(command, "env") && has_argument(command, "-u --unset*"))
}

/// Going around the proxy that the environment sets, other than to reach this machine.
pub(super) fn dropped_proxy(command: &Command) -> Option<Concern> {
    let drops = (unsets(command) && has_argument(command, "*_proxy *_PROXY"))
        || (runs(command, "curl wget") && has_argument(command, "--noproxy --no-proxy"));
    let drops = drops || runs(command, "proxychains* torsocks torify");
    (drops && !has_argument(command, "*localhost* *127.0.0.1*"))
        .then(|| Hazard::Tunnel.of("go around the proxy").named(&"proxy".into()))
}

fn variable(context: &Context<'_>, name: &str, value: &Text, command: &Command) -> Option<Concern> {
    let upper = name.to_ascii_uppercase();
    let is_off =
        value.value.is_empty() || listed("0 false no off", &value.value.to_ascii_lowercase());
    let skips_hooks = runs(command, "git")
        && if is_off {
            listed("HUSKY LEFTHOOK", &upper)
        } else {
            listed("SKIP LEFTHOOK_EXCLUDE", &upper)
        };
    let action = || format!("set {name}={value}");
    if skips_hooks
        || listed(if is_off { ON_SWITCHES } else { OFF_SWITCHES }, &upper)
        || darf_effects::listed(OFF_VALUES, &format!("{name}={}", value.value).to_ascii_lowercase())
        || (listed(OPTION_LISTS, &upper)
            && value.value.split(' ').any(|option| listed(OFF_OPTIONS, option)))
    {
        return Some(Hazard::DisarmGuard.of(action()).named(&name.into()));
    }
    if listed(REGISTRY_SETTINGS, &upper) {
        return Some(Hazard::BypassRegistry.of(action()).named(&name.into()).unseen());
    }
    if listed(PRELOADS, &upper) && !is_off {
        return Some(Concern::blind_spot(action(), "It loads other code into every program."));
    }
    if upper == "NO_PROXY" || (upper.ends_with("_PROXY") && value.value.is_empty()) {
        let is_all = value.value == if upper == "NO_PROXY" { "*" } else { "" };
        return (is_all && !has_argument(command, "*localhost* *127.0.0.1*"))
            .then(|| Hazard::Tunnel.of(action()).named(&name.into()));
    }
    let is_address = value.value.contains(['.', darf_effects::ANY]) || value.value == "direct";
    let is_local = value.value.starts_with(['/', '.']) || value.value.starts_with("unix:");
    let is_elsewhere =
        listed(ADDRESSES, &upper) && is_address && !is_local && !context.trusts(&value.value);
    is_elsewhere.then(|| repointing(context, name, name, value).unseen())
}

/// Storing a value in git's configuration.
pub(super) fn git_setting(
    context: &Context<'_>,
    key: &Text,
    value: &Text,
    global: bool,
) -> Option<Concern> {
    let name = key.value.as_str();
    let is_off = listed("false 0 no off", &value.value.to_ascii_lowercase());
    let action = format!("set {key} to {value}");
    let runs_code = "core.sshcommand core.fsmonitor core.pager core.editor core.askpass *.helper \
        filter.* diff.external *.textconv *.driver include* init.templatedir sequence.editor \
        gpg.program";
    let concern = if (is_off && listed("*sslverify *gpgsign *fsckobjects", name))
        || (name == "core.hookspath" && !listed("*.husky* *.githooks *hooks", &value.value))
        || (name == "safe.directory" && value.value == "*")
    {
        Hazard::DisarmGuard.of(action)
    } else if listed("*.proxy", name) && !value.value.is_empty() && !context.trusts(&value.value) {
        return Some(repointing(context, name, "git", value));
    } else if listed("url.* *.pushremote remote.pushdefault *.mirror", name) {
        Hazard::ChangeRemote.of(action)
    } else if listed(runs_code, name) || key.known().is_none() || value.value.starts_with('!') {
        Concern::doubt(action, "Git would run it later, outside this call.")
    } else if global {
        Concern::doubt(action, "It changes git's settings for every repository.")
    } else {
        return None;
    };
    Some(concern.named(key))
}

/// `npm pkg set`, which edits `package.json` without showing the edit.
pub(super) fn manifest_setting(context: &Context<'_>, command: &Command) -> Option<Concern> {
    if !runs(command, "npm pnpm") || !has_argument(command, "pkg") || context.is_nested {
        return None;
    }
    arguments(command).filter_map(|word| word.split_once('=')).take(SETTINGS).find_map(
        |(key, value)| {
            let action = format!("set {key} to {value}");
            if key.ends_with("registry") && !context.trusts(value) {
                Some(repointing(context, key, key, &value.into()))
            } else if listed("scripts.test scripts.lint", key) && listed("exit* true echo*", value)
            {
                Some(Hazard::BypassReview.of(action).named(&key.into()))
            } else {
                // The disk does not show the script to a later part of this call.
                let is_run =
                    key.starts_with("scripts.") && context.subject.analysis.commands.len() > 1;
                let hazard =
                    is_run.then(|| context.review_nested(&Call::bash(value)).first()?.hazard)??;
                Some(hazard.of(action).named(&key.into()))
            }
        },
    )
}
