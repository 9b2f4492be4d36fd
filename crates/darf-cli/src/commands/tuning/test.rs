//! `darf test`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use darf::Engine;
use darf_tune::examples;
use serde_json::json;

use super::{counted, log};
use crate::failure::Outcome;
use crate::terminal::{one_line, print_json, say};

#[derive(Args)]
pub struct Test {
    /// A TOML file with lists of calls under `allow`, `ask` and `deny`
    file: PathBuf,
    /// Judge by this settings file alone [default: the file's `policy`, else the settings in force]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Test {
    pub fn run(self, engine: &Engine) -> Outcome {
        let project = super::project(engine)?;
        let outcomes = examples::check(engine, &project, &self.file, self.policy.as_deref())?;
        let failed: Vec<_> = outcomes.iter().filter(|outcome| !outcome.passed()).collect();
        let passed = outcomes.len() - failed.len();
        if self.json {
            print_json(&json!({ "passed": passed, "failed": failed }))?;
        } else {
            for examples::Outcome { line, call, expected, decision } in &failed {
                let (file, verdict) = (self.file.display(), decision.verdict);
                say!("{file}:{line}: expected {expected}, got {verdict}: {}", log::brief(call))?;
                say!("    {}", one_line(&decision.reason))?;
            }
            say!("{passed} of {} as expected.", counted(outcomes.len(), "example"))?;
        }
        Ok(ExitCode::from(u8::from(!failed.is_empty())))
    }
}
