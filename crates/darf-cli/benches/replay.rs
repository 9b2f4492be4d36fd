//! Times `darf replay` on one thread, and takes its peak memory, on transcripts of 100 MB and 1 GB.
//!
//! `cargo bench -p darf-cli --bench replay -- [FILE]` fills them with the commands in FILE, JSON
//! lines with a `command` each, or else with a few ordinary ones. Every other call is a read or an
//! edit. They are judged, never run. `DARF` names another binary to measure. It needs GNU time.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::io::Write;

use darf_testkit::{Home, Run, Transcript, file_argument, measured_binary, sample_commands};
use serde_json::json;

const ORDINARY: [&str; 6] = [
    "git status --short",
    "cargo test 2>&1 | tail -20",
    "grep -rn login src | head",
    "ls -la src",
    "git add -A && git commit -m 'Fix the form'",
    "sed -n 1,80p src/main.rs",
];

const OUTPUT_BYTES: usize = 1000;

fn commands(home: &Home) -> Vec<String> {
    match file_argument() {
        Some(file) => sample_commands(home, Some(&file)),
        None => ORDINARY.map(str::to_owned).into(),
    }
}

/// A stretch of one session that has each command once.
fn stretch(home: &Home) -> String {
    let mut past = Transcript::new(&home.project, "bench");
    (past.source, past.output) = (Some("config"), "x".repeat(OUTPUT_BYTES));
    for (index, command) in commands(home).iter().enumerate() {
        let path = home.locate(&format!("src/part{}.rs", index % 200));
        match index % 3 {
            0 => past.call("Edit", json!({ "file_path": path, "old_string": "let a = 1;", "new_string": "let a = 2;" })),
            _ => past.call("Read", json!({ "file_path": path })),
        };
        past.run(&[command]);
    }
    past.text
}

fn main() {
    let home = Home::new(measured_binary(env!("CARGO_BIN_EXE_darf")));
    let (stretch, path) = (stretch(&home), home.locate("~/past.jsonl"));
    let mut file = std::fs::File::create(&path).unwrap();
    for megabytes in [100, 1000] {
        while file.metadata().unwrap().len() < megabytes * 1_000_000 {
            file.write_all(stretch.as_bytes()).unwrap();
        }
        let darf =
            home.darf_command(&["replay", "--json", "--threads", "1", path.to_str().unwrap()]);
        let mut timed = home.command("/usr/bin/time");
        let run = Run::of(
            timed.args(["-f", "%U %S %M"]).arg(darf.get_program()).args(darf.get_args()),
            b"",
        );
        let used: Vec<f64> = run.err.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let calls = run.json()["calls"].as_f64().unwrap();
        let (rate, memory) = (calls / (used[0] + used[1]), used[2] / 1024.0);
        println!(
            "{megabytes:>5} MB {calls:>8} calls {rate:>7.0} calls per CPU second {memory:>6.1} MB at most"
        );
    }
}
