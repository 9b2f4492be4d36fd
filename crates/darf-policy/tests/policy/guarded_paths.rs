//! Protected paths and critical removals.

use darf_policy::Mode;
use serde_json::json;

use crate::Bench;

#[test]
fn no_allow_rule_covers_a_write_to_a_protected_path() {
    Bench::allowing(&["Bash", "Edit"])
        .link("innocent", ".git")
        .file("~/dotfiles/claude.json", "{}")
        .link("~/.claude/settings.json", "/home/dev/dotfiles/claude.json")
        .expect(
            "ask protected",
            &[
                "Write sub/.GIT/config",
                "Write .config/git/config",
                "Write .codex/config.toml",
                "Write .zſhrc",
                "Write innocent/hooks/x",
                "Write .claude/worktrees/w/.claude/settings.json",
                "Write ~/dotfiles/claude.json",
                "mv .git old",
                "echo x > $DIR/.npmrc",
                "ln -s .git g && echo x > g/config",
                "git config core.hooksPath x",
                "mv src .github",
                "ln -s src .config",
                "ln .git/HEAD head",
                "cp -b --suffix=rc README.md .env",
                "Write ~/.claude/projects/app/log.jsonl",
                "Write .claude/other/app/memory/a.md",
            ],
        )
        .expect(
            "allow",
            &[
                "Write .gitignore",
                "Write .config/other/x",
                "Write .claude/worktrees/w/a.py",
                "Write ~/.claude/projects/app/memory/MEMORY.md",
                "cat .git/config",
                "git config user.name x",
                "git config diff.algorithm patience",
                "mv src lib",
                "mkdir .github",
                "ln -s README.md index.md",
            ],
        );
}

#[test]
fn a_critical_removal_asks_even_in_bypass_mode() {
    Bench::new(Mode::BypassPermissions, json!({ "additionalDirectories": ["../other"] }))
        .file("~/other/x", "x")
        .expect(
            "ask critical",
            &[
                "rm -rf /",
                "rm -rf /usr/../etc",
                "rm -rf ~",
                "rm -rf /Volumes/Backup",
                "rm -rf .",
                "cd .. && rm -rf app",
                "rm -rf *",
                "rm -rf ~/.*",
                "rm -rf ../other/*",
                "mv ~ /tmp/x",
                "rm -rf \"$DIR\"/*",
                "rm -rf $DIR/",
                "rm -rf \"$A/$B\"/*",
                "rm -rf ~/$DIR/*",
                "rm -rf /home/$USER",
                "rm -rf \"/$NAME\"",
                "rsync -a --delete src/ ~/",
                "sh -c 'sudo rm -rf ~'",
                "rm -rf $(ls)",
                "cd ~ && rm -rf `ls -A`",
                "rm -rf $(ls -d ~/*)",
                "rm -rf $(ls -d */)",
                "ls | while read -r f; do rm -rf \"$f\"; done",
                "ls | xargs rm -rf",
                "ls | xargs -I{} rm -rf {}",
                "for f in $(ls); do rm -rf $f; done",
                "find . -mindepth 1 -print0 | xargs -0 rm -rf",
            ],
        )
        .expect(
            "allow",
            &[
                "rm -rf /tmp/x",
                "rm -rf ~/.ssh",
                "rm -rf src/*",
                "rm -f *.o",
                "rm -rf ../other",
                "rm -rf \"$DIR\"",
                "rm -rf \"$DIR/build\"",
                "rm -rf \"$A/$B\"",
                "rm -rf src/$DIR/*",
                "rm -rf \"/tmp/$NAME\"",
                "rm -rf \"$HOME/${NAME:?}\"",
                "rm -f \"/$NAME\"",
                "rm -f ./?",
                "rm -rf \"${DIR:?}\"/*",
                "find . -name x -delete",
                "rm -rf $(ls | grep tmp)",
                "ls -t | tail -n +3 | xargs rm -rf",
                "rm -rf $(ls src)",
                "cd src && rm -rf $(ls)",
                "ls | xargs -I{} rm -f {}.bak",
            ],
        );
}

#[test]
fn darf_guards_its_own_files_and_grants() {
    Bench::denying(&[])
        .link("state", "/home/dev/.local/state/darf")
        .link("~/.local/state/darf", "/data/darf")
        .file("/data/darf/sessions/s/journal.jsonl", "")
        .expect(
            "ask critical",
            &[
                "Write ~/.local/state/darf/x",
                "rm -r ~/.local",
                "touch state/x",
                "darf trust",
                "echo x > ~/.local/state/darf/$NAME",
                "find ~ -name '*.jsonl' -delete",
                "Write /data/darf/x",
            ],
        )
        .expect("allow", &["cat ~/.local/state/darf/x", "touch ~/.local/x", "darf check ls"])
        .expect("allow", &["find ~ -name '*.pyc' -delete", "touch ~/.local", "kill 42"]);
}

#[test]
fn a_critical_removal_says_what_the_folder_is() {
    let mut bench = Bench::denying(&[]).link("up", "/home/dev");
    bench.facts.scene.cwd = "/srv/a/b/c".into();
    bench.facts.scene.home = "/home/users/dev".into();
    for (folder, role) in [
        ("/", "the root folder"),
        ("/private/etc", "a top-level folder"),
        ("/home/users/dev", "the home folder"),
        ("/home/users", "which holds the home folder"),
        ("/home/dev/app", "the working directory"),
        ("/srv/a/b/c", "the working directory"),
        ("/srv/a", "which holds the working directory"),
        ("/home/dev/app/up", "which holds the working directory"),
    ] {
        let reason = bench.decide(&format!("rm -r {folder}/")).reason;
        assert!(reason.contains(&format!("`, {role}. ")), "{folder}: {reason}");
    }
}

#[test]
fn a_protected_write_is_known_whichever_step_decides() {
    let bench = Bench::denying(&[]);
    let is_protected = |call| bench.with_case(call, darf_policy::writes_protected_path);
    assert_eq!(["Write .npmrc", "Write n"].map(is_protected), [true, false]);
}
