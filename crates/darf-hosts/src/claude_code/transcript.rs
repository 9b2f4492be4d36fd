//! What the person said, according to a Claude Code transcript.

use std::io::BufReader;
use std::path::Path;

use darf::Speaker;
use serde_json::Value;

use super::protocol;
use crate::host::History;
use crate::pointer::text;

pub(super) fn history(path: &Path, session: &str) -> History {
    let mut history = History::default();
    let Ok(Some((file, _))) = darf::open_regular(path) else { return history };
    let mut input = BufReader::new(file);
    let mut line = Vec::new();
    while darf::read_event(&mut input, &mut line).unwrap_or(false) {
        // Tool results are most of a transcript, and are never the person's words.
        let has = |text: &str| memchr::memmem::find(&line, text.as_bytes()).is_some();
        if has("\"tool_use_id\"") || !(has("\"user\"") || has("\"queued_command\"")) {
            continue;
        }
        let Ok(entry) = serde_json::from_slice::<Value>(&line) else { continue };
        let ids = ["/forkedFrom/sessionId", "/sessionId"].map(|field| text(&entry, field));
        if let Some(other) = ids.into_iter().flatten().find(|id| *id != session) {
            history.forked_from = Some(other.to_owned());
        }
        history.messages.extend(message(&entry));
    }
    history
}

/// The message on one line of a transcript, if it may be the person's.
pub fn message(entry: &Value) -> Option<(String, Speaker)> {
    let flags = ["isMeta", "isSidechain", "isCompactSummary"];
    if flags.iter().any(|flag| entry.get(flag) == Some(&Value::Bool(true))) {
        return None;
    }
    let (holder, content) = match (text(entry, "/type")?, text(entry, "/attachment/type")) {
        ("user", _) => (entry, entry.pointer("/message/content")?),
        ("attachment", Some("queued_command")) => {
            (entry.get("attachment")?, entry.pointer("/attachment/prompt")?)
        }
        _ => return None,
    };
    let is_human = text(holder, "/origin/kind").is_none_or(|kind| kind == "human");
    if !is_human || text(holder, "/promptSource") == Some("system") {
        return None;
    }
    let words = match content {
        Value::Array(blocks) => {
            // An editor puts its open file or selection in a block of its own, before the words.
            let texts = blocks.iter().filter_map(|block| text(block, "/text"));
            texts.filter(|text| !text.starts_with("<ide_")).collect::<Vec<_>>().join("\n")
        }
        other => other.as_str()?.to_owned(),
    };
    // What is left in tags here is the output of local commands.
    (protocol::speaker(&words)? == Speaker::Person).then_some((words, Speaker::Person))
}
