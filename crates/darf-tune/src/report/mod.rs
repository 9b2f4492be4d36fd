//! One self-contained HTML page about many decisions.
//!
//! The decisions go into the page as JSON, and its script only ever sets text, so nothing that an
//! agent wrote is read as markup. The page may load nothing.

use std::collections::HashMap;

use darf::{AuditEntry, AuditRecord, Error, Mode, Step, Verdict};

use crate::replay::{Played, Tally};
use crate::{listed, log};

/// How much of a command or a reason is kept.
const TEXT_BYTES: usize = 1000;

const EDITING_TOOLS: &str = "Edit Write MultiEdit NotebookEdit";

/// The decisions for a page.
#[derive(Debug, Default)]
pub struct Report {
    calls: Vec<Row>,
    /// Time, session and text.
    notices: Vec<(u64, String, String)>,
    /// Some of the decisions were not enforced.
    observed: bool,
}

#[derive(Debug)]
struct Row {
    time: u64,
    verdict: Verdict,
    /// It ran unasked, and would otherwise have prompted.
    saved: bool,
    /// Session, project, tool, subject, cause, reason, and what has changed since.
    texts: [String; 7],
}

impl Report {
    /// The report on all that `reader` has.
    pub fn of_log(reader: &mut log::Reader) -> Result<Self, Error> {
        let mut report = Self::default();
        while let Some(record) = reader.read()? {
            let saved = saves_prompt(&record);
            report.add(record, saved, None);
        }
        Ok(report)
    }

    /// How many calls it is about.
    pub fn calls(&self) -> usize {
        self.calls.len()
    }

    fn add(&mut self, record: AuditRecord, saved: bool, drift: Option<String>) {
        let AuditRecord { time, session, project, entry, observed, .. } = record;
        self.observed |= observed;
        match entry {
            AuditEntry::Notice(text) => self.notices.push((time, session, clipped(text))),
            AuditEntry::Call { call, decision, .. } => {
                let (subject, cause) = (log::subject(&call), log::cause(&decision));
                let (project, drift) = (project.display().to_string(), drift.unwrap_or_default());
                let texts = [session, project, call.tool, subject, cause, decision.reason, drift];
                self.calls.push(Row {
                    time,
                    verdict: decision.verdict,
                    saved,
                    texts: texts.map(clipped),
                });
            }
        }
    }

    /// What the page shows, oldest first. A call is its time, its verdict, whether it saved a
    /// prompt, and then the indices in `texts` of its session, project, tool, subject, cause, reason
    /// and drift.
    pub fn data(&self) -> String {
        let (mut texts, mut indices) = (Vec::new(), HashMap::new());
        let mut rows: Vec<_> = self.calls.iter().collect();
        rows.sort_by_key(|row| row.time);
        let mut calls = Vec::with_capacity(rows.len());
        for row in rows {
            let row_texts = row.texts.each_ref().map(|text| {
                *indices.entry(text).or_insert_with(|| {
                    texts.push(text);
                    texts.len() - 1
                })
            });
            calls.push((row.time, row.verdict, row.saved, row_texts));
        }
        let mut notices: Vec<_> = self.notices.iter().collect();
        notices.sort_by_key(|(time, ..)| *time);

        #[derive(serde::Serialize)]
        struct Data<C, N, T> {
            observed: bool,
            calls: C,
            notices: N,
            texts: T,
        }
        let data = Data { observed: self.observed, calls, notices, texts };
        serde_json::to_string(&data).unwrap_or_default()
    }

    /// The page.
    pub fn html(&self) -> String {
        // Without `<`, nothing in the data can end its element or open a comment.
        let data = self.data().replace('<', "\\u003c");
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            data = data
        )
    }
}

/// Whether auto mode let a call run that default mode would have asked about. The log does not say
/// so of a shell command that only edits, so this counts too few.
fn saves_prompt(record: &AuditRecord) -> bool {
    let AuditEntry::Call { call, decision, .. } = &record.entry else { return false };
    let is_edit = decision.step == Step::Mode && listed(EDITING_TOOLS, &call.tool);
    record.mode == Mode::Auto
        && decision.verdict == Verdict::Allow
        && (is_edit || matches!(decision.step, Step::Review | Step::Approval))
}

fn clipped(mut text: String) -> String {
    if text.len() > TEXT_BYTES {
        text.truncate(text.floor_char_boundary(TEXT_BYTES));
        text.push('…');
        text.shrink_to_fit();
    }
    text
}

impl Tally for Report {
    fn call(&mut self, played: &Played<'_>) {
        let saved = played.decision.verdict == Verdict::Allow && played.was_prompted();
        let drift = played.drift().as_deref().map(darf::effects::secrets::mask);
        self.add(played.record(played.decision), saved, drift);
    }

    fn notice(&mut self, record: AuditRecord) {
        self.add(record, false, None);
    }

    fn merge(&mut self, other: Self) {
        self.calls.extend(other.calls);
        self.notices.extend(other.notices);
        self.observed |= other.observed;
    }
}
