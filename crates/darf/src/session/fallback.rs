//! Pausing auto mode after repeated blocks.

use serde::{Deserialize, Serialize};

const IN_A_ROW: u32 = 3;
const IN_ALL: u32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fallback {
    run: u32,
    total: u32,
    paused: bool,
}

impl Fallback {
    pub fn is_paused(self) -> bool {
        self.paused
    }

    pub fn count_block(&mut self) {
        if self.paused {
            return;
        }
        self.run += 1;
        self.total += 1;
        self.paused = self.run >= IN_A_ROW || self.total >= IN_ALL;
        if self.total >= IN_ALL {
            self.total = 0;
        }
    }

    pub fn count_allow(&mut self) {
        self.run = 0;
    }

    /// The person approved a call.
    pub fn resume(&mut self) {
        self.run = 0;
        self.paused = false;
    }

    pub fn explanation() -> String {
        format!(
            "Auto mode is paused after {IN_A_ROW} blocks in a row or {IN_ALL} in the session; \
             approving a call resumes it."
        )
    }
}
