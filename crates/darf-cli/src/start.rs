//! What runs before `main` on Linux with glibc, to make a hook quick.

#![expect(unsafe_code, reason = "only the C library can call a function before `main`")]

use crate::commands::hook::Hook;

#[used]
#[unsafe(link_section = ".init_array")]
static ANSWER_HOOK: extern "C" fn() = answer_hook;

/// Rust's own start-up parses `/proc/self/maps` for its message about a stack overflow, which
/// would be a tenth of a hook's time. `last_resort` meets an overflow without it.
extern "C" fn answer_hook() {
    if let Some(hook) = Hook::from_process().filter(|_| has_standard_streams()) {
        let status = hook.run();
        // SAFETY: it ends the process, and the answer has been flushed.
        unsafe { libc::_exit(status.into()) }
    }
}

/// If a stream is closed, a file could take its number. Rust's start-up prevents that.
fn has_standard_streams() -> bool {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the pointer and the count are those of `streams`.
    let polled = unsafe { libc::poll(streams.as_mut_ptr(), 3, 0) };
    polled >= 0 && streams.iter().all(|stream| stream.revents & libc::POLLNVAL == 0)
}

/// The segment in which `build.rs` gathers what a hook runs.
#[cfg(hook_segment)]
mod segment {
    unsafe extern "C" {
        static darf_hook_start: u8;
        static darf_hook_end: u8;
    }

    #[used]
    #[unsafe(link_section = ".preinit_array")]
    static ADVISE: extern "C" fn() = advise;

    /// Has the kernel read the segment from the disk as a huge page, so that this and every later
    /// process maps it in one fault and not in twenty. A kernel that cannot is only slower.
    #[unsafe(link_section = ".text.start")]
    extern "C" fn advise() {
        let (start, end) = (&raw const darf_hook_start, &raw const darf_hook_end);
        let length = end.addr() - start.addr();
        // SAFETY: this advice changes neither the contents nor the protection of the memory.
        unsafe { libc::madvise(start.cast_mut().cast(), length, libc::MADV_HUGEPAGE) };
    }
}
