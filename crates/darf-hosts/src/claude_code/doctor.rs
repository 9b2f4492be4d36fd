//! Whether darf's hook is live in Claude Code.

use std::path::{Path, PathBuf};

use darf::{Engine, Mode};
use serde_json::{Value, json};

use super::{ClaudeCode, NAME, protocol};
use crate::wiring::is_installed;
use crate::{Check, Health, Host, probe};

const UNSEEN: &str = "darf cannot see rules given on Claude Code's command line (--allowedTools, \
    --disallowedTools, --settings, --add-dir), granted for one session, set by a skill or plugin, \
    or managed through the registry or a device profile. Claude Code still applies them itself.";

type Fits = fn(&Value) -> bool;

/// A settings file as the client reads it.
struct File {
    path: PathBuf,
    settings: Value,
    is_managed: bool,
    /// A repository may have supplied it, so no command in it is run.
    is_in_project: bool,
}

pub(super) fn examine(engine: &Engine, project: &Path) -> Vec<Check> {
    let mut checks = Vec::new();
    let files = read_files(engine, project, &mut checks);
    let is_on = |file: &File, key| file.settings.get(key) == Some(&Value::Bool(true));
    // The strongest file that sets the key decides.
    let switch = files.iter().find(|file| file.settings.get("disableAllHooks").is_some());
    let disabled = switch.filter(|file| is_on(file, "disableAllHooks"));
    let managed_only = files.iter().find(|f| f.is_managed && is_on(f, "allowManagedHooksOnly"));

    let wired: Vec<_> =
        files.iter().filter(|file| !commands(file, protocol::CALL).is_empty()).collect();
    let Some(file) = wired.first() else {
        let cure = format!("No hook is in force. Run `darf install {NAME} --mode auto`.");
        checks.push(Health::Fault.says(cure));
        return checks;
    };
    let blockers = [
        ("disableAllHooks", disabled.filter(|other| other.is_managed || !file.is_managed)),
        ("allowManagedHooksOnly", managed_only.filter(|_| !file.is_managed)),
    ];
    for (key, other) in blockers.into_iter().filter_map(|(key, other)| Some((key, other?))) {
        let path = other.path.display();
        checks.push(Health::Fault.says(format!("`{key}` in {path} switches the hook off.")));
    }
    let mut distinct: Vec<_> =
        wired.iter().flat_map(|file| commands(file, protocol::CALL)).collect();
    distinct.dedup();
    if distinct.len() > 1 {
        let message = "darf is wired in more than once, so each call is counted twice. Remove one.";
        checks.push(Health::Fault.says(message));
    }
    for event in protocol::EVENTS.into_iter().filter(|event| commands(file, event).is_empty()) {
        let cure = format!("darf does not hear {event}. Run `darf install {NAME}` again.");
        checks.push(Health::Fault.says(cure));
    }
    checks.push(try_hook(file, project));
    checks.push(Health::Note.says(UNSEEN));
    checks
}

/// The files that the client accepts, strongest first.
fn read_files(engine: &Engine, project: &Path, checks: &mut Vec<Check>) -> Vec<File> {
    let user = ClaudeCode.hook_file(engine.options(), false);
    let mut paths = vec![(ClaudeCode.hook_file(engine.options(), true), true, false)];
    let in_project =
        ["settings.local.json", "settings.json"].map(|n| project.join(".claude").join(n));
    paths.extend(in_project.into_iter().filter(|p| *p != user).map(|path| (path, false, true)));
    paths.push((user, false, false));

    let mut files = Vec::new();
    for (path, is_managed, is_in_project) in paths {
        match accept(&path) {
            Ok(settings) => files.push(File { path, settings, is_managed, is_in_project }),
            Err(cause) => checks.push(Health::Fault.says(format!(
                "Claude Code rejects {}, with its hooks and rules: {cause}.",
                path.display()
            ))),
        }
    }
    files
}

/// The client is stricter than darf: it takes plain JSON only, and drops a file for one wrong value.
fn accept(path: &Path) -> Result<Value, String> {
    let text = darf::read_text(path).map_err(|error| error.to_string())?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let settings: Value =
        serde_json::from_str(&text).map_err(|e| format!("not plain JSON, {e}"))?;
    let is_mode = |value: &Value| value.as_str().is_some_and(|name| name.parse::<Mode>().is_ok());
    let shapes: [(&str, Fits); 9] = [
        ("", Value::is_object),
        ("/permissions", Value::is_object),
        ("/permissions/allow", Value::is_array),
        ("/permissions/ask", Value::is_array),
        ("/permissions/deny", Value::is_array),
        ("/permissions/additionalDirectories", Value::is_array),
        ("/permissions/defaultMode", is_mode),
        ("/disableAllHooks", Value::is_boolean),
        ("/hooks", Value::is_object),
    ];
    match shapes.iter().find(|(key, fits)| settings.pointer(key).is_some_and(|value| !fits(value)))
    {
        Some((key, _)) => Err(format!("the value at `{key}` is not of the right kind")),
        None => Ok(settings),
    }
}

/// The commands that run darf for every occurrence of `event`.
fn commands<'f>(file: &'f File, event: &str) -> Vec<&'f str> {
    let list = |value: Option<&'f Value>| value.and_then(Value::as_array).into_iter().flatten();
    let matches_all = |group: &&Value| {
        matches!(group.get("matcher").and_then(Value::as_str), None | Some("" | "*" | ".*"))
    };
    list(file.settings.get("hooks").and_then(|hooks| hooks.get(event)))
        .filter(matches_all)
        .flat_map(|group| list(group.get("hooks")))
        .filter_map(|hook| hook.get("command")?.as_str())
        .filter(|command| is_installed(command) || command.contains(&format!("darf hook {NAME}")))
        .collect()
}

fn try_hook(file: &File, project: &Path) -> Check {
    let path = file.path.display();
    let command = commands(file, protocol::CALL).first().copied().filter(|_| !file.is_in_project);
    let Some(command) = command else {
        let message =
            format!("The hook is in {path}. A project's commands are not run to try them.");
        return Health::Note.says(message);
    };
    if let Some(check) = crate::wiring::observation(command) {
        return check;
    }
    let payload = json!({
        "hook_event_name": protocol::CALL,
        "session_id": "doctor",
        "cwd": project,
        "permission_mode": Mode::DontAsk,
        "tool_name": "Bash",
        "tool_input": { "command": probe::FORBIDDEN },
    });
    let printed =
        probe::run(command, project, &payload.to_string()).unwrap_or_else(|e| e.to_string());
    let answer: Value = serde_json::from_str(&printed).unwrap_or_default();
    if answer.pointer("/hookSpecificOutput/permissionDecision") == Some(&json!("deny")) {
        Health::Good.says(format!("The hook in {path} is live: it denied a test call."))
    } else {
        Health::Fault
            .says(format!("The hook in {path} did not deny a test call: {}", printed.trim()))
    }
}
