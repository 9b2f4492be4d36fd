//! Notices sentences in a language that has no file.

use super::lexicon::FOREIGN_NEGATIONS;
use super::role::{Mark, Role};
use super::words::{Sentence, Word};

/// So many words in a row of which none is known are not terse English.
const LONG_RUN: usize = 7;

/// Whether a sentence, not yet tagged, is in another language.
pub fn is_foreign(sentence: &Sentence<'_>) -> bool {
    let plain = || sentence.words.iter().filter(|word| word.role == Role::Unknown);
    let is_script =
        |c: char| c.is_alphabetic() && c > '\u{24F}' && !('\u{1E00}'..='\u{1EFF}').contains(&c);
    let unquoted = sentence.words.iter().filter(|it| it.role != Role::Quote && !it.text.is_ascii());
    let script: usize =
        unquoted.map(|word| word.text.chars().filter(|c| is_script(*c)).count()).sum();
    let known = || plain().filter(|word| word.entry.is_known());
    let unknown = || plain().filter(|word| !word.entry.is_known());
    // Borrowed words such as "push" and "commit" show nothing; small words do.
    let is_small = |word: &&Word| {
        word.text.len() > 2
            && !(word.is(Mark::ForeignNegation) && word.entry.any_role(Role::negates))
            && !word.entry.any_role(|role| {
                role.verb().is_some_and(|verb| !verb.loose)
                    || matches!(role, Role::Kind(_) | Role::Literal | Role::Program)
            })
    };
    let native = known().filter(is_small).count();
    if script >= 3 {
        return native < 3;
    } else if unknown().count() <= native {
        return false;
    }
    let marks_of = |word: &Word| {
        let (is_listed, word) = (word.is(Mark::Foreign), &word.text);
        // English borrows "café" and "naïve", and no word with these letters.
        let is_telling = word.contains(|c| "æøåãõłąęśżźğışěřůőű".contains(c));
        let is_accented =
            is_telling || !word.is_ascii() && (is_listed || native == 0 || word.len() > 6);
        usize::from(is_listed) + usize::from(is_accented)
    };
    let marks: usize = unknown().map(marks_of).sum();
    marks > native
        || (marks > 1 && marks == native)
        || (known().next().is_none() && unknown().count() >= LONG_RUN)
}

/// The paths that a foreign sentence names in the same breath as a negation, and whether it has a
/// negation at all.
pub fn negated_paths(sentence: &Sentence<'_>) -> Option<Vec<String>> {
    let negates = |word: &Word| {
        FOREIGN_NEGATIONS.split_whitespace().any(|other| {
            let is_unspaced = other.starts_with(|c| c > '\u{2E7F}');
            word.text == other || is_unspaced && word.text.contains(other)
        })
    };
    let parts = sentence.words.split(|word| matches!(word.role, Role::Comma | Role::Pause));
    let negated: Vec<_> = parts.filter(|part| part.iter().any(negates)).collect();
    let runs =
        negated.iter().copied().flatten().flat_map(|word| word.text.split(|c: char| !c.is_ascii()));
    let paths = runs.filter(|run| run.len() > 2 && run.contains(['/', '.']));
    (!negated.is_empty()).then(|| paths.map(str::to_owned).collect())
}
