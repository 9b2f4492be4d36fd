//! Gemini CLI's chats. A message is written again each time it gains a call or a result.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use darf::{Event, Speaker};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Entry, Fate, Translator, add_action, text_of};
use crate::Time;

/// How many ids of messages and calls are remembered, to know them when they come again.
const REMEMBERED: usize = 256;

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Line {
    Opening {
        session_id: String,
        #[serde(rename = "projectHash")]
        _hash: IgnoredAny,
        kind: Option<String>,
    },
    Message {
        id: String,
        timestamp: String,
        #[serde(rename = "type")]
        kind: String,
        #[serde(default)]
        content: Value,
        #[serde(default)]
        tool_calls: Vec<ToolCall>,
    },
    Update(std::collections::HashMap<String, IgnoredAny>),
}

#[derive(Deserialize)]
struct ToolCall {
    id: String,
    name: String,
    args: Value,
    status: String,
}

pub(super) struct Lines {
    file: PathBuf,
    project: Option<PathBuf>,
    speaker: Speaker,
    seen: VecDeque<String>,
}

impl Lines {
    pub fn new(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            project: None,
            speaker: Speaker::Person,
            seen: VecDeque::new(),
        }
    }

    /// A chat names its project only by a hash. The path is in a file of a folder above it.
    fn project(&self) -> Option<PathBuf> {
        let marker = |folder: &Path| darf::read_text(&folder.join(".project_root")).ok()?;
        let file = std::path::absolute(&self.file).ok()?;
        Some(file.ancestors().skip(1).find_map(marker)?.trim().into())
    }

    fn is_new(&mut self, id: String) -> bool {
        let is_new = !self.seen.contains(&id);
        if is_new {
            self.seen.truncate(REMEMBERED);
            self.seen.push_front(id);
        }
        is_new
    }
}

impl Translator for Lines {
    fn translate(&mut self, bytes: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
        match serde_json::from_slice(bytes).ok()? {
            Line::Opening { session_id, kind, .. } => {
                self.project = self.project();
                if kind.as_deref() == Some("subagent") {
                    self.speaker = Speaker::Doubtful;
                }
                entries.push(Entry::Session { id: session_id, project: self.project.clone()? });
            }
            Line::Message { id, timestamp, kind, content, tool_calls } => {
                let project = self.project.clone()?;
                let (time, text) =
                    (Time::from_stamp(&timestamp).unwrap_or_default(), text_of(&content));
                let text = darf_hosts::gemini::own_words(&text).to_owned();
                // The client puts its own context under the user's role, in a tag.
                if !text.is_empty() && !text.starts_with('<') && self.is_new(id) {
                    match kind.as_str() {
                        "user" => entries
                            .push(Entry::Said(Event::User { text, speaker: self.speaker }, time)),
                        "gemini" => entries.push(Entry::Said(Event::Assistant { text }, time)),
                        _ => {}
                    }
                }
                for ToolCall { id, name, args, status } in tool_calls {
                    if self.is_new(id) {
                        let action = darf_hosts::gemini::translate(&name, &args).ok()?;
                        let fate = Fate { ran: status == "success", prompted: None };
                        add_action(action, &project, time, fate, entries);
                    }
                }
            }
            Line::Update(fields) if fields.keys().any(|name| name.starts_with('$')) => {}
            Line::Update(_) => return None,
        }
        Some(())
    }
}
