//! `sed`, in its GNU and BSD forms.

use super::sed_script::{self, Step};
use super::{last_component, stream};
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, Content, Kind, Reading, Text, Unknown, Via, Writing};

const SYNTAX: Syntax<'static> = Syntax {
    valued: "-e --expression -f --file -l --line-length",
    attached: "-i -I",
    abbreviated: "--in-place --help --version",
    ordered: false,
    whole_words: false,
};
const IN_PLACE: &str = "-i -I --in-place";

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let mut args = SYNTAX.parse(args);
    let suffix = backup_suffix(&mut args);
    let (script, files) = stream::program(run, &args, "-e --expression", "-f --file");
    if args.may_hide_option {
        run.unknown_arguments(name);
    }
    let (steps, is_understood) = sed_script::scan(&script.value);
    // `-l` takes a value in GNU and none in BSD, so either word after it may be the script.
    if !is_understood || args.has("-l") {
        run.unknown(Unknown::Program("darf cannot read this `sed` script".into()));
    } else if script.value.contains(ANY) {
        // The value could end the substitution and start a command, so its origin matters.
        run.emit(Kind::Evaluate { origins: script.origins.clone() });
    }
    if !args.has(IN_PLACE) {
        stream::read_all(run, files);
    }
    if args.has(IN_PLACE) && suffix.is_none() && empties(&script.value, &args) {
        return files.iter().for_each(|file| run.write(file, Writing::Replace, Text::default()));
    }
    let mut added = script.with_value(ANY);
    let mut removed = Vec::new();
    for step in steps {
        match step {
            Step::Change(old, new) => {
                removed.push(old);
                added.value.extend([&new, "\n"]);
            }
            Step::Read(file) => run.read(&file.into(), Reading::Contents),
            Step::Write(file) => run.write(&file.into(), Writing::Replace, run.output.clone()),
            Step::Shell(code) if code.is_empty() => {
                run.unknown(Unknown::Commands("`sed` runs its input as commands".into()));
            }
            Step::Shell(code) => {
                let printed = run.shell(&code.into(), &[], run.child(Via::Wrapped));
                run.output.absorb(&printed.origins);
            }
        }
    }
    if args.has(IN_PLACE) {
        added.absorb(&run.output.origins);
        edit(run, files, &Content { added, removed: Some(removed.join("\n")) }, suffix.as_ref());
    } else if script.value == "s/:.*//" && args.options.is_empty() && files.is_empty() {
        stream::print_first_field(run);
    }
}

/// Whether the script leaves at most one line, whatever the file holds.
fn empties(script: &str, args: &Arguments) -> bool {
    let script = script.trim().replace(' ', "");
    let is_silent =
        args.has("-n --quiet --silent") && !script.contains(['p', 'P', 'e', 'w', 'W', 'r', 'R']);
    let keeps_one = args.has("-n --quiet --silent")
        && script.strip_suffix('p').is_some_and(|line| line.parse::<u32>().is_ok());
    is_silent
        || keeps_one
        || crate::listed("d D q Q 1,$d 2,$d 1!d /.*/d /./d /^/d s/.*// s/.*//g s/^.*$//", &script)
}

/// BSD takes the suffix from the next word, as in `sed -i '' SCRIPT` and `sed -i .bak SCRIPT`. No
/// script starts with a dot.
fn backup_suffix(args: &mut Arguments) -> Option<Text> {
    let attached = args.value(IN_PLACE).cloned();
    let first = args.operands.first().map(|word| word.value.as_str());
    let may_be_file = args.has("-e --expression -f --file");
    let is_suffix = first.is_some_and(|word| {
        matches!(word, "" | ".bak" | ".orig") || (!may_be_file && word.starts_with('.'))
    });
    let detached = attached.is_none() && args.has("-i -I") && is_suffix;
    attached
        .or_else(|| detached.then(|| args.operands.remove(0)))
        .filter(|word| !word.value.is_empty())
}

fn edit(run: &mut Run<'_, '_>, files: &[Text], content: &Content, suffix: Option<&Text>) {
    for file in files {
        if let Some(suffix) = suffix {
            let backup = match suffix.value.contains('*') {
                true => suffix.value.replace('*', last_component(&file.value)),
                false => format!("{}{}", file.value, suffix.value),
            };
            let original = run.contents_of(file);
            run.write(&backup.into(), Writing::Replace, original);
        }
        run.write(file, Writing::Edit, content.clone());
    }
}
