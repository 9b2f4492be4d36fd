//! Database clients and the statements given to them.

use crate::native::Describe;

pub(crate) fn find(_name: &str) -> Option<Describe> {
    None
}

/// Reports what SQL does to the database at `places`.
pub(crate) fn run_sql(
    run: &mut crate::run::Run<'_, '_>,
    _sql: &crate::Text,
    _places: &[crate::Text],
) {
    run.unknown(crate::Unknown::Code("SQL is not read".into()));
}
