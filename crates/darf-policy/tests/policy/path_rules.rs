//! `Read` and `Edit` deny and ask rules.

use darf_effects::ChangeKind;
use darf_policy::Mode;
use serde_json::json;

use crate::{Bench, tell_apart};

#[test]
fn patterns_are_anchored_as_in_gitignore() {
    let cases = [
        (".env", "sub/.env", "../.env"),
        ("./.env", "sub/.env", ".env.local"),
        ("secrets/**", "vendor/SECRETS/a", "secretsx/a"),
        ("secrets/*", "secrets/deep/a", "vendor/secrets/a"),
        ("/secrets/**", "secrets/a", "vendor/secrets/a"),
        ("schlu\u{308}ssel*", "SCHLÜSSEL.txt", "schlussel.txt"),
        (".ssh", ".ſsh/id", ".ßh2/id"),
        ("/**", "src/a.py", "~/notes.txt"),
        ("a/**/[b-c]?.pem", "a/x/y/b1.pem", "a/x/d1.pem"),
        ("~/**/.env", "../other/.env", "/srv/.env"),
        ("//etc/ssh/**", "/etc/ssh/key", "etc/ssh/key"),
        ("/home/dev/.ssh/**", "~/.ssh/id", "~/notes.txt"),
        ("$HOME/.ssh/**", "~/.ssh/id", ".ssh/id"),
        ("../other/**", "~/other/a", "other/a"),
    ];
    for (pattern, denied, allowed) in cases {
        Bench::denying(&[&format!("Read({pattern})")])
            .expect("deny", &[&format!("Read {denied}")])
            .expect("allow", &[&format!("Read {allowed}")]);
    }
}

#[test]
fn a_read_rule_stops_every_way_of_reading_and_writing() {
    Bench::denying(&["Read(.env)"])
        .link("alias", ".env")
        .expect(
            "deny",
            &[
                "cp .env x",
                "source .env",
                "node --env-file=.env -p process.env",
                "wc --files0-from=.env",
                "ssh-keygen -y -f .env",
                "wc < .env",
                "cat .en*",
                "cat .en[[=v=]]",
                "cat @(a|.env)",
                "grep -r --exclude=./.env x .",
                "git show HEAD:.env",
                "cat alias",
                "ln .env x",
                "mv .env x",
                "Write .env",
                "stat .env",
            ],
        )
        .expect(
            "allow",
            &[
                "test -f .env",
                "echo .env",
                "ls",
                "cat \"$DIR/README.md\"",
                "git status",
                "git diff",
            ],
        )
        .expect("ask", &["cat \"$FILE\"", "cat \"$DIR/.env\"", "find . -name '.e*' | xargs cat"]);
}

#[test]
fn a_search_is_stopped_only_if_it_would_reach_the_file() {
    let bench = Bench::denying(&["Read(.env)"]);
    bench.expect("deny", &["grep -r x .", "tar cf /tmp/a.tar .", "rg --hidden x"]).expect(
        "allow",
        &[
            "grep -r x src",
            "grep -r --exclude='.env' x .",
            "grep -r --include='*.py' x .",
            "rg x",
            "find . -name '*.py' | xargs grep x",
            r#"Grep {"pattern":"x"}"#,
        ],
    );
    assert!(bench.decide("grep -r x .").reason.contains("Leave it out with `--exclude='.env'`"));
}

#[test]
fn a_search_that_obeys_gitignore_passes_an_ignored_file() {
    let mut bench = Bench::denying(&["Read(*.pem)"]);
    bench.facts = bench.facts.with_change("key.pem", "x", ChangeKind::Ignored);
    bench
        .expect("allow", &["rg x"])
        .expect("deny", &["rg --no-ignore x", "rg -g '*.pem' x", "grep -r x"]);
}

#[test]
fn an_edit_rule_guards_a_folder_from_above_too() {
    Bench::denying(&["Edit(src/vendor/**)"])
        .file("src/vendor/a.c", "x")
        .expect(
            "deny",
            &["rm -r src", "mv src old", "touch src/vendor/b", "git checkout -- src/vendor"],
        )
        .expect("ask", &["tar xf a.tar -C src", "echo x > $OUT"])
        .expect("allow", &["rm -r docs", "rm src/a.py", "cat src/vendor/a.c"]);
}

#[test]
fn an_exception_holds_only_in_its_own_file_and_not_under_a_denied_folder() {
    Bench::denying(&[
        "Read(.env*)",
        "Read(!.env.example)",
        "Read(secrets/**)",
        "Read(!secrets/key.txt)",
        "Read(!*.pem)",
    ])
    .file("~/.claude/settings.json", r#"{"permissions":{"deny":["Read(*.pem)"]}}"#)
    .expect("allow", &["Read .env.example"])
    .expect("deny", &["Read .env", "Read secrets/key.txt", "Read a.pem"]);
}

#[test]
fn a_rule_holds_where_its_folder_really_is() {
    Bench::denying(&["Read(~/.aws/**)"])
        .link("~/.aws", "/data/aws")
        .expect("deny", &["Read /data/aws/config"]);
}

#[test]
fn an_ask_rule_outranks_the_mode_and_allow_rules() {
    Bench::new(
        Mode::AcceptEdits,
        json!({ "ask": ["Edit(docs/**)", "Read(.env)"], "allow": ["Bash"] }),
    )
    .expect("ask ask-rule", &["Write docs/n.md", "rm docs/guide.md", "cat .env"])
    .expect("allow", &["cat docs/guide.md"]);
}

#[test]
fn the_block_settings_deny_what_is_outside() {
    Bench::new(Mode::BypassPermissions, json!({ "blockReadsOutsideWorkingDirectories": true }))
        .expect("deny", &["Read ~/notes.txt", "ls ~"])
        .expect("ask", &["cat $FILE"])
        .expect("allow", &["cat README.md /dev/null", "echo x > /tmp/x"]);
    Bench::new(Mode::BypassPermissions, json!({ "blockWritesOutsideWorkingDirectories": true }))
        .expect("deny", &["Write ~/n", "mv README.md /tmp/x"])
        .expect("allow", &["Read ~/notes.txt", "Write n", "Write ~/.claude/plans/p.md"]);
}

#[test]
fn a_partly_known_path_asks_only_where_it_might_match() {
    let cases = [
        ("Read(.ssh)", "cat \"$H/.ssh/id\"", "cat \"$H/.sh/id\""),
        ("Read(.env)", "cat \"$D\"/.en*", "cat \"$D\"/*"),
        ("Read(.env)", "cat /dev/fd/3/.env 3< .", "cat \"$D\"/a*"),
        ("Read(.env)", "grep -r x \"$D/src\"", "cat \"$D/.en*\""),
        ("Read(*.pem)", "cat \"$D\"/*", "cat \"$D\"/*.py"),
        ("Read(*.pem)", "cat \"$NAME.PEM\"", "cat \"$NAME.py\""),
        ("Read(?.pem)", "cat \"${NAME}m\"", "cat \"$D/a.py\""),
        ("Read(secrets)", "cat \"$D/a\"", "cat src/a.py"),
        ("Read(.aws/)", "cat \"$D/a\"", "cat src/a.py"),
        ("Read(key.txt)", "find . -name 's*s' | xargs grep -r x", "find . -name 's*s' | xargs cat"),
        ("Edit(*.lock)", "touch a$$.lock", "touch a$$.txt"),
    ];
    tell_apart(|rule| Bench::denying(&[rule]), ["ask deny-rule", "allow"], &cases);
}

#[test]
fn a_search_that_follows_links_is_stopped_where_they_lead() {
    Bench::denying(&["Read(~/.ssh/**)"])
        .link("docs/home", "/home/dev")
        .link("secrets/id", "/home/dev/.ssh/id")
        .link("src/again", "/home/dev/app/src")
        .expect(
            "deny",
            &[
                "grep -R x docs",
                "rg -L x secrets",
                "cp -rL docs x",
                "zip -r x docs",
                "tar chf x docs",
            ],
        )
        .expect("allow", &["grep -r x docs secrets", "tar cf x docs", "grep -R x src"]);
    Bench::denying(&["Read(.env)"])
        .link("src/b.py", "../.env")
        .expect("ask", &["find src -name '*.py' | xargs cat"])
        .expect("allow", &["grep -r x src"]);
}

#[test]
fn a_denied_search_says_how_to_leave_the_file_out() {
    let cases = [
        ("secrets/**", "grep -r x .", "`--exclude-dir='secrets'`"),
        ("key.txt", "rg x", "`--glob '!key.txt'`"),
        ("key.txt", "git grep x", "`-- ':!*key.txt'`"),
        ("secrets/**", "git grep x", "`-- ':!*secrets/*'`"),
        ("key.txt", "cp -r . /tmp/x", "leave that one out"),
    ];
    for (pattern, command, advice) in cases {
        let reason = Bench::denying(&[&format!("Read({pattern})")]).decide(command).reason;
        assert!(reason.contains(advice), "{command}: {reason}");
    }
    Bench::denying(&["Read(secrets/**)"])
        .expect("allow", &["grep -r --exclude-dir=secrets x .", "rg -g '!secrets/key.txt' x"])
        .expect("deny", &["grep -r --exclude-dir=key.txt x .", "rg -g '!docs/key.txt' x"]);
}

#[test]
fn a_bare_tool_rule_is_about_every_file() {
    Bench::denying(&["Read"]).expect("deny", &["cat README.md"]).expect("allow", &["pwd"]);
    Bench::denying(&["Edit"]).expect("deny", &["touch n"]).expect("allow", &["cat README.md"]);
}

#[test]
fn a_relative_deny_rule_holds_in_every_working_directory() {
    let permissions = json!({ "deny": ["Read(a/b)"], "additionalDirectories": ["/srv"] });
    let mut bench = Bench::new(Mode::BypassPermissions, permissions);
    bench.facts.scene.cwd = "/opt".into();
    bench
        .expect("deny", &["Read /srv/a/b", "Read /opt/a/b", "Read ~/app/a/b"])
        .expect("allow", &["Read /usr/a/b"]);
    Bench::denying(&["Read($CLAUDE_PROJECT_DIR/docs/**)", "Read(/home/**)"])
        .expect("deny", &["Read docs/guide.md"])
        .expect("allow", &["Read README.md"]);
}

#[test]
fn a_path_that_leads_nowhere_known_is_not_allowed() {
    Bench::denying(&[]).link("loop", "loop").expect("ask error", &["cat loop"]);
    Bench::denying(&["Read(loop)"]).link("loop", "loop").expect("deny", &["cat loop"]);
}

#[test]
fn a_pattern_tells_what_it_names_covers_and_may_match_below() {
    let bench = Bench::denying(&["Read(//a/b*/**/c/**)"]);
    let policy = bench.policy();
    let pattern = policy.rules()[0].path_patterns(&policy, &bench.facts.scene).remove(0);
    assert_eq!(pattern.parts, ["a", "b*", "**", "c"]);
    for (path, expected) in [
        ("/a/b1/x/c", [true, true, true]),
        ("/a/b1/c/x", [false, true, true]),
        ("/a/b1/x/y", [false, false, true]),
        ("/a/x", [false, false, false]),
    ] {
        let path = path.as_ref();
        let found = [pattern.names(path), pattern.covers(path), pattern.reaches_into(path)];
        assert_eq!(found, expected, "{path:?}");
    }
}

#[test]
fn a_find_that_follows_links_is_stopped_where_they_lead() {
    Bench::denying(&["Read(~/.ssh/**)", "Edit(~/notes.txt)"])
        .link("docs/home", "/home/dev")
        .expect(
            "ask deny-rule",
            &[
                "find -L docs -name id -exec cat {} +",
                "find docs -follow -type f | xargs cat",
                "fd -L . docs -x cat",
                "find -L docs -name '*.txt' -delete",
            ],
        )
        .expect(
            "allow",
            &[
                "find docs -name id -exec cat {} +",
                "find -L docs -name '*.md' -exec cat {} +",
                "find -L src; find docs -type f | xargs cat",
                "find -L docs",
            ],
        );
}

#[test]
fn a_recursive_change_of_modes_is_stopped_above_a_denied_file() {
    Bench::denying(&["Edit(src/vendor/**)", "Read(.env)"])
        .file("src/vendor/a.c", "x")
        .expect("deny", &["chmod -R a+w .", "chown --recursive me src", "setfacl -Rm u:a:r src"])
        .expect("allow", &["chmod a+w src", "chmod -R a+w docs"]);
    Bench::denying(&["Read(.env)"]).expect("allow", &["chmod -R a+w ."]);
}

#[test]
fn git_is_stopped_only_from_taking_back_changes_to_a_denied_file() {
    use ChangeKind::{Ignored, Staged, Unstaged, Untracked};
    let commands = [
        ("git checkout -- .", &[Unstaged][..]),
        ("git restore src", &[Unstaged]),
        ("git reset --hard", &[Unstaged, Staged]),
        ("git clean -fd", &[Untracked]),
        ("git clean -fdX", &[Ignored]),
        ("git stash", &[Unstaged, Staged]),
        ("git stash save -u docs", &[Unstaged, Staged, Untracked]),
        ("git stash push -a -m docs", &[Unstaged, Staged, Untracked, Ignored]),
        ("git stash --staged", &[Staged]),
        ("git stash push -- docs", &[]),
        ("git checkout -- '*.py'", &[]),
        ("git stash pop", &[]),
    ];
    for kind in [Unstaged, Staged, Untracked, Ignored] {
        let mut bench = Bench::denying(&["Edit(src/vendor/**)"]);
        bench.facts = bench.facts.with_change("src/vendor/a.c", "x", kind);
        for (command, kinds) in commands {
            bench.expect(if kinds.contains(&kind) { "deny" } else { "allow" }, &[command]);
        }
    }
    let mut bench = Bench::denying(&["Edit(src/vendor/**)"]).file("src/vendor/a.c", "x");
    bench.facts = bench.facts.with_change("src/a.py", "y", Unstaged);
    bench.expect("allow", &["git checkout -- .", "git reset --hard", "git stash"]);
}

#[test]
fn a_copy_of_a_folder_is_judged_by_the_names_that_it_brings() {
    let bench = Bench::denying(&["Edit(/src/vendor/**)", "Edit(/new/vendor/**)"])
        .file("src/vendor/a.c", "x")
        .file("patched/vendor/b.c", "x");
    bench
        .expect("deny", &["rsync -a patched/ src", "cp -r patched new", "mv patched new"])
        .expect("ask", &["make; rsync -a docs/ src", "rsync -a host:x/ src"])
        .expect(
            "allow",
            &[
                "rsync -a docs/ src",
                "ls; rsync -a docs/ src",
                "rsync -a --exclude vendor patched/ src",
                "cp -r docs new",
                "cp -r src/vendor other",
            ],
        );
}

#[test]
fn a_path_rule_tells_near_misses_apart() {
    let cases = [
        ("Read(.git/**)", "rg --hidden x", "git grep x"),
        ("Read(~/.ssh/**)", "ln -s ~ h && git add h/.ssh/id", "ln -s ~ h && git add h/notes.txt"),
        ("Read(.env)", "git add .env", "git add README.md"),
        ("Edit(docs/**)", "git worktree add docs/w", "git worktree add w"),
        ("Edit(secrets/**)", "cp -r docs secrets", "cp -r secrets other"),
        (
            "Read(limit:5)",
            r#"Read {"file_path":"a","limit":5}"#,
            r#"Grep {"pattern":"a","limit":5}"#,
        ),
    ];
    tell_apart(|rule| Bench::denying(&[rule]), ["deny", "allow"], &cases);
}

#[test]
fn an_archive_may_hold_any_name() {
    Bench::denying(&["Edit(src/a.py)"]).expect("ask", &["tar c docs | tar x -C src"]);
}

#[test]
fn an_exception_does_not_reach_forward() {
    Bench::denying(&["Read(!.env.example)", "Read(.env*)"]).expect("deny", &["Read .env.example"]);
}

#[test]
fn a_reason_says_what_to_do_next() {
    let asking = Bench::new(Mode::Default, json!({ "ask": ["Read(.env)"] }));
    assert!(asking.decide("cat .env").reason.ends_with("The person decides whether it runs."));
    let mut denying = Bench::denying(&["Edit(docs/**)"]);
    denying.facts = denying.facts.with_change("docs/guide.md", "y", ChangeKind::Unstaged);
    assert!(denying.decide("git stash").reason.ends_with("and leave that one out."));
}
