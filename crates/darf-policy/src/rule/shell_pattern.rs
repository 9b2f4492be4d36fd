//! Takes the pattern of a `Bash` deny or ask rule apart as the shell would, keeping its wildcards.

use std::path::Path;

use super::{path, wildcard};

/// What joins a command to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Joint {
    #[default]
    Start,
    Pipe,
    /// `&&`, `||`, `;` or `&`.
    List(&'static str),
}

/// The pattern for one command. Each string is a [`wildcard`] pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Simple {
    pub joint: Joint,
    /// Leading `NAME=value` words.
    pub assignments: Vec<String>,
    pub words: Vec<String>,
    /// The files that it is redirected to or from.
    pub redirects: Vec<String>,
}

impl Simple {
    fn is_empty(&self) -> bool {
        self.assignments.is_empty() && self.words.is_empty() && self.redirects.is_empty()
    }
}

/// The commands of `pattern`, in order.
pub(crate) fn parse(pattern: &str, home: &Path) -> Vec<Simple> {
    let open = wildcard::open_head(pattern);
    let mut parser = Parser { home, done: Vec::new(), current: Simple::default(), redirect: false };
    let mut word = String::new();
    let mut quote = None;
    let mut chars = open.unwrap_or(pattern).chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '\\') if chars.peek() != Some(&'*') => word.extend(chars.next()),
            (None, '|' | '&' | ';') if !parser.redirect || !word.is_empty() => {
                parser.word(&mut word);
                parser.command(match (c, chars.next_if_eq(&c).is_some()) {
                    ('|', false) => Joint::Pipe,
                    ('|', true) => Joint::List("||"),
                    ('&', false) => Joint::List("&"),
                    ('&', true) => Joint::List("&&"),
                    _ => Joint::List(";"),
                });
            }
            (None, '>' | '<') => {
                if word.chars().all(|c| c.is_ascii_digit()) {
                    word.clear();
                }
                parser.word(&mut word);
                parser.redirect = true;
            }
            (None, '&' | '|') => {}
            (None, _) if c.is_whitespace() => parser.word(&mut word),
            _ => word.push(c),
        }
    }
    parser.word(&mut word);
    if open.is_some() {
        parser.word(&mut "*".to_owned());
    }
    parser.command(Joint::Start);
    parser.done
}

struct Parser<'h> {
    home: &'h Path,
    done: Vec<Simple>,
    current: Simple,
    /// The next word is a redirect's file.
    redirect: bool,
}

impl Parser<'_> {
    fn word(&mut self, word: &mut String) {
        let mut word = std::mem::take(word);
        if word.is_empty() {
            return;
        }
        let after_tilde =
            word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '*']));
        if let Some(rest) = after_tilde.or_else(|| path::after_home_variable(&word)) {
            word = format!("{}{rest}", self.home.display());
        }
        if std::mem::take(&mut self.redirect) {
            self.current.redirects.push(word);
        } else if self.current.words.is_empty() && is_assignment(&word) {
            self.current.assignments.push(word);
        } else {
            self.current.words.push(word);
        }
    }

    /// Ends a command. An empty one, as after the `&` in `* &`, stays only as a joint's right side.
    fn command(&mut self, joint: Joint) {
        let ended = std::mem::replace(&mut self.current, Simple { joint, ..Simple::default() });
        if !ended.is_empty() || ended.joint == Joint::List("&") {
            self.done.push(ended);
        }
    }
}

/// Whether `word` is `NAME=value`.
pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
