//! The facts of a machine that the agent works on and darf does not, such as a container.

use std::path::{Path, PathBuf};

use darf_effects::{Change, Entry, Fact, Facts, Head, Repository};

use crate::Disk;

/// The agent's machine.
pub(crate) struct Supplier {
    /// The agent's home folder there.
    pub home: PathBuf,
    /// Makes the facts for one decision.
    pub supply: Box<dyn Fn() -> Box<dyn Facts> + Send + Sync>,
}

impl std::fmt::Debug for Supplier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Supplier")
    }
}

// A supplier that panics leaves nothing of the engine half changed.
impl std::panic::RefUnwindSafe for Supplier {}

/// The embedder's facts. Managed settings and program descriptions still come from this machine,
/// where the agent cannot change them.
pub(crate) struct Supplied {
    pub agent: Box<dyn Facts>,
    pub disk: Disk,
    pub managed_settings: PathBuf,
}

impl Supplied {
    fn holder(&self, path: &Path) -> &dyn Facts {
        let drop_ins = self.managed_settings.with_file_name("managed-settings.d");
        let is_managed = path == self.managed_settings || path.starts_with(drop_ins);
        if is_managed { &self.disk } else { &*self.agent }
    }
}

impl Facts for Supplied {
    fn entry(&self, path: &Path) -> Fact<Entry> {
        self.agent.entry(path)
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        self.agent.real_path(path)
    }

    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        self.holder(folder).list(folder)
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        self.holder(path).text(path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.agent.variable(name)
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        self.disk.program_files()
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        self.agent.repository(path)
    }

    fn changes(&self, path: &Path) -> Fact<Vec<Change>> {
        self.agent.changes(path)
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        self.agent.is_tracked(path)
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.agent.head(path)
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        self.agent.is_merged(path, branch)
    }
}
