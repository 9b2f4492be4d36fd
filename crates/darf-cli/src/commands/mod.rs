//! One module for each subcommand.

pub mod acp;
mod approve;
mod boundaries;
mod check;
mod decide;
mod doctor;
pub mod hook;
mod install;
mod lasting;
pub mod manual;
pub mod mcp;
pub mod mode;
mod place;
pub mod run;
pub mod serve;
mod trust;
pub mod tuning;

use std::path::PathBuf;

use darf::{Engine, Error, Options};

use crate::arguments::{Arguments, Command};
use crate::failure::Outcome;

pub fn run(arguments: Arguments) -> Outcome {
    let managed_settings = arguments.managed_settings;
    let engine = || engine(managed_settings.clone());
    match arguments.command {
        Command::Check(check) => check::run(&engine()?, check),
        Command::Install(install) => install::install(&engine()?, &install),
        Command::Uninstall(uninstall) => install::uninstall(&engine()?, &uninstall),
        Command::Doctor(doctor) => doctor::run(&engine()?, &doctor),
        Command::Trust(trust) => trust::run(&engine()?, &trust),
        Command::Boundaries(boundaries) => boundaries::run(&engine()?, &boundaries),
        Command::Approve(approve) => approve::run(engine()?, &approve),
        Command::Mcp(arguments) => mcp::run(engine()?, arguments),
        Command::Acp(arguments) => acp::run(engine()?, arguments),
        Command::Mode(arguments) => mode::run(&engine()?, &arguments),
        Command::Tuning(command) => tuning::run(&engine()?, command),
        Command::Completions(completions) => completions.run(),
        Command::Man(man) => man.run(),
        Command::Run(arguments) => run::run(&engine()?, arguments),
        Command::Serve(arguments) => serve::run(&engine()?, &arguments),
        Command::Decide { time_limit } => {
            decide::run(&engine()?.with_time_limit(std::time::Duration::from_secs(time_limit)))
        }
        Command::Hook(hook) => {
            let hook = hook::Hook { host: hook.host, options: hook.flags.into(), managed_settings };
            Ok(hook.run().into())
        }
    }
}

fn engine(managed_settings: Option<PathBuf>) -> Result<Engine, Error> {
    let absolute = |file: PathBuf| std::path::absolute(&file).map_err(Error::at(&file));
    Ok(Engine::new(Options {
        managed_settings: managed_settings.map(absolute).transpose()?,
        binary: std::env::current_exe().ok(),
        ..Options::from_environment()?
    }))
}
