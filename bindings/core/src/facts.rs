//! Facts that the embedder's own code supplies.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use darf::effects::{Change, Entry, Fact, Facts, Head, Repository, Unavailable};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Takes `[method, ...arguments]`, and gives `{"Ok": answer}` or `{"Err": cause}`, both as JSON.
/// It gives nothing if it cannot be reached, and is then not asked again for that event.
pub type Oracle = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The facts for one event. Each question is put once, since it may take a trip to a container.
pub(crate) struct Asked {
    oracle: RefCell<Option<Oracle>>,
    answers: RefCell<HashMap<String, String>>,
}

impl Asked {
    pub fn new(oracle: Oracle) -> Self {
        Self { oracle: Some(oracle).into(), answers: RefCell::default() }
    }

    fn ask<T: DeserializeOwned>(&self, method: &str, arguments: &[&Path]) -> Fact<T> {
        let arguments = arguments.iter().map(|path| json!(path.to_string_lossy()));
        let question = Value::from_iter([json!(method)].into_iter().chain(arguments)).to_string();
        let failed = |cause| Unavailable(format!("the supplied fact `{method}` failed: {cause}"));
        let answer = self.answer(question).ok_or_else(|| failed("no answer came".into()))?;
        serde_json::from_str(&answer).unwrap_or_else(|cause| Err(cause.to_string())).map_err(failed)
    }

    fn answer(&self, question: String) -> Option<String> {
        if let Some(answer) = self.answers.borrow().get(&question) {
            return Some(answer.clone());
        }
        let oracle = self.oracle.take()?;
        let answer = oracle(&question)?;
        self.oracle.replace(Some(oracle));
        self.answers.borrow_mut().insert(question, answer.clone());
        Some(answer)
    }
}

impl Facts for Asked {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        self.ask("entry", &[path])
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        let real: PathBuf = self.ask("real_path", &[path])?;
        let relative = || Unavailable("the supplied `real_path` is not absolute".into());
        real.is_absolute().then_some(real).ok_or_else(relative)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        let names: std::collections::BTreeMap<_, _> = self.ask("list", &[folder])?;
        Ok(names.into_iter().collect())
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        let text: Option<String> = self.ask("text", &[path])?;
        Ok(text.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.ask("variable", &[name.as_ref()]).ok()?
    }

    /// The engine reads these from its own machine.
    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        Ok(Vec::new())
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        #[derive(serde::Deserialize)]
        struct Tree {
            root: PathBuf,
            #[serde(alias = "mainRoot")]
            main_root: Option<PathBuf>,
            branch: Option<String>,
            config: Vec<(String, String)>,
        }
        let tree: Option<Tree> = self.ask("repository", &[path])?;
        Ok(tree.map(|Tree { root, main_root, branch, config }| Repository {
            main_root: main_root.unwrap_or_else(|| root.clone()),
            root,
            branch,
            config,
        }))
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        self.ask("changes", &[path])
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        self.ask("is_tracked", &[path])
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.ask("head", &[path])
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        self.ask("is_merged", &[path, branch.as_ref()])
    }
}
