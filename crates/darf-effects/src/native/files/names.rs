//! Programs whose output is often used as a path, so that it is worth knowing.

use super::{last_component, lines, or_here};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{ANY, Entry, NAME, Noun, Operation, Reading, Text, Unknown, Verb, listed, programs};

/// Options with which `ls` prints bare names, and never `..`.
const BARE: &str = "-1 -A -t -r -S -U -X -v -c -u -d --almost-all --reverse --sort --directory";

pub(super) fn ls(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax::valued("--ignore --hide --sort --time-style --format --width --block-size")
        .parse(args);
    let paths = or_here(&args.operands);
    paths
        .iter()
        .filter(|path| !path.value.is_empty())
        .for_each(|path| run.read(path, Reading::Names));
    run.output = Text::unknown();
    let is_bare = args.options.iter().all(|(option, _)| listed(BARE, option));
    if !is_bare || args.may_hide_option {
        return;
    }
    let shown = |path: &Text| match run.entry(&run.locate(path)) {
        _ if args.has("-d --directory") => vec![as_pattern(path)],
        Some(Entry::Folder) => {
            // The names of another folder need not be those in this one.
            let glob = (run.locate(path).path == run.context.cwd.path).then(|| "*".to_owned());
            vec![Text { glob, ..NAME.to_string().into() }]
        }
        Some(Entry::File | Entry::Special) => vec![as_pattern(path)],
        Some(Entry::Missing) if path.glob.is_some() => vec![as_pattern(path)],
        _ => vec![path.clone(), NAME.to_string().into()],
    };
    let mut shown: Vec<_> = paths.iter().flat_map(shown).collect();
    shown.dedup();
    run.output = lines(shown, '\n');
}

/// A word from a plain glob as the pattern that it came from, which also describes what `head` or
/// `tail` leaves of the list.
fn as_pattern(path: &Text) -> Text {
    let is_plain = |glob: &&String| {
        !glob.contains(['[', '?', '\\', '(']) && !glob.contains("..") && !glob.contains(".*")
    };
    let pattern =
        path.glob.as_ref().filter(is_plain).map(|glob| glob.replace('*', &NAME.to_string()));
    let word = |pattern| Text { glob: path.glob.clone(), ..path.with_value(pattern) };
    pattern.map_or_else(|| path.clone(), word)
}

/// The data describes `tree`, but for one habit: in `-Lo 2 FILE`, each letter takes a later word.
pub(super) fn tree(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let may_write = |word: &Text| {
        let letters = word.value.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        letters.is_some_and(|letters| letters.len() > 1 && letters.contains(['o', 'R']))
    };
    if args.iter().any(may_write) {
        run.unknown(Unknown::Program("darf cannot tell what this `tree` writes".into()));
    }
    programs::describe(run, name, args);
}

pub(super) fn basename(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax::valued("-s --suffix").parse(args);
    let (paths, suffix) = match args.operands.as_slice() {
        [path, suffix] if args.options.is_empty() => (std::slice::from_ref(path), Some(suffix)),
        paths => (paths, args.value("-s --suffix")),
    };
    let name = |path: &Text| {
        let name = last_component(&path.value);
        let stem = suffix
            .and_then(|suffix| name.strip_suffix(&suffix.value))
            .filter(|stem| !stem.is_empty());
        match stem.unwrap_or(name) {
            _ if suffix.is_some_and(|suffix| suffix.known().is_none()) => path.with_value(ANY),
            "" => path.clone(),
            name => path.with_value(name),
        }
    };
    run.output = lines(paths.iter().map(name), '\n');
}

pub(super) fn dirname(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let folder = |path: &Text| {
        let (folder, name) = match path.value.trim_end_matches('/').rsplit_once('/') {
            Some(("", name)) => ("/", name),
            Some(parts) => parts,
            None => (if path.value.starts_with('/') { "/" } else { "." }, path.value.as_str()),
        };
        match name.chars().filter(|c| [ANY, NAME].contains(c)).max() {
            Some(ANY) => path.with_value(ANY),
            Some(_) => super::anything_under(&path.with_value(folder)),
            None => path.with_value(folder),
        }
    };
    run.output = lines(Syntax::default().parse(args).operands.iter().map(folder), '\n');
}

pub(super) fn realpath(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let args = Syntax::valued("--relative-to --relative-base").parse(args);
    args.operands.iter().for_each(|path| run.read(path, Reading::Presence));
    let is_absolute = (name.ends_with("realpath") || args.has("-f -e -m"))
        && args.options.iter().all(|(option, _)| listed("-f -e -m -q -P", option));
    let resolve = |path: &Text| {
        let location = run.locate(path);
        let known = location.exact().filter(|_| is_absolute && run.is_local());
        let real = known.and_then(|path| run.analyser.facts.real_path(path).ok());
        real.map_or_else(Text::unknown, |real| path.with_value(real.to_string_lossy()))
    };
    run.output = lines(args.operands.iter().map(resolve), '\n');
}

pub(super) fn date(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let valued = "-d --date -f --file -r --reference -s --set -v --rfc-3339";
    let args =
        Syntax { attached: "-I", abbreviated: "--utc", ..Syntax::valued(valued) }.parse(args);
    // BSD only converts with `-j`, and its `-f` gives a format, not a file.
    let converts = args.has("-j");
    let (formats, times): (Vec<_>, Vec<_>) =
        args.operands.iter().partition(|word| word.value.starts_with('+'));
    if args.may_hide_option && !converts {
        run.unknown_arguments(name);
    } else if args.has("-s --set") || (!converts && !times.is_empty()) {
        run.operate(Operation::new(Verb::Change, Noun::System).named("clock"));
    }
    if let Some(file) = args.value("-f --file").filter(|_| !converts) {
        return super::stream::read_all(run, std::slice::from_ref(file));
    }
    let is_plain = |format: &&Text| {
        format.value.starts_with("+%")
            && !format.value.contains(['/', ANY])
            && !format.value.contains(" -")
            && !format.value.contains("..")
    };
    run.output =
        if formats.iter().all(is_plain) { format!("{NAME}\n").into() } else { Text::unknown() };
}
