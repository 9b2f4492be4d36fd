//! Brace expansion, which comes before every other kind.

use std::rc::Rc;

use crate::shell::syntax::{Operator, Parameter, Part, Word, name_length};
use crate::{NAME, limits};

/// The most characters in the words that one word expands to, and the deepest nesting of braces.
const MOST_TOKENS: usize = 1 << 20;
const DEEPEST: usize = 32;

#[derive(Clone, Copy)]
enum Token<'w> {
    Character(char),
    Part(&'w Part),
}

type Tokens<'w> = Vec<Token<'w>>;

pub fn has_braces(word: &[Part]) -> bool {
    let holds = |wanted: &str| {
        word.iter().any(|part| matches!(part, Part::Plain(text) if text.contains(wanted)))
    };
    holds("{") && (holds(",") || holds(".."))
}

/// The words that `word` expands to, unless they are too many.
pub fn expand(word: &[Part]) -> Option<Vec<Word>> {
    let mut tokens = Vec::new();
    for part in word {
        match part {
            Part::Plain(text) => tokens.extend(text.chars().map(Token::Character)),
            part => tokens.push(Token::Part(part)),
        }
    }
    let words = product(&tokens, 0)?;
    let quoted = words.iter().flatten().map(|token| match token {
        Token::Part(Part::Quoted(text)) => text.len(),
        _ => 0,
    });
    (quoted.sum::<usize>() <= MOST_TOKENS).then(|| words.iter().map(|it| assemble(it)).collect())
}

/// For each opening brace that has a partner: the places of its commas and of that partner.
fn pairs(tokens: &[Token<'_>]) -> Vec<Vec<usize>> {
    let (mut open, mut closed) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Character('{') => open.push(vec![at]),
            Token::Character('}') if matches!(&*open, [only] if stays_open(tokens, only, at)) => {}
            Token::Character(sign @ (',' | '}')) => {
                open.last_mut().into_iter().for_each(|marks| marks.push(at));
                closed.extend(open.pop_if(|_| *sign == '}'));
            }
            _ => {}
        }
    }
    closed.sort_unstable();
    closed
}

/// An outermost brace is closed only after a comma or a range: `{a}b,c}` is `a}b` and `c`.
fn stays_open(tokens: &[Token<'_>], marks: &[usize], at: usize) -> bool {
    let [open] = marks else { return false };
    let is_dots =
        |pair: &[Token<'_>]| matches!(pair, [Token::Character('.'), Token::Character('.')]);
    at > 1 && !tokens.get(*open..at).unwrap_or_default().windows(2).take(64).any(is_dots)
}

fn product<'w>(tokens: &[Token<'w>], depth: usize) -> Option<Vec<Tokens<'w>>> {
    if depth > DEEPEST {
        return None;
    }
    let (mut words, mut done) = (vec![Tokens::new()], 0);
    for marks in pairs(tokens) {
        let (open, close) = (*marks.first()?, *marks.last()?);
        if open < done {
            continue;
        }
        let choices = match marks.len() {
            2 => sequence(tokens.get(open + 1..close)?),
            _ => Some(alternatives(tokens, &marks, depth)?),
        };
        if let Some(choices) = choices {
            words = extended(words, tokens.get(done..open)?, &choices)?;
            done = close + 1;
        }
    }
    extended(words, tokens.get(done..)?, &[Tokens::new()])
}

fn alternatives<'w>(
    tokens: &[Token<'w>],
    marks: &[usize],
    depth: usize,
) -> Option<Vec<Tokens<'w>>> {
    let (mut choices, mut size) = (Vec::new(), 0);
    for (start, end) in marks.iter().zip(marks.iter().skip(1)) {
        let more = product(tokens.get(start + 1..*end)?, depth + 1)?;
        size += total(&more) + more.len();
        choices.extend((size <= MOST_TOKENS).then_some(more)?);
    }
    Some(choices)
}

fn total(words: &[Tokens<'_>]) -> usize {
    words.iter().map(Vec::len).sum()
}

/// Each of `words`, followed by `between` and each of `choices`.
fn extended<'w>(
    words: Vec<Tokens<'w>>,
    between: &[Token<'w>],
    choices: &[Tokens<'w>],
) -> Option<Vec<Tokens<'w>>> {
    let count = words.len() * choices.len();
    let size = total(&words) * choices.len() + total(choices) * words.len() + between.len() * count;
    if count > limits::EXPANSION || size > MOST_TOKENS {
        return None;
    }
    let (last, others) = choices.split_last()?;
    let mut all = Vec::with_capacity(count);
    for mut word in words {
        word.extend(between);
        all.extend(others.iter().map(|choice| [word.as_slice(), choice].concat()));
        word.extend(last);
        all.push(word);
    }
    Some(all)
}

/// The items of `{1..5}`, `{01..10..2}` or `{a..e}`. A long run of numbers is one unresolved number.
fn sequence<'w>(tokens: &[Token<'_>]) -> Option<Vec<Tokens<'w>>> {
    let character = |token: &Token<'_>| match token {
        Token::Character(character) if tokens.len() < 64 => Some(*character),
        _ => None,
    };
    let text: String = tokens.iter().map(character).collect::<Option<_>>()?;
    let (first, rest) = text.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = usize::try_from(step.parse::<i64>().ok()?.unsigned_abs()).ok()?.max(1);
    let items: Vec<String> = match (first.parse::<i64>(), last.parse::<i64>()) {
        (Ok(from), Ok(to)) if from.abs_diff(to) > 1000 => vec![NAME.into()],
        (Ok(from), Ok(to)) => {
            let is_padded =
                |end: &str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
            let width =
                if is_padded(first) || is_padded(last) { first.len().max(last.len()) } else { 0 };
            between(from, to, step).map(|number| format!("{number:0width$}")).collect()
        }
        _ => between(letter(first)?, letter(last)?, step)
            .filter_map(|code| Some(char::from(u8::try_from(code).ok()?).into()))
            .collect(),
    };
    Some(items.iter().map(|item| item.chars().map(Token::Character).collect()).collect())
}

fn letter(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some((*letter).into()),
        _ => None,
    }
}

fn between(from: i64, to: i64, step: usize) -> impl Iterator<Item = i64> {
    let direction = if to < from { -1 } else { 1 };
    (0..=(to - from).abs()).step_by(step).map(move |offset| from + offset * direction)
}

fn assemble(tokens: &[Token<'_>]) -> Word {
    let mut word = Word::new();
    for token in tokens {
        match (token, word.last_mut()) {
            (Token::Part(part), _) => word.push(Part::clone(part)),
            // A `$` that now stands before something else may start an expansion.
            (Token::Character(_), Some(Part::Plain(text))) if text.ends_with('$') => {
                text.push(crate::ANY);
            }
            (Token::Character(next), Some(Part::Plain(text))) => text.push(*next),
            (Token::Character(next), Some(Part::Parameter(parameter)))
                if lengthens(parameter, *next) =>
            {
                let name = format!("{}{next}", parameter.name);
                *parameter = Rc::new(Parameter::new(name, Operator::Bare));
            }
            (Token::Character(next), _) => word.push(Part::Plain((*next).into())),
        }
    }
    word
}

/// Whether `next` becomes part of the name, as `b` does in `$a{b,c}`.
fn lengthens(parameter: &Parameter, next: char) -> bool {
    matches!(parameter.operator, Operator::Bare)
        && (1..256).contains(&name_length(&parameter.name))
        && (next.is_ascii_alphanumeric() || next == '_')
}
