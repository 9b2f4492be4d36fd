//! A limit on the requests of each token.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Counts requests by the second. Only tokens that exist are counted, which bounds its size.
pub(crate) struct Throttle {
    pub limit: u32,
    window: Mutex<(Instant, HashMap<String, u32>)>,
}

impl Throttle {
    pub fn new(limit: u32) -> Self {
        Self { limit, window: Mutex::new((Instant::now(), HashMap::new())) }
    }

    pub fn admits(&self, name: &str) -> bool {
        let (begun, counts) = &mut *self.window.lock().unwrap_or_else(PoisonError::into_inner);
        if begun.elapsed() >= Duration::from_secs(1) {
            *begun = Instant::now();
            counts.clear();
        }
        let count = counts.entry(name.to_owned()).or_default();
        *count = count.saturating_add(1);
        *count <= self.limit
    }
}
