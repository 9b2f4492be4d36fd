//! Programs with a language of their own, which the data format cannot describe.

pub(crate) mod arguments;
mod containers;
pub(crate) mod databases;
mod files;
pub(crate) mod forge;
mod git;
mod network;

use crate::run::Run;
use crate::{Text, code, recipes, shell};

/// Reports the effects of the named program with these arguments.
pub(crate) type Describe = fn(&mut Run<'_, '_>, &str, &[Text]);

/// The function that describes the program called `name`, if it has one.
pub(crate) fn find(name: &str) -> Option<Describe> {
    [
        git::find,
        files::find,
        shell::find,
        code::find,
        recipes::find,
        network::find,
        forge::find,
        containers::find,
        databases::find,
    ]
    .iter()
    .find_map(|find| find(name))
}
