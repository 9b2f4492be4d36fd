//! What `darf doctor` looks at in every host: that the hook is there once, hears all, and answers.

use std::path::{Path, PathBuf};

use darf::Options;
use serde::Serialize;
use serde_json::Value;

use crate::hook_file::{self, Layout};
use crate::{Host, pointer, probe};

/// How one thing that `darf doctor` looks at stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It works.
    Good,
    /// It is worth knowing.
    Note,
    /// darf is not in force, or not wholly.
    Fault,
}

/// One finding of `darf doctor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// How it stands.
    pub health: Health,
    /// What was found and, for a fault, the cure.
    pub message: String,
}

impl Health {
    /// A finding of this health.
    pub fn says(self, message: impl Into<String>) -> Check {
        Check { health: self, message: message.into() }
    }
}

/// A file that may hold hooks, as the client reads it.
pub(crate) struct Wired {
    pub path: PathBuf,
    pub settings: Value,
    pub is_managed: bool,
    /// A repository may have supplied it, so no command in it is run.
    pub is_in_project: bool,
}

/// What is said of a host that darf is not wired into.
pub fn absence(host: &dyn Host) -> Check {
    let name = host.name();
    Health::Fault.says(format!("No hook is in force. Run `darf install {name} --mode auto`."))
}

pub(crate) fn doubling() -> Check {
    Health::Fault
        .says("darf is wired in more than once, so each call is counted twice. Remove one.")
}

/// The machine's, the project's and the person's hook file, strongest first.
pub(crate) fn read_files(
    host: &dyn Host,
    options: &Options,
    in_project: PathBuf,
    checks: &mut Vec<Check>,
) -> Vec<Wired> {
    let user = host.hook_file(options, false);
    let in_project = Some(in_project).filter(|path| Some(path) != user.as_ref());
    let places = [
        (host.hook_file(options, true), true, false),
        (in_project, false, true),
        (user, false, false),
    ];
    let read = |(path, is_managed, is_in_project): (Option<PathBuf>, bool, bool)| {
        let path = path?;
        let failed = |error| checks.push(Health::Fault.says(format!("darf {error}.")));
        let settings = hook_file::read(&path).map_err(failed).ok()?;
        Some(Wired { path, settings, is_managed, is_in_project })
    };
    places.into_iter().filter_map(read).collect()
}

/// Adds the checks that all hosts share, and returns the strongest file that wires darf in.
pub(crate) fn examine<'f>(
    host: &dyn Host,
    layout: &Layout,
    files: &'f [Wired],
    project: &Path,
    checks: &mut Vec<Check>,
) -> Option<&'f Wired> {
    let name = host.name();
    let commands = |file: &'f Wired, event: &str| {
        hook_file::entries(&file.settings, event, name).into_iter().map(|entry| entry.command)
    };
    let call = layout.events.first()?;
    let Some(file) = files.iter().find(|file| commands(file, call).next().is_some()) else {
        checks.push(absence(host));
        return None;
    };
    let mut all: Vec<_> = files.iter().flat_map(|file| commands(file, call)).collect();
    if host.merges_equal_hooks() {
        all.dedup();
    }
    checks.extend((all.len() > 1).then(doubling));
    for event in layout.events.iter().filter(|event| commands(file, event).next().is_none()) {
        let cure = format!("darf does not hear {event}. Run `darf install {name}` again.");
        checks.push(Health::Fault.says(cure));
    }
    let command = all.first().copied().filter(|_| !file.is_in_project);
    checks.push(try_hook(host, &file.path, command, project));
    checks.push(Health::Note.says(host.advice()));
    Some(file)
}

/// Runs the hook's command, if there is one that may be run, on a call that it must stop.
pub(crate) fn try_hook(
    host: &dyn Host,
    file: &Path,
    command: Option<&str>,
    project: &Path,
) -> Check {
    let path = file.display();
    let Some(command) = command else {
        let message =
            format!("The hook is in {path}. A project's commands are not run to try them.");
        return Health::Note.says(message);
    };
    if command.contains(" --observe") {
        return Health::Note.says(
            "The hook only observes: it logs verdicts and enforces nothing. Install it again \
             without --observe to enforce them.",
        );
    }
    let payload = host.test_call(project).to_string();
    let printed = probe::run(command, project, &payload).unwrap_or_else(|e| e.to_string());
    let answer: Value = serde_json::from_str(&printed).unwrap_or_default();
    match pointer::text(&answer, host.verdict_place()) {
        Some("deny" | "ask") => {
            Health::Good.says(format!("The hook in {path} is live: it stopped a test call."))
        }
        _ => Health::Fault
            .says(format!("The hook in {path} did not stop a test call: {}", printed.trim())),
    }
}
