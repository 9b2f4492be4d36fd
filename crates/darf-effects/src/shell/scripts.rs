//! Files that are run: finding their text, and following it in the right language.

use super::{follow, is_stream, shells};
use crate::analyser::Loaded;
use crate::run::Run;
use crate::{Kind, Location, Text, Unknown, Via, code};

/// Reports that the file at `path` is run. Returns its code, if there is any to follow, and how
/// that comes to run. `is_shell` says that a shell will read it, whatever its name.
pub(super) fn open(run: &mut Run<'_, '_>, path: &Location, is_shell: bool) -> Option<(Text, Via)> {
    let loaded = run.load(path);
    if !is_stream(path) {
        run.emit(Kind::Execute { path: path.clone() });
    }
    let is_shell = is_shell || path.name().ends_with(".sh");
    let unknown = match loaded {
        Loaded::Text(code) => {
            if is_stream(path) || code.known().is_none() {
                run.emit(Kind::Evaluate { origins: code.origins.clone() });
            }
            let via =
                if is_stream(path) { Via::Wrapped } else { Via::Script(path.path.clone().into()) };
            return Some((code, via));
        }
        Loaded::Missing if is_shell && run.analyser.ran_opaque.is_some_and(|id| id < run.id) => {
            Unknown::Commands(format!("{path} does not exist, but an earlier command may make it"))
        }
        Loaded::Binary | Loaded::Missing => return None,
        Loaded::Unreadable(cause) if !run.is_local() => Unknown::Program(cause),
        Loaded::Unreadable(cause) => Unknown::Commands(cause),
    };
    run.unknown(unknown);
    None
}

/// The file that a shell reads for this name. It searches `PATH` too, which the call may have set.
pub(super) fn find(run: &mut Run<'_, '_>, file: &Text) -> Text {
    let is_searched = run.variable("PATH").is_some() && !file.value.contains('/');
    let found = is_searched.then(|| super::resolve::shadowing_file(run, &file.value));
    let Some(found) = found.flatten() else { return file.clone() };
    let here = run.locate(file);
    if run.locate(&found) != here && !matches!(run.load(&here), Loaded::Missing) {
        run.unknown(Unknown::Commands(format!("`PATH` holds another `{file}`")));
        return file.clone();
    }
    found
}

/// Follows a file that a shell is told to read.
pub(super) fn run_in_shell(run: &mut Run<'_, '_>, file: &Text, args: &[Text]) {
    let file = &find(run, file);
    let path = run.locate(file);
    if let Some((code, via)) = open(run, &path, true) {
        follow_script(run, &code, via, file, args);
    }
}

/// Follows a file that is run by its path.
pub(super) fn run_directly(run: &mut Run<'_, '_>, file: &Text, args: &[Text]) {
    let path = run.locate(file);
    let Some((code, via)) = open(run, &path, false) else {
        // A binary that bears a known program's name is likely that program, wherever it lies.
        if matches!(run.load(&path), Loaded::Binary) {
            run.describe_if_known(path.name(), args);
        }
        return;
    };
    let interpreter = interpreter(&code.value);
    let is_shell = interpreter.is_some_and(shells::is_shell);
    if !is_shell && code::run_file(run, &path, &code, args) {
        return;
    }
    match interpreter {
        Some(_) if !is_shell || !only_names_shell(&code.value) => {
            let line = code.value.lines().next().unwrap_or_default().trim_start_matches("#!");
            let words = line.split_whitespace().map(Text::from).chain([file.clone()]);
            run.output = run.spawn(words.chain(args.iter().cloned()).collect(), run.child(via));
        }
        _ => {
            shells::doubt_dialect(run, interpreter.unwrap_or("sh"), &code);
            follow_script(run, &code, via, file, args);
        }
    }
}

/// The program that a `#!` line names, through `env` too.
pub(super) fn interpreter(code: &str) -> Option<&str> {
    let words = code.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let mut names = words.map(|word| word.rsplit('/').next().unwrap_or(word));
    names.find(|name| *name != "env" && !name.starts_with('-') && !name.contains('='))
}

/// Whether a `#!` line does no more than start a system's shell with everyday options.
fn only_names_shell(code: &str) -> bool {
    let mut words =
        code.lines().next().unwrap_or_default().trim_start_matches("#!").split_whitespace();
    let is_plain = |word: &str| match word.strip_prefix('-') {
        Some(letters) => letters.chars().all(|letter| "efluvxoES".contains(letter)),
        None => word == "pipefail" || shells::is_shell(word),
    };
    words
        .next()
        .is_some_and(|path| ["/bin/", "/usr/", "/opt/"].iter().any(|it| path.starts_with(it)))
        && words.all(is_plain)
}

fn follow_script(run: &mut Run<'_, '_>, code: &Text, via: Via, file: &Text, args: &[Text]) {
    let analysis = &run.analyser.analysis;
    let is_inside = |(_, command): &(_, &crate::Command)| command.via == via && via != Via::Wrapped;
    let starters = analysis.lineage(run.id).filter(is_inside).filter_map(|(_, it)| it.parent);
    let starters: Vec<_> = starters.filter_map(|id| analysis.command(id)).collect();
    let this = analysis.command(run.id).map(|this| (&this.words, &this.cwd, &this.variables));
    if starters.iter().any(|other| Some((&other.words, &other.cwd, &other.variables)) == this) {
        return;
    }
    if starters.len() > 2 {
        return run.unknown(Unknown::Commands(format!("the script {file} runs itself")));
    }
    let (parameters, context) = ([std::slice::from_ref(file), args].concat(), run.child(via));
    let could_go_on = !run.analyser.is_exhausted();
    let writes = run.analyser.written.count;
    run.output = follow(run.analyser, code, &parameters, context);
    if run.analyser.written.has_changed(&run.locate(file).path, writes) {
        run.unknown(Unknown::Commands(format!("the script {file} changes itself as it runs")));
    }
    let is_nested =
        run.analyser.analysis.lineage(run.id).any(|(_, it)| matches!(it.via, Via::Script(_)));
    if could_go_on && !is_nested {
        run.analyser.recover();
    }
}
