//! Compiles `languages/` into one table of phrases, which holds no pointers and so costs nothing
//! when the process starts. `docs/boundaries.md` describes the files.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;

#[path = "../src/conversation/grammar/spelling.rs"]
mod spelling;
mod table;

/// Lists of phrases, by the kebab-case name of what they mean.
type Lists = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Language {
    verb_last: bool,
    lifting_reply: String,
    cues: String,
    simple_forms: Lists,
    particle_forms: Lists,
    verbs: Lists,
    loose_verbs: Lists,
    action_nouns: Lists,
    participles: Lists,
    bans: Lists,
    hints: Lists,
    things: Lists,
    roles: Lists,
    marks: Lists,
}

type Phrases = BTreeMap<String, table::Meaning>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=languages");
    let mut files: Vec<_> = std::fs::read_dir("languages")?.flatten().map(|e| e.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    // English comes first, since the first language wins a tie.
    files.sort_by_key(|file| (!file.ends_with("english.toml"), file.clone()));

    let mut phrases = Phrases::new();
    let mut languages = String::new();
    for (index, file) in files.iter().enumerate() {
        let language = load(file)?;
        add_roles(&language, index, &mut phrases);
        add_marks(&language, &mut phrases);
        let Language { verb_last, lifting_reply, .. } = language;
        let name = file.file_stem().unwrap_or_default();
        write!(
            languages,
            "Traits {{ name: {name:?}, verb_last: {verb_last}, reply: {lifting_reply:?} }},"
        )?;
    }
    let negations = add_others(&std::fs::read_to_string("languages/others.txt")?, &mut phrases);

    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let source = format!(
        "static LANGUAGES: [Traits; {}] = [{languages}];\n\
         /// The negations of the languages that have no file.\n\
         pub const FOREIGN_NEGATIONS: &str = {negations:?};",
        files.len(),
    );
    std::fs::write(folder.join("languages.rs"), source)?;
    Ok(std::fs::write(folder.join("table.rs"), table::source(&phrases)?)?)
}

fn load(file: &Path) -> Result<Language, Box<dyn Error>> {
    let text = std::fs::read_to_string(file)?;
    Ok(toml::from_str(&text).map_err(|error| format!("{}: {error}", file.display()))?)
}

fn add_roles(language: &Language, index: usize, phrases: &mut Phrases) {
    let mut insert = |phrase, inflected, role| {
        phrases.entry(phrase).or_default().senses.insert((index, inflected, role));
    };
    let verb = |act: &str, form: &str, loose: bool| {
        format!("Role::Action(Verb {{ act: Act::{act}, form: Form::{form}, loose: {loose} }})")
    };
    for (lists, loose) in [(&language.verbs, false), (&language.loose_verbs, true)] {
        for (act, entry) in entries(lists) {
            for (form, phrase) in inflect(language, &entry) {
                insert(phrase, true, verb(&act, &form, loose));
            }
        }
    }
    let mut add = |lists, role: &dyn Fn(&str) -> String| {
        entries(lists).for_each(|(name, phrase)| insert(phrase, false, role(&name)));
    };
    add(&language.action_nouns, &|act| verb(act, "Noun", false));
    add(&language.participles, &|act| verb(act, "Done", false));
    add(&language.bans, &|act| format!("Role::Ban(Act::{act})"));
    add(&language.things, &|thing| format!("Role::Kind(Thing::{thing})"));
    add(&language.roles, &|role| format!("Role::{role}"));
}

fn add_marks(language: &Language, phrases: &mut Phrases) {
    let hints = entries(&language.hints).map(|(act, it)| (format!("Against(Act::{act})"), it));
    let cues = language.cues.split_whitespace().map(|cue| ("Cue".into(), spelling::fold(cue)));
    for (name, phrase) in entries(&language.marks).chain(hints).chain(cues) {
        mark(phrases, &phrase, &name);
    }
}

/// Marks the words of the languages that have no file, and returns their negations.
fn add_others(others: &str, phrases: &mut Phrases) -> String {
    let mut negations = String::new();
    for line in others.lines().filter(|line| !line.starts_with('#')) {
        let negating = line.strip_prefix("not:");
        let name = if negating.is_some() { "ForeignNegation" } else { "Foreign" };
        negating.unwrap_or(line).split_whitespace().for_each(|word| mark(phrases, word, name));
        negations.extend(negating);
    }
    negations
}

fn mark(phrases: &mut Phrases, phrase: &str, name: &str) {
    phrases.entry(phrase.to_owned()).or_default().marks.insert(format!("Mark::{name}"));
}

/// Each phrase of each list, with the list's name as a Rust variant.
fn entries(lists: &Lists) -> impl Iterator<Item = (String, String)> {
    lists.iter().flat_map(|(name, list)| {
        let phrases = list.split([',', '\n']).flat_map(alternatives);
        let tidied = phrases.map(|phrase| phrase.split_whitespace().collect::<Vec<_>>().join(" "));
        tidied.filter(|phrase| !phrase.is_empty()).map(|p| (variant(name), spelling::fold(&p)))
    })
}

fn variant(name: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split('-').map(capitalise).collect()
}

/// Spells out `(a|b)` groups.
fn alternatives(phrase: &str) -> Vec<String> {
    let group = phrase.split_once('(').and_then(|(head, rest)| Some((head, rest.split_once(')')?)));
    match group {
        None => vec![phrase.to_owned()],
        Some((head, (choices, tail))) => {
            choices.split('|').flat_map(|c| alternatives(&format!("{head}{c}{tail}"))).collect()
        }
    }
}

/// The forms of `stem`, `particle+stem`, or a phrase whose `~` shows where the ending goes.
fn inflect(language: &Language, entry: &str) -> Vec<(String, String)> {
    let (forms, particle, verb) = match entry.split_once('+') {
        Some((particle, verb)) => (&language.particle_forms, particle, verb),
        None => (&language.simple_forms, "", entry),
    };
    let (stem, rest) = verb.split_once('~').unwrap_or((verb, ""));
    let fill = |pattern: &str| pattern.replace('~', stem).replace('+', particle) + rest;
    entries(forms).map(|(form, pattern)| (form, fill(&pattern))).collect()
}
