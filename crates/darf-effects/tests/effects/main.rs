//! What calls do, on a made-up machine.

mod code;
mod containers;
mod databases;
mod files;
mod git;
mod network;
mod programs;
mod recipes;
mod shell;
mod tools;

use darf_effects::{Call, Kind, MemoryFacts, analyse};

/// A call's effects as `darf check` words them, with short paths and without what is printed.
fn effects(facts: &MemoryFacts, call: &Call) -> String {
    let analysis = analyse(call, &facts.scene, facts);
    let shown = analysis.effects.iter().filter(|effect| !matches!(effect.kind, Kind::Print(_)));
    let summaries: Vec<_> = shown.map(|effect| effect.kind.to_string()).collect();
    summaries
        .join("; ")
        .replace("/home/dev/app/", "")
        .replace("/home/dev/app", ".")
        .replace("/home/dev", "~")
}

/// Asserts the effects of each command, and reports every one that differs.
#[track_caller]
fn check(facts: &MemoryFacts, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(command, expected)| (command, expected, effects(facts, &Call::bash(command))))
        .filter(|(_, expected, found)| found != *expected)
        .map(|(command, expected, found)| format!("{command}\n  want {expected}\n  have {found}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn an_unknown_program_is_an_unknown_effect() {
    check(&MemoryFacts::default(), &[("acmectl wipe", "unknown")]);
}
