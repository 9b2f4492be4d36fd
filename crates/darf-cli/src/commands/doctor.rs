//! `darf doctor`.

use std::io::Write;
use std::process::ExitCode;

use darf::Engine;
use darf_hosts::{Check, HOSTS, Health};
use serde_json::json;

use super::place;
use crate::arguments::Doctor;
use crate::failure::Outcome;
use crate::terminal::say;

pub fn run(engine: &Engine, doctor: &Doctor) -> Outcome {
    let project = place::project(engine, &std::env::current_dir()?);
    let hosts = doctor.host.map_or(HOSTS.to_vec(), |host| vec![host]);
    let mut checks: Vec<_> = hosts.iter().flat_map(|host| host.examine(engine, &project)).collect();
    checks.extend(engine.config_fault().map(|cause| Health::Fault.says(format!("darf {cause}"))));
    checks.push(state_folder(engine));
    match engine.policy(&project) {
        Ok(policy) => checks.extend(policy.problems().iter().map(|problem| {
            let health = if problem.fatal { Health::Fault } else { Health::Note };
            health.says(problem.to_string())
        })),
        Err(error) => checks.push(Health::Fault.says(format!("darf {error}"))),
    }

    let healthy = checks.iter().all(|check| check.health != Health::Fault);
    if doctor.json {
        writeln!(std::io::stdout(), "{}", json!({ "healthy": healthy, "checks": checks }))?;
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

fn state_folder(engine: &Engine) -> Check {
    let folder = &engine.options().state_folder;
    match engine.try_state_folder() {
        Ok(()) => Health::Good.says(format!("State is kept in {}.", folder.display())),
        Err(error) => Health::Fault.says(format!("No call can be allowed: darf {error}.")),
    }
}
