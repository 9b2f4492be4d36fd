//! `darf mode`.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use darf::{Engine, Listing, Mode};
use serde_json::json;

use super::place;
use crate::failure::{Failure, Outcome};
use crate::terminal::{print_json, say};

/// Not every host reports a session's end, so one that is this much older than the latest is left out.
const ABANDONED: Duration = Duration::from_secs(30 * 60);

#[derive(Args)]
pub struct Arguments {
    /// default, acceptEdits, plan, auto, dontAsk or bypassPermissions; leaving plan approves the plan
    mode: Option<Mode>,
    /// The session, by the start of its id [default: the one in use here]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print JSON
    #[arg(long, conflicts_with = "mode")]
    json: bool,
}

pub fn run(engine: &Engine, arguments: &Arguments) -> Outcome {
    let (cwd, id) = (std::env::current_dir()?, arguments.session.as_deref());
    let mut sessions = place::sessions(engine, &cwd, id)?;
    match arguments.mode {
        None if arguments.json => {
            let entry =
                |it: &Listing| json!({ "session": it.id, "project": it.project, "mode": it.mode });
            print_json(&sessions.iter().map(entry).collect::<serde_json::Value>())?;
        }
        None if sessions.is_empty() => say!("There is no session.")?,
        None => say!("{}", listing(&sessions))?,
        Some(mode) => {
            sessions.retain(|session| id.is_some() || cwd.starts_with(&session.project));
            let latest = sessions.first().map(|session| session.active);
            sessions.retain(|session| id.is_some() || Some(session.active + ABANDONED) >= latest);
            switch(engine, &sessions, mode)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn listing(sessions: &[Listing]) -> String {
    let line = |session: &Listing| format!("{}: {}", session.mode, place::describe(session));
    sessions.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn switch(engine: &Engine, sessions: &[Listing], mode: Mode) -> Result<(), Failure> {
    let [session] = sessions else {
        return Err(Failure::Usage(match listing(sessions) {
            none if none.is_empty() => "there is no session in this project".into(),
            several => {
                format!("several sessions could be meant; pick one with --session\n{several}")
            }
        }));
    };
    let reply = engine.session(&session.id)?.choose(mode)?;
    if session.mode == Mode::Plan && mode != Mode::Plan {
        say!("The plan is approved.")?;
    }
    say!("Session {} is in {mode} mode.", session.id)?;
    Ok(reply.notices.iter().try_for_each(|notice| say!("{notice}"))?)
}
