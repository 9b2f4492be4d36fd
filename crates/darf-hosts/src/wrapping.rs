//! Rewriting a shell call so that it runs inside `darf run`.

use darf::effects::Text;
use darf::{Engine, Error};

use crate::Payload;
use crate::payload::required;
use crate::wiring::quote;

/// What the agent is told when a session starts.
pub(crate) const BRIEFING: &str = "Shell commands run in a sandbox. They can write to the working \
    directories and to a /tmp that only this session's commands see, and not to protected paths such \
    as .git/config. They cannot read denied files or credentials, and reach only listed hosts. \
    Whatever a call starts ends with it, and only that call can reach its ports. If the sandbox is \
    in the way, tell the person; do not work around it.";

/// Words that would be syntax at the start of a command.
const RESERVED: &str =
    "case coproc do done elif else esac fi for function if in select then time until while";

/// The shell text that runs the payload's command confined, and then follows its `cd`. `typed` holds the words
/// of its commands.
pub(crate) fn wrap(
    engine: &Engine,
    payload: &Payload,
    typed: &[Vec<Text>],
) -> Result<String, Error> {
    let input = payload.shell_input.as_ref();
    let command = required(input.and_then(|input| input.get("command")?.as_str()), "command")?;
    let options = engine.options();
    let unknown = || Error::Event("darf cannot find its own binary".into());
    let path = |path: &std::path::Path| quote(&path.to_string_lossy());
    let mut run = path(options.binary.as_deref().ok_or_else(unknown)?);
    run +=
        &format!(" run --project {} --session={}", path(&payload.project), quote(&payload.session));
    if let Some(file) = &options.managed_settings {
        run += &format!(" --managed-settings {}", path(file));
    }
    // The shell inside writes its last directory to descriptor 9, and its output goes round by 8.
    Ok(format!(
        "{}{{ darf_cwd=$({run} --shell -- {} 9>&1 >&8 8>&-); }} 8>&1 && \
         {{ builtin cd -- \"${{darf_cwd:-.}}\" 2>/dev/null || :; }}",
        display(typed),
        quote(command),
    ))
}

/// The command that [`wrap`] made `text` of, if it did.
pub(crate) fn unwrap(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("darf_cwd=$(")?.1.split_once(" --shell -- '")?;
    Some(rest.rsplit_once("' 9>&1")?.0.replace(r"'\''", "'"))
}

/// A branch that never runs and shows the commands to the host, which checks the new text against
/// its own rules. It is made of quoted words, since the call's own text could close the branch.
fn display(typed: &[Vec<Text>]) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@%+,".contains(c))
    };
    let spell = |word: &Text| match word.known() {
        Some(known) if is_plain(known) => known.to_owned(),
        Some(known) => quote(known),
        None => quote(word.known_prefix()),
    };
    let can_start = |first: &str| {
        first != "cd" && !first.contains('=') && !RESERVED.split(' ').any(|word| word == first)
    };
    let shown =
        typed.iter().filter(|words| words.first().and_then(Text::known).is_some_and(can_start));
    let lines: Vec<_> =
        shown.map(|words| words.iter().map(spell).collect::<Vec<_>>().join(" ")).collect();
    if lines.is_empty() {
        String::new()
    } else {
        format!("if false; then {}; fi; ", lines.join("; "))
    }
}
