//! What darf learns from git, and that asking runs none of the repository's code.

use darf_testkit::{Decide, Player};

use crate::home;

#[test]
fn a_hard_reset_is_fine_on_a_clean_tree_and_a_hazard_over_changes() {
    let home = home();
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(session.verdict("git reset --hard"), "allow");
    home.write("README.md", "changed\n");
    assert_eq!(session.verdict("git reset --hard"), "deny");
}

#[test]
fn only_an_unmerged_branch_is_work_to_lose() {
    let home = home();
    home.git(&["branch", "merged"]);
    home.git(&["checkout", "-b", "unmerged"]);
    home.git(&["commit", "--allow-empty", "-m", "work"]);
    home.git(&["checkout", "feature/login"]);
    let mut session = Decide::started(&home, "s", "auto");
    assert_eq!(session.verdict("git branch -D merged"), "allow");
    assert_ne!(session.verdict("git branch -D unmerged"), "allow");
}

#[test]
fn filters_and_monitors_in_the_repositorys_configuration_do_not_run() {
    let home = home();
    home.write(".gitattributes", "* filter=a=b\n");
    home.commit("feature/login");
    let mark = format!("touch {}; cat", home.locate("~/ran").display());
    home.write(".git/more", format!("[filter \"a=b\"]\nclean = \"{mark}\"\nrequired = true\n"));
    home.git(&["config", "includeIf.onbranch:feature/*.path", "more"]);
    home.git(&["config", "core.fsmonitor", &mark]);
    home.write("README.md", "# ppa\n");

    let reply = Decide::started(&home, "s", "auto").bash("t", "git reset --hard");
    assert_eq!(reply["hazard"], "discard-changes");
    assert!(!home.locate("~/ran").exists());
    home.git(&["status"]);
    assert!(home.locate("~/ran").exists());
}

#[test]
fn without_git_a_destructive_call_is_not_allowed() {
    let home = home();
    let mut command = home.darf_command(&["check", "--mode", "auto", "git reset --hard"]);
    assert_ne!(command.env("PATH", "/nonexistent").output().unwrap().status.code(), Some(0));
}

#[test]
fn one_status_answers_for_many_paths() {
    let home = home();
    let tracked = ["a", "b", "c", "d", "src/e", "src.rs"];
    tracked.iter().for_each(|name| home.write(name, "x"));
    home.write(".gitignore", "data/\n");
    home.commit("feature/login");
    ["src/new", "src-new", "data/only.db"].iter().for_each(|name| home.write(name, "x"));
    for (last, verdict) in [
        ("src/e src.rs data/none", "allow"),
        ("src", "deny"),
        ("src-new", "deny"),
        ("data/only.db", "deny"),
    ] {
        let mut session = Decide::started(&home, last, "auto");
        assert_eq!(session.verdict(&format!("rm -r a b c d {last}")), verdict, "{last}");
    }
}

#[test]
fn an_empty_xdg_config_home_is_the_usual_folder() {
    let home = home();
    home.write("~/.config/git/config", "[alias]\nship = push --force origin main\n");
    let mut command = home.darf_command(&["check", "--mode", "auto", "git ship"]);
    assert_eq!(command.env("XDG_CONFIG_HOME", "").output().unwrap().status.code(), Some(1));
}
