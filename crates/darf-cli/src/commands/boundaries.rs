//! `darf boundaries`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use darf::{Boundary, Engine, Listing};
use serde_json::json;

use super::place;
use crate::arguments::{Boundaries, BoundaryAction};
use crate::failure::{Failure, Outcome};
use crate::terminal::{print_json, say};

/// A boundary that the person can act on.
struct Entry {
    /// A session's boundaries are `1`, `2` and so on, and the project's are `p1`, `p2`.
    id: String,
    boundary: Boundary,
    /// Its words only may forbid something.
    is_caution: bool,
    project: PathBuf,
    origin: Origin,
}

enum Origin {
    Session(Listing),
    File(PathBuf),
}

impl Entry {
    fn origin(&self) -> String {
        match &self.origin {
            Origin::Session(session) => format!("Session {}", place::describe(session)),
            Origin::File(file) => file.display().to_string(),
        }
    }
}

pub fn run(engine: &Engine, arguments: &Boundaries) -> Outcome {
    let entries = entries(engine, &std::env::current_dir()?, arguments.session.as_deref())?;
    match &arguments.action {
        None if arguments.json => print_json(&to_json(&entries))?,
        None => print(&entries)?,
        Some(BoundaryAction::Lift { id }) => lift(engine, choose(&entries, id.as_deref())?)?,
        Some(BoundaryAction::Keep { id }) => keep(choose(&entries, id.as_deref())?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn entries(engine: &Engine, cwd: &Path, session: Option<&str>) -> Result<Vec<Entry>, Failure> {
    let mut entries = Vec::new();
    for session in place::sessions(engine, cwd, session)? {
        let boundaries = session.boundaries.iter().map(|boundary| (boundary, false));
        let held = boundaries.chain(session.cautions.iter().map(|caution| (caution, true)));
        entries.extend(held.map(|(boundary, is_caution)| Entry {
            is_caution,
            id: boundary.id.to_string(),
            boundary: boundary.clone(),
            project: session.project.clone(),
            origin: Origin::Session(session.clone()),
        }));
    }
    let project = place::project(engine, cwd);
    for (number, (file, boundary)) in (1..).zip(engine.instructed(&project, cwd)?) {
        let (id, project) = (format!("p{number}"), project.clone());
        entries.push(Entry {
            id,
            boundary,
            is_caution: false,
            project,
            origin: Origin::File(file),
        });
    }
    Ok(entries)
}

fn print(entries: &[Entry]) -> Result<(), Failure> {
    let (cautions, boundaries): (Vec<_>, Vec<_>) = entries.iter().partition(|it| it.is_caution);
    match boundaries.is_empty() {
        true => say!("No boundary holds.")?,
        false => say!("{}", listing(&boundaries))?,
    }
    if !cautions.is_empty() {
        say!("\nCautions, which may forbid something. A call that matches one asks, once.")?;
        say!("{}", listing(&cautions))?;
    }
    Ok(())
}

fn listing(entries: &[&Entry]) -> String {
    let mut lines = Vec::new();
    for group in entries.chunk_by(|a, b| a.origin() == b.origin()) {
        lines.extend(group.first().map(|entry| entry.origin()));
        lines.extend(group.iter().map(|Entry { id, boundary, .. }| {
            format!("  {id}  \"{}\" stops {}", boundary.words, boundary.summary())
        }));
    }
    lines.join("\n")
}

fn to_json(entries: &[Entry]) -> serde_json::Value {
    let describe = |entry: &Entry| {
        let (session, file) = match &entry.origin {
            Origin::Session(session) => (Some(&session.id), None),
            Origin::File(file) => (None, Some(file)),
        };
        let (words, stops) = (&entry.boundary.words, entry.boundary.summary());
        json!({
            "id": entry.id, "words": words, "stops": stops, "caution": entry.is_caution,
            "session": session, "file": file,
        })
    };
    entries.iter().map(describe).collect()
}

fn choose<'e>(entries: &'e [Entry], id: Option<&str>) -> Result<&'e Entry, Failure> {
    // With no id, a caution is meant only if there is nothing else.
    let only_cautions = entries.iter().all(|entry| entry.is_caution);
    let is_meant =
        |entry: &&Entry| id.map_or(only_cautions || !entry.is_caution, |id| entry.id == id);
    let meant: Vec<_> = entries.iter().filter(is_meant).collect();
    match meant.as_slice() {
        [only] => Ok(only),
        [] => Err(Failure::Usage("no such boundary; `darf boundaries` lists them".into())),
        several => Err(Failure::Usage(format!(
            "that could be any of these; give its id, and --session if need be:\n{}",
            listing(several)
        ))),
    }
}

fn lift(engine: &Engine, entry: &Entry) -> Result<(), Failure> {
    match &entry.origin {
        Origin::Session(session) => drop(engine.session(&session.id)?.lift(entry.boundary.id)?),
        Origin::File(file) => {
            // An agent that was started in a subfolder has that folder for its project.
            let folders = file.ancestors().skip(1);
            for project in folders.take_while(|folder| folder.starts_with(&entry.project)) {
                engine.dismiss(project, &entry.boundary.words)?;
            }
        }
    }
    Ok(say!("Lifted in {}: \"{}\"", entry.project.display(), entry.boundary.words)?)
}

fn keep(entry: &Entry) -> Result<(), Failure> {
    let rules = entry.boundary.deny_rules();
    if rules.is_empty() {
        let words = &entry.boundary.words;
        return Err(Failure::Usage(format!("no deny rule says the same as \"{words}\"")));
    }
    let file = place::local_settings(&entry.project);
    darf_hosts::claude_code::add_rules(&file, "deny", &rules)?;
    Ok(say!("{} now denies {}.", file.display(), rules.join(", "))?)
}
