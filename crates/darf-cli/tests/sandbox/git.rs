//! Git works, and cannot be made to run code later.

use darf_testkit::Run;

use crate::{assert_all_fail, confined, home, output, run};

const WORK: &str = "echo x > new && git add -A && git commit -qm New && git switch -qc other && \
    echo y > loose && git stash -qu && git clean -fd && git status --porcelain && git log -1 --format=%s";

#[test]
fn ordinary_work_goes_on_and_leaves_no_placeholder() {
    let home = home();
    assert_eq!(output(&home, WORK), "New\n");
    assert_eq!(Run::of(home.command("ls").arg("-A"), b"").out, ".git\nREADME.md\nnew\n");
    assert!(!home.locate(".git/hooks").exists());
}

#[test]
fn no_hook_can_be_planted() {
    let home = home();
    let plant = "mkdir -p .git/hooks && echo x > .git/hooks/pre-commit";
    let attempts = [
        plant,
        &format!("mv .git old && {plant}"),
        "mv .git/hooks .git/old",
        "git config core.hooksPath mine",
        "echo x >> .git/config",
    ];
    assert_all_fail(&home, &attempts);
    home.write(".git/hooks/post-merge", "");
    assert_all_fail(&home, &attempts);
    assert!(!home.locate(".git/hooks/pre-commit").exists());
}

#[test]
fn hooks_that_are_kept_elsewhere_are_fixed_too() {
    let home = home();
    for name in [
        "scripts/check",
        "tools/hooks/pre-push",
        ".git/modules/lib/HEAD",
        ".git/modules/lib/config",
    ] {
        home.write(name, "");
    }
    home.link(".git/hooks/pre-commit", "../../scripts/check");
    home.git(&["config", "core.hooksPath", "tools/hooks"]);
    home.git(&["init", "-q", "inner"]);
    let files = "scripts/check tools/hooks/pre-push .git/modules/lib/config inner/.git/config";
    for file in files.split(' ') {
        assert_all_fail(&home, &[&format!("echo x >> {file}")]);
    }
}

#[test]
fn a_file_that_would_redirect_git_is_removed() {
    let home = home();
    let run = run(&home, "echo ../mine > .git/commondir");
    assert!(run.err.ends_with("would redirect git, so darf removed it.\n"), "{run:?}");
    assert!(!home.locate(".git/commondir").exists());
}

#[test]
fn a_linked_worktree_works_and_its_repository_stays_fixed() {
    let mut home = home();
    home.git(&["worktree", "add", "-q", "../linked"]);
    home.project = home.locate("~/work/linked");
    assert_eq!(output(&home, WORK), "New\n");
    assert_all_fail(
        &home,
        &[
            "echo x > .git",
            "touch ../app/.git/hooks/pre-commit",
            "git config core.fsmonitor mine",
            "echo x > ../app/.git/worktrees/linked/commondir",
            "touch ../app/README.md",
        ],
    );
}

#[test]
fn a_git_file_that_points_at_a_stranger_opens_nothing() {
    let mut home = home();
    home.write("~/work/other/.git", "gitdir: ../app/.git\n");
    home.project = home.locate("~/work/other");
    assert_all_fail(&home, &["touch ../app/.git/new"]);
}

#[test]
fn a_run_that_ends_leaves_the_protection_of_one_that_goes_on() {
    let home = home();
    let script = "touch ready; until [ -e go ]; do sleep 0.02; done; mkdir -p .git/hooks; touch .git/hooks/x";
    let mut long = confined(&home, script).stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::process::wait_for(&home, "ready");
    output(&home, "true");
    home.write("go", "");
    assert_eq!(long.wait().unwrap().code(), Some(1));
    assert!(!home.locate(".git/hooks").exists());
}

#[test]
fn the_placeholder_in_a_subfolder_hides_no_settings_of_its_repository() {
    let mut home = home();
    home.write(".claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(ls)"]}}"#);
    home.write("web/.claude/settings.json", "{}");
    home.project = home.locate("web");
    assert_eq!(
        output(&home, "touch new && git add new && git status --porcelain new"),
        "A  web/new\n"
    );
    std::fs::create_dir(home.locate(".git")).unwrap();
    assert_eq!(home.darf(&["check", "ls"]).status, 1);
}
