//! Counts the instructions of a hook process with valgrind. Unlike a time, a count does not depend
//! on what else the machine is doing. The counts in `instructions.txt` are those of a debug build;
//! `UPDATE_COUNTS=1` rewrites them.

#![allow(clippy::unwrap_used)]

use darf_testkit::{Home, Run, WORKLOADS, Workload};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/instructions.txt");

/// How many percent of its recorded count a count may be, since compilers and processors differ.
const TOLERANCE: u64 = 125;

/// The instructions in thousands, and callgrind's profile.
fn profile(workload: &Workload, size: usize) -> (u64, String) {
    let home = Home::new(env!("CARGO_BIN_EXE_darf"));
    let (hook, payload) = workload.prepare(&home, size);
    let (darf, mut counted) = (hook.command(), home.command("env"));
    // Under valgrind, the hook might pass its deadline.
    counted.args([
        "--block-signal=ALRM",
        "valgrind",
        "--tool=callgrind",
        "--callgrind-out-file=../profile",
    ]);
    let run = Run::of(counted.arg(darf.get_program()).args(darf.get_args()), &payload);
    assert!(
        !run.out.contains(r#""deny""#) && !run.out.contains(r#""ask""#),
        "{}: {}",
        workload.name,
        run.out
    );
    let (_, total) = run.err.split_once("Collected : ").unwrap();
    (total.lines().next().unwrap().parse::<u64>().unwrap() / 1000, home.read("../profile"))
}

/// Either costs far more time than its instructions show.
#[test]
fn an_ordinary_call_reads_neither_the_processors_features_nor_its_own_memory_map() {
    let (_, functions) = profile(&WORKLOADS[0], 1);
    let runs = ["darf_policy", "std_detect", "pthread_getattr_np"].map(|it| functions.contains(it));
    assert_eq!(runs, [true, false, false]);
}

#[test]
fn no_event_costs_more_than_recorded_or_grows_faster_than_its_input() {
    let counts = WORKLOADS.each_ref().map(|it| (it.name, profile(it, 1).0, profile(it, 10).0));
    if std::env::var_os("UPDATE_COUNTS").is_some() {
        let rows = counts.map(|(name, small, large)| format!("{small:>8}{large:>10}  {name}\n"));
        let head = "# Thousands of instructions, and the same for ten times the input.\n";
        std::fs::write(RECORDED, head.to_owned() + &rows.concat()).unwrap();
    }
    let recorded = std::fs::read_to_string(RECORDED).unwrap();
    for (name, small, large) in counts {
        let row = recorded.lines().find(|row| row.ends_with(&format!("  {name}"))).unwrap();
        for (count, before) in [small, large].into_iter().zip(row.split_whitespace()) {
            let limit = before.parse::<u64>().unwrap() * TOLERANCE / 100;
            assert!(
                count <= limit,
                "{name}: {count} thousand instructions, and {before} are recorded"
            );
        }
        assert!(large <= 10 * small, "{name}: {small} thousand instructions grow to {large}");
    }
}
