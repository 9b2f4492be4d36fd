//! Doing a piece of work in a process of its own, since no process comes back from a user namespace.
//!
//! As in `posix_spawn`, the process borrows the caller's memory while the calling thread waits. So
//! nothing is copied, the result is simply there, and other threads may hold locks.

#![expect(unsafe_code, reason = "`clone` has no safe interface")]

use std::ffi::{c_int, c_void};
use std::io;

use rustix::process::{Pid, WaitOptions};

use super::signals;

/// Ample, since no guard page follows. Only what is touched costs anything.
const STACK_BYTES: usize = 4 << 20;

/// A process that has done its work. Dropping it waits until the kernel has cleared it away.
pub struct Deputy(Pid);

/// Runs `work` with descriptors, folders and namespaces of its own. What it returns must hold no
/// descriptor.
pub fn run<T>(work: impl FnOnce() -> T) -> io::Result<(T, Deputy)> {
    extern "C" fn start(task: *mut c_void) -> c_int {
        // SAFETY: this is the pointer from below, whose owner is waiting.
        let task = unsafe { &mut *task.cast::<&mut dyn FnMut()>() };
        task();
        0
    }
    let (mut work, mut result) = (Some(work), None);
    let mut task: &mut dyn FnMut() = &mut || result = work.take().map(|work| work());
    let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    // A Ctrl-Z would stop the deputy, and leave this thread waiting where nothing can stop it.
    let deputy = signals::without_any(|| {
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: with `CLONE_VFORK` this thread sleeps until the deputy has left the memory, so
        // the stack and the task outlive it, and it alone uses this thread's local storage.
        let number = unsafe { libc::clone(start, top.cast(), flags, (&raw mut task).cast()) };
        Pid::from_raw(number.max(0)).map(Deputy).ok_or_else(io::Error::last_os_error)
    })?;
    Ok((result.ok_or_else(|| io::Error::other("its process was killed"))?, deputy))
}

impl Drop for Deputy {
    fn drop(&mut self) {
        let _ = rustix::process::waitpid(Some(self.0), WaitOptions::empty());
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use rustix::process::{Signal, getpid, kill_process};

    use super::*;

    #[test]
    fn the_work_is_done_in_another_process() {
        let (worker, deputy) = run(getpid).unwrap();
        assert_eq!((worker == getpid(), worker), (false, deputy.0));
    }

    #[test]
    fn work_that_is_cut_short_is_an_error() {
        let error = run(|| kill_process(getpid(), Signal::KILL)).err().unwrap();
        assert_eq!(error.to_string(), "its process was killed");
    }
}
