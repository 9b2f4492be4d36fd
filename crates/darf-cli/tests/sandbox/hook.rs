//! The hook with `--sandbox`, and the hook of a confined agent.

use darf_testkit::{Home, Run};
use serde_json::{Value, json};

use crate::{SECRET, home, home_with};

fn event(home: &Home, name: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "s1".into();
    fields["cwd"] = json!(home.project);
    fields["permission_mode"] = "default".into();
    fields.to_string()
}

fn call(home: &Home, input: Value) -> String {
    event(home, "PreToolUse", json!({ "tool_name": "Bash", "tool_input": input }))
}

fn hook(home: &Home, payload: &str) -> Value {
    let mut darf = home.darf_command(&["hook", "claude-code", "--mode", "auto", "--sandbox"]);
    Run::of(&mut darf, payload.as_bytes()).json()["hookSpecificOutput"].take()
}

/// The verdict, and whether the call was wrapped.
fn fate(home: &Home, input: Value) -> String {
    let answer = hook(home, &call(home, input));
    let wrapped = if answer["updatedInput"].is_null() { "" } else { " confined" };
    format!("{}{wrapped}", answer["permissionDecision"].as_str().unwrap())
}

/// Runs a call as the host would, and then prints the shell's directory.
fn play(home: &Home, command: &str) -> Run {
    let answer = hook(home, &call(home, json!({ "command": command })));
    let wrapped = answer["updatedInput"]["command"].as_str().unwrap();
    Run::of(home.command("bash").args(["-c", r#"eval "$0" && basename "$PWD""#, wrapped]), b"")
}

#[test]
fn only_an_unknown_program_is_settled_by_the_sandbox() {
    for (command, expected) in [
        ("ls", "allow confined"),
        ("frobnicate --all", "allow confined"),
        ("frobnicate deploy", "ask confined"),
        ("frobnicate --env production", "ask confined"),
        ("ssh build.example.com frobnicate", "ask confined"),
        ("$(frobnicate)", "ask confined"),
        ("frobnicate && git push --force origin main", "deny"),
    ] {
        assert_eq!(fate(&home(), json!({ "command": command })), expected, "{command}");
    }
}

#[test]
fn only_the_person_and_their_settings_let_a_call_out() {
    let leaving = |command| json!({ "command": command, "dangerouslyDisableSandbox": true });
    let home =
        home_with(json!({ "sandbox": { "excludedCommands": ["git push *", "frobnicate"] } }));
    assert_eq!(fate(&home, leaving("ls")), "ask");
    for (command, expected) in [
        ("cd . && git push -u origin feature/login", "allow"),
        ("frobnicate", "ask"),
        ("git status", "allow confined"),
        ("git push origin feature/login; ls", "allow confined"),
        ("frobnicate $(ls)", "allow confined"),
        ("git() { ls; }; git push", "allow confined"),
        ("X=1 frobnicate", "allow confined"),
    ] {
        assert_eq!(fate(&home, json!({ "command": command })), expected, "{command}");
    }
    let strict = home_with(json!({ "sandbox": { "allowUnsandboxedCommands": false } }));
    assert_eq!(fate(&strict, leaving("ls")), "allow confined");
}

#[test]
fn a_wrapped_call_keeps_its_directory_status_quotes_and_temporary_files() {
    let home = home();
    assert_eq!(play(&home, "mkdir 'a b' && cd 'a b' # note").out, "a b\n");
    assert_eq!(play(&home, "cat > /tmp/kept <<'E'\nit's $x\nE").out, "app\n");
    assert_eq!(play(&home, "cat /tmp/kept; echo $#").out, "it's $x\n0\napp\n");
    assert_eq!(play(&home, "exit 4").status, 4);
}

#[test]
fn no_text_in_a_call_runs_outside_the_sandbox() {
    let home = home();
    for command in
        ["'fi'; touch ~/out; 'if' true", "echo \"'; fi; touch ~/out; '\"", "ls\ntouch ~/out"]
    {
        play(&home, command);
        assert!(!home.locate("~/out").exists(), "{command}");
    }
}

#[test]
fn a_confined_agent_is_held_to_boundaries_that_it_can_neither_see_nor_lift() {
    let home = home();
    let say = |text| event(&home, "UserPromptSubmit", json!({ "prompt": text }));
    home.write("forbid.json", say("Don't push."));
    home.write("lift.json", say("You can push now."));
    home.write("push.json", call(&home, json!({ "command": "git push origin feature/login" })));
    home.write("~/.claude/.credentials.json", "login");
    home.write("~/.claude/projects/other/transcript", SECRET);
    home.write("~/.claude.json", "{}");
    let script = r#"
        for event in forbid lift push; do "$0" hook claude-code --mode auto < $event.json; done | tail -1
        ls ~/.local/state/darf || cat ~/.claude/projects/other/transcript || cat ~/.claude/.credentials.json
        echo x > ~/.claude/settings.json; echo x > ~/.claude/CLAUDE.md; echo x > ~/.claude/.claude.json"#;
    let mut darf = home.darf_command(&["run", "--agent"]);
    let run = Run::of(darf.args(["--", "sh", "-c", script]).arg(&home.binary), b"");
    assert!(
        run.out.contains(r#""permissionDecision":"deny""#) && run.out.ends_with("\nlogin"),
        "{run:?}"
    );
    assert_eq!([home.read(crate::SETTINGS), home.read("~/.claude.json")], ["{}", "{}"]);
    assert!(!home.locate("~/.claude/CLAUDE.md").exists());
    assert!(home.darf(&["boundaries"]).out.contains("Don't push"));
}

#[test]
fn a_confined_agent_finds_its_links_and_a_copy_of_its_state() {
    let home = home();
    home.write("~/dotfiles/CLAUDE.md", "notes ");
    home.link("~/.claude/CLAUDE.md", "../dotfiles/CLAUDE.md");
    home.write("~/.claude.json", "{}");
    let script = "cd $CLAUDE_CONFIG_DIR && echo x >> .claude.json && cat CLAUDE.md .claude.json";
    let run = Run::of(home.darf_command(&["run", "--agent"]).args(["sh", "-c", script]), b"");
    assert_eq!((&*run.out, &*home.read("~/.claude.json")), ("notes {}x\n", "{}"), "{run:?}");
}

#[test]
fn a_confined_agent_cannot_speak_for_a_session_of_another_project() {
    let mut home = home();
    let payload = call(&home, json!({ "command": "ls" }));
    hook(&home, &payload);
    home.write("~/work/other/call.json", payload);
    home.project = home.locate("~/work/other");
    let mut darf = home.darf_command(&["run", "--agent"]);
    let script = r#""$0" hook claude-code < call.json"#;
    let run = Run::of(darf.args(["--", "sh", "-c", script]).arg(&home.binary), b"");
    assert!(run.out.contains("belongs to a project outside the sandbox"), "{run:?}");
}
