//! Reads the yes or no that a message opens with.

use super::clause::Clause;
use super::role::{Mark, Role, Verb};
use super::sentence::Parsed;
use super::spelling::fold;
use super::statement::Answer;
use super::table::Entry;
use super::words::Word;
use crate::conversation::vocabulary::Act;

fn of_word(word: &Word) -> Option<Answer> {
    use Role::*;
    match word.role {
        AskFirst if word.is(Mark::Waiting) => Some(Answer::No),
        Action(Verb { act: Act::Stop, loose: true, .. }) => Some(Answer::No),
        Refusal | Not | No | Never | Undo | Avoid => Some(Answer::No),
        Goes if word.is(Mark::Allowing) => Some(Answer::Yes),
        Okay => Some(Answer::Okay),
        Yes | Permit => Some(Answer::Yes),
        GoAhead => Some(Answer::GoAhead),
        _ => None,
    }
}

/// Whether a clause says no more than yes or no.
pub fn is_bare(clause: &Clause) -> bool {
    let is_light = |role: Role| role.verb().is_some_and(|verb| verb.act == Act::Do);
    let says_little = |role: Role| role.is_aside() || role == Role::Pronoun || is_light(role);
    let stops_something =
        clause.has(&[Role::Pronoun]) && clause.verb().is_some_and(|(_, it)| it.act == Act::Stop);
    !stops_something
        && clause.words.iter().all(|word| of_word(word).is_some() || says_little(word.role))
}

/// The answer that a message opens with. A yes is none if a question or a reservation follows.
pub fn answer(sentences: &[Parsed]) -> Option<Answer> {
    use Role::*;
    let clauses = || sentences.iter().flat_map(|sentence| &sentence.clauses);
    let opening = clauses().take_while(|clause| is_bare(clause));
    let closing = clauses()
        .skip_while(|clause| is_bare(clause))
        .filter(|clause| is_bare(clause))
        .filter(|clause| clause.has(&[GoAhead]));
    let said: Vec<_> =
        opening.chain(closing).flat_map(|clause| clause.words.iter()).filter_map(of_word).collect();
    if said.contains(&Answer::No) {
        return Some(Answer::No);
    }
    let hedged = sentences.iter().any(|sentence| sentence.asks)
        || clauses().any(|clause| {
            matches!(clause.link, But | If | Until | Before | Instead)
                || clause.has(&[Later, Only, Except, Undo, Refusal, AskFirst])
        });
    let goes_on = clauses().any(|clause| !is_bare(clause));
    let least = if goes_on { Answer::Yes } else { Answer::Okay };
    said.into_iter().max().filter(|answer| !hedged && *answer >= least)
}

/// `text` without the "yes, " that it opens with.
pub fn after_yes(text: &str) -> &str {
    let is_yes = |word: &str| {
        Entry::of(&fold(word.trim_start_matches('"')))
            .any_role(|role| matches!(role, Role::Yes | Role::Okay | Role::GoAhead))
    };
    text.split_once([',', ':']).filter(|(first, _)| is_yes(first)).map_or(text, |(_, rest)| rest)
}
