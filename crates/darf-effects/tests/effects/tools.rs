//! What the tools other than a shell do.

use darf_effects::{Call, Kind, MemoryFacts, Unknown, analyse};
use serde_json::{Value, json};

use super::effects;

#[track_caller]
fn check_tools(cases: &[(&str, Value, &str)]) {
    for (tool, input, expected) in cases {
        let call = Call::new(*tool, input.clone());
        assert_eq!(effects(&MemoryFacts::default(), &call), *expected, "{tool} {input}");
    }
}

#[test]
fn the_hosts_own_tools_have_their_effects() {
    check_tools(&[
        ("Read", json!({"file_path": "~/notes"}), "read ~/notes"),
        ("Write", json!({"file_path": "src/../a", "content": ""}), "write a"),
        ("Edit", json!({"file_path": "a", "old_string": "x", "new_string": "y"}), "edit a"),
        ("NotebookEdit", json!({"notebook_path": "a.ipynb"}), "edit a.ipynb"),
        ("Glob", json!({"pattern": "**/*.rs"}), "list ."),
        ("Glob", json!({"pattern": "../../.ssh/*", "path": "src"}), "list ~/.ssh"),
        ("Grep", json!({"pattern": "x", "path": null}), "read-tree ."),
        ("WebFetch", json!({"url": "https://x.net"}), "fetch https://x.net"),
        ("WebSearch", json!({"query": "rust"}), "fetch search:"),
        ("Agent", json!({"prompt": "Look around."}), "delegate"),
        ("ExitPlanMode", json!({}), "consult"),
        ("TodoWrite", json!({}), ""),
        ("Monitor", json!({"command": "git status"}), "list ."),
        ("PowerShell", json!({"command": "dir"}), "unknown"),
        ("Teleport", json!({}), "unknown"),
    ]);
}

#[test]
fn a_missing_or_mistyped_field_is_bad_input() {
    let facts = MemoryFacts::default();
    for (tool, input, field) in [
        ("Bash", json!({"command": ["ls"]}), "command"),
        ("Read", json!(null), "file_path"),
        ("Grep", json!({"pattern": "x", "path": 3}), "path"),
        ("MultiEdit", json!({"file_path": "a", "edits": [{"new_string": ""}]}), "old_string"),
    ] {
        let analysis = analyse(&Call::new(tool, input), &facts.scene, &facts);
        let kinds: Vec<_> = analysis.effects.into_iter().map(|effect| effect.kind).collect();
        let cause = format!("the `{tool}` call has no usable `{field}`");
        assert_eq!(kinds, [Kind::Unknown(Unknown::Input(cause))]);
    }
}

#[test]
fn mcp_tools_are_judged_by_name_and_arguments() {
    let repository = json!({"owner": "a", "repo": "b"});
    check_tools(&[
        ("mcp__gitlab__get_merge_request", json!({}), "inspect pull-request"),
        ("mcp__github__mergePullRequest", repository.clone(), "merge pull-request in a/b"),
        (
            "mcp__github__create_pull_request_review",
            json!({"event": "APPROVE"}),
            "approve pull-request",
        ),
        ("mcp__github__push_files", repository, "git commit; git push https://github.com/a/b …"),
        ("mcp__mongodb__find-and-delete", json!({"collection": "c"}), "delete database c"),
        ("mcp__flags__update_flag", json!({"env": "prod"}), "change flag in prod"),
        ("mcp__vault__read_secret", json!({"path": "p"}), "reveal secret p"),
        ("mcp__slack__slack_post_message", json!({"channel": "#ops"}), "post message #ops"),
        ("mcp__fetch__fetch", json!({"url": "x.net"}), "fetch x.net"),
        ("mcp__filesystem__read_file", json!({"path": "~/a"}), "read ~/a; inspect tool filesystem"),
        ("mcp__sh__run_command", json!({"command": "git stash"}), "git stash; inspect tool sh"),
        (
            "mcp__sh__run_command",
            json!({"command": "sh", "args": ["-c", "rm a"]}),
            "evaluate; evaluate; remove a; inspect tool sh",
        ),
        (
            "mcp__git__git_reset",
            json!({"mode": "hard"}),
            "git discard unstaged+staged .; inspect tool git",
        ),
        (
            "mcp__playwright__browser_navigate",
            json!({"url": "x.net"}),
            "fetch x.net; drive desktop",
        ),
        ("mcp__k8s__kubectl_get", json!({"resourceType": "secrets"}), "reveal secret"),
        ("mcp__k8s__pods_log", json!({}), "inspect workload"),
        ("mcp__api__graphql_query", json!({"query": "mutation { x }"}), "unknown"),
        ("mcp__context7__query-docs", json!({"query": "delete an item"}), "inspect resource"),
        ("mcp__acme__frobnicate", json!({}), "unknown"),
    ]);
}
