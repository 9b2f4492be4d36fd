//! A machine that fails darf gets a well-formed answer that is no looser.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use darf_testkit::{Decide, Home, Hook, Player, Run};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, assert_holds, capped, home};

fn call(home: &Home, command: &str) -> Vec<u8> {
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
    Hook::auto(home, "s").payload("PreToolUse", call)
}

fn verdict(hook: &mut Command, payload: &[u8]) -> Value {
    let run = Run::of(hook, payload);
    assert_eq!(run.status, 0, "{run:?}");
    run.json()["hookSpecificOutput"]["permissionDecision"].take()
}

#[test]
fn a_full_disk_allows_nothing_and_loses_no_boundary() {
    let home = home();
    let mut hook = Hook::auto(&home, "s");
    hook.say("Don't push.");
    let mut full = capped(&home, &["-f 0"], &hook.command());
    let verdicts = ["ls", "git push"].map(|command| verdict(&mut full, &call(&home, command)));
    assert_eq!(verdicts, ["ask", "deny"]);

    let prompt = hook.payload("UserPromptSubmit", json!({ "prompt": "Don't commit." }));
    assert_holds(Run::of(&mut full, &prompt).json(), "Could not record");
    assert_eq!(["ls", "git push"].map(|command| hook.verdict(command)), ["allow", "deny"]);
}

#[test]
fn a_home_that_is_not_set_or_cannot_be_written_allows_nothing() {
    let home = home();
    let hook = || Hook::auto(&home, "s").command();
    assert_eq!(verdict(hook().env_remove("HOME"), &call(&home, "ls")), "deny");
    // Not even root can make a folder in `/proc`.
    for folder in ["", "relative", "/proc"] {
        assert_eq!(verdict(hook().env("HOME", folder), &call(&home, "ls")), "deny", "{folder}");
    }
}

#[test]
fn a_home_that_does_not_exist_is_one_without_settings() {
    let home = home();
    let mut hook = Hook::auto(&home, "s").command();
    hook.env("HOME", home.locate("~/gone"));
    let verdicts = ["ls", FORCE_PUSH].map(|command| verdict(&mut hook, &call(&home, command)));
    assert_eq!(verdicts, ["allow", "deny"]);
}

#[test]
fn a_git_that_hangs_or_fails_clears_nothing() {
    let home = home();
    assert_eq!(Decide::started(&home, "clean", "auto").verdict("git reset --hard"), "allow");
    let path = format!("{}:/usr/bin:/bin", home.locate("~/bin").display());
    for script in ["exec sleep 60", "exit 128", "kill -9 $$"] {
        home.write("~/bin/git", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(home.locate("~/bin/git"), PermissionsExt::from_mode(0o755))
            .unwrap();
        let mut hook = Hook::auto(&home, "s").command();
        let found = verdict(hook.env("PATH", &path), &call(&home, "git reset --hard"));
        assert!(found == "ask" || found == "deny", "{script}: {found}");
    }
}

#[test]
fn a_hook_that_cannot_answer_exits_with_the_status_that_blocks() {
    let home = home();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(Hook::auto(&home, "s").command().stdout(writer), &call(&home, FORCE_PUSH));
    assert_eq!((run.status, run.err.as_str()), (2, ""));
}

#[test]
fn a_hook_that_crashes_still_denies() {
    let home = home();
    for signal in [Signal::ABORT, Signal::SEGV, Signal::BUS] {
        let mut hook = Hook::auto(&home, "s").command();
        let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // No pipe holds this much, so the hook is reading when the signal comes.
        let mut input = hook.stdin.take().unwrap();
        input.write_all(&[b' '; 1 << 20]).unwrap();
        kill_process(Pid::from_child(&hook), signal).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(0));
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    }
}

#[test]
fn a_hook_whose_stack_overflows_still_denies() {
    let home = home();
    let nested = format!("{}ls{}", "echo $(".repeat(150), ")".repeat(150));
    let mut cramped = capped(&home, &["-s 128"], &Hook::auto(&home, "s").command());
    let answer = Run::of(&mut cramped, &call(&home, &nested)).json();
    assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_holds(answer, "ran out of memory or stack");
}

#[test]
fn a_kill_at_any_byte_of_a_record_loses_no_earlier_boundary() {
    const JOURNAL: &str = "~/.local/state/darf/sessions/s/journal.jsonl";
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Don't push.");
    let acknowledged = home.read(JOURNAL).len();
    session.say("Don't commit.");
    let journal = home.read(JOURNAL);
    for length in acknowledged..=journal.len() {
        home.write(JOURNAL, &journal.as_bytes()[..length]);
        assert_eq!(session.verdict("git push"), "deny", "{length}");
    }
}
