//! Redirects and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{Parsed, Parser, refuse};
use super::tree::*;
use super::words::Mode;

/// A here-document whose body has not been reached.
pub struct OpenDocument {
    delimiter: String,
    quoted: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Passes over blanks, then adds a redirect to `redirects` if one starts here.
    pub fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.skip_blanks();
        let start = self.at;
        let Some((descriptor, direction)) = self.redirect_operator() else {
            self.at = start;
            return Ok(false);
        };
        let is_input = matches!(direction, Direction::Read | Direction::Document | Direction::Word);
        if !is_input && self.sees("!") {
            return refuse("zsh reads `>!` as one operator, and writes to what follows it");
        }
        let strips_tabs = direction == Direction::Document && self.eat("-");
        let word = self.word()?;
        let target = match direction {
            Direction::Document => self.open_document(&word, strips_tabs)?,
            _ => Rc::new(OnceCell::from(word)),
        };
        redirects.push(Redirect::new(descriptor, direction, target));
        Ok(true)
    }

    fn redirect_operator(&mut self) -> Option<(Descriptor, Direction)> {
        let descriptor = match self.peek()? {
            b'&' if self.eat("&>>") => return Some((Descriptor::Default, Direction::AppendBoth)),
            b'&' if self.eat("&>") => return Some((Descriptor::Default, Direction::WriteBoth)),
            b'<' | b'>' => Descriptor::Default,
            b'0'..=b'9' => {
                let number: i32 = self.take_while(|byte| byte.is_ascii_digit()).parse().ok()?;
                Descriptor::Number(number.unsigned_abs())
            }
            b'{' => {
                self.eat("{");
                let name = self.name();
                (!name.is_empty() && self.eat("}")).then_some(Descriptor::Named(name))?
            }
            _ => return None,
        };
        if self.sees_process() {
            return None;
        }
        let operators = [
            ("<<<", Direction::Word),
            ("<<", Direction::Document),
            ("<&", Direction::CopyInput),
            ("<>", Direction::ReadWrite),
            ("<", Direction::Read),
            (">>", Direction::Append),
            (">&", Direction::CopyOutput),
            (">|", Direction::Write),
            (">", Direction::Write),
        ];
        let (_, direction) = operators.into_iter().find(|(token, _)| self.eat(token))?;
        Some((descriptor, direction))
    }

    fn open_document(&mut self, word: &[Part], strips_tabs: bool) -> Parsed<Rc<OnceCell<Word>>> {
        let Some(delimiter) = literal(word).filter(|text| !text.contains('\n')) else {
            return refuse("a here-document's delimiter is not plain text");
        };
        let (body, quoted) = (Rc::new(OnceCell::new()), plain(word).is_none());
        self.documents.push(OpenDocument { delimiter, quoted, strips_tabs, body: body.clone() });
        Ok(body)
    }

    /// Reads the bodies that start here, just after a newline.
    pub fn read_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.documents) {
            let start = self.at;
            let text = self.document_text(&document)?;
            let body = match document.quoted {
                true => vec![Part::Quoted(text)],
                false => self.excerpt(&text, start, |parser| parser.parts(Mode::Document))?,
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    fn document_text(&mut self, document: &OpenDocument) -> Parsed<String> {
        let mut text = String::new();
        while !self.raw_rest().is_empty() {
            let start = self.at;
            let whole = self.document_line(document.quoted);
            let line = if document.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            if line == document.delimiter || whole == document.delimiter {
                break;
            }
            // Inside `$(`, some shells end the body at a line that only starts with the delimiter.
            if let Some(rest) = line.strip_prefix(&document.delimiter)
                && self.in_substitution
                && rest.contains(')')
            {
                if !rest.starts_with(')') || !self.since(start).starts_with(&whole) {
                    return refuse("shells disagree on where a here-document ends");
                }
                self.at = start + whole.len() - rest.len();
                break;
            }
            text.push_str(line);
            text.push('\n');
        }
        Ok(text)
    }

    /// Takes a line. In an unquoted document, a closing backslash joins it to the next.
    fn document_line(&mut self, quoted: bool) -> String {
        let mut line = String::new();
        loop {
            let rest = self.raw_rest();
            let (piece, after) = rest.split_once('\n').unwrap_or((rest, ""));
            self.at += rest.len() - after.len();
            line.push_str(piece);
            let backslashes = piece.len() - piece.trim_end_matches('\\').len();
            if quoted || backslashes % 2 == 0 || after.is_empty() {
                return line;
            }
            line.pop();
        }
    }
}

/// The word without its quotes, if it has no expansions.
fn literal(word: &[Part]) -> Option<String> {
    let pieces = word.iter().map(|part| match part {
        Part::Plain(text) | Part::Quoted(text) => Some(text.clone()),
        Part::Double(inner) => literal(inner),
        _ => None,
    });
    pieces.collect()
}
