//! The server and the model reviewer with the real programs. `.ci/services` installs and runs them.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod chromium;
mod llama;
mod page;
mod postgres;
mod tls;

use std::process::Child;
use std::time::Duration;

use darf_testkit::Home;

fn home() -> Home {
    Home::new(env!("CARGO_BIN_EXE_darf"))
}

/// A process that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Waits for up to two minutes until `look` finds something.
#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(100));
    (0..1200).find_map(|_| look().or_else(|| (pause(), None).1)).unwrap()
}
