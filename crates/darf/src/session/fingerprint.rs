//! Recognising a call or a text again without storing it.

use std::collections::BTreeSet;
use std::path::Path;

use darf_effects::{Kind, Via};
use darf_policy::Case;
use sha2::{Digest, Sha256};

/// Input fields that do not change what a call does.
const REMARKS: [&str; 3] = ["description", "timeout", "run_in_background"];

pub(super) fn of_text(text: &str) -> String {
    format!("{:x}", Sha256::digest(text.trim()))
}

/// Changes if the call, its folder or a script that it runs does.
pub(super) fn of_call(case: Case<'_>) -> String {
    let mut hash = Sha256::new();
    let mut add = |text: &str| {
        hash.update(text.len().to_le_bytes());
        hash.update(text);
    };
    add(&case.call.tool);
    add(&case.scene.cwd.to_string_lossy());
    let mut input = case.call.input.clone();
    if let ("Bash", Some(fields)) = (case.call.tool.as_str(), input.as_object_mut()) {
        fields.retain(|name, _| !REMARKS.contains(&name.as_str()));
    }
    add(&input.to_string());
    for script in scripts(case) {
        add(&case.facts.text(script).ok().flatten().unwrap_or_default());
    }
    format!("{:x}", hash.finalize())
}

fn scripts(case: Case<'_>) -> BTreeSet<&Path> {
    let executed = case.analysis.effects.iter().filter_map(|effect| match &effect.kind {
        Kind::Execute { path } => path.exact(),
        _ => None,
    });
    let followed = case.analysis.commands.iter().filter_map(|command| match &command.via {
        Via::Script(path) => Some(path.as_path()),
        _ => None,
    });
    executed.chain(followed).collect()
}
