//! The command that a host is told to run, and the files that it is written into.

use std::path::{Path, PathBuf};

use darf::{Error, Options};

use crate::{HookOptions, Host};

/// Ends every command that darf installs, so that it finds its own again wherever the binary is.
pub(crate) const MARK: &str = " # darf hook";

/// The seconds that a host is told to wait. It runs the call after that, so darf's own deadline
/// must come first.
pub(crate) const PATIENCE: u32 = 600;

/// How the hook is to be run.
#[derive(Clone, Debug)]
pub struct Installation {
    /// The absolute path of the binary.
    pub binary: PathBuf,
    /// It is for the whole machine.
    pub is_managed: bool,
    /// The hook's flags.
    pub options: HookOptions,
    /// The `--managed-settings` to pass on.
    pub managed_settings: Option<PathBuf>,
}

/// `text` as one shell word.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Installation {
    /// The shell command for an event that darf only listens to.
    pub(crate) fn command(&self, host: &str) -> String {
        format!("{}{MARK}", self.invocation(host))
    }

    /// The shell command for a call. If the binary is gone or dies, it blocks with status 2,
    /// unless darf only observes.
    pub(crate) fn guarded_command(&self, host: &str) -> String {
        if self.options.observe {
            return format!("{} || echo '{{}}'{MARK}", self.invocation(host));
        }
        let cure = format!(
            "darf did not answer, so this call is blocked. Put darf back at {}, or run \
             \"darf install {host}\" with the darf that you have now, or remove its hooks from the \
             settings.",
            self.binary.display()
        );
        let invocation = self.invocation(host);
        format!("{invocation} || {{ printf '%s\\n' {} >&2; exit 2; }}{MARK}", quote(&cure))
    }

    fn invocation(&self, host: &str) -> String {
        let mut words = vec![quote(&self.binary.to_string_lossy()), format!("hook {host}")];
        words.extend(self.options.mode.map(|mode| format!("--mode {mode}")));
        words.extend(self.options.unattended.then(|| "--unattended".into()));
        words.extend(self.options.observe.then(|| "--observe".into()));
        words.extend(self.options.sandbox.then(|| "--sandbox".into()));
        let managed = self.managed_settings.as_ref().map(|file| quote(&file.to_string_lossy()));
        words.extend(managed.map(|file| format!("--managed-settings {file}")));
        words.join(" ")
    }
}

/// Whether `darf install` wrote this command.
pub(crate) fn is_installed(command: &str) -> bool {
    command.ends_with(MARK)
}

/// Whether a file holds anything that `darf install` wrote, even if it no longer parses.
pub(crate) fn is_marked(file: &Path) -> Result<bool, Error> {
    Ok(darf::read_text(file)?.is_some_and(|text| text.contains(MARK)))
}

/// Whether darf has been installed in a host, for this person or for the whole machine.
pub fn is_wired(host: &dyn Host, options: &Options, managed: bool) -> bool {
    host.hook_file(options, managed).is_some_and(|file| is_marked(&file).unwrap_or(false))
}

/// The folder that an environment variable names.
pub(crate) fn folder_from(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).and_then(|path| std::path::absolute(path).ok())
}

/// A host's system-wide folder. Like darf's own, it moves with `--managed-settings`.
pub(crate) fn system_folder(options: &Options, name: &str) -> PathBuf {
    options.system_folder().with_file_name(name)
}

/// Writes a file that is darf's alone, and returns whether that changed it.
pub(crate) fn write_own(file: &Path, text: &str) -> Result<bool, Error> {
    match darf::read_text(file)? {
        Some(present) if present == text => Ok(false),
        Some(present) if !present.contains(MARK) => {
            Err(Error::format(file, "darf did not write it, and leaves it alone"))
        }
        _ => darf::replace_file(file, text.as_bytes()).map(|()| true),
    }
}

/// Removes a file that is darf's alone, and returns whether there was one.
pub(crate) fn remove_own(file: &Path) -> Result<bool, Error> {
    let is_ours = is_marked(file)?;
    if is_ours {
        std::fs::remove_file(file).map_err(Error::at(file))?;
        // The folder goes only if it is empty.
        let _ = file.parent().map(std::fs::remove_dir);
    }
    Ok(is_ours)
}
