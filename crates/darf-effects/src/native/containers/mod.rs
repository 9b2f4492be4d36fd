//! Container engines and cluster clients.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}
