//! `darf report`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use darf::{Engine, Mode};
use darf_tune::log::Reader;
use darf_tune::replay::Trial;
use darf_tune::report;

use super::past::Past;
use super::{counted, log};
use crate::failure::Outcome;
use crate::terminal::{print_json, say};

#[derive(Args)]
pub struct Report {
    /// Report on a replay, not on what darf logged; naming transcripts does the same
    #[arg(long)]
    replay: bool,
    #[command(flatten)]
    past: Past,
    /// The mode to replay in [default: auto]
    #[arg(long)]
    mode: Option<Mode>,
    /// Replay by this settings file alone [default: the settings in force]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Where to write the page; - for standard output
    #[arg(long, short, value_name = "FILE", default_value = "darf-report.html")]
    output: PathBuf,
    /// Print the page's data as JSON, and write no page
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

impl Report {
    pub fn run(self, engine: &Engine) -> Outcome {
        let replays = self.replay
            || !self.past.paths.is_empty()
            || self.mode.is_some()
            || self.policy.is_some();
        let report = if replays {
            let trial = Trial::new(self.mode.or(Some(Mode::Auto)), self.policy.as_deref())?;
            self.past.play(engine, (trial, None), report::Report::default)?.0
        } else {
            let mut reader =
                Reader::new(&engine.options().state_folder, self.past.filter(engine, true)?);
            let report = report::Report::of_log(&mut reader)?;
            log::note_skipped(&reader)?;
            report
        };
        if self.json {
            print_json(&report.data())?;
        } else if self.output.as_os_str() == "-" {
            io::stdout().write_all(report.html().as_bytes())?;
        } else {
            darf::replace_file(&std::path::absolute(&self.output)?, report.html().as_bytes())?;
            say!("Wrote {}, on {}.", self.output.display(), counted(report.calls(), "call"))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
