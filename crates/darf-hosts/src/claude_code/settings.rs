//! Editing a settings file, with its comments, order and all else left as they are.

use std::path::Path;

use darf::Error;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::{NAME, protocol};
use crate::Installation;
use crate::wiring::is_installed;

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

fn command_of(hook: &CstNode) -> Option<String> {
    hook.as_object()?.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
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

pub(super) fn install(file: &Path, installation: &Installation) -> Result<bool, Error> {
    edit(file, |top| {
        let events = top.object_value_or_create("hooks")?;
        for event in protocol::EVENTS {
            let command = match event {
                protocol::CALL => installation.guarded_command(NAME),
                _ => installation.command(NAME),
            };
            let groups = events.array_value_or_create(event)?;
            let present: Vec<_> =
                installed(&groups).iter().map(|(hook, ..)| command_of(hook)).collect();
            if present != [Some(command.clone())] {
                remove(&groups);
                groups.append(json!({ "hooks": [{ "type": "command", "command": command }] }));
            }
        }
        Some(())
    })
}

pub(super) fn uninstall(file: &Path) -> Result<bool, Error> {
    edit(file, |top| {
        let Some(events) = top.object_value("hooks") else { return Some(()) };
        let mut removed = false;
        for event in events.properties() {
            let Some(groups) = event.array_value().filter(remove) else { continue };
            removed = true;
            if groups.elements().is_empty() {
                event.remove();
            }
        }
        if removed && events.properties().is_empty() {
            top.get("hooks")?.remove();
        }
        Some(())
    })
}

/// Adds the rules that a list of `permissions` lacks, and returns whether there were any.
pub fn add_rules(file: &Path, list: &str, rules: &[String]) -> Result<bool, Error> {
    edit(file, |top| {
        let list = top.object_value_or_create("permissions")?.array_value_or_create(list)?;
        let text = |rule: &CstNode| rule.as_string_lit()?.decoded_value().ok();
        let present: Vec<_> = list.elements().iter().filter_map(text).collect();
        for rule in rules.iter().filter(|rule| !present.contains(rule)) {
            list.append(rule.as_str().into());
        }
        Some(())
    })
}
