//! Programs that transfer data or open remote shells.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}
