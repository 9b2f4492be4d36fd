//! Scans a `sed` script for the commands that reach outside its input and output.

use std::iter::Peekable;
use std::str::Chars;

use crate::{ANY, NAME};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Step {
    Read(String),
    Write(String),
    /// Runs this shell code, or the line itself if it is empty.
    Shell(String),
    /// Puts the second text in place of what the first matches.
    Change(String, String),
}

/// The steps of a script as far as it is understood, and whether all of it is. An unresolved
/// stretch in a pattern or a replacement is taken as a value.
pub(super) fn scan(script: &str) -> (Vec<Step>, bool) {
    let mut scanner = Scanner { rest: script.chars().peekable(), steps: Vec::new() };
    let mut is_read = true;
    while is_read && scanner.rest.peek().is_some() {
        is_read = scanner.command().is_some();
    }
    let is_plain = |step: &Step| match step {
        Step::Read(text) | Step::Write(text) | Step::Shell(text) => !text.contains(ANY),
        Step::Change(..) => true,
    };
    let is_understood = is_read && scanner.steps.iter().all(is_plain);
    (scanner.steps, is_understood)
}

struct Scanner<'s> {
    rest: Peekable<Chars<'s>>,
    steps: Vec<Step>,
}

impl Scanner<'_> {
    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|c| wanted(*c))).collect()
    }

    fn line(&mut self) -> String {
        self.take_while(|c| c != '\n').trim_start().to_owned()
    }

    /// Reads up to an unescaped `end`, which a bracket expression hides only in a pattern.
    fn until(&mut self, end: char, is_pattern: bool) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.rest.next()? {
                c if c == end => return Some(text),
                '\\' => text.push(self.rest.next().map(|c| if c == 'n' { '\n' } else { c })?),
                '[' if is_pattern => text.push_str(&self.bracket()?),
                c => text.push(c),
            }
        }
    }

    fn bracket(&mut self) -> Option<String> {
        let mut text = String::from("[");
        text.extend(self.rest.next_if_eq(&'^'));
        text.extend(self.rest.next_if_eq(&']'));
        loop {
            let c = self.rest.next().filter(|c| *c != '\n')?;
            text.push(c);
            if c == ']' {
                return Some(text);
            }
            if c == '[' && self.rest.next_if(|c| ":.=".contains(*c)).is_some() {
                text.push_str(&self.take_while(|c| c != ']'));
                text.push(self.rest.next()?);
            }
        }
    }

    /// Skips the addresses before a command, and returns the last pattern among them.
    fn addresses(&mut self) -> Option<String> {
        let mut pattern = String::new();
        loop {
            self.take_while(|c| {
                c.is_ascii_digit() || c.is_whitespace() || c == NAME || "$,~+!;IM".contains(c)
            });
            let end = match self.rest.next_if(|c| matches!(c, '/' | '\\')) {
                Some('/') => '/',
                Some(_) => self.rest.next()?,
                None => return Some(pattern),
            };
            pattern = self.until(end, true)?;
        }
    }

    fn command(&mut self) -> Option<()> {
        let address = self.addresses()?;
        let Some(command) = self.rest.next() else { return Some(()) };
        let step = match command {
            's' => return self.substitution(),
            'r' | 'R' => Step::Read(self.line()),
            'w' | 'W' => Step::Write(self.line()),
            'e' => Step::Shell(self.line()),
            'a' | 'i' => Step::Change(String::new(), self.text()),
            'c' => Step::Change(address, self.text()),
            'd' | 'D' => Step::Change(address, String::new()),
            _ => return self.skip(command),
        };
        self.steps.push(step);
        Some(())
    }

    fn skip(&mut self, command: char) -> Option<()> {
        match command {
            'y' => {
                let end = self.rest.next()?;
                self.until(end, false).and_then(|_| self.until(end, false))?
            }
            '#' => self.line(),
            ':' | 'b' | 't' | 'T' | 'v' => {
                self.take_while(|c| c == ' ');
                self.take_while(|c| !c.is_whitespace() && !";}".contains(c))
            }
            _ => return "{}=FgGhHlnNpPqQxz".contains(command).then_some(()),
        };
        Some(())
    }

    /// The text of `a`, `i` or `c`, which a closing backslash continues.
    fn text(&mut self) -> String {
        let mut text = String::new();
        while let Some(c) = self.rest.next().filter(|c| *c != '\n') {
            text.extend(if c == '\\' { self.rest.next() } else { Some(c) });
        }
        text.trim_start().to_owned()
    }

    fn substitution(&mut self) -> Option<()> {
        let end = self.rest.next()?;
        let (pattern, replacement) = (self.until(end, true)?, self.until(end, false)?);
        self.steps.push(Step::Change(pattern, replacement));
        if self.take_while(|c| c.is_ascii_digit() || "gpiImMe ".contains(c)).contains('e') {
            self.steps.push(Step::Shell(String::new()));
        }
        if self.rest.next_if_eq(&'w').is_some() {
            let file = self.line();
            self.steps.push(Step::Write(file));
        }
        Some(())
    }
}
