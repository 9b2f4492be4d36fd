//! git's configuration files.

use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use crate::Error;
use crate::store::files::read_text;

/// How many files one file may pull in. It also ends a file that includes itself.
const INCLUDES: usize = 32;

/// Adds the entries of `file`, and of what it includes, to `entries`. Conditional includes are
/// all followed, since an alias that may apply has to be seen.
pub(super) fn read(
    file: &Path,
    home: &Path,
    entries: &mut Vec<(String, String)>,
) -> Result<(), Error> {
    include(file, home, entries, &mut 0)
}

fn include(
    file: &Path,
    home: &Path,
    entries: &mut Vec<(String, String)>,
    included: &mut usize,
) -> Result<(), Error> {
    let Some(text) = read_text(file)? else { return Ok(()) };
    for (key, value) in parse(&text) {
        if key != "include.path" && !(key.starts_with("includeif.") && key.ends_with(".path")) {
            entries.push((key, value));
            continue;
        }
        *included += 1;
        if *included > INCLUDES {
            return Err(Error::format(file, format!("it includes more than {INCLUDES} files")));
        }
        let other = match value.strip_prefix("~/") {
            Some(rest) => home.join(rest),
            None => file.with_file_name("").join(value),
        };
        include(&other, home, entries, included)?;
    }
    Ok(())
}

fn parse(text: &str) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    let mut section = String::new();
    let mut chars = text.chars().peekable();
    while let Some(first) = chars.next() {
        if first == '[' {
            section = header(&mut chars);
        } else if first == '#' || first == ';' {
            chars.find(|c| *c == '\n');
        } else if first.is_ascii_alphabetic() {
            let mut key = format!("{section}.{}", first.to_ascii_lowercase());
            while let Some(c) = chars.next_if(|c| c.is_ascii_alphanumeric() || *c == '-') {
                key.push(c.to_ascii_lowercase());
            }
            while chars.next_if(|c| matches!(c, ' ' | '\t')).is_some() {}
            let given = chars.next_if_eq(&'=').map(|_| value(&mut chars));
            entries.push((key, given.unwrap_or_else(|| "true".into())));
        }
    }
    entries
}

/// `[remote "origin"]` as `remote.origin`. Only the quoted part keeps its case.
fn header(chars: &mut Peekable<Chars<'_>>) -> String {
    let mut name = String::new();
    let mut quoted = false;
    while let Some(c) = chars.next() {
        match (c, quoted) {
            ('\n', _) | (']', false) => break,
            ('"', false) => {
                name.push('.');
                quoted = true;
            }
            ('"', true) => quoted = false,
            ('\\', true) => name.extend(chars.next()),
            (' ' | '\t', false) => {}
            (_, false) => name.push(c.to_ascii_lowercase()),
            (_, true) => name.push(c),
        }
    }
    name
}

fn value(chars: &mut Peekable<Chars<'_>>) -> String {
    let mut value = String::new();
    let mut quoted = false;
    while let Some(c) = chars.next() {
        match c {
            '\n' => break,
            '"' => quoted = !quoted,
            '#' | ';' if !quoted => {
                chars.find(|c| *c == '\n');
                break;
            }
            '\\' => match chars.find(|c| *c != '\r') {
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some('\n') => {}
                escaped => value.extend(escaped),
            },
            _ => value.push(c),
        }
    }
    value.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_sections_quotes_comments_and_continued_lines() {
        let text = "[Core] bare\r\n[remote \"Up\"]\n\tURL = a:b ; note\n# x = y\n[alias]\n\
                    p = \"!git push #1\" \\\r\n--force\n";
        let expected =
            [("core.bare", "true"), ("remote.Up.url", "a:b"), ("alias.p", "!git push #1 --force")];
        assert_eq!(parse(text), expected.map(|(key, value)| (key.into(), value.into())));
    }
}
