//! A session's journal: JSON Lines under a lock, each line the whole state at that time.
//!
//! Only the last line is parsed and the file is kept short, so a call costs the same however long
//! the session is. Earlier lines are what is left if the last is damaged.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{open_locked, read_rest};
use crate::Error;
use crate::session::State;

const VERSION: u32 = 1;

/// Past this size the journal starts afresh with its latest record.
const COMPACT_BYTES: u64 = 32 << 10;

/// How much of the journal's end is read first.
const USUAL_RECORD_BYTES: u64 = 4 << 10;

#[derive(Serialize, Deserialize)]
struct Record<S> {
    version: u32,
    /// How often the conversation has changed. It comes first, so that even a torn line shows
    /// whether something that the person said went missing with it.
    said: u64,
    state: S,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    size: u64,
    said: u64,
    /// The file does not end with a readable record.
    ragged: bool,
}

/// The last readable record in `bytes`, and what follows it.
fn last_record<'b>(
    path: &Path,
    bytes: &'b [u8],
) -> Result<(Option<Record<State>>, &'b [u8]), Error> {
    let mut end = bytes.len();
    for line in bytes.split_inclusive(|byte| *byte == b'\n').rev() {
        match serde_json::from_slice::<Record<State>>(line) {
            Ok(record) if record.version == VERSION => {
                return Ok((Some(record), bytes.get(end..).unwrap_or_default()));
            }
            _ if serde_json::from_slice(line).is_ok_and(|v: Versioned| v.version > VERSION) => {
                return Err(Error::format(path, "a newer version of darf wrote it"));
            }
            _ => end -= line.len(),
        }
    }
    Ok((None, bytes))
}

/// The bytes of a file of this `size`, from `start` on.
fn read_from(path: &Path, mut file: &File, start: u64, size: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start)).map_err(Error::at(path))?;
    read_rest(path, file, size - start, &mut bytes).map(|()| bytes)
}

/// The latest state in a journal that is not locked.
pub(crate) fn peek(path: &Path) -> Result<Option<State>, Error> {
    let bytes = super::files::read_bytes(path)?.unwrap_or_default();
    Ok(last_record(path, &bytes)?.0.map(|record| record.state))
}

impl Journal {
    /// Locks the journal and reads the latest state, which is marked if later records are lost.
    pub fn open(path: PathBuf) -> Result<(Self, State), Error> {
        let (file, size) = open_locked(&path)?;
        let ending = read_from(&path, &file, size.saturating_sub(USUAL_RECORD_BYTES), size)?;
        let whole;
        let (record, tail) = match last_record(&path, &ending)? {
            (None, _) if size > USUAL_RECORD_BYTES => {
                whole = read_from(&path, &file, 0, size)?;
                last_record(&path, &whole)?
            }
            found => found,
        };
        let (said, mut state) = record.map(|r| (r.said, r.state)).unwrap_or_default();
        if !tail.is_empty() {
            let unchanged = format!(r#"{{"version":{VERSION},"said":{said},"#);
            let torn_by_a_kill = tail.starts_with(unchanged.as_bytes()) && !tail.contains(&b'\n');
            state.damaged |= !torn_by_a_kill;
        }
        let ragged = !tail.is_empty() || ending.last().is_some_and(|last| *last != b'\n');
        Ok((Self { path, file, size, said, ragged }, state))
    }

    /// Appends the state. If the conversation changed, it is on the disk when this returns.
    pub fn append(&mut self, state: &State, conversation_changed: bool) -> Result<(), Error> {
        let said = self.said + u64::from(conversation_changed);
        let record = Record { version: VERSION, said, state };
        let mut line = serde_json::to_vec(&record).map_err(|e| Error::format(&self.path, e))?;
        line.push(b'\n');
        let length = line.len() as u64;
        if self.ragged || self.size > COMPACT_BYTES.max(4 * length) {
            self.restart(&line)?;
        } else if let Err(error) = self.file.write_all(&line) {
            self.ragged = true;
            return Err(Error::at(&self.path)(error));
        } else if conversation_changed {
            self.file.sync_data().map_err(Error::at(&self.path))?;
        }
        self.size += length;
        self.said = said;
        Ok(())
    }

    /// Puts a file that holds only `line` in the journal's place, locked before it is seen.
    fn restart(&mut self, line: &[u8]) -> Result<(), Error> {
        let draft = self.path.with_extension("new");
        let (mut file, _) = open_locked(&draft)?;
        file.set_len(0)
            .and_then(|()| file.write_all(line))
            .and_then(|()| file.sync_data())
            .and_then(|()| std::fs::rename(&draft, &self.path))
            .map_err(Error::at(&self.path))?;
        (self.file, self.size, self.ragged) = (file, 0, false);
        Ok(())
    }
}
