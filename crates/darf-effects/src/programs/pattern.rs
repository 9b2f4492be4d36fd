//! Matches the keys of a `commands` table against a command line.

use crate::Text;

/// Whether something matches, when some of it may be unresolved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Maybe,
    Yes,
}

/// Whether `word` fits `pattern`, in which `*` is any text.
pub(crate) fn fits(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == word };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = word.strip_prefix(start).and_then(|word| word.strip_suffix(end));
    let skip = |word, part| Some(str::split_once(word, part)?.1);
    inner.and_then(|inner| middle.split('*').try_fold(inner, skip)).is_some()
}

/// Matches a word against alternatives that are separated by `|`.
pub(super) fn word(alternatives: &str, word: &Text) -> Match {
    let may_fit = alternatives.contains(&word.value) || alternatives.contains('*');
    if may_fit && alternatives.split('|').any(|pattern| fits(pattern, &word.value)) {
        return Match::Yes;
    }
    if word.known().is_some() {
        return Match::No;
    }
    let known = word.known_prefix();
    let could_fit = |pattern: &str| match pattern.split_once('*') {
        Some((start, _)) => start.starts_with(known) || known.starts_with(start),
        None => pattern.starts_with(known),
    };
    if alternatives.split('|').any(could_fit) { Match::Maybe } else { Match::No }
}

/// The parts of a pattern that operands must match.
pub(super) fn words(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split_ascii_whitespace().filter(|part| !part.starts_with('-') && *part != ":")
}

/// How many of a pattern's words come after a `:`, and so stay operands.
pub(super) fn kept(pattern: &str) -> usize {
    let parts = pattern.split_ascii_whitespace().skip_while(|part| *part != ":");
    parts.skip(1).filter(|part| !part.starts_with('-')).count()
}

/// The options that a pattern needs: alternative names, and alternative values if any.
pub(super) fn options(pattern: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let parts = pattern.split_ascii_whitespace().filter(|part| part.starts_with('-'));
    parts.map(|part| part.split_once('=').map_or((part, None), |(n, v)| (n, Some(v))))
}

/// Matches leading operands, and says how many the words took. `**` takes as few as it can.
pub(super) fn leading(words: &[&str], operands: &[Text]) -> (Match, usize) {
    /// No program has more command words, and the bound keeps several `**` cheap.
    const LONGEST_GAP: usize = 8;
    let Some((&first, words)) = words.split_first() else { return (Match::Yes, 0) };
    let after = |taken: usize| match operands.get(taken..) {
        Some(rest) => {
            let (found, count) = leading(words, rest);
            (found, count + taken)
        }
        None => (Match::No, 0),
    };
    if first == "**" {
        // `max_by_key` keeps the last of equals.
        let tries = (0..=LONGEST_GAP).rev().map(after);
        return tries.max_by_key(|(found, _)| *found).unwrap_or((Match::No, 0));
    }
    if first == "$" {
        return (if operands.is_empty() { Match::Yes } else { Match::No }, 0);
    }
    let Some(operand) = operands.first() else { return (Match::No, 0) };
    match word(first, operand) {
        Match::No => (Match::No, 0),
        Match::Maybe if operand.splits => (Match::Maybe, 1),
        here => {
            let (found, count) = after(1);
            (found.min(here), count)
        }
    }
}
