//! `darf config`.

use std::process::ExitCode;

use clap::Args;
use darf::Engine;
use serde_json::json;

use crate::failure::Outcome;
use crate::terminal::{one_line, print_json, say};

#[derive(Args)]
pub struct Config {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Config {
    pub fn run(self, engine: &Engine) -> Outcome {
        let overview = darf_tune::config::overview(engine, &super::project(engine)?)?;
        if self.json {
            print_json(&json!(overview))?;
            return Ok(ExitCode::SUCCESS);
        }
        say!("Starting mode: {}", overview.mode)?;
        for folder in &overview.working_directories {
            say!("Working directory: {}", one_line(&folder.to_string_lossy()))?;
        }
        for source in &overview.sources {
            say!("\n{}: {}", source.scope, one_line(&source.file.to_string_lossy()))?;
            for setting in &source.settings {
                let caveat =
                    setting.caveat.map(|caveat| format!("  [{caveat}]")).unwrap_or_default();
                let (key, value) = (one_line(&setting.key), one_line(&setting.value));
                say!("{:>5}  {key:<5}  {value}{caveat}", setting.line)?;
            }
        }
        if overview.sources.is_empty() {
            say!("There are no settings files.")?;
        }
        overview.problems.iter().try_for_each(|problem| say!("warning: {problem}"))?;
        Ok(ExitCode::SUCCESS)
    }
}
