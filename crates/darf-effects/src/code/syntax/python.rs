//! Python's syntax.

use super::{Node, Syntax, TOO_DEEP, all, field, first, lower, unescape};

pub(super) fn node(syntax: Syntax<'_>) -> Node {
    statement(syntax).unwrap_or_else(|| expression(syntax))
}

fn bind(name: &str, value: Node) -> Node {
    Node::assign(Node::Name(name.to_owned()), value, true)
}

fn statement(syntax: Syntax<'_>) -> Option<Node> {
    Some(match syntax.kind() {
        "module"
        | "block"
        | "expression_statement"
        | "with_statement"
        | "with_clause"
        | "with_item"
        | "decorated_definition"
        | "finally_clause"
        | "ERROR" => Node::Sequence(all(syntax)),
        "if_statement" | "elif_clause" => Node::conditional(syntax),
        "else_clause" | "try_statement" | "except_clause" | "case_clause" | "assert_statement"
        | "if_clause" => Node::Branch(all(syntax)),
        "while_statement" => Node::repeat(all(syntax)),
        "import_statement" | "import_from_statement" => import(syntax),
        "assignment" => Node::assign(field(syntax, "left"), field(syntax, "right"), true),
        "augmented_assignment" => {
            let operator = syntax.field_text("operator").trim_end_matches('=');
            let value = Node::binary(operator, field(syntax, "left"), field(syntax, "right"));
            Node::assign(field(syntax, "left"), value, true)
        }
        // The first assignment in a function decides whether a name is local.
        "global_statement" | "nonlocal_statement" => {
            let keep = |name: Node| Node::assign(name.clone(), name, false);
            Node::Sequence(all(syntax).into_iter().map(keep).collect())
        }
        "for_statement" => Node::Sequence(vec![
            Node::each(field(syntax, "left"), field(syntax, "right"), field(syntax, "body")),
            field(syntax, "alternative"),
        ]),
        "function_definition" => bind(syntax.field_text("name"), function(syntax, 0)),
        "class_definition" => class(syntax),
        "return_statement" => Node::Return(first(syntax).into()),
        "print_statement" => Node::Name("print".into()).call(all(syntax)),
        "exec_statement" => Node::Name("exec".into()).call(all(syntax)),
        _ => return None,
    })
}

fn expression(syntax: Syntax<'_>) -> Node {
    match syntax.kind() {
        // Python folds look-alike letters in names into plain ones.
        "identifier" if syntax.text().chars().any(|c| c > '\u{24F}' || "ªºſ".contains(c)) => {
            Node::Doubt("a name in the code is not in plain letters")
        }
        "identifier" => Node::Name(syntax.text().to_owned()),
        "integer" | "float" | "true" | "false" => Node::Literal(syntax.text().to_lowercase()),
        "none" => Node::NOTHING,
        "string" => string(syntax),
        "concatenated_string" => Node::Concat(all(syntax)),
        "attribute" => match syntax.field_text("attribute") {
            name if name.is_ascii() => field(syntax, "object").member(name),
            _ => field(syntax, "attribute"),
        },
        "subscript" => {
            Node::Index(field(syntax, "value").into(), field(syntax, "subscript").into())
        }
        "slice" => slice(syntax),
        "call" => call(syntax),
        "binary_operator" | "boolean_operator" => Node::binary(
            syntax.field_text("operator"),
            field(syntax, "left"),
            field(syntax, "right"),
        ),
        "comparison_operator" | "not_operator" => Node::Branch(all(syntax)),
        "conditional_expression" => {
            let mut parts = all(syntax);
            let condition = parts.drain(parts.len().min(1)..parts.len().min(2)).collect();
            Node::Sequence(vec![Node::Branch(condition), Node::Either(parts)])
        }
        "named_expression" => Node::assign(field(syntax, "name"), field(syntax, "value"), true),
        "as_pattern" => Node::assign(field(syntax, "alias"), first(syntax), true),
        "parenthesized_expression" | "await" | "as_pattern_target" => first(syntax),
        "yield" => Node::Return(Node::List(all(syntax)).into()),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Node::List(all(syntax)),
        "list_splat" | "list_splat_pattern" => Node::Spread(first(syntax).into()),
        "dictionary" => Node::Map(syntax.children().into_iter().map(entry).collect()),
        "list_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "dictionary_comprehension" => comprehension(syntax),
        "lambda" => function(syntax, 0),
        _ => Node::Computed(all(syntax)),
    }
}

fn import(syntax: Syntax<'_>) -> Node {
    let from = syntax.field("module_name").map(|module| Node::Import(module.text().to_owned()));
    let names = syntax.children().into_iter().skip(usize::from(from.is_some()));
    let bindings = names.map(|item| {
        let path = item.field("name").unwrap_or(item).text();
        let alias = item.field("alias").map(Syntax::text);
        match (from.clone(), alias) {
            (Some(module), _) if path == "*" => bind("*", module),
            (Some(module), _) => bind(alias.unwrap_or(path), module.member(path)),
            (None, Some(alias)) => bind(alias, Node::Import(path.to_owned())),
            (None, None) => {
                let top = path.split('.').next().unwrap_or(path);
                bind(top, Node::Import(top.to_owned()))
            }
        }
    });
    Node::Sequence(bindings.collect())
}

/// A function without its first `skipped` parameters.
fn function(syntax: Syntax<'_>, skipped: usize) -> Node {
    let written = syntax.field("parameters").map(Syntax::children).unwrap_or_default();
    let parameters = written.into_iter().skip(skipped).map(|parameter| match parameter.kind() {
        "default_parameter" | "typed_default_parameter" => {
            (field(parameter, "name"), Some(field(parameter, "value")))
        }
        "typed_parameter" | "dictionary_splat_pattern" => (first(parameter), None),
        _ => (lower(parameter), None),
    });
    let body = field(syntax, "body");
    let body = if syntax.kind() == "lambda" { Node::Return(body.into()) } else { body };
    Node::function(parameters.collect(), body)
}

/// A class stands for its constructor, and its methods become members of any object.
fn class(syntax: Syntax<'_>) -> Node {
    let name = syntax.field_text("name");
    let mut parts = vec![field(syntax, "superclasses"), bind(name, Node::Computed(Vec::new()))];
    for item in syntax.field("body").map(Syntax::children).unwrap_or_default() {
        let method = item.field("definition").unwrap_or(item);
        if method.kind() != "function_definition" {
            parts.push(lower(item));
            continue;
        }
        let decorators = item.children().into_iter().filter(|child| child.kind() == "decorator");
        parts.extend(decorators.map(lower));
        let parameters = method.field_text("parameters").trim_start_matches(['(', ' ', '\n']);
        let bound = parameters.starts_with("self") || parameters.starts_with("cls");
        let function = function(method, usize::from(bound));
        parts.push(match method.field_text("name") {
            "__init__" => bind(name, function),
            member => Node::assign(Node::Computed(Vec::new()).member(member), function, false),
        });
    }
    Node::Sequence(parts)
}

fn call(syntax: Syntax<'_>) -> Node {
    let (mut args, mut named) = (Vec::new(), Vec::new());
    let written = match syntax.field("arguments") {
        Some(list) if list.kind() == "argument_list" => list.children(),
        generator => generator.into_iter().collect(),
    };
    for arg in written {
        match arg.kind() {
            "keyword_argument" => named.push((arg.field_text("name").into(), field(arg, "value"))),
            "dictionary_splat" => named.push((String::new(), first(arg))),
            _ => args.push(lower(arg)),
        }
    }
    Node::Call(field(syntax, "function").into(), args, named)
}

fn entry(syntax: Syntax<'_>) -> (String, Node) {
    if syntax.kind() != "pair" {
        return (String::new(), first(syntax));
    }
    match field(syntax, "key") {
        Node::Literal(key) => (key, field(syntax, "value")),
        key => (String::new(), Node::Sequence(vec![key, field(syntax, "value")])),
    }
}

/// A slice is an index with a colon: `2:` if it only drops the first items, and else `:`.
fn slice(syntax: Syntax<'_>) -> Node {
    let drops = syntax.text().strip_suffix(':').is_some_and(|count| count.parse::<usize>().is_ok());
    let mark = if drops { syntax.text() } else { ":" };
    Node::Sequence(vec![Node::Branch(all(syntax)), Node::Literal(mark.into())])
}

fn comprehension(syntax: Syntax<'_>) -> Node {
    let clauses = syntax.children();
    if clauses.len() > 16 {
        return TOO_DEEP;
    }
    let mut innermost = true;
    clauses.into_iter().skip(1).rev().fold(field(syntax, "body"), |body, clause| {
        if clause.kind() != "for_in_clause" {
            return Node::Sequence(vec![lower(clause), body]);
        }
        let body = if std::mem::take(&mut innermost) { body } else { Node::Spread(body.into()) };
        Node::each(field(clause, "left"), field(clause, "right"), body)
    })
}

fn string(syntax: Syntax<'_>) -> Node {
    let parts = syntax.children();
    let prefix = parts.first().map_or("", |start| start.text()).to_ascii_lowercase();
    let pieces = parts.into_iter().filter_map(|part| match part.kind() {
        "string_content" => {
            let text =
                if prefix.contains('r') { part.text().into() } else { unescape(part.text()) };
            let formatted = prefix.contains('f');
            Some(Node::Literal(if formatted {
                text.replace("{{", "{").replace("}}", "}")
            } else {
                text
            }))
        }
        "interpolation" => Some(Node::Sequence(all(part).into_iter().rev().collect())),
        _ => None,
    });
    let mut pieces: Vec<_> = pieces.collect();
    match pieces.as_slice() {
        [Node::Literal(_)] => pieces.remove(0),
        _ => Node::Concat(pieces),
    }
}
