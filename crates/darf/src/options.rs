//! Where the engine finds settings and keeps state.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use darf_policy::{Scope, Sources};

use crate::{Error, Tool};

/// The folders and files that an [`Engine`](crate::Engine) uses, all absolute, and what an embedder
/// gives it in code.
///
/// ```
/// use darf::policy::Scope;
/// use darf::{Call, Engine, Options, Start, Tool, Verdict};
/// use serde_json::json;
///
/// # let home = tempfile::tempdir()?;
/// # let (project, state) = (home.path().join("app"), home.path().join("state"));
/// # let usual = Options { managed_settings: Some(home.path().join("none")), ..Options::in_home(home.path()) };
/// let engine = Engine::new(Options {
///     state_folder: state,
///     settings: Some(json!({ "permissions": { "deny": ["Edit(LICENSE)"] } })),
///     ignored_scopes: vec![Scope::User],
///     tools: [("remove".into(), Tool::runs(["rm", "--", "{path}"]))].into(),
///     ..usual
/// });
/// let mut session = engine.session("s1")?;
/// session.start(&Start::new(project))?;
///
/// let call = Call::new("remove", json!({ "path": "LICENSE" }));
/// assert_eq!(session.call(&call.into()).verdict, Verdict::Deny);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The person's home folder.
    pub home: PathBuf,
    /// Where journals and the audit log are kept.
    pub state_folder: PathBuf,
    /// darf's own configuration.
    pub config_folder: PathBuf,
    /// Claude Code's folder, if it is not `~/.claude`.
    pub claude_folder: Option<PathBuf>,
    /// Replaces the system-wide managed settings file. The system-wide darf configuration is then
    /// the folder `darf` beside it.
    pub managed_settings: Option<PathBuf>,
    /// darf's binary, which no call may change unasked.
    pub binary: Option<PathBuf>,
    /// What a `settings.json` would hold. It applies to every session, in the command line's scope.
    pub settings: Option<serde_json::Value>,
    /// The scopes whose files are not read. Without [`Scope::User`], no settings or trust are taken
    /// from `~/.claude` or `~/.claude.json`. The system's managed settings are always read.
    pub ignored_scopes: Vec<Scope>,
    /// The embedder's own tools, by name.
    pub tools: BTreeMap<String, Tool>,
}

impl Options {
    /// The usual places under `home`, whatever the environment says.
    pub fn in_home(home: &Path) -> Self {
        Self {
            home: home.to_owned(),
            state_folder: home.join(".local/state/darf"),
            config_folder: home.join(".config/darf"),
            claude_folder: None,
            managed_settings: None,
            binary: None,
            settings: None,
            ignored_scopes: Vec::new(),
            tools: BTreeMap::new(),
        }
    }

    /// The places that `HOME`, `XDG_STATE_HOME`, `XDG_CONFIG_HOME` and `CLAUDE_CONFIG_DIR` name.
    pub fn from_environment() -> Result<Self, Error> {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let mut options = Self::in_home(&folder("HOME").ok_or(Error::NoHome)?);
        if let Some(state) = folder("XDG_STATE_HOME") {
            options.state_folder = state.join("darf");
        }
        if let Some(config) = folder("XDG_CONFIG_HOME") {
            options.config_folder = config.join("darf");
        }
        options.claude_folder =
            env::var_os("CLAUDE_CONFIG_DIR").and_then(|path| std::path::absolute(path).ok());
        Ok(options)
    }

    /// The folder of the system-wide darf configuration.
    pub fn system_folder(&self) -> PathBuf {
        match &self.managed_settings {
            Some(file) => file.with_file_name("darf"),
            None => PathBuf::from("/etc/darf"),
        }
    }

    /// The managed settings file in use: the system's, or the one that replaces it.
    pub fn managed_file(&self) -> PathBuf {
        let sources = Sources { managed_file: self.managed_settings.clone(), ..Sources::default() };
        sources.managed_path().to_owned()
    }

    /// The person's own Claude Code settings file.
    pub fn user_settings(&self) -> PathBuf {
        let folder = self.claude_folder.clone().unwrap_or_else(|| self.home.join(".claude"));
        folder.join("settings.json")
    }
}
