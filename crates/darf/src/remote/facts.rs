//! Facts and notes that are written down on one machine and read on another.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darf_effects::{Change, Entry, Fact, Facts, Head, Repository, Unavailable, secrets};
use darf_review::{Memory, Note};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Answers by question. A question is the method's name and its arguments, joined by spaces, as in
/// `entry /home/dev/app/src`. One that is not listed is unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recorded(BTreeMap<String, Value>);

/// Passes questions on, and keeps the answers.
pub(crate) struct Recorder<'a> {
    facts: &'a dyn Facts,
    answers: RefCell<Recorded>,
    recalled: RefCell<BTreeMap<String, Value>>,
}

impl Recorded {
    fn answer<T: DeserializeOwned>(&self, question: String) -> Fact<T> {
        let answer = self.0.get(&question).and_then(|value| T::deserialize(value).ok());
        answer.ok_or_else(|| Unavailable(format!("the server was not told `{question}`")))
    }
}

impl<'a> Recorder<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self { facts, answers: RefCell::default(), recalled: RefCell::default() }
    }

    /// `memory`, with what it recalls kept too.
    pub fn listening_to<'m>(&'m self, memory: &'m dyn Memory) -> Overheard<'m> {
        Overheard { memory, recalled: &self.recalled }
    }

    pub fn finish(self) -> (Recorded, Vec<Note>) {
        let notes = self.recalled.take().into_iter().map(|(key, value)| Note { key, value });
        (self.answers.take(), notes.collect())
    }

    fn keep<T: Serialize>(&self, question: String, fact: Fact<T>) -> Fact<T> {
        if let Some(answer) = fact.as_ref().ok().and_then(|known| serde_json::to_value(known).ok())
        {
            self.answers.borrow_mut().0.insert(question, answer);
        }
        fact
    }
}

pub(crate) struct Overheard<'m> {
    memory: &'m dyn Memory,
    recalled: &'m RefCell<BTreeMap<String, Value>>,
}

impl Memory for Overheard<'_> {
    fn recall(&self, key: &str) -> Option<Value> {
        let value = self.memory.recall(key)?;
        self.recalled.borrow_mut().insert(key.to_owned(), value.clone());
        Some(value)
    }
}

fn about(method: &str, path: &Path) -> String {
    format!("{method} {}", path.display())
}

/// Implements the questions about one path for both types, so that they spell them alike.
macro_rules! questions {
    ($($method:ident -> $answer:ty),* ; { $($recorded:item)* } { $($recorder:item)* }) => {
        impl Facts for Recorded {
            $(fn $method(&self, path: &Path) -> Fact<$answer> {
                self.answer(about(stringify!($method), path))
            })*
            $($recorded)*
        }

        impl Facts for Recorder<'_> {
            $(fn $method(&self, path: &Path) -> Fact<$answer> {
                self.keep(about(stringify!($method), path), self.facts.$method(path))
            })*
            $($recorder)*
        }
    };
}

questions! {
    entry -> Entry,
    real_path -> PathBuf,
    list -> Vec<(String, Entry)>,
    text -> Option<String>,
    changes -> Vec<Change>,
    is_tracked -> bool,
    head -> Head;
    {
        fn variable(&self, name: &str) -> Option<String> {
            self.answer(format!("variable {name}")).ok()
        }

        fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
            Ok(Vec::new())
        }

        fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
            self.answer(about("repository", path))
        }

        fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
            self.answer(format!("{} {branch}", about("is_merged", path)))
        }
    }
    {
        fn variable(&self, name: &str) -> Option<String> {
            let value = self.facts.variable(name)?;
            if secrets::is_secret_name(name) {
                return Some(value);
            }
            self.keep(format!("variable {name}"), Ok(value)).ok()
        }

        fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
            self.facts.program_files()
        }

        fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
            let mut repository = self.facts.repository(path)?;
            if let Some(Repository { config, .. }) = &mut repository {
                config.retain(|(key, _)| is_shared_setting(key));
            }
            self.keep(about("repository", path), Ok(repository))
        }

        fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
            let question = format!("{} {branch}", about("is_merged", path));
            self.keep(question, self.facts.is_merged(path, branch))
        }
    }
}

/// Whether a git setting says where commits go. The others may hold logins and personal data.
fn is_shared_setting(key: &str) -> bool {
    ["remote.", "branch.", "push.", "init."].iter().any(|section| key.starts_with(section))
}
