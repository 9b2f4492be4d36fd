//! Counters of this process, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The upper bounds of the histogram, in seconds.
const BOUNDS: [f64; 8] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1.0];

#[derive(Default)]
pub(crate) struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    responses: BTreeMap<u16, u64>,
    events: BTreeMap<String, u64>,
    within: [u64; BOUNDS.len()],
    seconds: f64,
}

impl Metrics {
    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count_response(&self, status: u16) {
        *self.counts().responses.entry(status).or_default() += 1;
    }

    pub fn count_event(&self, outcome: String, took: Duration) {
        let (mut counts, seconds) = (self.counts(), took.as_secs_f64());
        *counts.events.entry(outcome).or_default() += 1;
        counts.seconds += seconds;
        for (count, bound) in counts.within.iter_mut().zip(BOUNDS) {
            *count += u64::from(seconds <= bound);
        }
    }
}

fn heading(f: &mut fmt::Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(f, "# HELP {name} {help}\n# TYPE {name} {kind}")
}

impl Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.counts();
        heading(f, "darf_responses_total", "counter", "HTTP responses, by status.")?;
        for (status, count) in &counts.responses {
            writeln!(f, "darf_responses_total{{status=\"{status}\"}} {count}")?;
        }
        heading(f, "darf_events_total", "counter", "Events stored, by verdict or else by name.")?;
        for (outcome, count) in &counts.events {
            writeln!(f, "darf_events_total{{outcome=\"{outcome}\"}} {count}")?;
        }
        heading(f, "darf_event_seconds", "histogram", "The time to decide and store an event.")?;
        for (count, bound) in counts.within.iter().zip(BOUNDS) {
            writeln!(f, "darf_event_seconds_bucket{{le=\"{bound}\"}} {count}")?;
        }
        let all: u64 = counts.events.values().sum();
        writeln!(f, "darf_event_seconds_bucket{{le=\"+Inf\"}} {all}")?;
        writeln!(f, "darf_event_seconds_sum {}\ndarf_event_seconds_count {all}", counts.seconds)
    }
}
