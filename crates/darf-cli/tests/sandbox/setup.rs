//! The time between bubblewrap's start and the command's: the mounts are all made, or nothing runs.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::SystemTime;

use darf_testkit::{Home, Run};
use serde_json::json;

use crate::{SECRET, assert_all_fail, confined, denying, home, home_with, output, run};

/// Runs its other arguments where the system call with the first one's number does not exist.
const WITHOUT_CALL: &str = r#"
import ctypes, os, struct, sys
load, equals, answer, absent, allow = 0x20, 0x15, 6, 0x50026, 0x7fff0000
code = [(load, 0, 0, 0), (equals, 0, 1, int(sys.argv[1])), (answer, 0, 0, absent), (answer, 0, 0, allow)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in code))
prctl, no_new_privileges, seccomp = ctypes.CDLL(None).prctl, 38, 22
assert prctl(no_new_privileges, 1, 0, 0, 0) == prctl(seccomp, 2, struct.pack("HP", 4, ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
"#;

fn without_call(home: &Home, number: i64, darf: &Command) -> Run {
    let mut python = home.command("python3");
    python.args(["-c", WITHOUT_CALL, &number.to_string()]);
    Run::of(python.arg(darf.get_program()).args(darf.get_args()), b"")
}

/// Puts a `bwrap` first on the command's `PATH` that runs some bash, and then the real one.
fn before_bubblewrap(home: &Home, bash: &str, command: &mut Command) {
    let path = std::env::var("PATH").unwrap();
    home.write("~/bin/bwrap", format!("#!/bin/bash\n{bash}\nPATH='{path}' exec bwrap \"$@\"\n"));
    fs::set_permissions(home.locate("~/bin/bwrap"), Permissions::from_mode(0o755)).unwrap();
    command.env("PATH", format!("{}:{path}", home.locate("~/bin").display()));
}

#[track_caller]
fn assert_refused(home: &Home, run: &Run, why: &str) {
    assert!(run.status == 2 && run.out.is_empty() && run.err.contains(why), "{run:?}");
    assert!(!home.locate(".vscode").exists());
}

#[test]
fn nothing_inside_has_a_right_or_a_descriptor_of_the_set_up() {
    let home = home();
    let rights = "grep -h ^Cap /proc/1/status /proc/self/status | cut -f2 | sort -u";
    assert_eq!(output(&home, rights), "0000000000000000\n");
    assert_eq!(output(&home, "! ls -l /proc/self/fd | grep -e mnt: -e user: -e memfd"), "");
    assert_all_fail(&home, &["umount .git/hooks", "mount -o remount,rw,bind /"]);
}

#[test]
fn on_a_kernel_that_lacks_a_call_it_refuses_with_the_cure() {
    let home = home();
    let calls = [
        libc::SYS_setns,
        libc::SYS_open_tree,
        libc::SYS_mount_setattr,
        libc::SYS_move_mount,
        libc::SYS_fsopen,
    ];
    for number in calls {
        let run = without_call(&home, number, &confined(&home, "echo ran"));
        assert_refused(&home, &run, "It needs Linux 5.12 or later.");
    }
    let doctor = without_call(&home, libc::SYS_mount_setattr, &home.darf_command(&["doctor"]));
    assert!(doctor.out.contains("It needs Linux 5.12 or later."), "{doctor:?}");
}

#[test]
fn a_path_that_has_gone_or_become_a_link_since_the_plan_stops_the_run() {
    let home = denying(&["Read(~/notes/a)"]);
    home.write("~/notes/a", SECRET);
    let notes = home.locate("~/notes").display().to_string();
    for link in [String::new(), format!("--symlink /etc/passwd {notes}/a")] {
        let mut darf = confined(&home, "echo ran");
        let change = format!("set -- $(sed 's,--chdir,--tmpfs {notes} {link} &,' <<<\"$*\")");
        before_bubblewrap(&home, &change, &mut darf);
        assert_refused(&home, &Run::of(&mut darf, b""), &format!("cannot mount {notes}/a: "));
    }
}

#[test]
fn a_signal_during_the_set_up_ends_the_run_before_the_command_unless_it_is_ignored() {
    let home = home();
    let darf = confined(&home, "touch ran");
    for (start, expected) in [("", (Some(15), false)), ("trap '' TERM;", (None, true))] {
        let mut shell = home.command("bash");
        shell.args(["-c", &format!("{start} exec \"$@\""), "bash"]);
        shell.arg(darf.get_program()).args(darf.get_args());
        before_bubblewrap(&home, "kill $PPID", &mut shell);
        assert_eq!((shell.status().unwrap().signal(), home.locate("ran").exists()), expected);
        assert!(!home.locate(".vscode").exists());
    }
}

#[test]
fn a_failed_set_up_is_not_looked_into_with_a_bubblewrap_from_the_project() {
    let home = home();
    home.write("bin/bwrap", "#!/bin/sh\n: >~/ran\n");
    fs::set_permissions(home.locate("bin/bwrap"), Permissions::from_mode(0o755)).unwrap();
    let mut darf = confined(&home, "echo ran");
    before_bubblewrap(&home, "exit 1", &mut darf);
    darf.env("PATH", std::env::join_paths(["bin", "~/bin"].map(|it| home.locate(it))).unwrap());
    assert_refused(&home, &Run::of(&mut darf, b""), "bubblewrap fails here");
    assert!(!home.locate("~/ran").exists());
}

#[test]
fn it_refuses_a_project_that_is_not_there_and_a_sandbox_in_a_sandbox() {
    let home = home();
    let mut darf = home.darf_command(&["run", "--project", "../ap"]);
    assert_refused(&home, &Run::of(darf.arg("true"), b""), "work/ap: No such file");
    let mut darf = home.darf_command(&["run"]);
    let run = Run::of(darf.arg(&home.binary).args(["run", "true"]), b"");
    let expected = "darf: cannot confine a command: this is darf's sandbox. Run the command \
        directly: it is confined already.\n";
    assert_eq!((run.status, &*run.err), (2, expected));
}

#[test]
fn what_was_kept_for_another_project_goes_after_a_month() {
    let home = home();
    output(&home, "true");
    let store = home.locate("~/.local/state/darf/sandbox");
    let names = ["survey-old", "spare-old", "survey-new"];
    names.iter().step_by(2).for_each(|name| fs::write(store.join(name), "").unwrap());
    fs::create_dir(store.join("spare-old")).unwrap();
    for name in ["survey-old", "spare-old", "vacancy", "last-clearing"] {
        File::open(store.join(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    assert_eq!(output(&home, "ls -A .vscode"), ".gitignore\n");
    assert_eq!(names.map(|name| store.join(name).exists()), [false, false, true]);
}

#[test]
fn it_refuses_to_open_or_hide_the_whole_disk() {
    let home = home_with(json!({ "sandbox": { "filesystem": { "denyRead": ["/"] } } }));
    assert_refused(&home, &run(&home, "echo ran"), "open or hide the whole disk");
}

#[test]
fn it_refuses_to_start_in_a_hidden_folder() {
    let home = denying(&["Read(secrets/**)"]);
    home.write("secrets/key", SECRET);
    let run = Run::of(confined(&home, "cat key").current_dir(home.locate("secrets")), b"");
    assert_refused(&home, &run, "secrets\" in the sandbox: Permission denied");
}

#[test]
fn settings_that_name_devices_or_processes_break_nothing() {
    let home = home_with(json!({
        "permissions": { "deny": ["Read(//proc/*/environ)", "Read(//proc/self/maps)"] },
        "sandbox": { "filesystem": { "allowWrite": ["/dev/null"] } },
    }));
    assert_eq!(output(&home, "echo lost >/dev/null && echo ran"), "ran\n");
}

#[test]
fn thousands_of_denied_files_are_all_hidden() {
    let home = denying(&["Read(*.key)"]);
    (0..3500).for_each(|number| home.write(&format!("keys/{number}.key"), SECRET));
    assert_eq!(output(&home, "cat keys/* 2>&1 | grep -c 'Permission denied'"), "3500\n");
}

#[test]
fn a_project_in_shared_memory_keeps_its_git_folder_in_place() {
    let (mut home, folder) = (home(), tempfile::tempdir_in("/dev/shm").unwrap());
    home.project = folder.path().to_owned();
    home.git(&["init"]);
    output(&home, "touch new");
    assert_all_fail(&home, &["mv .git moved", "touch .git/hooks/x"]);
}
