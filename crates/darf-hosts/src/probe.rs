//! Running an installed hook command as its host would.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// A command that no set-up lets run unasked. It is only judged.
pub(crate) const FORBIDDEN: &str = "darf trust";

/// What `command` prints for `payload`. It gets a state folder of its own, so it leaves no trace.
pub(crate) fn run(command: &str, project: &Path, payload: &str) -> io::Result<String> {
    let state = tempfile::tempdir()?;
    let mut input = tempfile::tempfile()?;
    input.write_all(payload.as_bytes())?;
    input.rewind()?;
    let mut output = tempfile::tempfile()?;
    let mut child = Command::new("/bin/sh")
        .args(["-c", command])
        .current_dir(project)
        .env("XDG_STATE_HOME", state.path())
        .stdin(input)
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
    let begun = Instant::now();
    while child.try_wait()?.is_none() {
        if begun.elapsed() > 2 * darf::limits::DECISION {
            child.kill()?;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    output.rewind()?;
    io::read_to_string(output)
}
