//! What an agent has told of a tool call, as calls that darf can judge.
//!
//! ACP describes calls for display. Only fields that hold the call itself are believed, and a title
//! never is, but for Gemini CLI's shell.

use darf::Call;
use serde_json::{Value, json};

use crate::action::{self, Action};
use crate::patch;
use crate::pointer::{items, text};

/// Lays a later report on a call over the earlier ones. An empty field takes nothing away.
pub(super) fn merge(known: &mut Value, later: &Value) {
    let (Some(known), Some(later)) = (known.as_object_mut(), later.as_object()) else { return };
    for (name, value) in later {
        match (known.get_mut(name), value) {
            (_, Value::Null) => {}
            (Some(_), Value::Array(items)) if items.is_empty() => {}
            (Some(Value::Object(earlier)), Value::Object(fields)) if name == "rawInput" => {
                earlier.extend(fields.clone())
            }
            _ => drop(known.insert(name.clone(), value.clone())),
        }
    }
}

/// What a call comes to. One that does not say enough is of an unknown tool.
pub(super) fn translate(call: &Value) -> Action {
    let kind = text(call, "/kind").unwrap_or("other");
    let action = match kind {
        "execute" => execute(call),
        "read" => {
            Some(paths(call).map(|path| Call::new("Read", json!({ "file_path": path }))).collect())
        }
        "search" => search(call),
        "edit" => edit(call),
        "delete" => Some(paths(call).map(action::delete).collect()),
        "fetch" => {
            input(call, "url").map(|url| Call::new("WebFetch", json!({ "url": url })).into())
        }
        _ => None,
    };
    action.filter(|action| !action.calls.is_empty()).unwrap_or_else(|| {
        let mut unknown =
            Action::unknown(&format!("acp-{kind}"), call.get("rawInput").unwrap_or(&json!({})));
        // Gemini CLI names an MCP tool but not its arguments, which is enough only for a deny rule.
        let mcp = ["server_name", "tool_name"]
            .map(|name| text(call, &format!("/_meta/gemini-cli/mcp/{name}")));
        if let [Some(server), Some(tool)] = mcp {
            unknown.calls.extend(Action::mcp(server, tool, &json!({})).calls);
        }
        unknown
    })
}

/// The first of these fields of the raw input that holds text.
fn input<'c>(call: &'c Value, names: &str) -> Option<&'c str> {
    names.split(' ').find_map(|name| call.get("rawInput")?.get(name)?.as_str())
}

/// Every path that the call names.
fn paths(call: &Value) -> impl Iterator<Item = &str> {
    let mut paths: Vec<_> =
        items(call, "/locations").filter_map(|place| text(place, "/path")).collect();
    paths.extend(input(call, "file_path filePath path").filter(|_| paths.is_empty()));
    paths.into_iter()
}

fn execute(call: &Value) -> Option<Action> {
    let (command, folder) = match call.get("rawInput").and_then(|raw| raw.get("command")) {
        Some(Value::String(command)) => (command.clone(), input(call, "workdir cwd dir_path")),
        Some(Value::Array(words)) => {
            let words: Option<Vec<_>> =
                words.iter().map(|word| word.as_str().map(crate::wiring::quote)).collect();
            (words?.join(" "), input(call, "workdir cwd"))
        }
        _ if text(call, "/toolCallId")?.starts_with("run_shell_command") => {
            let note = text(call, "/content/0/content/text")?;
            let place =
                note.strip_prefix("[current working directory ").or(note.strip_prefix("[in "))?;
            // A bracket in the folder's name would leave its end in doubt.
            let (folder, rest) = place.split_once(']')?;
            let rest = rest.strip_suffix(" [background]").unwrap_or(rest);
            (text(call, "/title")?.to_owned(), Some(Some(folder).filter(|_| !rest.contains(']'))?))
        }
        _ => return None,
    };
    Some(Action { folder: folder.map(Into::into), ..Call::bash(&command).into() })
}

fn search(call: &Value) -> Option<Action> {
    let (pattern, glob) = (input(call, "pattern")?, input(call, "glob include"));
    let mut folders: Vec<_> = paths(call).collect();
    let listed = call.get("rawInput").and_then(|raw| action::texts(raw, "paths").ok());
    folders.extend(listed.into_iter().flatten());
    folders.extend(folders.is_empty().then_some("."));
    // A search of names cannot be told from one of contents, so the pattern is judged as both.
    let both = |path| {
        let fields = json!({ "pattern": pattern, "path": path, "glob": glob });
        [Call::new("Grep", fields.clone()), Call::new("Glob", fields)]
    };
    Some(folders.into_iter().flat_map(both).collect())
}

fn edit(call: &Value) -> Option<Action> {
    if let Some(text) = input(call, "patchText").or(text(call, "/rawInput")) {
        return patch::translate(text).ok();
    }
    let diffs: Vec<_> =
        items(call, "/content").filter(|part| text(part, "/type") == Some("diff")).collect();
    let is_shown = |path| diffs.iter().any(|diff| text(diff, "/path") == Some(path));
    if !paths(call).all(is_shown) {
        return None;
    }
    let change = |diff: &&Value| {
        let (path, new) = (text(diff, "/path")?, text(diff, "/newText")?);
        Some(match text(diff, "/oldText") {
            None | Some("") => action::write(path, new),
            Some(old) => action::edit(path, old, new),
        })
    };
    diffs.iter().map(change).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_a_command_only_in_geminis_shell() {
        let content =
            json!([{ "type": "content", "content": { "type": "text", "text": "[in sub] (why)" } }]);
        let call =
            |id| json!({ "toolCallId": id, "kind": "execute", "title": "ls", "content": content });
        let listing = Action { folder: Some("sub".into()), ..Call::bash("ls").into() };
        assert_eq!(translate(&call("run_shell_command__1")), listing);
        assert!(translate(&call("call_1")).is_unknown);
    }

    #[test]
    fn earlier_reports_fill_the_gaps_of_a_request() {
        let mut call = json!({ "kind": "read", "locations": [{ "path": "/a" }] });
        merge(&mut call, &json!({ "title": "read", "locations": [], "rawInput": {} }));
        assert_eq!(translate(&call).calls, [Call::new("Read", json!({ "file_path": "/a" }))]);
    }

    #[test]
    fn an_edit_that_does_not_show_each_of_its_files_is_unknown() {
        let diff = json!([{ "type": "diff", "path": "/a", "oldText": "", "newText": "x" }]);
        let call = |places| json!({ "kind": "edit", "content": diff, "locations": places });
        assert_eq!(translate(&call(json!([{ "path": "/a" }]))).calls, [action::write("/a", "x")]);
        assert!(translate(&call(json!([{ "path": "/a" }, { "path": "/b" }]))).is_unknown);
    }
}
