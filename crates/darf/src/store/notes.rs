//! What a session remembers of earlier calls, by key.
//!
//! Notes pile up for as long as a session lasts, so they are kept apart from the journal, spread
//! over files by the hash of their key. A lookup reads one of those files, and most calls make none.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use darf_review::{Memory, Note};
use serde_json::Value;

use super::files::{open_private, read_bytes};
use crate::Error;

const SHELVES: u32 = 64;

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

/// The file for `key`. The hash is FNV-1a, and the format's version is in the name.
fn shelf(folder: &Path, key: &str) -> PathBuf {
    let hash = key
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    folder.join(format!("v1-{:02}.jsonl", hash % SHELVES))
}

/// A line's start. The line break comes first, so a torn line never spoils the next one.
fn lead(key: &str) -> String {
    format!("\n[{},", Value::from(key))
}

impl Notes<'_> {
    pub fn stored(folder: PathBuf) -> Self {
        Self::Stored { folder, fault: RefCell::default() }
    }

    pub fn keep(&mut self, note: Note) -> Result<(), Error> {
        match self {
            Self::Stored { folder, .. } => {
                let path = shelf(folder, &note.key);
                let line = format!("{}{}]", lead(&note.key), note.value);
                open_private(&path)?.write_all(line.as_bytes()).map_err(Error::at(&path))
            }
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
            serde_json::from_slice(line).ok().map(|(_, value): (serde::de::IgnoredAny, _)| value)
        })
    }
}
