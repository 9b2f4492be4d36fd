//! Claude Code's `sandbox` settings, merged over the scopes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use darf::effects::normalise;
use darf::policy::{Policy, Scope, SettingsFile};
use darf::{Scene, Verdict};
use serde_json::Value;

use super::rules::Denial;
use crate::{Error, Tell};

/// What the `sandbox` settings add to the rules.
#[derive(Debug, Default)]
pub struct Settings {
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
    /// `denyRead` and `denyWrite`.
    pub denials: Vec<Denial>,
    pub allowed_domains: Vec<String>,
    /// Each with the place where it is written.
    pub denied_domains: Vec<(String, String)>,
    pub managed_domains_only: bool,
    pub unix_sockets: bool,
}

/// One file's `sandbox` value.
struct Section<'p> {
    file: &'p SettingsFile,
    value: &'p Value,
}

impl Settings {
    pub fn read(policy: &Policy, scene: &Scene, tell: Tell) -> Result<Self, Error> {
        let sections: Vec<_> =
            policy.sandbox().map(|(file, value)| Section { file, value }).collect();
        let is_managed_on = |key| {
            sections.iter().any(|section| section.is_managed() && section.switch(key) == Some(true))
        };
        let managed_domains_only = is_managed_on("network.allowManagedDomainsOnly");
        let managed_reads_only = is_managed_on("filesystem.allowManagedReadPathsOnly");
        let mut settings = Self { managed_domains_only, ..Self::default() };
        for section in &sections {
            settings.tighten(section, scene)?;
            if policy.waits_on_trust(section.file) {
                if section.loosens() {
                    let file = section.place();
                    tell(&format!("What `sandbox` allows in {file} waits for `darf trust`."));
                }
                continue;
            }
            settings.allow_write.extend(section.paths("filesystem.allowWrite", scene)?);
            if section.is_managed() || !managed_reads_only {
                settings.allow_read.extend(section.paths("filesystem.allowRead", scene)?);
            }
            if section.is_managed() || !managed_domains_only {
                let domains = section.list("network.allowedDomains")?;
                settings.allowed_domains.extend(domains.into_iter().map(str::to_owned));
            }
            let unix_sockets = section.switch("network.allowAllUnixSockets");
            settings.unix_sockets = unix_sockets.unwrap_or(settings.unix_sockets);
        }
        Ok(settings)
    }

    fn tighten(&mut self, section: &Section<'_>, scene: &Scene) -> Result<(), Error> {
        for (key, tool) in [("filesystem.denyRead", "Read"), ("filesystem.denyWrite", "Edit")] {
            for path in section.paths(key, scene)? {
                let (text, file) = (format!("{tool}(/{})", path.display()), section.file.clone());
                let rule =
                    darf::policy::Rule { list: Verdict::Deny, text, line: 1, file: Arc::new(file) };
                self.denials.push(Denial { rule, source: section.source(key) });
            }
        }
        let key = "network.deniedDomains";
        let denied = section.list(key)?.into_iter();
        self.denied_domains.extend(denied.map(|domain| (domain.to_owned(), section.source(key))));
        Ok(())
    }
}

impl Section<'_> {
    fn is_managed(&self) -> bool {
        self.file.scope == Scope::Managed
    }

    fn get(&self, key: &str) -> Option<&Value> {
        key.split('.').try_fold(self.value, |value, name| value.get(name))
    }

    fn switch(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    fn loosens(&self) -> bool {
        let keys = "filesystem.allowWrite filesystem.allowRead network.allowedDomains \
            network.allowAllUnixSockets";
        keys.split(' ').any(|key| self.get(key).is_some())
    }

    fn place(&self) -> String {
        self.file.path.as_deref().unwrap_or(Path::new("the command line")).display().to_string()
    }

    fn source(&self, key: &str) -> String {
        format!("`sandbox.{key}` ({})", self.place())
    }

    fn list(&self, key: &str) -> Result<Vec<&str>, Error> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let texts = value.as_array().and_then(|all| all.iter().map(Value::as_str).collect());
        texts.ok_or_else(|| Error::Policy(format!("{} is not a list of strings", self.source(key))))
    }

    /// Unlike in a rule, `/p` starts at the root, and a relative path at the file's anchor.
    fn paths(&self, key: &str, scene: &Scene) -> Result<Vec<PathBuf>, Error> {
        let absolute = |text: &str| {
            let path = Path::new(text.strip_suffix("/**").unwrap_or(text));
            let in_home = path.strip_prefix("~").map(|rest| scene.home.join(rest));
            normalise(&in_home.unwrap_or_else(|_| self.file.anchor.join(path)))
        };
        Ok(self.list(key)?.into_iter().filter(|text| !text.is_empty()).map(absolute).collect())
    }
}
