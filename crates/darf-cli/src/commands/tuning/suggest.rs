//! `darf suggest`.

use std::process::ExitCode;

use clap::Args;
use darf::{Engine, Mode};
use darf_tune::replay::Trial;
use darf_tune::suggest::Needs;
use serde_json::json;

use super::counted;
use super::past::Past;
use crate::commands::place;
use crate::failure::Outcome;
use crate::terminal::{print_json, say};

#[derive(Args)]
pub struct Suggest {
    #[command(flatten)]
    past: Past,
    /// The mode whose prompts are to be saved [default: the one that each call was made in]
    #[arg(long)]
    mode: Option<Mode>,
    /// The most rules to propose
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,
    /// Add the rules to this project's .claude/settings.local.json
    #[arg(long)]
    write: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Suggest {
    pub fn run(self, engine: &Engine) -> Outcome {
        let trials = (Trial::new(self.mode, None)?, None);
        let proposal = self.past.play(engine, trials, || Needs::new(engine))?.0.propose(self.top);
        let rules: Vec<_> = proposal.rules.iter().map(|it| it.rule.clone()).collect();
        let file = place::local_settings(&super::project(engine)?);
        if self.write && !rules.is_empty() {
            darf_hosts::claude_code::add_rules(&file, "allow", &rules)?;
        }
        if self.json {
            print_json(&json!(proposal))?;
            return Ok(ExitCode::SUCCESS);
        }
        proposal.rules.iter().try_for_each(|it| say!("{:>6}  {}", it.prompts, it.rule))?;
        let prompts = counted(proposal.prompts, "prompt");
        match rules.len() {
            0 => say!("No narrow rule would have saved more than one of {prompts}.")?,
            count => say!(
                "{} would have saved {} of {prompts}.",
                counted(count, "rule"),
                proposal.saved
            )?,
        }
        if !proposal.withheld.is_empty() {
            say!(
                "Not proposed, since each would have covered a hazard too: {}.",
                proposal.withheld.join(", ")
            )?;
        }
        match (rules.is_empty(), self.write) {
            (true, _) => {}
            (false, true) => say!("Added to {}.", file.display())?,
            (false, false) => {
                say!("Nothing was written. --write adds them to {}.", file.display())?
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
