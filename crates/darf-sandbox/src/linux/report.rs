//! What darf says about a run's files. The kernel does not tell it what it refused.

use std::ffi::OsString;
use std::path::Path;

use super::layout::{Layout, Restriction, real};

/// The restricted paths that a failed command names, each with its rule.
pub fn likely_refusals(layout: &Layout, command: &[OsString]) -> impl Iterator<Item = String> {
    // A program runs although it is read-only.
    let runs = |program: &OsString| !layout.is_hidden(&real(Path::new(program)));
    let words = command.iter().skip(command.first().is_some_and(runs).into());
    let text = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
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
