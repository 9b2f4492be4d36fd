//! Claude Code's transcripts. Tool results are most of their bytes, and are passed over unparsed.

use std::borrow::Cow;
use std::fmt;

use darf::{Call, Event, Mode, Request};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;

use super::{Entry, Fate, PastCall, Translator};
use crate::{Time, listed};

/// Types of line that say nothing about calls or messages.
const BOOKKEEPING: &str = "system summary progress queue-operation last-prompt mode permission-mode \
    cost-state call-started tools-used atis-latch api-request api-request-route api-request-shape \
    api-request-blob file-history-snapshot custom-title ai-title agent-name tag pr-link";

/// How older clients word a result for a call that the person turned down.
const TURNED_DOWN: &str = "The user doesn't want to proceed";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow, default)]
    cwd: Cow<'a, str>,
    #[serde(borrow, default)]
    session_id: Cow<'a, str>,
    timestamp: Option<&'a str>,
    git_branch: Option<&'a str>,
    permission_mode: Option<&'a str>,
    agent_id: Option<String>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    attachment: Option<Attachment>,
    #[serde(borrow)]
    permission_decision: Option<Permission<'a>>,
    tool_denial_kind: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

#[derive(Deserialize)]
struct Attachment {
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Permission<'a> {
    decision: Option<&'a str>,
    source: Option<&'a str>,
}

#[derive(Deserialize)]
struct Block<'a> {
    id: Option<String>,
    name: Option<String>,
    input: Option<Value>,
    text: Option<String>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    content: Option<&'a serde_json::value::RawValue>,
}

/// A message's blocks. Plain text has none.
fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block<'de>>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("text or blocks")
        }

        fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| all.next_element().transpose()).collect()
        }
    }
    content.deserialize_any(Content)
}

#[derive(Default)]
pub(super) struct Lines {
    is_open: bool,
    branch: String,
    /// The agent's latest words. Only those that end a turn are passed on.
    words: Option<String>,
    /// The call that asks to leave plan mode.
    plan: Option<String>,
}

impl Translator for Lines {
    fn translate(&mut self, bytes: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
        let text = str::from_utf8(bytes).ok()?;
        let mut line: Line<'_> = serde_json::from_str(text).ok()?;
        let stamp = line.timestamp;
        let time = || stamp.and_then(Time::from_stamp).unwrap_or_default();
        let blocks = line.message.take().map(|message| message.content).unwrap_or_default();
        if line.kind == "user" && blocks.iter().any(|block| block.tool_use_id.is_some()) {
            // A call that switches the branch was made on the earlier one.
            self.results(&line, blocks, entries);
            self.follow(&line, entries);
            return Some(());
        }
        self.follow(&line, entries);
        match &*line.kind {
            "assistant" if !self.is_open => return None,
            "assistant" => self.agent(&line, blocks, time(), entries),
            "attachment" if line.attachment?.kind.as_deref() != Some("queued_command") => {}
            "user" | "attachment" => {
                let said = darf_hosts::claude_code::message(&serde_json::from_str(text).ok()?);
                if let Some((text, speaker)) = said {
                    let words = self.words.take().map(|text| Event::Assistant { text });
                    let events = words.into_iter().chain([Event::User { text, speaker }]);
                    entries.extend(events.map(|event| Entry::Said(event, time())));
                }
            }
            other => return listed(BOOKKEEPING, other).then_some(()),
        }
        Some(())
    }
}

impl Lines {
    /// A file is one session, whose project is where it started.
    fn follow(&mut self, line: &Line<'_>, entries: &mut Vec<Entry>) {
        if !self.is_open && line.cwd.starts_with('/') {
            self.is_open = true;
            entries.push(Entry::Session {
                id: line.session_id.to_string(),
                project: (*line.cwd).into(),
            });
        }
        entries
            .extend(line.permission_mode.map(|name| Entry::Mode(name.parse().unwrap_or_default())));
        if let Some(branch) = line.git_branch.filter(|branch| *branch != self.branch) {
            branch.clone_into(&mut self.branch);
            entries.push(Entry::Branch(branch.to_owned()));
        }
    }

    fn agent(
        &mut self,
        line: &Line<'_>,
        blocks: Vec<Block<'_>>,
        time: Time,
        entries: &mut Vec<Entry>,
    ) {
        for block in blocks {
            self.words = block.text;
            let (Some(tool), Some(input)) = (block.name, block.input) else { continue };
            if tool == "ExitPlanMode" {
                self.plan.clone_from(&block.id);
            }
            let (cwd, agent) = (Some((*line.cwd).into()), line.agent_id.clone());
            let request = Request { id: block.id, cwd, agent, ..Call::new(tool, input).into() };
            entries.push(Entry::Call(PastCall { request, time, shortened: false }));
        }
    }

    fn results(&mut self, line: &Line<'_>, blocks: Vec<Block<'_>>, entries: &mut Vec<Entry>) {
        let permission = line.permission_decision.as_ref();
        for block in blocks {
            let Some(id) = block.tool_use_id else { continue };
            let output = block.content.map_or("", |content| content.get().trim_start_matches('"'));
            let turned_down = output.starts_with(TURNED_DOWN);
            let refused = line.tool_denial_kind.is_some()
                || permission.is_some_and(|permission| permission.decision == Some("reject"));
            let source = permission.and_then(|permission| permission.source);
            let fate = Fate {
                ran: !turned_down && !refused,
                prompted: source.map(|it| it.starts_with("user")).or(turned_down.then_some(true)),
            };
            let ends_planning = fate.ran && self.plan.as_ref() == Some(&id);
            entries.push(Entry::Fate(id, fate));
            // Which mode the person chose shows only with their next message.
            entries.extend(ends_planning.then_some(Entry::Mode(Mode::Default)));
        }
    }
}
