//! darf's own log. It holds calls but not messages, so no boundary or approval is replayed.

use darf::{AuditEntry, AuditRecord, Mode, Request, Verdict};

use super::{Entry, Fate, PastCall, Translator};
use crate::Time;

pub(super) struct Log;

impl Translator for Log {
    fn translate(&mut self, line: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
        let record: AuditRecord = serde_json::from_slice(line).ok()?;
        let AuditEntry::Call { call, shortened, cwd, decision, .. } = record.entry else {
            return Some(());
        };
        // An observer logs the mode that it judged in, while the host went on prompting.
        let mode =
            if record.observed && record.mode == Mode::Auto { Mode::Default } else { record.mode };
        let request = Request { cwd: Some(cwd), ..call.into() };
        let fate = Fate {
            ran: record.observed || decision.verdict != Verdict::Deny,
            prompted: (!record.observed).then_some(decision.verdict == Verdict::Ask),
        };
        entries.extend([
            Entry::Session { id: record.session, project: record.project },
            Entry::Mode(mode),
            Entry::Settled(PastCall { request, time: Time(record.time), shortened }, fate),
        ]);
        Some(())
    }
}
