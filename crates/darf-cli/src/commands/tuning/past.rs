//! Choosing past work, and replaying it with a sign of progress.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use darf::Engine;
use darf_tune::Time;
use darf_tune::log::Filter;
use darf_tune::replay::{self, Reading, Recording, Replay, Tally, Trial};

use super::counted;
use crate::failure::Failure;
use crate::terminal::inert;

#[derive(Args)]
pub struct Period {
    /// Only sessions whose id starts like this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// From this age (12h, 7d) or time in UTC (2026-03-01, 2026-03-01T14:30)
    #[arg(long, value_name = "WHEN")]
    since: Option<Time>,
    /// Up to this age or time
    #[arg(long, value_name = "WHEN")]
    until: Option<Time>,
}

impl Period {
    pub fn filter(&self) -> Filter {
        Filter {
            session: self.session.clone(),
            since: self.since,
            until: self.until,
            ..Filter::default()
        }
    }
}

#[derive(Args)]
pub struct Past {
    /// Transcripts, or folders of them [default: this project's, from Claude Code]
    #[arg(conflicts_with_all = ["log", "all_projects"])]
    pub paths: Vec<PathBuf>,
    /// Read darf's own log
    #[arg(long)]
    pub log: bool,
    /// Of every project, not only this one
    #[arg(long)]
    all_projects: bool,
    #[command(flatten)]
    period: Period,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "COUNT")]
    threads: Option<usize>,
}

impl Past {
    /// What is wanted of the log, or of the transcripts that were found.
    pub fn filter(&self, engine: &Engine, reads_log: bool) -> Result<Filter, Failure> {
        let project =
            (reads_log && !self.all_projects).then(|| super::project(engine)).transpose()?;
        Ok(Filter { project, ..self.period.filter() })
    }

    fn recordings(&self, engine: &Engine) -> Result<Vec<Recording>, Failure> {
        let options = engine.options();
        if self.log {
            let log = replay::own_log(options)
                .ok_or(Failure::Usage("darf has logged nothing yet".into()));
            return Ok(vec![log?]);
        }
        let project = (!self.all_projects).then(|| super::project(engine)).transpose()?;
        let usual = [replay::project_transcripts(options, project.as_deref())];
        let paths = if self.paths.is_empty() { usual.as_slice() } else { &self.paths };
        let is_absent = self.paths.is_empty() && !usual.iter().any(|folder| folder.exists());
        let recordings = if is_absent { Vec::new() } else { replay::recordings(paths)? };
        match paths.first().filter(|_| recordings.is_empty()) {
            Some(path) => Err(Failure::Usage(format!(
                "there are no transcripts in {}; name some, or try --all-projects or --log",
                path.display()
            ))),
            None => Ok(recordings),
        }
    }

    /// Replays it. What could not be read is told on standard error.
    pub fn play<T: Tally>(
        &self,
        engine: &Engine,
        (trial, rival): (Trial, Option<Trial>),
        new: impl Fn() -> T + Sync,
    ) -> Result<(T, Reading), Failure> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let (recordings, filter) = (self.recordings(engine)?, self.filter(engine, self.log)?);
        let replay = Replay {
            recordings,
            filter,
            trial,
            rival,
            threads: self.threads.unwrap_or_else(cores),
        };
        let mut shown = 0;
        let played = replay.run(engine, new, |done, total| {
            if io::stderr().is_terminal() {
                let line = format!("Replaying: {} of {} MB", done >> 20, total >> 20);
                shown = line.len();
                let _ = write!(io::stderr(), "{line}\r");
            }
        });
        if shown > 0 {
            write!(io::stderr(), "{:shown$}\r", "")?;
        }
        let (tally, reading) = played?;
        if let ([only], 0) = (reading.failures.as_slice(), reading.lines) {
            return Err(Failure::Usage(only.clone()));
        }
        for failure in &reading.failures {
            writeln!(io::stderr(), "darf: {}", inert(failure))?;
        }
        if reading.skipped_lines > 0 {
            let (skipped, all) = (reading.skipped_lines, counted(reading.lines, "line"));
            writeln!(
                io::stderr(),
                "darf: skipped {skipped} of {all} as cut off, unknown or too long"
            )?;
        }
        Ok((tally, reading))
    }
}
