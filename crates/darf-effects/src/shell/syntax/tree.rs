//! The syntax tree. It keeps what decides which commands run, and with which words.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::Span;

pub type List = Vec<Pipeline>;

pub struct Pipeline {
    /// How it follows the one before.
    pub joint: Joint,
    pub negated: bool,
    /// It ends a chain of `&&` and `||` that is followed by `&`.
    pub background: bool,
    pub stages: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    Then,
    And,
    Or,
}

pub struct Statement {
    pub form: Form,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

pub enum Form {
    Simple(Simple),
    Subshell(List),
    Group(List),
    /// Each condition with its body, then the `else` part.
    If(Vec<(List, List)>, List),
    /// `while` and `until`.
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// `for` and `select`.
    For {
        name: String,
        words: Vec<Word>,
        select: bool,
        body: List,
    },
    /// `for ((...))`.
    Count(Word, List),
    Case(Word, Vec<Arm>),
    Function(Rc<Function>),
    /// `[[ ... ]]`, with its brackets and operators as words.
    Test(Simple),
    Arithmetic(Word),
    /// The variable that gets its descriptors, if one is named, and its command.
    Coprocess(Option<String>, Box<Statement>),
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// The source of the words, joined by spaces.
    pub written: String,
}

pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// It ends in `;&` or `;;&`, so a later arm may run as well.
    pub falls_through: bool,
}

pub struct Function {
    pub name: String,
    pub body: Statement,
    /// The source of the body.
    pub written: String,
}

pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

pub struct Redirect {
    pub descriptor: Descriptor,
    pub direction: Direction,
    /// A here-document's body is filled in when the parser reaches the end of its line.
    pub target: Rc<OnceCell<Word>>,
    /// Its command follows a `|`.
    pub after_pipe: bool,
    /// A `|` follows its command.
    pub before_pipe: bool,
}

pub enum Descriptor {
    Default,
    Number(u32),
    /// `{name}>file`: the shell picks a number and stores it.
    Named(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// `<`
    Read,
    /// `>` and `>|`
    Write,
    /// `>>`
    Append,
    /// `<>`
    ReadWrite,
    /// `&>`
    WriteBoth,
    /// `&>>`
    AppendBoth,
    /// `<&`
    CopyInput,
    /// `>&`
    CopyOutput,
    /// `<<` and `<<-`
    Document,
    /// `<<<`
    Word,
}

pub type Word = Vec<Part>;

#[derive(Clone)]
pub enum Part {
    /// Unquoted characters, in which braces, tildes and wildcards are special.
    Plain(String),
    /// Characters that stand for themselves.
    Quoted(String),
    /// What is between double quotes.
    Double(Rc<Word>),
    Parameter(Rc<Parameter>),
    /// `$(...)` and backticks.
    Output(Rc<List>),
    /// `<(...)`
    Source(Rc<List>),
    /// `>(...)`
    Sink(Rc<List>),
    Arithmetic(Rc<Word>),
    /// What is between the brackets of an extended pattern such as `@(a|b)`.
    Alternatives(Rc<Word>),
    /// A whole argument of `export`, `local` and the like.
    Assignment(Rc<Assignment>),
}

pub struct Parameter {
    pub name: String,
    pub index: Option<Word>,
    /// `${!name}`
    pub indirect: bool,
    pub operator: Operator,
}

pub enum Operator {
    /// `$name`, whose name brace expansion may still lengthen.
    Bare,
    /// `${name}`
    Value,
    Length,
    /// `-`, `=`, `?` and `+`. With a colon, an empty value counts as unset.
    IfUnset {
        sign: u8,
        colon: bool,
        word: Word,
    },
    /// `#`, `##`, `%` and `%%`.
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    /// `/` and `//`.
    Replace {
        all: bool,
        pattern: Word,
        with: Word,
    },
    Slice(Word, Option<Word>),
    /// `^^` and `,,` without a pattern.
    Case {
        upper: bool,
    },
    /// `@P`, which runs the substitutions in the value.
    Prompt,
    /// Any other form. Its result is unknown.
    Other(Word),
}

/// The word's characters, if it has no quotes or expansions.
pub fn plain(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Plain(text)] => Some(text),
        _ => None,
    }
}

impl Redirect {
    pub fn new(descriptor: Descriptor, direction: Direction, target: Rc<OnceCell<Word>>) -> Self {
        Self { descriptor, direction, target, after_pipe: false, before_pipe: false }
    }

    /// `2>&1`, which is what `|&` adds to a pipe.
    pub fn errors_to_output() -> Self {
        let output = OnceCell::from(vec![Part::Plain("1".into())]);
        Self::new(Descriptor::Number(2), Direction::CopyOutput, Rc::new(output))
    }
}

impl Parameter {
    pub fn new(name: impl Into<String>, operator: Operator) -> Self {
        Self { name: name.into(), index: None, indirect: false, operator }
    }
}
