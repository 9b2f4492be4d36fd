//! The builtins that only print or test, and leave the shell as it is.

use super::escapes::{self, Dialect};
use super::resolve::SOME_BIN;
use crate::native::Describe;
use crate::run::Run;
use crate::{ANY, NAME, Reading, Text, limits, listed};

/// The operators of `test` that look at one file.
const FILE_TESTS: &str = "-b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S";

pub(super) fn find(name: &str) -> Option<Describe> {
    Some(match name {
        "echo" => |run, _, args| run.output = echo(args),
        "printf" => {
            |run, _, args| run.output = format(args.strip_prefix(&["--".into()]).unwrap_or(args))
        }
        "pwd" => pwd,
        "test" | "[" | "[[" => test,
        "true" | "false" | ":" | "unalias" | "disown" | "logout" | "fg" | "bg" => {
            |run, _, _| run.output = Text::default()
        }
        "type" => |run, _, args| run.output = place_of(args),
        "dirs" | "times" | "umask" | "ulimit" | "help" | "caller" | "whence" => {
            |run, _, _| run.output = Text::unknown()
        }
        _ => return None,
    })
}

pub(super) fn is_builtin(name: &str) -> bool {
    // Only zsh has `whence`.
    name != "whence" && find(name).is_some()
}

fn echo(args: &[Text]) -> Text {
    let is_option = |arg: &&Text| {
        let letters = arg.value.strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.value.contains(letter));
    let mut line = Text::join(words);
    let decoded = escapes::decode(&line.value, Dialect::Echo);
    if has('e') && !has('E') {
        line.value = decoded;
    } else if decoded != line.value {
        // zsh and dash decode escapes unasked, and bash does not.
        line.value = line.value.replace('\\', &ANY.to_string());
    }
    if !has('n') {
        line.value.push('\n');
    }
    line
}

/// What `printf` prints for a format and its arguments.
pub(super) fn format(words: &[Text]) -> Text {
    let Some((format, mut args)) = words.split_first() else { return Text::default() };
    let mut output = Text::join(words).with_value("");
    loop {
        let left = args.len();
        format_once(&format.value, &mut args, &mut output.value);
        if output.value.len() > limits::COMMAND_BYTES || format.value.len() * left > limits::WORK {
            return output.with_value(ANY);
        }
        if args.is_empty() || args.len() == left {
            return output;
        }
    }
}

/// Whether a format holds `%n`, which assigns to the variable that its argument names.
pub(super) fn stores_count(format: &str) -> bool {
    let mut directives = format.split("%%").flat_map(|text| text.split('%').skip(1));
    directives.any(|directive| without_flags(directive).starts_with('n'))
}

fn without_flags(directive: &str) -> &str {
    directive.trim_start_matches(|c| "-+ #0123456789.".contains(c))
}

fn format_once(mut format: &str, args: &mut &[Text], output: &mut String) {
    while let Some((text, directive)) = format.split_once('%') {
        output.push_str(&escapes::decode(text, Dialect::Quotes));
        let after_flags = without_flags(directive);
        let mut rest = after_flags.chars();
        let (letter, is_plain) = (rest.next(), after_flags.len() == directive.len());
        format = rest.as_str();
        if letter == Some('%') {
            output.push('%');
            continue;
        }
        let value = args.split_off_first().map_or("", |arg| &arg.value);
        match letter {
            Some('s') if is_plain => output.push_str(value),
            Some('b') if is_plain => output.push_str(&escapes::decode(value, Dialect::Echo)),
            Some('d' | 'i' | 'u' | 'f') => output.push(NAME),
            _ => output.push(ANY),
        }
    }
    output.push_str(&escapes::decode(format, Dialect::Quotes));
}

/// What `command -v NAME` and `type -p NAME` print: a path that runs the same as `NAME`.
pub(super) fn place_of(args: &[Text]) -> Text {
    match args {
        [option, name] if listed("-v -p -P", &option.value) && !name.value.contains('/') => {
            name.with_value(format!("{SOME_BIN}{}\n", name.value))
        }
        _ => Text::unknown(),
    }
}

pub(super) fn which(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    run.output = place_of(&[&["-p".into()], args].concat());
}

fn pwd(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let folder = &run.context.cwd;
    let real = match folder.exact() {
        Some(path) if run.is_local() && args.iter().any(|arg| arg.value == "-P") => {
            run.analyser.facts.real_path(path).ok().map(|real| real.display().to_string())
        }
        _ => None,
    };
    run.output = format!("{}\n", real.as_ref().unwrap_or(&folder.path)).into();
}

fn test(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    for (before, after) in args.iter().zip(args.iter().skip(1)) {
        if listed("-nt -ot -ef", &after.value) {
            run.consume(before, Reading::Presence);
        }
        if listed(FILE_TESTS, &before.value) || listed("-nt -ot -ef", &before.value) {
            run.consume(after, Reading::Presence);
        }
    }
    run.output = Text::default();
}
