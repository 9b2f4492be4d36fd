//! `darf install`, `uninstall` and `doctor`.

use std::os::unix::fs::MetadataExt;

use darf_testkit::{Endpoint, Run};
use serde_json::Value;

use crate::{SETTINGS, assert_holds, home};

const INSTALL: [&str; 4] = ["install", "claude-code", "--mode", "auto"];

const MINE: &str = r#"{
  // Keep this.
  "model": "opus",
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "my-hook" }] }
    ]
  },
  "permissions": { "deny": ["Read(.env)"] }
}
"#;

#[test]
fn install_keeps_what_is_there_and_uninstall_restores_every_byte() {
    for text in [MINE.to_owned(), format!("\u{feff}{}", MINE.replace('\n', "\r\n"))] {
        let home = home();
        home.write(SETTINGS, &text);
        assert_eq!(home.darf(&INSTALL).status, 0);
        let installed = home.read(SETTINGS);
        for part in ["// Keep this.", "my-hook", "hook claude-code --mode auto"] {
            assert_holds(&installed, part);
        }
        assert_holds(home.darf(&INSTALL).out, "Already installed");
        assert_eq!(home.read(SETTINGS), installed);
        assert_eq!(home.darf(&["uninstall"]).status, 0);
        assert_eq!(home.read(SETTINGS), text);
    }
}

#[test]
fn uninstall_keeps_what_was_changed_since() {
    let home = home();
    home.write(SETTINGS, MINE);
    home.darf(&INSTALL);
    home.write(SETTINGS, home.read(SETTINGS).replace("opus", "sonnet"));
    home.darf(&["uninstall", "claude-code"]);
    assert_eq!(home.read(SETTINGS), MINE.replace("opus", "sonnet"));
}

#[test]
fn installing_with_other_flags_replaces_the_hook() {
    let home = home();
    home.darf(&INSTALL);
    home.darf(&["install", "claude-code"]);
    let settings: Value = serde_json::from_str(&home.read(SETTINGS)).unwrap();
    assert_eq!(settings["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
    assert!(!home.read(SETTINGS).contains("--mode"));
}

#[test]
fn install_writes_through_a_symlink() {
    let home = home();
    home.write("~/dotfiles/claude.json", "{}");
    home.link(SETTINGS, "../dotfiles/claude.json");
    home.darf(&INSTALL);
    assert!(home.locate(SETTINGS).is_symlink());
    assert_holds(home.read("~/dotfiles/claude.json"), "hook claude-code");
}

#[test]
fn install_leaves_a_broken_file_alone_and_names_the_cause() {
    let home = home();
    home.write(SETTINGS, "{\"model\": ");
    let run = home.darf(&INSTALL);
    assert_eq!(run.status, 2);
    assert_holds(run.err, "settings.json");
    assert_eq!(home.read(SETTINGS), "{\"model\": ");
}

#[test]
fn a_missing_binary_blocks_calls_and_names_the_cure() {
    let mut home = home();
    let copy = home.locate("~/it's $(darf)");
    std::fs::hard_link(&home.binary, &copy)
        .or_else(|_| std::fs::copy(&home.binary, &copy).map(drop))
        .unwrap();
    let original = std::mem::replace(&mut home.binary, copy.clone());
    home.darf(&INSTALL);
    assert_eq!(home.darf(&["doctor", "claude-code"]).status, 0);
    std::fs::remove_file(copy).unwrap();
    home.binary = original;

    let settings: Value = serde_json::from_str(&home.read(SETTINGS)).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let run = Run::of(home.command("sh").args(["-c", command]), b"{}");
    assert_eq!(run.status, 2);
    assert_holds(run.err, "darf install claude-code");
    assert_eq!(home.darf(&["doctor", "claude-code"]).status, 1);
}

#[test]
fn doctor_proves_the_hook_and_catches_what_switches_it_off() {
    let home = home();
    let doctor = || home.darf(&["doctor", "claude-code"]);
    assert_holds(doctor().out, "No hook is in force");
    home.darf(&INSTALL);
    assert_eq!(doctor().status, 0);
    assert_holds(doctor().out, "is live");
    assert_holds(doctor().out, "command line");

    for (text, cause) in [
        (r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("{\"permissions\": {\"deny\": []},}", "Claude Code rejects"),
        (r#"{"permissions": {"defaultMode": "yolo"}}"#, "defaultMode"),
    ] {
        home.write(".claude/settings.local.json", text);
        assert_eq!(doctor().status, 1);
        assert_holds(doctor().out, cause);
    }
}

#[test]
fn the_client_is_told_to_wait_longer_than_darf_may_take() {
    let home = home();
    let model = Endpoint::start();
    let table = format!("[model]\napi = 'openai'\nurl = '{}'\nname = 'small'", model.url());
    home.write("~/.config/darf/config.toml", table + "\ntimeout = 9000");
    home.darf(&INSTALL);
    let installed: Value = serde_json::from_str(&home.read(SETTINGS)).unwrap();
    assert_eq!(installed["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"], 600);
    for (changed, cause) in [(r#""timeout":30"#, "after 30 s"), (r#""other":1"#, "after 60 s")] {
        home.write(SETTINGS, installed.to_string().replace(r#""timeout":600"#, changed));
        let run = home.darf(&INSTALL);
        assert_holds(run.out, "Installed in");
        assert_eq!(serde_json::from_str::<Value>(&home.read(SETTINGS)).unwrap(), installed);

        home.write(SETTINGS, installed.to_string().replace(r#""timeout":600"#, changed));
        let run = home.darf(&["doctor", "claude-code"]);
        assert_eq!(run.status, 1);
        assert_holds(run.out, cause);
    }
}

#[test]
fn the_copy_of_a_packaged_binary_goes_with_the_last_hook() {
    let mut home = home();
    home.write("~/venv/pyvenv.cfg", "");
    let (packaged, copy) = (home.locate("~/venv/bin/darf"), home.locate("~/.local/share/darf"));
    std::fs::create_dir(home.locate("~/venv/bin")).unwrap();
    std::fs::hard_link(&home.binary, &packaged)
        .or_else(|_| std::fs::copy(&home.binary, &packaged).map(drop))
        .unwrap();
    home.binary = packaged;
    for host in ["claude-code", "opencode"] {
        assert_eq!(home.darf(&["install", host]).status, 0);
    }
    home.darf(&["uninstall", "claude-code"]);
    assert!(copy.join("darf").exists());
    assert_holds(home.darf(&["uninstall", "opencode"]).out, "Restart any agent");
    assert!(!copy.exists());
}

#[test]
fn a_managed_install_pins_a_configuration_that_users_cannot_override() {
    let home = home();
    assert_eq!(home.darf(&[&INSTALL[..], &["--managed"]].concat()).status, 0);
    assert_holds(home.read("~/managed-settings.json"), "hook claude-code");
    home.write("~/.config/darf/config.toml", "mode = \"bypassPermissions\"\n");
    let mut hook = darf_testkit::Hook::auto(&home, "s");
    hook.flags = vec!["--mode", "bypassPermissions"];
    assert_eq!(darf_testkit::Player::verdict(&mut hook, crate::FORCE_PUSH), "deny");

    home.darf(&["uninstall", "--managed"]);
    assert!(!home.locate("~/managed-settings.json").exists());
    assert!(!home.locate("~/darf/config.toml").exists());
}

#[test]
fn uninstall_keeps_a_link_that_has_taken_the_files_place() {
    let home = home();
    home.darf(&INSTALL);
    std::fs::rename(home.locate(SETTINGS), home.locate("~/claude.json")).unwrap();
    home.link(SETTINGS, "../claude.json");
    home.darf(&["uninstall"]);
    assert_eq!(home.read(SETTINGS).trim(), "{}");
    assert!(home.locate(SETTINGS).is_symlink());
}

#[test]
fn a_file_that_root_edits_keeps_its_owner() {
    let home = home();
    home.write(SETTINGS, "{}");
    // For anybody but root this fails, and the file stays theirs.
    let _ = std::os::unix::fs::chown(home.locate(SETTINGS), Some(1234), Some(1234));
    let owner = || home.locate(SETTINGS).metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    assert_eq!(home.darf(&INSTALL).status, 0);
    assert_eq!(owner(), before);
}

#[test]
fn of_a_key_that_is_there_twice_the_last_gets_the_hooks_and_both_lose_them() {
    let home = home();
    home.darf(&INSTALL);
    let installed = home.read(SETTINGS);
    let open = installed.trim_end().strip_suffix('}').unwrap();
    home.write(SETTINGS, format!(r#"{open}, "hooks": {{}} }}"#));
    home.darf(&INSTALL);
    assert_eq!(home.darf(&["doctor", "claude-code"]).status, 0);
    home.write(SETTINGS, home.read(SETTINGS) + "\n");
    home.darf(&["uninstall"]);
    assert!(!home.read(SETTINGS).contains("darf hook"));
}

#[test]
fn one_agents_broken_file_fails_doctor_and_does_not_keep_darf_in_the_others() {
    let home = home();
    home.darf(&INSTALL);
    home.darf(&["install", "opencode"]);
    home.write(SETTINGS, home.read(SETTINGS) + "}");
    home.write("~/.gemini/settings.json", "{");
    assert_holds(home.darf(&["doctor"]).out, "FAULT claude-code: Claude Code rejects");
    let run = home.darf(&["uninstall"]);
    assert_eq!((run.status, run.err.lines().count()), (2, 1));
    assert_holds(run.err, ".claude/settings.json");
    assert!(!home.locate("~/.config/opencode/plugins/darf.js").exists());
}

#[test]
fn codexs_configuration_keeps_its_line_ends() {
    let (home, file, mine) = (home(), "~/.codex/config.toml", "model = \"x\"\r\n");
    home.write(file, mine);
    home.darf(&["install", "codex"]);
    assert_holds(home.read(file), "\r\n\r\n[mcp_servers.darf] # darf hook\r\n");
    home.darf(&["uninstall"]);
    assert_eq!(home.read(file), mine);
}

#[test]
fn the_pinned_configuration_is_open_to_all_and_goes_with_the_last_managed_hook() {
    let home = home();
    let darf = home.darf_command(&["install", "codex", "--managed"]);
    let mut shell = home.command("sh");
    shell.args(["-c", "umask 077; exec \"$@\"", "sh"]).arg(darf.get_program());
    assert_eq!(Run::of(shell.args(darf.get_args()), b"").status, 0);
    let mode = |folder| home.locate(folder).metadata().unwrap().mode() & 0o777;
    assert_eq!(["~/darf", "~/codex"].map(mode), [0o755; 2]);

    home.darf(&["install", "gemini", "--managed"]);
    let is_pinned = ["codex", "gemini"].map(|host| {
        home.darf(&["uninstall", host, "--managed"]);
        home.locate("~/darf/config.toml").exists()
    });
    assert_eq!(is_pinned, [true, false]);
}

#[test]
fn a_slip_in_a_configuration_names_its_line_and_does_not_quote_it() {
    let home = home();
    home.darf(&["install", "codex"]);
    home.write("~/.config/darf/config.toml", "[model]\napi-key = 'hunter2'\n");
    home.write("~/.codex/config.toml", "\n\nkey = hunter2\n");
    let (check, doctor) = (home.darf(&["check", "ls"]).out, home.darf(&["doctor"]).out);
    assert_holds(&check, "darf/config.toml: line 2: unknown field `api-key`");
    assert_holds(&doctor, ".codex/config.toml: line 3: ");
    assert!(!(check + &doctor).contains("hunter2"));
}
