//! Patterns in which `*` matches any text and `\*` is a star.

use std::borrow::Cow;

use darf_effects::{ANY, NAME};

use super::Fit;

/// Whether `pattern` matches all of `text`.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    matches_pieces(pieces(pattern), text)
}

/// As [`matches`], but a closing ` *` or `:*` needs a word boundary and also matches nothing.
pub(crate) fn matches_command(pattern: &str, text: &str) -> bool {
    let Some(head) = open_head(pattern) else { return matches(pattern, text) };
    // Most rules are about another program, which the first word shows without any allocation.
    let mut start = head.bytes().take_while(|byte| !b"*\\".contains(byte)).zip(text.bytes());
    start.all(|(expected, found)| expected == found)
        && (matches(head, text) || matches(&format!("{head} *"), text))
}

/// What comes before a closing ` *` or `:*`.
pub(crate) fn open_head(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *"))
}

/// The text before the first wildcard, if there is one.
pub(crate) fn before_wildcard(pattern: &str) -> Option<&str> {
    pattern.get(..next_star(pattern)?)
}

/// How surely `pattern` matches `text`, which may hold unresolved stretches.
pub(crate) fn fit(pattern: &str, text: &str) -> Fit {
    if matches(pattern, text) {
        return Fit::Yes;
    }
    let Some((start, _)) = text.split_once([ANY, NAME]) else { return Fit::No };
    let end = text.rsplit([ANY, NAME]).next().unwrap_or_default();
    let mut pieces = pieces(pattern);
    let first = pieces.next().unwrap_or_default();
    // Two patterns that both have a gap share a text exactly if their ends agree.
    let overlaps = match pieces.last() {
        Some(last) => {
            (first.starts_with(start) || start.starts_with(&*first))
                && (last.ends_with(end) || end.ends_with(&*last))
        }
        None => matches_pieces(text.split([ANY, NAME]).map(Cow::from), &first),
    };
    Fit::possible(overlaps)
}

fn next_star(pattern: &str) -> Option<usize> {
    let is_escaped = |at: usize| pattern.get(..at).is_some_and(|before| before.ends_with('\\'));
    pattern.match_indices('*').map(|(at, _)| at).find(|&at| !is_escaped(at))
}

/// The literal stretches between wildcards.
fn pieces(pattern: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = Some(pattern);
    std::iter::from_fn(move || {
        let text = rest?;
        let piece = before_wildcard(text).unwrap_or(text);
        rest = text.get(piece.len() + 1..);
        Some(if piece.contains('\\') { unescape(piece).into() } else { piece.into() })
    })
}

/// Brackets are escaped in the rules that the reference writes itself.
fn unescape(piece: &str) -> String {
    piece.replace("\\*", "*").replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\")
}

fn matches_pieces<'p>(pieces: impl Iterator<Item = Cow<'p, str>>, text: &str) -> bool {
    let mut pieces = pieces.peekable();
    let Some(mut rest) = text.strip_prefix(&*pieces.next().unwrap_or_default()) else {
        return false;
    };
    while let Some(piece) = pieces.next() {
        if pieces.peek().is_none() {
            return rest.ends_with(&*piece);
        }
        let Some((_, after)) = rest.split_once(&*piece) else { return false };
        rest = after;
    }
    rest.is_empty()
}
