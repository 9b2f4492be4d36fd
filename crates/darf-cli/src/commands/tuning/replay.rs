//! `darf replay`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use darf::{Engine, Mode};
use darf_tune::replay::{Counts, Listed, Summary, Trial};
use serde_json::json;

use super::past::Past;
use super::{counted, log};
use crate::failure::Outcome;
use crate::terminal::{one_line, print_json, say};

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    past: Past,
    /// The mode to judge in
    #[arg(long, default_value = "auto")]
    mode: Mode,
    /// Judge by this settings file alone [default: the settings in force]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Also judge by this settings file alone, and show where the verdicts differ
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Also judge in this mode, and show where the verdicts differ
    #[arg(long, value_name = "MODE")]
    against_mode: Option<Mode>,
    /// List up to so many calls of each kind, the latest
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    show: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub fn run(self, engine: &Engine) -> Outcome {
        let trial = Trial::new(Some(self.mode), self.policy.as_deref())?;
        let (mode, policy) = (
            self.against_mode.unwrap_or(self.mode),
            self.against.as_ref().or(self.policy.as_ref()),
        );
        let compares = self.against.is_some() || self.against_mode.is_some();
        let rival =
            compares.then(|| Trial::new(Some(mode), policy.map(PathBuf::as_path))).transpose()?;
        let (summary, reading) =
            self.past.play(engine, (trial, rival), || Summary::new(self.show))?;
        if self.json {
            let mut answer = json!(summary);
            answer.as_object_mut().map(|fields| fields.insert("read".into(), json!(reading)));
            print_json(&answer)?;
            return Ok(ExitCode::SUCCESS);
        }
        if compares {
            list("Verdicts that differ", &summary.differences, summary.differing)?;
        } else {
            list("Would have asked", &summary.asked, summary.verdicts.ask)?;
            list("Would have been stopped", &summary.stopped, summary.verdicts.deny)?;
        }
        let (calls, files) = (counted(summary.calls, "call"), counted(reading.files, "file"));
        say!("{calls} in {files}, in {} mode: {}.", self.mode, verdicts(summary.verdicts))?;
        if let Some(counts) = summary.rival_verdicts {
            say!(
                "Against it: {}. They differ on {}.",
                verdicts(counts),
                counted(summary.differing, "call")
            )?;
        }
        conclude(&summary)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn verdicts(Counts { allow, ask, deny }: Counts) -> String {
    format!("{allow} allowed, {ask} asked, {deny} stopped")
}

fn list(title: &str, calls: &[Listed], total: u64) -> io::Result<()> {
    if calls.is_empty() {
        return Ok(());
    }
    let part = if calls.len() as u64 == total {
        String::new()
    } else {
        format!(" (the latest {} of {total})", calls.len())
    };
    say!("{title}{part}:")?;
    for Listed { record, rival, drift } in calls {
        log::print(record, false)?;
        if let Some(rival) = rival {
            say!("    against it, {}: {}", rival.verdict, one_line(&rival.reason))?;
        }
        if let Some(drift) = drift {
            say!("    judged on today's facts: {}", one_line(drift))?;
        }
    }
    say!("")
}

fn conclude(summary: &Summary) -> io::Result<()> {
    let Summary { prompts_saved: saved, prompts_added: added, .. } = summary;
    let estimated = match summary.prompts_estimated {
        0 => String::new(),
        count => format!(" ({count} estimated)"),
    };
    say!(
        "Of {} at the time{estimated}, {saved} saved; {added} added.",
        counted(summary.prompts_then, "prompt")
    )?;
    let mut causes: Vec<_> = summary.stopped_by.iter().collect();
    causes.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    if !causes.is_empty() {
        let causes: Vec<_> =
            causes.iter().map(|(cause, count)| format!("{cause} {count}")).collect();
        say!("Stopped by: {}.", causes.join(", "))?;
    }
    if summary.drifted > 0 {
        let verdicts = counted(summary.drifted, "verdict");
        say!(
            "Facts have changed since, or may have, for {verdicts}; --json and `darf report --replay` show which."
        )?;
    }
    Ok(())
}
