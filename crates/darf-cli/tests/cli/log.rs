//! `darf log`, the observing hook, and what the printing commands have in common.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use darf_testkit::{Home, Hook, Player, Run};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, SETTINGS, assert_holds, home};

const LOG: &str = "~/.local/state/darf/audit.jsonl";

fn logged(home: &Home, args: &[&str]) -> Vec<String> {
    let out = home.darf(&[&["log", "--json"], args].concat()).out;
    let records = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records
        .map(|it| it["call"]["call"]["input"]["command"].as_str().unwrap_or("notice").into())
        .collect()
}

#[test]
fn filters_by_session_project_verdict_and_time() {
    let home = home();
    Hook::auto(&home, "one").verdict("ls");
    Hook::auto(&home, "two").say("Don't commit.");
    Hook::auto(&home, "two").verdict(FORCE_PUSH);
    home.write(LOG, format!("damaged\n{}", home.read(LOG)));
    let all = ["ls", "notice", FORCE_PUSH];
    for (args, expected) in [
        ("", &all[..]),
        ("--session tw", &all[1..]),
        ("--verdict ask,deny", &all[2..]),
        ("-n 2", &all[1..]),
        ("--project --since 1h", &all),
        ("--project /elsewhere", &[]),
        ("--until 2020-01-01", &[]),
    ] {
        assert_eq!(logged(&home, &args.split_whitespace().collect::<Vec<_>>()), expected, "{args}");
    }
    let run = home.darf(&["log"]);
    assert_holds(run.out, &format!("two      deny  {FORCE_PUSH}  [force-push]\n    Stopped: "));
    assert_holds(run.err, "skipped 1 damaged line");
}

#[test]
fn follows_the_log_across_its_rotation() {
    let home = home();
    Hook::auto(&home, "s").verdict("echo first");
    let mut follower =
        home.darf_command(&["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut seen = vec![lines.next()];
    std::fs::rename(home.locate(LOG), home.locate(&LOG.replace(".jsonl", ".1.jsonl"))).unwrap();
    Hook::auto(&home, "s").verdict("echo second");
    seen.push(lines.next());
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_holds(format!("{:?}", seen[0]), "echo first");
    assert_holds(format!("{:?}", seen[1]), "echo second");
    assert_eq!(logged(&home, &[]), ["echo first", "echo second"]);
}

#[test]
fn hostile_text_stays_text_and_colour_can_be_switched_off() {
    let home = home();
    Hook::auto(&home, "s")
        .verdict("acmectl '\u{1b}[2J\u{9b}\u{202e}\nforged' --password=hunter2hunter2");
    for args in
        [&["log"][..], &["log", "--json"], &["replay", "--log"], &["replay", "--log", "--json"]]
    {
        let out = home.darf(args).out;
        assert_holds(&out, "\\nforged");
        assert!(
            !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !out.contains("hunter2"),
            "{out}"
        );
    }
    let mut command = home.darf_command(&["log"]);
    assert_holds(Run::of(command.env("CLICOLOR_FORCE", "1"), b"").out, "\u{1b}[33mask");
    assert!(!Run::of(command.env("NO_COLOR", "1"), b"").out.contains('\u{1b}'));
}

#[test]
fn every_command_ends_quietly_on_a_closed_pipe() {
    let home = home();
    Hook::auto(&home, "s").verdict("ls");
    home.write("t.toml", "allow = ['ls']");
    for args in [
        "lint",
        "config",
        "log",
        "log -f",
        "replay --log",
        "suggest --log",
        "report -o -",
        "test t.toml",
        "completions zsh",
        "man",
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = home.darf_command(&args.split(' ').collect::<Vec<_>>());
        assert_eq!(Run::of(command.stdout(writer), b"").err, "", "{args}");
    }
}

#[test]
fn completions_and_man_pages_know_every_flag() {
    let home = home();
    assert_holds(home.darf(&["completions", "bash"]).out, "--against-mode");
    home.darf(&["man", "pages"]);
    assert_holds(home.read("pages/darf-install.1"), r"\-\-observe");
}

#[test]
fn an_observer_logs_its_verdicts_enforces_none_and_says_so() {
    let home = home();
    home.darf(&["install", "claude-code", "--mode", "auto", "--observe"]);
    assert_holds(home.read(SETTINGS), "--mode auto --observe");
    assert!(!home.read(SETTINGS).contains("exit 2"));
    assert_holds(home.darf(&["doctor", "claude-code"]).out, "only observes");

    let mut hook = Hook::auto(&home, "s");
    hook.flags.push("--observe");
    assert_holds(&hook.send(json!({ "event": "start" }))["notices"], "Observing only");
    assert_eq!(hook.fire("UserPromptSubmit", json!({ "prompt": "Don't commit." })), json!({}));
    assert_eq!(["cargo test", FORCE_PUSH].map(|command| hook.verdict(command)), ["none"; 2]);
    assert_eq!(Run::of(&mut hook.command(), b"not JSON").json(), json!({}));
    assert_holds(home.darf(&["log"]).out, &format!("deny  {FORCE_PUSH}  [force-push, observed]"));
}

#[test]
fn a_report_does_not_take_the_place_of_a_pipe() {
    let home = home();
    assert!(home.command("mkfifo").arg("out").status().unwrap().success());
    assert_holds(home.darf(&["report", "-o", "out"]).err, "it is not a regular file");
    assert!(!home.locate("out").is_file());
}
