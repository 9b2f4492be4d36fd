//! Programs that start a command which they are given, and of whose options darf knows too few.
//!
//! But for a debugger's plain batch, their own effects stay unknown, so a wrong guess at where the
//! command starts allows nothing. A right one lets rules and review see the command.

use super::debugger;
use crate::native::Describe;
use crate::run::Run;
use crate::{Entry, Text, Via, listed, programs};

/// The most words that are tried as the start of the command.
const GUESSES: usize = 16;

/// What stands before shell code in the languages of editors, debuggers and `expect`.
const ESCAPES: [&str; 6] = ["!", "shell ", "platform shell ", "terminal ", "spawn ", "exec "];

pub(super) fn find(name: &str) -> Option<Describe> {
    Some(match name {
        // Watchers and repeaters.
        "entr" | "chokidar" | "onchange" | "reflex" | "watchmedo" | "viddy" | "retry" | "sem"
        // Profilers, recorders and timers.
        | "rr" | "samply" | "flamegraph" | "uftrace" | "multitime" | "poop" | "bear" | "scan-build"
        | "asciinema" | "logsave" | "annotate-output" | "systemd-cat" | "pee" | "mispipe"
        // Limits, locks and supervisors.
        | "cpulimit" | "trickle" | "nocache" | "timelimit" | "cgexec" | "choom" | "lckdo" | "setlock"
        | "run-one" | "tini" | "dumb-init" | "daemonize" | "systemd-inhibit" | "dtach"
        // Other surroundings.
        | "bwrap" | "proot" | "fakechroot" | "runcon" | "chpst" | "envdir" | "linux32" | "linux64"
        | "tsocks" | "dbus-launch" | "flatpak-spawn" | "toolbox" | "distrobox" | "cross-env-shell"
        | "winpty" | "cmd.exe" | "xterm" | "gnome-terminal" | "konsole" | "alacritty" | "kitty" => {
            launcher
        }
        "vi" | "vim" | "nvim" | "view" | "ex" | "expect" | "gdb" | "rust-gdb" | "lldb"
        | "rust-lldb" => scripted,
        "hub" => hub,
        _ => return None,
    })
}

/// A word with a space is taken for shell code. Any other may start the command, up to the first
/// that names a known program and cannot be an option's value.
fn launcher(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    describe_itself(run, name, args);
    let (mut after_option, mut guesses) = (false, 0);
    for (index, word) in args.iter().enumerate() {
        let is_option = word.value.starts_with('-');
        let text = option_value(word);
        if text.value.contains(' ') {
            run.shell(&text, &[], run.child(Via::Wrapped));
        } else if !is_option && may_be_program(run, word) {
            start(run, args.get(index..).unwrap_or_default());
            guesses += 1;
            if guesses == GUESSES || (!after_option && programs::is_known(&word.value)) {
                return;
            }
        }
        after_option = is_option && word.value != "--";
    }
}

/// A program that takes commands in its own language, some of which run a shell.
fn scripted(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let is_debugger = name.ends_with("db");
    if is_debugger && let Some(command) = debugger::watched_command(name, args) {
        return start(run, &command);
    }
    describe_itself(run, name, args);
    let end = args.iter().position(|word| is_debugger && listed("--args -args --", &word.value));
    let (own, command) = args.split_at(end.map_or(args.len(), |end| end + 1));
    for word in own.iter().map(option_value) {
        let line = word.value.trim_start_matches(['+', ':', ' ']).trim_start_matches("silent ");
        if let Some(code) = ESCAPES.iter().find_map(|escape| line.strip_prefix(escape)) {
            run.shell(&word.with_value(code), &[], run.child(Via::Wrapped));
        }
    }
    if !command.is_empty() {
        start(run, command);
    }
}

/// `hub` hands to git what it does not do itself.
fn hub(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    describe_itself(run, name, args);
    start(run, &[&["git".into()], args].concat());
}

fn describe_itself(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    if !programs::describe(run, name, args) {
        run.unknown_program(name);
    }
}

fn start(run: &mut Run<'_, '_>, words: &[Text]) {
    let printed = run.spawn(words.to_vec(), run.child(Via::Wrapped));
    run.output.absorb(&printed.origins);
}

/// The value of `--name=value`, or else the word.
fn option_value(word: &Text) -> Text {
    let pair = word.value.split_once('=').filter(|_| word.value.starts_with('-'));
    pair.map_or_else(|| word.clone(), |(_, value)| word.with_value(value))
}

/// A path that is no file is a folder to watch or mount, or a log that is yet to be made.
fn may_be_program(run: &Run<'_, '_>, word: &Text) -> bool {
    !word.value.contains('/')
        || word.value.contains("bin/")
        || matches!(run.entry(&run.locate(word)), Some(Entry::File) | None)
}
