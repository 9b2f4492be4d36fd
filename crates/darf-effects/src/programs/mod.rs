//! What programs do, as data. `docs/describing-programs.md` defines the format.

mod examples;
mod invocation;
mod launch;
mod pattern;
mod report;
mod schema;
mod source;
mod store;

use std::path::Path;

pub use examples::{Mismatch, check_examples};
pub(crate) use pattern::fits;
pub(crate) use schema::Program;

use crate::run::Run;
use crate::{Text, Unknown, native};

/// A program that darf knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Its usual name.
    pub name: &'static str,
    /// Its other names. A closing `*` stands for any text.
    pub also: Vec<&'static str>,
    /// What it is for, in a sentence.
    pub about: &'static str,
    /// The data file that lists it, without the extension.
    pub family: &'static str,
    /// Rust code works out its effects, because data cannot describe it.
    pub native: bool,
}

/// The built-in programs, sorted by name.
pub fn list() -> Vec<Listing> {
    let listing = |program: Program<'static>| Listing {
        name: program.name,
        also: program.names().skip(1).collect(),
        about: program.about,
        family: program.family,
        native: native::find(program.name).is_some(),
    };
    store::all().map(listing).collect()
}

/// Whether a built-in program has this name.
pub(crate) fn is_known(name: &str) -> bool {
    native::find(name).is_some() || store::find(name).is_some()
}

/// Reports the effects of the program called `name`, if the data describes it.
pub(crate) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) -> bool {
    if let Some(draft) = among(run.analyser.drafts, name) {
        report::report(run, draft, name, args);
    } else if let Some(program) = store::find(name) {
        report::report(run, &program, name, args);
    } else {
        return describe_in_house(run, name, args).unwrap_or_else(|cause| {
            run.unknown(Unknown::Program(format!("darf does not know `{name}`, and {cause}")));
            true
        });
    }
    true
}

/// A broken file is an error only if no other file describes the program.
fn describe_in_house(run: &mut Run<'_, '_>, name: &str, args: &[Text]) -> Result<bool, String> {
    let files = run.analyser.facts.program_files();
    let mut outcome = Ok(false);
    for (path, text) in
        files.map_err(|cause| format!("its own descriptions are unreadable: {cause}"))?
    {
        let described = with_programs(&path, &text, |_, programs| {
            among(programs, name).map(|program| report::report(run, program, name, args)).is_some()
        });
        match described {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(cause) => outcome = Err(cause),
        }
    }
    outcome
}

/// Parses a file of descriptions, which live only as long as `visit` runs.
fn with_programs<T>(
    path: &Path,
    text: &str,
    visit: impl FnOnce(&toml::Table, &[Program<'_>]) -> T,
) -> Result<T, String> {
    let broken = |cause: String| format!("{} is broken: {cause}", path.display());
    let file = text.parse::<toml::Table>().map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        broken(format!("line {}: {}", before.split('\n').count(), error.message()))
    })?;
    Ok(visit(&file, &source::programs(&file, "").map_err(broken)?))
}

fn among<'p, 't>(programs: &'p [Program<'t>], name: &str) -> Option<&'p Program<'t>> {
    let exact = programs.iter().find(|program| program.names().any(|own| own == name));
    exact.or_else(|| {
        programs.iter().find(|program| program.names().any(|own| pattern::fits(own, name)))
    })
}
