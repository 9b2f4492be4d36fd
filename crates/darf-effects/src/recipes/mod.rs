//! Tasks that a project defines: `package.json` scripts, Makefile and justfile recipes.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}
