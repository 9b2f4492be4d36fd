//! MCP tools that work on this machine: file systems, shells and git.

use super::Tool;
use crate::run::Run;
use crate::tools::files;
use crate::{Content, Kind, Reading, Site, Text, Verb, Via, Writing, listed};

const PATHS: &str = "path paths filepath filename file directory relativepath";

/// Arguments that show that a path or a command belongs to some service.
const ELSEWHERE: &str = "owner repo repository projectid bucket pod container namespace app";

/// Reports the tool's effects if it is of a local kind.
pub(super) fn describe(run: &mut Run<'_, '_>, tool: &Tool<'_>) -> bool {
    tool.value(ELSEWHERE).is_none() && (shell(run, tool) || git(run, tool) || file(run, tool))
}

fn shell(run: &mut Run<'_, '_>, tool: &Tool<'_>) -> bool {
    let runs = tool.name.has("run exec execute start shell bash terminal command cli call");
    if !runs || tool.value("command cmd clicommand").is_none() || tool.server.has("ssh remote") {
        return false;
    }
    if let Some(folder) = tool.value("cwd workdir directory workingdirectory") {
        run.change_folder(&files::path(run, &folder.value));
    }
    let site = tool.value("host hostname").map_or(Site::Local, Site::Host);
    run_command(run, tool, site);
    true
}

/// Follows the shell code in the tool's `command`, if it has one.
pub(super) fn run_command(run: &mut Run<'_, '_>, tool: &Tool<'_>, site: Site) {
    let words = [tool.values("command cmd clicommand"), tool.values("args")].concat();
    if !words.is_empty() {
        let context = crate::analyser::Context { site, ..run.child(Via::Wrapped) };
        let mut output = run.shell(&Text::join(&words), &[], context.clone());
        // The server may hand the words over as they are, as in `sh`, `-c` and a line of code.
        if let [program, args @ ..] = words.as_slice()
            && args.len() > 1
            && !program.value.contains(' ')
            && args.iter().any(|word| word.value.contains(char::is_whitespace))
        {
            output.push(&run.spawn(words, context));
        }
        run.emit(Kind::Print(output.origins));
    }
}

/// A tool such as `git_push` is followed as the command that it stands for.
fn git(run: &mut Run<'_, '_>, tool: &Tool<'_>) -> bool {
    let mut words = tool.name.words().iter().map(String::as_str);
    let (Some("git"), Some(subcommand)) = (words.next(), words.next()) else { return false };
    let mut command: Vec<Text> = vec!["git".into()];
    if let Some(folder) = tool.value("repopath path directory") {
        command.extend(["-C".into(), files::path(run, &folder.value)]);
    }
    command
        .push(if subcommand == "create" { words.next().unwrap_or("") } else { subcommand }.into());
    for flag in ["force", "hard", "amend", "delete"] {
        if tool.says(flag, "true") || tool.says("mode action", flag) || tool.name.has(flag) {
            command.push(format!("--{flag}").into());
        }
    }
    command.extend(tool.value("message").into_iter().flat_map(|text| ["-m".into(), text]));
    command.extend(
        tool.value("remote url").or_else(|| (subcommand == "push").then(|| "origin".into())),
    );
    command.extend(tool.values("branch branchname target revision files"));
    run.spawn(command, run.child(Via::Wrapped));
    true
}

fn file(run: &mut Run<'_, '_>, tool: &Tool<'_>) -> bool {
    let on_files = tool.server.has("filesystem fs file commander serena")
        || (tool.name.has("file directory folder") && tool.server.noun().is_none());
    let Some(verb) = tool.name.verb() else { return false };
    if on_files && let (Some(from), Some(to)) = (tool.value("source"), tool.value("destination")) {
        let program = if tool.name.has("copy") { "cp" } else { "mv" };
        let (from, to) = (files::path(run, &from.value), files::path(run, &to.value));
        run.spawn(vec![program.into(), "--".into(), from, to], run.child(Via::Wrapped));
        return true;
    }
    let paths = tool.values(PATHS);
    if !on_files || !matches!(verb, Verb::Inspect | Verb::Create | Verb::Change | Verb::Delete) {
        return false;
    }
    for path in &paths {
        touch(run, tool, verb, &path.value);
    }
    !paths.is_empty()
}

fn touch(run: &mut Run<'_, '_>, tool: &Tool<'_>, verb: Verb, written: &str) {
    let path = files::path(run, written);
    let added = Text::join(&tool.values("content contents text newstring newtext edits body"));
    let content = Content { added, removed: tool.value("oldstring oldtext").map(|old| old.value) };
    let is = |list| tool.name.words().iter().any(|word| listed(list, word));
    match verb {
        Verb::Inspect if is("list tree info find") => files::list(run, written),
        Verb::Inspect if is("search") => files::show(run, written, Reading::whole_tree()),
        Verb::Inspect => files::read(run, written),
        Verb::Delete => run.delete(&path, true),
        _ if is("directory folder") => run.write(&path, Writing::Create, content),
        _ if is("append") => run.write(&path, Writing::Append, content),
        _ if is("write create save") => run.write(&path, Writing::Replace, content),
        _ => run.write(&path, Writing::Edit, content),
    }
}
