//! Tasks that are entries in a table of settings: those of poe, pdm, Pipenv, pixi, mise and tox.

use toml::{Table, Value};

use super::outline::{block, follow_all, run_line};
use super::{Definitions, is_repeated};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Activity, Kind, Text, programs};

/// The keys of a task that hold commands, and those that name other tasks.
const COMMANDS: [&str; 3] = ["cmd", "shell", "run"];
const NEEDS: [&str; 6] = ["deps", "depends", "depends-on", "sequence", "composite", "ref"];

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let (files, table, named) = match (name, words) {
        ("poe", named) => ("pyproject.toml", "tool.poe.tasks", named),
        ("pdm", [verb, named @ ..]) if verb.value == "run" => {
            ("pyproject.toml", "tool.pdm.scripts", named)
        }
        ("pipenv", [verb, named @ ..]) if verb.value == "run" => ("Pipfile", "scripts", named),
        ("pixi", [verb, named @ ..]) if verb.value == "run" => ("pixi.toml", "tasks", named),
        ("mise", [verb, named @ ..]) if verb.value == "run" => {
            ("mise.toml .mise.toml", "tasks", named)
        }
        ("mise" | "rtx", _) => return by_data(run, name, &without_tools(words)),
        _ => return by_data(run, name, words),
    };
    let file = Definitions::nearest(run, files).filter(|_| !is_repeated(run));
    let parsed = file.as_ref().and_then(|file| file.text.parse::<Table>().ok()).map(Value::Table);
    let tasks = parsed.as_ref().and_then(|top| table.split('.').try_fold(top, Value::get));
    let (Some(file), Some(tasks), Some(task)) = (&file, tasks, named.first()) else {
        return by_data(run, name, words);
    };
    // Any other word after `run` is a program, and further words go to the task's command.
    if tasks.get(&task.value).is_none() || named.len() > 1 || name == "poe" {
        programs::describe(run, name, words);
    }
    if tasks.get(&task.value).is_some() {
        run.emit(Kind::Develop(Activity::Run));
    }
    follow_all(run, std::slice::from_ref(task), |run, name| {
        let Some(task) = tasks.get(name) else { return Vec::new() };
        let under = |keys: &[&str]| -> Vec<String> {
            keys.iter().filter_map(|key| task.get(key)).flat_map(strings).collect()
        };
        let (mut lines, mut needed) = (under(&COMMANDS), under(&NEEDS));
        if task.is_array() { &mut needed } else { &mut lines }.extend(strings(task));
        lines.extend(needed.iter().filter(|name| name.contains(' ')).cloned());
        lines.iter().for_each(|line| run_line(run, file, line));
        needed
    });
}

fn by_data(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
}

/// `mise exec` takes any number of tools before `--`, and the data would take one for the command.
fn without_tools(words: &[Text]) -> Vec<Text> {
    let args = Syntax::valued("-C --cd -E --env -j --jobs -c --command --output").parse(words);
    let end = args.separator.filter(|_| matches!(args.operand(0), "exec" | "x"));
    let tools = end.and_then(|end| args.operands.get(1..end)).unwrap_or_default();
    let mut tools = tools.iter().peekable();
    words.iter().filter(|word| tools.next_if_eq(word).is_none()).cloned().collect()
}

/// The string, or the strings in the array.
fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

pub(super) fn tox(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
    let args = Syntax::valued("-e").parse(words);
    let only_informs = args.has("-l -a --help --version --notest") || is_repeated(run);
    let Some(file) = Definitions::nearest(run, "tox.ini").filter(|_| !only_informs) else { return };
    let lines: Vec<_> = file.text.lines().collect();
    let commands = |header: &str| {
        let section = lines.iter().skip_while(|line| line.trim() != header).skip(1);
        let section: Vec<_> = section.take_while(|line| !line.starts_with('[')).copied().collect();
        let opens = |line: &str| line.split('=').next().is_some_and(|key| key.trim() == "commands");
        let text = block(&section, opens).join("\n");
        Some(
            text.split_once('=')?
                .1
                .replace("{envpython}", "python")
                .replace('{', "{{")
                .replace('}', "}}"),
        )
    };
    let picked = args.value("-e").map_or("", |names| &names.value);
    for environment in picked.split(',').take(16) {
        let own = commands(&format!("[testenv:{environment}]"));
        if let Some(code) = own.or_else(|| commands("[testenv]")) {
            run_line(run, &file, &code);
        }
    }
}
