//! Events in, replies out.

use std::io::{self, BufRead, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Engine, Error, Event, Message, Reply, Session, limits};

/// Reads one line into `line`, and returns false at the end of the input. Of a line past
/// [`limits::EVENT_BYTES`], only enough is kept to tell that it is.
pub fn read_event(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let count = input.take(limits::EVENT_BYTES as u64 + 2).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && count > limits::EVENT_BYTES {
        input.skip_until(b'\n')?;
    }
    Ok(count > 0)
}

impl Engine {
    /// Answers one event. It never fails and never panics: a failure is a deny with its cause.
    pub fn handle(&self, message: &Message) -> Reply {
        let attempt = || self.session(&message.session)?.handle(&message.event);
        match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(reply) => reply.unwrap_or_else(Reply::failure),
            Err(_) => Reply::failure(Error::Panic),
        }
    }

    /// Answers one event that is given as JSON.
    pub fn handle_json(&self, json: &[u8]) -> Reply {
        Self::parse(json).map_or_else(Reply::failure, |message| self.handle(&message))
    }

    /// Reads an event or a host's payload, within [`limits::EVENT_BYTES`].
    pub fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
        if json.len() > limits::EVENT_BYTES {
            let limit = limits::EVENT_BYTES >> 20;
            return Err(Error::Event(format!("the event is longer than the limit of {limit} MB")));
        }
        let text = str::from_utf8(json)
            .map_err(|cause| Error::Event(format!("the event is not UTF-8: {cause}")))?;
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::Event(format!("the event cannot be read: {cause}")))
    }
}

impl Session<'_> {
    /// Answers one event of this session.
    pub fn handle(&mut self, event: &Event) -> Result<Reply, Error> {
        let silent = |()| Reply::default();
        match event {
            Event::Start(start) => self.start(start),
            _ if !self.is_started() => {
                Err(Error::Event(format!("session `{}` has had no `start` event", self.id())))
            }
            Event::User { text, speaker } => self.hear(text, *speaker),
            Event::Assistant { text } => self.hear_agent(text).map(silent),
            Event::Call(request) => Ok(self.call(request).into()),
            Event::Answer { id, approved: true } => self.approved(id).map(silent),
            Event::Answer { approved: false, .. } => Ok(Reply::default()),
            Event::Result { id, failed: false } => self.ran(id).map(silent),
            Event::Result { id, failed: true } => self.failed(id).map(silent),
            Event::Report => self.report(),
            Event::Compact => Ok(self.reminder()),
            Event::Mode { mode } => self.switch(*mode),
            Event::Plan { approved, mode } => self.answer_plan(approved.then_some(*mode)),
            Event::End => self.end().map(silent),
        }
    }
}
