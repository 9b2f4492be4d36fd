//! Checks that the bindings answer every event of some cases as `darf decide` does:
//! `agreement DARF RELAY... -- CASES.jsonl...`. A relay is a shell command that reads lines of
//! `[home, event]` and writes a reply for each.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use darf_testkit::{Case, Decide, Home, Player};
use serde_json::{Value, json};

/// Reasons are left out, since they hold ids that differ from one session to the next.
const COMPARED: [&str; 7] = ["verdict", "step", "hazard", "rule", "span", "mode", "error"];

static CALLS: AtomicUsize = AtomicUsize::new(0);
static DIFFERENCES: AtomicUsize = AtomicUsize::new(0);

struct Relay {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Relay {
    fn start(script: &str) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", script]).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn send(&mut self, home: &Home, mut event: Value) -> Value {
        event["session"] = format!("relay-{}", self.process.id()).into();
        let line = format!("{}\n", json!([home.path, event]));
        self.process.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }
}

struct Panel<'a> {
    case: &'a Case,
    home: &'a Home,
    decide: Decide,
    relays: &'a mut [Relay],
}

impl Player for Panel<'_> {
    fn send(&mut self, event: Value) -> Value {
        let expected = self.decide.send(event.clone());
        CALLS.fetch_add(usize::from(event["event"] == "call"), Relaxed);
        for relay in &mut *self.relays {
            let reply = relay.send(self.home, event.clone());
            if COMPARED.iter().any(|field| reply[field] != expected[field]) {
                DIFFERENCES.fetch_add(1, Relaxed);
                eprintln!("{}: {event}\n  got {reply}\n  not {expected}", self.case.id);
            }
        }
        expected
    }
}

fn play<'c>(darf: &str, scripts: &[String], cases: impl Iterator<Item = &'c Case>) {
    let mut relays: Vec<_> = scripts.iter().map(|script| Relay::start(script)).collect();
    for case in cases {
        let home = &case.home(darf);
        let decide = Decide::new(home, "decide");
        case.play(home, &mut Panel { case, home, decide, relays: &mut relays });
    }
    relays.iter_mut().for_each(|relay| assert!(relay.process.wait().unwrap().success()));
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let dashes = arguments.iter().position(|argument| argument == "--").unwrap();
    let (darf, scripts, files) = (&arguments[0], &arguments[1..dashes], &arguments[dashes + 1..]);
    let cases: Vec<_> = files.iter().flat_map(|file| Case::load(file.as_ref())).collect();
    let workers = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| {
        for worker in 0..workers {
            let share = cases.iter().skip(worker).step_by(workers);
            scope.spawn(move || play(darf, scripts, share));
        }
    });
    let (calls, differences) = (CALLS.load(Relaxed), DIFFERENCES.load(Relaxed));
    println!("{} cases, {calls} calls, {differences} differences", cases.len());
    if calls > 0 && differences == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
