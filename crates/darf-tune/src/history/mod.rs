//! Past sessions, translated line by line from each host's transcript or from darf's own log.

mod audit;
mod claude_code;
mod codex;
mod gemini;

use std::path::{Path, PathBuf};

use darf::{Event, Mode, Request};
use darf_hosts::Action;
use serde_json::Value;

use crate::Time;

/// Something that a line says.
#[derive(Debug)]
pub(crate) enum Entry {
    /// What follows belongs to this session.
    Session {
        id: String,
        project: PathBuf,
    },
    /// The host is in this mode from here on.
    Mode(Mode),
    /// This branch is checked out from here on.
    Branch(String),
    /// The person or the agent says something.
    Said(Event, Time),
    /// A call whose fate is told later.
    Call(PastCall),
    Settled(PastCall, Fate),
    /// What became of the call with this id.
    Fate(String, Fate),
}

#[derive(Debug)]
pub(crate) struct PastCall {
    pub request: Request,
    pub time: Time,
    /// Some of its input is missing.
    pub shortened: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fate {
    pub ran: bool,
    /// Whether the person was asked, if that is recorded.
    pub prompted: Option<bool>,
}

/// One format.
pub(crate) trait Translator {
    /// Adds what a line says to `entries`, or returns `None` if it makes no sense.
    fn translate(&mut self, line: &[u8], entries: &mut Vec<Entry>) -> Option<()>;
}

/// Reads a file in the format of its first line that makes sense.
pub(crate) struct Transcript(Vec<Box<dyn Translator>>);

impl Transcript {
    pub fn new(file: &Path) -> Self {
        Self(vec![
            Box::new(audit::Log),
            Box::<claude_code::Lines>::default(),
            Box::<codex::Lines>::default(),
            Box::new(gemini::Lines::new(file)),
        ])
    }
}

impl Translator for Transcript {
    fn translate(&mut self, line: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let format = self.0.iter_mut().position(|it| it.translate(line, entries).is_some())?;
        self.0.swap(0, format);
        self.0.truncate(1);
        Some(())
    }
}

/// Adds the calls that another host's tool call comes to. One prompt was for all of them.
fn add_action(action: Action, cwd: &Path, time: Time, mut fate: Fate, entries: &mut Vec<Entry>) {
    let cwd = action.folder.map_or_else(|| cwd.to_owned(), |folder| cwd.join(folder));
    for call in action.calls {
        let request = Request { cwd: Some(cwd.clone()), ..call.into() };
        entries.push(Entry::Settled(PastCall { request, time, shortened: false }, fate));
        fate.prompted = Some(false);
    }
}

/// The words of a message that is text, or a list of parts.
fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten();
    let texts = parts.filter_map(|part| part.get("text")?.as_str());
    content.as_str().into_iter().chain(texts).collect::<Vec<_>>().join("\n")
}
