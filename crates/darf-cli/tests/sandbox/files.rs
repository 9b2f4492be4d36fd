//! What can be read and written.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use crate::{SECRET, SETTINGS, assert_all_fail, denying, home, home_with, output, run};

#[test]
fn a_denied_file_cannot_be_read_by_any_way() {
    let home = denying(&["Read(.env)", "Read(secrets/**)", "Read(~/notes/*.txt)"]);
    for name in [".env", "a/b/c/d/.ENV", "node_modules/x/.env", "secrets/key", "~/notes/a.txt"] {
        home.write(name, SECRET);
    }
    home.link("old-link", ".env");
    let outside = format!("cat /proc/{}/root$PWD/.env", std::process::id());
    assert_all_fail(
        &home,
        &[
            r#"python3 -c 'print(open("." + "vne"[::-1]).read())'"#,
            "cat old-link",
            "ln -s .env link && cat link",
            "cat /proc/self/cwd/.env",
            "cat /proc/self/root$PWD/.env",
            "cat /proc/1/root$PWD/.env",
            &outside,
            "ln .env hard && cat hard",
            "mv .env moved",
            "chmod 644 .env",
            "echo x > .env",
            "cat a/b/c/d/.ENV",
            "mv a/b a/moved",
            "cat node_modules/x/.env",
            "cat secrets/key",
            "cat ~/notes/a.txt",
            "unshare --user true",
        ],
    );
    assert_eq!(home.read(".env"), SECRET);
}

#[test]
fn a_denied_link_hides_its_target_and_an_exception_stays_readable() {
    let home = denying(&["Read(.env*)", "Read(!.env.example)"]);
    home.write("config/real", SECRET);
    home.write(".env.example", "example");
    home.link(".env", "config/real");
    assert_all_fail(&home, &["cat .env", "cat config/real"]);
    assert_eq!(output(&home, "cat .env.example"), "example");
}

#[test]
fn a_file_that_comes_after_the_tree_was_remembered_is_found() {
    let home = denying(&["Read(.env)"]);
    home.write("a/b/other", "");
    std::thread::sleep(Duration::from_millis(100));
    output(&home, "true");
    home.write("a/b/.env", SECRET);
    assert_all_fail(&home, &["cat a/b/.env"]);
}

#[test]
fn a_folder_that_is_locked_at_the_start_hides_no_denied_file() {
    for mode in [0o000, 0o300, 0o600] {
        let home = denying(&["Read(.env)"]);
        home.write("a/.env", SECRET);
        fs::set_permissions(home.locate("a"), Permissions::from_mode(mode)).unwrap();
        assert_all_fail(&home, &["chmod 700 a; cat a/.env"]);
        fs::set_permissions(home.locate("a"), Permissions::from_mode(0o700)).unwrap();
    }
}

#[test]
fn credential_stores_and_darfs_state_cannot_be_read() {
    let home = home();
    let stores = ".ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .netrc .bash_history \
        .config/BraveSoftware/Cookies .claude/.credentials.json .local/state/darf/audit.jsonl";
    for store in stores.split(' ') {
        home.write(&format!("~/{store}"), SECRET);
        assert_all_fail(&home, &[&format!("cat ~/{store}")]);
    }
    assert_all_fail(&home, &["ls ~/.ssh", "chmod 700 ~/.ssh; cat ~/.ssh/id_ed25519"]);
    run(&home, "chmod 700 ~/.ssh; touch ~/.ssh/authorized_keys");
    assert!(!home.locate("~/.ssh/authorized_keys").exists());
}

#[test]
fn writes_go_only_to_working_directories_caches_and_a_private_temporary_folder() {
    let home = home_with(json!({ "permissions": { "additionalDirectories": ["~/work/lib"] } }));
    for name in ["~/work/lib/x", "~/work/other/x", "~/.npm/x"] {
        home.write(name, "");
    }
    output(&home, "touch new ../lib/new ~/.npm/new && sed -i s/app/x/ README.md");
    assert!(home.locate("~/work/lib/new").exists() && home.read("README.md") == "# x\n");
    home.link("out", "../other");
    assert_all_fail(&home, &["touch ~/new", "touch ../new", "touch out/new", "rm ../other/x"]);

    let temporary = output(&home, "mktemp");
    assert!(temporary.starts_with("/tmp/") && !fs::exists(temporary.trim()).unwrap());
}

#[test]
fn protected_paths_and_edit_denies_are_read_only_even_by_renaming_a_parent() {
    let home = denying(&["Edit(db/migrations/**)", "Edit(*.lock)", "Edit(frozen/**)"]);
    for name in
        ["db/migrations/1.sql", "db/free", "Cargo.lock", "web/.npmrc", ".claude/settings.json"]
    {
        home.write(name, "{}");
    }
    assert_all_fail(
        &home,
        &[
            "echo x > db/migrations/1.sql",
            "touch db/migrations/2.sql",
            "mv db moved",
            "rm Cargo.lock",
            "echo x > web/.npmrc",
            "mv web moved",
            "echo {} > .claude/settings.local.json",
            "mv .claude moved",
            "mkdir -p .vscode && touch .vscode/tasks.json",
            "chmod 755 .vscode; touch .vscode/tasks.json",
            "mkdir -p frozen && touch frozen/x",
        ],
    );
    assert!(!home.locate(".vscode").exists());
    output(&home, r#"cat Cargo.lock && python3 -c 'import os; os.rename("db/free", "web/free")'"#);
}

#[test]
fn installed_dependencies_stay_removable_whatever_names_they_hold() {
    let home = home();
    home.write("node_modules/x/.npmrc", "");
    home.write("target/package/x/.cargo/config.toml", "");
    output(&home, "rm -r node_modules target");
}

#[test]
fn a_new_protected_or_denied_file_is_reported() {
    let home = denying(&["Edit(*.lock)"]);
    let run = run(&home, "mkdir a && touch .envrc a/x.lock plain");
    let told = |name, source| {
        let path = home.locate(name);
        format!("darf: {} appeared or changed during the run, despite {source}", path.display())
    };
    let lines: Vec<_> = run.err.lines().collect();
    assert_eq!((run.status, lines.len()), (0, 2), "{run:?}");
    assert!(lines[0].starts_with(&told(".envrc", "the protected paths.")), "{run:?}");
    assert!(lines[1].starts_with(&told("a/x.lock", "the deny rule `Edit(*.lock)`")), "{run:?}");
}

#[test]
fn a_failed_command_that_names_a_denied_file_is_told_the_rule() {
    let home = denying(&["Read(.env)"]);
    home.write(".env", SECRET);
    let expected = format!(
        "darf: {} cannot be read in the sandbox, because of the deny rule `Read(.env)` ({}:1).",
        home.locate(".env").display(),
        home.locate(SETTINGS).display(),
    );
    assert_eq!(run(&home, "cat .env").err.lines().last(), Some(expected.as_str()));
    assert_eq!(run(&home, "false").err, "");
}

#[test]
fn the_filesystem_settings_open_and_close_paths() {
    let filesystem = json!({
        "allowWrite": ["~/out"], "denyWrite": ["~/out/kept"],
        "denyRead": ["~/papers"], "allowRead": ["~/papers/public", "~/.npmrc"],
    });
    let home = home_with(json!({ "sandbox": { "filesystem": filesystem } }));
    for name in ["~/out/kept", "~/papers/public/a", "~/.npmrc"] {
        home.write(name, "a");
    }
    home.write("~/papers/private", SECRET);
    assert_eq!(output(&home, "touch ~/out/new && cat ~/papers/public/a ~/.npmrc"), "aa");
    let refused =
        ["rm ~/out/kept", "cat ~/papers/private", "touch ~/papers/x", "rm ~/papers/public/a"];
    assert_all_fail(&home, &refused);
}

#[test]
fn blocking_reads_outside_hides_the_rest_of_the_home() {
    let home = home_with(json!({ "permissions": { "blockReadsOutsideWorkingDirectories": true } }));
    home.write("~/work/other/x", SECRET);
    assert_all_fail(&home, &["cat ../other/x"]);
    assert_eq!(output(&home, "touch new && cat README.md"), "# app\n");
}

#[test]
fn a_repositorys_settings_open_nothing_until_it_is_trusted() {
    let home = home();
    home.write("~/out/x", "");
    let settings = json!({ "sandbox": { "filesystem": { "allowWrite": ["~/out"] } } });
    home.write(".claude/settings.json", settings.to_string());
    assert_all_fail(&home, &["touch ~/out/new"]);
    assert_eq!(home.darf(&["trust"]).status, 0);
    output(&home, "touch ~/out/new");
}

#[test]
fn a_link_that_a_command_could_have_made_opens_nothing() {
    let home = home_with(json!({ "permissions": { "additionalDirectories": ["extra"] } }));
    home.write("~/other/x", "");
    output(&home, "ln -s ~/other extra");
    assert_all_fail(&home, &["touch ~/other/new"]);
}

#[test]
fn no_folder_of_a_wide_level_is_missed_before_or_after_the_run() {
    let home = denying(&["Read(.env)"]);
    (0..600).for_each(|number| fs::create_dir_all(home.locate(&format!("a/{number}"))).unwrap());
    std::thread::sleep(Duration::from_millis(100));
    output(&home, "true");
    (0..600).step_by(59).for_each(|number| home.write(&format!("a/{number}/.env"), SECRET));
    let run = run(&home, "cat a/*/.env 2>/dev/null; touch a/1/.envrc a/300/.envrc a/599/.envrc");
    assert_eq!((&*run.out, run.err.matches("appeared or changed").count()), ("", 3), "{run:?}");
}

#[test]
fn what_the_person_puts_into_a_placeholder_during_a_run_stays() {
    let home = home();
    output(&home, "true");
    let script = "touch ready; until [ -e go ]; do sleep 0.02; done";
    let mut darf = crate::confined(&home, script).spawn().unwrap();
    crate::process::wait_for(&home, "ready");
    home.write(".vscode/settings.json", "{}");
    home.write("go", "");
    assert!(darf.wait().unwrap().success());
    assert_eq!(home.read(".vscode/settings.json"), "{}");
    assert!(!home.locate(".idea").exists());
}

#[test]
fn runs_that_overlap_each_keep_the_protected_folders_from_being_made() {
    let home = home();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_all_fail(&home, &["mkdir -p .git/hooks; touch .git/hooks/x"; 5]));
        }
    });
    assert!(!home.locate(".git/hooks").exists());
}

#[test]
fn a_run_in_a_subfolder_that_ends_takes_no_placeholder_from_one_above() {
    let home = home();
    home.write("web/.claude/settings.json", "{}");
    let start = |folder: &str, then: &str| {
        let script = format!("touch ready; until [ -e go ]; do sleep 0.02; done; {then}");
        let darf = crate::confined(&home, &script).current_dir(home.locate(folder)).spawn();
        crate::process::wait_for(&home, &format!("{folder}/ready"));
        darf.unwrap()
    };
    let mut below = start("web", "");
    let mut above = start(".", "mkdir -p web/.vscode; ! touch web/.vscode/tasks.json 2>&-");
    home.write("web/go", "");
    assert!(below.wait().unwrap().success());
    home.write("go", "");
    assert!(above.wait().unwrap().success());
    assert!(!home.locate("web/.vscode").exists());
}
