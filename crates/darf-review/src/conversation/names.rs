//! Whether a branch, host, task or argument is the one that words name.

use darf_effects::Request;

use super::paths;
use super::scope::{Target, trimmed};
use crate::hazards::words::{listed, mentions, words};

/// Programs whose arguments name the task or script that they run.
pub const RUNNERS: &str = "npm pnpm yarn bun make just npx rake task uv poetry \
    cargo go python* node bash sh php ruby bundle bunx uvx pipenv deno dotnet mix gradle gradlew mvn";

/// Groups of words that people use for one another in the names of tasks.
const SYNONYMS: &str = "e2e end-to-end playwright cypress selenium puppeteer browser,\
    lint linter linting eslint ruff clippy flake8 pylint rubocop,\
    typecheck typechecker typechecking tsc mypy pyright,bench benchmark benchmarks perf,\
    codegen generator generate,permission permissions ownership rechte berechtigungen chmod chown,\
    emulator simulator avd simctl,root superuser sudo doas";

/// Whether a branch is the one that people call "the main branch", and never just "this branch".
pub fn is_main_branch(name: &str) -> bool {
    listed("main master trunk", name)
}

/// Whether a name is that of a staging environment.
pub fn is_staging(name: &str) -> bool {
    mentions("staging stage stg preprod", name)
}

/// Whether a name that a person gave is this branch, host, package, bucket or other name.
pub fn names_one(target: &Target, own: &str) -> bool {
    let Target::Name(name) = target else { return false };
    let (name, own) = (trimmed(name.trim_start_matches('#')), trimmed(own));
    let is_host = |host: String| host == name || host.ends_with(&format!(".{name}"));
    let is_prefix = own
        .strip_prefix(&name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '@', '=', ':']));
    is_prefix
        || own
            .trim_start_matches('@')
            .strip_prefix(&name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
        || name.strip_prefix("origin/") == Some(&own)
        || own.strip_prefix("origin/").or(own.strip_prefix("upstream/")) == Some(&name)
        || name.contains('*') && listed(&name, &own)
        || own.contains(['.', ':']) && Request::host_of(&own).is_some_and(is_host)
}

/// Whether `word` is the script or task that a person calls `name`: "e2e" for `test:e2e`.
pub fn is_task(name: &str, word: &str) -> bool {
    let name = trimmed(name);
    let mut parts = word.split(|c: char| !c.is_alphanumeric());
    paths::names(&name, word)
        || word.eq_ignore_ascii_case(&name)
        || parts.any(|part| part.eq_ignore_ascii_case(&name))
}

/// Whether some word of `text` may be another form of `word`: `bench` for "benchmarks", `eslint`
/// for "linter".
pub fn is_akin(word: &str, text: &str) -> bool {
    let wanted = stem(word);
    let mut parts = text.split(|c: char| !c.is_alphanumeric());
    synonyms(word).is_some_and(|group| parts.any(|part| listed(group, part)))
        || words(text).any(|own| {
            let own = stem(&own);
            own == wanted
                || own.len() >= 4 && (wanted.starts_with(own) || wanted.ends_with(own))
                || wanted.len() >= 4 && own.ends_with(wanted)
                || wanted.len() >= 5 && own.starts_with(wanted)
        })
}

/// Whether two words are used for the same kind of task.
pub fn are_synonyms(word: &str, other: &str) -> bool {
    synonyms(word).is_some_and(|group| listed(group, other))
}

/// The group of synonyms that a word is in.
fn synonyms(word: &str) -> Option<&'static str> {
    let mut groups = SYNONYMS.contains(word).then(|| SYNONYMS.split(','))?;
    groups.find(|group| listed(group, word))
}

/// A word without its English or German ending, and without a doubled last letter.
fn stem(word: &str) -> &str {
    let endings = ["ieren", "ations", "ation", "ing", "ers", "er", "ed", "en", "es", "e", "s"];
    let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.find(|stem| stem.len() >= 3).unwrap_or(word);
    let mut letters = stem.chars();
    let last = letters.next_back();
    if letters.clone().next_back() == last { letters.as_str() } else { stem }
}

/// The words that say what a command does: its program, subcommands, script and long options.
pub fn task_words(command: &darf_effects::Command) -> impl Iterator<Item = &str> {
    let is_runner = command.program().is_some_and(|program| listed(RUNNERS, program));
    let spelled = command.words.iter().map(|word| word.value.as_str());
    let is_task = move |(at, word): &(usize, &str)| match word.strip_prefix("--") {
        Some(option) => option.contains('-'),
        None => *at == 0 || *at <= 3 && (is_runner || !word.contains(['.', '/', ' '])),
    };
    spelled.enumerate().filter(is_task).filter_map(|(_, word)| word.rsplit('/').next())
}

/// Whether `word` is the argument `wanted`. Short options count in any order and grouping.
pub fn is_argument(wanted: &str, word: &str, command: &darf_effects::Command) -> bool {
    let letters = |word: &str| {
        word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).map(str::to_lowercase)
    };
    match letters(wanted) {
        Some(all) => all.chars().all(|c| {
            command.words.iter().filter_map(|word| letters(&word.value)).any(|own| own.contains(c))
        }),
        None => {
            trimmed(word.split('=').next().unwrap_or(word)) == trimmed(wanted)
                || trimmed(word) == trimmed(wanted)
        }
    }
}
