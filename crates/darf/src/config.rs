//! darf's own configuration. A repository has no say in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::store::files::{parse_toml, read_text};
use crate::{Error, Mode, ModelSettings, Options, ServerSettings, limits};

/// The person's `config.toml`, with the system-wide one laid over it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The mode of every hook, whatever its `--mode` says.
    pub mode: Option<Mode>,
    /// An unattended run's prompt is the operator's own text, so it may approve and lift.
    pub trust_unattended_prompts: bool,
    /// How long an idle session's state is kept.
    pub keep_days: u32,
    /// Whether the person's configuration and program descriptions count at all.
    pub user_configuration: bool,
    /// The model that is asked about unsure calls.
    pub model: Option<ModelSettings>,
    /// The review server.
    pub server: Option<ServerSettings>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mode: None,
            trust_unattended_prompts: false,
            keep_days: 30,
            user_configuration: true,
            model: None,
            server: None,
        }
    }
}

impl Config {
    /// The name of the file in a configuration folder.
    pub const FILE: &str = "config.toml";

    /// Reads both files. A missing file is no configuration.
    pub fn load(options: &Options) -> Result<Self, Error> {
        let Some((system, system_text)) = Self::read(&options.system_folder())? else {
            return Ok(Self::read(&options.config_folder)?
                .map(|(user, _)| user)
                .unwrap_or_default());
        };
        if system.user_configuration
            && let Some((_, user_text)) = Self::read(&options.config_folder)?
        {
            let error = |cause| Error::format(&options.config_folder.join(Self::FILE), cause);
            let mut merged: toml::Table = user_text.parse().map_err(error)?;
            merged.extend(system_text.parse::<toml::Table>().map_err(error)?);
            return merged.try_into().map_err(error);
        }
        Ok(system)
    }

    fn read(folder: &Path) -> Result<Option<(Self, String)>, Error> {
        let path = folder.join(Self::FILE);
        let Some(text) = read_text(&path)? else { return Ok(None) };
        Ok(Some((parse_toml(&path, &text)?, text)))
    }

    /// How long one decision may take, with every wait for a model, a server and an approval.
    pub fn longest_decision(&self) -> Duration {
        if self.model.is_none() && self.server.is_none() {
            return limits::DECISION;
        }
        self.clone().fit_into(Duration::MAX)
    }

    /// Shortens the waits, an approval's first, until a decision takes at most `limit`. Returns how
    /// long one may then take.
    pub(crate) fn fit_into(&mut self, limit: Duration) -> Duration {
        let room = limit.saturating_sub(limits::DECISION).as_secs();
        let (room, mut used) = (u32::try_from(room).unwrap_or(u32::MAX), 0);
        // A wait may come with a reserve, for the requests that open and end it.
        let mut grant = |wait: &mut u32, reserve: u32| {
            *wait = (*wait).min((room - used).saturating_sub(reserve));
            used += if *wait > 0 { *wait + reserve } else { 0 };
        };
        self.server.iter_mut().for_each(|server| grant(&mut server.timeout, 0));
        self.model.iter_mut().for_each(|model| grant(&mut model.timeout, 0));
        if let Some(server) = &mut self.server {
            grant(&mut server.approval_wait, server.timeout.saturating_add(1));
        }
        limits::DECISION + Duration::from_secs(used.into())
    }

    /// The folders that hold descriptions of in-house programs, strongest first.
    pub(crate) fn program_folders(&self, options: &Options) -> Vec<PathBuf> {
        let user = self.user_configuration.then(|| options.config_folder.clone());
        let folders = std::iter::once(options.system_folder()).chain(user);
        folders.map(|folder| folder.join("programs")).collect()
    }
}
