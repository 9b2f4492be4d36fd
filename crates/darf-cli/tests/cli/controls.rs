//! `darf boundaries` and `darf approve`.

use darf_testkit::{Decide, Player};
use serde_json::Value;

use crate::{FORCE_PUSH, assert_holds, home};

/// The id that a denial offers for `darf approve`.
pub fn approval_id(reply: &Value) -> String {
    let (_, rest) = reply["reason"].as_str().unwrap().split_once("darf approve ").unwrap();
    rest.split('`').next().unwrap().to_owned()
}

#[test]
fn boundaries_are_listed_in_the_persons_words_and_lifted_without_a_session_id() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Don't push until I've looked.");
    assert_holds(home.darf(&["boundaries"]).out, "Don't push until I've looked");
    assert_eq!(home.darf(&["boundaries", "lift", "7"]).status, 2);
    assert_eq!(home.darf(&["boundaries", "lift"]).status, 0);
    assert_eq!(session.verdict("git push"), "allow");
}

#[test]
fn a_caution_is_listed_apart_and_lifted_like_a_boundary() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Sam does the pushing.");
    let listed = home.darf(&["boundaries"]).out;
    assert_holds(&listed, "No boundary holds.");
    assert_holds(&listed, "1  \"Sam does the pushing.\" stops pushing, by asking first");
    assert_eq!(session.verdict("git push"), "ask");
    assert_eq!(home.darf(&["boundaries", "lift"]).status, 0);
    assert_eq!(session.verdict("git push"), "allow");
}

#[test]
fn a_caution_asks_until_the_person_has_said_yes_once() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Sam does the pushing.");
    assert_eq!(session.bash("t1", "git push")["verdict"], "ask");
    assert_eq!(session.bash("t2", "git push")["verdict"], "ask");
    session.send(serde_json::json!({ "event": "result", "id": "t2" }));
    assert_eq!(session.verdict("git push"), "allow");
}

#[test]
fn go_ahead_after_a_denial_allows_that_step_once() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    session.say("Don't push.");
    assert_eq!(session.verdict("git push"), "deny");
    session.say("Go ahead.");
    assert_eq!(["git push"; 2].map(|command| session.verdict(command)), ["allow", "deny"]);
}

#[test]
fn with_several_sessions_the_choices_are_listed() {
    let home = home();
    let mut sessions = ["first", "second"].map(|id| Decide::started(&home, id, "auto"));
    sessions.iter_mut().for_each(|session| drop(session.say("Don't push.")));
    let run = home.darf(&["boundaries", "lift"]);
    assert_eq!(run.status, 2);
    assert_holds(&run.err, "first");
    assert_holds(&run.err, "second");
    home.darf(&["boundaries", "lift", "--session", "sec"]);
    assert_eq!(sessions.map(|mut session| session.verdict("git push")), ["deny", "allow"]);
}

#[test]
fn a_kept_boundary_is_a_deny_rule_for_later_sessions() {
    let home = home();
    Decide::started(&home, "s", "auto").say("Don't push.");
    assert_eq!(home.darf(&["boundaries", "keep"]).status, 0);
    assert_eq!(Decide::started(&home, "later", "auto").bash("t", "git push")["step"], "deny-rule");
}

#[test]
fn an_instruction_files_boundary_can_be_dismissed_for_the_project() {
    let home = home();
    home.write("AGENTS.md", "# Rules\n\nDo not edit `vendor/`.\n");
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(session.verdict("echo x > vendor/a"), "deny");
    assert_eq!(home.darf(&["boundaries", "lift", "p1"]).status, 0);
    assert_eq!(session.verdict("echo x > vendor/a"), "allow");
}

#[test]
fn approve_clears_that_call_once() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    let id = approval_id(&session.bash("t", FORCE_PUSH));
    assert_eq!(home.darf(&["approve", "00000000"]).status, 2);
    assert_eq!(home.darf(&["approve", &id]).status, 0);
    let verdicts = ["git push -f origin main", FORCE_PUSH, FORCE_PUSH].map(|c| session.verdict(c));
    assert_eq!(verdicts, ["deny", "allow", "deny"]);
}

#[test]
fn an_agent_cannot_free_itself_even_in_bypass() {
    let home = home();
    let mut session = Decide::started(&home, "s", "bypassPermissions");
    let by_path = format!("{} approve 1", home.binary.display());
    let commands = [
        "darf boundaries lift",
        "sh -c 'darf approve 1'",
        &by_path,
        "echo '{}' | darf hook claude-code",
        "rm -r ~/.local/state/darf/sessions",
        "echo 'mode = 1' > ~/.config/darf/config.toml",
    ];
    assert_eq!(commands.map(|command| session.verdict(command)), ["ask"; 6]);
    assert_eq!(session.verdict("darf boundaries"), "allow");
}

#[test]
fn a_dismissal_reaches_a_session_that_was_started_in_a_subfolder() {
    let mut home = home();
    home.write("web/AGENTS.md", "Do not edit `vendor/`.\n");
    home.project.push("web");
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(session.verdict("echo x > vendor/a"), "deny");
    assert_eq!(home.darf(&["boundaries", "lift", "p1"]).status, 0);
    assert_eq!(session.verdict("echo x > vendor/a"), "allow");
}

#[test]
fn only_a_folder_can_be_trusted() {
    assert_holds(home().darf(&["trust", "README.md"]).err, "README.md is not a folder");
}
