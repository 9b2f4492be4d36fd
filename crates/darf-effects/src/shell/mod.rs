//! Shell code: parsing it and following what it would do.

mod debugger;
mod escapes;
mod glob;
mod interpreter;
mod launchers;
mod printing;
mod resolve;
mod scripts;
mod setup;
mod shells;
mod syntax;
mod wrappers;
mod xargs;

pub(crate) use resolve::resolve_program;

use self::interpreter::Shell;
use crate::analyser::{Analyser, Context};
use crate::native::Describe;
use crate::run::Run;
use crate::{ANY, Kind, Location, NAME, Text, Unknown};

/// Follows the command of a shell tool, whose output is shown to the agent.
pub(crate) fn interpret_call(analyser: &mut Analyser<'_>, command: &Text, context: Context) {
    if command.value.contains([ANY, NAME, '\0']) {
        let id = analyser.record(Vec::new(), None, &context);
        let cause = "the command holds a NUL or a Unicode noncharacter".to_owned();
        return analyser.emit(id, false, Kind::Unknown(Unknown::Input(cause)));
    }
    let mut shell = Shell::new(analyser, &[], context);
    shell.show_to_agent();
    shell.run(command);
}

/// Follows `code` in a new shell, and returns what it prints.
pub(crate) fn interpret(
    analyser: &mut Analyser<'_>,
    code: &Text,
    parameters: &[Text],
    context: Context,
) -> Text {
    if let Some(parent) = context.parent.filter(|_| code.value.contains(ANY)) {
        analyser.emit(parent, false, Kind::Evaluate { origins: code.origins.clone() });
    }
    follow(analyser, code, parameters, context)
}

/// The same, for a caller that has reported where the code comes from.
fn follow(analyser: &mut Analyser<'_>, code: &Text, parameters: &[Text], context: Context) -> Text {
    // Starting a shell takes about twice the stack of any other level of nesting.
    let context = Context { depth: context.depth + 1, ..context };
    Shell::new(analyser, parameters, context).run(code)
}

/// The paths that `pattern` matches for a program that expands globs by itself, and the work of
/// finding them.
pub(crate) fn expand_glob(run: &Run<'_, '_>, pattern: &str) -> (Vec<String>, usize) {
    if !glob::is_glob(pattern) {
        return (vec![pattern.to_owned()], 0);
    }
    let (analyser, context) = (&*run.analyser, &run.context);
    let mut search =
        glob::Search { analyser, context, matches_hidden: false, ignores_case: false, entries: 0 };
    let paths = search.expand(pattern, pattern.into()).into_iter().map(|path| path.value).collect();
    (paths, search.entries * 32)
}

/// `word` as one word of shell code.
pub(crate) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Whether `path` only passes data on, as `/dev/null` and `/dev/stderr` do.
pub(crate) fn is_stream(path: &Location) -> bool {
    let is_number = |rest: &str| rest.parse::<u32>().is_ok();
    is_output(path)
        || is_standard_input(path)
        || path.path.strip_prefix("/dev/fd/").is_some_and(is_number)
}

/// Whether `path` is one of the streams that are there to be written to.
pub(crate) fn is_output(path: &Location) -> bool {
    let device = path.path.strip_prefix("/dev/").unwrap_or_default();
    matches!(device, "null" | "stdout" | "stderr" | "tty" | "fd/1" | "fd/2")
}

pub(crate) fn is_standard_input(path: &Location) -> bool {
    matches!(path.path.as_str(), "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0")
}

/// Shells, their simple builtins, and the programs whose job is to run another.
pub(crate) fn find(name: &str) -> Option<Describe> {
    match name {
        "xargs" | "gxargs" => Some(xargs::xargs),
        "which" => Some(printing::which),
        "parallel" => Some(xargs::parallel),
        _ if shells::is_shell(name) => Some(shells::describe),
        _ => {
            printing::find(name).or_else(|| launchers::find(name)).or_else(|| wrappers::find(name))
        }
    }
}
