//! The built-in programs, as the build script compiled them.
//!
//! Both files are plain bytes, so they cost nothing at start-up, and a lookup decodes one program.

use serde::Deserialize;

use super::schema::Program;

/// Every program, then every name with its program's offset.
static RECORDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.records"));

/// The offsets of the names, in their sorted order.
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.index"));

fn record<T: Deserialize<'static>>(offset: u32) -> Option<T> {
    postcard::from_bytes(RECORDS.get(usize::try_from(offset).ok()?..)?).ok()
}

fn name_at(offset: &[u8; 4]) -> (&'static str, u32) {
    record(u32::from_le_bytes(*offset)).unwrap_or_default()
}

/// The program that has this name, or the longest start of it followed by `*`.
pub(super) fn find(name: &str) -> Option<Program<'static>> {
    let (index, _) = INDEX.as_chunks();
    let exactly = |name: &str| {
        let position = index.binary_search_by(|offset| name_at(offset).0.cmp(name)).ok()?;
        record(name_at(index.get(position)?).1)
    };
    const LONGEST_START: usize = 32;
    let starts = (1..=name.len().min(LONGEST_START)).rev().filter_map(|end| name.get(..end));
    exactly(name).or_else(|| starts.map(|start| format!("{start}*")).find_map(|key| exactly(&key)))
}

/// Every program, sorted by name.
pub(super) fn all() -> impl Iterator<Item = Program<'static>> {
    let names = INDEX.as_chunks().0.iter().map(name_at);
    names.filter_map(|(name, offset)| record(offset).filter(|found: &Program| found.name == name))
}
