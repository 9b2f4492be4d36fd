//! One session of an agent: its mode, what was said in it, and its calls.

mod advice;
mod call;
mod confinement;
mod fallback;
mod fingerprint;
mod hearing;
mod hosting;
mod instructions;
mod model;
mod modes;
pub(crate) mod on_server;
mod outcome;
mod referring;
mod state;
mod weighing;

use std::path::{Path, PathBuf};

use darf_effects::normalise;
use darf_policy::{Policy, Situation};
use darf_review::conversation::Lists;
use darf_review::{Memory, Note};
pub use modes::BYPASS_WARNING;
pub use outcome::question;
use serde::Serialize;
use serde::de::DeserializeOwned;
use state::Opening;
pub(crate) use state::State;

use crate::store::journal::{self, Journal};
use crate::store::notes::{Notes, own_key};
use crate::store::sessions;
use crate::{AuditEntry, AuditRecord, Engine, Error, Mode, Reply, Speaker, Start};

/// An open session. What a method changes is in the journal when it returns.
pub struct Session<'e> {
    engine: &'e Engine,
    id: String,
    /// None for a rehearsal, which stores nothing.
    journal: Option<Journal>,
    notes: Notes<'e>,
    state: State,
    /// The mode that the host itself is in, which applies if the settings take away the one chosen.
    host_mode: Option<Mode>,
    /// Its verdicts are only logged.
    observed: bool,
    confinement: confinement::Confinement,
    instructions: instructions::Instructions,
    /// What a rehearsal would have asked a model about its latest call.
    unsent_request: Option<String>,
    /// The state as the journal has it.
    stored: State,
}

impl<'e> Session<'e> {
    pub(crate) fn open(engine: &'e Engine, id: &str) -> Result<Self, Error> {
        let folder = sessions::folder(&engine.options().state_folder, id)?;
        let (journal, state) = Journal::open(folder.join(sessions::JOURNAL))?;
        let (id, journal, notes) = (id.to_owned(), Some(journal), Notes::stored(folder));
        Ok(Self { id, journal, notes, stored: state.clone(), state, ..Self::in_memory(engine) })
    }

    pub(crate) fn in_memory(engine: &'e Engine) -> Self {
        let (id, notes, state, stored) = Default::default();
        Self {
            engine,
            id,
            journal: None,
            notes: Notes::InMemory(notes),
            state,
            host_mode: None,
            observed: false,
            confinement: Default::default(),
            instructions: Default::default(),
            unsent_request: None,
            stored,
        }
    }

    /// The session's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Marks what is logged from here on as not enforced.
    pub fn mark_observed(&mut self) {
        self.observed = true;
    }

    /// Whether the session has had its [`start`](Self::start).
    pub fn is_started(&self) -> bool {
        self.state.opening.is_some()
    }

    /// The project's root, once the session has started.
    pub fn project(&self) -> Option<&Path> {
        self.state.opening.as_ref().map(|opening| opening.project.as_path())
    }

    /// The session's mode.
    pub fn mode(&self) -> Mode {
        self.state.opening.as_ref().map(|opening| opening.situation.mode).unwrap_or_default()
    }

    /// Starts the session, or resumes it with its boundaries and the remotes that it first had.
    pub fn start(&mut self, start: &Start) -> Result<Reply, Error> {
        self.start_after(start, Vec::new())
    }

    /// Starts a session in which these messages were said before darf was there. They are passed
    /// over if the session has inherited boundaries, which already reflect them.
    pub fn start_after(
        &mut self,
        start: &Start,
        messages: Vec<(String, Speaker)>,
    ) -> Result<Reply, Error> {
        if !start.cwd.is_absolute() {
            return Err(Error::Event("`cwd` is not an absolute path".into()));
        }
        let project = normalise(&start.cwd);
        let remotes = match &self.state.opening {
            Some(earlier) if earlier.project == project => earlier.remotes.clone(),
            _ => self.remotes(&project),
        };
        let mut inherited = false;
        if !self.is_started() {
            for other in &start.inherit {
                inherited |= self.inherit(other)?;
            }
        }
        let settings = start.settings.as_ref().map(ToString::to_string);
        let policy =
            self.engine.grounds(&project, settings.as_deref(), &*self.engine.facts()).policy;
        let mode = policy.starting_mode(start.mode, start.interactive);
        let bypass_available = start.bypass_available || mode == Mode::BypassPermissions;
        let situation = Situation { mode, interactive: start.interactive, bypass_available };
        let (id, trusted) = (self.id.clone(), policy.accepted_root().map(Path::to_owned));
        self.state.opening = Some(Opening { id, project, situation, remotes, settings, trusted });
        self.state.ended = false;
        if !inherited && !messages.is_empty() {
            self.catch_up(messages)?;
        }
        self.store()?;
        if self.journal.is_some() {
            let (folder, days) =
                (&self.engine.options().state_folder, self.engine.config().keep_days);
            // Old state that cannot be removed today is no reason to stop this session.
            let _ = sessions::clear_away(folder, days);
        }

        let mut reply = Reply { notices: slips(&policy, self.engine.config()), ..Reply::default() };
        reply.append(modes::announcement(None, mode));
        reply.append(self.reminder());
        Ok(Reply { mode: Some(mode), ..reply })
    }

    /// Notes that the session has ended. It can still be resumed.
    pub fn end(&mut self) -> Result<(), Error> {
        self.state.ended = true;
        self.store()
    }

    fn remotes(&self, project: &Path) -> Vec<(String, String)> {
        let repository = self.engine.facts().repository(project).ok().flatten().unwrap_or_default();
        repository.remotes().map(|(name, url)| (name.to_owned(), without_login(url))).collect()
    }

    /// Takes over another session's boundaries, and returns whether that session is known.
    fn inherit(&mut self, other: &str) -> Result<bool, Error> {
        let folder = sessions::folder(&self.engine.options().state_folder, other)?;
        let Some(earlier) = journal::peek(&folder.join(sessions::JOURNAL))? else {
            return Ok(false);
        };
        self.state.conversation.adopt(&earlier.conversation);
        Ok(true)
    }

    fn folder(&self) -> Result<PathBuf, Error> {
        sessions::folder(&self.engine.options().state_folder, &self.id)
    }

    fn opening(&self) -> Result<&Opening, Error> {
        let missing = || Error::Event(format!("session `{}` has not been started", self.id));
        self.state.opening.as_ref().ok_or_else(missing)
    }

    /// Writes the state to the journal if it has changed.
    fn store(&mut self) -> Result<(), Error> {
        if self.state == self.stored { Ok(()) } else { self.store_anyway() }
    }

    fn store_anyway(&mut self) -> Result<(), Error> {
        if let Some(journal) = &mut self.journal {
            let said = self.state.conversation != self.stored.conversation
                || self.state.granted != self.stored.granted;
            journal.append(&self.state, said)?;
        }
        self.stored.clone_from(&self.state);
        Ok(())
    }

    fn audit(&self, entry: impl FnOnce() -> AuditEntry) -> Result<(), Error> {
        if self.journal.is_none() {
            return Ok(());
        }
        let record = AuditRecord::now(&self.id, &self.opening()?.project, self.mode(), entry());
        AuditRecord { observed: self.observed, ..record }
            .append(&self.engine.options().state_folder)
    }

    /// Keeps a note of the engine's own.
    fn note(&mut self, topic: &str, key: &str, value: &impl Serialize) -> Result<(), Error> {
        let value = serde_json::to_value(value).map_err(|e| Error::Event(e.to_string()))?;
        self.notes.keep(Note { key: own_key(topic, key), value })
    }

    fn recall<T: DeserializeOwned>(&self, topic: &str, key: &str) -> Option<T> {
        serde_json::from_value(self.notes.recall(&own_key(topic, key))?).ok()
    }
}

/// A URL without the user and token that some people keep in it.
fn without_login(url: &str) -> String {
    let login = url.split_once("://").and_then(|(scheme, rest)| {
        let (login, place) = rest.split_once('@')?;
        (scheme.starts_with("http") && !login.contains('/')).then(|| format!("{scheme}://{place}"))
    });
    login.unwrap_or_else(|| url.to_owned())
}

fn lists(policy: &Policy) -> Lists<'_> {
    let lists = policy.auto_mode();
    Lists { allow: &lists.allow, soft_deny: &lists.soft_deny, hard_deny: &lists.hard_deny }
}

/// What the person should know about their settings.
fn slips(policy: &Policy, config: &crate::Config) -> Vec<String> {
    let problems = policy.problems().iter().map(ToString::to_string);
    let prose =
        lists(policy).not_understood().into_iter().filter(|_| config.model.is_none()).map(
            |entry| format!("This autoMode entry cannot be applied without a model: \"{entry}\""),
        );
    problems.chain(prose).collect()
}
