//! `darf install` and `darf uninstall`.

use std::fs::{self, Permissions};
use std::io::{self, IsTerminal};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::ExitCode;

use darf::{Config, Engine, Error, Mode};
use darf_hosts::{HOSTS, Health, Host, Installation, absence, is_wired};

use super::{lasting, place};
use crate::arguments::{Install, Uninstall};
use crate::failure::{self, Failure, Outcome};
use crate::terminal::say;

/// Starts the system-wide configuration that `install --managed` writes, and marks it as such.
const WRITTEN_BY_INSTALL: &str =
    "# Written by `darf install --managed`. Remove this line to keep your changes.\n";

pub fn install(engine: &Engine, install: &Install) -> Outcome {
    let hosts = match install.host {
        Some(host) => vec![host],
        None => offer(engine)?,
    };
    if install.flags.sandbox {
        if let Some(host) = hosts.iter().find(|host| !host.rewrites_commands()) {
            return Err(Failure::Usage(format!("--sandbox does not work with {}", host.name())));
        }
        darf_sandbox::probe()?;
    }
    if install.managed {
        // Every user must be able to enter the folders that are made.
        rustix::process::umask(rustix::fs::Mode::WGRP | rustix::fs::Mode::WOTH);
    }
    hosts.into_iter().try_for_each(|host| install_in(engine, host, install))?;
    Ok(ExitCode::SUCCESS)
}

/// Whether the agent has a configuration here, or its program is on the `PATH`.
pub fn is_found(engine: &Engine, host: &dyn Host) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    host.folder(engine.options()).is_dir()
        || std::env::split_paths(&path).any(|folder| folder.join(host.program()).is_file())
}

/// The agents that are found and that the person says yes to. Without a terminal, it lists them.
fn offer(engine: &Engine) -> Result<Vec<&'static dyn Host>, Failure> {
    let found: Vec<_> = HOSTS.into_iter().filter(|host| is_found(engine, *host)).collect();
    if found.is_empty() {
        let names = HOSTS.map(|host| host.name()).join(", ");
        return Err(Failure::Usage(format!("found no agent; name one of {names}")));
    }
    let mut chosen = Vec::new();
    for host in found {
        let name = host.name();
        if !io::stdin().is_terminal() {
            say!("Found {name}. To wire darf into it, run `darf install {name} --mode auto`.")?;
            continue;
        }
        say!("Found {name}. Wire darf into it? [y/N]")?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        chosen.extend(matches!(answer.trim(), "y" | "Y" | "yes").then_some(host));
    }
    Ok(chosen)
}

fn install_in(engine: &Engine, host: &dyn Host, install: &Install) -> Result<(), Failure> {
    let options = engine.options();
    let installation = Installation {
        binary: lasting::binary(options, install.managed)?,
        is_managed: install.managed,
        options: install.flags.into(),
        managed_settings: options.managed_settings.clone(),
    };
    let no_file = || Failure::Usage(format!("{} has no hooks for a whole machine", host.name()));
    let file = host.hook_file(options, install.managed).ok_or_else(no_file)?;
    let is_new = !file.exists();
    let changed = darf_hosts::install(host, options, &file, &installation)?;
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
    if !host.has_modes() {
        say!("{}", host.advice())?;
    }
    let project = place::project(engine, &std::env::current_dir()?);
    let mut faults = host.examine(engine, &project);
    faults.retain(|check| check.health == Health::Fault);
    if faults.len() > 1 {
        // Another fault says why, and installing again would not help.
        faults.retain(|check| *check != absence(host));
    }
    for check in faults {
        say!("warning: {}", check.message)?;
    }
    Ok(())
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

/// A file that cannot be changed is reported, and does not keep darf in the other agents.
pub fn uninstall(engine: &Engine, uninstall: &Uninstall) -> Outcome {
    let (options, mut changed, mut failed) = (engine.options(), false, None);
    for host in uninstall.host.map_or(HOSTS.to_vec(), |host| vec![host]) {
        let Some(file) = host.hook_file(options, uninstall.managed) else { continue };
        match darf_hosts::uninstall(host, options, &file) {
            Ok(false) => {}
            Ok(true) => {
                changed = true;
                say!("Removed from {}.", file.display())?;
            }
            Err(error) => failed = Some(failure::report(error.into())),
        }
    }
    if uninstall.managed && !HOSTS.iter().any(|host| is_wired(*host, options, true)) {
        changed |= release_system(engine)?;
    }
    if !changed && failed.is_none() {
        say!("darf was not installed.")?;
    }
    lasting::remove_copy(options, uninstall.managed)?;
    Ok(failed.unwrap_or(ExitCode::SUCCESS))
}

/// Removes what [`configure_system`] wrote, and returns whether it was there.
fn release_system(engine: &Engine) -> Result<bool, Failure> {
    let file = engine.options().system_folder().join(Config::FILE);
    let is_ours = darf::read_text(&file)?.is_some_and(|text| text.starts_with(WRITTEN_BY_INSTALL));
    if is_ours {
        fs::remove_file(&file).map_err(Error::at(&file))?;
        say!("Removed {}.", file.display())?;
    }
    Ok(is_ours)
}
