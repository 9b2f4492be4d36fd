//! Making the command's signals and end look like darf's own.
//!
//! The signals are blocked in darf, and so in bubblewrap and process 1, which would otherwise die of
//! a Ctrl-C that the command wants to handle. Only the command has them unblocked.

#![expect(unsafe_code, reason = "signal masks have no safe interface")]

use std::io::Write;
use std::mem::MaybeUninit;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH, c_int};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

const PASSED: [c_int; 8] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH];

fn set_of(signals: &[c_int]) -> libc::sigset_t {
    let mut set = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` fills the whole set before anything reads it.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), *signal);
        }
        set.assume_init()
    }
}

fn mask(how: c_int, signals: &[c_int]) {
    // SAFETY: the set is valid, and the old mask is not asked for.
    unsafe { libc::pthread_sigmask(how, &set_of(signals), std::ptr::null_mut()) };
}

pub fn block() {
    mask(libc::SIG_BLOCK, &PASSED);
}

/// Does `work` with every signal blocked.
pub fn without_any<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (set_of(&[]), set_of(&[]));
    // SAFETY: both sets are valid.
    unsafe {
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
    }
    let outcome = work();
    // SAFETY: the set is valid, and the old mask is not asked for.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
    outcome
}

/// The end that a command would have met by a signal that has come before its start.
pub fn early_end() -> Option<ExitStatus> {
    let mut pending = set_of(&[]);
    // SAFETY: the set is valid.
    unsafe { libc::sigpending(&mut pending) };
    let is_fatal = |signal: &c_int| {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: the pointers are valid, no action is set, and zeroes are a valid `sigaction`.
        unsafe {
            libc::sigismember(&pending, *signal) == 1
                && libc::sigaction(*signal, std::ptr::null(), action.as_mut_ptr()) == 0
                && action.assume_init().sa_sigaction != libc::SIG_IGN
        }
    };
    PASSED.into_iter().filter(|signal| *signal != SIGWINCH).find(is_fatal).map(ExitStatus::from_raw)
}

pub fn unblock_for(command: &mut Command) {
    let unblock = || {
        mask(libc::SIG_UNBLOCK, &PASSED);
        Ok(())
    };
    // SAFETY: the closure calls only functions that are safe between `fork` and `exec`.
    unsafe { command.pre_exec(unblock) };
}

/// Writes the number of each signal that darf is sent to `control`, from now on.
pub fn pass_on(mut control: UnixStream) {
    std::thread::spawn(move || {
        loop {
            let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
            // SAFETY: both pointers are valid, and zeroes are a valid `siginfo_t`.
            let (signal, info) = unsafe {
                (libc::sigwaitinfo(&set_of(&PASSED), info.as_mut_ptr()), info.assume_init())
            };
            // The terminal signals the whole process group, so the command has that one already.
            // Only a hang-up goes to the session's leader alone.
            let is_shared = info.si_code == libc::SI_KERNEL && signal != SIGHUP;
            if let (Ok(number), false) = (u8::try_from(signal), is_shared) {
                let _ = control.write_all(&[number]);
            }
        }
    });
}

/// The exit code of `status`. If a signal caused it, that signal ends this process.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // A core dump of darf would be of no use.
    let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
    // SAFETY: neither call touches memory.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        mask(libc::SIG_UNBLOCK, &[signal]);
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
