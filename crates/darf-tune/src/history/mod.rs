//! Past sessions, translated line by line from each host's transcript or from darf's own log.

mod audit;
mod claude_code;

use std::path::PathBuf;

use darf::{Event, Mode, Request};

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
    Call(PastCall),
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
    pub fn new() -> Self {
        Self(vec![Box::new(audit::Log), Box::<claude_code::Lines>::default()])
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
