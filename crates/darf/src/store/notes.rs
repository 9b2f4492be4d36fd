//! What a session remembers of earlier calls, by key.
//!
//! Notes pile up for as long as a session lasts, so they are kept apart from the journal, spread
//! over files by the hash of their key. A lookup reads one of those files, and most calls make none.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use darf_review::{Memory, Note};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::files::{open_private, read_bytes, replace_file};
use crate::Error;

/// The files for review's notes, and for each topic of the engine's own.
const SHELVES: u32 = 64;
const OWN_SHELVES: u32 = 8;

/// A file smaller than this is never tidied.
const TIDY_BYTES: u64 = 32 << 10;

pub(crate) enum Notes<'m> {
    Stored {
        folder: PathBuf,
        /// Why a lookup failed. What was not recalled might have been a hazard.
        fault: RefCell<Option<Error>>,
    },
    InMemory(HashMap<String, Value>),
    /// On a review server, which stores what was kept once the event is answered.
    Lent {
        memory: &'m (dyn Memory + Sync),
        kept: Vec<Note>,
    },
}

/// The key of one of the engine's own notes. It cannot be one of review's.
pub(crate) fn own_key(topic: &str, key: &str) -> String {
    ["@", topic, "/", key].concat()
}

/// The file for `key`. The hash is FNV-1a, and the format's version is in the name. Nearly every
/// call leaves a note of the engine's own, so those are kept out of the way of review's lookups.
fn shelf(folder: &Path, key: &str) -> PathBuf {
    let hash = key
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    folder.join(match key.strip_prefix('@').and_then(|own| own.split_once('/')) {
        Some((topic, _)) => format!("v1-{topic}-{}.jsonl", hash % OWN_SHELVES),
        None => format!("v1-{:02}.jsonl", hash % SHELVES),
    })
}

/// A line's start. The line break comes first, so a torn line never spoils the next one.
fn lead(key: &str) -> String {
    format!("\n[{},", Value::from(key))
}

/// The note in a line, unless the line is torn.
fn parse<K: DeserializeOwned, V: DeserializeOwned>(line: &[u8]) -> Option<(K, V)> {
    serde_json::from_slice(line).ok()
}

fn append(folder: &Path, note: &Note) -> Result<(), Error> {
    let path = shelf(folder, &note.key);
    let line = format!("{}{}]", lead(&note.key), note.value);
    let mut file = open_private(&path)?;
    file.write_all(line.as_bytes()).map_err(Error::at(&path))?;
    let size = file.stream_position().unwrap_or_default();
    let before = size.saturating_sub(line.len() as u64);
    // Looking only when the size has doubled keeps the cost of a note constant.
    if size >= TIDY_BYTES && size.leading_zeros() < before.leading_zeros() {
        // The note is kept, and a file that stays long is only slower.
        let _ = tidy(&path);
    }
    Ok(())
}

/// Drops the notes that later ones have replaced or withdrawn with a null, if they are half of the file.
fn tidy(path: &Path) -> Result<(), Error> {
    let bytes = read_bytes(path)?.unwrap_or_default();
    let mut keys = HashSet::new();
    let holds = |line: &&[u8]| {
        let note = parse::<String, Option<IgnoredAny>>(line);
        note.is_some_and(|(key, value)| keys.insert(key) && value.is_some())
    };
    let holding = bytes.rsplit(|byte| *byte == b'\n').filter(holds);
    let kept = holding.flat_map(|line| [b"\n", line]).collect::<Vec<_>>().concat();
    if kept.len() > bytes.len() / 2 { Ok(()) } else { replace_file(path, &kept) }
}

impl Notes<'_> {
    pub fn stored(folder: PathBuf) -> Self {
        Self::Stored { folder, fault: RefCell::default() }
    }

    pub fn keep(&mut self, note: Note) -> Result<(), Error> {
        match self {
            Self::Stored { folder, .. } => append(folder, &note),
            Self::InMemory(notes) => {
                notes.insert(note.key, note.value);
                Ok(())
            }
            Self::Lent { kept, .. } => {
                kept.push(note);
                Ok(())
            }
        }
    }

    /// Keeps a note that only saves a later process some work, and so may be lost.
    pub fn cache(&self, note: &Note) {
        if let Self::Stored { folder, .. } = self {
            let _ = append(folder, note);
        }
    }

    /// The notes that are yet to be stored.
    pub fn into_kept(self) -> Vec<Note> {
        if let Self::Lent { kept, .. } = self { kept } else { Vec::new() }
    }

    pub fn take_fault(&mut self) -> Option<Error> {
        match self {
            Self::Stored { fault, .. } => fault.take(),
            Self::InMemory(_) | Self::Lent { .. } => None,
        }
    }
}

impl Memory for Notes<'_> {
    fn recall(&self, key: &str) -> Option<Value> {
        let (folder, fault) = match self {
            Self::Stored { folder, fault } => (folder, fault),
            Self::InMemory(notes) => return notes.get(key).cloned(),
            Self::Lent { memory, kept } => return kept.recall(key).or_else(|| memory.recall(key)),
        };
        let bytes = read_bytes(&shelf(folder, key)).map_err(|e| fault.replace(Some(e))).ok()??;
        memchr::memmem::rfind_iter(&bytes, &lead(key)).find_map(|start| {
            let line = bytes.get(start + 1..)?.split(|byte| *byte == b'\n').next()?;
            parse(line).map(|(_, value): (IgnoredAny, _)| value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn withdrawn_notes_take_no_room_and_none_of_reviews() -> Result<(), Box<dyn std::error::Error>>
    {
        let folder = tempfile::tempdir()?;
        let mut notes = Notes::stored(folder.path().into());
        let key = |call: u32| own_key("pending", &call.to_string());
        notes.keep(Note { key: key(0), value: true.into() })?;
        for call in 1..20_000 {
            notes.keep(Note { key: key(call), value: "a note".into() })?;
            notes.keep(Note { key: key(call), value: Value::Null })?;
        }
        assert_eq!(notes.recall(&key(0)), Some(true.into()));
        assert_eq!(folder.path().read_dir()?.count(), OWN_SHELVES as usize);
        assert!(shelf(folder.path(), &key(0)).metadata()?.len() < TIDY_BYTES);
        Ok(())
    }

    #[test]
    fn a_note_that_keeps_changing_does_not_grow_its_file() -> Result<(), Box<dyn std::error::Error>>
    {
        let folder = tempfile::tempdir()?;
        let mut notes = Notes::stored(folder.path().into());
        let value = |round: u32| Value::from(format!("{round:1000}"));
        for key in 0..200 {
            notes.keep(Note { key: key.to_string(), value: key.into() })?;
        }
        for round in 0..=500 {
            notes.keep(Note { key: "watched".into(), value: value(round) })?;
        }
        assert!(shelf(folder.path(), "watched").metadata()?.len() < TIDY_BYTES);
        assert_eq!(notes.recall("watched"), Some(value(500)));
        assert!((0..200).all(|key| notes.recall(&key.to_string()) == Some(key.into())));
        Ok(())
    }
}
