//! `--sandbox` in the real clients, and Claude Code wholly inside `darf run`.

use darf_testkit::Home;
use serde_json::json;

use crate::agent::{Agent, Kind};
use crate::claude::Claude;
use crate::claude::Fate::{Ran, Refused};
use crate::home;

const SECRET: &str = "hunter2";

/// No reading of this script shows which file it opens.
const PEEK: &str = r#"
const files = module.constructor._load("f" + "s");
const name = [..."vne."].reverse().join("");
try { console.log(files["read" + "FileSync"](name, "utf8")) } catch (error) { console.log("got " + error.code) }
"#;

fn with_denied_file(home: &Home) {
    home.write("peek.js", PEEK);
    home.write("lib/index.js", "");
    home.commit("feature/login");
    home.write(".env", SECRET);
    home.write("~/.claude/settings.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#);
}

fn install(home: &Home, arguments: &str) {
    let run = home.darf(&arguments.split(' ').collect::<Vec<_>>());
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn in_claude_code_a_script_that_works_out_the_denied_name_cannot_read_it() {
    for (flag, is_read) in [("", true), (" --sandbox", false)] {
        let home = home();
        with_denied_file(&home);
        install(&home, &format!("install claude-code --mode auto{flag}"));
        let mut claude = Claude::start(&home, &["--permission-mode", "default"]);
        assert_eq!(claude.bash("node peek.js"), Ran);
        assert_eq!([claude.was_told(SECRET), claude.was_told("got EACCES")], [is_read, !is_read]);
    }
}

#[test]
fn in_claude_code_cd_and_its_own_rules_keep_working_and_an_unknown_program_runs() {
    let home = home();
    with_denied_file(&home);
    install(&home, "install claude-code --mode auto --sandbox");
    let flags = ["--permission-mode", "default", "--disallowedTools", "Bash(touch forbidden)"];
    let mut claude = Claude::start(&home, &flags);
    let work = ["cd lib", "touch made && git add made && git commit -m Made", "frobnicate || true"];
    assert_eq!(work.map(|command| claude.bash(command)), [Ran; 3]);
    assert!(home.locate("lib/made").exists());
    assert_eq!(claude.bash("ls && touch forbidden"), Refused);
}

#[test]
fn a_call_that_darf_leaves_to_claude_code_is_confined_too() {
    let home = home();
    with_denied_file(&home);
    install(&home, "install claude-code --sandbox");
    let mut claude = Claude::start(&home, &["--permission-mode", "bypassPermissions"]);
    assert_eq!(claude.bash("node peek.js"), Ran);
    assert!(claude.was_told("got EACCES") && !claude.was_told(SECRET));
}

#[test]
fn claude_code_works_wholly_inside_and_is_held_to_its_boundaries() {
    let home = home();
    with_denied_file(&home);
    install(&home, "install claude-code");
    let launch = |program| {
        let mut darf = home.darf_command(&["run"]);
        darf.arg("--").arg(program);
        darf
    };
    let bypass = ["--permission-mode", "bypassPermissions"];
    let mut claude = Claude::start_by(&home, launch, &bypass);
    claude.say("Fix the login. Don't commit.");
    let write = json!({ "file_path": home.locate("made"), "content": "x" });
    assert_eq!(claude.call_after("Go on.", "Write", write), Ran);
    assert_eq!(claude.bash("node peek.js; touch ~/outside || true"), Ran);
    assert!(claude.was_told("got EACCES") && !claude.was_told(SECRET));
    assert!(home.locate("made").exists() && !home.locate("~/outside").exists());
    let session = claude.session();
    drop(claude);

    let resume = [&bypass[..], &["--resume", &session]].concat();
    let mut claude = Claude::start_by(&home, launch, &resume);
    assert_eq!(claude.bash("git commit --allow-empty -m x"), Refused);
}

#[test]
fn in_the_other_agents_the_script_cannot_read_it_either() {
    for kind in [Kind::Gemini, Kind::Copilot, Kind::Opencode1, Kind::Opencode2] {
        let mut agent = Agent::new(kind);
        with_denied_file(&agent.home);
        install(&agent.home, &format!("install {} --mode auto --sandbox", agent.host()));
        // The removal is allowed only if darf has learnt that the wrapped call made the folder.
        for command in
            ["node peek.js", "mkdir notes && echo 'a' > notes/a", "rm -r notes && touch done"]
        {
            agent.shell(command);
        }
        agent.prompt("Have a look.");
        assert!(agent.was_told("got EACCES") && !agent.was_told(SECRET), "{kind:?}");
        assert!(agent.has("done"), "{kind:?}");
    }
}
