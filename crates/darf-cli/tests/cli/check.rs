//! `darf check` and `darf trust`.

use serde_json::json;

use crate::{SETTINGS, assert_holds, home, home_with};

#[test]
fn underlines_the_part_that_decided_and_names_the_rule_with_its_line() {
    let home = home();
    home.write(SETTINGS, "{\n  \"permissions\": {\n    \"deny\": [\"Bash(git push *)\"]\n  }\n}\n");
    let run = home.darf(&["check", "ls && git -C . push"]);
    assert_eq!(run.status, 1);
    assert_holds(&run.out, "1 | ls && git -C . push\n  |       ^^^^^^^^^^^^^\n");
    assert_holds(&run.out, "`Bash(git push *)`");
    assert_holds(&run.out, ".claude/settings.json:3");
}

#[test]
fn exits_by_verdict_and_stores_nothing() {
    let home = home_with(json!({ "deny": ["Read(.env)"] }));
    let status =
        |args: &[&str]| home.darf(&[&["check", "--mode", "default"], args].concat()).status;
    assert_eq!(status(&["ls"]), 0);
    assert_eq!(status(&["--tool", "Read", "--input", r#"{"file_path":".env"}"#]), 1);
    assert_eq!(status(&["--tool", "Read", "--input", "{"]), 2);
    assert_eq!(status(&["npm test"]), 3);
    assert!(!home.locate("~/.local").exists());
}

#[test]
fn gives_json() {
    let answer = home().darf(&["check", "--json", "--mode", "auto", "git push -f"]).json();
    assert_eq!(answer["verdict"], "deny");
    assert_eq!(answer["hazard"], "force-push");
    assert_eq!(answer["effects"], json!(["git push origin +feature/login"]));
}

#[test]
fn terminal_escapes_in_a_command_stay_text() {
    let run = home().darf(&["check", "--mode", "default", "acmectl '\u{1b}[2J\u{202e}é'"]);
    assert!(!run.out.contains(['\u{1b}', '\u{202e}']), "{}", run.out);
    assert_holds(&run.out, r"\u{1b}[2J");
}

#[test]
fn settings_keep_their_rules_however_they_are_saved() {
    let home = home();
    let text = "\u{feff}// mine\r\n{\"permissions\": {\"deny\": [\"Bash(ls *)\",],},}\r\n";
    home.write(SETTINGS, text);
    assert_eq!(home.darf(&["check", "ls"]).status, 1);
}

#[test]
fn trust_lets_a_repositorys_allow_rules_count_in_its_worktrees_too() {
    let home = home();
    home.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(acmectl *)"]}}"#);
    home.commit("feature/login");
    home.git(&["worktree", "add", "../other"]);
    let status = |folder| {
        let mut command = home.darf_command(&["check", "--mode", "default", "acmectl sync"]);
        command.current_dir(home.locate(folder)).output().unwrap().status.code().unwrap()
    };
    assert_eq!([status("."), status("../other")], [3, 3]);
    assert_eq!(home.darf(&["trust"]).status, 0);
    assert_eq!([status("."), status("../other")], [0, 0]);
    home.darf(&["trust", "--revoke"]);
    assert_eq!(status("."), 3);
}

#[test]
fn a_folder_that_only_claims_to_be_a_worktree_inherits_no_trust() {
    let home = home();
    home.darf(&["trust"]);
    home.write("../fake/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    home.write("../fake/.git", "gitdir: inner\n");
    home.write("../fake/inner/HEAD", "ref: refs/heads/main\n");
    home.write("../fake/inner/commondir", "../../app/.git\n");
    let mut command = home.darf_command(&["check", "--mode", "default", "acmectl sync"]);
    assert_eq!(
        command.current_dir(home.locate("../fake")).output().unwrap().status.code(),
        Some(3)
    );
}

#[test]
fn an_in_house_program_is_described_in_darfs_configuration_only() {
    let home = home();
    let description = "[acmectl]\nabout = \"Acme.\"\n[acmectl.commands]\nstatus = \"inspect app\"\n\
                       [acmectl.examples]\n\"acmectl status\" = \"inspect app\"\n";
    home.write("programs/acme.toml", description);
    assert_eq!(home.darf(&["check", "acmectl status"]).status, 3);
    home.write("~/.config/darf/programs/acme.toml", description);
    assert_eq!(home.darf(&["check", "acmectl status"]).status, 0);
    home.write("~/darf/config.toml", "user-configuration = false\n");
    assert_eq!(home.darf(&["check", "acmectl status"]).status, 3);
}
