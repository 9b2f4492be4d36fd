//! The policy in force, and where each part came from.

use std::path::{Path, PathBuf};

use darf::effects::secrets;
use darf::policy::{Policy, Rule, Scope};
use darf::{Config, Engine, Error, Mode};
use serde::Serialize;
use serde_json::Value;

use crate::document::{Document, Key};
use crate::listed;

/// The top-level keys that darf reads and that have no members of interest.
const SINGLE_KEYS: &str =
    "allowManagedPermissionRulesOnly useAutoModeDuringPlan disableAutoMode sandbox";

/// The keys of which only the strongest scope's value counts.
const STRONGEST_WINS: &str = "defaultMode blockReadsOutsideWorkingDirectories \
    blockWritesOutsideWorkingDirectories useAutoModeDuringPlan classifyAllShell \
    allowManagedPermissionRulesOnly";

const WAITS: &str = "waits on trust";

/// All that bears on the verdicts in a project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Overview {
    /// The mode that an interactive session starts in without a flag.
    pub mode: Mode,
    /// The project, then the extra working directories.
    pub working_directories: Vec<PathBuf>,
    /// Claude Code's settings, strongest first, and then darf's own files.
    pub sources: Vec<Source>,
    /// What cannot be read.
    pub problems: Vec<String>,
}

/// A file and what it sets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    /// Its scope, or `darf` for darf's own configuration.
    pub scope: String,
    /// Its path.
    pub file: PathBuf,
    /// One for each value, and for each entry of a list.
    pub settings: Vec<Setting>,
}

/// One value or list entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    /// Its line, from 1.
    pub line: usize,
    /// Its key, without `permissions.`.
    pub key: String,
    /// Its value.
    pub value: String,
    /// Why it does not count, or not always.
    pub caveat: Option<&'static str>,
}

/// Reads the policy that is in force in `project`.
pub fn overview(engine: &Engine, project: &Path) -> Result<Overview, Error> {
    let (policy, scene) = (engine.policy(project)?, engine.scene(project));
    let (mut sources, mut decided) = (Vec::new(), Vec::new());
    for file in policy.files().collect::<Vec<_>>().into_iter().rev() {
        // A file that cannot be read is among the problems.
        let Ok(document) = Document::read(file, &scene) else { continue };
        let mut settings = settings(&document, &policy);
        for setting in settings.iter_mut().rev().filter(|setting| setting.caveat.is_none()) {
            if decided.contains(&setting.key) {
                setting.caveat = Some("overridden");
            } else if listed(STRONGEST_WINS, setting.key.trim_start_matches("autoMode.")) {
                decided.push(setting.key.clone());
            }
        }
        let (scope, file) = (file.scope.to_string(), file.path.clone().unwrap_or_default());
        sources.push(Source { scope, file, settings });
    }
    sources.extend(own_files(engine));
    let problems = policy.problems().iter().map(ToString::to_string);
    Ok(Overview {
        mode: policy.starting_mode(engine.config().mode, true),
        working_directories: policy.working_directories().to_vec(),
        sources,
        problems: problems.chain(engine.config_fault().map(secrets::mask)).collect(),
    })
}

fn settings(document: &Document, policy: &Policy) -> Vec<Setting> {
    let mut settings = Vec::new();
    let is_read = |key: &&Key| !key.section.is_empty() || listed(SINGLE_KEYS, &key.name);
    for key in document.keys.iter().filter(is_read).filter(|key| key.list().is_none()) {
        let name = match key.section.as_str() {
            "autoMode" => format!("autoMode.{}", key.name),
            _ => key.name.clone(),
        };
        let caveat = key_caveat(key, document, policy);
        let mut add = |offset, value: &str| {
            let (line, value) = (document.line(offset), secrets::mask(value));
            settings.push(Setting { line, key: name.clone(), value, caveat });
        };
        match &key.value {
            Value::Array(_) => key.strings().for_each(|(text, span)| add(span.start, text)),
            Value::String(text) => add(key.span.start, text),
            other => add(key.span.start, &other.to_string()),
        }
    }
    settings.extend(document.policy.rules().iter().map(|rule| Setting {
        line: rule.line,
        key: rule.list.to_string(),
        value: secrets::mask(&rule.text),
        caveat: rule_caveat(rule, policy),
    }));
    settings.sort_by_key(|setting| setting.line);
    settings
}

fn key_caveat(key: &Key, document: &Document, policy: &Policy) -> Option<&'static str> {
    let (scope, waits) = (document.file.scope, policy.waits_on_trust(&document.file));
    let mode = key.value.as_str().and_then(|name| name.parse().ok());
    let is_off = key.value == false;
    match key.name.as_str() {
        _ if key.section == "autoMode" && scope.is_repository() => {
            Some("not read from a repository")
        }
        "defaultMode" => match mode {
            None => Some("not a mode"),
            Some(Mode::Auto | Mode::BypassPermissions) if scope.is_repository() => {
                Some("a repository cannot choose it")
            }
            Some(mode) if policy.disables(mode) => Some("disabled"),
            Some(mode) => (waits && mode == Mode::AcceptEdits).then_some(WAITS),
        },
        "allowManagedPermissionRulesOnly" => {
            (scope != Scope::Managed).then_some("read only from managed settings")
        }
        "additionalDirectories" => waits.then_some(WAITS),
        "useAutoModeDuringPlan" => (waits && !is_off).then_some(WAITS),
        "sandbox" => waits.then_some("may only tighten until trusted"),
        _ => (waits && is_off).then_some(WAITS),
    }
}

fn rule_caveat(rule: &Rule, policy: &Policy) -> Option<&'static str> {
    if rule.form() == darf::policy::Form::Void {
        Some("matches nothing")
    } else if !policy.idle_rules().contains(rule) {
        policy.suspends_in_auto(rule).then_some("suspended in auto mode")
    } else if policy.waits_on_trust(&rule.file) {
        Some(WAITS)
    } else {
        Some("set aside by allowManagedPermissionRulesOnly")
    }
}

/// The system-wide `config.toml`, then the person's.
fn own_files(engine: &Engine) -> Vec<Source> {
    type Table = std::collections::BTreeMap<toml::Spanned<String>, toml::Value>;
    let options = engine.options();
    let mut sources: Vec<Source> = Vec::new();
    for (folder, is_personal) in
        [(options.system_folder(), false), (options.config_folder.clone(), true)]
    {
        let file = folder.join(Config::FILE);
        let Ok(Some(text)) = darf::read_text(&file) else { continue };
        let table = toml::from_str::<Table>(&text).unwrap_or_default();
        let setting = |(key, value): (toml::Spanned<String>, toml::Value)| {
            let (line, key) = (crate::line_at(&text, key.span().start), key.into_inner());
            let is_set = sources.iter().flat_map(|it| &it.settings).any(|it| it.key == key);
            let is_shut_out = is_personal && !engine.config().user_configuration;
            let value = shown(&key, &value);
            let caveat =
                if is_shut_out { Some("shut out") } else { is_set.then_some("overridden") };
            Setting { line, key, value, caveat }
        };
        let mut settings: Vec<_> = table.into_iter().map(setting).collect();
        settings.sort_by_key(|setting| setting.line);
        sources.push(Source { scope: "darf".into(), file, settings });
    }
    sources
}

/// A value of `config.toml` on one line, with its secrets masked.
fn shown(key: &str, value: &toml::Value) -> String {
    match value {
        _ if secrets::is_secret_name(key) => "***".into(),
        toml::Value::Table(table) => {
            let member = |(key, value): (&String, _)| format!("{key} = {}", shown(key, value));
            table.iter().map(member).collect::<Vec<_>>().join(", ")
        }
        other => secrets::mask(&other.to_string()),
    }
}
