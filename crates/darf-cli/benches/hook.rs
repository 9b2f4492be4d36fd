//! Times whole hook processes side by side, taking turns so that noise hits all alike.
//!
//! `cargo bench -p darf-cli --bench hook -- [--commands FILE] [NAME=COMMAND]...` compares darf with
//! a null process and with each peer given. FILE holds JSON lines with a `command` each; by default
//! the shell calls of `tests/cases/hazards.jsonl` are used. They are judged, never run.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use darf_testkit::{Case, Decide, Home, Hook, Player, Step};
use serde_json::{Value, json};

const CALLS: usize = 1000;
const LONG_SESSION: usize = 10_000;

struct Contender {
    name: String,
    command: Command,
    session: &'static str,
    micros: Vec<f64>,
}

fn commands(file: Option<String>) -> Vec<String> {
    let text = |value: &Value| Some(value["command"].as_str()?.to_owned());
    if let Some(file) = file {
        let lines = std::fs::read_to_string(file).unwrap();
        return lines
            .lines()
            .filter_map(|line| text(&serde_json::from_str(line).unwrap()))
            .collect();
    }
    let cases =
        Case::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/hazards.jsonl"));
    let steps = cases.into_iter().flat_map(|case| case.steps);
    steps
        .filter_map(|step| if let Step::Call { input, .. } = step { text(&input) } else { None })
        .collect()
}

/// Sixty allow rules and the deny rules that people commonly add.
fn settings() -> Value {
    let programs = "npm pnpm yarn cargo go make just uv poetry bundle".split(' ');
    let tasks = |program| {
        ["build", "test", "lint", "fmt", "check", "doc"].map(|t| format!("Bash({program} {t}:*)"))
    };
    let deny = [
        "Read(.env)",
        "Read(~/.ssh/**)",
        "Edit(secrets/**)",
        "Bash(sudo *)",
        "Bash(git push --force *)",
    ];
    json!({ "permissions": { "allow": programs.flat_map(tasks).collect::<Vec<_>>(), "deny": deny } })
}

/// Fills a session with calls that each leave something to remember.
fn age(home: &Home, session: &str, events: usize) {
    let mut decide = Decide::started(home, session, "auto");
    for number in 0..events / 2 {
        let id = format!("old{number}");
        decide.bash(&id, &format!("touch file{number}"));
        decide.send(json!({ "event": "result", "id": id }));
    }
}

fn main() {
    let home = Home::new(env!("CARGO_BIN_EXE_darf"));
    home.write("~/.claude/settings.json", settings().to_string());
    age(&home, "short", 10);
    age(&home, "long", LONG_SESSION);

    let contender = |name: &str, command, session| Contender {
        name: name.into(),
        command,
        session,
        micros: Vec::new(),
    };
    let darf = || Hook::auto(&home, "").command();
    let mut contenders = vec![
        contender("null", home.command("/usr/bin/true"), "short"),
        contender("darf", darf(), "short"),
        contender("darf, after 10,000 events", darf(), "long"),
    ];
    let mut file = None;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        if argument == "--commands" {
            file = arguments.next();
        } else if let Some((name, line)) = argument.split_once('=') {
            let mut words = line.split(' ');
            let mut command = home.command(words.next().unwrap());
            command.args(words);
            contenders.push(contender(name, command, "short"));
        }
    }

    let (commands, mut random) = (commands(file), fastrand::Rng::with_seed(1));
    for number in 0..CALLS {
        let input = json!({ "command": random.choice(&commands) });
        let call = json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": format!("t{number}") });
        let mut order: Vec<_> = contenders.iter_mut().collect();
        random.shuffle(&mut order);
        for contender in order {
            home.write(
                "~/event.json",
                Hook::auto(&home, contender.session).payload("PreToolUse", call.clone()),
            );
            let event = File::open(home.locate("~/event.json")).unwrap();
            contender.command.stdin(event).stdout(Stdio::null()).stderr(Stdio::null());
            let begun = Instant::now();
            contender.command.status().unwrap();
            contender.micros.push(begun.elapsed().as_secs_f64() * 1e6);
        }
    }

    contenders.iter_mut().for_each(|contender| contender.micros.sort_by(f64::total_cmp));
    let null = contenders[0].micros[CALLS / 2];
    println!("{:<28}{:>12}{:>8}{:>12}", "", "median µs", "nulls", "p99 µs");
    for Contender { name, micros, .. } in &contenders {
        let (median, p99) = (micros[CALLS / 2], micros[CALLS * 99 / 100]);
        println!("{name:<28}{median:>12.0}{:>8.2}{p99:>12.0}", median / null);
    }
}
