//! How much the engine takes in, and how long it waits.

use std::time::Duration;

/// The longest event, in bytes.
pub const EVENT_BYTES: usize = 32 << 20;

/// The largest file that is read, such as a settings file.
pub const FILE_BYTES: u64 = 64 << 20;

/// The longest that a decision without a model may take.
pub const DECISION: Duration = Duration::from_secs(5);

/// The longest that a hook waits in all. Hosts give up after 600 s, and then run the call.
pub const HOOK: Duration = Duration::from_secs(570);

/// The longest wait for git's answers about one call.
pub const GIT: Duration = Duration::from_secs(2);

/// The longest wait for a session's lock. It outlasts a holder that waits for git.
pub const LOCK: Duration = Duration::from_secs(4);

/// The stack of a thread that decides: as much as a main thread has, which the limit on nesting
/// counts on.
pub const STACK_BYTES: usize = 8 << 20;

/// Why a decision was given up, as a clause.
pub fn too_slow(limit: Duration) -> String {
    format!("it took longer than the limit of {} s", limit.as_secs())
}
