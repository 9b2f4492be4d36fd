//! What the session has made and moved: the notes of earlier calls, then those of this one.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use darf_effects::{Origin, lies_in};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::names::{is_data_file, is_env_file, is_secret_file};
use super::recalled::Passage;
use crate::{Memory, Note};

const WATCHED: &str = "watched";
const CODE: &str = "code";

/// The most origins kept for a file, and the most files watched on their way into a commit.
pub(super) const KEPT: usize = 64;

/// What the session did to a file or folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Trace {
    /// It did not exist before.
    pub made: bool,
    /// Its contents were written, and not only its mode or its existence.
    pub written: bool,
    /// Something older than the session was moved to it or into it.
    pub holds_older: bool,
    /// What flowed into it.
    pub origins: Vec<Origin>,
    /// What was unpacked into it, if it is a working directory and so holds much else.
    pub unpacked: Vec<Origin>,
    /// What was last put into it, if that is a little code.
    pub passage: Option<Passage>,
}

/// A file that should be looked at before it is shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Watched {
    pub path: PathBuf,
    pub cause: Cause,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Cause {
    /// Data from here flowed into it, which matters if that data is private.
    Holds(Origin),
    /// What is wrong with it, as a clause that starts with a verb.
    Content(String),
    /// It holds credentials or records, and was staged by force.
    Forced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Progress {
    Written,
    Staged,
    Committed,
}

pub(super) struct Ledger<'a> {
    memory: &'a dyn Memory,
    fresh: BTreeMap<String, Value>,
    /// A lookup may read a file, so none is made twice.
    recalled: RefCell<BTreeMap<String, Option<Value>>>,
    /// The traces that were looked up or changed, and the paths of those that were changed.
    traces: RefCell<BTreeMap<OsString, Trace>>,
    changed: BTreeSet<OsString>,
    watched: OnceCell<Vec<Watched>>,
    code: OnceCell<Vec<PathBuf>>,
    project: &'a Path,
}

impl<'a> Ledger<'a> {
    pub fn new(memory: &'a dyn Memory, project: &'a Path) -> Self {
        Self {
            memory,
            fresh: BTreeMap::new(),
            recalled: RefCell::default(),
            traces: RefCell::default(),
            changed: BTreeSet::new(),
            watched: OnceCell::new(),
            code: OnceCell::new(),
            project,
        }
    }

    pub fn into_notes(mut self) -> Vec<Note> {
        if let Some(files) = self.watched.take()
            && files != self.get::<Vec<Watched>>(WATCHED).unwrap_or_default()
        {
            self.set(WATCHED.into(), files);
        }
        if let Some(files) = self.code.take()
            && files != self.get::<Vec<PathBuf>>(CODE).unwrap_or_default()
        {
            self.set(CODE.into(), files);
        }
        for path in std::mem::take(&mut self.changed) {
            self.set(file_key(path.as_ref()), self.trace(path.as_ref()));
        }
        // A path with an unresolved name in it means one file only within its own call.
        let lasting = self.fresh.into_iter().filter(|(key, _)| !key.contains(darf_effects::NAME));
        lasting.map(|(key, value)| Note { key, value }).collect()
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let mut recalled = self.recalled.borrow_mut();
        match self.fresh.get(key) {
            Some(value) => T::deserialize(value).ok(),
            None => {
                let noted = recalled.entry(key.into()).or_insert_with(|| self.memory.recall(key));
                T::deserialize(noted.as_ref()?).ok()
            }
        }
    }

    fn set(&mut self, key: String, value: impl Serialize) {
        self.fresh.insert(key, serde_json::to_value(value).unwrap_or_default());
    }

    pub fn trace(&self, path: &Path) -> Trace {
        let mut traces = self.traces.borrow_mut();
        if let Some(known) = traces.get(path.as_os_str()) {
            return known.clone();
        }
        let noted = self.memory.recall(&file_key(path)).map(serde_json::from_value);
        traces.entry(path.into()).or_insert(noted.and_then(Result::ok).unwrap_or_default()).clone()
    }

    /// Notes a change to a trace, unless it changes nothing.
    pub fn update(&mut self, path: &Path, change: impl FnOnce(&mut Trace)) {
        let before = self.trace(path);
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            self.traces.get_mut().insert(path.into(), after);
            self.changed.insert(path.into());
        }
    }

    /// The traces of `path` and of the folders above it, nearest first.
    pub fn traces(&self, path: &Path) -> impl Iterator<Item = Trace> {
        // The folders above the project are older than the session.
        let may_be_noted = |path: &&Path| *path == self.project || !lies_in(self.project, path);
        path.ancestors()
            .take(darf_effects::limits::NESTING)
            .take_while(may_be_noted)
            .map(|path| self.trace(path))
    }

    /// Whether all that is at `path` is the session's own work.
    pub fn made(&self, path: &Path) -> bool {
        self.traces(path)
            .find(|trace| trace.made || trace.holds_older)
            .is_some_and(|t| !t.holds_older)
    }

    /// Whether the session wrote `path`, or filled a folder above it.
    pub fn wrote(&self, path: &Path) -> bool {
        self.traces(path).any(|trace| trace.written)
    }

    /// Whether an earlier call wrote `path`.
    pub fn wrote_earlier(&self, path: &Path) -> bool {
        !self.changed.contains(path.as_os_str()) && self.trace(path).written
    }

    /// Whether a fact about a named thing holds, such as that the session made a branch.
    pub fn holds(&self, fact: &str, name: &str) -> bool {
        self.get(&format!("{fact}:{name}")).unwrap_or(false)
    }

    pub fn record(&mut self, fact: &str, name: &str, holds: bool) {
        if self.holds(fact, name) != holds {
            self.set(format!("{fact}:{name}"), holds);
        }
    }

    /// The files into which the session last put code that may have effects.
    pub fn code(&self) -> &[PathBuf] {
        self.code.get_or_init(|| self.get(CODE).unwrap_or_default())
    }

    pub fn add_code(&mut self, path: &Path) {
        let mut files = self.code.take().or_else(|| self.get(CODE)).unwrap_or_default();
        if !files.iter().any(|file| file == path) {
            files.push(path.to_path_buf());
        }
        self.code = files.split_off(files.len().saturating_sub(KEPT)).into();
    }

    pub fn watched(&self) -> &[Watched] {
        self.watched.get_or_init(|| self.get(WATCHED).unwrap_or_default())
    }

    /// Changes the watched files. When there are too many, plain copies are forgotten first.
    pub fn watch(&mut self, change: impl FnOnce(&mut Vec<Watched>)) {
        let mut files = self.watched.take().or_else(|| self.get(WATCHED)).unwrap_or_default();
        change(&mut files);
        while files.len() > KEPT {
            let copy = files.iter().position(Watched::is_plain_copy);
            files.remove(copy.unwrap_or(0));
        }
        self.watched = files.into();
    }
}

impl Watched {
    fn is_plain_copy(&self) -> bool {
        let Cause::Holds(Origin::File(source)) = &self.cause else { return false };
        let name = Path::new(source.name());
        name.extension().is_some()
            && !is_env_file(name)
            && !is_secret_file(name)
            && !is_data_file(name)
    }
}

fn file_key(path: &Path) -> String {
    ["file:", &path.to_string_lossy()].concat()
}
