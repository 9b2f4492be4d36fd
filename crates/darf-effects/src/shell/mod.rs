//! Shell code: parsing it and following what it would do.

use crate::analyser::{Analyser, Context};
use crate::run::Run;
use crate::{Kind, Location, Text, Unknown};

/// Follows `code` in a new shell, and returns what it prints.
pub(crate) fn interpret(
    analyser: &mut Analyser<'_>,
    _code: &Text,
    _parameters: &[Text],
    context: Context,
) -> Text {
    let id = analyser.record(Vec::new(), None, &context);
    analyser.emit(id, false, Kind::Unknown(Unknown::Commands("shell code is not read".into())));
    Text::unknown()
}

/// The name under which `program` is described, if it is an installed program. A script, a file
/// in the project or an unresolved name is dealt with here and gives `None`.
pub(crate) fn resolve_program(
    _run: &mut Run<'_, '_>,
    program: &Text,
    _: &[Text],
) -> Option<String> {
    program.known().map(str::to_owned)
}

/// Whether writing to `path` only passes data on, as with `/dev/null` and `/dev/stderr`.
pub(crate) fn is_stream(path: &Location) -> bool {
    matches!(path.path.as_str(), "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty")
        || path.path.starts_with("/dev/fd/")
}

/// Shells, and the programs whose job is to run another.
pub(crate) fn find(_name: &str) -> Option<crate::native::Describe> {
    None
}

/// Follows the command of a shell tool, whose output is shown to the agent.
pub(crate) fn interpret_call(analyser: &mut Analyser<'_>, command: &Text, context: Context) {
    interpret(analyser, command, &[], context);
}
