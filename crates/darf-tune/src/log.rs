//! Reading the audit log.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use darf::{AuditEntry, AuditRecord, Call, Error, Verdict, limits};

use crate::Time;

/// The input fields that say best what a call is about.
const SUBJECT_FIELDS: &str = "command file_path notebook_path url query pattern skill description";

/// Which records are wanted. Each part that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The start of the session's id.
    pub session: Option<String>,
    /// The project, or a folder above it.
    pub project: Option<PathBuf>,
    /// Any of these verdicts. Notices have none.
    pub verdicts: Vec<Verdict>,
    /// The earliest time.
    pub since: Option<Time>,
    /// The time from which records are left out.
    pub until: Option<Time>,
}

impl Filter {
    pub(crate) fn admits_session(&self, id: &str, project: &Path) -> bool {
        self.session.as_ref().is_none_or(|start| id.starts_with(start))
            && self.project.as_ref().is_none_or(|folder| project.starts_with(folder))
    }

    pub(crate) fn admits_time(&self, time: Time) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    fn admits(&self, record: &AuditRecord) -> bool {
        let has_verdict = matches!(&record.entry,
            AuditEntry::Call { decision, .. } if self.verdicts.contains(&decision.verdict));
        self.admits_session(&record.session, &record.project)
            && self.admits_time(Time(record.time))
            && (self.verdicts.is_empty() || has_verdict)
    }
}

/// What a call is about: its command, path or address, or else all of its input.
pub fn subject(call: &Call) -> String {
    let field = SUBJECT_FIELDS.split(' ').find_map(|name| call.field(name));
    field
        .filter(|_| !call.tool.starts_with("mcp__"))
        .map_or_else(|| call.input.to_string(), str::to_owned)
}

/// The log, oldest record first. It can be read on as it grows, and across its rotation.
pub struct Reader {
    filter: Filter,
    /// The older file, until it has been opened.
    older: Option<PathBuf>,
    current: PathBuf,
    open: Option<(BufReader<File>, u64)>,
    /// A line whose end has not been written yet.
    line: Vec<u8>,
    skipped: u64,
}

impl Reader {
    /// Reads the log in `state_folder`. A missing log is an empty one.
    pub fn new(state_folder: &Path, filter: Filter) -> Self {
        let [older, current] = darf::audit_files(state_folder);
        Self { filter, older: Some(older), current, open: None, line: Vec::new(), skipped: 0 }
    }

    /// How many lines so far made no sense.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The next record, or `None` if there is none yet.
    pub fn read(&mut self) -> Result<Option<AuditRecord>, Error> {
        loop {
            if !self.fill_line()? && !self.advance()? {
                return Ok(None);
            }
            if self.line.is_empty() {
                continue;
            }
            let record = serde_json::from_slice(&self.line);
            self.line.clear();
            match record {
                Ok(record) if self.filter.admits(&record) => return Ok(Some(record)),
                Ok(_) => {}
                Err(_) => self.skipped += 1,
            }
        }
    }

    /// Reads on, and returns whether the line is whole, or too long to wait for.
    fn fill_line(&mut self) -> Result<bool, Error> {
        let Some((input, _)) = &mut self.open else { return Ok(false) };
        let mut input = input.take(limits::EVENT_BYTES as u64);
        input.read_until(b'\n', &mut self.line).map_err(Error::at(&self.current))?;
        Ok(self.line.ends_with(b"\n") || self.line.len() >= limits::EVENT_BYTES)
    }

    /// Goes on to a newer file, and returns whether there is one.
    fn advance(&mut self) -> Result<bool, Error> {
        for path in self.older.take().iter().chain([&self.current]) {
            let Some((file, _)) = darf::open_regular(path)? else { continue };
            let inode = file.metadata().map_err(Error::at(path))?.ino();
            if self.open.as_ref().is_none_or(|(_, open)| *open != inode) {
                self.open = Some((BufReader::new(file), inode));
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What decided, in a word: the hazard, or else the step.
pub fn cause(decision: &darf::Decision) -> String {
    decision.hazard.clone().unwrap_or_else(|| decision.step.to_string())
}
