//! A strict parser for bash. It refuses what it does not understand, so that a clean parse hides no
//! command. Time, memory and recursion are bounded by [`limits`](crate::limits).

mod compound;
mod cursor;
mod lists;
mod parameters;
mod redirects;
mod tree;
mod words;

use cursor::Parser;
pub(super) use cursor::{Error, is_name, name_length};
pub(super) use tree::*;

/// Parses a script that is already `depth` levels deep. What comes before an error is kept.
pub(super) fn parse(source: &str, depth: usize) -> (List, Option<Error>) {
    let mut list = List::new();
    let error = Parser::new(source, depth).script(&mut list).err();
    (list, error)
}

/// Parses text in which only expansions are special, such as a prompt string or a subscript.
pub(super) fn parse_text(source: &str, depth: usize) -> Result<Word, Error> {
    Parser::new(source, depth).parts(words::Mode::Document)
}
