//! How reasons quote the parts of a call.

use std::fmt::Display;

use darf_effects::{CommandId, Text, Via, secrets};

use super::Ladder;

/// The most characters of a command or path that a reason quotes.
const QUOTE_LENGTH: usize = 120;

impl Ladder<'_> {
    /// A command in backticks, with the file that it is in, or the tool's name.
    pub(super) fn quote(&self, id: CommandId) -> String {
        let command = self.case.analysis.command(id).filter(|_| self.is_shell());
        let Some(command) = command else { return format!("The {} call", self.case.call.tool) };
        let source = self.case.call.field("command").unwrap_or_default();
        // Expanded words show what a variable hid, but lose the quotes around spaces.
        let is_plain =
            |word: &Text| word.known().is_some_and(|word| !word.contains(char::is_whitespace));
        let text = match command.words.as_slice() {
            [] => source.get(command.span.start..command.span.end).unwrap_or_default().to_owned(),
            words if words.iter().all(is_plain) => Text::join(words).value,
            words => command.written.clone().unwrap_or_else(|| Text::join(words).to_string()),
        };
        match &command.via {
            _ if text.is_empty() => "The command".to_owned(),
            Via::Script(file) => format!("{} in {}", quoted(&text), self.show(file.display())),
            _ => quoted(&text),
        }
    }

    /// A path in backticks, from the project or the home folder where it lies under one.
    pub(super) fn show(&self, path: impl Display) -> String {
        let (path, scene) = (path.to_string(), self.case.scene);
        let under =
            |folder: &std::path::Path| path.strip_prefix(folder.to_str()?)?.strip_prefix('/');
        match (under(&scene.project), under(&scene.home)) {
            (Some(rest), _) => quoted(rest),
            (None, Some(rest)) => quoted(&format!("~/{rest}")),
            (None, None) => quoted(&path),
        }
    }
}

/// One short line, free of credentials and control characters.
fn quoted(text: &str) -> String {
    // Masking comes before the cut, which could leave a credential unrecognisable.
    let masked = secrets::mask(&text.chars().take(QUOTE_LENGTH * 8).collect::<String>());
    let mut shown = masked.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = shown.by_ref().take(QUOTE_LENGTH).collect();
    format!("`{start}{}`", if shown.next().is_some() { "…" } else { "" })
}
