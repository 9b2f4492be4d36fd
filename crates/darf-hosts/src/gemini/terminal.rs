//! Whether Gemini CLI is showing its terminal interface. No payload says so.

use std::fs::File;
use std::process::{Command, Stdio};

/// How far up Gemini CLI is looked for; a shell or two lie between it and the hook.
const ANCESTORS: usize = 3;

/// The interface has a terminal in raw mode, and none of the marks of a headless run. Whatever
/// cannot be found out counts against it.
pub(super) fn is_interactive() -> bool {
    let is_job =
        ["CI", "GITHUB_ACTIONS"].iter().any(|name| std::env::var(name).is_ok_and(|v| v == "true"));
    !is_job && is_raw() && ancestors_arguments().is_some_and(|words| !is_headless(&words))
}

fn output(command: &mut Command) -> Option<String> {
    let output = command.stderr(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn is_raw() -> bool {
    let Ok(terminal) = File::open("/dev/tty") else { return false };
    output(Command::new("/bin/stty").arg("-a").stdin(terminal))
        .is_some_and(|modes| modes.contains("-icanon"))
}

/// The command line of the nearest ancestor that is not the hook's own shell.
fn ancestors_arguments() -> Option<String> {
    let mut process = std::os::unix::process::parent_id().to_string();
    for _ in 0..ANCESTORS {
        let line = output(
            Command::new("/bin/ps").args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &process]),
        )?;
        let (parent, arguments) = line.trim().split_once(' ')?;
        if !arguments.contains(" hook gemini") {
            return Some(arguments.to_owned());
        }
        process = parent.to_owned();
    }
    None
}

fn is_headless(arguments: &str) -> bool {
    arguments.split_whitespace().any(|word| {
        let name = word.split('=').next().unwrap_or(word);
        let is_cluster = word.starts_with('-') && !word.starts_with("--");
        matches!(name, "--prompt" | "--acp" | "--experimental-acp")
            || (is_cluster && name.contains('p'))
    })
}

#[test]
fn a_prompt_on_the_command_line_means_a_headless_run() {
    let lines = [
        "gemini -p hi",
        "gemini -yp hi",
        "gemini --prompt=hi",
        "gemini -y",
        "gemini --prompt-interactive hi",
    ];
    assert_eq!(lines.map(is_headless), [true, true, true, false, false]);
}
