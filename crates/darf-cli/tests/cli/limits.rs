//! Each limit, just under and just over, with memory and processor time capped.

use darf_testkit::{Home, Run};
use serde_json::{Value, json};

use crate::{assert_holds, capped, home, home_with};

/// The reply to one call in auto mode. Its time limit is so long that a busy machine changes nothing.
fn reply(home: &Home, call: &str) -> Value {
    reply_within("3600", home, call)
}

fn reply_within(seconds: &str, home: &Home, call: &str) -> Value {
    let start = json!({ "session": "s", "event": "start", "cwd": home.project, "mode": "auto" });
    let decide = home.darf_command(&["decide", "--time-limit", seconds]);
    let mut command = capped(home, &["-v 400000", "-t 30"], &decide);
    let run = Run::of(&mut command, format!("{start}\n{call}\n").as_bytes());
    assert_eq!(run.status, 0, "{}", run.err);
    serde_json::from_str(run.out.lines().last().unwrap()).unwrap()
}

fn call(tool: &str, input: Value) -> String {
    json!({ "session": "s", "event": "call", "tool": tool, "input": input }).to_string()
}

fn bash(command: &str) -> String {
    call("Bash", json!({ "command": command }))
}

/// Asserts that what `judge` makes of size `limit` is allowed, and that one more names the limit.
#[track_caller]
fn assert_limit(limit: usize, name: &str, judge: impl Fn(usize) -> Value) {
    let (under, over) = (judge(limit), judge(limit + 1));
    assert_eq!(under["verdict"], "allow", "{under}");
    assert_ne!(over["verdict"], "allow");
    assert_holds(&over["reason"], name);
}

#[test]
fn a_command_of_one_megabyte() {
    let home = home();
    let echo = |bytes: usize| reply(&home, &bash(&format!("echo {}", "a".repeat(bytes - 5))));
    assert_limit(1 << 20, "1048576 bytes", echo);
}

#[test]
fn an_event_of_32_megabytes() {
    let home = home();
    let read = call("Read", json!({ "file_path": "README.md", "note": "§" }));
    let padded = |bytes| read.replace('§', &"a".repeat(bytes + '§'.len_utf8() - read.len()));
    assert_limit(32 << 20, "32 MB", |bytes| reply(&home, &padded(bytes)));
}

#[test]
fn nesting_200_deep() {
    let home = home();
    for (open, close) in [("( ", " )"), ("echo $(", ")"), ("nice ", "")] {
        let nested = |depth| format!("{}true{}", open.repeat(depth), close.repeat(depth));
        assert_limit(200, "200 deep", |depth| reply(&home, &bash(&nested(depth))));
    }
}

#[test]
fn twenty_thousand_commands() {
    let home = home();
    assert_limit(20_000, "20000 commands", |count| reply(&home, &bash(&"true;".repeat(count))));
}

#[test]
fn ten_thousand_rules() {
    let rule = |n| if n % 2 == 0 { format!("Bash(cat {n} *)") } else { format!("Read(*.{n})") };
    assert_limit(10_000, "10000 rules", |count| {
        let home = home_with(json!({ "deny": (0..count).map(rule).collect::<Vec<_>>() }));
        reply(&home, &bash("cat README.md"))
    });
}

#[test]
fn a_decision_past_its_time_is_a_deny_that_names_the_limit() {
    let late = reply_within("0", &home(), &bash("pwd"));
    assert_eq!(late["verdict"], "deny");
    assert_holds(&late["reason"], "darf could not decide: it took longer than the limit of 0 s.");
}
