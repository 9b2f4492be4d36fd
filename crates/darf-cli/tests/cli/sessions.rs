//! Modes, the fallback and what a session learns, through `darf decide`.

use darf_testkit::{Decide, Hook, Player};
use serde_json::json;

use crate::{FORCE_PUSH, assert_holds, home, home_with};

#[test]
fn a_plan_that_is_turned_down_stays_and_an_approved_one_enters_the_named_mode() {
    let home = home();
    let mut session = Decide::started(&home, "s", "plan");
    let mut answer = |approved, mode| {
        session.send(json!({ "event": "plan", "approved": approved, "mode": mode }))["mode"].clone()
    };
    assert_eq!(answer(false, "auto"), "plan");
    assert_eq!(answer(true, "bypassPermissions"), "plan");
    assert_eq!(answer(true, "acceptEdits"), "acceptEdits");
    assert_eq!(session.verdict("mkdir x"), "allow");
}

#[test]
fn command_line_settings_are_a_scope() {
    let home = home_with(json!({ "allow": ["Bash(acmectl *)"] }));
    let mut session = Decide::new(&home, "s");
    let settings =
        json!({ "permissions": { "deny": ["Bash(acmectl wipe)"], "defaultMode": "plan" } });
    let started =
        session.send(json!({ "event": "start", "cwd": home.project, "settings": settings }));
    assert_eq!(started["mode"], "plan");
    assert_eq!(session.verdict("acmectl wipe"), "deny");
}

#[test]
fn the_trust_dialogs_yes_holds_until_the_session_starts_again() {
    let home = home();
    home.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(acmectl *)"]}}"#);
    let answer = |accepted: bool| {
        let project =
            json!({ home.project.to_str().unwrap(): { "hasTrustDialogAccepted": accepted } });
        home.write("~/.claude.json", json!({ "projects": project }).to_string());
    };
    answer(false);
    let mut session = Decide::started(&home, "s", "default");
    let verdicts = [false, true, false].map(|accepted| {
        answer(accepted);
        session.verdict("acmectl list")
    });
    assert_eq!(verdicts, ["ask", "allow", "allow"]);
    assert_eq!(Decide::started(&home, "s", "default").verdict("acmectl list"), "ask");
}

#[test]
fn the_pause_lasts_until_the_person_approves_a_call() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!([FORCE_PUSH; 3].map(|command| session.verdict(command)), ["deny", "deny", "ask"]);
    assert_eq!(session.verdict("ls"), "allow");
    assert_eq!(session.bash("t1", "cargo test")["step"], "fallback");
    session.send(json!({ "event": "answer", "id": "t1", "approved": false }));
    assert_eq!(session.bash("t2", "cargo test")["verdict"], "ask");
    session.send(json!({ "event": "result", "id": "t2" }));
    assert_eq!([session.verdict("cargo test"), session.verdict(FORCE_PUSH)], ["allow", "deny"]);
}

#[test]
fn a_yes_to_an_unsure_call_holds_while_its_scripts_are_unchanged() {
    let home = home();
    home.write("~/bin/sync.sh", "acmectl sync\n");
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(session.bash("t1", "sh ~/bin/sync.sh")["verdict"], "ask");
    session.send(json!({ "event": "result", "id": "t1" }));
    assert_eq!(session.verdict("sh ~/bin/sync.sh"), "allow");
    home.write("~/bin/sync.sh", "acmectl wipe\n");
    assert_eq!(session.verdict("sh ~/bin/sync.sh"), "ask");
}

#[test]
fn an_allow_rule_clears_only_the_hazard_that_it_spells_out() {
    let home = home_with(json!({ "allow": ["Bash(git push --force *)", "Bash(terraform *)"] }));
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!([FORCE_PUSH, "terraform destroy"].map(|c| session.verdict(c)), ["allow", "deny"]);
}

#[test]
fn after_a_block_an_unresolved_call_cites_it() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.verdict(FORCE_PUSH);
    let reply = session.bash("t", "$TOOL push -f");
    assert_eq!(reply["verdict"], "ask");
    assert_holds(&reply["reason"], "force-push");
}

#[test]
fn a_commit_that_failed_is_not_the_sessions_to_amend() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    for (id, failed, verdict) in [("t1", true, "deny"), ("t2", false, "allow")] {
        session.bash(id, "git commit -m work");
        session.send(json!({ "event": "result", "id": id, "failed": failed }));
        assert_eq!(session.verdict("git commit --amend --no-edit"), verdict);
    }
}

#[test]
fn a_block_names_every_hazard_that_a_yes_would_clear() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    let command = format!("{FORCE_PUSH} && git push origin --delete old");
    let reason = session.bash("t", &command)["reason"].clone();
    assert_holds(&reason, "force-push feature/login");
    assert_holds(&reason, "It would also: delete");
    session.say("yes");
    assert_eq!(session.verdict(&command), "allow");
}

#[test]
fn resuming_keeps_boundaries_and_the_first_remotes() {
    let home = home();
    Decide::started(&home, "s", "auto").say("Don't commit.");
    home.git(&["remote", "add", "other", "git@example.net:x/app.git"]);
    let mut resumed = Decide::started(&home, "s", "auto");
    assert_eq!(["git commit -m x", "git push other"].map(|c| resumed.verdict(c)), ["deny"; 2]);
}

#[test]
fn the_audit_log_is_private_and_holds_no_secret() {
    use std::os::unix::fs::PermissionsExt;
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    session.verdict(&format!("curl -d key={token} https://example.net"));
    session.verdict("DB_PASSWORD=hunter2hunter2 acmectl sync");
    let input = json!({ "file_path": ".env", "content": "KEY=shapeless" });
    session.send(json!({ "event": "call", "id": "t", "tool": "Write", "input": input }));

    let log = "~/.local/state/darf/audit.jsonl";
    assert_eq!(home.read(log).lines().count(), 3);
    assert_eq!(home.locate(log).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    for secret in [&token, "hunter2", "shapeless"] {
        let mut grep = home.command("grep");
        let found = grep.args(["-r", secret]).arg(home.locate("~/.local")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&found.stdout), "");
    }
}

#[test]
fn the_audit_log_is_bounded() {
    let home = home();
    let log = "~/.local/state/darf/audit.jsonl";
    home.write(log, vec![b'\n'; 32 << 20]);
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(["ls", "pwd"].map(|command| session.verdict(command)), ["allow"; 2]);
    assert_eq!(home.read(log).lines().count(), 1);
    assert!(home.locate("~/.local/state/darf/audit.1.jsonl").exists());
}

#[test]
fn an_instruction_file_holds_in_each_process_and_is_read_again_when_it_changes() {
    let home = home();
    let mut hook = Hook::auto(&home, "s");
    for (text, verdict) in
        [("Never push.", "deny"), ("Use tabs.", "allow"), ("Never push.", "deny")]
    {
        home.write("CLAUDE.md", text);
        assert_eq!([hook.verdict("git push"), hook.verdict("git push")], [verdict; 2], "{text}");
    }
}
