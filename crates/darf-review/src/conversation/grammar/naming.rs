//! Collects what an order names, so that it can be compared with a hazard's specifics.

use super::clause::Clause;
use super::phrase::{Phrase, Slot};
use super::role::{Form, Mark, Role};
use super::spelling::fold;
use super::statement::Naming;
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::{Act, Thing};

/// The most names kept of one order.
const NAMES: usize = 32;

/// What a clause with these phrases and scopes names.
pub fn naming(clause: &Clause, phrases: &[Phrase], scopes: &[Scope]) -> Naming {
    let verb = clause.verb();
    let first =
        clause.words.iter().position(|word| !word.role.is_aside() && word.role != Role::Request);
    let verb_word = verb.map(|(at, _)| at).or(first).and_then(|at| clause.words.get(at));
    let is_light = verb.is_none_or(|(_, verb)| {
        matches!(verb.act, Act::Do | Act::Run | Act::Use | Act::Create | Act::Start)
    });
    let mut acts: Vec<_> = verb.map(|(_, verb)| verb.act).into_iter().collect();
    acts.extend(scopes.iter().map(|scope| scope.act));
    acts.extend(
        phrases.iter().filter(|p| is_light && p.slot == Slot::Object).filter_map(Phrase::action),
    );
    acts.dedup();

    let is_narrow = |phrase: &Phrase| {
        let whole = phrase.is_blank()
            || phrase.has(Role::All)
                && phrase.words.len() <= 3
                && phrase.thing() == Some(Thing::Files);
        phrase.slot == Slot::Object
            && !whole
            && phrase.name().is_some()
                | phrase.has(Role::Literal)
                | phrase.things().any(|t| t != Thing::Files)
    };
    let narrowed = phrases.iter().any(is_narrow);
    let mut naming = Naming {
        acts,
        verb: verb_word.map(|word| word.text.clone()).unwrap_or_default(),
        ..Naming::default()
    };
    for phrase in phrases {
        let words = phrase
            .words
            .iter()
            .filter(|word| word.role.is_nominal() || word.role.has_form(Form::Order));
        let names: Vec<_> =
            words.flat_map(|word| word.text.split(' ')).map(str::to_owned).collect();
        if phrase.slot == Slot::Exception {
            naming.except.extend(names);
            continue;
        } else if phrase.slot == Slot::Place && narrowed {
            naming.partly.extend(names.clone());
        }
        naming.names.extend(names);
        naming.things.extend(phrase.things());
        naming.all |= phrase.has(Role::All) || phrase.has(Role::Kind(Thing::Whole));
        naming.own |= phrase.marked(Mark::Own);
        naming.uncommitted |= phrase.marked(Mark::Uncommitted)
            || phrase.has(Role::All) && phrase.action() == Some(Act::Edit);
        naming.untracked |= phrase.marked(Mark::Untracked);
    }
    naming.names.truncate(NAMES);
    naming.partly.truncate(NAMES);
    let texts: Vec<_> = clause
        .words
        .iter()
        .filter(|word| !word.role.is_aside())
        .map(|word| word.text.as_str())
        .collect();
    naming.spoken = flatten(&texts.join(" "));
    naming
}

/// Text in the one spelling in which commands are compared with speech: folded, without quotation
/// marks, and with a space on each side of every word.
pub fn flatten(text: &str) -> String {
    let folded = fold(text).replace(['"', '`', '“', '”', '„'], "");
    let words = folded.split_whitespace().map(|word| word.trim_end_matches([',', '.', ';', '!']));
    words.filter(|word| !word.is_empty()).fold(" ".to_owned(), |flat, word| flat + word + " ")
}
