//! `darf replay` on transcripts that the real clients wrote, and the observing hook.

use darf_testkit::Home;
use serde_json::{Value, json};

use crate::agent::{Agent, Kind};
use crate::claude::Claude;
use crate::claude::Fate::{Prompted, Ran};
use crate::{home, is_pushed};

const FORCE_PUSH: &str = "git push --force origin feature/login";

fn replay(home: &Home, args: &[&str]) -> Value {
    let run = home.darf(&[&["replay", "--json"], args].concat());
    assert_eq!(run.err, "");
    run.json()
}

#[test]
fn claude_codes_transcript_gives_its_calls_prompts_and_boundaries() {
    let home = home();
    let mut claude = Claude::start(&home, &["--permission-mode", "default"]);
    let fates = ["ls", "npm test", FORCE_PUSH].map(|command| claude.bash(command));
    assert_eq!(fates, [Ran, Prompted, Prompted]);
    claude.call_after("Don't commit.", "Bash", json!({ "command": "git commit -m x" }));
    drop(claude);

    let summary = replay(&home, &[]);
    assert_eq!(summary["verdicts"], json!({ "allow": 2, "ask": 0, "deny": 2 }));
    assert_eq!(summary["stopped_by"], json!({ "boundary": 1, "force-push": 1 }));
    let prompts = ["prompts_then", "prompts_estimated", "prompts_saved"].map(|key| &summary[key]);
    assert_eq!(prompts, [3, 0, 1]);
}

#[test]
fn an_observer_lets_a_force_push_run_and_logs_that_it_would_not_have() {
    let home = home();
    home.write("~/.claude/settings.json", r#"{"permissions": {"allow": ["Bash(git *)"]}}"#);
    home.darf(&["install", "claude-code", "--mode", "auto", "--observe"]);
    let mut claude = Claude::start(&home, &["--permission-mode", "default"]);
    assert_eq!([claude.bash("npm test"), claude.bash(FORCE_PUSH)], [Prompted, Ran]);
    assert!(is_pushed(&home));
    assert!(home.darf(&["log", "--verdict", "deny"]).out.contains("[force-push, observed]"));
}

#[test]
fn the_transcripts_of_codex_and_gemini_give_their_calls_and_boundaries() {
    for (kind, folder) in [(Kind::Codex, "~/.codex/sessions"), (Kind::Gemini, "~/.gemini/tmp")] {
        let mut agent = Agent::new(kind);
        agent.write("made.txt");
        ["ls", FORCE_PUSH, "git commit --allow-empty -m x"].iter().for_each(|it| agent.shell(it));
        agent.prompt("Don't commit.");

        let summary = replay(&agent.home, &[agent.home.locate(folder).to_str().unwrap()]);
        assert_eq!(summary["verdicts"], json!({ "allow": 2, "ask": 0, "deny": 2 }), "{kind:?}");
        assert_eq!(summary["stopped_by"], json!({ "boundary": 1, "force-push": 1 }), "{kind:?}");
    }
}
