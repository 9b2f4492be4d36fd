//! Judging past work anew, without changing anything.
//!
//! Each file is streamed through rehearsals of its sessions, and the files are shared among
//! threads. What is made of the verdicts is up to a [`Tally`], of which each thread has its own.

mod facts;
mod played;
mod player;
mod sources;
mod summary;

use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use darf::effects::{Facts, MemoryFacts};
use darf::limits::STACK_BYTES;
use darf::{AuditRecord, Engine, Error, Grounds, Mode};
use serde::Serialize;

use crate::log::Filter;
pub use played::Played;
use player::Player;
pub use sources::{Recording, own_log, project_transcripts, recordings};
pub use summary::{Counts, Listed, Summary};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);

/// A mode and a policy to try.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// None for the mode that the host was in. As in a hook, `plan` and `dontAsk` always win.
    mode: Option<Mode>,
    /// The settings that take the place of those in force.
    policy: Option<String>,
}

impl Trial {
    /// A trial of `mode`, with the settings file `policy` alone or else with those in force.
    pub fn new(mode: Option<Mode>, policy: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = policy else { return Ok(Self { mode, policy: None }) };
        let text = crate::read_named(path)?;
        let nowhere = MemoryFacts::default();
        let sources =
            darf::policy::Sources { command_line: Some(text.clone()), ..Default::default() };
        let alone = darf::policy::Policy::load(&sources, &nowhere.scene, &nowhere);
        match alone.problems().iter().find(|problem| problem.fatal) {
            Some(slip) => Err(Error::format(path, format!("line {}: {}", slip.line, slip.message))),
            None => Ok(Self { mode, policy: Some(text) }),
        }
    }

    pub(crate) fn grounds(&self, engine: &Engine, project: &Path, facts: &dyn Facts) -> Grounds {
        match &self.policy {
            // A machine without settings files leaves this one alone in force.
            Some(text) => engine.grounds(project, Some(text), &MemoryFacts::default()),
            None => engine.grounds(project, None, facts),
        }
    }
}

/// What is made of the calls.
pub trait Tally: Send {
    /// Takes in a call.
    fn call(&mut self, played: &Played<'_>);

    /// Takes in what the person would have been told of a boundary or an approval.
    fn notice(&mut self, _record: AuditRecord) {}

    /// Takes in another thread's tally.
    fn merge(&mut self, other: Self);
}

/// How much was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reading {
    /// The files.
    pub files: usize,
    /// Their lines.
    pub lines: u64,
    /// The lines that were cut off, of an unknown kind, or past the limit for an event.
    pub skipped_lines: u64,
    /// Why files could not be read to their end.
    pub failures: Vec<String>,
}

/// What to replay, and how.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The past work.
    pub recordings: Vec<Recording>,
    /// Which sessions and times count. Its verdicts play no part.
    pub filter: Filter,
    /// What the calls are judged by.
    pub trial: Trial,
    /// What they are also judged by, for comparison.
    pub rival: Option<Trial>,
    /// The most threads to use.
    pub threads: usize,
}

impl Replay {
    /// Plays everything into tallies that `new` makes. `progress` is told now and then how many
    /// bytes have been read, and how many there are.
    pub fn run<T: Tally>(
        &self,
        engine: &Engine,
        new: impl Fn() -> T + Sync,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<(T, Reading), Error> {
        let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
        let work = || {
            let (mut player, mut tally) = (Player::new(engine, self, &done), new());
            while let Some(recording) = self.recordings.get(next.fetch_add(1, Ordering::Relaxed)) {
                player.play(recording, &mut tally);
            }
            (tally, player.reading)
        };
        let total = self.recordings.iter().map(|recording| recording.bytes).sum();
        let (mut tally, mut reading) = (new(), Reading::default());
        let failed =
            |cause: &dyn std::fmt::Display| Error::Event(format!("the replay failed: {cause}"));
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let mut threads = Vec::new();
            for _ in 0..self.threads.min(self.recordings.len()).max(1) {
                let sender = sender.clone();
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                let thread = builder.spawn_scoped(scope, move || drop(sender.send(work())));
                threads.push(thread.map_err(|cause| failed(&cause))?);
            }
            drop(sender);
            loop {
                match receiver.recv_timeout(PROGRESS_EVERY) {
                    Ok((part, read)) => {
                        tally.merge(part);
                        reading.merge(read);
                    }
                    Err(RecvTimeoutError::Timeout) => progress(done.load(Ordering::Relaxed), total),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            let broken = threads.into_iter().filter_map(|thread| thread.join().err()).count();
            if broken > 0 { Err(failed(&Error::Panic)) } else { Ok(()) }
        })?;
        reading.failures.sort();
        Ok((tally, reading))
    }
}

impl Reading {
    fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.lines += other.lines;
        self.skipped_lines += other.skipped_lines;
        self.failures.extend(other.failures);
    }
}
