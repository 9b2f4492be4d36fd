//! Times `darf check`, `darf lint` and `darf decide`, on a small input and on larger ones.
//!
//! `cargo bench -p darf-cli --bench commands` prints medians in microseconds. `DARF` names another
//! binary to measure.

#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;

use darf_testkit::{Decide, Home, Player, Times, measured_binary, write_settings};

const SIZES: [usize; 3] = [1, 10, 100];
const RUNS: usize = 100;

/// Sets a home up for a size, and times the work in it.
type Measure = fn(&Home, usize) -> Times;

const ROWS: [(&str, Measure); 6] = [
    ("null process", |home, _| process(home.command("/usr/bin/true"))),
    ("check, 2 commands", |home, size| check(home, 1, size)),
    ("check, 60 rules", |home, size| check(home, size, 1)),
    ("lint, 60 rules", |home, size| {
        write_settings(home, size);
        process(home.darf_command(&["lint"]))
    }),
    ("decide, a call of 2 commands", |home, size| decide(home, 1, size)),
    ("decide, a call with 60 rules", |home, size| decide(home, size, 1)),
];

fn script(pipelines: usize) -> String {
    (0..pipelines).map(|number| format!("cargo test part{number} 2>&1 | tail -20\n")).collect()
}

fn process(mut command: Command) -> Times {
    let mut times = Times::default();
    (0..RUNS).for_each(|_| times.run(&mut command, Path::new("/dev/null")));
    times
}

fn check(home: &Home, rules: usize, pipelines: usize) -> Times {
    write_settings(home, rules);
    process(home.darf_command(&["check", "--mode", "auto", &script(pipelines)]))
}

/// The round trip to a process that is already running.
fn decide(home: &Home, rules: usize, pipelines: usize) -> Times {
    write_settings(home, rules);
    let (mut session, script) = (Decide::started(home, "measured", "auto"), script(pipelines));
    let mut times = Times::default();
    (0..RUNS).for_each(|_| assert_eq!(times.take(|| session.verdict(&script)), "allow"));
    times
}

fn main() {
    println!("{:<34}{}", "size", SIZES.map(|size| format!("{size:>10}")).concat());
    for (name, measure) in ROWS {
        let medians = SIZES.map(|size| {
            let home = Home::new(measured_binary(env!("CARGO_BIN_EXE_darf")));
            format!("{:>10.0}", measure(&home, size).percentile(50))
        });
        println!("{name:<34}{}", medians.concat());
    }
}
