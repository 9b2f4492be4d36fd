//! The project's own files. Running them is ordinary work, so only what they plainly do counts.

use std::path::Path;

use memchr::memmem;

use super::{Program, evaluate};
use crate::run::Run;
use crate::{ANY, Kind, Location, Unknown};

/// Files up to this size are always parsed.
const SMALL_BYTES: usize = 2048;

/// A larger file without any of these is not worth the time that parsing takes.
const TELLING: &str = "subprocess system exec eval spawn popen rmtree remove unlink rmSync .rm rm_ \
    rimraf post put( fetch( urlopen socket connect boto aws cloud kube mongo redis .ssh .env shrc";

/// Whether `path` is in the project, and this call has not written it.
pub(super) fn owns(run: &Run<'_, '_>, path: &Location) -> bool {
    let file = Path::new(&path.path);
    let writes = run.analyser.analysis.effects.iter().any(
        |effect| matches!(&effect.kind, Kind::Write { path: written, .. } if written.path == path.path),
    );
    !writes && file.starts_with(&run.analyser.scene.project)
}

pub(super) fn follow(run: &mut Run<'_, '_>, program: &Program<'_>) {
    let code = program.code.value.as_bytes();
    let tells = |word: &str| memmem::find(code, word.as_bytes()).is_some();
    if code.len() > SMALL_BYTES && !TELLING.split(' ').any(tells) {
        return;
    }
    let start = run.analyser.analysis.effects.len();
    evaluate::follow(run, program);
    let mut effects = run.analyser.analysis.effects.split_off(start);
    // A file that git does not know may be the agent's work, so its graver doubts stand.
    let is_tracked =
        |path: &Location| run.analyser.facts.is_tracked(Path::new(&path.path)) == Ok(true);
    let is_new = effects.iter().any(|effect| !is_plain(&effect.kind) && is_grave(&effect.kind))
        && !program.path.is_some_and(is_tracked);
    effects.retain(|effect| is_plain(&effect.kind) || (is_new && is_grave(&effect.kind)));
    run.analyser.analysis.effects.append(&mut effects);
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
