//! What git does.

use darf_effects::{Call, MemoryFacts, Text, Via, analyse};

use super::check;

fn project() -> MemoryFacts {
    MemoryFacts::default().with_file("src/a.py", "x = 1\n").with_file(".env", "KEY=1\n")
}

fn configured(settings: &[(&str, &str)]) -> MemoryFacts {
    let mut facts = project();
    let settings = settings.iter().map(|(key, value)| ((*key).into(), (*value).into()));
    facts.repository.config.extend(settings);
    facts
}

#[test]
fn commands_that_look_only_read() {
    check(
        &project(),
        &[
            ("git status -s", "list ."),
            ("git -C src log --grep /etc/passwd -3", "list src"),
            ("git diff main...HEAD", "list ."),
            ("git diff $(git merge-base main HEAD)", "list .; list ."),
            ("git branch -a --contains abc", "list ."),
            ("git tag -l 'v*'", "list ."),
            ("git config --get user.name", "list ."),
            ("git config get user.name", "list ."),
            ("git stash show -p", "list ."),
            ("git clean -nxd", "list ."),
            ("git remote -v", "list ."),
            ("git ls-remote --tags origin", "list ."),
            ("git push --help", ""),
        ],
    );
}

#[test]
fn a_named_file_is_read_wherever_git_keeps_it() {
    check(
        &project(),
        &[
            ("git show HEAD:.env", "list .; read .env"),
            ("git -C src show HEAD~2:.env", "list src; read .env"),
            ("git -C src cat-file -p :0:./a.py", "list src; read src/a.py"),
            ("git log -p -- .env", "list .; read .env"),
            ("git log --oneline -- .env", "list .; probe .env"),
            ("git log -L1,5:.env", "list .; read .env"),
            ("git diff --no-index /dev/null ~/notes", "list .; read ~/notes"),
            ("git blame -L 1,2 HEAD .env", "list .; read .env"),
            ("git grep KEY -- src", "read-tree src"),
            ("git config -f ~/.aws/credentials -l", "read ~/.aws/credentials"),
            ("git ls-files -X ~/notes", "list .; read ~/notes"),
            ("git diff --output=out", "list .; write out"),
            ("git archive -o /tmp/a.tar HEAD", "read-tree .; write /tmp/a.tar"),
        ],
    );
}

#[test]
fn a_push_names_its_remote_and_refs() {
    check(
        &project(),
        &[
            ("git push", "git push origin feature/login"),
            ("git push -uf origin HEAD", "git push origin +feature/login"),
            ("git push --force-with origin main", "git push origin +main"),
            ("git push origin +HEAD:refs/heads/main dev", "git push origin +main dev"),
            ("git push origin :old", "git push origin :old"),
            ("git push --del origin old", "git push origin :old"),
            ("git push origin v1.2.0", "git push origin tags/v1.2.0"),
            ("git push --mirror backup", "git push backup +:*"),
            ("git push -nf", "git fetch origin"),
            ("git push -n --no-dry-run", "git push origin feature/login"),
            (
                "git push origin $(git branch --show-current)",
                "list .; git push origin feature/login",
            ),
            ("git switch prod && git push", "git switch prod; git push origin prod"),
            ("git subtree push -P site origin gh-pages", "git push origin gh-pages"),
            (
                "git -c remote.origin.pushurl=x.net:a push",
                "git set-remote origin x.net:a; git push x.net:a feature/login",
            ),
        ],
    );
}

#[test]
fn a_push_follows_the_configuration() {
    let facts = configured(&[
        ("push.default", "upstream"),
        ("branch.feature/login.remote", "up"),
        ("branch.feature/login.merge", "refs/heads/production"),
    ]);
    check(&facts, &[("git push", "git push up production")]);
}

#[test]
fn discarding_says_what_is_lost() {
    check(
        &project(),
        &[
            ("git reset --har", "git discard unstaged+staged ."),
            ("git -C src reset HEAD~1 --hard", "git discard unstaged+staged .; git reset HEAD~1"),
            ("git reset src/a.py", "git maintain"),
            ("git checkout .", "git discard unstaged ."),
            ("git checkout src/a.py", "git discard unstaged src/a.py; edit src/a.py"),
            ("git checkout main -- src", "git discard unstaged+staged src; edit src"),
            ("git checkout -f main", "git discard unstaged+staged .; git switch main"),
            ("git checkout main", "git switch main"),
            ("git -C src restore -SW :/", "git discard unstaged+staged ."),
            ("git restore '*.py'", "git discard unstaged *.py"),
            ("git restore --staged .", "git maintain"),
            ("git clean -xdf", "git discard untracked+ignored ."),
            ("git stash drop", "git drop-stash stash@{0}"),
            ("git branch -D old", "git delete-branch old forced"),
            ("git rm -r src", "git maintain; remove-tree src"),
            ("git rm --cached .env", "git maintain"),
            ("git gc --prune=now", "git rewrite"),
            ("git reflog expire --all", "git rewrite"),
        ],
    );
}

#[test]
fn everyday_changes_are_plain() {
    check(
        &project(),
        &[
            ("git add -A", "git stage ."),
            ("git add -f .env", "git stage forced .env"),
            ("git commit -am '--no-verify'", "git commit"),
            ("git commit -anm x", "disarm guard --no-verify; git commit"),
            ("git commit --no-veri --amend", "disarm guard --no-verify; git amend"),
            ("git checkout -b fix", "git create-branch fix; git switch fix"),
            ("git pull --rebase", "git fetch origin; git rebase"),
            ("git clone https://x.net/a/b.git", "git clone https://x.net/a/b.git b; fill b"),
            ("git worktree add /tmp/w main", "git add-worktree /tmp/w"),
            ("git config user.name Sam", "git configure user.name"),
            ("git config core.pager x", "git configure core.pager; edit .git/config"),
            (
                "git config --global pull.rebase true",
                "git configure pull.rebase global; edit ~/.gitconfig",
            ),
            ("git credential fill", "reveal secret"),
            ("git frobnicate", "unknown"),
        ],
    );
}

#[test]
fn a_patch_edits_the_files_that_it_names() {
    let patch = "diff --git a/.envrc b/.envrc\n--- a/.envrc\n+++ b/.envrc\n@@ -1 +1 @@\n-a\n+b\n";
    check(
        &project().with_file("fix.patch", patch),
        &[
            ("git apply fix.patch", "read fix.patch; git maintain; edit .envrc"),
            ("git apply --check fix.patch", "read fix.patch; list ."),
            ("git am other.patch", "read other.patch; git merge; fill ."),
            ("git diff | git apply -R", "list .; git maintain; fill .; git discard unstaged ."),
        ],
    );
}

#[test]
fn aliases_are_followed() {
    let facts = configured(&[
        ("alias.pf", "push '--force'"),
        ("alias.ship", "!git pf origin"),
        ("alias.status", "push"),
        ("alias.loop", "loop"),
    ]);
    check(
        &facts,
        &[
            ("git pf", "git push origin +feature/login"),
            ("git ship main", "evaluate; git push origin +main"),
            ("git -c alias.p=pf p", "git push origin +feature/login"),
            ("git status", "list ."),
            ("git loop", "unknown"),
            (
                "git config alias.c 'stash clear'; git c",
                "git configure alias.c; edit .git/config; git drop-stash all",
            ),
        ],
    );
}

#[test]
fn programs_that_git_is_told_to_run_are_followed() {
    let cleared = "evaluate; git drop-stash all";
    check(
        &project(),
        &[
            ("git -c core.pager=cat log", "list ."),
            ("git -c core.fsmonitor='git stash clear' status", &format!("{cleared}; list .")),
            ("GIT_PAGER='git stash clear' git log", &format!("{cleared}; list .")),
            ("git fetch --upload-pack='git stash clear'", &format!("{cleared}; git fetch origin")),
            ("git rebase -x 'git stash clear' main", &format!("git rebase; {cleared}")),
            ("git submodule foreach git stash clear", &format!("list .; {cleared}")),
            ("git bisect run git stash clear", "git maintain; git drop-stash all"),
            ("git -c include.path=x status", "unknown; list ."),
            ("git --git-dir=vendor/x status", "list vendor/x; unknown; list ."),
            ("git diff --ext-diff", "list .; unknown"),
        ],
    );
}

#[test]
fn rules_see_the_usual_spelling() {
    let facts = project();
    let analysis = analyse(&Call::bash("git -C . push origin +main"), &facts.scene, &facts);
    let respelled = analysis.commands.iter().filter(|command| command.via == Via::Respelled);
    let spellings: Vec<_> = respelled.map(|command| Text::join(&command.words).value).collect();
    let expected = ["git push origin +main", "git push --force origin main"];
    assert_eq!(spellings, expected);
}
