//! `darf boundaries`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use darf::{Boundary, Engine, Listing};
use serde_json::json;

use super::place;
use crate::arguments::{Boundaries, BoundaryAction};
use crate::failure::{Failure, Outcome};
use crate::terminal::say;

/// A boundary that the person can act on.
struct Entry {
    /// A session's boundaries are `1`, `2` and so on, and the project's are `p1`, `p2`.
    id: String,
    boundary: Boundary,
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
        None if arguments.json => print_json(&entries)?,
        None if entries.is_empty() => say!("No boundary holds.")?,
        None => say!("{}", listing(&entries.iter().collect::<Vec<_>>()))?,
        Some(BoundaryAction::Lift { id }) => lift(engine, choose(&entries, id.as_deref())?)?,
        Some(BoundaryAction::Keep { id }) => keep(choose(&entries, id.as_deref())?)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn entries(engine: &Engine, cwd: &Path, session: Option<&str>) -> Result<Vec<Entry>, Failure> {
    let mut entries = Vec::new();
    for session in place::sessions(engine, cwd, session)? {
        entries.extend(session.boundaries.iter().map(|boundary| Entry {
            id: boundary.id.to_string(),
            boundary: boundary.clone(),
            project: session.project.clone(),
            origin: Origin::Session(session.clone()),
        }));
    }
    let project = place::project(engine, cwd);
    for (number, (file, boundary)) in (1..).zip(engine.instructed(&project, cwd)?) {
        let (id, project) = (format!("p{number}"), project.clone());
        entries.push(Entry { id, boundary, project, origin: Origin::File(file) });
    }
    Ok(entries)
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

fn print_json(entries: &[Entry]) -> std::io::Result<()> {
    let describe = |entry: &Entry| {
        let (session, file) = match &entry.origin {
            Origin::Session(session) => (Some(&session.id), None),
            Origin::File(file) => (None, Some(file)),
        };
        let (words, stops) = (&entry.boundary.words, entry.boundary.summary());
        json!({ "id": entry.id, "words": words, "stops": stops, "session": session, "file": file })
    };
    writeln!(std::io::stdout(), "{}", entries.iter().map(describe).collect::<serde_json::Value>())
}

fn choose<'e>(entries: &'e [Entry], id: Option<&str>) -> Result<&'e Entry, Failure> {
    let meant: Vec<_> = entries.iter().filter(|entry| id.is_none_or(|id| entry.id == id)).collect();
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
        Origin::File(_) => engine.dismiss(&entry.project, &entry.boundary.words)?,
    }
    Ok(say!("Lifted: \"{}\"", entry.boundary.words)?)
}

fn keep(entry: &Entry) -> Result<(), Failure> {
    let rules = entry.boundary.deny_rules();
    if rules.is_empty() {
        let words = &entry.boundary.words;
        return Err(Failure::Usage(format!("no deny rule says the same as \"{words}\"")));
    }
    let file = entry.project.join(".claude/settings.local.json");
    darf_hosts::claude_code::add_rules(&file, "deny", &rules)?;
    Ok(say!("{} now denies {}.", file.display(), rules.join(", "))?)
}
