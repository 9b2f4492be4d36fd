//! Inline code that is known to only look something up, because it calls nothing but listed names.

use super::{Language, Program};
use crate::run::Run;
use crate::{Noun, Operation, Text, Verb, listed};

/// What Django's and Laravel's models are asked with, and what shows the answer.
const QUERIES: &str = "print pprint len list str repr sorted range enumerate in if count filter exclude \
    all first last get values values_list exists order_by distinct annotate aggregate select_related \
    prefetch_related Count Sum Max Min Avg Q F get_user_model items keys dump print_r var_dump \
    json_encode where whereNull whereNotNull whereIn find latest orderBy limit take pluck with \
    select table toArray toJson toSql sum getColumnListing hasTable hasColumn";

/// Parts of names that may stand for credentials, or for code that is not seen.
const GUARDED: &str = "secret passw token _key key= setting env __ db::select lambda @ delete";

/// Whether every bracket in `code` opens a group or a call of one of `names`.
fn calls_only(names: &str, code: &str) -> bool {
    code.match_indices('(').filter_map(|(bracket, _)| code.get(..bracket)).all(|before| {
        let before = before.trim_end();
        let name = before.rsplit(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next();
        match name.unwrap_or_default() {
            "" => !before.ends_with([')', ']', '}', '\'', '"', '\\']),
            name => listed(names, name),
        }
    })
}

/// Whether Python code prints only where a module or the installed packages are.
pub(super) fn prints_location(code: &str) -> bool {
    let Some((imports, printed)) = code.split_once("print(") else { return false };
    let is_import = |line: &str| {
        listed("import from", line.split_whitespace().next().unwrap_or("import"))
            && !line.contains(['(', '='])
    };
    let mut path = printed.trim_end().trim_end_matches([')', ';']);
    while let Some(inner) = ["os.path.dirname(", "pathlib.Path(", "Path("]
        .iter()
        .find_map(|call| path.strip_prefix(call))
    {
        path = inner.trim_end_matches(".parent").trim_end_matches(')');
    }
    let module = path.strip_suffix(".__file__").or(path.strip_suffix(".__path__[0]"));
    let is_module = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    imports.split([';', '\n']).all(is_import)
        && (module.is_some_and(is_module) || path == "site.getsitepackages()[0]")
}

/// Follows the code that a framework's console is given, if it only reads the database.
pub(super) fn console_query(run: &mut Run<'_, '_>, program: &str, args: &[Text]) -> bool {
    let words: Vec<_> = args.iter().map_while(Text::known).collect();
    let (language, code) = match (program, words.as_slice()) {
        ("django-admin", ["shell", "-c" | "--command", code]) => (Language::Python, *code),
        ("artisan", ["tinker", "--execute", code]) => (Language::Php, *code),
        ("artisan", ["tinker", option]) if let Some(code) = option.strip_prefix("--execute=") => {
            (Language::Php, code)
        }
        _ => return false,
    };
    let lower = code.to_ascii_lowercase();
    // A listed name must not be given to another function.
    let is_rebound = |statement: &str| {
        statement.split_once(" = ").or(statement.split_once('=')).is_some_and(|(target, _)| {
            !target.contains('(') && target.split([' ', ',', '.']).any(|name| listed(QUERIES, name))
        })
    };
    if words.len() < args.len()
        || !calls_only(QUERIES, code)
        || crate::entries(GUARDED).chain([" as "]).any(|part| lower.contains(part))
        || code.split([';', '\n']).any(is_rebound)
    {
        return false;
    }
    Program::new(language, &code.into(), None, &[]).evaluate(run);
    run.operate(Operation::new(Verb::Enter, Noun::Database));
    true
}
