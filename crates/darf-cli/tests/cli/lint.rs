//! `darf lint`, `darf config` and `darf test`.

use darf_testkit::Home;
use serde_json::{Value, json};

use crate::{SETTINGS, assert_holds, home, home_with};

const TOKEN: &str = concat!("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");

fn findings(home: &Home) -> Vec<Value> {
    let run = home.darf(&["lint", "--json"]);
    let findings = run.json()["findings"].as_array().unwrap().clone();
    assert_eq!(run.status, i32::from(!findings.is_empty()));
    findings
}

fn codes(home: &Home) -> String {
    let findings = findings(home);
    findings.iter().map(|it| it["code"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_what_is_wrong_with_each_rule() {
    let home = home();
    for (permissions, expected) in [
        (
            json!({ "deny": ["Write(src/**)", "bash(x)", "Read($HOME/x)", "Read(/etc/x)"] }),
            "ignored ignored ignored ignored",
        ),
        (json!({ "allow": ["Write(src/**)"] }), "ignored"),
        (json!({ "allow": ["Bash(git push origin *)"], "deny": ["Bash(git push:*)"] }), "shadowed"),
        (json!({ "ask": ["Read(./.env.example)"], "deny": ["Read(.env.*)"] }), "shadowed"),
        (json!({ "allow": ["mcp__db__query"], "ask": ["mcp__db"] }), "shadowed"),
        (json!({ "allow": ["Bash(ls)", "Bash(ls)"] }), "repeated"),
        (json!({ "allow": ["Bash(cargo *)", "Bash(cargo test:*)"] }), "redundant"),
        (
            json!({ "allow": ["Bash(done)", "Bash(a * | b *)", "mcp__*", "WebFetch(domain:https://a.com/x)"] }),
            "never-matches never-matches never-matches never-matches",
        ),
        (
            json!({ "allow": ["Bash", "Bash(python3 -)", "Bash(docker run *)"] }),
            "runs-anything runs-anything runs-anything",
        ),
        (json!({ "allow": ["Agent(Explore)", "Bash(node --version *)"] }), "suspended suspended"),
        (
            json!({ "deny": ["Bsah(x)", "WebFecth", "npm test"] }),
            "unknown-tool unknown-tool unknown-tool",
        ),
        (json!({ "Deny": [], "default_mode": "plan", "_comment": "" }), "unknown-key unknown-key"),
        (json!({ "defaultMode": "yolo", "deny": [1] }), "malformed malformed"),
        (json!({ "allow": ["Bash(DB_PASSWORD=hunter2hunter2 make x)"] }), "secret"),
    ] {
        home.write(SETTINGS, json!({ "permissions": permissions }).to_string());
        assert_eq!(codes(&home), expected, "{permissions}");
    }
}

#[test]
fn leaves_sound_rules_alone() {
    let home = home();
    for permissions in [
        json!({ "allow": ["Bash(git *)", "Bash(git push --force origin x)"], "deny": ["Bash(git push)"] }),
        json!({ "allow": ["Edit(src/**)", "Edit(*)", "Edit"], "deny": ["Edit(src/*.lock)"] }),
        json!({ "allow": ["Read(.env.example)"], "deny": ["Read(.env*)", "Read(!.env.example)"] }),
        json!({ "allow": ["WebFetch(domain:a.com)"], "deny": ["WebFetch(domain:*.a.com)"] }),
        json!({ "allow": ["Bash(API_TOKEN=$CI_API_TOKEN make x)", "Bash(7z *)", "Bash(a | b)", "BrandNewTool"] }),
        json!({ "allow": ["Bash(jq '.a | .b' *)"], "deny": ["Bash(curl * | sh)", "Read(/etc/x)", "Read(//etc/x)"] }),
    ] {
        home.write(SETTINGS, json!({ "model": "x", "permissions": permissions }).to_string());
        assert_eq!(codes(&home), "", "{permissions}");
    }
}

#[test]
fn reads_every_scope_and_reports_prose_that_it_cannot_apply() {
    let home = home();
    let prose = json!({ "soft_deny": ["$defaults", "Never push to main", "Be tasteful"] });
    home.write(SETTINGS, json!({ "autoMode": prose, "permisions": {} }).to_string());
    home.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(make x)"]}}"#);
    home.write("~/managed-settings.json", r#"{"permissions": {"deny": ["Bash(make *)"]}}"#);
    assert_eq!(codes(&home), "prose unknown-key shadowed");
}

const UNTIDY: &str = r#"{
  // Ours.
  "permissions": {
    "allow": ["Write(src/**)", "Bash(ls)", "Bash(ls)"],
    "deny": [
      "Write(dist/**)", // generated
      "Read(/etc/shadow)",
      "Bash(sudo *)",
      "Bash(sudo *)"
    ]
  }
}
"#;

const TIDIED: &str = r#"{
  // Ours.
  "permissions": {
    "allow": ["Write(src/**)", "Bash(ls)"],
    "deny": [
      "Edit(dist/**)", // generated
      "Read(//etc/shadow)",
      "Read(/etc/shadow)",
      "Bash(sudo *)"
    ]
  }
}
"#;

#[test]
fn repairs_keep_comments_line_ends_and_a_byte_order_mark_and_allow_nothing_new() {
    let home = home();
    let variants: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}")];
    let found = variants.map(|variant| {
        home.write(SETTINGS, variant(UNTIDY));
        let found = findings(&home);
        assert_eq!(home.darf(&["lint", "--fix", "--json"]).json()["repairs"], 4);
        assert_eq!((home.read(SETTINGS), codes(&home)), (variant(TIDIED), "ignored".into()));
        found
    });
    assert_eq!([&found[1], &found[2]], [&found[0]; 2]);

    home.write("~/managed-settings.json", UNTIDY);
    home.darf(&["lint", "--fix"]);
    assert_eq!(home.read("~/managed-settings.json"), UNTIDY);
}

#[test]
fn underlines_the_rule_and_gives_the_portable_spelling() {
    let home = home();
    home.write("team.json", "{\"permissions\": {\n  \"deny\": [\"Write(src/**)\"]\n}}");
    let out = home.darf(&["lint", "team.json"]).out.replace(home.project.to_str().unwrap(), "");
    let expected = "\
warning[ignored]: Claude Code ignores this rule; only darf applies it
 --> /team.json:2:12
  |
2 |   \"deny\": [\"Write(src/**)\"]
  |            ^^^^^^^^^^^^^^^
  |
  = help: write `Edit(src/**)`

1 finding in 1 settings file. `darf lint --fix` repairs 1.
";
    assert_eq!(out, expected);
    assert_eq!(home.darf(&["lint", "missing.json"]).status, 2);
    for broken in ["{\"permissions\": {\"deny\": [\"é", "[", "\0", "{\"a\":\n"] {
        home.write("team.json", broken);
        assert_eq!(home.darf(&["lint", "--fix", "team.json"]).status, 1, "{broken}");
    }
}

#[test]
fn a_secret_in_a_rule_is_never_printed() {
    let rule = format!("Bash(curl -H 'Authorization: Bearer {TOKEN}' *)");
    let home = home_with(json!({ "allow": [rule, "Bash(done)"], "deny": [rule.to_lowercase()] }));
    assert_holds(codes(&home), "secret");
    for args in [&["lint"][..], &["lint", "--json"], &["config"], &["config", "--json"]] {
        assert!(!home.darf(args).out.contains("a1B2c3"), "{args:?}");
    }
}

#[test]
fn config_says_where_each_part_came_from_and_whether_it_counts() {
    let home = home_with(json!({ "defaultMode": "acceptEdits", "allow": ["Bash(node *)"] }));
    let project =
        "{\"permissions\": {\n\"defaultMode\": \"plan\",\n\"allow\": [\"Bash(make x)\"]}}";
    home.write(".claude/settings.json", project);
    home.write("~/.config/darf/config.toml", "keep-days = 7\n");
    let expected = "\
Starting mode: plan
Working directory: ~/work/app

project: ~/work/app/.claude/settings.json
    2  defaultMode  plan
    3  allow  Bash(make x)  [waits on trust]

user: ~/.claude/settings.json
    1  defaultMode  acceptEdits  [overridden]
    1  allow  Bash(node *)  [suspended in auto mode]

darf: ~/.config/darf/config.toml
    1  keep-days  7
";
    assert_eq!(home.darf(&["config"]).out.replace(home.path.to_str().unwrap(), "~"), expected);
}

const EXAMPLES: &str = r#"policy = "team.json"
allow = ["make x", { command = "touch ran", mode = "auto" }]
ask = ["make y"]
deny = [
  { tool = "Read", input = { file_path = ".env" } },
  { command = "make x && git push", said = "Don't push." },
  "cat README.md",
]
"#;

#[test]
fn test_judges_examples_by_the_named_policy_alone_and_runs_none() {
    let home = home_with(json!({ "allow": ["Bash(make y)"] }));
    home.write(
        "ci/team.json",
        r#"{"permissions": {"allow": ["Bash(make x)"], "deny": ["Read(.env)"]}}"#,
    );
    home.write("Makefile", "x:\n\ttouch ran\ny:\n\ttouch ran\n");
    home.write("ci/policy.toml", EXAMPLES);
    let run = home.darf(&["test", "ci/policy.toml"]);
    assert_holds(&run.out, "ci/policy.toml:7: expected deny, got allow: cat README.md");
    assert_holds(&run.out, "5 of 6 examples as expected.");
    assert_eq!((run.status, home.locate("ran").exists()), (1, false));

    home.write("ci/policy.toml", EXAMPLES.replace("\"cat README.md\",", ""));
    assert_eq!(home.darf(&["test", "ci/policy.toml"]).status, 0);
    for broken in ["", "denny = ['x']", "deny = [{ input = {} }]", "policy = 'none'\ndeny = ['x']"]
    {
        home.write("ci/policy.toml", broken);
        assert_eq!(home.darf(&["test", "ci/policy.toml"]).status, 2, "{broken}");
    }
}

#[test]
fn no_rule_is_removed_for_a_copy_that_claude_code_does_not_read() {
    let home = home();
    for text in [
        r#"{"permissions": {"deny": ["Bash(rm *)"], "deny": ["Bash(rm *)"]}}"#,
        r#"{"deny": ["Bash(rm *)"], "permissions": {"deny": ["Bash(rm *)"]}}"#,
    ] {
        home.write(SETTINGS, text);
        assert_eq!(home.darf(&["lint", "--fix"]).status, 1);
        assert_eq!(home.read(SETTINGS), text);
    }
}

#[test]
fn a_file_with_two_names_is_repaired_once_and_a_managed_one_not_even_by_name() {
    let home = home();
    home.write(SETTINGS, UNTIDY);
    home.link(".claude/settings.json", "../../../.claude/settings.json");
    assert_eq!(home.darf(&["lint", "--fix", "--json"]).json()["repairs"], 4);
    assert_eq!(home.read(SETTINGS), TIDIED);

    home.write("~/managed-settings.json", UNTIDY);
    home.darf(&["lint", "--fix", "../../managed-settings.json"]);
    assert_eq!(home.read("~/managed-settings.json"), UNTIDY);
}

#[test]
fn a_secret_that_lacks_its_quotes_is_not_printed() {
    let home = home();
    home.write(SETTINGS, "{\"env\": {\n\"DB_PASSWORD\": hunter2hunter2\n}}");
    assert_eq!(findings(&home)[0]["excerpt"], "\"DB_PASSWORD\": ***");
}
