//! The answer of a hook that runs out of time, memory or stack.
//!
//! Hosts take a slow or crashed hook for consent. A watchdog thread would cost a fifth of a whole
//! run and could not survive an abort, so a signal handler writes an answer that is ready.

#![expect(unsafe_code, reason = "a signal handler cannot be installed without it")]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The answers for a passed deadline and for an abort.
static ANSWERS: OnceLock<(String, String)> = OnceLock::new();
/// The answer for a deadline that was extended.
static LATER: OnceLock<String> = OnceLock::new();
static ANSWERED: AtomicBool = AtomicBool::new(false);

extern "C" fn answer(signal: libc::c_int) {
    let Some((late, aborted)) = ANSWERS.get() else { return };
    if ANSWERED.swap(true, Ordering::SeqCst) {
        return;
    }
    let text = if signal == libc::SIGALRM { LATER.get().unwrap_or(late) } else { aborted };
    // SAFETY: both functions may be called in a signal handler, and `text` is never freed.
    unsafe {
        libc::write(libc::STDOUT_FILENO, text.as_ptr().cast(), text.len());
        libc::_exit(0);
    }
}

/// From now on, the process ends with `late` after `limit`, and with `aborted` if it aborts, which
/// is how Rust meets a stack overflow or a failed allocation.
pub fn arm(limit: Duration, late: String, aborted: String) {
    let _ = ANSWERS.set((late, aborted));
    let handler = answer as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler only reads values that are set above, and then ends the process.
    unsafe {
        libc::signal(libc::SIGALRM, handler);
        libc::signal(libc::SIGABRT, handler);
        // A file past the size limit is then a failed write, not a death.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    set_alarm(limit);
}

/// Moves the deadline to `limit` from now, for a hook that waits for a model, a server or a person.
pub fn extend(limit: Duration, late: String) {
    let _ = LATER.set(late);
    set_alarm(limit);
}

fn set_alarm(limit: Duration) {
    // SAFETY: it only sets a timer, whose signal has a handler.
    unsafe { libc::alarm(limit.as_secs().try_into().unwrap_or(libc::c_uint::MAX)) };
}

/// The real answer is about to be written, and a second one would garble it.
pub fn disarm() {
    ANSWERED.store(true, Ordering::SeqCst);
}
