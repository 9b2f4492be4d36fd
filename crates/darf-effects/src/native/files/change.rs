//! Removing files, changing their modes, and making temporary ones.

use super::{inside, lines};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Entry, NAME, Text, Writing, listed};

pub(super) fn remove(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let args = Syntax { abbreviated: "--recursive --parents", ..Syntax::default() }.parse(args);
    let recursive = name != "rmdir"
        && (args.has("-r -R --recursive") || args.may_hide_option && args.operands.len() > 1);
    for word in args.operands.iter().filter(|word| !word.value.is_empty()) {
        let target = behind_link(run, word);
        run.delete(target.as_ref().unwrap_or(word), recursive);
    }
}

/// With a closing slash, a link stands for the folder that it leads to.
fn behind_link(run: &Run<'_, '_>, word: &Text) -> Option<Text> {
    let location = (word.value.ends_with('/') && run.is_local()).then(|| run.locate(word))?;
    let (path, facts) = (location.exact()?, run.analyser.facts);
    let real = (facts.entry(path) == Ok(Entry::Link)).then(|| facts.real_path(path))?;
    Some(real.map_or_else(|_| Text::unknown(), |real| word.with_value(real.to_string_lossy())))
}

pub(super) fn attributes(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    // A mode may look like an option, as in `chmod -x`.
    let letters = if name == "chattr" { "aAcCdDeFijmPsStTux" } else { "rwxXstugoa,+-=01234567" };
    let is_mode = |word: &Text| {
        listed("chmod chattr", name)
            && word.value != "--"
            && word
                .value
                .strip_prefix('-')
                .is_some_and(|mode| mode.chars().all(|c| letters.contains(c)))
    };
    let (modes, others): (Vec<_>, Vec<_>) = args.iter().cloned().partition(is_mode);
    let args = Syntax { abbreviated: "--recursive", ..Syntax::valued("--reference --from") }
        .parse(&others);
    let (mode, files) = match args.operands.split_first() {
        _ if args.has("--reference") => (Text::unknown(), args.operands.as_slice()),
        Some((mode, files)) if modes.is_empty() => (mode.clone(), files),
        _ => (Text::join(&modes), args.operands.as_slice()),
    };
    if mode.splits && mode.may_hide_option() {
        run.unknown_arguments(name);
    }
    let how =
        if args.has("-R --recursive") { Writing::TreeAttributes } else { Writing::Attributes };
    files.iter().for_each(|file| run.write(file, how, mode.clone()));
}

pub(super) fn mktemp(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax::valued("-p --suffix").parse(args);
    let inherited =
        || run.analyser.facts.variable("TMPDIR").filter(|_| run.is_local()).map(Text::from);
    let chosen = args.value("-p --tmpdir").or(run.variable("TMPDIR")).cloned();
    let folder = chosen
        .or_else(inherited)
        .filter(|folder| !folder.value.is_empty())
        .unwrap_or_else(|| "/tmp".into());
    let template = args.operands.first().map_or("tmp.XXX", |template| &template.value);
    let mut name = match template.split_once("XXX") {
        Some((before, after)) => format!("{before}{NAME}{}", after.trim_start_matches('X')),
        None => format!("{template}.{NAME}"),
    };
    name.extend(args.value("--suffix").map(|suffix| suffix.value.as_str()));
    let in_folder = args.operands.is_empty() || args.has("-t -p --tmpdir");
    let path = if in_folder { inside(&folder, &name) } else { name.into() };
    if !args.has("-u --dry-run") {
        run.write(&path, Writing::Create, Text::default());
    }
    run.output = lines([path], '\n');
}
