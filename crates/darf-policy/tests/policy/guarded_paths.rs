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
                "Write innocent/hooks/x",
                "Write .claude/worktrees/w/.claude/settings.json",
                "Write ~/dotfiles/claude.json",
                "mv .git old",
                "echo x > $DIR/.npmrc",
                "ln -s .git g && echo x > g/config",
                "git config core.hooksPath x",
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
                "sh -c 'sudo rm -rf ~'",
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
                "rm -rf \"${DIR:?}\"/*",
                "find . -name x -delete",
            ],
        );
}

#[test]
fn darf_guards_its_own_files_and_grants() {
    Bench::denying(&[])
        .link("state", "/home/dev/.local/state/darf")
        .expect(
            "ask critical",
            &["Write ~/.local/state/darf/x", "rm -r ~/.local", "touch state/x", "darf trust"],
        )
        .expect("allow", &["cat ~/.local/state/darf/x", "touch ~/.local/x", "darf check ls"]);
}
