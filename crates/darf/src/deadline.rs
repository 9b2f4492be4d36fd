//! The time limit of a decision.
//!
//! The crates that judge have no clock, so the limit travels with the facts: once it has passed,
//! no question is answered and their long loops stop. A question that hangs is not interrupted.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use darf_effects::{Change, Entry, Fact, Facts, Head, Repository, Unavailable};

use crate::{Decision, limits};

/// The clock is read at one in so many turns of a loop.
const TURNS: u32 = 32;

/// Facts that run out.
pub(crate) struct Deadline<'f> {
    facts: &'f dyn Facts,
    begun: Instant,
    limit: Duration,
    turns: Cell<u32>,
    passed: Cell<bool>,
}

impl<'f> Deadline<'f> {
    pub fn new(facts: &'f dyn Facts, limit: Duration) -> Self {
        Self { facts, begun: Instant::now(), limit, turns: Cell::new(0), passed: Cell::new(false) }
    }

    /// The deny that takes the place of a verdict which came too late, and may be cut short.
    pub fn refusal(&self) -> Option<Decision> {
        self.has_passed().then(|| crate::reply::failure(&limits::too_slow(self.limit)))
    }

    fn has_passed(&self) -> bool {
        self.passed.set(self.begun.elapsed() >= self.limit);
        self.passed.get()
    }

    fn in_time(&self) -> Fact<&'f dyn Facts> {
        if self.has_passed() {
            Err(Unavailable(limits::too_slow(self.limit)))
        } else {
            Ok(self.facts)
        }
    }
}

impl Facts for Deadline<'_> {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        self.in_time()?.entry(path)
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        self.in_time()?.real_path(path)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        self.in_time()?.list(folder)
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        self.in_time()?.text(path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.in_time().ok()?.variable(name)
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        self.in_time()?.program_files()
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        self.in_time()?.repository(path)
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        self.in_time()?.changes(path)
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        self.in_time()?.is_tracked(path)
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.in_time()?.head(path)
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        self.in_time()?.is_merged(path, branch)
    }

    fn is_overdue(&self) -> bool {
        self.turns.set((self.turns.get() + 1) % TURNS);
        self.passed.get() || (self.turns.get() == 0 && self.has_passed())
    }
}
