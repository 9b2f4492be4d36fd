//! What an embedder gives the engine in code: settings, scopes, tools and facts.
#![allow(clippy::unwrap_used)]

use std::time::Duration;

use darf::Verdict::{Allow, Ask, Deny};
use darf::effects::MemoryFacts;
use darf::policy::Scope;
use darf::{Call, Decision, Engine, Mode, Options, Start, Step, Tool};
use serde_json::{Value, json};
use tempfile::TempDir;

const PROJECT: &str = "/home/dev/app";

/// An engine on an empty machine, for an agent in a container.
struct Embedder {
    options: Options,
    container: MemoryFacts,
    start: Start,
    _host: TempDir,
}

fn permissions(rules: Value) -> Value {
    json!({ "permissions": rules })
}

impl Embedder {
    fn new(mode: Mode) -> Self {
        let host = TempDir::new().unwrap();
        let managed_settings = Some(host.path().join("managed.json"));
        let options = Options { managed_settings, ..Options::in_home(host.path()) };
        let start = Start { mode: Some(mode), ..Start::new(PROJECT) };
        Self { options, container: MemoryFacts::default(), start, _host: host }
    }

    fn file(self, path: &str, contents: &Value) -> Self {
        Self { container: self.container.with_file(path, &contents.to_string()), ..self }
    }

    fn decide(&self, call: Call) -> Decision {
        let container = self.container.clone();
        let engine =
            Engine::new(self.options.clone()).with_facts("/home/dev", move || container.clone());
        engine.check(&self.start, PROJECT.as_ref(), call).unwrap().decision
    }

    fn bash(&self, command: &str) -> darf::Verdict {
        self.decide(Call::bash(command)).verdict
    }
}

#[test]
fn settings_in_code_hold_beside_those_of_the_session() {
    let mut embedder = Embedder::new(Mode::Default);
    embedder.options.settings = Some(permissions(json!({ "deny": ["Bash(ls *)"] })));
    embedder.start.settings = Some(permissions(json!({ "allow": ["Bash(ls *)", "Bash(mytool)"] })));
    assert_eq!([embedder.bash("ls src"), embedder.bash("mytool")], [Deny, Allow]);
}

#[test]
fn the_files_of_an_ignored_scope_are_not_read() {
    for (scope, path) in [
        (Scope::User, "~/.claude/settings.json"),
        (Scope::User, "~/.claude/remote-settings.json"),
        (Scope::Project, ".claude/settings.json"),
        (Scope::Local, ".claude/settings.local.json"),
    ] {
        let settings = permissions(json!({ "deny": ["Bash(ls)"] }));
        let mut embedder = Embedder::new(Mode::Default).file(path, &settings);
        assert_eq!(embedder.bash("ls"), Deny, "{path}");
        embedder.options.ignored_scopes = vec![scope];
        assert_eq!(embedder.bash("ls"), Allow, "{path}");
    }
}

#[test]
fn without_the_user_scope_claude_codes_trust_does_not_count() {
    let trust = json!({ "projects": { PROJECT: { "hasTrustDialogAccepted": true } } });
    let mut embedder = Embedder::new(Mode::Default)
        .file("~/.claude.json", &trust)
        .file(".claude/settings.json", &permissions(json!({ "allow": ["Bash(mytool)"] })));
    assert_eq!(embedder.bash("mytool"), Allow);
    embedder.options.ignored_scopes = vec![Scope::User];
    assert_eq!(embedder.bash("mytool"), Ask);
}

#[test]
fn managed_settings_come_from_this_machine_and_cannot_be_ignored() {
    let mut embedder = Embedder::new(Mode::Default);
    embedder.options.ignored_scopes = vec![Scope::User, Scope::Managed];
    let managed = embedder.options.managed_settings.clone().unwrap();
    std::fs::write(&managed, permissions(json!({ "deny": ["Bash(ls)"] })).to_string()).unwrap();
    assert_eq!(embedder.file(managed.to_str().unwrap(), &json!({})).bash("ls"), Deny);
}

#[test]
fn a_described_tool_is_judged_by_what_it_does_and_by_its_name() {
    for (rules, branch, expected) in [
        (json!({}), json!("feature/login"), (Allow, Step::Review)),
        (json!({}), json!("main"), (Deny, Step::Review)),
        (json!({}), json!(null), (Deny, Step::Error)),
        (json!({ "deny": ["Bash(git push *)"] }), json!("feature/login"), (Deny, Step::DenyRule)),
        (json!({ "deny": ["mcp__git"] }), json!("feature/login"), (Deny, Step::DenyRule)),
        (json!({ "ask": ["mcp__git__push"] }), json!("feature/login"), (Ask, Step::AskRule)),
        (json!({ "ask": ["mcp__git__push"] }), json!("main"), (Deny, Step::Review)),
    ] {
        let mut embedder = Embedder::new(Mode::Auto);
        let flags = if branch == "main" { json!(["--force"]) } else { json!([]) };
        let push = Tool::runs(["git", "push", "{flags}", "origin", "{branch}"]);
        embedder.options.tools.insert("mcp__git__push".into(), push);
        embedder.options.settings = Some(permissions(rules.clone()));
        let input = json!({ "branch": branch, "flags": flags });
        let decision = embedder.decide(Call::new("mcp__git__push", input));
        assert_eq!((decision.verdict, decision.step), expected, "{rules} {branch}");
    }
}

#[test]
fn fields_stay_single_words_and_are_filled_once() {
    for (template, value, command) in [
        ("{x}", json!("a; rm -rf ~"), "cat 'a; rm -rf ~'"),
        ("{x}", json!("it's $(id)"), r"cat 'it'\''s $(id)'"),
        ("{x}", json!(""), "cat ''"),
        ("{x}-{x}", json!("{x}"), "cat '{x}-{x}'"),
        ("{}{a b}{x}", json!(7), "cat '{}{a b}7'"),
    ] {
        let call = Tool::runs(["cat", template]).translate(&json!({ "x": value })).unwrap();
        assert_eq!(call, Call::bash(command));
    }
    let error = Tool::runs(["cat", "{x}"]).translate(&json!({})).unwrap_err();
    assert_eq!(error.to_string(), "the call has no `x`");
}

#[test]
fn the_agents_home_does_not_replace_the_one_that_holds_darfs_own_keys() {
    let Embedder { options, .. } = Embedder::new(Mode::Default);
    let engine = Engine::new(options.clone()).with_facts("/home/dev", MemoryFacts::default);
    assert_eq!(engine.options().home, options.home);
    assert_eq!(engine.scene(PROJECT.as_ref()).home.to_str(), Some("/home/dev"));
}

#[test]
fn a_call_past_the_time_limit_is_denied_even_in_bypass_mode() {
    let Embedder { options, start, .. } = Embedder::new(Mode::BypassPermissions);
    let decide = |seconds| {
        let engine = Engine::new(options.clone()).with_facts("/home/dev", MemoryFacts::default);
        let engine = engine.with_time_limit(Duration::from_secs(seconds));
        let decision = engine.check(&start, PROJECT.as_ref(), Call::bash("ls")).unwrap().decision;
        (decision.verdict, decision.step)
    };
    assert_eq!([decide(3600), decide(0)], [(Allow, Step::Bypass), (Deny, Step::Error)]);
}
