//! The parser's place in the source, and its limits.
//!
//! Bash removes a backslash and newline before it looks for tokens, so they may split any operator
//! or keyword. Every method here passes over them, except those named `raw`.

use std::collections::BTreeSet;

use super::redirects::OpenDocument;
use crate::{Span, limits};

/// Why source was refused.
#[derive(Debug)]
pub enum Error {
    /// It is not bash, or bash might read it in another way than this parser.
    Syntax(String),
    /// It is past a limit.
    Limit(String),
}

pub type Parsed<T> = Result<T, Error>;

/// What a word, or a part of one, costs in [`limits::WORK`].
const NODE_COST: usize = 160;

pub struct Parser<'s> {
    source: &'s str,
    pub at: usize,
    depth: usize,
    work: usize,
    /// The place of this source in the script, if it was cut out and unescaped.
    pinned: Option<Span>,
    /// The here-documents whose bodies start after the next newline.
    pub documents: Vec<OpenDocument>,
    pub in_substitution: bool,
    /// How many extended patterns have been read.
    pub patterns: usize,
    /// Where `((` has turned out to open subshells, so that it is tried as arithmetic only once.
    pub not_arithmetic: BTreeSet<usize>,
}

/// The length of the variable name at the start of `text`.
pub fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| is_name_byte(*byte)).count()
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `byte` ends an unquoted word.
pub fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

pub fn refuse<T>(cause: &str) -> Parsed<T> {
    Err(Error::Syntax(cause.to_owned()))
}

impl<'s> Parser<'s> {
    pub fn new(source: &'s str, depth: usize) -> Self {
        Self {
            source,
            at: 0,
            depth,
            work: 0,
            pinned: None,
            documents: Vec::new(),
            in_substitution: false,
            patterns: 0,
            not_arithmetic: BTreeSet::new(),
        }
    }

    /// Parses `source`, which was made from the text between `start` and the cursor.
    pub fn excerpt<T>(
        &mut self,
        source: &str,
        start: usize,
        parse: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
    ) -> Parsed<T> {
        self.spend(source.len())?;
        let mut inner = Parser::new(source, self.depth);
        (inner.work, inner.pinned) = (self.work, Some(self.span(start)));
        let parsed = parse(&mut inner);
        self.work = inner.work;
        parsed
    }

    /// Parses something one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(Error::Limit(limits::too_deep()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn spend(&mut self, work: usize) -> Parsed<()> {
        self.work += work;
        if self.work > limits::WORK { Err(Error::Limit(limits::too_much_work())) } else { Ok(()) }
    }

    pub fn count_node(&mut self) -> Parsed<()> {
        self.spend(NODE_COST)
    }

    /// From `start` to the cursor, without closing blanks.
    pub fn span(&self, start: usize) -> Span {
        self.pinned.unwrap_or(Span { start, end: start + self.since(start).trim_end().len() })
    }

    pub fn since(&self, start: usize) -> &'s str {
        self.source.get(start..self.at).unwrap_or_default()
    }

    pub fn raw_rest(&self) -> &'s str {
        self.source.get(self.at..).unwrap_or_default()
    }

    pub fn raw_next(&mut self) -> Option<char> {
        let next = self.raw_rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.source.as_bytes().get(self.at..)? {
                [b'\\', b'\n', ..] => self.at += 2,
                rest => return rest.first().copied(),
            }
        }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let start = self.at;
        for byte in token.bytes() {
            if self.peek() != Some(byte) {
                self.at = start;
                return false;
            }
            self.at += 1;
        }
        true
    }

    /// Whether `look` holds here. The cursor stays where it is.
    pub fn ahead(&mut self, look: impl FnOnce(&mut Self) -> bool) -> bool {
        self.peek();
        let start = self.at;
        let found = look(self);
        self.at = start;
        found
    }

    pub fn sees(&mut self, token: &str) -> bool {
        self.ahead(|parser| parser.eat(token))
    }

    pub fn sees_process(&mut self) -> bool {
        self.sees("<(") || self.sees(">(")
    }

    pub fn sees_keyword(&mut self, keyword: &str) -> bool {
        self.ahead(|parser| {
            parser.eat(keyword) && parser.peek().is_none_or(is_delimiter) && !parser.sees_process()
        })
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.missing(keyword)) }
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    pub fn missing(&mut self, token: &str) -> Error {
        match self.peek() {
            None => Error::Syntax(format!("a closing `{token}` is missing")),
            Some(_) => self.unexpected(),
        }
    }

    pub fn unexpected(&self) -> Error {
        let token = self.raw_rest().split([' ', '\n']).next().unwrap_or_default();
        Error::Syntax(match token.chars().take(20).collect::<String>().as_str() {
            "" => "a line ends too early".to_owned(),
            token => format!("`{token}` is not expected where it stands"),
        })
    }

    /// Takes ASCII characters for as long as `wanted` holds.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        let mut taken = String::new();
        while let Some(byte) = self.peek().filter(|byte| wanted(*byte)) {
            taken.push(byte.into());
            self.at += 1;
        }
        taken
    }

    /// Takes a variable's name; empty if there is none.
    pub fn name(&mut self) -> String {
        match self.peek() {
            Some(b'0'..=b'9') => String::new(),
            _ => self.take_while(is_name_byte),
        }
    }

    /// Passes over blanks and a comment, up to the newline.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            let rest = self.raw_rest();
            self.at += rest.find('\n').unwrap_or(rest.len());
        }
    }

    /// Passes over blanks, comments, newlines and the here-documents that follow them.
    pub fn skip_lines(&mut self) -> Parsed<()> {
        loop {
            self.skip_blanks();
            if !self.eat("\n") {
                return Ok(());
            }
            self.read_documents()?;
        }
    }
}
