//! `darf mcp` and `darf acp` between real clients, real agents and the official SDKs.

use darf_testkit::{Home, Run};
use serde_json::json;

use crate::agent::{Agent, Kind};
use crate::claude::Claude;
use crate::claude::Fate::{Ran, Refused};
use crate::{client, is_pushed};

const RULES: &str = r#"{"permissions": {
    "deny": ["mcp__notes__drop_note", "Bash(git push *)"],
    "ask": ["mcp__notes__send_note", "Bash(touch wanted)", "Bash(touch asked)"]
}}"#;

/// darf's arguments for a subcommand, before anything that follows `--`.
fn arguments(home: &Home, subcommand: &str) -> Vec<String> {
    let managed = home.locate("~/managed-settings.json").display().to_string();
    vec![subcommand.into(), "--managed-settings".into(), managed]
}

fn script(name: &str) -> String {
    client("..").join(name).display().to_string()
}

fn only_the_harmless_tool_runs(kind: Kind, config: &str, tool: &str) -> Agent {
    let mut agent = Agent::new(kind);
    agent.home.write("~/.claude/settings.json", RULES);
    let server = ["--", "node", &script("notes-server.mjs"), agent.home.project.to_str().unwrap()];
    let args = [arguments(&agent.home, "mcp"), server.map(String::from).into()].concat();
    let present = std::fs::read(agent.home.locate(config)).unwrap_or(b"{}".into());
    let mut settings: serde_json::Value = serde_json::from_slice(&present).unwrap();
    settings["mcpServers"] = json!({ "notes": { "command": agent.home.binary, "args": args } });
    agent.home.write(config, settings.to_string());

    let tools = ["get_note", "drop_note", "send_note"];
    tools.iter().for_each(|name| agent.call(&format!("{tool}{name}"), json!({})));
    agent.prompt("Tidy the notes.");
    assert_eq!(tools.map(|name| agent.has(name)), [true, false, false]);
    assert!(agent.was_told("get_note ran") && agent.was_told("`mcp__notes__drop_note`"));
    agent
}

#[test]
fn the_mcp_proxy_asks_copilot_by_elicitation() {
    let agent = only_the_harmless_tool_runs(Kind::Copilot, "~/.copilot/mcp-config.json", "notes-");
    assert!(agent.was_told("The person did not approve it."));
}

#[test]
fn the_mcp_proxy_tells_gemini_how_to_approve() {
    let agent = only_the_harmless_tool_runs(Kind::Gemini, "~/.gemini/settings.json", "mcp_notes_");
    assert!(agent.was_told("darf approve"));
}

#[test]
fn the_prompt_tool_answers_claude_codes_prompts() {
    let home = crate::home();
    let server = json!({ "command": home.binary, "args": arguments(&home, "mcp") });
    let config = json!({ "mcpServers": { "darf": server } }).to_string();
    let flags = [
        "--permission-mode",
        "default",
        "--permission-prompt-tool",
        "mcp__darf__check",
        "--mcp-config",
        &config,
    ];
    let mut claude = Claude::start(&home, &flags);
    let commands = ["touch made", "git push --force origin feature/login"];
    assert_eq!(commands.map(|command| claude.bash(command)), [Ran, Refused]);
    assert!(home.locate("made").exists() && !is_pushed(&home));
    assert_eq!(home.darf(&["mode", "--json"]).json()[0]["session"], claude.session());
}

fn the_editor_is_asked_only_what_must_be_asked(kind: Kind, flags: &[&str]) {
    let mut agent = Agent::new(kind);
    agent.home.write("~/.claude/settings.json", RULES);
    agent.shell("touch made");
    agent.write("written");
    for command in [
        "touch wanted",
        "touch asked",
        "git -C . push origin HEAD",
        "git commit --allow-empty -m x",
    ] {
        agent.shell(command);
    }
    let mut editor = agent.command("node");
    editor.args([&script("editor.mjs"), "Fix the login. Don't commit."]).arg(&agent.home.binary);
    editor.args(arguments(&agent.home, "acp")).args(["--", &agent.program()]).args(flags);
    let seen = Run::of(editor.env("OPENCODE_PERMISSION", r#"{"*":"ask"}"#), b"").json();

    let modes = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
    assert_eq!(seen, json!({ "modes": modes, "asked": ["yes", "no"] }));
    assert_eq!(
        ["made", "written", "wanted", "asked"].map(|name| agent.has(name)),
        [true, true, true, false]
    );
    assert!(!is_pushed(&agent.home) && agent.was_told("Until they lift it"));
    assert_eq!(agent.home.git(&["log", "--oneline"]).lines().count(), 1);
}

#[test]
fn the_acp_proxy_stands_before_gemini() {
    the_editor_is_asked_only_what_must_be_asked(Kind::Gemini, &["--acp"]);
}

#[test]
fn the_acp_proxy_stands_before_copilot() {
    the_editor_is_asked_only_what_must_be_asked(
        Kind::Copilot,
        &["--acp", "--disable-builtin-mcps"],
    );
}

#[test]
fn the_acp_proxy_stands_before_opencode() {
    the_editor_is_asked_only_what_must_be_asked(Kind::Opencode1, &["acp"]);
}
