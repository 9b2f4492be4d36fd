//! The commands for seeing and tuning a policy.

mod config;
mod lint;
mod log;
mod past;
mod replay;
mod report;
mod suggest;
mod test;

use std::path::PathBuf;

use clap::Subcommand;
use darf::Engine;

use crate::failure::{Failure, Outcome};

#[derive(Subcommand)]
pub enum Tuning {
    /// Find rules that do nothing or too much; exits 1 on findings
    Lint(lint::Lint),
    /// Show the policy in force, and where each part came from
    Config(config::Config),
    /// Show what darf decided
    Log(log::Log),
    /// Judge past sessions anew, and change nothing
    Replay(replay::Replay),
    /// Propose narrow allow rules that would have saved prompts
    Suggest(suggest::Suggest),
    /// Write an HTML page about the decisions
    Report(report::Report),
    /// Check example calls against a policy, without running them; exits 1 if one differs
    Test(test::Test),
}

pub fn run(engine: &Engine, command: Tuning) -> Outcome {
    match command {
        Tuning::Lint(lint) => lint.run(engine),
        Tuning::Config(config) => config.run(engine),
        Tuning::Log(log) => log.run(engine),
        Tuning::Replay(replay) => replay.run(engine),
        Tuning::Suggest(suggest) => suggest.run(engine),
        Tuning::Report(report) => report.run(engine),
        Tuning::Test(test) => test.run(engine),
    }
}

/// The project that the command was started in.
fn project(engine: &Engine) -> Result<PathBuf, Failure> {
    Ok(super::place::project(engine, &std::env::current_dir()?))
}

/// A count with its noun: "1 call", "2 calls".
fn counted(count: impl ToString, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
