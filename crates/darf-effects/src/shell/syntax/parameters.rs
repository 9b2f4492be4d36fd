//! What follows a `$`.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, is_name_byte, refuse};
use super::tree::*;
use super::words::{Mode, push_plain};

fn is_special(byte: u8) -> bool {
    b"@*#?-$!".contains(&byte)
}

/// Whether zsh takes `byte` between `$` and a name for a flag.
fn is_flag(byte: u8) -> bool {
    matches!(byte, b'=' | b'~' | b'^')
}

/// Bash finds the end of `$((...))` and `$[...]` by their brackets, without regard to nesting.
fn brackets_balance(source: &str, [opening, closing]: [u8; 2]) -> bool {
    let mut bytes = source.bytes();
    let mut open = 0_usize;
    while let Some(byte) = bytes.next() {
        match byte {
            _ if byte == opening => open += 1,
            _ if byte == closing && open == 0 => return false,
            _ if byte == closing => open -= 1,
            b'\\' => drop(bytes.next()),
            b'\'' | b'"' => drop(bytes.find(|other| *other == byte)),
            _ => {}
        }
    }
    open == 0
}

/// Whether quoted text could become a substitution if bash took it for unquoted, as it does in
/// places.
fn may_become_substitution(part: &Part) -> bool {
    match part {
        Part::Plain(text) => text.ends_with('$') || text.contains("<(") || text.contains(">("),
        Part::Double(inner) => inner.iter().any(may_become_substitution),
        _ => false,
    }
}

impl Parser<'_> {
    pub fn dollar(&mut self, mode: Mode, word: &mut Word) -> Parsed<()> {
        self.raw_next();
        let quotes_count = !matches!(mode, Mode::Double | Mode::Document);
        let part = match self.peek() {
            Some(b'(') => match self.arithmetic(|source| brackets_balance(source, *b"()"))? {
                Some(expression) => Part::Arithmetic(Rc::new(expression)),
                None => Part::Output(self.substitution()?),
            },
            Some(b'[') if self.eat("[") => Part::Arithmetic(Rc::new(self.old_arithmetic()?)),
            Some(b'{') if self.eat("{") => self.nested(|parser| parser.braced(mode.is_quoted()))?,
            Some(b'\'') if quotes_count => return self.escaped_quotes(mode, word),
            Some(b'"') if !mode.is_quoted() => return self.double_quotes(word),
            Some(b'=' | b'~' | b'^') if !mode.is_quoted() && self.sees_flagged_name() => {
                return refuse("zsh reads `$=`, `$~` and `$^` before a name as an expansion");
            }
            // Between quotes this is often meant for another language, so it is only unknown.
            Some(b'=' | b'^') if mode == Mode::Double && self.sees_flagged_name() => {
                self.take_while(is_flag);
                let operator = Operator::Other(Word::new());
                Part::Parameter(Rc::new(Parameter::new(self.name(), operator)))
            }
            _ => {
                self.bare(word);
                return Ok(());
            }
        };
        word.push(part);
        Ok(())
    }

    /// Parses the rest of `$[...]`.
    fn old_arithmetic(&mut self) -> Parsed<Word> {
        let start = self.at;
        let expression = self.nested(|parser| parser.parts(Mode::Subscript))?;
        self.spend(self.at - start)?;
        if !brackets_balance(self.since(start), *b"[]") {
            return refuse("bash may end `$[` at another bracket");
        }
        self.expect("]").map(|()| expression)
    }

    fn sees_flagged_name(&mut self) -> bool {
        self.ahead(|parser| {
            parser.take_while(is_flag);
            parser.peek().is_some_and(|byte| is_name_byte(byte) || matches!(byte, b'@' | b'*'))
        })
    }

    fn bare(&mut self, word: &mut Word) {
        let name = match self.peek() {
            Some(byte) if byte.is_ascii_digit() || is_special(byte) => {
                self.raw_next().map(String::from).unwrap_or_default()
            }
            _ => self.name(),
        };
        if name.is_empty() {
            push_plain(word, '$');
        } else {
            word.push(Part::Parameter(Rc::new(Parameter::new(name, Operator::Bare))));
        }
    }

    /// Parses the rest of `${...}`.
    fn braced(&mut self, quoted: bool) -> Parsed<Part> {
        let length = self.eat_sigil("#");
        let indirect = !length && self.eat_sigil("!");
        let name = self.parameter_name()?;
        let index = if self.eat("[") { Some(self.subscript()?) } else { None };
        let operator = match self.peek() {
            _ if name.is_empty() => Operator::Other(self.operand(quoted, b'}')?),
            Some(b'}') if length => Operator::Length,
            _ if length => Operator::Other(self.operand(quoted, b'}')?),
            _ => self.operator(quoted)?,
        };
        self.expect("}")?;
        Ok(Part::Parameter(Rc::new(Parameter { name, index, indirect, operator })))
    }

    /// Takes `#` or `!`, unless it is itself the parameter.
    fn eat_sigil(&mut self, sigil: &str) -> bool {
        self.ahead(|parser| {
            parser.eat(sigil) && parser.peek().is_some_and(|byte| !b"}:-=+?%/".contains(&byte))
        }) && self.eat(sigil)
    }

    fn parameter_name(&mut self) -> Parsed<String> {
        match self.peek() {
            Some(b'(' | b'|' | b' ' | b'\t' | b'\n' | b'~' | b'=' | b'^') => {
                refuse("a form of `${` that may run code in zsh or a newer bash is not followed")
            }
            Some(b'0'..=b'9') => Ok(self.take_while(|byte| byte.is_ascii_digit())),
            Some(b'$') if self.sees("$(") || self.sees("${") => Ok(String::new()),
            Some(byte) if is_special(byte) => Ok(self.raw_next().into_iter().collect()),
            _ => Ok(self.name()),
        }
    }

    fn subscript(&mut self) -> Parsed<Word> {
        let index = self.enclosed(Mode::Subscript, "]")?;
        if index.iter().any(|part| matches!(part, Part::Plain(text) if text.contains('}'))) {
            return refuse("a subscript holds a closing brace");
        }
        Ok(index)
    }

    fn operand(&mut self, quoted: bool, stop: u8) -> Parsed<Word> {
        let word = self.parts(Mode::Operand { quoted, stop })?;
        if quoted && word.iter().any(may_become_substitution) {
            return refuse("bash may find a substitution in the text inside \"${...}\"");
        }
        Ok(word)
    }

    fn operator(&mut self, quoted: bool) -> Parsed<Operator> {
        let colon = self.eat(":");
        match self.peek() {
            Some(sign @ (b'-' | b'=' | b'?' | b'+')) => {
                self.raw_next();
                self.operand(quoted, b'}').map(|word| Operator::IfUnset { sign, colon, word })
            }
            _ if colon => self.slice(),
            Some(b'}') => Ok(Operator::Value),
            Some(b'#') => self.trim("#"),
            Some(b'%') => self.trim("%"),
            Some(b'/') => self.replace(),
            _ if self.sees("^^}") && self.eat("^^") => Ok(Operator::Case { upper: true }),
            _ if self.sees(",,}") && self.eat(",,") => Ok(Operator::Case { upper: false }),
            _ if self.eat("@P") => Ok(Operator::Prompt),
            _ => self.operand(quoted, b'}').map(Operator::Other),
        }
    }

    fn slice(&mut self) -> Parsed<Operator> {
        if self.sees(":=") {
            return refuse("zsh reads `${name::=word}` as an assignment");
        }
        let offset = self.operand(true, b':')?;
        let length = if self.eat(":") { Some(self.operand(true, b'}')?) } else { None };
        Ok(Operator::Slice(offset, length))
    }

    fn trim(&mut self, sign: &str) -> Parsed<Operator> {
        self.eat(sign);
        let longest = self.eat(sign);
        Ok(Operator::Trim { suffix: sign == "%", longest, pattern: self.operand(false, b'}')? })
    }

    fn replace(&mut self) -> Parsed<Operator> {
        self.eat("/");
        let all = self.eat("/");
        // An anchor is not followed, and neither is a pattern that starts with a slash.
        if matches!(self.peek(), Some(b'#' | b'%' | b'/')) {
            return self.operand(false, b'}').map(Operator::Other);
        }
        let pattern = self.operand(false, b'/')?;
        self.eat("/");
        Ok(Operator::Replace { all, pattern, with: self.operand(false, b'}')? })
    }
}
