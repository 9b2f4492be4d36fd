//! Runs the examples in a file of program descriptions.

use std::path::Path;

use super::{Program, with_programs};
use crate::analyser::analyse_with;
use crate::{Call, Kind, MemoryFacts};

/// An example whose effects are not the ones that it states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The example.
    pub command: String,
    /// The effects that it states.
    pub expected: String,
    /// The effects that it has.
    pub found: String,
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}\n  want {}\n  have {}", self.command, self.expected, self.found)
    }
}

/// Runs the examples in `text`, the contents of the file at `path`, on a made-up machine. Its
/// descriptions take the place of built-in data with the same names.
///
/// # Errors
///
/// If the file does not keep to the format.
pub fn check_examples(path: &Path, text: &str) -> Result<Vec<Mismatch>, String> {
    with_programs(path, text, |file, programs| {
        let examples = file.values().filter_map(|program| program.get("examples")?.as_table());
        let results = examples.flatten().map(|(command, expected)| Mismatch {
            command: command.clone(),
            expected: expected.as_str().unwrap_or_default().to_owned(),
            found: effects(command, programs),
        });
        results.filter(|result| sorted(&result.expected) != sorted(&result.found)).collect()
    })
}

fn effects(command: &str, programs: &[Program<'_>]) -> String {
    let facts = MemoryFacts::default();
    let analysis = analyse_with(&Call::bash(command), &facts.scene, &facts, programs);
    let shown = analysis.effects.iter().filter(|effect| !matches!(effect.kind, Kind::Print(_)));
    let summaries: Vec<_> = shown.map(|effect| effect.kind.to_string()).collect();
    let (project, home) = (facts.scene.project.display(), facts.scene.home.display());
    summaries
        .join("; ")
        .replace(&format!("{project}/"), "")
        .replace(&project.to_string(), ".")
        .replace(&home.to_string(), "~")
}

fn sorted(effects: &str) -> Vec<&str> {
    let mut effects: Vec<_> = effects.split("; ").collect();
    effects.sort_unstable();
    effects
}
