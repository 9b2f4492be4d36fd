//! Taking one recording through rehearsals of its sessions.

use std::collections::VecDeque;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use darf::policy::{Case, Situation};
use darf::{AuditEntry, AuditRecord, Engine, Error, Event, Grounds, Mode, Session};
use darf_hosts::{HookOptions, chosen_mode};

use super::facts::KeptFacts;
use super::{Played, Reading, Recording, Replay, Tally, Trial};
use crate::Time;
use crate::history::{Entry, Fate, PastCall, Transcript, Translator};

const BUFFER_BYTES: usize = 64 << 10;

/// How many sessions of one recording are kept open, and how many calls wait for their results.
const OPEN: usize = 32;

/// Calls are played one at a time, so one id serves all, and a session's notes do not pile up.
const CALL_ID: &str = "replayed";

/// One trial of one session.
struct Rehearsal<'e> {
    trial: &'e Trial,
    session: Session<'e>,
    grounds: Grounds,
}

struct PastSession<'e> {
    id: String,
    project: PathBuf,
    in_force: Grounds,
    main: Rehearsal<'e>,
    rival: Option<Rehearsal<'e>>,
}

pub(super) struct Player<'e> {
    engine: &'e Engine,
    replay: &'e Replay,
    bytes_done: &'e AtomicU64,
    facts: KeptFacts<'e>,
    pub reading: Reading,
    /// None before the first session, and during one that the filter leaves out.
    current: Option<PastSession<'e>>,
    earlier: VecDeque<PastSession<'e>>,
    host_mode: Mode,
    /// A call is played once its fate is known, since a session learns only from calls that ran.
    waiting: VecDeque<PastCall>,
}

impl<'e> Player<'e> {
    pub fn new(engine: &'e Engine, replay: &'e Replay, bytes_done: &'e AtomicU64) -> Self {
        let (reading, current, earlier, host_mode, waiting) = Default::default();
        let facts = KeptFacts::new(engine);
        Self { engine, replay, bytes_done, facts, reading, current, earlier, host_mode, waiting }
    }

    pub fn play(&mut self, recording: &Recording, tally: &mut impl Tally) {
        for path in &recording.files {
            self.reading.files += 1;
            if let Err(error) = self.play_file(path, tally) {
                self.reading.failures.push(error.to_string());
            }
        }
        self.flush(0, tally);
        (self.current, self.earlier, self.host_mode, self.facts.checkout) = Default::default();
    }

    fn play_file(&mut self, path: &Path, tally: &mut impl Tally) -> Result<(), Error> {
        let (file, _) =
            darf::open_regular(path)?.ok_or_else(|| Error::format(path, "it is gone"))?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
        let (mut transcript, mut line, mut entries) =
            (Transcript::new(path), Vec::new(), Vec::new());
        while darf::read_event(&mut input, &mut line).map_err(Error::at(path))? {
            self.bytes_done.fetch_add(line.len() as u64 + 1, Ordering::Relaxed);
            if line.trim_ascii().is_empty() {
                continue;
            }
            let mut understood = transcript.translate(&line, &mut entries).is_some();
            for entry in entries.drain(..) {
                understood &= self.take(entry, tally).is_ok();
            }
            self.reading.lines += 1;
            self.reading.skipped_lines += u64::from(!understood);
        }
        Ok(())
    }

    fn take(&mut self, entry: Entry, tally: &mut impl Tally) -> Result<(), Error> {
        match entry {
            Entry::Session { id, project } => {
                self.flush(0, tally);
                self.enter(id, project)?;
            }
            Entry::Mode(mode) => {
                self.flush(0, tally);
                self.host_mode = mode;
            }
            Entry::Branch(branch) => {
                self.flush(0, tally);
                let past = self.current.as_ref().filter(|_| !matches!(&*branch, "" | "HEAD"));
                self.facts.checkout = past.map(|past| (past.project.clone(), branch));
            }
            Entry::Said(event, time) => {
                self.flush(0, tally);
                self.hear(&event, time, tally)?;
            }
            Entry::Call(call) => {
                self.flush(OPEN, tally);
                self.waiting.push_back(call);
            }
            Entry::Settled(call, fate) => self.judge(call, fate, tally),
            Entry::Fate(id, fate) => {
                let index =
                    self.waiting.iter().position(|call| call.request.id.as_ref() == Some(&id));
                if let Some(call) = index.and_then(|index| self.waiting.remove(index)) {
                    self.judge(call, fate, tally);
                }
            }
        }
        Ok(())
    }

    /// Plays the oldest waiting calls as ones that never ran, until at most `keep` are left.
    fn flush(&mut self, keep: usize, tally: &mut impl Tally) {
        while self.waiting.len() > keep
            && let Some(call) = self.waiting.pop_front()
        {
            self.judge(call, Fate::default(), tally);
        }
    }

    fn enter(&mut self, id: String, project: PathBuf) -> Result<(), Error> {
        self.earlier.truncate(OPEN);
        if let Some(left) = self.current.take() {
            self.earlier.push_front(left);
        }
        if let Some(index) =
            self.earlier.iter().position(|past| past.id == id && past.project == project)
        {
            self.current = self.earlier.remove(index);
        } else if self.replay.filter.admits_session(&id, &project) {
            let rehearse = |trial: &'e Trial| {
                let session = crate::rehearse(self.engine, &project)?;
                let grounds = trial.grounds(self.engine, &project, &self.facts);
                Ok::<_, Error>(Rehearsal { trial, session, grounds })
            };
            let main = rehearse(&self.replay.trial)?;
            let rival = self.replay.rival.as_ref().map(rehearse).transpose()?;
            let in_force = self.engine.grounds(&project, None, &self.facts);
            self.current = Some(PastSession { id, project, in_force, main, rival });
        }
        Ok(())
    }

    fn hear(&mut self, event: &Event, time: Time, tally: &mut impl Tally) -> Result<(), Error> {
        let Some(past) = &mut self.current else { return Ok(()) };
        if let Some(rival) = &mut past.rival {
            rival.session.handle(event)?;
        }
        let notices = past.main.session.handle(event)?.notices;
        for notice in notices.iter().filter(|_| self.replay.filter.admits_time(time)) {
            let entry = AuditEntry::notice(notice);
            let record = AuditRecord::now(&past.id, &past.project, self.host_mode, entry);
            tally.notice(AuditRecord { time: time.0, observed: true, ..record });
        }
        Ok(())
    }

    fn judge(&mut self, mut call: PastCall, fate: Fate, tally: &mut impl Tally) {
        let Some(past) = &mut self.current else { return };
        call.request.id = fate.ran.then(|| CALL_ID.into());
        self.facts.reset();
        let (facts, host_mode, request) = (&self.facts, self.host_mode, &call.request);
        let explain = |Rehearsal { trial, session, grounds }: &mut Rehearsal<'_>| {
            let chosen =
                chosen_mode(HookOptions { mode: trial.mode, ..HookOptions::default() }, host_mode);
            session.follow(host_mode, chosen, true);
            session.explain_on(request, grounds, facts)
        };
        let (decision, analysis) = explain(&mut past.main);
        let rival = past.rival.as_mut().map(|rival| explain(rival).0);
        // An earlier call is still played, for what the session learns from it.
        if self.replay.filter.admits_time(call.time) {
            let Rehearsal { session, grounds, .. } = &past.main;
            let situation = Situation {
                mode: session.mode(),
                interactive: true,
                bypass_available: host_mode == Mode::BypassPermissions,
            };
            let scene = &self.engine.scene_of(&past.project, request);
            tally.call(&Played {
                decision: &decision,
                rival: rival.as_ref(),
                case: Case {
                    call: &request.call,
                    analysis: &analysis,
                    scene,
                    situation,
                    policy: &grounds.policy,
                    facts,
                },
                session,
                session_id: &past.id,
                past: &call,
                fate,
                host_mode,
                in_force: &past.in_force.policy,
                facts,
                asked_git: facts.asked_git.get(),
            });
        }
        for rehearsal in std::iter::once(&mut past.main).chain(&mut past.rival).filter(|_| fate.ran)
        {
            // A rehearsal stores nothing, so this cannot fail.
            let _ = rehearsal.session.ran(CALL_ID);
        }
    }
}
