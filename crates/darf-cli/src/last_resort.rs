//! The answer of a hook that crashes, or runs out of time, memory or stack.
//!
//! Hosts take a slow or crashed hook for consent. A watchdog thread would cost a fifth of a whole
//! run and could not survive an abort, so a signal handler writes an answer that is ready.

#![expect(unsafe_code, reason = "a signal handler cannot be installed without it")]

use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The exit status at which hosts stop a call.
pub const BLOCKING_STATUS: u8 = 2;

/// The stack that the handler runs on, since the usual one may have overflowed.
const SPARE_STACK_BYTES: usize = 64 << 10;

/// The answers for a passed deadline and for a crash.
static ANSWERS: OnceLock<(String, String)> = OnceLock::new();
/// The answer for a deadline that was extended.
static LATER: OnceLock<String> = OnceLock::new();
static ANSWERED: AtomicBool = AtomicBool::new(false);

extern "C" fn answer(signal: libc::c_int) {
    let Some((late, crashed)) = ANSWERS.get() else { return };
    let text = match (ANSWERED.swap(true, Ordering::SeqCst), signal == libc::SIGALRM) {
        (false, true) => LATER.get().unwrap_or(late),
        (false, false) => crashed,
        (true, true) => return,
        // A fault that is returned from happens again, without end.
        (true, false) => "",
    };
    // SAFETY: both functions may be called in a signal handler, and `text` is never freed.
    unsafe {
        libc::write(libc::STDOUT_FILENO, text.as_ptr().cast(), text.len());
        libc::_exit(if text.is_empty() { BLOCKING_STATUS.into() } else { 0 });
    }
}

/// From now on, the process ends with `late` after `limit`, and with `crashed` if it aborts, as it
/// does after a failed allocation, or faults, as it does after a stack overflow.
pub fn arm(limit: Duration, late: String, crashed: String) {
    let _ = ANSWERS.set((late, crashed));
    let spare = Box::leak(Box::<[u8]>::new_uninit_slice(SPARE_STACK_BYTES));
    let stack =
        libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: spare.len() };
    // SAFETY: the spare stack is never freed, and zeroes are a valid `sigaction`. The handler only
    // reads values that are set above, and then ends the process.
    unsafe {
        libc::sigaltstack(&stack, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = answer as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        for signal in [libc::SIGALRM, libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, null_mut());
        }
        // A closed pipe, or a file past the size limit, is then a failed write, not a death.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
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
