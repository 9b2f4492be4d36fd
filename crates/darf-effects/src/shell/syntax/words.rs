//! Words: quotes, escapes and substitutions.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, is_delimiter, is_name_byte, refuse};
use super::tree::*;
use crate::shell::escapes::{self, Dialect};

/// Where parts are being read, which decides what ends them and which quotes count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Word,
    /// After `=~`, where brackets and `|` belong to the word.
    Regex,
    /// Inside the brackets of an extended pattern.
    Alternatives,
    Double,
    /// The body of a here-document, up to the end of the source.
    Document,
    /// Inside `((`.
    Arithmetic,
    /// Inside `[`, or `$[`.
    Subscript,
    /// After an operator in `${`, up to `}` or `stop`. It is `quoted` if single quotes are not.
    Operand {
        quoted: bool,
        stop: u8,
    },
}

impl Mode {
    /// The brackets that must balance before the parts can end.
    fn brackets(self) -> Option<(u8, u8)> {
        match self {
            Self::Regex | Self::Alternatives | Self::Arithmetic => Some((b'(', b')')),
            Self::Subscript => Some((b'[', b']')),
            _ => None,
        }
    }

    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => is_delimiter(byte),
            Self::Regex => is_delimiter(byte) && !matches!(byte, b'(' | b'|'),
            Self::Alternatives | Self::Arithmetic => byte == b')',
            Self::Double => byte == b'"',
            Self::Document => false,
            Self::Subscript => byte == b']',
            Self::Operand { stop, .. } => byte == b'}' || byte == stop,
        }
    }

    /// Whether `byte` is sure to be only itself. Most are, and a run of them is taken at once.
    fn is_ordinary(self, byte: u8) -> bool {
        let is_plain = is_name_byte(byte) || matches!(byte, b'/' | b'.' | b'-' | b' ');
        is_plain && !self.ends_at(byte)
    }

    /// Whether quotes are ordinary characters.
    fn is_text(self) -> bool {
        matches!(self, Self::Double | Self::Document)
    }

    /// Whether expansions happen as they do between double quotes.
    pub fn is_quoted(self) -> bool {
        !matches!(self, Self::Word | Self::Regex | Self::Alternatives)
            && !matches!(self, Self::Operand { quoted: false, .. })
    }

    fn escapes(self, character: char) -> bool {
        match self {
            Self::Document => "$`\\".contains(character),
            Self::Double => "$`\\\"".contains(character),
            Self::Operand { quoted: true, .. } => "$`\\\"}".contains(character),
            _ => true,
        }
    }
}

pub fn push_plain(word: &mut Word, character: char) {
    match word.last_mut() {
        Some(Part::Plain(text)) => text.push(character),
        _ => word.push(Part::Plain(character.into())),
    }
}

fn push_quoted(word: &mut Word, more: &str) {
    match word.last_mut() {
        Some(Part::Quoted(text)) => text.push_str(more),
        _ => word.push(Part::Quoted(more.to_owned())),
    }
}

impl Parser<'_> {
    /// Parses the word that must come next.
    pub fn word(&mut self) -> Parsed<Word> {
        if self.sees_word() { self.parts(Mode::Word) } else { Err(self.unexpected()) }
    }

    /// Parses parts one level deeper, and the token that closes them.
    pub fn enclosed(&mut self, mode: Mode, close: &str) -> Parsed<Word> {
        let word = self.nested(|parser| parser.parts(mode))?;
        if mode == Mode::Double && self.peek().is_none() {
            return refuse("a double quote is not closed");
        }
        self.expect(close).map(|()| word)
    }

    pub fn parts(&mut self, mode: Mode) -> Parsed<Word> {
        self.count_node()?;
        let mut word = Word::with_capacity(1);
        let mut open = 0_usize;
        while let Some(byte) = self.peek() {
            let count = word.len();
            match byte {
                b'<' | b'>' if !mode.is_quoted() && self.sees_process() => {
                    self.process(&mut word)?
                }
                b'(' if mode == Mode::Word && self.sees_alternatives(&word) => {
                    self.alternatives(&mut word)?;
                }
                _ if open == 0 && mode.ends_at(byte) => break,
                b'\\' => self.escape(mode, &mut word),
                b'$' => self.dollar(mode, &mut word)?,
                b'`' => self.backticks(mode, &mut word)?,
                b'\'' if !mode.is_text() => self.single_quotes(mode, &mut word)?,
                b'"' if !mode.is_text() => self.double_quotes(&mut word)?,
                _ if mode.is_ordinary(byte) => self.ordinary_run(mode, &mut word),
                _ => {
                    match mode.brackets() {
                        Some((opening, _)) if byte == opening => open += 1,
                        Some((_, closing)) if byte == closing => open = open.saturating_sub(1),
                        _ => {}
                    }
                    self.raw_next().into_iter().for_each(|next| push_plain(&mut word, next));
                }
            }
            if word.len() > count.max(1) {
                self.count_node()?;
            }
        }
        Ok(word)
    }

    fn ordinary_run(&mut self, mode: Mode, word: &mut Word) {
        let start = self.at;
        self.at += self.raw_rest().bytes().take_while(|byte| mode.is_ordinary(*byte)).count();
        match word.last_mut() {
            Some(Part::Plain(text)) => text.push_str(self.since(start)),
            _ => word.push(Part::Plain(self.since(start).to_owned())),
        }
    }

    fn escape(&mut self, mode: Mode, word: &mut Word) {
        self.raw_next();
        // At the very end of the source, bash may drop a backslash.
        let Some(character) = self.raw_next() else { return };
        if !mode.escapes(character) {
            push_quoted(word, "\\");
        }
        push_quoted(word, character.encode_utf8(&mut [0; 4]));
    }

    fn single_quotes(&mut self, mode: Mode, word: &mut Word) -> Parsed<()> {
        let start = self.at;
        self.raw_next();
        let Some((text, _)) = self.raw_rest().split_once('\'') else {
            return refuse("a single quote is not closed");
        };
        self.at += text.len() + 1;
        if !mode.is_quoted() {
            push_quoted(word, text);
            return Ok(());
        }
        // Here the quotes stay and protect nothing, and only some shells let them hide a bracket.
        if matches!(mode, Mode::Operand { .. }) && text.contains(['}', '"']) {
            return refuse("shells disagree on single quotes inside \"${...}\"");
        }
        let quoted = self.since(start);
        word.extend(self.excerpt(quoted, start, |parser| parser.parts(Mode::Document))?);
        Ok(())
    }

    pub fn double_quotes(&mut self, word: &mut Word) -> Parsed<()> {
        self.raw_next();
        word.push(Part::Double(Rc::new(self.enclosed(Mode::Double, "\"")?)));
        Ok(())
    }

    /// Parses `'...'` after a `$`.
    pub fn escaped_quotes(&mut self, mode: Mode, word: &mut Word) -> Parsed<()> {
        self.raw_next();
        let start = self.at;
        while !self.raw_rest().starts_with('\'') {
            match self.raw_next() {
                Some('\\') => drop(self.raw_next()),
                Some(_) => {}
                None => return refuse("a single quote is not closed"),
            }
        }
        let decoded = escapes::decode(self.since(start), Dialect::Quotes);
        self.raw_next();
        let is_inner = mode.is_quoted() || matches!(mode, Mode::Operand { .. });
        if is_inner && decoded.contains(['$', '`', '}', '"']) {
            return refuse("bash may expand the result of $'...' again here");
        }
        push_quoted(word, decoded.split('\0').next().unwrap_or_default());
        Ok(())
    }

    fn backticks(&mut self, mode: Mode, word: &mut Word) -> Parsed<()> {
        let start = self.at;
        let code = self.backticked(mode)?;
        let mut list = List::new();
        self.excerpt(&code, start, |parser| parser.nested(|parser| parser.script(&mut list)))?;
        word.push(Part::Output(Rc::new(list)));
        Ok(())
    }

    /// Takes the code between backticks, with one level of escapes removed.
    fn backticked(&mut self, mode: Mode) -> Parsed<String> {
        self.raw_next();
        let mut code = String::new();
        loop {
            self.peek();
            match self.raw_next() {
                Some('`') => return Ok(code),
                Some('\\') => match self.raw_next() {
                    Some(escaped @ ('$' | '`' | '\\')) => code.push(escaped),
                    Some('"') if mode == Mode::Double => code.push('"'),
                    Some('"') if mode.is_quoted() => {
                        return refuse("shells disagree on \\\" between backticks here");
                    }
                    other => code.extend(std::iter::once('\\').chain(other)),
                },
                Some(character) => code.push(character),
                None => return refuse("a backtick is not closed"),
            }
        }
    }

    fn process(&mut self, word: &mut Word) -> Parsed<()> {
        let part = if self.raw_next() == Some('<') { Part::Source } else { Part::Sink };
        word.push(part(self.substitution()?));
        Ok(())
    }

    /// Parses `(...)` after `$`, `<` or `>`.
    pub fn substitution(&mut self) -> Parsed<Rc<List>> {
        self.expect("(")?;
        let outer = std::mem::take(&mut self.documents);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list();
        self.in_substitution = was_inside;
        let unread = std::mem::replace(&mut self.documents, outer);
        let list = Rc::new(list?);
        self.expect(")")?;
        if unread.is_empty() { Ok(list) } else { refuse("a here-document has no body inside `$(`") }
    }

    fn sees_alternatives(&mut self, word: &[Part]) -> bool {
        matches!(word.last(), Some(Part::Plain(text)) if text.ends_with(['?', '*', '+', '@', '!']))
            && !self.sees("()")
    }

    fn alternatives(&mut self, word: &mut Word) -> Parsed<()> {
        if let Some(Part::Plain(text)) = word.last_mut() {
            text.pop();
        }
        self.raw_next();
        self.patterns += 1;
        let inner = self.enclosed(Mode::Alternatives, ")")?;
        word.push(Part::Alternatives(Rc::new(inner)));
        Ok(())
    }
}
