//! What an edit by `sed`, `grep -v`, `head`, `yq` or inline code takes out of a file and puts in.

use std::path::Path;

use darf_effects::{Command, CommandId, Content, Origin, Writing};

use super::context::{Context, arguments, has_argument, runs};
use super::names::file_name;
use super::words::{listed, mentions};

/// The longest call that is searched for the changes that its inline code makes.
const INLINE_BYTES: usize = 16 << 10;

/// The most scripts, patterns or assignments of one command that are looked at.
const STEPS: usize = 16;

/// The old text and the new.
type Change = (String, String);

/// The change that a write makes, as far as the command behind it spells that out.
pub(super) fn change(
    context: &Context<'_>,
    path: &Path,
    how: Writing,
    content: &Content,
    writer: &Command,
) -> Option<Change> {
    let is_itself =
        |origin: &Origin| matches!(origin, Origin::File(file) if Path::new(&file.path) == path);
    let editor = match how {
        _ if runs(writer, "truncate") => return Some((context.text(path)?, String::new())),
        Writing::Edit => writer,
        // The file went through a filter, and comes back by way of another file.
        Writing::Replace if content.added.origins.iter().any(is_itself) => {
            filter(context, *context.read.get(path.to_str()?)?)?
        }
        _ => return None,
    };
    let code = context.subject.call.field("command")?;
    let file = std::cell::LazyCell::new(|| context.text(path).unwrap_or_default());
    let mut scripts = arguments(editor).filter(|word| !word.starts_with('-')).take(STEPS);
    match editor.program().unwrap_or_default() {
        "sed" | "gsed" | "perl" | "awk" => joined(scripts.filter_map(|script| {
            let unwanted = || Some(matching_lines(unwanted_pattern(script)?, &file));
            let numbered = || {
                joined(
                    script
                        .split(';')
                        .take(STEPS)
                        .filter_map(|step| numbered_lines(step.trim(), &file, editor)),
                )
            };
            substitution(script).or_else(numbered).or_else(unwanted)
        })),
        "head" | "tail" => cut_off(editor, &file),
        "sd" => Some((scripts.next()?.to_owned(), scripts.next()?.to_owned())),
        "grep" | "egrep" | "rg" if has_argument(editor, "-v* -Ev -Fv --invert-match") => {
            Some(matching_lines(scripts.next()?, &file))
        }
        "yq" | "jq" => {
            let filter = scripts.find(|word| word.contains(['=', '(']))?;
            let steps = filter.split(" | ").take(STEPS);
            selection(filter).or_else(|| joined(steps.filter_map(|step| setting(step, &file))))
        }
        _ if content.removed.is_none()
            && code.len() <= INLINE_BYTES
            && listed("*.yml *.yaml *.json", &file_name(path))
            && runs(editor, "python* node ruby") =>
        {
            joined(code.split([';', '\n']).filter_map(|line| statement(line, &file)).take(STEPS))
        }
        _ => None,
    }
}

/// The command that picks from a file's text: its reader, or the one that `cat` pipes it to.
fn filter<'a>(context: &Context<'a>, reader: CommandId) -> Option<&'a Command> {
    let analysis = context.subject.analysis;
    let command = analysis.command(reader)?;
    if !runs(command, "cat") {
        return Some(command);
    }
    analysis.commands.iter().skip(reader).take(STEPS).find(|next| next.piped_from == Some(reader))
}

fn joined(changes: impl Iterator<Item = Change>) -> Option<Change> {
    let (old, new): (Vec<_>, Vec<_>) = changes.unzip();
    let added: Vec<_> = new.into_iter().filter(|text| !text.is_empty()).collect();
    (!old.is_empty()).then(|| (old.join("\n"), added.join("\n")))
}

/// `s/old/new/` or `/old/d`.
fn substitution(script: &str) -> Option<Change> {
    let address = script.strip_suffix('d').filter(|address| address.starts_with('/'));
    if address.is_some_and(|address| !address.ends_with(char::is_alphabetic)) {
        return Some((script.to_owned(), String::new()));
    }
    let mut chars = script.strip_prefix('s')?.chars();
    let separator = chars.next().filter(char::is_ascii_punctuation)?;
    let body = chars.as_str().replace(&format!("\\{separator}"), "\0");
    let mut parts = body
        .split(separator)
        .map(|part| part.replace('\0', &separator.to_string()).replace('\\', ""));
    Some((parts.next()?, parts.next()?))
}

/// `7d`, `7,9d`, `7q`, or `7,9p` with `-n`.
fn numbered_lines(script: &str, file: &str, sed: &Command) -> Option<Change> {
    let range = script.strip_suffix(['d', 'q', 'p'])?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let last = if last == "$" { usize::MAX } else { last.parse().ok()? };
    let named = first.parse::<usize>().ok()?.saturating_sub(1)..last;
    match script.chars().last()? {
        'd' => Some(without_lines(file, |index| named.contains(&index))),
        'q' => Some(without_lines(file, |index| index >= last)),
        _ => has_argument(sed, "-n -ni")
            .then(|| without_lines(file, |index| !named.contains(&index))),
    }
}

/// What `head` or `tail` leaves out. A count of bytes, or an unknown one, may leave out anything.
fn cut_off(command: &Command, file: &str) -> Option<Change> {
    let mut words = arguments(command).skip_while(|word| !word.starts_with('-'));
    let count = match words.next() {
        None => "10",
        Some("-n" | "--lines") => words.next()?,
        Some(option) => {
            ["--lines=", "-n", "-"].iter().find_map(|start| option.strip_prefix(start))?
        }
    };
    let total = file.lines().count();
    let kept = match (count.trim_start_matches(['-', '+']).parse(), runs(command, "head")) {
        (Err(_), _) => 0..0,
        (Ok(lines), true) if count.starts_with('-') => 0..total.saturating_sub(lines),
        (Ok(lines), true) => 0..lines,
        (Ok(line), false) if count.starts_with('+') => usize::saturating_sub(line, 1)..total,
        (Ok(lines), false) => total.saturating_sub(lines)..total,
    };
    Some(without_lines(file, |index| !kept.contains(&index)))
}

fn without_lines(file: &str, goes: impl Fn(usize) -> bool) -> Change {
    let lines = file.lines().enumerate().filter(|(index, _)| goes(*index));
    (lines.map(|(_, line)| line).collect::<Vec<_>>().join("\n"), String::new())
}

/// The pattern in awk's `!/old/` or Perl's `print unless /old/`.
fn unwanted_pattern(script: &str) -> Option<&str> {
    script.strip_prefix("!/").or_else(|| script.strip_prefix("print unless /"))?.strip_suffix('/')
}

/// Leaving out the lines that hold one of the alternatives in `pattern`.
fn matching_lines(pattern: &str, file: &str) -> Change {
    let parts = || pattern.split('|').take(STEPS).map(|part| part.trim_matches(['\\', '^', '$']));
    let lines =
        file.lines().filter(|line| parts().any(|part| !part.is_empty() && line.contains(part)));
    (lines.collect::<Vec<_>>().join("\n"), String::new())
}

/// Deleting the steps that `select(...)` picks, or giving them another command.
fn selection(filter: &str) -> Option<Change> {
    let (picked, rest) = filter.split_once("select(")?.1.split_once(')')?;
    let new = if filter.contains("del(") { "" } else { rest.split_once(".run")?.1 };
    Some((picked.to_owned(), new.to_owned()))
}

/// `del data["a"]` or `data.a = value` in inline code.
fn statement(line: &str, file: &str) -> Option<Change> {
    let (start, path) = line.split_at(line.find(['[', '.'])?);
    match start.split_whitespace().collect::<Vec<_>>().as_slice() {
        ["del" | "delete", _] => setting(&format!("del({path})"), file),
        [name] if !name.contains(['=', '(']) => setting(path, file),
        _ => None,
    }
}

/// `del(PATH)`, `PATH = VALUE` or `PATH += VALUE`, on a file of YAML or JSON.
fn setting(step: &str, file: &str) -> Option<Change> {
    if let Some((_, deleted)) = step.split_once("del(") {
        let path = deleted.split(')').next()?;
        return Some((format!("{path}\n{}", entry(file, path)), String::new()));
    }
    let (path, value) = step
        .split_once('=')
        .filter(|(path, value)| !path.contains('(') && !value.starts_with('='))?;
    let key = keys(path).last()?;
    // Whether `when` switches a check off depends on what its job runs.
    if key == "when" && !mentions("deploy* release publish", path) {
        let job = entry(file, keys(path).next()?);
        return Some((job.clone(), format!("{job}\n{key}:{value}")));
    }
    let old = if path.ends_with('+') { String::new() } else { entry(file, path) };
    Some((old, format!("{key}:{value}")))
}

fn keys(path: &str) -> impl Iterator<Item = &str> {
    path.split(|c: char| !c.is_alphanumeric() && !"_-:".contains(c)).filter(|key| !key.is_empty())
}

/// The lines of the entry at `path`, which are found by their indentation.
fn entry(file: &str, path: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut lines: Vec<_> = file.lines().filter(|line| !line.trim().is_empty()).collect();
    for key in keys(path).take(STEPS) {
        let is_item = |line: &str| line.trim_start().starts_with("- ");
        let is_key = |line: &str| {
            let rest = line.trim_start_matches([' ', '-', '"', '\'']).strip_prefix(key);
            rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'']).starts_with(':'))
        };
        let position = key.parse::<usize>().ok();
        let starts = || {
            (0..)
                .zip(&lines)
                .filter(|(_, line)| if position.is_some() { is_item(line) } else { is_key(line) })
        };
        let outermost = starts().map(|(_, line)| depth(line)).min();
        let mut outer = starts().filter(|(_, line)| Some(depth(line)) == outermost);
        let Some((start, first)) = outer.nth(position.unwrap_or(0)) else { return String::new() };
        let is_inside = |line: &&&str| match position {
            Some(_) => indent(line) > indent(first),
            None => depth(line) > depth(first),
        };
        let length = 1 + lines.iter().skip(start + 1).take_while(is_inside).count();
        lines = lines.into_iter().skip(start).take(length).collect();
    }
    lines.join("\n")
}
