//! `darf replay` and `darf suggest`.

use darf_testkit::{Home, Hook, Player, Transcript};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, assert_holds, home, home_with};

fn transcript(home: &Home) -> Transcript {
    Transcript::new(&home.project, "s1")
}

/// Puts a transcript where Claude Code keeps this project's.
fn keep(home: &Home, name: &str, text: impl AsRef<[u8]>) {
    let folder = home.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.write(&format!("~/.claude/projects/{folder}/{name}.jsonl"), text);
}

fn replay(home: &Home, args: &[&str]) -> Value {
    home.darf(&[&["replay", "--json"], args].concat()).json()
}

fn commands(calls: &Value) -> Vec<&str> {
    let calls = calls.as_array().unwrap().iter();
    calls.map(|it| it["call"]["call"]["input"]["command"].as_str().unwrap()).collect()
}

#[test]
fn counts_saved_prompts_and_stopped_calls_over_all_files_and_changes_nothing() {
    let home = home();
    let mut recorded = transcript(&home);
    recorded.source = Some("user_temporary");
    keep(&home, "a", &recorded.run(&["cargo test", "acmectl sync", FORCE_PUSH]).text);
    let mut older = transcript(&home);
    older.time = "2099-02-01T00:00:00Z".into();
    older.run(&["ls", "cargo build"]).say("Don't commit.").run(&["git commit -m x"]);
    keep(&home, "b/subagents/c", &older.text);

    let summary = replay(&home, &[]);
    assert_eq!(summary["verdicts"], json!({ "allow": 3, "ask": 1, "deny": 2 }));
    let prompts = ["prompts_then", "prompts_estimated", "prompts_saved"].map(|key| &summary[key]);
    assert_eq!(prompts, [5, 2, 2]);
    assert_eq!(summary["stopped_by"], json!({ "boundary": 1, "force-push": 1 }));
    assert_eq!(commands(&summary["stopped"]), [FORCE_PUSH, "git commit -m x"]);
    assert_eq!(summary, replay(&home, &["--threads", "1"]));
    assert_eq!(replay(&home, &["--since", "2099-01-15"])["calls"], 3);
    assert_eq!(commands(&replay(&home, &["--show", "1"])["stopped"]), ["git commit -m x"]);
    assert_holds(
        home.darf(&["replay"]).out,
        "Of 5 prompts at the time (2 estimated), 2 saved; 0 added.",
    );
    assert!(!home.locate("~/.local/state/darf").exists());
}

#[test]
fn a_session_learns_only_from_calls_that_ran() {
    let home = home();
    for (source, asked) in [("user_temporary", 1), ("user_reject", 2)] {
        let mut past = transcript(&home);
        past.source = Some(source);
        keep(&home, "a", &past.run(&["acmectl sync"; 2]).text);
        assert_eq!(replay(&home, &[])["verdicts"]["ask"], asked, "{source}");
    }
}

#[test]
fn compares_two_policies_or_two_modes() {
    let home = home_with(json!({ "deny": ["Bash(cargo build *)"] }));
    home.write("draft.json", r#"{"permissions": {"deny": ["Bash(cargo test *)"]}}"#);
    keep(&home, "a", &transcript(&home).run(&["cargo build", "ls", "cargo test"]).text);
    let summary = replay(&home, &["--against", "draft.json"]);
    assert_eq!(commands(&summary["differences"]), ["cargo build", "cargo test"]);
    assert_eq!(summary["differences"][1]["rival"]["verdict"], "deny");
    assert_eq!(
        commands(&replay(&home, &["--against-mode", "default"])["differences"]),
        ["cargo test"]
    );
    home.write("draft.json", "{");
    assert_eq!(home.darf(&["replay", "--policy", "draft.json"]).status, 2);
}

#[test]
fn says_which_verdicts_rest_on_facts_that_have_changed() {
    let home = home();
    home.write("ship.sh", FORCE_PUSH);
    let mut past = transcript(&home);
    past.time = "2020-01-01T00:00:00Z".into();
    keep(&home, "a", &past.run(&["sh ship.sh", "rm notes.txt", "ls"]).text);
    let summary = replay(&home, &[]);
    assert_eq!(summary["drifted"], 2);
    assert_holds(&summary["stopped"][0]["drift"], "ship.sh has changed since");
    assert_holds(&summary["allowed_on_drift"][0]["drift"], "notes.txt is gone");
}

#[test]
fn the_recorded_branch_takes_the_place_of_todays() {
    let home = home();
    let text = transcript(&home).run(&["git push origin HEAD"]).text.clone();
    keep(&home, "a", text.replace("feature/login", "production"));
    assert_eq!(replay(&home, &[])["stopped_by"], json!({ "deploy": 1 }));
}

#[test]
fn reads_on_past_cut_off_unknown_and_huge_lines_and_counts_them() {
    let home = home();
    let mut past = transcript(&home);
    past.run(&["ls"]).text +=
        "{\"type\":\"assist\n{\"type\":\"new-kind\"}\n\n[1]\n{\"type\":\"cost-state\"}\n";
    past.run(&["pwd"]).text += &format!("{}\n", "x".repeat(33 << 20));
    let huge = past.run(&["date"]).text.replacen("done", &"x".repeat(30 << 20), 1);
    keep(&home, "a", [huge.as_bytes(), b"\xff\xfe\n{\"type\":\"us"].concat());
    let run = home.darf(&["replay", "--json"]);
    assert_eq!(
        (&run.json()["calls"], &run.json()["read"]["skipped_lines"]),
        (&json!(3), &json!(6))
    );
    assert_holds(run.err, "skipped 6 of 13 lines");
}

#[test]
fn says_what_is_missing() {
    let home = home();
    for (args, cause) in [
        (&[][..], "no transcripts"),
        (&["--log"], "logged nothing"),
        (&["none"], "cannot use none"),
        (&["/dev/null"], "not a regular file"),
    ] {
        let run = home.darf(&[&["replay"], args].concat());
        assert_eq!(run.status, 2);
        assert_holds(run.err, cause);
    }
}

#[test]
fn replays_its_own_log() {
    let home = home();
    for (session, command) in [("s1", "cargo test"), ("s2", "ls"), ("s1", FORCE_PUSH)] {
        let mut hook = Hook::auto(&home, session);
        hook.flags.clear();
        hook.verdict(command);
    }
    let summary = replay(&home, &["--log"]);
    assert_eq!(summary["verdicts"], json!({ "allow": 2, "ask": 0, "deny": 1 }));
    assert_eq!([&summary["prompts_then"], &summary["prompts_saved"]], [2, 1]);
}

#[test]
fn suggests_narrow_rules_with_their_counts_and_writes_them_only_when_asked() {
    let home = home();
    let mut past = transcript(&home);
    past.run(&["cargo test a", "timeout 9 cargo test b", "cargo fmt && cargo test", "cargo fmt"]);
    past.run(&[
        "python3 - <<E\nimport a\nE",
        "python3 - <<E\nimport b\nE",
        "rm -r a",
        "rm -r b",
        "cargo doc",
    ]);
    for page in ["a", "b"] {
        past.call("WebFetch", json!({ "url": format!("https://docs.rs/{page}") }));
    }
    keep(&home, "a", &past.text);
    let expected = "     3  Bash(cargo test *)\n     2  Bash(cargo fmt *)\n     2  WebFetch(domain:docs.rs)\n\
                    3 rules would have saved 6 of 11 prompts.\nNothing was written.";
    assert_holds(home.darf(&["suggest"]).out, expected);
    assert!(!home.locate(".claude").exists());

    home.darf(&["suggest", "--write"]);
    assert_eq!(replay(&home, &["--mode", "default"])["verdicts"]["ask"], 5);
    assert_eq!(home.darf(&["lint"]).status, 0);
}

#[test]
fn never_suggests_a_rule_that_would_have_covered_a_hazard_even_an_approved_one() {
    let home = home();
    let mut past = transcript(&home);
    past.run(&["git commit -m a", "git commit -m b", "cargo test", "cargo test x"]);
    past.say("Commit with --no-verify.").run(&["cargo test && git commit --no-verify -m c"]);
    keep(&home, "a", &past.text);
    let proposal = home.darf(&["suggest", "--json"]).json();
    assert_eq!(proposal["rules"], json!([{ "rule": "Bash(cargo test *)", "prompts": 2 }]));
    assert_eq!(proposal["withheld"], json!(["Bash(git commit *)"]));
}

#[test]
fn a_call_that_switches_the_branch_keeps_its_recorded_prompt() {
    let home = home();
    let mut past = transcript(&home);
    past.source = Some("user_temporary");
    let (call, result) = past.run(&["git checkout -b fix"]).text.split_once('\n').unwrap();
    keep(&home, "a", format!("{call}\n{}", result.replace("feature/login", "fix")));
    let summary = replay(&home, &[]);
    assert_eq!([&summary["prompts_then"], &summary["prompts_estimated"]], [1, 0]);
}

#[test]
fn words_after_an_editors_context_are_the_persons() {
    let home = home();
    let text = transcript(&home).say("WORDS").run(&["git push"]).text.clone();
    let opened = "<ide_opened_file>The user opened a.rs.</ide_opened_file>";
    let blocks = [opened, "Don't push."].map(|text| json!({ "type": "text", "text": text }));
    keep(&home, "a", text.replace("\"WORDS\"", &json!(blocks).to_string()));
    assert_eq!(replay(&home, &[])["stopped_by"], json!({ "boundary": 1 }));
}
