//! Code that a framework's console runs with the application and its database loaded.

use super::{Language, Program, execute};
use crate::run::Run;
use crate::{Noun, Operation, Text, Verb, entries, programs};

/// Parts of names by which models lose rows, or the application gives out its credentials or acts
/// on other people. What such calls reach cannot be seen, so the code is then not understood.
const GRAVE: &str = "delet destroy truncat drop flush purge wipe secret credential passw token _key \
    settings. config( deliver mail charge refund";

const PLACE_VARIABLES: &str = "RAILS_ENV APP_ENV DJANGO_SETTINGS_MODULE DATABASE_URL DB_HOST";

/// A framework's command line. Its other commands are in the program data.
pub(super) fn describe(run: &mut Run<'_, '_>, program: &str, args: &[Text]) {
    let words: Vec<_> = args.iter().map(|word| word.value.as_str()).collect();
    let last = args.last().cloned().unwrap_or_default();
    let (language, code) = match (program, words.as_slice()) {
        ("rails", ["runner" | "r", file]) if file.ends_with(".rb") => {
            enter_database(run);
            return execute(run, Language::Ruby, &last, &[]);
        }
        ("rails", ["runner" | "r", "-"]) => (Language::Ruby, run.context.stdin.clone()),
        ("rails", ["runner" | "r", _]) => (Language::Ruby, last),
        ("django-admin", ["shell"]) => (Language::Python, run.context.stdin.clone()),
        ("django-admin", ["shell", "-c" | "--command", _]) => (Language::Python, last),
        ("artisan", ["tinker", "--execute", _]) => (Language::Php, last),
        ("artisan", ["tinker", option]) if let Some(code) = option.strip_prefix("--execute=") => {
            (Language::Php, last.with_value(code))
        }
        _ => {
            programs::describe(run, program, args);
            return;
        }
    };
    let lower = code.value.to_ascii_lowercase();
    if code.known().is_none_or(str::is_empty) || entries(GRAVE).any(|part| lower.contains(part)) {
        programs::describe(run, program, args);
    } else {
        enter_database(run);
    }
    Program::new(language, &code, None, &[]).evaluate(run);
}

fn enter_database(run: &mut Run<'_, '_>) {
    let inherited = |name| run.analyser.facts.variable(name).filter(|_| run.is_local());
    let value = |name| run.variable(name).cloned().or_else(|| inherited(name).map(Text::from));
    let places = entries(PLACE_VARIABLES).filter_map(value).collect();
    run.operate(Operation { places, ..Operation::new(Verb::Enter, Noun::Database) });
}
