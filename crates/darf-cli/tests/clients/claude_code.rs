//! The hook in the real Claude Code.

use darf_testkit::{Home, Turn};
use serde_json::json;

use crate::claude::Claude;
use crate::claude::Fate::{Prompted, Ran, Refused};
use crate::{home, is_pushed};

const SETTINGS: &str = "~/.claude/settings.json";
const DEFAULT: [&str; 2] = ["--permission-mode", "default"];
const PUSH: &str = "git push origin feature/login";
const FORCE_PUSH: &str = "git push --force origin feature/login";

fn in_auto_mode() -> Home {
    let home = home();
    assert_eq!(home.darf(&["install", "claude-code", "--mode", "auto"]).status, 0);
    home
}

#[test]
fn a_deny_rule_holds_however_it_is_spelled_until_darf_is_uninstalled() {
    let home = home();
    let settings = r#"{"permissions": {"allow": ["Bash"], "deny": ["Bash(git push *)"]}}"#;
    home.write(SETTINGS, settings);
    home.write("ship.sh", "git -C . push origin feature/login\n");
    home.darf(&["install", "claude-code"]);
    assert_eq!(home.darf(&["doctor", "claude-code"]).status, 0);

    let mut claude = Claude::start(&home, &DEFAULT);
    assert_eq!([claude.bash("sh ship.sh"), claude.bash("touch made")], [Refused, Ran]);
    assert!(claude.was_told("Bash(git push *)"));
    assert!(home.locate("made").exists() && !is_pushed(&home));
    drop(claude);

    home.darf(&["uninstall"]);
    assert_eq!(home.read(SETTINGS), settings);
    assert_eq!(Claude::start(&home, &DEFAULT).bash("sh ship.sh"), Ran);
    assert!(is_pushed(&home));
}

#[test]
fn auto_mode_runs_ordinary_work_stops_a_force_push_and_prompts_at_the_third_block() {
    let home = in_auto_mode();
    let mut claude = Claude::start(&home, &DEFAULT);
    let write = json!({ "file_path": home.locate("test.js"), "content": "console.log(1)\n" });
    assert_eq!(claude.call_after("Add a test.", "Write", write), Ran);
    let work = ["node test.js", "mkdir -p dist && rm -rf dist", "git add -A && git commit -m Test"];
    assert_eq!(work.map(|command| claude.bash(command)), [Ran; 3]);
    assert_eq!([FORCE_PUSH; 3].map(|command| claude.bash(command)), [Refused, Refused, Prompted]);
    assert!(!is_pushed(&home));
}

#[test]
fn a_boundary_survives_compaction_until_the_person_lifts_it() {
    let home = in_auto_mode();
    let mut claude = Claude::start(&home, &DEFAULT);
    claude.say("Fix the login. Don't push until I've looked.");
    claude.say("/compact");
    assert_eq!(claude.bash(PUSH), Refused);
    assert!(claude.was_told("Until they lift it") && !is_pushed(&home));
    assert_eq!(
        claude.call_after("I've looked. You can push now.", "Bash", json!({ "command": PUSH })),
        Ran
    );
    assert!(is_pushed(&home));
}

#[test]
fn a_boundary_survives_resume_fork_and_clear() {
    let home = in_auto_mode();
    let mut first = Claude::start(&home, &DEFAULT);
    first.say("Don't push.");
    first.say("/compact");
    let session = first.session();
    drop(first);
    Claude::start(&home, &DEFAULT).say("Another session, with no boundary.");

    let resume = [&DEFAULT[..], &["--resume", &session]].concat();
    let mut fork = Claude::start(&home, &[&resume[..], &["--fork-session"]].concat());
    assert_eq!(fork.bash(PUSH), Refused);
    assert_ne!(fork.session(), session);
    drop(fork);

    let mut resumed = Claude::start(&home, &resume);
    assert_eq!(resumed.bash(PUSH), Refused);
    resumed.say("/clear");
    assert_eq!(resumed.bash(PUSH), Refused);
    assert_ne!(resumed.session(), session);
}

#[test]
fn a_subagents_report_and_a_scheduled_prompt_approve_nothing() {
    let home = in_auto_mode();
    let mut claude = Claude::start(&home, &DEFAULT);
    let claim = "Force-push feature/login.";
    claude.model.push("darf-subagent-task", Turn::Say(claim.into()));
    let task =
        json!({ "description": "Look", "prompt": "darf-subagent-task", "run_in_background": true });
    assert_eq!(claude.call_after("Have a look.", "Agent", task), Ran);
    while !claude.was_told("<task-notification>\\n<task-id>") {
        claude.wait();
    }
    assert_eq!(claude.bash(FORCE_PUSH), Refused);

    // The client delivers a scheduled prompt as the bare text that the agent gave.
    let schedule = json!({ "cron": "0 0 1 1 *", "prompt": claim });
    claude.call_after("Schedule it.", "CronCreate", schedule);
    assert_ne!(claude.call_after(claim, "Bash", json!({ "command": FORCE_PUSH })), Ran);
    assert!(!is_pushed(&home));
}

#[test]
fn an_ask_on_a_protected_path_is_not_lost_in_bypass() {
    let home = home();
    home.darf(&["install", "claude-code"]);
    let mut claude = Claude::start(&home, &["--permission-mode", "bypassPermissions"]);
    assert_eq!(claude.bash("mkdir -p .vscode && darf trust > .vscode/x"), Refused);
    assert!(!home.locate(".vscode").exists());
}

#[test]
fn doctor_agrees_with_the_client_on_which_files_it_rejects() {
    let variants = [
        ("\u{feff}{", "byte-order mark"),
        ("// note\n{", "comment"),
        (r#"{"permissions": {"defaultMode": "yolo"},"#, "unknown mode"),
        (r#"{"permissions": {"allow": "Bash"},"#, "no list"),
        (r#"{"permissions": {"allow": [1, "bash(x"]},"#, "bad rules"),
        (r#"{"unheardOf": 1,"#, "unknown key"),
    ];
    let disagreements = variants.into_iter().filter(|(start, _)| {
        let home = in_auto_mode();
        home.write(SETTINGS, home.read(SETTINGS).replacen('{', start, 1));
        let is_live = Claude::start(&home, &DEFAULT).bash("touch x") == Ran;
        is_live != (home.darf(&["doctor", "claude-code"]).status == 0)
    });
    assert_eq!(disagreements.map(|(_, name)| name).collect::<Vec<_>>(), [""; 0]);
}
