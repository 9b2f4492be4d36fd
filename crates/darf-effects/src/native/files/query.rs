//! `jq` and `yq`, whose filters can also read the environment and further files.

use super::stream;
use crate::native::arguments::{Syntax, listed};
use crate::run::Run;
use crate::{ANY, Entry, Origin, Text, Unknown, Writing};

pub(super) fn jq(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    query(run, name, args, "--indent -L --library-path");
}

pub(super) fn yq(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let is_mode = |word: &Text| listed("e eval ea eval-all", &word.value);
    let args =
        args.split_first().filter(|(first, _)| is_mode(first)).map_or(args, |(_, rest)| rest);
    let valued =
        "-o --output-format -p --input-format -I --indent --front-matter --expression -w --width";
    query(run, name, args, valued);
}

fn query(run: &mut Run<'_, '_>, name: &str, args: &[Text], valued: &str) {
    let own = without_bindings(run, args);
    let mut args = Syntax::valued(valued).parse(&own);
    let is_yq = name == "yq";
    if args.has("-f --from-file") && !args.operands.is_empty() {
        let given = args
            .options
            .iter()
            .find_map(|(option, file)| file.clone().filter(|_| option == "--from-file"));
        let file = given.unwrap_or_else(|| args.operands.remove(0));
        args.options.push(("--filter-file".into(), Some(file)));
    } else if is_yq && args.operands.first().is_some_and(|first| is_file(run, first)) {
        args.operands.insert(0, ".".into());
    }
    let (filter, files) = stream::program(run, &args, "--expression", "--filter-file");
    let files = if args.has("--args --jsonargs") { &[] } else { files };
    follow(run, name, &filter);
    // Only `yq` has options that write.
    if is_yq && (args.may_hide_option || args.has("-s --split-exp --split-exp-file")) {
        run.unknown(Unknown::Program("darf cannot tell what this `yq` writes".into()));
    }
    if args.has("-i --inplace --in-place") {
        let mut added = run.output.clone();
        added.push(&filter);
        files.iter().for_each(|file| run.write(file, Writing::Edit, added.clone()));
    } else {
        stream::read_all(run, files);
    }
}

fn is_file(run: &Run<'_, '_>, word: &Text) -> bool {
    let looks_like_one =
        !word.value.starts_with('.') && word.value.ends_with("ml") && !word.value.contains(' ');
    looks_like_one || run.entry(&run.locate(word)) == Some(Entry::File)
}

/// Takes out the options that bind a name to a value or to a file's contents.
fn without_bindings(run: &mut Run<'_, '_>, args: &[Text]) -> Vec<Text> {
    let mut own = Vec::new();
    let mut rest = args.iter();
    while let Some(word) = rest.next() {
        let from_file = listed("--slurpfile --rawfile --argfile", &word.value);
        if !from_file && !listed("--arg --argjson", &word.value) {
            own.push(word.clone());
        } else if let Some(value) = rest.nth(1) {
            run.output.absorb(&value.origins);
            if from_file {
                stream::read_all(run, std::slice::from_ref(value));
            }
        }
    }
    own
}

/// Finds the functions in a filter that reach beyond its input.
fn follow(run: &mut Run<'_, '_>, name: &str, filter: &Text) {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
    let mut rest = filter.value.as_str();
    run.output.absorb(&filter.origins);
    while let Some(start) = rest.find(is_part) {
        let (before, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|c| !is_part(c)).unwrap_or(from_word.len()));
        rest = after;
        let is_key = after.starts_with(':') || (before.ends_with('"') && after.starts_with('"'));
        let (function, field) = word.split_once('.').unwrap_or((word, ""));
        let called_with =
            after.strip_prefix('(').and_then(|inner| inner.split(|c| !is_part(c)).next());
        match function {
            _ if is_key => {}
            "env" | "$ENV" | "strenv" | "envsubst" => {
                let variable = Some(field).filter(|field| !field.is_empty()).or(called_with);
                let variable = variable.filter(|name| !name.is_empty() && function != "envsubst");
                run.output.absorb(&[
                    variable.map_or(Origin::Environment, |name| Origin::Variable(name.into()))
                ]);
            }
            "import" | "include" if after.trim_start().starts_with('"') => return loads(run, name),
            _ if name == "yq"
                && called_with.is_some()
                && (function.contains("load") || listed("eval system", function)) =>
            {
                return loads(run, name);
            }
            _ => {}
        }
    }
    if name == "yq" && filter.value.contains(ANY) {
        loads(run, name);
    }
}

fn loads(run: &mut Run<'_, '_>, name: &str) {
    run.unknown(Unknown::Program(format!("this `{name}` filter may load other files")));
}
