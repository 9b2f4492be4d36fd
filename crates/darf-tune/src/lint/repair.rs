//! Changing rules in a file's text, with every comment and all other bytes left as they are.

use std::ops::Range;

use darf::Error;
use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;

use crate::document::Document;

/// A change to one rule.
pub(super) enum Repair {
    Remove,
    Replace(String),
    /// Puts this rule before it.
    Add(String),
}

type Edit = (Range<usize>, String);

/// Writes the document's file with the repairs made.
pub(super) fn write(
    document: &Document,
    repairs: &[(&Range<usize>, &Repair)],
) -> Result<(), Error> {
    let Some(path) = document.file.path.as_deref().filter(|_| !repairs.is_empty()) else {
        return Ok(());
    };
    let bytes = darf::read_bytes(path)?.unwrap_or_default();
    let mark = bytes.strip_suffix(document.text.as_bytes());
    let mark = mark.filter(|mark| mark.is_empty() || *mark == "\u{feff}".as_bytes());
    let mark = mark.ok_or_else(|| Error::format(path, "it is not UTF-8, or has just changed"))?;

    let mut edits: Vec<_> =
        repairs.iter().flat_map(|(span, it)| edits(document, span, it)).collect();
    let is_removed = |element: &Range<usize>| {
        let found = repairs.binary_search_by_key(&element.start, |(span, _)| span.start);
        matches!(found.ok().and_then(|index| repairs.get(index)), Some((_, Repair::Remove)))
    };
    // A list that had no closing comma must not gain one.
    for elements in document.keys.iter().map(|key| &key.elements) {
        if elements.last().is_some_and(|last| is_removed(last) && comma(document, last).is_none()) {
            let kept = elements.iter().rfind(|element| !is_removed(element));
            edits.extend(kept.and_then(|kept| comma(document, kept)).map(|at| (at, String::new())));
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, new) in edits {
        text.extend([document.slice(copied..span.start), &new]);
        copied = span.end.max(copied);
    }
    text.push_str(document.slice(copied..document.text.len()));
    darf::replace_file(path, &[mark, text.as_bytes()].concat())
}

fn edits(document: &Document, span: &Range<usize>, repair: &Repair) -> Vec<Edit> {
    let quoted = |rule: &str| serde_json::Value::from(rule).to_string();
    let number = document.line(span.start);
    let line = document.line_span(number);
    let indent = document.slice(line.start..span.start);
    let starts_line = indent.trim().is_empty();
    let line_break = &document.text.get(line.end..).unwrap_or_default();
    let line_break = ["\r\n", "\n"].into_iter().find(|it| line_break.starts_with(it));
    match repair {
        Repair::Replace(rule) => vec![(span.clone(), quoted(rule))],
        Repair::Add(rule) => {
            let gap =
                line_break.filter(|_| starts_line).map_or(" ".into(), |it| format!("{it}{indent}"));
            vec![(span.start..span.start, format!("{},{gap}", quoted(rule)))]
        }
        Repair::Remove => {
            let is_alone =
                starts_line && matches!(document.slice(span.end..line.end).trim(), "" | ",");
            let gone = match line_break {
                Some(line_break) if is_alone => line.start..line.end + line_break.len(),
                _ if starts_line => span.clone(),
                _ => line.start + indent.trim_end_matches(' ').len()..span.end,
            };
            [gone].into_iter().chain(comma(document, span)).map(|at| (at, String::new())).collect()
        }
    }
}

/// The comma that follows an element.
fn comma(document: &Document, element: &Range<usize>) -> Option<Range<usize>> {
    let mut scanner = Scanner::new(document.text.get(element.end..)?, &Default::default());
    loop {
        match scanner.scan().ok()?? {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::Comma => {
                let start = element.end + scanner.token_start();
                return Some(start..start + 1);
            }
            _ => return None,
        }
    }
}
