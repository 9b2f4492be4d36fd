//! Code in other languages, inline or in files.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}

/// Follows a file that is run by its path, if its `#!` line or its name says that it is in a
/// language known here.
pub(crate) fn run_file(
    _run: &mut crate::run::Run<'_, '_>,
    _path: &crate::Location,
    _text: &crate::Text,
    _args: &[crate::Text],
) -> bool {
    false
}

/// Follows the JavaScript file that `name` gives.
pub(crate) fn run_javascript_file(
    run: &mut crate::run::Run<'_, '_>,
    name: &crate::Text,
    _args: &[crate::Text],
) {
    let path = run.locate(name);
    run.emit(crate::Kind::Execute { path });
}

/// Follows a script of the project, if its `#!` line names a language known here.
pub(crate) fn run_script(_run: &mut crate::run::Run<'_, '_>, _script: &crate::Text) -> bool {
    false
}
