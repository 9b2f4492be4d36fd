//! What the person has decided about each project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{open_locked, read_text, replace_file};
use crate::Error;

const FILE: &str = "projects.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Project {
    pub trusted: bool,
    /// The words of the instruction files' boundaries that do not count.
    pub dismissed: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Projects {
    version: u32,
    projects: BTreeMap<PathBuf, Project>,
}

impl Projects {
    pub fn load(state_folder: &Path) -> Result<Self, Error> {
        let path = state_folder.join(FILE);
        let Some(text) = read_text(&path)? else { return Ok(Self::default()) };
        let loaded: Self = serde_json::from_str(&text).map_err(|e| Error::format(&path, e))?;
        if loaded.version > VERSION {
            return Err(Error::format(&path, "a newer version of darf wrote it"));
        }
        Ok(loaded)
    }

    pub fn update(
        state_folder: &Path,
        root: &Path,
        change: impl FnOnce(&mut Project),
    ) -> Result<(), Error> {
        let path = state_folder.join(FILE);
        let _lock = open_locked(&path.with_extension("lock"))?;
        let mut all = Self { version: VERSION, ..Self::load(state_folder)? };
        change(all.projects.entry(root.to_owned()).or_default());
        replace_file(&path, &serde_json::to_vec_pretty(&all).map_err(|e| Error::format(&path, e))?)
    }

    /// The roots that `darf trust` was given, and `known`.
    pub fn trusted(&self, known: Option<&Path>) -> Vec<PathBuf> {
        let trusted = self.projects.iter().filter(|(_, project)| project.trusted);
        trusted.map(|(root, _)| root.as_path()).chain(known).map(Path::to_owned).collect()
    }

    pub fn dismissed(&self, root: &Path) -> &[String] {
        self.projects.get(root).map_or(&[], |project| &project.dismissed)
    }
}
