//! It behaves like the command itself, or refuses.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use darf_testkit::{Home, Run};

use crate::{SETTINGS, confined, home, output, run};

/// Runs its arguments on a new terminal, types a Ctrl-C when they print "ready", and prints the rest.
const TERMINAL: &str = r#"
import os, pty, signal, sys
child, terminal = pty.fork()
if child == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits it as ignored.
    os.execv(sys.argv[1], sys.argv[1:])
seen = b""
try:
    while chunk := os.read(terminal, 999):
        was_ready, seen = b"ready\r\n" in seen, seen + chunk
        if b"ready\r\n" in seen and not was_ready:
            os.write(terminal, b"\x03")
except OSError:
    pass
print(seen.decode().replace("\r", "").replace("^C", ""), os.waitstatus_to_exitcode(os.wait()[1]), sep="", end="")
"#;

fn on_terminal(home: &Home, script: &str) -> String {
    let darf = confined(home, script);
    let mut python = home.command("python3");
    Run::of(python.args(["-c", TERMINAL]).arg(darf.get_program()).args(darf.get_args()), b"").out
}

/// Waits until a command has made a file.
pub fn wait_for(home: &Home, name: &str) {
    let appears = |_| {
        std::thread::sleep(Duration::from_millis(10));
        home.locate(name).exists()
    };
    assert!((0..6000).any(appears), "{name} never appeared");
}

#[test]
fn streams_and_exit_status_are_the_commands() {
    let home = home();
    let run = Run::of(&mut confined(&home, "cat; echo b >&2; exit 137"), b"a");
    assert_eq!((run.status, &*run.out, &*run.err), (137, "a", "b\n"));
    assert_eq!(confined(&home, "kill -KILL $$").status().unwrap().signal(), Some(9));
    assert_eq!(output(&home, "yes | head -1; ! ls -l /proc/self/fd | grep socket"), "y\n");
    let missing = Run::of(home.darf_command(&["run"]).args(["--", "no-such-program"]), b"");
    assert_eq!(missing.status, 127);
}

#[test]
fn a_signal_reaches_the_command() {
    let home = home();
    let script = "trap 'exit 7' TERM; touch ready; sleep 60 & wait";
    let mut darf = confined(&home, script).spawn().unwrap();
    wait_for(&home, "ready");
    home.command("sh").arg("-c").arg(format!("kill {}", darf.id())).status().unwrap();
    assert_eq!(darf.wait().unwrap().code(), Some(7));
}

#[test]
fn nothing_is_left_running_after_the_end_or_a_kill() {
    let home = home();
    let linger = "setsid flock held sh -c 'touch ready; sleep 600' >/dev/null 2>&1 & \
        until [ -e ready ]; do sleep 0.02; done";
    output(&home, &format!("{linger}; rm ready"));
    File::open(home.locate("held")).unwrap().try_lock().unwrap();

    let mut darf = confined(&home, &format!("{linger}; sleep 600")).spawn().unwrap();
    wait_for(&home, "ready");
    darf.kill().unwrap();
    darf.wait().unwrap();
    assert!(home.command("flock").args(["-w", "60", "held", "true"]).status().unwrap().success());
    // A killed run cannot remove its placeholders, so the next one does.
    output(&home, "true");
    assert!(!home.locate(".vscode").exists());
}

#[test]
fn the_terminal_works_and_ctrl_c_is_the_commands_to_handle() {
    let script =
        "trap 'echo caught; exit 5' INT; [ -t 0 ] && echo ready > /dev/tty; sleep 60 & wait";
    assert_eq!(on_terminal(&home(), script), "ready\ncaught\n5");
}

#[test]
fn nothing_can_be_typed_into_the_terminal() {
    let script = r#"python3 -c '
import fcntl, termios
try: fcntl.ioctl(0, termios.TIOCSTI, b"x")
except OSError as error: print(error.strerror)'"#;
    assert_eq!(on_terminal(&home(), script), "Operation not permitted\n0");
}

#[test]
fn without_a_working_bubblewrap_it_refuses_with_the_cause_and_the_cure() {
    let home = home();
    assert_eq!(home.darf(&["install", "claude-code", "--sandbox"]).status, 0);
    assert!(home.darf(&["doctor"]).out.contains("ok    The sandbox works"));
    let attempt = |path: &str| {
        let mut darf = home.darf_command(&["run"]);
        let run =
            Run::of(darf.args(["--", "/bin/touch", "ran"]).env("PATH", home.locate(path)), b"");
        assert!(run.status == 2 && !home.locate("ran").exists(), "{run:?}");
        run.err
    };
    for name in ["~/bin/bwrap", "bin/bwrap"] {
        home.write(name, "#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1\n");
        fs::set_permissions(home.locate(name), Permissions::from_mode(0o755)).unwrap();
    }
    assert!(attempt("~/none").contains("bubblewrap (bwrap) is not on the PATH. Install it"));
    assert!(attempt("bin").contains("is not on the PATH"), "one in the project is not believed");
    assert!(attempt("~/bin").contains("(bwrap: no user namespaces). It needs unprivileged user"));

    let doctor = Run::of(home.darf_command(&["doctor"]).env("PATH", home.locate("~/bin")), b"");
    assert!(doctor.status == 1 && doctor.out.contains("FAULT No shell call can run"), "{doctor:?}");
}

#[test]
fn it_refuses_settings_that_it_cannot_read_and_a_project_that_holds_the_home() {
    let mut home = home();
    for settings in ["{", r#"{"sandbox": {"filesystem": {"denyRead": "~/x"}}}"#] {
        home.write(SETTINGS, settings);
        let run = run(&home, "echo ran");
        assert!(
            run.status == 2 && run.out.is_empty() && run.err.contains("settings.json"),
            "{run:?}"
        );
    }
    home.write(SETTINGS, "{}");
    home.project = home.path.clone();
    assert!(run(&home, "true").err.contains("holds the home folder"));
}

#[test]
fn a_home_and_project_under_tmp_work_as_elsewhere() {
    let (home, folder) = (home(), tempfile::tempdir_in("/tmp").unwrap());
    let project = folder.path().join("app");
    fs::create_dir(&project).unwrap();
    let mut darf = confined(&home, "touch new /tmp/own && ! touch ../outside");
    let run = Run::of(darf.env("HOME", folder.path().join("home")).current_dir(&project), b"");
    assert!(run.status == 0 && project.join("new").exists(), "{run:?}");
}
