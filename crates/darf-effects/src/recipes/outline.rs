//! Tasks in a Taskfile or a Rakefile, which are found by their indentation.

use super::{Definitions, is_repeated, run_template};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{ANY, Text, Unknown, code, limits, listed, programs};

const TASKFILES: &str = "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml";
const RAKEFILES: &str = "Rakefile rakefile Rakefile.rb";

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The first line that `opens` accepts, and the lines under it.
pub(super) fn block<'t>(lines: &[&'t str], opens: impl Fn(&str) -> bool) -> Vec<&'t str> {
    let mut rest = lines.iter().copied().skip_while(|line| !opens(line));
    let Some(first) = rest.next() else { return Vec::new() };
    let is_under = |line: &&str| line.trim().is_empty() || indentation(line) > indentation(first);
    std::iter::once(first).chain(rest.take_while(is_under)).collect()
}

/// Follows the tasks that the operands name, and those that `follow` says they need.
pub(super) fn follow_all(
    run: &mut Run<'_, '_>,
    operands: &[Text],
    mut follow: impl FnMut(&mut Run<'_, '_>, &str) -> Vec<String>,
) {
    let mut names: Vec<_> = operands.iter().map(|name| name.value.clone()).collect();
    names.retain(|name| !name.contains('='));
    if names.is_empty() {
        names.push("default".into());
    }
    for next in 0..limits::NESTING {
        let Some(name) = names.get(next) else { return };
        for needed in follow(run, name) {
            if !names.contains(&needed) {
                names.push(needed);
            }
        }
    }
    if names.len() > limits::NESTING {
        run.unknown(Unknown::Commands(format!("it needs more than {} tasks", limits::NESTING)));
    }
}

pub(super) fn task(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
    let args = Syntax::valued("-d --dir -t --taskfile -o --output").parse(words);
    if args.has("-n --dry -l --list -a --list-all --summary --help --version") || is_repeated(run) {
        return;
    }
    let file = Definitions::named_or_nearest(run, args.value("-t --taskfile"), TASKFILES);
    let Some(file) = file else { return };
    let lines: Vec<_> = file.text.lines().collect();
    let tasks = block(&lines, |line| line.trim_end() == "tasks:");
    let is_key = |line: &&&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let depth = tasks.iter().skip(1).find(is_key).map(|line| indentation(line));
    let operands = args.operands.get(..args.separator.unwrap_or(args.operands.len()));
    follow_all(run, operands.unwrap_or_default(), |run, name| {
        let opens = |line: &str| {
            let rest = line.trim_start().trim_start_matches(['"', '\'']).strip_prefix(name);
            let rest = rest.map(|rest| rest.trim_start_matches(['"', '\'']));
            Some(indentation(line)) == depth
                && rest.is_some_and(|rest| rest.trim_end() == ":" || rest.starts_with(": "))
        };
        let (commands, needed) = steps(&block(&tasks, opens));
        for command in commands {
            run_line(run, &file, &command);
        }
        needed
    });
}

/// The commands of one task in a Taskfile, and the tasks that it calls.
fn steps(task: &[&str]) -> (Vec<String>, Vec<String>) {
    let (mut commands, mut needed) = (Vec::new(), Vec::new());
    let mut section = "cmds";
    let mut lines = task.iter().enumerate().peekable();
    while let Some((number, line)) = lines.next() {
        let item = line.trim().strip_prefix("- ");
        let entry = item.unwrap_or(line.trim());
        let pair = entry.split_once(": ").or_else(|| Some((entry.strip_suffix(':')?, "")));
        let (key, value) = match (pair, item) {
            (Some((_, value)), _) if number == 0 => ("cmds", value),
            (Some((key, value)), Some(_)) if listed("cmd task defer sh", key) => (key, value),
            (_, Some(item)) => (section, item),
            (Some((key, value)), None) => {
                section = if value.is_empty() { key } else { section };
                (key, value)
            }
            (None, None) => continue,
        };
        let values = if value.starts_with(['|', '>']) {
            let is_under = |(_, inner): &(usize, &&str)| {
                inner.trim().is_empty() || indentation(inner) > indentation(line)
            };
            let inner = std::iter::from_fn(|| lines.next_if(is_under)).map(|(_, text)| text.trim());
            vec![inner.collect::<Vec<_>>().join(if value.starts_with('|') { "\n" } else { " " })]
        } else {
            scalars(value)
        };
        match key {
            "cmds" | "cmd" | "defer" | "sh" | "status" | "preconditions" => commands.extend(values),
            "deps" | "task" => needed.extend(values),
            _ => {}
        }
    }
    (commands, needed)
}

/// A YAML value, or each item of a list in brackets, without quotes.
pub(super) fn scalars(value: &str) -> Vec<String> {
    let unquoted = |text: &str| {
        let text = text.trim();
        let inner = ['"', '\''].iter().find_map(|q| text.strip_prefix(*q)?.strip_suffix(*q));
        inner.unwrap_or(text).to_owned()
    };
    match value.trim().strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(list) if !list.starts_with(' ') || list.contains(',') => {
            list.split(',').map(unquoted).collect()
        }
        _ => Some(unquoted(value)).filter(|text| !text.is_empty()).into_iter().collect(),
    }
}

/// Follows a command of a task, in the folder of the file that defines it.
pub(super) fn run_line(run: &mut Run<'_, '_>, file: &Definitions, line: &str) {
    let mut context = file.context(run);
    context.cwd = file.folder();
    let printed = run_template(run, &without_templates(line).into(), context);
    run.output.absorb(&printed.origins);
}

/// `command` with an unresolved stretch for each `{{...}}`.
fn without_templates(command: &str) -> String {
    let mut parts = command.split("{{");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        format!("{text}{ANY}{}", part.split_once("}}").map_or("", |(_, after)| after))
    })
}

pub(super) fn rake(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
    let args = Syntax::valued("-f --rakefile -C --directory").parse(words);
    if args.has("-n --dry-run -T --tasks -D --describe -P --help --version") || is_repeated(run) {
        return;
    }
    args.values("-C --directory").for_each(|folder| run.change_folder(folder));
    let file = Definitions::named_or_nearest(run, args.value("-f --rakefile"), RAKEFILES);
    let Some(file) = file else { return };
    let lines: Vec<_> = file.text.lines().collect();
    follow_all(run, &args.operands, |run, name| {
        let (outer, name) = name.rsplit_once(':').unwrap_or(("", name));
        let scope =
            outer.split(':').filter(|part| !part.is_empty()).fold(lines.clone(), |scope, part| {
                block(&scope, |line| names(line).take(2).eq(["namespace", part]))
            });
        let opens = |line: &str| {
            names(line).take(2).eq(["task", name]) && (!outer.is_empty() || indentation(line) == 0)
        };
        let task = block(&scope, opens);
        let Some((header, body)) = task.split_first() else { return Vec::new() };
        let (header, inline) = header.split_once('{').unwrap_or((header, ""));
        code::run_ruby(run, &file.path, &format!("{inline}\n{}", body.join("\n")).into());
        let needed = names(header).skip(2).take_while(|word| *word != "do");
        needed.flat_map(|needed| [needed.to_owned(), format!("{outer}:{needed}")]).collect()
    });
}

/// The words and symbols in a line of a Rakefile.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    words.map(|word| word.trim_matches(':')).filter(|word| !word.is_empty())
}
