//! One small syntax tree for every language, holding only what decides a program's effects.

mod javascript;
mod lexical;
mod python;

use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::Language;
use crate::limits;

/// The longest code that is parsed, in bytes.
const PARSED_BYTES: usize = 128 << 10;

/// An expression or a statement.
#[derive(Clone)]
pub(super) enum Node {
    /// A string, number or boolean.
    Literal(String),
    Name(String),
    /// The module of this name.
    Import(String),
    Concat(Vec<Node>),
    Binary(char, Box<Node>, Box<Node>),
    List(Vec<Node>),
    /// An entry with an empty key stands for entries whose keys are not written out.
    Map(Vec<(String, Node)>),
    /// The items of a list, in place of one item.
    Spread(Box<Node>),
    Member(Box<Node>, String),
    Index(Box<Node>, Box<Node>),
    /// A function, its arguments, and its named arguments.
    Call(Box<Node>, Vec<Node>, Vec<(String, Node)>),
    /// Gives the target a value. A target is a name, member, index, list or map.
    Assign {
        target: Box<Node>,
        value: Box<Node>,
        local: bool,
    },
    /// Runs the body for each item. Its value is the list of the body's values.
    For {
        target: Box<Node>,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function(Rc<Function>),
    Return(Box<Node>),
    /// Its value is that of one of these.
    Either(Vec<Node>),
    /// Its value is that of the last.
    Sequence(Vec<Node>),
    /// Code that may not run, or whose value is no more than a yes or no.
    Branch(Vec<Node>),
    /// Runs the body only if two values are equal.
    IfEqual {
        left: Box<Node>,
        right: Box<Node>,
        body: Box<Node>,
    },
    /// Its value is computed from these in some way.
    Computed(Vec<Node>),
    /// Code that cannot be followed, for this cause.
    Doubt(&'static str),
}

pub(super) struct Function {
    /// Each target with its default.
    pub parameters: Vec<(Node, Option<Node>)>,
    pub body: Node,
}

impl Node {
    pub const NOTHING: Self = Self::Sequence(Vec::new());

    fn assign(target: Self, value: Self, local: bool) -> Self {
        Self::Assign { target: Box::new(target), value: Box::new(value), local }
    }

    fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.to_owned())
    }

    fn call(self, args: Vec<Self>) -> Self {
        Self::Call(Box::new(self), args, Vec::new())
    }

    fn binary(operator: &str, left: Self, right: Self) -> Self {
        match (operator, operator.parse()) {
            ("+" | "/" | "%", Ok(operator)) => Self::Binary(operator, left.into(), right.into()),
            ("or" | "and" | "||" | "&&" | "??", _) => Self::Either(vec![left, right]),
            ("==" | "===" | "!=" | "!==" | "<" | ">" | "<=" | ">=" | "in", _) => {
                Self::Branch(vec![left, right])
            }
            _ => Self::Computed(vec![left, right]),
        }
    }

    fn each(target: Self, items: Self, body: Self) -> Self {
        Self::For { target: Box::new(target), items: Box::new(items), body: Box::new(body) }
    }

    /// `body` under a condition, which may be a test for equality.
    fn guarded(condition: Option<Syntax<'_>>, body: Self) -> Self {
        let Some(test) = condition else { return Self::Branch(vec![body]) };
        let inner = test
            .children()
            .into_iter()
            .next()
            .filter(|_| test.kind() == "parenthesized_expression");
        let comparison = inner.unwrap_or(test);
        let operator = comparison.field("operator").or_else(|| comparison.field("operators"));
        match (operator.map(Syntax::text), comparison.children().as_slice()) {
            (Some("==" | "==="), [left, right]) => Self::IfEqual {
                left: lower(*left).into(),
                right: lower(*right).into(),
                body: body.into(),
            },
            _ => Self::Branch(vec![lower(test), body]),
        }
    }

    /// An `if` with its other branches.
    fn conditional(syntax: Syntax<'_>) -> Self {
        let body = field(syntax, "consequence");
        let others = syntax
            .children()
            .into_iter()
            .filter(|child| matches!(child.kind(), "elif_clause" | "else_clause"));
        let first = Self::guarded(syntax.field("condition"), body);
        Self::Sequence([first].into_iter().chain(others.map(lower)).collect())
    }

    /// A loop that is not over items.
    fn repeat(parts: Vec<Self>) -> Self {
        Self::each(Self::NOTHING, Self::NOTHING, Self::Sequence(parts))
    }

    fn function(parameters: Vec<(Self, Option<Self>)>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }
}

const TOO_DEEP: Node = Node::Doubt("the code is nested too deeply to follow");

pub(super) fn parse(language: Language, text: &str) -> Node {
    if text.len() > PARSED_BYTES {
        return Node::Doubt("the code is too long to follow");
    }
    match language {
        Language::Python => parse_with(text, &tree_sitter_python::LANGUAGE.into(), python::node),
        Language::JavaScript => {
            let grammar = tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into();
            parse_with(text, &grammar, javascript::node)
        }
        _ => lexical::parse(language, text),
    }
}

/// `text` with digits for each number that the shell puts into a sum, as in `print($SIZE / 1024)`.
/// They take as many bytes, so the tree still points into `text`, where the number is unresolved.
fn with_numbers(text: &str) -> std::borrow::Cow<'_, str> {
    const OPERATORS: [char; 4] = ['+', '-', '*', '/'];
    let mut parsed = std::borrow::Cow::Borrowed(text);
    for (at, mark) in text.match_indices(crate::NAME) {
        let place = at..at + mark.len();
        let before = text.get(..at).unwrap_or_default().trim_end_matches(' ');
        let after = text.get(place.end..).unwrap_or_default().trim_start_matches(' ');
        let (follows, precedes) = (before.ends_with(OPERATORS), after.starts_with(OPERATORS));
        if (follows || (precedes && before.ends_with(['(', ',', '=', '{'])))
            && (precedes || after.starts_with([')', ',', ';', ':', '}', '\n']))
        {
            parsed.to_mut().replace_range(place, "111");
        }
    }
    parsed
}

fn parse_with(
    text: &str,
    grammar: &tree_sitter::Language,
    to_node: fn(Syntax<'_>) -> Node,
) -> Node {
    // The parser reports about once in a hundred steps. Recovery from errors can be quadratic.
    let mut reports = 0;
    let mut progress = |_: &ParseState| {
        reports += 1;
        if reports > 1500 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut parser = Parser::new();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let parsed = with_numbers(text);
    let mut read = |offset: usize, _| parsed.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.set_language(grammar).ok();
    let Some(tree) = tree.and_then(|()| parser.parse_with_options(&mut read, None, Some(options)))
    else {
        return Node::Doubt("the code is too long to follow");
    };
    let node = tree.root_node();
    let program = lower(Syntax { node, kind: node.kind(), source: text, depth: 0, to_node });
    if node.has_error() {
        return Node::Sequence(vec![Node::Doubt("the code does not parse"), program]);
    }
    program
}

/// A node of tree-sitter's, with its source.
#[derive(Clone, Copy)]
struct Syntax<'t> {
    node: tree_sitter::Node<'t>,
    /// The node's kind. tree-sitter checks that text anew whenever it is asked for.
    kind: &'t str,
    source: &'t str,
    depth: usize,
    /// What its language makes of a node.
    to_node: fn(Syntax<'_>) -> Node,
}

impl<'t> Syntax<'t> {
    fn kind(self) -> &'t str {
        self.kind
    }

    fn text(self) -> &'t str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    fn below(self, node: tree_sitter::Node<'t>) -> Self {
        Self { node, kind: node.kind(), depth: self.depth + 1, ..self }
    }

    fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.below(node))
    }

    fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    fn children(self) -> Vec<Self> {
        if self.node.named_child_count() == 0 {
            return Vec::new();
        }
        let mut cursor = self.node.walk();
        let children = self.node.named_children(&mut cursor).map(|node| self.below(node));
        children.filter(|child| !matches!(child.kind(), "comment" | "line_continuation")).collect()
    }
}

fn lower(syntax: Syntax<'_>) -> Node {
    if syntax.depth > limits::NESTING { TOO_DEEP } else { (syntax.to_node)(syntax) }
}

fn field(syntax: Syntax<'_>, name: &str) -> Node {
    syntax.field(name).map_or(Node::NOTHING, lower)
}

fn all(syntax: Syntax<'_>) -> Vec<Node> {
    syntax.children().into_iter().map(lower).collect()
}

fn first(syntax: Syntax<'_>) -> Node {
    syntax.children().into_iter().next().map_or(Node::NOTHING, lower)
}

/// The characters that a string literal's backslash escapes stand for.
fn unescape(written: &str) -> String {
    let mut value = String::new();
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        let Some(escaped) = (character == '\\').then(|| characters.next()).flatten() else {
            value.push(character);
            continue;
        };
        let (radix, length) = match escaped {
            'u' if characters.next_if_eq(&'{').is_some() => (16, 7),
            'x' => (16, 2),
            'u' => (16, 4),
            'U' => (16, 8),
            '0'..='7' => (8, 2),
            _ => (0, 0),
        };
        let mut digits: String = escaped.is_digit(8).then_some(escaped).into_iter().collect();
        digits.extend((0..length).map_while(|_| characters.next_if(|c| c.is_digit(radix))));
        characters.next_if(|c| length == 7 && *c == '}');
        match escaped {
            _ if radix > 0 => {
                let code = u32::from_str_radix(&digits, radix).ok().and_then(char::from_u32);
                value.push(code.unwrap_or(crate::ANY));
            }
            'n' => value.push('\n'),
            't' => value.push('\t'),
            'r' => value.push('\r'),
            'N' => value.push(crate::ANY),
            '\n' => {}
            '\\' | '\'' | '"' | '`' | '/' => value.push(escaped),
            _ => value.extend(['\\', escaped]),
        }
    }
    value
}
