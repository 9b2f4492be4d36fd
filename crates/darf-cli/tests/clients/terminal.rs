//! A client's terminal interface, on a pseudo-terminal.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::agent::Agent;

pub struct Terminal(Child);

impl Terminal {
    pub fn start(agent: &Agent, arguments: &str) -> Self {
        let line = format!("stty rows 50 cols 160; exec '{}' {arguments}", agent.program());
        let mut command = agent.command("script");
        command.args(["--quiet", "--command", &line, "/dev/null"]).env("TERM", "xterm-256color");
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// Reads the screen's output until it has shown `text`.
    pub fn wait_for(&mut self, text: &str) {
        let (mut shown, mut chunk) = (String::new(), [0; 1 << 16]);
        while !shown.contains(text) {
            let count = self.0.stdout.as_mut().unwrap().read(&mut chunk).unwrap();
            assert_ne!(count, 0, "{text:?} was never shown: {shown}");
            shown += &String::from_utf8_lossy(&chunk[..count]);
        }
    }

    /// An interface may draw a prompt before it listens, so the key is pressed until it has worked.
    pub fn press_until(&mut self, key: &str, has_worked: impl Fn() -> bool) {
        let mut screen = self.0.stdout.take().unwrap();
        std::thread::spawn(move || std::io::copy(&mut screen, &mut std::io::sink()));
        while !has_worked() {
            self.0.stdin.as_mut().unwrap().write_all(key.as_bytes()).unwrap();
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // `timeout` hands this signal on, and not the one that `kill` sends.
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::TERM,
        );
        let _ = self.0.wait();
    }
}
