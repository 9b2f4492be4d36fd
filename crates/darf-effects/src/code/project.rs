//! The project's own files. Running them is ordinary work, so only what they plainly do counts.

use std::collections::HashMap;
use std::path::Path;

use memchr::memmem;

use super::{Language, Program, evaluate};
use crate::run::Run;
use crate::{ANY, Kind, Location, Unknown, listed};

/// Files up to this size are always parsed.
const SMALL_BYTES: usize = 2048;

/// A larger file without any of these is not worth the time that parsing takes.
const TELLING: &str = "subprocess system exec eval spawn popen rmtree remove unlink rmSync .rm \
    rm_ rimraf post put( fetch( urlopen socket connect boto aws cloud kube mongo redis .ssh .env \
    shrc upload psycopg mysql .delete( `git nox invoke";

/// Whether `path` is in the project, and this call has not written it.
pub(super) fn owns(run: &Run<'_, '_>, path: &Location) -> bool {
    let file = Path::new(&path.path);
    let writes = run.analyser.analysis.effects.iter().any(
        |effect| matches!(&effect.kind, Kind::Write { path: written, .. } if written.path == path.path),
    );
    !writes && file.starts_with(&run.analyser.scene.project)
}

/// Whether `code` has a word without which it is unlikely to do harm.
pub(super) fn is_telling(code: &str) -> bool {
    TELLING
        .split(' ')
        .chain([" sh "])
        .any(|word| memmem::find(code.as_bytes(), word.as_bytes()).is_some())
}

pub(super) fn follow(run: &mut Run<'_, '_>, program: &Program<'_>) {
    let code = &program.code.value;
    if code.len() > SMALL_BYTES && !is_telling(code) {
        return;
    }
    let start = run.analyser.analysis.effects.len();
    if matches!(program.language, Language::Python | Language::JavaScript) {
        evaluate::follow(run, program);
    } else {
        let code = program.code.with_value(without_unused_functions(code, program.user));
        evaluate::follow(run, &Program { code: &code, ..program.clone() });
    }
    let mut effects = run.analyser.analysis.effects.split_off(start);
    // A file that git does not know may be the agent's work, so its graver doubts stand.
    let is_tracked =
        |path: &Location| run.analyser.facts.is_tracked(Path::new(&path.path)) == Ok(true);
    let is_new = effects.iter().any(|effect| !is_plain(&effect.kind) && is_grave(&effect.kind))
        && !program.path.is_some_and(is_tracked);
    effects.retain(|effect| is_plain(&effect.kind) || (is_new && is_grave(&effect.kind)));
    run.analyser.analysis.effects.append(&mut effects);
}

/// `code` without the functions that it and its `user` name only once. Their ends are found by indentation,
/// since the lexical reader takes all the code that it is given to run.
fn without_unused_functions(code: &str, user: &str) -> String {
    let mut counts = HashMap::<&str, usize>::new();
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    [code, user]
        .iter()
        .flat_map(|text| text.split(is_separator))
        .for_each(|word| *counts.entry(word).or_default() += 1);
    let mut skipped = None;
    let kept = code.split_inclusive('\n').filter(|line| {
        let indent = line.len() - line.trim_start().len();
        if skipped.is_some_and(|outer| indent > outer || matches!(line.trim(), "" | "{")) {
            return false;
        }
        let mut words = line.split(is_separator).filter(|word| {
            !listed("self public private protected static local", word) && !word.is_empty()
        });
        let defines = words.next().is_some_and(|word| listed("def sub function", word));
        skipped = (defines && words.next().is_some_and(|name| counts.get(name) == Some(&1)))
            .then_some(indent);
        skipped.is_none()
    });
    kept.collect()
}

fn is_plain(kind: &Kind) -> bool {
    match kind {
        Kind::Unknown(unknown) => matches!(unknown, Unknown::Input(_)),
        Kind::Read { path, .. }
        | Kind::Write { path, .. }
        | Kind::Delete { path, .. }
        | Kind::Execute { path } => !path.path.contains(ANY),
        Kind::Network(request) => request.host().is_some(),
        _ => true,
    }
}

fn is_grave(kind: &Kind) -> bool {
    match kind {
        Kind::Network(request) => request.changes,
        _ => matches!(
            kind,
            Kind::Delete { .. } | Kind::Unknown(Unknown::Commands(_) | Unknown::Program(_))
        ),
    }
}
