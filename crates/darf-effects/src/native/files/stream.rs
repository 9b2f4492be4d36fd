//! Programs that pass data on unchanged, and the reading that text tools share.

use super::{anything_under, lines};

use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, Entry, NAME, Origin, Reading, Text, Unknown, Writing, programs};

fn is_input(file: &Text) -> bool {
    matches!(file.value.as_str(), "-" | "/dev/stdin")
}

/// Reads the files that a filter is given.
pub(super) fn read_all(run: &mut Run<'_, '_>, files: &[Text]) {
    for file in files.iter().filter(|file| !is_input(file) && !file.value.is_empty()) {
        run.read(file, Reading::Contents);
    }
}

/// The program of a tool such as `sed`, from the `inline` and `from_file` options or else from the
/// first operand, and the operands that remain.
pub(super) fn program<'a>(
    run: &mut Run<'_, '_>,
    args: &'a Arguments,
    inline: &str,
    from_file: &str,
) -> (Text, &'a [Text]) {
    let mut parts: Vec<_> = args.values(inline).cloned().collect();
    parts.extend(args.values(from_file).map(|file| run.contents(file)));
    match args.operands.split_first() {
        Some((program, operands)) if parts.is_empty() => (program.clone(), operands),
        _ => (lines(parts, '\n'), &args.operands),
    }
}

pub(super) fn cat(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax::default().parse(args);
    let mut printed =
        if args.operands.is_empty() { run.context.stdin.clone() } else { Text::default() };
    for file in &args.operands {
        match file.value.as_str() {
            "" | "/dev/null" => {}
            _ if is_input(file) => printed.push(&std::mem::take(&mut run.context.stdin)),
            _ => printed.push(&run.consume(file, Reading::Contents)),
        }
    }
    let is_verbatim = args.options.iter().all(|(option, _)| option == "-u");
    run.output = if is_verbatim { printed } else { printed.with_value(ANY) };
}

/// The data describes `cut`. This adds that the line numbers cut from `grep -n` are numbers.
pub(super) fn cut(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    programs::describe(run, name, args);
    let args = Syntax::valued("-d -f").parse(args);
    let is = |option, wanted| args.value(option).is_some_and(|value| value.value == wanted);
    let takes_first =
        args.options.len() == 2 && args.operands.is_empty() && is("-d", ":") && is("-f", "1");
    if takes_first {
        print_first_field(run);
    }
}

/// Prints what stands before the first colon of each line of the input.
pub(super) fn print_first_field(run: &mut Run<'_, '_>) {
    if run.context.stdin.value == format!("{NAME}:{ANY}\n") {
        run.output = format!("{NAME}\n").into();
    }
}

/// The data describes `gofmt`. This adds that `-l` alone prints names from under its operands.
pub(super) fn gofmt(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    programs::describe(run, name, args);
    let Some((option, paths)) = args.split_first() else { return };
    let is_folder = |path: &Text| run.entry(&run.locate(path)) == Some(Entry::Folder);
    let is_plain = |path: &Text| !path.value.starts_with('-') && is_folder(path);
    if option.value == "-l" && !paths.is_empty() && paths.iter().all(is_plain) {
        run.output = lines(paths.iter().map(anything_under), '\n');
    }
}

/// The data describes `wc`, but for `--files0-from`, which reads the files that another one names.
/// An unresolved word needs no such doubt, as it already counts as a read of any file.
pub(super) fn wc(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    programs::describe(run, name, args);
    if args.iter().any(|word| word.value.starts_with("--f")) {
        run.unknown(Unknown::Program(format!("darf cannot tell which files `{name}` reads")));
    }
}

pub(super) fn tee(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax { abbreviated: "--append", ..Syntax::default() }.parse(args);
    let how = if args.has("-a --append") { Writing::Append } else { Writing::Replace };
    run.output = run.context.stdin.clone();
    for file in &args.operands {
        run.write(file, how, run.output.clone());
    }
}

pub(super) fn dd(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    if args.iter().any(|word| word.may_hide_option()) {
        run.unknown_arguments(name);
    }
    let values = |key| {
        args.iter().filter_map(move |word| Some(word.with_value(word.value.strip_prefix(key)?)))
    };
    read_all(run, &values("if=").collect::<Vec<_>>());
    let keeps = values("conv=").any(|conversions| conversions.value.contains("notrunc"));
    let data = run.output.clone();
    for file in values("of=") {
        run.write(&file, if keeps { Writing::Edit } else { Writing::Replace }, data.clone());
        if !crate::shell::is_stream(&run.locate(&file)) {
            run.output = Text::default();
        }
    }
}

pub(super) fn printenv(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let args = Syntax::default().parse(args);
    let value = |name: &Text| match name.known() {
        Some(name) => run
            .variable(name)
            .cloned()
            .unwrap_or_else(|| Text::from_origin(Origin::Variable(name.into()))),
        None => Text::from_origin(Origin::Environment),
    };
    run.output = match args.operands.as_slice() {
        [] => Text::from_origin(Origin::Environment),
        names => lines(names.iter().map(value), '\n'),
    };
}
