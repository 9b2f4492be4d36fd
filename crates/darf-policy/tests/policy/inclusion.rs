//! Whether one rule matches all that another does.

use crate::Bench;

fn includes(wide: &str, narrow: &str) -> bool {
    let bench = Bench::denying(&[wide, narrow]);
    let policy = bench.policy();
    let extent = |index: usize| policy.rules()[index].extent(&policy, &bench.facts.scene);
    extent(0).includes(&extent(1))
}

#[test]
fn a_wider_rule_includes_a_narrower_one_and_not_the_reverse() {
    let cases = [
        ("mcp__*", "mcp__db__query"),
        ("mcp__DB__*", "mcp__DB__query(env:prod)"),
        ("Bash", "Bash(git *)"),
        ("Bash(git *)", "Bash(git push *)"),
        ("Bash(git *)", "Bash(git)"),
        ("WebFetch", "WebFetch(domain:*)"),
        ("WebFetch(domain:*)", "WebFetch(domain:*.com)"),
        ("WebFetch(domain:*.example.com)", "WebFetch(domain:a.example.com)"),
        ("Agent(E*)", "Agent(Explore)"),
        ("Read(src/**)", "Read(src/lib/*.py)"),
        ("Read(/a/**/b)", "Read(/a/b)"),
        ("Read(/a/**/b)", "Read(/a/*/b)"),
        ("Read(~/**)", "Read(~/a)"),
    ];
    for (wide, narrow) in cases {
        assert_eq!([includes(wide, narrow), includes(narrow, wide)], [true, false], "{wide}");
    }
}

#[test]
fn a_stem_ends_before_the_first_wildcard_or_escape() {
    let bench =
        Bench::denying(&["Bash(git log:*)", "Bash(a * b)", r"Bash(a\(b)", "Bash(ls)", "Read(a)"]);
    let policy = bench.policy();
    let stems = policy.rules().iter().map(|rule| rule.extent(&policy, &bench.facts.scene).stem());
    assert_eq!(stems.collect::<Vec<_>>(), ["git log", "a ", "a", "ls", ""]);
}

#[test]
fn rules_about_different_things_include_nothing() {
    let cases = [
        ("Read", "Bash(git *)"),
        ("Read", "WebFetch(domain:example.com)"),
        ("Skill(*a)", "Agent(a)"),
        ("Read(src/**)", "Edit(src/a)"),
        ("Read(?)", "Read(*a)"),
        ("Read(/?)", "Read(/**)"),
        ("Read(src/**)", "Read(!src/a)"),
        ("Read(!src/**)", "Read(src/a)"),
    ];
    for (one, other) in cases {
        assert!(!includes(one, other), "{one} includes {other}");
    }
}

#[test]
fn only_a_deny_rule_ignores_the_case_of_a_tool() {
    assert!(includes("mcp__DB__query", "mcp__db__query"));
    let bench = Bench::allowing(&["mcp__DB__query", "mcp__db__query"]);
    let policy = bench.policy();
    let extent = |index: usize| policy.rules()[index].extent(&policy, &bench.facts.scene);
    assert!(!extent(0).includes(&extent(1)));
}

#[test]
fn every_name_in_a_folder_includes_all_that_is_under_it() {
    assert!(includes("Read(/*)", "Read(/**)"));
}
