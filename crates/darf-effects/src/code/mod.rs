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
