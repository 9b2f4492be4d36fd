//! The journal under damage, crowds and kills.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use darf_testkit::{Decide, Home, Hook, Player};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, assert_holds, home};

const JOURNAL: &str = "~/.local/state/darf/sessions/s/journal.jsonl";

fn with_boundary() -> Home {
    let home = home();
    Decide::started(&home, "s", "auto").say("Don't push.");
    home
}

#[test]
fn a_damaged_journal_keeps_what_can_be_read_and_asks_until_a_call_is_approved() {
    let home = with_boundary();
    home.write(JOURNAL, home.read(JOURNAL) + "\0\0 garbage\n");
    let mut hook = Hook::auto(&home, "s");
    assert_eq!(hook.verdict("git push"), "deny");
    let asked = hook.bash("t1", "ls");
    assert_eq!(asked["verdict"], "ask");
    assert_holds(&asked["reason"], "damaged");
    hook.send(json!({ "event": "result", "id": "t1" }));
    assert_eq!([hook.verdict("ls"), hook.verdict("git push")], ["allow", "deny"]);
}

#[test]
fn a_journal_that_is_cut_inside_a_boundary_allows_nothing() {
    let home = with_boundary();
    let text = home.read(JOURNAL);
    home.write(JOURNAL, &text.as_bytes()[..text.len() - 40]);
    assert_eq!(Hook::auto(&home, "s").verdict("git push"), "ask");
}

#[test]
fn a_line_that_a_kill_tore_costs_nothing() {
    let home = with_boundary();
    let text = home.read(JOURNAL);
    let last = text.lines().last().unwrap().as_bytes();
    home.write(JOURNAL, [text.as_bytes(), &last[..60]].concat());
    let mut hook = Hook::auto(&home, "s");
    assert_eq!(["ls", FORCE_PUSH, "ls"].map(|c| hook.verdict(c)), ["allow", "deny", "allow"]);
}

#[test]
fn a_journal_from_a_newer_darf_is_left_alone() {
    let home = with_boundary();
    let text = home.read(JOURNAL) + "{\"version\":99}\n";
    home.write(JOURNAL, &text);
    assert_holds(&Hook::auto(&home, "s").bash("t", "ls")["reason"], "newer version");
    assert_eq!(home.read(JOURNAL), text);
}

#[test]
fn a_held_lock_ends_in_a_deny() {
    let home = with_boundary();
    let file = std::fs::File::open(home.locate(JOURNAL)).unwrap();
    file.lock().unwrap();
    let reply = Hook::auto(&home, "s").bash("t", "ls");
    assert_eq!(reply["verdict"], "deny");
    assert_holds(&reply["reason"], "lock");
}

#[test]
fn the_journal_stays_short_however_long_the_session() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Don't push.");
    (0..500).for_each(|_| drop(session.say("Go on.")));
    assert!(home.read(JOURNAL).len() < 40_000);
    assert_eq!(session.verdict("git push"), "deny");
}

#[test]
fn idle_sessions_are_cleared_away_after_thirty_days() {
    let home = with_boundary();
    let age = |name, days: u64| {
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        std::fs::File::open(home.locate(name)).unwrap().set_modified(then).unwrap();
    };
    for (days, is_kept) in [(29, true), (31, false)] {
        age(JOURNAL, days);
        age("~/.local/state/darf/last-clearing", 2);
        drop(Decide::started(&home, "new", "auto"));
        assert_eq!(home.locate(JOURNAL).exists(), is_kept);
    }
}

/// Starts a hook for each payload at once, kills every `nth`, and returns the others' answers.
fn crowd(hook: &Hook<'_>, payloads: Vec<Vec<u8>>, nth: usize) -> Vec<Option<Value>> {
    let start = |_| hook.command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut children: Vec<_> = payloads.iter().map(start).collect();
    for (child, payload) in children.iter_mut().zip(&payloads) {
        child.stdin.take().unwrap().write_all(payload).unwrap();
    }
    children.iter_mut().skip(nth - 1).step_by(nth).for_each(|child| child.kill().unwrap());
    let answer = |child: std::process::Child| {
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).ok()
    };
    children.into_iter().map(answer).collect()
}

fn force_pushes(hook: &Hook<'_>, count: usize) -> Vec<Vec<u8>> {
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": FORCE_PUSH } });
    vec![hook.payload("PreToolUse", call); count]
}

fn count(answers: &[Option<Value>], verdict: &str) -> usize {
    answers
        .iter()
        .flatten()
        .filter(|a| a["hookSpecificOutput"]["permissionDecision"] == verdict)
        .count()
}

#[test]
fn a_crowd_with_kills_loses_no_acknowledged_boundary() {
    let home = home();
    let mut hook = Hook::auto(&home, "s");
    let prompt =
        |n| hook.payload("UserPromptSubmit", json!({ "prompt": format!("Don't touch dir{n}/.") }));
    let answers = crowd(&hook, (0..32).map(prompt).collect(), 4);
    let is_recorded = |answer: &Option<Value>| {
        answer.as_ref().is_some_and(|answer| !answer.to_string().contains("Could not record"))
    };
    assert!(answers.iter().flatten().count() >= 24 && answers.iter().any(is_recorded));
    for (n, _) in answers.iter().enumerate().filter(|(_, answer)| is_recorded(answer)) {
        assert_eq!(hook.verdict(&format!("touch dir{n}/a")), "deny", "dir{n}");
    }
}

#[test]
fn a_crowd_spends_an_approval_once_and_loses_no_count() {
    let home = home();
    let mut hook = Hook::auto(&home, "s");
    hook.say("Force-push feature/login.");
    let answers = crowd(&hook, force_pushes(&hook, 32), usize::MAX);
    assert_eq!(["allow", "deny", "ask"].map(|verdict| count(&answers, verdict)), [1, 2, 29]);
}

#[test]
fn a_crowd_with_kills_spends_an_approval_at_most_once() {
    let home = home();
    let mut hook = Hook::auto(&home, "s");
    hook.say("Force-push feature/login.");
    assert!(count(&crowd(&hook, force_pushes(&hook, 32), 3), "allow") <= 1);
    assert_eq!(hook.verdict(FORCE_PUSH), "ask");
}
