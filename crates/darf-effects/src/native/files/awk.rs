//! `awk`: the files, commands and variables that a program names.

use super::stream;
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{ANY, Origin, Reading, Text, Unknown, Via, Writing, listed};

const SYNTAX: Syntax<'static> = Syntax {
    valued: "-F --field-separator -v --assign -f --file -e --source -i --include -l --load -E --exec -W",
    attached: "-d -D -o -p",
    abbreviated: "--dump-variables --debug --pretty-print --profile",
    ordered: true,
    whole_words: false,
};
const OPAQUE: &str = "-l --load -d -D -o -p --dump-variables --debug --pretty-print --profile";

#[derive(Clone, PartialEq, Eq)]
enum Token<'p> {
    Word(&'p str),
    String(String),
    Pattern,
    Mark(&'p str),
}

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let args = SYNTAX.parse(args);
    let (program, operands) = stream::program(run, &args, "-e --source", "-f --file -E --exec");
    let is_assignment = |word: &&Text| {
        word.value.split_once('=').is_some_and(|(name, _)| name.chars().all(is_word_character))
    };
    let files: Vec<_> = operands.iter().filter(|word| !is_assignment(word)).cloned().collect();
    let in_place = |library: &Text| library.value == "inplace";
    if args.values("-i --include").any(in_place) {
        files.iter().for_each(|file| run.write(file, Writing::Edit, Text::unknown()));
    } else {
        stream::read_all(run, &files);
    }
    let is_plain = !args.has(OPAQUE)
        && !args.may_hide_option
        && args.values("-i --include").all(in_place)
        && args.values("-W").all(|option| listed("version interactive posix", &option.value));
    let is_understood = tokens(&program.value).and_then(|tokens| follow(run, &tokens)).is_some();
    if !is_plain || !is_understood {
        run.unknown(Unknown::Program(format!("darf cannot tell what this `{name}` program does")));
    } else if args.options.is_empty()
        && files.len() == operands.len()
        && prints_line_numbers(&program.value)
    {
        run.output = format!("{}\n", crate::NAME).into();
    } else if operands.is_empty()
        && args.options.len() == 1
        && args.value("-F").is_some_and(|separator| separator.value == ":")
        && program.value.replace(' ', "") == "{print$1}"
    {
        stream::print_first_field(run);
    }
}

/// Whether the program is `/pattern/ { print NR }`, with or without an `exit`.
fn prints_line_numbers(program: &str) -> bool {
    let parts = program.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    parts.is_some_and(|(pattern, action)| {
        !pattern.ends_with('\\')
            && listed("{printNR} {printNRexit}", &action.replace([' ', ';'], ""))
    })
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == crate::NAME
}

fn tokens(program: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = Some(program).filter(|program| !program.contains(ANY))?;
    // For each open bracket, whether it holds a condition, after which `/` starts a pattern.
    let (mut brackets, mut after_value) = (Vec::new(), false);
    while let Some(first) = rest.chars().next() {
        let end_of = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
        let length = match first {
            '#' => end_of(|c| c == '\n'),
            '"' => quoted_length(rest, '"')?,
            '/' if !after_value => quoted_length(rest, '/')?,
            _ if is_word_character(first) => end_of(|c| !is_word_character(c)),
            _ if rest.get(..2).is_some_and(|two| {
                "|| && >> >= <= ++ -- |& \\\n".split(' ').any(|mark| mark == two)
            }) =>
            {
                2
            }
            _ => first.len_utf8(),
        };
        let (text, after) = rest.split_at_checked(length)?;
        rest = after;
        let token = match first {
            '#' | ' ' | '\t' | '\r' | '\\' => continue,
            '"' => Token::String(text.get(1..length - 1)?.replace("\\\"", "\"")),
            '/' if length > 1 => Token::Pattern,
            _ if is_word_character(first) => Token::Word(text),
            _ => Token::Mark(text),
        };
        after_value = match token {
            Token::Word(word) => !listed("print printf return else do case in", word),
            Token::Mark("(") => {
                brackets.push(matches!(tokens.last(), Some(Token::Word("if" | "while" | "for"))));
                false
            }
            Token::Mark(")") => !brackets.pop()?,
            Token::Mark(mark) => listed("] ++ -- .", mark),
            Token::String(_) | Token::Pattern => true,
        };
        tokens.push(token);
    }
    Some(tokens)
}

/// The length of the string or pattern that `text` starts with.
fn quoted_length(text: &str, end: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1).peekable();
    // `[[:alpha:]]` is two deep.
    let mut classes = 0_usize;
    loop {
        let (position, c) = characters.next()?;
        let mut skip = |wanted: &str| characters.next_if(|(_, c)| wanted.contains(*c)).is_some();
        match c {
            '\\' => _ = characters.next(),
            '\n' => return None,
            '[' if end == '/' && classes == 0 => {
                skip("^");
                skip("]");
                classes = 1;
            }
            '[' if classes > 0 && skip(":") => classes += 1,
            ']' => classes = classes.saturating_sub(1),
            _ if c == end && classes == 0 => return Some(position + 1),
            _ => {}
        }
    }
}

/// The string that makes up a whole expression at the start of `tokens`.
fn literal(tokens: &[Token<'_>]) -> Option<Text> {
    match tokens {
        [Token::String(text)]
        | [Token::String(text), Token::Mark(")" | ";" | "}" | "\n" | "]"), ..] => {
            (!text.contains('\\') && !text.starts_with("/inet")).then(|| text.as_str().into())
        }
        _ => None,
    }
}

/// Reports what the program does; `None` if that depends on values that it computes.
fn follow(run: &mut Run<'_, '_>, tokens: &[Token<'_>]) -> Option<()> {
    let mut is_understood = true;
    // The depths of brackets at which a `print` or a `getline` is open.
    let (mut depth, mut printing, mut reading) = (0, None, None);
    let mut previous = None;
    for (position, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens.get(..position)?, tokens.get(position + 1..)?);
        match token {
            Token::Mark("(" | "[") => depth += 1,
            Token::Mark(")" | "]") => {
                depth -= 1;
                reading = reading.filter(|open| *open <= depth);
            }
            Token::Mark("\n")
                if matches!(previous, Some(&Token::Mark("," | "&&" | "||" | "?" | ":"))) =>
            {
                continue;
            }
            Token::Mark(";" | "}" | "\n") => (printing, reading) = (None, None),
            Token::Word("print" | "printf") => printing = Some(depth),
            Token::Word("getline") => reading = Some(depth),
            Token::Mark(mark @ (">" | ">>")) if printing == Some(depth) => {
                let how = if *mark == ">" { Writing::Replace } else { Writing::Append };
                run.write(&literal(after).unwrap_or_else(Text::unknown), how, run.output.clone());
            }
            Token::Mark("<") if reading == Some(depth) => match literal(after) {
                Some(file) => stream::read_all(run, &[file]),
                None => run.read(&Text::unknown(), Reading::Contents),
            },
            Token::Mark("|" | "|&") if after.first() == Some(&Token::Word("getline")) => {
                start(run, command_before(before));
            }
            Token::Mark("|" | "|&") => start(run, literal(after)),
            Token::Word("system") => start(run, after.get(1..).and_then(literal)),
            Token::Word("ENVIRON") => {
                let name = after.get(1..).filter(|_| after.first() == Some(&Token::Mark("[")));
                let origin = name.and_then(literal).map(|name| Origin::Variable(name.value));
                run.output.absorb(&[origin.unwrap_or(Origin::Environment)]);
            }
            Token::Word("ARGV" | "SYMTAB" | "extension") | Token::Mark("@") => {
                is_understood = false
            }
            _ => {}
        }
        previous = Some(token);
    }
    is_understood.then_some(())
}

/// The command in `"date" | getline`.
fn command_before(tokens: &[Token<'_>]) -> Option<Text> {
    let (before, command) = tokens.split_at_checked(tokens.len().checked_sub(1)?)?;
    matches!(before.last(), None | Some(Token::Mark("(" | "{" | ";" | "\n")))
        .then(|| literal(command))?
}

fn start(run: &mut Run<'_, '_>, code: Option<Text>) {
    let Some(code) = code else {
        return run.unknown(Unknown::Commands("`awk` runs a command that it puts together".into()));
    };
    let mut context = run.child(Via::Wrapped);
    context.stdin = run.output.clone();
    let printed = run.shell(&code, &[], context);
    run.output.absorb(&printed.origins);
}
