//! Questions about word lists, which are written as one string with spaces between the entries.

use darf_effects::{entries, positions};

/// From this length on, searching a list is quicker than splitting it.
const LONG_LIST: usize = 64;

/// Room for nearly every word.
const USUAL_WORD: usize = 24;

/// Whether `word` is an entry of `list`. An entry may begin or end with `*`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    let matches = |entry: &[u8]| match entry {
        [b'*', inner @ .., b'*'] => str::from_utf8(inner).is_ok_and(|inner| word.contains(inner)),
        [b'*', ending @ ..] => word.as_bytes().ends_with(ending),
        [start @ .., b'*'] => word.as_bytes().starts_with(start),
        _ => entry == word.as_bytes(),
    };
    if list.len() < LONG_LIST {
        return list.as_bytes().split(|byte| *byte == b' ').any(matches);
    }
    let entry_at = |star: usize| {
        let (before, after) = list.as_bytes().split_at(star);
        let is_inside = |byte: &&u8| **byte != b' ';
        let start = star - before.iter().rev().take_while(is_inside).count();
        list.as_bytes().get(start..star + after.iter().take_while(is_inside).count())
    };
    darf_effects::listed(list, word)
        || positions(b'*', list.as_bytes()).filter_map(entry_at).any(matches)
}

/// The words of a name or a sentence in lower case, split at camel humps and before numbers too.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(move || {
        let mut last = chars.find(|c| c.is_alphanumeric())?;
        let mut word = String::with_capacity(USUAL_WORD);
        word.push(last.to_ascii_lowercase());
        while let Some(next) = chars.next_if(|next| {
            next.is_alphanumeric()
                && !(last.is_lowercase() && next.is_uppercase())
                && last.is_numeric() == next.is_numeric()
        }) {
            word.push(next.to_ascii_lowercase());
            last = next;
        }
        Some(word)
    })
}

/// Whether one of the words of `text` is in `list`.
pub(crate) fn mentions(list: &str, text: &str) -> bool {
    words(text).any(|word| listed(list, &word))
}

/// `text` in lower case and without blanks or quotes, so that one mark fits every layout.
pub(super) fn squeezed(text: &str) -> String {
    let mut bytes = text.as_bytes().to_ascii_lowercase();
    bytes.retain(|byte| !matches!(byte, b' ' | b'\t' | b'"' | b'\''));
    String::from_utf8(bytes).unwrap_or_default()
}

/// How often the entries of `marks` occur in `text`.
pub(super) fn occurrences(marks: &str, text: &str) -> usize {
    let present = entries(marks).filter(|mark| text.contains(mark));
    present.map(|mark| text.matches(mark).count()).sum()
}

/// The URLs in `text`.
pub(super) fn urls(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.contains("://").then(|| text.lines()).into_iter().flatten();
    let pieces = lines
        .filter(|line| line.contains("://"))
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'`<>(),".contains(c)));
    pieces.filter_map(|piece| {
        let (before, _) = piece.split_once("://")?;
        piece.get(before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..)
    })
}
