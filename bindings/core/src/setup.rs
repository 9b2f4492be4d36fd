//! The options of a package's `Engine`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use darf::policy::Scope;
use darf::{Engine, Error, Options, Tool};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::facts::{Asked, Oracle};

/// The scopes whose files an embedder may leave out.
const OPTIONAL_SCOPES: [Scope; 3] = [Scope::User, Scope::Project, Scope::Local];

pub(crate) struct Setup {
    options: Options,
    pub agent_home: Option<PathBuf>,
    time_limit: Duration,
}

/// Options that are taken out one by one, so that an error can name the one at fault.
struct Given(Map<String, Value>);

impl Given {
    fn take<T: for<'de> Deserialize<'de>>(&mut self, name: &str) -> Result<Option<T>, Error> {
        serde_json::from_value(self.0.remove(name).unwrap_or_default())
            .map_err(|cause| invalid(name, cause))
    }

    fn path(&mut self, name: &str) -> Result<Option<PathBuf>, Error> {
        let absolute = self.take::<PathBuf>(name)?.map(std::path::absolute);
        absolute.transpose().map_err(|cause| invalid(name, cause))
    }
}

/// Each language spells the names in its own way, so the message gives them as words.
fn invalid(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Event(format!("invalid {}: {cause}", name.replace('_', " ")))
}

pub(crate) fn read(json: &str) -> Result<Setup, Error> {
    let mut given = Given(serde_json::from_str(json).map_err(|cause| invalid("options", cause))?);
    let usual = match given.path("home")? {
        Some(home) => Options::in_home(&home),
        None => Options::from_environment()?,
    };
    let sources: Vec<Scope> = given.take("setting_sources")?.unwrap_or(OPTIONAL_SCOPES.into());
    let tools: Option<BTreeMap<String, Tool>> = given.take("tools")?;
    let options = Options {
        managed_settings: given.path("managed_settings")?,
        state_folder: given.path("state_folder")?.unwrap_or(usual.state_folder),
        config_folder: given.path("config_folder")?.unwrap_or(usual.config_folder),
        settings: given.take("settings")?.map(Value::Object),
        ignored_scopes: OPTIONAL_SCOPES.into_iter().filter(|s| !sources.contains(s)).collect(),
        tools: tools.unwrap_or_default(),
        ..usual
    };
    let agent_home: Option<PathBuf> = given.take("agent_home")?;
    if agent_home.as_ref().is_some_and(|home| home.is_relative()) {
        return Err(invalid("facts", "`home` is not an absolute path"));
    }
    let time_limit = given.take("time_limit")?.map_or(darf::limits::DECISION, Duration::from_secs);
    Ok(Setup { options, agent_home, time_limit })
}

impl Setup {
    pub fn engine(self, oracle: Oracle) -> Engine {
        let engine = Engine::new(self.options).with_time_limit(self.time_limit);
        match self.agent_home {
            Some(home) => engine.with_facts(home, move || Asked::new(oracle.clone())),
            None => engine,
        }
    }
}
