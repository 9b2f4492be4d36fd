//! Compound commands and function definitions.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, refuse};
use super::tree::*;
use super::words::Mode;

impl Parser<'_> {
    /// Parses a compound command, if one starts here.
    pub fn compound(&mut self) -> Parsed<Option<Form>> {
        let parse: fn(&mut Self) -> Parsed<Form> = match self.peek() {
            Some(b'(') => Self::parenthesised,
            Some(b'{') if self.eat_keyword("{") => |parser| parser.until("}").map(Form::Group),
            Some(b'[') if self.sees_keyword("[[") => Self::test,
            Some(b'i') if self.eat_keyword("if") => Self::conditional,
            Some(b'w') if self.eat_keyword("while") => |parser| parser.repetition(false),
            Some(b'u') if self.eat_keyword("until") => |parser| parser.repetition(true),
            Some(b'f') if self.eat_keyword("for") => |parser| parser.iteration(false),
            Some(b's') if self.eat_keyword("select") => |parser| parser.iteration(true),
            Some(b'c') if self.eat_keyword("case") => Self::case,
            Some(b'c') if self.eat_keyword("coproc") => Self::coprocess,
            Some(b'f') if self.eat_keyword("function") => Self::function,
            _ => return Ok(None),
        };
        parse(self).map(Some)
    }

    fn sees_compound(&mut self) -> bool {
        self.skip_blanks();
        self.sees("(")
            || "{ [[ if while until for select case".split(' ').any(|word| self.sees_keyword(word))
    }

    /// Parses a list and the keyword that closes it.
    fn until(&mut self, keyword: &str) -> Parsed<List> {
        let list = self.list()?;
        self.expect_keyword(keyword)?;
        Ok(list)
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        if let Some(expression) = self.arithmetic(|_| true)? {
            return Ok(Form::Arithmetic(expression));
        }
        self.expect("(")?;
        let list = self.list()?;
        self.expect(")")?;
        Ok(Form::Subshell(list))
    }

    /// Parses `((...))`, if that is what starts here and `accept` agrees with its source.
    ///
    /// Only the closing brackets tell it from two subshells, so this is the one place where source
    /// is read twice. The second reading counts against the limit on work.
    pub fn arithmetic(&mut self, accept: fn(&str) -> bool) -> Parsed<Option<Word>> {
        let start = self.at;
        if self.not_arithmetic.contains(&start) || !self.eat("((") {
            return Ok(None);
        }
        let inside = self.at;
        let expression = self.nested(|parser| parser.parts(Mode::Arithmetic))?;
        self.spend(self.at - start)?;
        if accept(self.since(inside)) && self.eat("))") {
            return Ok(Some(expression));
        }
        // Bash has taken this text already, and looks for a here-document's body after it.
        let taken = self.since(inside).replace("\\\n", "").replace("<<<", "");
        if taken.contains("<<") || (taken.contains('\n') && !self.documents.is_empty()) {
            return refuse("bash misplaces a here-document in subshells that start with `((`");
        }
        self.not_arithmetic.insert(start);
        self.at = start;
        Ok(None)
    }

    fn conditional(&mut self) -> Parsed<Form> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.until("then")?, self.list()?));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { List::new() };
        self.expect_keyword("fi")?;
        Ok(Form::If(branches, otherwise))
    }

    fn repetition(&mut self, until: bool) -> Parsed<Form> {
        Ok(Form::While { until, condition: self.until("do")?, body: self.until("done")? })
    }

    fn iteration(&mut self, select: bool) -> Parsed<Form> {
        self.skip_blanks();
        if let Some(header) = self.arithmetic(|_| true)? {
            return Ok(Form::Count(header, self.loop_body()?));
        }
        let name = self.name();
        if name.is_empty() {
            return Err(self.unexpected());
        }
        self.skip_lines()?;
        let mut words = Vec::new();
        if self.eat_keyword("in") {
            while self.sees_word() {
                words.push(self.word()?);
            }
        } else {
            let all = Part::Parameter(Rc::new(Parameter::new("@", Operator::Value)));
            words.push(vec![Part::Double(Rc::new(vec![all]))]);
        }
        Ok(Form::For { name, words, select, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.until("}");
        }
        self.expect_keyword("do")?;
        self.until("done")
    }

    fn case(&mut self) -> Parsed<Form> {
        let subject = self.word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Form::Case(subject, arms));
            }
            let (patterns, body) = (self.patterns()?, self.list()?);
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !falls_through && !self.eat(";;") && !self.sees_keyword("esac") {
                return Err(self.missing("esac"));
            }
            arms.push(Arm { patterns, body, falls_through });
        }
    }

    fn patterns(&mut self) -> Parsed<Vec<Word>> {
        self.eat("(");
        let mut patterns = Vec::new();
        loop {
            patterns.push(self.word()?);
            self.skip_blanks();
            if !self.eat("|") {
                return self.expect(")").map(|()| patterns);
            }
        }
    }

    fn test(&mut self) -> Parsed<Form> {
        let mut test = Simple::default();
        loop {
            self.skip_lines()?;
            let start = self.at;
            let closes = self.sees_keyword("]]");
            let word = if test.words.last().and_then(|last| plain(last)) == Some("=~") && !closes {
                self.parts(Mode::Regex)?
            } else if self.sees_word() {
                self.word()?
            } else {
                self.test_operator()?
            };
            test.words.push(word);
            self.note_written(&mut test, start)?;
            if closes {
                return Ok(Form::Test(test));
            }
        }
    }

    fn test_operator(&mut self) -> Parsed<Word> {
        self.count_node()?;
        match "&& || ( ) < >".split(' ').find(|operator| self.eat(operator)) {
            Some(operator) => Ok(vec![Part::Quoted(operator.to_owned())]),
            None => Err(self.missing("]]")),
        }
    }

    fn coprocess(&mut self) -> Parsed<Form> {
        let is_named = !self.sees_compound()
            && self.ahead(|parser| !parser.name().is_empty() && parser.sees_compound());
        let name = is_named.then(|| self.name());
        Ok(Form::Coprocess(name, Box::new(self.nested(Self::statement)?)))
    }

    fn function(&mut self) -> Parsed<Form> {
        let name = self.word()?;
        self.skip_blanks();
        if self.ahead(Self::eat_empty_brackets) {
            self.eat_empty_brackets();
        }
        self.function_body(&name)
    }

    /// Parses the rest of `name() body`.
    pub fn function_named(&mut self, words: &[Word]) -> Parsed<Form> {
        match words {
            [name] if self.ahead(Self::eat_empty_brackets) => {
                self.eat_empty_brackets();
                self.function_body(name)
            }
            _ => Err(self.unexpected()),
        }
    }

    fn eat_empty_brackets(&mut self) -> bool {
        self.eat("(") && {
            self.skip_blanks();
            self.eat(")")
        }
    }

    fn function_body(&mut self, name: &[Part]) -> Parsed<Form> {
        let Some(name) = plain(name) else { return refuse("a function's name is not plain text") };
        self.skip_lines()?;
        if !self.sees_compound() {
            return Err(self.unexpected());
        }
        let start = self.at;
        let body = self.nested(Self::statement)?;
        self.spend(self.at - start)?;
        let written = self.since(start).to_owned();
        Ok(Form::Function(Rc::new(Function { name: name.to_owned(), body, written })))
    }
}
