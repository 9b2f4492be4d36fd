//! The audit log: every decision and notice, with secrets masked. No decision reads it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use darf_effects::secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{open_locked, open_private};
use crate::{Call, Decision, Error, Mode};

const VERSION: u32 = 1;

/// Past this size the log becomes the older of the two files that are kept.
const FILE_BYTES: u64 = 32 << 20;

/// How much of a call's input is kept.
const INPUT_BYTES: usize = 16 << 10;

/// Input fields that hold a file's contents, in which secrets have no shape to know them by.
const CONTENT_FIELDS: &str = "content old_string new_string new_source edits";

/// One line of the audit log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AuditRecord {
    /// The format's version.
    pub version: u32,
    /// Milliseconds since 1970.
    pub time: u64,
    /// The session's id.
    pub session: String,
    /// The project's root.
    pub project: PathBuf,
    /// The session's mode.
    pub mode: Mode,
    /// The host was not told, so nothing was enforced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub observed: bool,
    /// What happened.
    #[serde(flatten)]
    pub entry: AuditEntry,
}

/// What the audit log records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditEntry {
    /// A call was decided.
    Call {
        /// The call, without files' contents and with secrets masked.
        call: Call,
        /// Some of its input was left out.
        shortened: bool,
        /// Where it was made.
        cwd: PathBuf,
        /// The answer.
        decision: Box<Decision>,
    },
    /// The person was told of a boundary, a lift or an approval.
    Notice(String),
}

impl AuditEntry {
    /// The entry for a decided call, with its secrets masked.
    pub fn call(call: &Call, cwd: &Path, decision: &Decision) -> Self {
        let mut copy = Masking { room: INPUT_BYTES, shortened: false };
        let call = Call::new(copy.text(&call.tool), copy.value(&call.input));
        let mut decision = Box::new(decision.clone());
        decision.reason = Masking { room: INPUT_BYTES, shortened: false }.text(&decision.reason);
        if let Some(rule) = &mut decision.rule {
            rule.text = secrets::mask(&rule.text);
        }
        Self::Call { call, shortened: copy.shortened, cwd: cwd.to_owned(), decision }
    }

    /// The entry for a notice, with its secrets masked.
    pub fn notice(text: &str) -> Self {
        Self::Notice(secrets::mask(text))
    }
}

/// Copies input until the room for it is used up.
struct Masking {
    room: usize,
    shortened: bool,
}

impl Masking {
    fn text(&mut self, text: &str) -> String {
        // Masking sees past the cut, so that the cut cannot leave the start of a secret behind.
        let seen =
            text.get(..text.floor_char_boundary(self.room + INPUT_BYTES)).unwrap_or_default();
        let mut masked = secrets::mask(seen);
        self.shortened |= masked.len() > self.room || seen.len() < text.len();
        masked.truncate(masked.floor_char_boundary(self.room));
        self.room -= masked.len();
        masked
    }

    fn has_room(&mut self) -> bool {
        self.room = self.room.saturating_sub(4);
        self.shortened |= self.room == 0;
        self.room > 0
    }

    fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => {
                items.iter().map_while(|item| self.has_room().then(|| self.value(item))).collect()
            }
            Value::Object(fields) => fields
                .iter()
                .map_while(|(name, value)| self.has_room().then(|| self.field(name, value)))
                .collect(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }

    fn field(&mut self, name: &str, value: &Value) -> (String, Value) {
        let is_content = CONTENT_FIELDS.split(' ').any(|field| field == name);
        self.shortened |= is_content;
        let hidden = is_content || secrets::is_secret_name(name);
        (self.text(name), if hidden { "***".into() } else { self.value(value) })
    }
}

/// The files of the audit log, the older first. Either may be missing.
pub fn audit_files(state_folder: &Path) -> [PathBuf; 2] {
    ["audit.1.jsonl", "audit.jsonl"].map(|name| state_folder.join(name))
}

impl AuditRecord {
    /// The record of something that has just happened.
    pub fn now(session: &str, project: &Path, mode: Mode, entry: AuditEntry) -> Self {
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let time = u64::try_from(since.as_millis()).unwrap_or(u64::MAX);
        Self {
            version: VERSION,
            time,
            session: session.into(),
            project: project.into(),
            mode,
            observed: false,
            entry,
        }
    }

    pub(crate) fn append(&self, state_folder: &Path) -> Result<(), Error> {
        let [older, current] = audit_files(state_folder);
        let mut line = serde_json::to_vec(self).map_err(|e| Error::format(&current, e))?;
        line.push(b'\n');
        let mut file = open_private(&current)?;
        file.write_all(&line).map_err(Error::at(&current))?;
        if std::io::Seek::stream_position(&mut file).is_ok_and(|size| size > FILE_BYTES) {
            // Under the lock, only the first of several processes finds the file too large.
            let _lock = open_locked(&current.with_extension("lock"))?;
            if std::fs::metadata(&current).is_ok_and(|metadata| metadata.len() > FILE_BYTES) {
                std::fs::rename(&current, older).map_err(Error::at(&current))?;
            }
        }
        Ok(())
    }
}
