//! `darf doctor`.

use std::path::Path;
use std::process::ExitCode;

use darf::Engine;
use darf_hosts::{Check, HOSTS, Health, Host, absence, is_wired};
use serde_json::json;

use super::{install, place};
use crate::arguments::Doctor;
use crate::failure::Outcome;
use crate::terminal::{print_json, say};

pub fn run(engine: &Engine, doctor: &Doctor) -> Outcome {
    let project = place::project(engine, &std::env::current_dir()?);
    let mut checks = match doctor.host {
        Some(host) => host.examine(engine, &project),
        None => all_hosts(engine, &project),
    };
    checks.extend(engine.config_fault().map(|cause| Health::Fault.says(format!("darf {cause}"))));
    checks.push(state_folder(engine));
    checks.push(sandbox(engine));
    checks.extend(engine.try_server().map(|outcome| match outcome {
        Ok(()) => Health::Good.says("The review server answers, and knows the token."),
        Err(cause) => Health::Fault.says(format!("The review server cannot be used: {cause}.")),
    }));
    match engine.policy(&project) {
        Ok(policy) => checks.extend(policy.problems().iter().map(|problem| {
            let health = if problem.fatal { Health::Fault } else { Health::Note };
            health.says(problem.to_string())
        })),
        Err(error) => checks.push(Health::Fault.says(format!("darf {error}"))),
    }

    let healthy = checks.iter().all(|check| check.health != Health::Fault);
    if doctor.json {
        print_json(&json!({ "healthy": healthy, "checks": checks }))?;
    } else {
        for Check { health, message } in &checks {
            let mark = match health {
                Health::Good => "ok",
                Health::Note => "note",
                Health::Fault => "FAULT",
            };
            say!("{mark:<5} {message}")?;
        }
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The checks of each agent that darf is wired into. The others are a fault only if they are all.
fn all_hosts(engine: &Engine, project: &Path) -> Vec<Check> {
    let examined = HOSTS.map(|host| (host, host.examine(engine, project)));
    // Hooks in a file that the agent rejects are not in force, and were meant to be.
    let is_meant = |(host, checks): &(&dyn Host, Vec<Check>)| {
        !checks.contains(&absence(*host))
            || [false, true].into_iter().any(|managed| is_wired(*host, engine.options(), managed))
    };
    let (wired, absent): (Vec<_>, Vec<_>) = examined.into_iter().partition(is_meant);
    let health = if wired.is_empty() { Health::Fault } else { Health::Note };
    let found = absent.into_iter().filter(|(host, _)| install::is_found(engine, *host));
    let lowered = |check: Check| health.says(check.message);
    let found = found.map(|(host, checks)| (host, checks.into_iter().map(lowered).collect()));
    let named = |(host, checks): (&dyn Host, Vec<Check>)| {
        let name = host.name();
        checks.into_iter().map(move |check| check.health.says(format!("{name}: {}", check.message)))
    };
    let mut checks: Vec<_> = wired.into_iter().chain(found).flat_map(named).collect();
    if checks.is_empty() {
        checks.push(Health::Fault.says("No hook is in force. Run `darf install`."));
    }
    checks
}

fn state_folder(engine: &Engine) -> Check {
    let folder = &engine.options().state_folder;
    match engine.try_state_folder() {
        Ok(()) => Health::Good.says(format!("State is kept in {}.", folder.display())),
        Err(error) => Health::Fault.says(format!("No call can be allowed: darf {error}.")),
    }
}

/// A sandbox that does not work is a fault only where a hook depends on it.
fn sandbox(engine: &Engine) -> Check {
    let depends = |host: &&dyn Host| {
        let files = [false, true].map(|managed| host.hook_file(engine.options(), managed));
        let mut texts = files.into_iter().filter_map(|file| darf::read_text(&file?).ok()?);
        texts.any(|text| text.contains(" --sandbox"))
    };
    match darf_sandbox::probe() {
        Ok(program) => Health::Good.says(format!("The sandbox works, with {}.", program.display())),
        Err(error) if HOSTS.iter().any(depends) => {
            Health::Fault.says(format!("No shell call can run: darf {error}"))
        }
        Err(error) => Health::Note.says(format!("`darf run` {error}")),
    }
}
