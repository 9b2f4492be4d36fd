//! `fd`, which searches like `find` with a plainer command line.

use super::find::{self, Filter, Reach, Walk};
use super::{lines, or_here};
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, NAME, Text};

const VALUED: &str = "-d --max-depth --maxdepth --min-depth --exact-depth -t --type -e --extension -E \
    --exclude -c --color -j --threads -S --size -o --owner --changed-within --changed-before --newer \
    --older --and --ignore-file --max-results --base-directory -C --search-path --path-separator \
    --format --batch-size";

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let (own, commands) = split_commands(args);
    let args = Syntax::valued(VALUED).parse(&own);
    if args.may_hide_option || args.has("-x -X") {
        run.unknown_arguments(name);
    }
    if let Some(folder) = args.value("--base-directory -C") {
        run.change_folder(folder);
    }
    let starts: Vec<_> =
        args.operands_from(1).iter().chain(args.values("--search-path")).cloned().collect();
    let deepest = args.value("-d --max-depth").and_then(|depth| depth.value.parse().ok());
    let walk = Walk { starts: or_here(&starts), deepest, skips_starts: true };
    walk.list(run, args.has("-L --follow"));
    let paths = walk.paths(run, &filter(&args));
    run.output = match args.has("-l --list-details --format --path-separator") {
        false if commands.is_empty() => {
            lines(paths.iter().cloned(), if args.has("-0 --print0") { '\0' } else { '\n' })
        }
        _ => ANY.to_string().into(),
    };
    for (words, path) in
        commands.iter().flat_map(|words| paths.iter().map(move |path| (words, path)))
    {
        if run.analyser.is_exhausted() {
            break;
        }
        let printed = find::start(run, &with_placeholder(words, path), path, false);
        run.output.absorb(&printed.origins);
    }
}

/// Takes out each `-x COMMAND ;`.
fn split_commands(args: &[Text]) -> (Vec<Text>, Vec<Vec<Text>>) {
    let (mut own, mut commands) = (Vec::new(), Vec::new());
    let mut rest = args.iter();
    while let Some(word) = rest.next() {
        let (option, attached) = word.value.split_once('=').unwrap_or((&word.value, ""));
        if matches!(option, "-x" | "-X" | "--exec" | "--exec-batch") {
            let first = (!attached.is_empty()).then(|| word.with_value(attached));
            let others = rest.by_ref().take_while(|word| word.value != ";").cloned();
            commands.push(first.into_iter().chain(others).collect());
        } else {
            own.push(word.clone());
        }
    }
    (own, commands)
}

fn filter(args: &Arguments) -> Filter {
    let extension = |end: &Text| end.with_value(format!("*.{}", end.value.trim_start_matches('.')));
    let globs: Option<Vec<_>> = match args.operands.first() {
        Some(glob) if args.has("-g --glob") => find::name_glob(glob, false).map(|glob| vec![glob]),
        _ => args
            .values("-e --extension")
            .map(|end| find::name_glob(&extension(end), true))
            .collect(),
    };
    Filter { names: globs.unwrap_or_default(), reach: Reach::Some }
}

/// The command with `{}` as its only placeholder.
fn with_placeholder(words: &[Text], path: &Text) -> Vec<Text> {
    let (name, near) = (NAME.to_string(), format!("{}{NAME}", path.known_prefix()));
    let mut filled = words.to_vec();
    for word in &mut filled {
        for (mark, value) in [("{/}", &name), ("{/.}", &name), ("{.}", &near), ("{//}", &near)] {
            word.value = word.value.replace(mark, value);
        }
    }
    if filled == words && !words.iter().any(|word| word.value.contains("{}")) {
        filled.push("{}".into());
    }
    filled
}
