//! `darf install` and `darf uninstall`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::ExitCode;

use darf::{Config, Engine, Error, Mode};
use darf_hosts::{HOSTS, Health, Installation};

use super::place;
use crate::arguments::{Install, Uninstall};
use crate::failure::{Failure, Outcome};
use crate::terminal::say;

/// Starts the system-wide configuration that `install --managed` writes, and marks it as such.
const WRITTEN_BY_INSTALL: &str =
    "# Written by `darf install --managed`. Remove this line to keep your changes.\n";

pub fn install(engine: &Engine, install: &Install) -> Outcome {
    let options = engine.options();
    let unknown = || Failure::Usage("darf cannot find its own binary".into());
    let installation = Installation {
        binary: options.binary.clone().ok_or_else(unknown)?,
        options: install.flags.into(),
        managed_settings: options.managed_settings.clone(),
    };
    let file = install.host.hook_file(options, install.managed);
    let is_new = !file.exists();
    let changed = darf_hosts::install(install.host, options, &file, &installation)?;
    say!("{} {}.", if changed { "Installed in" } else { "Already installed in" }, file.display())?;
    if install.managed {
        if is_new {
            share(&file)?;
        }
        configure_system(engine, install.flags.mode)?;
        if fs::metadata(&installation.binary)?.uid() != 0 {
            say!(
                "note: root does not own {}, so a user can replace it.",
                installation.binary.display()
            )?;
        }
    }
    match install.flags.mode {
        _ if install.flags.observe => {
            say!("darf only observes, and enforces nothing. `darf log` shows its verdicts.")?;
        }
        Some(Mode::Auto) => say!("Auto mode cuts prompts. It does not guarantee safety.")?,
        Some(Mode::BypassPermissions) => say!("{}", darf::BYPASS_WARNING)?,
        _ => {}
    }
    let project = place::project(engine, &std::env::current_dir()?);
    let checks = install.host.examine(engine, &project);
    for check in checks.iter().filter(|check| check.health == Health::Fault) {
        say!("warning: {}", check.message)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Lets every user read a file.
fn share(file: &Path) -> Result<(), Error> {
    fs::set_permissions(file, Permissions::from_mode(0o644)).map_err(Error::at(file))
}

/// Writes a configuration that shuts out the users' own, unless the organisation has one.
fn configure_system(engine: &Engine, mode: Option<Mode>) -> Result<(), Failure> {
    let file = engine.options().system_folder().join(Config::FILE);
    let present = darf::read_text(&file)?;
    let mode = mode.map(|mode| format!("mode = \"{mode}\"\n")).unwrap_or_default();
    let text = format!("{WRITTEN_BY_INSTALL}user-configuration = false\n{mode}");
    if present.is_none_or(|present| present.starts_with(WRITTEN_BY_INSTALL) && present != text) {
        darf::replace_file(&file, text.as_bytes())?;
        share(&file)?;
        say!("Wrote {}, which users cannot override.", file.display())?;
    }
    Ok(())
}

pub fn uninstall(engine: &Engine, uninstall: &Uninstall) -> Outcome {
    let mut changed = false;
    for host in uninstall.host.map_or(HOSTS.to_vec(), |host| vec![host]) {
        let file = host.hook_file(engine.options(), uninstall.managed);
        if darf_hosts::uninstall(host, engine.options(), &file)? {
            changed = true;
            say!("Removed from {}.", file.display())?;
        }
    }
    let file = engine.options().system_folder().join(Config::FILE);
    if uninstall.managed
        && darf::read_text(&file)?.is_some_and(|t| t.starts_with(WRITTEN_BY_INSTALL))
    {
        fs::remove_file(&file).map_err(Error::at(&file))?;
        say!("Removed {}.", file.display())?;
    } else if !changed {
        say!("darf was not installed.")?;
    }
    Ok(ExitCode::SUCCESS)
}
