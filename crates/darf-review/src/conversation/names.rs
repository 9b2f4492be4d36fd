//! Whether a branch, host, task or argument is the one that words name.

use darf_effects::Request;

use super::paths;
use super::scope::{Target, trimmed};
use crate::hazards::words::listed;

/// Whether a name that a person gave is this branch, host, package, bucket or other name.
pub fn names_one(target: &Target, own: &str) -> bool {
    let Target::Name(name) = target else { return false };
    let (name, own) = (trimmed(name.trim_start_matches('#')), trimmed(own));
    let is_host = |host: String| host == name || host.ends_with(&format!(".{name}"));
    let is_prefix = own
        .strip_prefix(&name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '@', '=', ':']));
    is_prefix
        || own
            .trim_start_matches('@')
            .strip_prefix(&name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
        || name.strip_prefix("origin/") == Some(&own)
        || name.contains('*') && listed(&name, &own)
        || own.contains(['.', ':']) && Request::host_of(&own).is_some_and(is_host)
}

/// Whether `word` is the script or task that a person calls `name`: "e2e" for `test:e2e`.
pub fn is_task(name: &str, word: &str) -> bool {
    let name = trimmed(name);
    let mut parts = word.split(|c: char| !c.is_alphanumeric());
    paths::names(&name, word)
        || word.eq_ignore_ascii_case(&name)
        || parts.any(|part| part.eq_ignore_ascii_case(&name))
}

/// Whether `word` is the argument `wanted`. Short options count in any order and grouping.
pub fn is_argument(wanted: &str, word: &str, command: &darf_effects::Command) -> bool {
    let letters = |word: &str| {
        word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).map(str::to_lowercase)
    };
    match letters(wanted) {
        Some(all) => all.chars().all(|c| {
            command.words.iter().filter_map(|word| letters(&word.value)).any(|own| own.contains(c))
        }),
        None => {
            trimmed(word.split('=').next().unwrap_or(word)) == trimmed(wanted)
                || trimmed(word) == trimmed(wanted)
        }
    }
}
