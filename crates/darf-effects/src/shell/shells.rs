//! `sh`, `bash` and the other shells, when they are run as programs.

use super::{follow, scripts};
use crate::run::Run;
use crate::{Kind, Text, Unknown, Via, listed};

const LIKE_BASH: &str = "sh bash zsh dash ksh mksh ash rbash yash posh ksh93";
const UNLIKE_BASH: &str = "fish csh tcsh nu xonsh elvish";
const START_FILES: &str = ".bashrc .bash_profile .bash_login .profile .zshenv .zprofile .zshrc \
    .zlogin .zlogout .bash_logout";

/// The long options that take no value and leave the code as it is.
const PLAIN_OPTIONS: &str = "--login --norc --noprofile --posix --restricted --verbose --noediting \
    --interactive --no-rcs --no-config --no-execute --no-exec --private";

pub(super) fn is_shell(name: &str) -> bool {
    listed(LIKE_BASH, name) || listed(UNLIKE_BASH, name)
}

/// A shell's command line.
#[derive(Default)]
struct Invocation<'w> {
    /// The letters of the options that are switched on.
    letters: String,
    /// It only prints its version or its usage.
    informs: bool,
    /// An option may hold code, or take a value that would be mistaken for it.
    is_unclear: bool,
    /// The values of `-O`.
    shell_options: Vec<Text>,
    /// The files that it is told to read first.
    start_files: Vec<&'w Text>,
    operands: &'w [Text],
}

fn parse(mut args: &[Text]) -> Invocation<'_> {
    let mut parsed = Invocation::default();
    while let Some(word) = args.first().filter(|word| word.value.starts_with(['-', '+'])) {
        args.split_off_first();
        match word.value.as_str() {
            "-" | "--" => break,
            "--version" | "--help" => parsed.informs = true,
            "--rcfile" | "--init-file" => parsed.start_files.extend(args.split_off_first()),
            "--command" => parsed.letters.push('c'),
            long if long.starts_with("--") => parsed.is_unclear |= !listed(PLAIN_OPTIONS, long),
            short => {
                parsed.letters.push_str(short);
                // To zsh, the rest of `-onounset` is the option's name.
                parsed.is_unclear |= short.split_once('o').is_some_and(|(_, rest)| rest.len() > 2);
                for letter in short.matches(['o', 'O']) {
                    let Some(option) = args.split_off_first() else { break };
                    parsed.is_unclear |= option.value == "keyword";
                    parsed.shell_options.extend((letter == "O").then(|| option.clone()));
                }
            }
        }
    }
    Invocation { operands: args, ..parsed }
}

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let parsed = parse(args);
    let has = |letter| parsed.letters.contains(letter);
    if parsed.informs {
        return;
    }
    // dash goes on to read its input after `-sc CODE`.
    if parsed.is_unclear || has('k') || has('B') || (has('s') && has('c')) || has(crate::ANY) {
        run.unknown(Unknown::Commands(format!(
            "an option changes how `{name}` reads its commands"
        )));
    }
    if has('n') && !has('+') && !has('i') && !has('o') {
        let file = parsed.operands.first().filter(|_| !has('c'));
        return file.into_iter().for_each(|file| _ = run.consume(file, crate::Reading::Contents));
    }
    if !parsed.shell_options.is_empty() {
        let options = Text::join(&parsed.shell_options).value.replace(' ', ":");
        run.context.variables.push(("BASHOPTS".into(), options.into()));
    }
    read_start_files(run, &parsed.start_files, has('i'));
    doubt_own_start_files(run, name);
    match parsed.operands.split_first() {
        Some((code, [])) if has('c') => run_code(run, name, code, &[name.into()]),
        Some((code, parameters)) if has('c') => run_code(run, name, code, parameters),
        // `xargs sh -c` and the like supply the code.
        None if has('c') => {}
        // ksh runs an operand that names no file as a command.
        Some((code, _)) if name.starts_with("ksh") && code.value.contains(' ') && !has('s') => {
            run_code(run, name, &Text::join(parsed.operands), &[name.into()]);
        }
        Some((file, args)) if !has('s') => {
            doubt_dialect(run, name, &Text::unknown());
            scripts::run_in_shell(run, file, args);
        }
        _ => {
            let code = run.context.stdin.clone();
            if has('i') && code.value.contains(['!', '^', '#']) {
                let cause = "an interactive shell expands history, and may have no comments";
                run.unknown(Unknown::Commands(cause.into()));
            }
            run.context.stdin = super::interpreter::blurred(code.clone());
            run_code(run, name, &code, &[&[name.into()], parsed.operands].concat());
        }
    }
    if has('e') {
        // It may stop at any command.
        run.output = super::interpreter::blurred(std::mem::take(&mut run.output));
    }
}

fn read_start_files(run: &mut Run<'_, '_>, given: &[&Text], is_interactive: bool) {
    let names = if is_interactive { "BASH_ENV ENV" } else { "BASH_ENV" };
    let named = run.context.variables.extract_if(.., |(name, _)| listed(names, name));
    let named: Vec<_> = named.map(|(_, file)| file).filter(|it| !it.value.is_empty()).collect();
    for file in given.iter().copied().chain(&named) {
        // The shell expands the name before it uses it.
        let file = if file.value.contains(['$', '`']) { &Text::unknown() } else { file };
        scripts::run_in_shell(run, file, &[]);
        run.unknown(Unknown::Commands(format!("{file} may change what the shell's commands mean")));
    }
}

/// The person's start-up files are taken on trust, but not if the call has changed or moved them.
fn doubt_own_start_files(run: &mut Run<'_, '_>, name: &str) {
    let home = run.variable("ZDOTDIR").or(run.variable("HOME")).map(|home| run.locate(home));
    let home = home.unwrap_or_else(|| run.analyser.scene.home.as_path().into());
    let is_written = |file| run.analyser.written.exactly(&home.join(file).path).is_some();
    if run.is_local() && START_FILES.split(' ').any(is_written) {
        run.unknown(Unknown::Commands(format!("the call changes what `{name}` runs as it starts")));
    }
}

fn run_code(run: &mut Run<'_, '_>, name: &str, code: &Text, parameters: &[Text]) {
    run.emit(Kind::Evaluate { origins: code.origins.clone() });
    doubt_dialect(run, name, code);
    let context = run.child(Via::Wrapped);
    run.output = follow(run.analyser, code, parameters, context);
}

/// Another shell's code is read as bash, which is right only for a plain command.
pub(super) fn doubt_dialect(run: &mut Run<'_, '_>, name: &str, code: &Text) {
    let is_plain = code.value.chars().all(|c| c.is_ascii_alphanumeric() || " -_./=:".contains(c));
    let first = code.value.split_whitespace().next().unwrap_or_default();
    if listed(UNLIKE_BASH, name) && (!is_plain || listed("and or not begin repeat", first)) {
        run.unknown(Unknown::Commands(format!("darf does not read the language of `{name}`")));
    }
}
