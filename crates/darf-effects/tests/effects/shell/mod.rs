//! Shell code: which commands it runs, with which words, and what its syntax does by itself.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod against_bash;
mod expansion;
mod flow;
mod limits;
mod programs;
mod streams;
mod syntax;
mod zsh;

use darf_effects::{Analysis, Call, MemoryFacts, Unknown, Via, analyse};

fn analysis(facts: &MemoryFacts, command: &str) -> Analysis {
    analyse(&Call::bash(command), &facts.scene, facts)
}

/// The arguments of each run of the made-up program `mark`, separated by commas. `?` stands for
/// commands that are not known, and `!` for a refusal of the call.
fn marks(facts: &MemoryFacts, command: &str) -> String {
    let analysis = analysis(facts, command);
    let runs = analysis.commands.iter().filter(|run| run.via != Via::Respelled);
    let runs = runs.filter(|run| run.program() == Some("mark")).map(|run| {
        let args: Vec<_> = run.words[1..].iter().map(ToString::to_string).collect();
        format!("<{}>", args.join(","))
    });
    let unknowns = analysis.unknowns().filter_map(|(_, unknown)| match unknown {
        Unknown::Commands(_) => Some("?".to_owned()),
        Unknown::Input(_) => Some("!".to_owned()),
        Unknown::Program(_) | Unknown::Code(_) => None,
    });
    let all: Vec<_> = runs.chain(unknowns).collect();
    all.join(" ").replace("/home/dev/app", "@").replace("/home/dev", "~")
}

#[track_caller]
fn check_marks(facts: &MemoryFacts, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(command, expected)| (command, expected, marks(facts, command)))
        .filter(|(_, expected, found)| found != *expected)
        .map(|(command, expected, found)| format!("{command}\n  want {expected}\n  have {found}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn project() -> MemoryFacts {
    MemoryFacts::default()
        .with_file("src/a.py", "")
        .with_file("src/b.py", "")
        .with_file("src/lib/c.py", "")
        .with_file("list.txt", "one\ntwo words\n")
        .with_file(".env", "TOKEN=abc\n")
}
