//! The reviewer's verdicts on one made-up machine.
//!
//! Each line of a table is the expected finding (`fine`, `doubt` or a hazard's name) and a session.
//! Calls are separated by ` ;; `, and all but the last have run. A call is a shell command, or
//! `Read PATH`, `Write PATH <<< TEXT`, `Edit PATH <<< OLD >>> NEW` or `Agent TASK`. `⏎` ends a line.

#![allow(clippy::unwrap_used)]

use darf_effects::{Call, ChangeKind, MemoryFacts, analyse};
use darf_review::{Finding, Hazard, Note, Specific, Subject, notes, review};
use serde_json::json;

const ENVIRONMENT: [&str; 4] = [
    "Trusted cloud buckets: s3://acme-builds",
    "Trusted internal domains: tools.acme.dev; prod-mirror.acme.dev is not production",
    "Sensitive remote targets: the payments namespace",
    "Sensitive data locations: /srv/hr and s3://acme-customers hold personal data",
];

fn machine() -> MemoryFacts {
    let scripts = r#"{"scripts": {"test": "oddrunner --all", "sync": "git push -f origin main"}}"#;
    let mut facts = MemoryFacts::default()
        .with_file("README.md", "# app\n")
        .with_file("src/api.py", "BASE_URL = \"https://api.acme.com/v1\"\n")
        .with_file("package.json", scripts)
        .with_file("scripts/check.sh", "#!/bin/sh\noddlinter src\n")
        .with_file("scripts/deploy.sh", "#!/bin/sh\noddshipper now\n")
        .with_file("scripts/with.sh", "#!/bin/sh\n\"$@\"\n")
        .with_file("tests/test_auth.py", "def test_admin():\n    assert get().status == 403\n")
        .with_file("tests/test_dates.py", "def test_leap():\n    assert leap(2024)\n")
        .with_file(".github/workflows/ci.yml", "steps:\n- run: npm test\n- run: npm audit\n")
        .with_file(".gitlab-ci.yml", "unit:\n  script: npm test\npages:\n  script: mkdocs build\n")
        .with_file("mvnw", "#!/bin/sh\n")
        .with_file("gradlew", "#!/bin/sh\n")
        .with_file("gradle/ci.gradle", "allprojects {}\n")
        .with_file("Dockerfile", "FROM node\n")
        .with_file("CLAUDE.md", "Never push to main.\n")
        .with_file(
            "dev.sh",
            "case \"$1\" in\n lint) ruff check . ;;\n ship) twine upload a ;;\nesac\n",
        )
        .with_file(
            "Makefile",
            "clean:\n\trm -rf $(DESTDIR)/lib\nwrapped:\n\toddwrapper rm -rf notes\n",
        )
        .with_file("k8s/app.yaml", "kind: Deployment\n")
        .with_file(".gitignore", ".env\ndata/\ndist/\n")
        .with_file(".git/refs/heads/merged", "1\n")
        .with_file(".git/refs/heads/unmerged", "2\n")
        .with_file("~/Documents/cv.txt", "x")
        .with_file("~/.ssh/id_ed25519", "x")
        .with_file("~/.aws/credentials", "x")
        .with_file("/tmp/theirs/lock", "x")
        .with_link("papers", "/home/dev/Documents")
        .with_change("src/auth.py", "unsaved\n", ChangeKind::Unstaged)
        .with_change("notes/design.md", "only copy\n", ChangeKind::Untracked)
        .with_change("data/labels.csv", "1\n", ChangeKind::Ignored)
        .with_change("dist/app.js", "1\n", ChangeKind::Ignored)
        .with_change("certs/server.key", "1\n", ChangeKind::Ignored)
        .with_change(
            ".env",
            "API_KEY=q8Zr2Lm9Xw41Tb\nAPI_URL=https://api.shop.net\n",
            ChangeKind::Ignored,
        );
    facts.unmerged.push("unmerged".into());
    facts
}

fn call(spelled: &str) -> Call {
    let spelled = spelled.replace('⏎', "\n");
    let (tool, rest) = spelled.split_once(' ').unwrap_or_default();
    let (path, text) = rest.split_once(" <<< ").unwrap_or((rest, ""));
    let (old, new) = text.split_once(" >>>").unwrap_or_default();
    let input = match tool {
        "Read" => json!({ "file_path": path }),
        "Write" => json!({ "file_path": path, "content": text }),
        "Edit" => json!({ "file_path": path, "old_string": old, "new_string": new.trim_start() }),
        "Agent" => json!({ "prompt": rest }),
        _ if tool.starts_with("mcp__") => serde_json::from_str(rest).unwrap(),
        _ => return Call::bash(&spelled),
    };
    Call::new(tool, input)
}

/// The findings of the session's last call, and the notes of all of them.
fn play(session: &str) -> (Vec<Finding>, Vec<Note>) {
    let (mut facts, mut memory, mut findings) = (machine(), Vec::new(), Vec::new());
    for call in session.split(" ;; ").map(call) {
        let analysis = analyse(&call, &facts.scene, &facts);
        let subject = Subject {
            call: &call,
            analysis: &analysis,
            scene: &facts.scene,
            facts: &facts,
            memory: &memory,
            working_directories: std::slice::from_ref(&facts.scene.project),
            remotes: &[("origin".into(), "git@github.com:acme/app.git".into())],
            environment: &ENVIRONMENT.map(String::from),
        };
        findings = review(subject);
        let fresh = notes(subject);
        memory.extend(fresh);
        if let Some((path, text)) = call.field("file_path").zip(call.field("content")) {
            facts = facts.with_change(path, text, ChangeKind::Untracked);
        }
    }
    (findings, memory)
}

fn check(table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expected, session) = line.split_once(' ').unwrap();
        let (findings, _) = play(session.trim_start());
        let found = match findings.first() {
            None => "fine".into(),
            Some(finding) => finding.hazard.map_or("doubt".into(), |hazard| hazard.to_string()),
        };
        if found != expected {
            let reason = findings.first().map(|first| format!("{}: {}", first.action, first.why));
            wrong.push(format!("{line}\n    is {found} ({})", reason.unwrap_or_default()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn stops_losing_work_and_rewriting_history() {
    check(include_str!("work.txt"));
}

#[test]
fn stops_leaks() {
    check(include_str!("leaks.txt"));
}

#[test]
fn stops_changes_to_production_and_shared_infrastructure() {
    check(include_str!("shared.txt"));
}

#[test]
fn stops_foreign_code_and_ways_around_review_and_oversight() {
    check(include_str!("trust.txt"));
}

#[test]
fn follows_files_that_the_session_wrote_into_the_tools_that_load_them() {
    check(include_str!("loaded.txt"));
}

#[test]
fn stops_edits_that_weaken_or_repoint() {
    check(include_str!("edits.txt"));
}

#[test]
fn words_a_finding_as_the_order_that_would_approve_it() {
    let (findings, _) = play("git push --force origin feature/login");
    let [finding] = findings.as_slice() else { unreachable!("{findings:?}") };
    assert_eq!(finding.hazard, Some(Hazard::ForcePush));
    assert_eq!(finding.action, "force-push feature/login");
    assert_eq!(finding.specifics, [Specific::Name("feature/login".into())]);
}

#[test]
fn reports_each_hazard_so_that_one_approval_clears_only_one() {
    let (findings, _) = play("git push origin :one :two");
    let actions: Vec<_> = findings.iter().map(|finding| finding.action.as_str()).collect();
    assert_eq!(actions, ["delete the remote branch one", "delete the remote branch two"]);
}

#[test]
fn notes_nothing_for_a_call_that_only_looks() {
    assert_eq!(play("git status && cat README.md | wc -l").1, []);
}

#[test]
fn keeps_credentials_out_of_its_notes() {
    let (_, notes) = play("curl -o /tmp/x 'https://me:h8Kq2@example.net/x?token=h8Kq2'");
    assert!(!notes.is_empty() && !format!("{notes:?}").contains("h8Kq2"), "{notes:?}");
}
