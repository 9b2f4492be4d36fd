//! `gdb` and `lldb`. Their commands can do anything, so only a batch that runs and looks is known.

use crate::{Text, listed};

const WHOLE_COMMANDS: [&str; 4] =
    ["thread apply all bt", "thread apply all bt full", "thread backtrace all", "frame variable"];

/// Commands that are known without arguments, which a shell would expand for `run`.
const STEPS: &str = "run r start continue c next step finish up down quit q";

/// Commands that are known with any arguments that call and assign nothing.
const LOOKS: &str = "bt backtrace where info list break b tbreak print p disassemble";

/// The command that the debugger runs, if it does no more than run that and look at it.
pub(super) fn watched_command(name: &str, args: &[Text]) -> Option<Vec<Text>> {
    let (mut is_batch, mut is_known) = (false, true);
    let (mut rest, mut program) = (args.iter(), Vec::new());
    while let Some(word) = rest.next() {
        match word.value.as_str() {
            "-batch" | "--batch" => is_batch = true,
            "-b" if name.ends_with("lldb") => is_batch = true,
            "-q" | "-quiet" | "--quiet" | "-nx" => {}
            "-ex" | "-o" | "-k" => is_known &= rest.next().is_some_and(|it| only_looks(&it.value)),
            "--args" | "--" if program.is_empty() => program.extend(rest.by_ref().cloned()),
            path if program.is_empty() && path.contains('/') && !path.starts_with('-') => {
                program.push(word.clone());
            }
            _ => is_known = false,
        }
    }
    (is_batch && is_known && !program.is_empty()).then_some(program)
}

fn only_looks(command: &str) -> bool {
    let is_plain = command.chars().all(|c| c.is_ascii_alphanumeric() || " _.:*->[]".contains(c));
    WHOLE_COMMANDS.contains(&command)
        || listed(STEPS, command)
        || (is_plain && listed(LOOKS, command.split(' ').next().unwrap_or_default()))
}
