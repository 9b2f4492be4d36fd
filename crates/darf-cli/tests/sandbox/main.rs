//! Real programs inside `darf run`, in throwaway homes. `.ci/sandbox` runs these.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod builds;
mod files;
mod git;
mod hook;
mod network;
mod process;
mod setup;

use std::process::Command;

use darf_testkit::{Home, Run};
use serde_json::{Value, json};

const SETTINGS: &str = "~/.claude/settings.json";
const SECRET: &str = "hunter2";

/// A home with these user settings.
fn home_with(settings: Value) -> Home {
    let home = Home::new(env!("CARGO_BIN_EXE_darf"));
    home.write("~/.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    home.write(SETTINGS, settings.to_string());
    home
}

fn home() -> Home {
    home_with(json!({}))
}

fn denying(rules: &[&str]) -> Home {
    home_with(json!({ "permissions": { "deny": rules } }))
}

/// `darf run`, for a shell script.
fn confined(home: &Home, script: &str) -> Command {
    let mut command = home.darf_command(&["run"]);
    command.args(["--", "sh", "-c", script]);
    command
}

fn run(home: &Home, script: &str) -> Run {
    Run::of(&mut confined(home, script), b"")
}

/// What a script prints, which must succeed.
#[track_caller]
fn output(home: &Home, script: &str) -> String {
    let run = run(home, script);
    assert_eq!(run.status, 0, "{script}: {run:?}");
    run.out
}

/// Each script must start in the sandbox, fail, and show no secret.
#[track_caller]
fn assert_all_fail(home: &Home, scripts: &[&str]) {
    for script in scripts {
        let run = run(home, &format!("echo started; {script}"));
        let is_stopped = run.status != 0 && run.out.starts_with("started");
        assert!(is_stopped && !run.out.contains(SECRET), "{script}: {run:?}");
    }
}
