//! `xargs` and `parallel`, which build commands from their input.

use super::escapes::{self, Dialect};
use super::interpreter::blurred;
use crate::analyser::{Context, weight};
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, NAME, Text, Unknown, Via, Writing, limits};

/// With more runs than this, the items are not told apart.
const MOST_RUNS: usize = 200;

const XARGS: Syntax<'_> = Syntax {
    valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -s -S \
        --max-chars --process-slot-var",
    attached: "-i -l -e",
    abbreviated: "--null --replace --max-lines --eof --no-run-if-empty --verbose --interactive",
    ordered: true,
    whole_words: false,
};

const PARALLEL: Syntax<'_> = Syntax {
    valued: "-j --jobs -P --max-procs -n --max-args -N -L -a --arg-file -d --delimiter -I -C \
        --colsep --halt --timeout --delay --retries --joblog --results --tagstring --env --block",
    ..XARGS
};

/// The options of `parallel` that take no value and change nothing about the commands.
const PARALLEL_FLAGS: &str = "-k --keep-order -0 --null -u --ungroup --bar --eta --progress --tag \
    --line-buffer --lb --will-cite --no-notice -v -t --verbose -r --no-run-if-empty -X -m";

pub(super) fn xargs(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let parsed = XARGS.parse(args);
    if parsed.has("--help --version") {
        return;
    }
    let default_mark = parsed.has("-i --replace").then_some("{}");
    let mark = parsed.value("-I -J -i --replace").map(|mark| mark.value.as_str()).or(default_mark);
    let items = items(run, &parsed, mark.is_some() && !parsed.has("-J"));
    let template = if parsed.operands.is_empty() { &["echo".into()] } else { &*parsed.operands };
    let commands = match mark {
        Some(mark) => replaced(run, template, mark, &items),
        None => appended(template, &items, &parsed),
    };
    let slots = parsed.values("--process-slot-var");
    run.context.variables.extend(slots.map(|name| (name.value.clone(), NAME.to_string().into())));
    let via = if parsed.options.is_empty() { Via::Transparent } else { Via::Wrapped };
    run_all(run, commands, via);
}

fn run_all(run: &mut Run<'_, '_>, commands: Vec<Vec<Text>>, via: Via) {
    let is_single = commands.len() == 1;
    let mut output = Text::default();
    for words in commands {
        let context =
            Context { stdin: Text::default(), piped_from: None, ..run.child(via.clone()) };
        output.push(&run.spawn(words, context));
    }
    run.output = if is_single && output.known().is_some() { output } else { blurred(output) };
}

/// The items in the input. One that is unresolved may be many.
fn items(run: &mut Run<'_, '_>, parsed: &Arguments, by_line: bool) -> Vec<Text> {
    let input = match parsed.value("-a --arg-file") {
        Some(file) => run.contents(file),
        None => run.context.stdin.clone(),
    };
    let given =
        parsed.value("-d --delimiter").map(|it| escapes::decode(&it.value, Dialect::Quotes));
    let delimiter = if parsed.has("-0 --null") { Some("\0".to_owned()) } else { given };
    let item = |value: &str| input.with_value(value);
    let mut items: Vec<_> = match &delimiter {
        _ if input.value.len() * (input.origins.len() + 1) > limits::EXPANSION * 32 => {
            vec![item(&ANY.to_string())]
        }
        Some(delimiter) if delimiter.is_empty() || delimiter.contains(ANY) => {
            vec![item(&ANY.to_string())]
        }
        Some(delimiter) => input.value.split_terminator(delimiter.as_str()).map(item).collect(),
        None if by_line => input.value.lines().filter_map(|line| whole_line(&item(line))).collect(),
        None => split_quoted(&input),
    };
    for item in items.iter_mut().filter(|item| item.known().is_none()) {
        item.value.truncate(item.value.trim_end_matches(['\n', '\0']).len());
        item.splits = true;
        item.glob = input.whole_listing();
    }
    items
}

fn whole_line(line: &Text) -> Option<Text> {
    let words = split_quoted(line);
    (!words.is_empty()).then(|| Text::join(&words))
}

/// Splits text at blanks, with quotes and backslashes as `xargs` reads them.
pub(super) fn split_quoted(text: &Text) -> Vec<Text> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.value.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            (None, '\\') => word.get_or_insert_default().extend(characters.next()),
            (None, ' ' | '\t' | '\n' | '\0') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    let word = |value: String| Text { splits: value.contains(ANY), ..text.with_value(value) };
    words.into_iter().map(word).collect()
}

fn appended(template: &[Text], items: &[Text], parsed: &Arguments) -> Vec<Vec<Text>> {
    let by_line = parsed.has("-L -l --max-lines").then_some(1);
    let size = parsed.value("-n --max-args").and_then(|size| size.value.parse().ok());
    let all = [template, items].concat();
    match size.or(by_line).filter(|size| *size > 0 && items.len() > *size) {
        Some(size) if items.len() / size <= MOST_RUNS && total_weight(template) < 1 << 16 => {
            let groups = items.chunks(size).map(|group| [template, group].concat());
            // How many items a line holds is not followed, so both extremes are.
            groups.chain(by_line.map(|_| all)).collect()
        }
        Some(_) => vec![all, [template, &[any_of(items)]].concat()],
        None if parsed.has("-s --max-chars") => vec![all, [template, &[any_of(items)]].concat()],
        None => vec![all],
    }
}

fn total_weight(words: &[Text]) -> usize {
    words.iter().map(weight).sum()
}

fn any_of(items: &[Text]) -> Text {
    Text::join(items).with_value(ANY)
}

/// The template once for each item, with the item in place of `mark`.
fn replaced(
    run: &mut Run<'_, '_>,
    template: &[Text],
    mark: &str,
    items: &[Text],
) -> Vec<Vec<Text>> {
    let mark = if mark.is_empty() { "{}" } else { mark };
    let is_small = items.len() <= MOST_RUNS
        && total_weight(template).saturating_mul(total_weight(items)) < limits::WORK;
    let items = if is_small && !items.is_empty() { items } else { &[any_of(items)] };
    if mark.contains([ANY, NAME]) {
        run.unknown(Unknown::Commands(
            "the mark that is replaced is not known until it runs".into(),
        ));
    }
    let fill = |word: &Text, item: &Text| {
        let mut filled = word.clone();
        if word.value.contains(mark) {
            filled.value = word.value.replace(mark, &item.value);
            filled.absorb(&item.origins);
            filled.glob = item.whole_listing().filter(|_| word.value == mark);
        }
        filled
    };
    items.iter().map(|item| template.iter().map(|word| fill(word, item)).collect()).collect()
}

pub(super) fn parallel(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let parsed = PARALLEL.parse(args);
    if parsed.has("--help --version") {
        return;
    }
    let mut groups = parsed.operands.split(|word| word.value.starts_with(":::"));
    let template = Text::join(groups.next().unwrap_or_default());
    let lists: Vec<_> = groups.collect();
    let from_file = parsed.operands.iter().any(|word| word.value.starts_with("::::"));
    let items = match lists.as_slice() {
        [] => items(run, &parsed, true),
        [list] if !from_file => list.to_vec(),
        _ => vec![any_of(&lists.concat())],
    };
    let is_understood = |(name, value): &(String, Option<Text>)| {
        value.is_some() || crate::listed(PARALLEL_FLAGS, name)
    };
    if !parsed.options.iter().all(is_understood)
        || template.value.contains("{=")
        || parsed.has("-C --colsep")
    {
        run.unknown(Unknown::Commands("darf cannot tell which commands `parallel` runs".into()));
    }
    for log in parsed.values("--joblog --results") {
        run.write(log, Writing::Replace, Text::unknown());
    }
    let mark = parsed.value("-I").map_or("{}", |mark| &mark.value);
    let items: Vec<_> = match template.value.is_empty() {
        true => items,
        false => items.iter().map(|it| it.with_value(super::quoted(&it.value))).collect(),
    };
    let shell = ["sh".into(), "-c".into(), with_mark(&template, mark)];
    let commands = replaced(run, &shell, mark, &items);
    run_all(run, commands, Via::Wrapped);
}

/// The code that `parallel` runs, with `mark` wherever an item goes. A part of an item, such as
/// `{.}`, is an unresolved name.
fn with_mark(template: &Text, mark: &str) -> Text {
    let mut code = template.value.replace("{1}", mark);
    for part in ["{.}", "{/}", "{/.}", "{#}", "{%}"] {
        code = code.replace(part, &NAME.to_string());
    }
    for part in ["{//}", "{2}", "{3}"] {
        code = code.replace(part, &ANY.to_string());
    }
    if code == template.value && !code.contains(mark) {
        code = format!("{code} {mark}");
    }
    template.with_value(code)
}
