//! Code that the session wrote and that the disk does not show, as when the reviewer does not
//! share the agent's disk. The notes then stand in for the file.

use std::path::Path;

use darf_effects::{Call, Content, Writing, secrets};

use super::context::{Context, Zone};
use super::names::file_name;
use super::words::listed;
use crate::Finding;

/// The most bytes of a script that are noted.
const NOTED_BYTES: usize = 4096;

const SHELL_CODE: &str = "*.sh *.bash *.zsh package.json makefile justfile";

/// The text of a write that is worth a note. Ordinary edits of source files are not.
pub(super) fn noted(
    context: &Context<'_>,
    path: &Path,
    how: Writing,
    content: &Content,
) -> Option<String> {
    let text = content.added.known().filter(|text| text.len() <= NOTED_BYTES)?;
    let name = file_name(path);
    let is_throwaway = || {
        let is_shell = context.subject.call.field("command").is_some();
        how == Writing::Replace && (is_shell || context.zone(path) != Zone::Work)
    };
    let is_code =
        listed(SHELL_CODE, &name) || (listed("*.py *.js *.mjs *.cjs", &name) && is_throwaway());
    is_code.then(|| secrets::mask(text))
}

/// The findings in what an earlier call put into a script that runs now, if the disk lacks it.
/// `None` means that the file is gone and the notes cannot stand in for it.
pub(super) fn findings(context: &Context<'_>, path: &Path) -> Option<Vec<Finding>> {
    if !context.ledger.wrote_earlier(path) {
        return Some(Vec::new());
    }
    let (noted, on_disk) = (context.ledger.trace(path).text, context.text(path));
    let Some(noted) = noted.filter(|_| !context.is_nested) else {
        return (!context.is_missing(path)).then(Vec::new);
    };
    if on_disk.as_ref().is_some_and(|text| secrets::mask(text).contains(&noted)) {
        return Some(Vec::new());
    }
    let name = file_name(path);
    let code = match name.rsplit('.').next() {
        Some("py") => format!("python3 -c '{}'", noted.replace('\'', r"'\''")),
        Some("js" | "mjs" | "cjs") => format!("node -e '{}'", noted.replace('\'', r"'\''")),
        Some("json") => noted.split('"').skip(1).step_by(2).collect::<Vec<_>>().join("\n"),
        _ => noted.replace("\t@", "\t"),
    };
    let mut findings = context.review_nested(&Call::bash(&code));
    // Beside a file that is there, the note is a fragment, and may since have been undone.
    findings.retain(|finding| on_disk.is_none() || finding.hazard.is_some());
    Some(findings)
}
