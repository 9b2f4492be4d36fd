//! File and text utilities.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}
