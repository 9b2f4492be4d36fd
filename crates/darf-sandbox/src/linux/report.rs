//! What darf says about a run's files. The kernel does not tell it what it refused.

use std::ffi::OsString;
use std::path::Path;

use super::layout::{Layout, Restriction};

/// The restricted paths that a failed command names, each with its rule.
pub fn likely_refusals(layout: &Layout, command: &[OsString]) -> impl Iterator<Item = String> {
    let text = command.join(" ".as_ref()).to_string_lossy().into_owned();
    let home = std::env::home_dir().unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || "\"'`<>()=;,|&".contains(c));
    let named: Vec<_> = words
        .filter(|word| word.contains(['.', '/']))
        .map(|word| word.strip_prefix("~/").map_or_else(|| word.into(), |rest| home.join(rest)))
        .filter_map(|path| path.ancestors().find_map(|known| known.canonicalize().ok()))
        .collect();
    let restricted = layout.restricted();
    restricted.filter(move |(path, ..)| named.iter().any(|name| name.starts_with(path))).map(
        |(path, restriction, source)| {
            let how = match restriction {
                Restriction::Guarded | Restriction::Fixed => "is read-only",
                Restriction::Veiled | Restriction::Sealed => "cannot be read",
            };
            format!("{} {how} in the sandbox, because of {source}.", path.display())
        },
    )
}

/// Tells of a path that came into being although `source` covers it.
pub fn intrusion(path: &Path, source: &str) -> String {
    format!(
        "{} appeared or changed during the run, despite {source}. Look at it before you run \
         anything here unconfined.",
        path.display()
    )
}
