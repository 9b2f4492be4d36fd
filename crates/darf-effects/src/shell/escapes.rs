//! Backslash escapes, as `$'...'`, `echo -e` and `printf` read them.

use std::iter::Peekable;
use std::str::Chars;

use crate::{ANY, NAME};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// `$'...'` and the format of `printf`.
    Quotes,
    /// `echo -e` and `%b`, where an octal number may have a zero before it.
    Echo,
}

/// `text` with its escapes replaced. One that gives no whole character becomes unresolved.
pub(super) fn decode(text: &str, dialect: Dialect) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut bytes = Vec::new();
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        let byte = if character == '\\' { numbered_byte(&mut rest, dialect) } else { None };
        if let Some(byte) = byte {
            bytes.push(byte);
            continue;
        }
        flush(&mut bytes, &mut decoded);
        match character {
            '\\' => escape(&mut rest, dialect, &mut decoded),
            _ => decoded.push(character),
        }
    }
    flush(&mut bytes, &mut decoded);
    decoded
}

fn flush(bytes: &mut Vec<u8>, decoded: &mut String) {
    let characters = String::from_utf8_lossy(bytes);
    let is_lost = |c| c == char::REPLACEMENT_CHARACTER || c == NAME;
    decoded.extend(characters.chars().map(|c| if is_lost(c) { ANY } else { c }));
    bytes.clear();
}

/// Takes an octal or hexadecimal escape.
fn numbered_byte(rest: &mut Peekable<Chars<'_>>, dialect: Dialect) -> Option<u8> {
    let mut ahead = rest.clone();
    let value = match *ahead.peek()? {
        'x' => ahead.next().and_then(|_| number(&mut ahead, 16, 2)),
        '0' if dialect == Dialect::Echo => number(&mut ahead, 8, 4),
        _ => number(&mut ahead, 8, 3),
    }?;
    *rest = ahead;
    value.to_le_bytes().first().copied()
}

fn number(rest: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| rest.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    digits.take(most).reduce(|value, digit| value * radix + digit)
}

fn escape(rest: &mut Peekable<Chars<'_>>, dialect: Dialect, decoded: &mut String) {
    let character = match rest.next() {
        None | Some('\\') => '\\',
        Some('a') => '\x07',
        Some('b') => '\x08',
        Some('e' | 'E') => '\x1b',
        Some('f') => '\x0c',
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('v') => '\x0b',
        Some('c' | 'x') => ANY,
        Some(letter @ ('u' | 'U')) => number(rest, 16, if letter == 'u' { 4 } else { 8 })
            .and_then(char::from_u32)
            .filter(|character| *character != NAME)
            .unwrap_or(ANY),
        Some(quote @ ('\'' | '"' | '?')) if dialect == Dialect::Quotes => quote,
        Some(other) => {
            decoded.push('\\');
            other
        }
    };
    decoded.push(character);
}
