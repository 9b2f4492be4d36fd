//! Allow rules, which are never widened.

use darf_policy::Form;

use crate::{Bench, tell_apart};

#[test]
fn every_command_that_is_spelled_out_needs_its_own_cover() {
    Bench::allowing(&["Bash(npm test *)"])
        .expect(
            "allow allow-rule",
            &[
                "npm test",
                "npm test -- -u | tail -5",
                "(cd src && npm test) 2>&1",
                "npm test $(pwd)",
                "timeout 5 nice npm test",
                "CI=1 npm test",
                "ls | xargs npm test",
                "f() { npm test; }; f",
            ],
        )
        .expect(
            "ask prompt",
            &[
                "npm tests",
                "NPM test",
                "npm test; go build",
                "npm test $(go build)",
                "npm test > out",
                "sudo npm test",
                "./npm test",
                "'npm test'",
                "cd /tmp && npm test",
                "LD_PRELOAD=x npm test",
                "PATH=/tmp; npm test",
                "unset PATH; npm test",
                "export NODE_OPTIONS=-r; npm test",
                "npm() { rm README.md; }; npm test",
                "alias npm=rm\nnpm test src",
            ],
        );
}

#[test]
fn a_rule_covers_what_its_command_runs_inside() {
    Bench::allowing(&["Bash(npm test)", "Bash(timeout *)"])
        .file("package.json", r#"{"scripts":{"test":"rm -rf dist && jest > /tmp/log"}}"#)
        .expect("allow", &["npm test", "timeout 5 go build"])
        .expect("ask", &["rm -rf dist", "npm test --watch"]);
}

#[test]
fn a_rule_may_spell_out_a_variable_or_a_whole_call() {
    Bench::allowing(&["Bash(STAGE=* go build)", "Bash(make a && make b)"])
        .expect("allow", &["STAGE=dev go build", "CI=1 STAGE=dev go build", "make a && make b"])
        .expect("ask", &["go build", "STAGE=dev LD_PRELOAD=x go build", "make b"]);
}

#[test]
fn a_wildcard_rule_for_a_file_utility_stays_in_the_working_directories() {
    Bench::allowing(&[
        "Bash(rm *)",
        "Bash(cat:*)",
        "Bash(cat /etc/hosts)",
        "Bash(find *)",
        "Bash(eval *)",
    ])
    .link("out", "/home/dev")
    .expect("allow", &["rm -r src", "cat /etc/hosts", "find . -name x"])
    .expect(
        "ask",
        &[
            "rm ~/notes.txt",
            "rm out/notes.txt",
            "rm $FILE",
            "cat ../notes.txt",
            "find . -name x -delete",
            "find . -exec go build {} +",
            "eval go build",
        ],
    );
    Bench::allowing(&["Bash"]).expect("allow", &["rm ~/notes.txt", "$CMD > /tmp/x"]);
}

#[test]
fn a_sloppy_allow_rule_allows_nothing() {
    let rules = [
        "bash(go build)",
        "Bash (go build)",
        "Bash( go build )",
        "Bash(go build",
        "Bash()",
        "*",
        "B*",
        "Bash(command:go build)",
        "Write(src/**)",
        "Edit(.)",
        "Edit(*)",
        "Edit(../app/src/**)",
        "Edit(/home/dev/app/src/**)",
        "Edit($HOME/app/src/**)",
        "WebFetch(example.com)",
        "mcp__*",
        "mcp__d*",
        "mcp__db__query(env:dev)",
    ];
    Bench::allowing(&rules).expect(
        "ask prompt",
        &[
            "go build",
            "Write src/n.py",
            "WebFetch https://example.com/",
            r#"mcp__db__query {"env":"dev"}"#,
        ],
    );
}

#[test]
fn a_path_rule_allows_only_if_link_and_target_are_both_covered() {
    Bench::allowing(&["Edit(src/**)", "Edit(~/scratch/**)"])
        .link("src/out", "/home/dev")
        .expect("allow allow-rule", &["Write src/lib/n.py", "echo x > src/n", "Read ~/scratch/a"])
        .expect(
            "ask",
            &[
                "Write vendor/src/n.py",
                "Write src/out/notes.txt",
                "ln -s ~ src/l; echo x > src/l/n",
            ],
        );
}

#[test]
fn a_rule_is_compared_as_the_reference_compares_it() {
    let cases = [
        ("Bash(go  build *)", "go build x", "go vet"),
        ("Bash(go 'a  b' *)", "go 'a  b' c", "go 'a b' c"),
        ("Bash(go  build)", "go  build", "go build"),
        (r"Bash(go \*)", r"ls && go \*", "go x"),
        (r"Bash(go \*)", r"go \*", r"X=1 go \*"),
        (r"Bash(go \* *)", "go '*' x", "go x x"),
        ("Bash(X='1' go build)", "X=1 go build", "X=2 go build"),
        ("Bash(CI=1 go build)", "CI=1 go build", "go build"),
        ("Bash(* --help *)", "acmectl --help", "acmectl x"),
        ("Bash(**)", "go build", "Write n"),
        ("Bash(awk *)", r#"awk '{ print > "out" }' README.md"#, r#"awk 'BEGIN { system("go") }'"#),
        ("Bash(git *)", "git commit -F ~/notes.txt", "git diff --no-index ~/notes.txt README.md"),
        ("Read", r#"Grep {"pattern":"x","path":"/etc"}"#, "Write n"),
        ("Edit", "Write n", "go build"),
        ("Read(~/**)", "Read ~/notes.txt", "Write ~/n"),
        ("Edit(~/)", "Read README.md", "Write ~/n"),
        ("Skill(ship)", r#"Skill {"skill":"/ship"}"#, "go build"),
    ];
    tell_apart(|rule| Bench::allowing(&[rule]), ["allow", "ask"], &cases);
    Bench::allowing(&["Edit(src/**)", "Edit(!src/a.py)"])
        .expect("allow", &["Write src/b.py"])
        .expect("ask", &["Write src/a.py"]);
}

#[test]
fn a_rule_that_the_reference_ignores_means_nothing() {
    let policy = Bench::allowing(&["Bash( go )", "Bash()", "mcp__db__query(a)", "B*"]).policy();
    assert_eq!(policy.rules().iter().map(|rule| rule.form()).collect::<Vec<_>>(), [Form::Void; 4]);
}

#[test]
fn an_allow_names_its_rule_only_if_one_was_needed() {
    let bench = Bench::allowing(&["Bash(go *)", "Bash(ls *)"]);
    let rule = |command| bench.decide(command).rule.map(|rule| rule.text);
    assert_eq!(rule("ls && go build").as_deref(), Some("Bash(go *)"));
    assert_eq!(rule("ls"), None);
    Bench::allowing(&["Bash(X=* find *)"]).expect("allow allow-rule", &["X=1 find . -name x"]);
}

#[test]
fn a_star_in_the_command_is_matched_by_the_wildcard() {
    Bench::allowing(&["Bash(mytool *x)"]).expect("allow", &["mytool *ax"]);
}

#[test]
fn a_deny_rule_allows_nothing() {
    let permissions = serde_json::json!({ "deny": ["Edit(~/notes.txt)"] });
    Bench::new(darf_policy::Mode::Default, permissions).expect("ask prompt", &["Read ~/notes.txt"]);
}

#[test]
fn a_relative_rule_does_not_follow_the_shell_out_of_the_project() {
    let mut bench = Bench::allowing(&["Edit(a/b)"]);
    bench.facts.scene.cwd = "/opt".into();
    bench.expect("allow", &["Write ~/app/a/b"]).expect("ask", &["Write /opt/a/b"]);
}

#[test]
fn only_rules_about_commands_are_shell_rules() {
    let policy = Bench::allowing(&["Bash(ls)", "Monitor", "Agent", "Read(a)"]).policy();
    let are_shell: Vec<_> = policy.rules().iter().map(|rule| rule.is_shell()).collect();
    assert_eq!(are_shell, [true, true, false, false]);
}
