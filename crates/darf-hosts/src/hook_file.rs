//! Reading and editing a host's JSON settings, with their comments, order and all else left as
//! they are.

use std::path::Path;

use darf::Error;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde_json::Value;

use crate::Installation;
use crate::wiring::{is_installed, is_marked};

/// Which hooks a host gets.
pub(crate) struct Layout {
    pub host: &'static str,
    /// The events that darf listens to, a call first.
    pub events: &'static [&'static str],
    /// How long the host is to wait, in its own unit, unless its default is known to be enough.
    pub timeout: Option<u32>,
}

/// One of darf's hooks in a file.
pub(crate) struct Entry<'f> {
    pub command: &'f str,
    pub hook: &'f Value,
    /// The place of its group among the event's, and its own in the group.
    pub group: usize,
    pub index: usize,
}

/// What a file holds. A missing one holds nothing.
pub(crate) fn read(file: &Path) -> Result<Value, Error> {
    let text = darf::read_text(file)?.unwrap_or_default();
    let root =
        CstRootNode::parse(&text, &ParseOptions::default()).map_err(|e| Error::format(file, e))?;
    Ok(root.to_serde_value().unwrap_or_default())
}

/// The keys of the object that `pointer` leads to in a file, if there is one.
pub(crate) fn keys(file: &Path, pointer: &str) -> Vec<String> {
    let settings = read(file).unwrap_or_default();
    let object = settings.pointer(pointer).and_then(Value::as_object);
    object.into_iter().flat_map(|object| object.keys().cloned()).collect()
}

/// The hooks that run darf for every occurrence of `event`. Copilot CLI's are in no groups.
pub(crate) fn entries<'f>(settings: &'f Value, event: &str, host: &str) -> Vec<Entry<'f>> {
    let list = |value: Option<&'f Value>| value.and_then(Value::as_array).map(Vec::as_slice);
    let groups = list(settings.get("hooks").and_then(|hooks| hooks.get(event))).unwrap_or_default();
    let by_hand = format!("darf hook {host}");
    let mut found = Vec::new();
    for (group, holder) in groups.iter().enumerate() {
        if !matches!(holder.get("matcher").and_then(Value::as_str), None | Some("" | "*" | ".*")) {
            continue;
        }
        let hooks = list(holder.get("hooks")).unwrap_or(std::slice::from_ref(holder));
        for (index, hook) in hooks.iter().enumerate() {
            let command = hook.get("command").or(hook.get("bash")).and_then(Value::as_str);
            let ours =
                command.filter(|command| is_installed(command) || command.contains(&by_hand));
            found.extend(ours.map(|command| Entry { command, hook, group, index }));
        }
    }
    found
}

/// Applies `change` to the file's top-level object, and writes the file if its text changed.
fn edit(file: &Path, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<bool, Error> {
    let bytes = darf::read_bytes(file)?.unwrap_or_default();
    let whole = str::from_utf8(&bytes).map_err(|cause| Error::format(file, cause))?;
    let (mark, text) = whole.split_at(whole.len() - whole.trim_start_matches('\u{feff}').len());
    let root =
        CstRootNode::parse(text, &ParseOptions::default()).map_err(|e| Error::format(file, e))?;
    let shape = || Error::format(file, "its `hooks` or `permissions` are not an object of lists");
    let top =
        root.object_value_or_create().ok_or_else(|| Error::format(file, "it is no object"))?;
    let before = root.to_string();
    change(&top).ok_or_else(shape)?;
    let after = root.to_string();
    if after != before {
        darf::replace_file(file, format!("{mark}{after}").as_bytes())?;
    }
    Ok(after != before)
}

/// The members with this name. If there are several, a client reads the last.
fn members(object: &CstObject, name: &str) -> Vec<CstObjectProp> {
    let mut members = object.properties();
    members.retain(|member| member.decoded_name().as_deref() == Some(name));
    members
}

/// The object that a client finds under `name`, which is made if there is nothing.
fn object_in(object: &CstObject, name: &str) -> Option<CstObject> {
    let last = members(object, name).pop();
    last.map_or_else(|| object.object_value_or_create(name), |member| member.object_value())
}

/// The same for a list.
fn list_in(object: &CstObject, name: &str) -> Option<CstArray> {
    let last = members(object, name).pop();
    last.map_or_else(|| object.array_value_or_create(name), |member| member.array_value())
}

fn command_of(hook: &CstNode) -> Option<String> {
    hook.as_object()?.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

fn timeout_of(hook: &CstNode) -> Option<u64> {
    hook.to_serde_value()?.get("timeout")?.as_u64()
}

/// darf's hooks among one event's groups, each with its group's list of hooks and the group.
fn installed(groups: &CstArray) -> Vec<(CstNode, CstArray, CstNode)> {
    let mut found = Vec::new();
    for group in groups.elements() {
        let Some(hooks) = group.as_object().and_then(|group| group.array_value("hooks")) else {
            continue;
        };
        let is_ours = |hook: &CstNode| command_of(hook).is_some_and(|c| is_installed(&c));
        let ours = hooks.elements().into_iter().filter(is_ours);
        found.extend(ours.map(|hook| (hook, hooks.clone(), group.clone())));
    }
    found
}

/// Removes darf's hooks from one event's groups, and returns whether there were any.
fn remove(groups: &CstArray) -> bool {
    let found = installed(groups);
    let any = !found.is_empty();
    for (hook, hooks, group) in found {
        if hooks.elements().len() == 1 { group.remove() } else { hook.remove() }
    }
    any
}

impl Layout {
    /// Each event with its command.
    pub fn commands(&self, installation: &Installation) -> impl Iterator<Item = (&str, String)> {
        self.events.iter().enumerate().map(|(index, event)| match index {
            0 => (*event, installation.guarded_command(self.host)),
            _ => (*event, installation.command(self.host)),
        })
    }

    /// Adds the hooks in groups, as Claude Code has them.
    pub fn install(&self, file: &Path, installation: &Installation) -> Result<bool, Error> {
        edit(file, |top| {
            let events = object_in(top, "hooks")?;
            for (event, command) in self.commands(installation) {
                let groups = list_in(&events, event)?;
                let is_current = |hook: &CstNode| {
                    command_of(hook).as_ref() == Some(&command)
                        && self.timeout.is_none_or(|limit| timeout_of(hook) >= Some(limit.into()))
                };
                if !matches!(installed(&groups).as_slice(), [(hook, ..)] if is_current(hook)) {
                    remove(&groups);
                    let hook = match self.timeout {
                        Some(limit) => {
                            json!({ "type": "command", "command": command, "timeout": limit })
                        }
                        None => json!({ "type": "command", "command": command }),
                    };
                    groups.append(json!({ "hooks": [hook] }));
                }
            }
            Some(())
        })
    }
}

/// Takes darf's hooks out. A file that has none need not parse.
pub(crate) fn uninstall(file: &Path) -> Result<bool, Error> {
    if !is_marked(file)? {
        return Ok(false);
    }
    edit(file, |top| {
        members(top, "hooks").into_iter().for_each(remove_from_events);
        Some(())
    })
}

/// Removes darf's hooks from every event, with the lists and the object that this leaves empty.
fn remove_from_events(hooks: CstObjectProp) {
    let Some(events) = hooks.object_value() else { return };
    let mut removed = false;
    for event in events.properties() {
        let Some(groups) = event.array_value().filter(remove) else { continue };
        removed = true;
        if groups.elements().is_empty() {
            event.remove();
        }
    }
    if removed && events.properties().is_empty() {
        hooks.remove();
    }
}

/// Adds the rules that a list of `permissions` lacks, and returns whether there were any.
pub fn add_rules(file: &Path, list: &str, rules: &[String]) -> Result<bool, Error> {
    edit(file, |top| {
        let list = list_in(&object_in(top, "permissions")?, list)?;
        let text = |rule: &CstNode| rule.as_string_lit()?.decoded_value().ok();
        let present: Vec<_> = list.elements().iter().filter_map(text).collect();
        for rule in rules.iter().filter(|rule| !present.contains(rule)) {
            list.append(rule.as_str().into());
        }
        Some(())
    })
}
