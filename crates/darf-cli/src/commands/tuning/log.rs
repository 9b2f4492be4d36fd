//! `darf log`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::styling::{AnsiColor, Style};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use darf::{AuditEntry, AuditRecord, Call, Decision, Engine, Verdict};
use darf_tune::Time;
use darf_tune::log::{Filter, Reader, cause, subject};
use serde_json::json;

use super::past::Period;
use crate::failure::Outcome;
use crate::terminal::{one_line, print_json};

const POLL: Duration = Duration::from_millis(200);

/// How many earlier records come before those that are followed.
const BEFORE_FOLLOWING: usize = 10;

/// How much of a call a line shows.
const SUBJECT_CHARACTERS: usize = 160;

#[derive(Args)]
pub struct Log {
    #[command(flatten)]
    period: Period,
    /// Only the projects in this folder [default with no folder: this project]
    #[arg(long, value_name = "FOLDER")]
    project: Option<Option<PathBuf>>,
    /// Only these verdicts
    #[arg(long, value_delimiter = ',', value_parser = verdict())]
    verdict: Vec<Verdict>,
    /// Only the last so many
    #[arg(long, short = 'n', value_name = "COUNT")]
    last: Option<usize>,
    /// Go on printing decisions as they are made
    #[arg(long, short)]
    follow: bool,
    /// Print JSON, one record a line
    #[arg(long)]
    json: bool,
}

fn verdict() -> impl TypedValueParser<Value = Verdict> {
    PossibleValuesParser::new(["allow", "ask", "deny"])
        .try_map(|name| serde_json::from_value(name.into()))
}

impl Log {
    pub fn run(self, engine: &Engine) -> Outcome {
        let project = match &self.project {
            Some(Some(folder)) => Some(darf::effects::normalise(&std::path::absolute(folder)?)),
            Some(None) => Some(super::project(engine)?),
            None => None,
        };
        let filter = Filter { project, verdicts: self.verdict.clone(), ..self.period.filter() };
        let mut reader = Reader::new(&engine.options().state_folder, filter);
        if let Some(count) = self.last.or(self.follow.then_some(BEFORE_FOLLOWING)) {
            let mut last = VecDeque::new();
            while let Some(record) = reader.read()? {
                last.push_back(record);
                last.drain(..last.len().saturating_sub(count));
            }
            last.iter().try_for_each(|record| self.print(record))?;
        }
        loop {
            match reader.read()? {
                Some(record) => self.print(&record)?,
                None if self.follow => std::thread::sleep(POLL),
                None => break,
            }
        }
        note_skipped(&reader)?;
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, record: &AuditRecord) -> io::Result<()> {
        if self.json { print_json(&json!(record)) } else { print(record, record.observed) }
    }
}

pub fn note_skipped(reader: &Reader) -> io::Result<()> {
    match reader.skipped() {
        0 => Ok(()),
        count => writeln!(
            io::stderr(),
            "darf: skipped {} of the log",
            super::counted(count, "damaged line")
        ),
    }
}

/// Prints a record on one line, and the reason for an ask or a deny on another.
pub fn print(record: &AuditRecord, observed: bool) -> io::Result<()> {
    let dim = Style::new().dimmed();
    let session = one_line(&record.session.chars().take(8).collect::<String>());
    let start = format!("{dim}{} {session:<8}{dim:#}", Time(record.time));
    let mut out = anstream::stdout().lock();
    match &record.entry {
        AuditEntry::Notice(text) => writeln!(out, "{start} note  {}", one_line(text)),
        AuditEntry::Call { call, decision, .. } => {
            let mark = if observed { ", observed" } else { "" };
            let (verdict, cause) = (coloured(decision.verdict), one_line(&cause(decision)));
            writeln!(out, "{start} {verdict} {}  {dim}[{cause}{mark}]{dim:#}", brief(call))?;
            match **decision {
                Decision { verdict: Verdict::Allow, .. } => Ok(()),
                Decision { ref reason, .. } => writeln!(out, "    {}", one_line(reason)),
            }
        }
    }
}

fn coloured(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Allow => AnsiColor::Green,
        Verdict::Ask => AnsiColor::Yellow,
        Verdict::Deny => AnsiColor::Red,
    }
    .on_default();
    format!("{style}{:<5}{style:#}", verdict.to_string())
}

/// A call in one short line.
pub fn brief(call: &Call) -> String {
    let whole = if call.tool == "Bash" {
        subject(call)
    } else {
        format!("{} {}", call.tool, subject(call))
    };
    let start: String = whole.chars().take(SUBJECT_CHARACTERS).collect();
    one_line(&start) + if start.len() < whole.len() { "…" } else { "" }
}
