//! Tasks that are decorated Python functions: the sessions of nox and the tasks of Invoke.

use super::outline::follow_all;
use super::{Definitions, is_repeated};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Text, code, limits, programs};

struct Task<'t> {
    function: &'t str,
    /// The text of its decorators, which may rename it and name the tasks that it needs.
    decorators: String,
}

impl Task<'_> {
    /// nox adds a Python version and parameters to a name: `tests-3.12(django)`.
    fn is_called(&self, name: &str) -> bool {
        let name = name.split('(').next().unwrap_or(name);
        let plain = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        [name, plain.trim_end_matches('-')].iter().any(|name| {
            name.replace('-', "_") == self.function || mentions(&self.decorators, "name=", name)
        })
    }
}

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
    let valued = "-f --noxfile -p --python -k --keywords -t --tags -db -fb -c --collection";
    let args = Syntax::valued(valued).parse(words);
    if args.has("-l --list --list-sessions -h --help --version") || is_repeated(run) {
        return;
    }
    let is_nox = name == "nox";
    let named = args.value("-f --noxfile").filter(|_| is_nox);
    let file =
        Definitions::named_or_nearest(run, named, if is_nox { "noxfile.py" } else { "tasks.py" });
    let Some(file) = file else { return };
    let tasks = tasks(&file.text);
    let own = args.operands.get(..args.separator.unwrap_or(args.operands.len()));
    let mut named = own.unwrap_or_default().to_vec();
    named.extend(args.values("--session --sessions").cloned());
    let is_open =
        named.iter().any(|name| name.known().is_none()) || args.has("-k --keywords -t --tags");
    if is_open || named.is_empty() {
        let picked = tasks.iter().filter(|task| is_open || is_default(task, &file.text, is_nox));
        named.extend(picked.map(|task| task.function.into()));
    }
    let mut code = file.text.clone();
    follow_all(run, &named, |_, name| {
        let Some(task) = tasks.iter().find(|task| task.is_called(name)) else { return Vec::new() };
        code.push_str(&format!("\n{}(None)\n", task.function));
        let is_needed =
            |other: &&Task<'_>| identifiers(&task.decorators).any(|it| it == other.function);
        let needed = tasks.iter().filter(is_needed).map(|other| other.function);
        needed.chain(notified(&file.text, task.function)).map(str::to_owned).collect()
    });
    code::run_python(run, &file.path, &code.into());
}

fn tasks(text: &str) -> Vec<Task<'_>> {
    let (mut tasks, mut decorators) = (Vec::new(), String::new());
    for line in text.lines() {
        if let Some((function, _)) = line.strip_prefix("def ").and_then(|rest| rest.split_once('('))
        {
            let decorators = std::mem::take(&mut decorators);
            tasks.extend((!decorators.is_empty()).then_some(Task { function, decorators }));
        } else if line.starts_with('@') || !decorators.is_empty() {
            decorators.push_str(line);
        }
    }
    tasks.truncate(limits::NESTING);
    tasks
}

/// Whether the task runs when none is named.
fn is_default(task: &Task<'_>, text: &str, is_nox: bool) -> bool {
    if !is_nox {
        return task.decorators.contains("default=True");
    }
    let chosen = text.split_once("options.sessions = [").and_then(|(_, rest)| rest.split_once(']'));
    match chosen {
        Some((names, _)) => {
            names.split(['"', '\'']).any(|name| !name.is_empty() && task.is_called(name))
        }
        None => !task.decorators.contains("default=False"),
    }
}

/// The sessions that the body of `function` queues with `session.notify("name")`.
fn notified<'t>(text: &'t str, function: &str) -> impl Iterator<Item = &'t str> {
    let rest = text.split_once(&format!("\ndef {function}(")).unwrap_or_default().1;
    let body = rest.split("\ndef ").next().unwrap_or(rest);
    body.split(".notify(").skip(1).filter_map(|call| call.split(['"', '\'']).nth(1))
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Whether `code` has `value` as a string right after `key`.
fn mentions(code: &str, key: &str, value: &str) -> bool {
    ['"', '\''].iter().any(|quote| code.contains(&format!("{key}{quote}{value}{quote}")))
}
