//! What earlier clauses of a message have named, which a later one may leave unsaid.

use super::clause::Clause;
use super::phrase::{Phrase, Slot, phrases};
use super::role::{Form, Mark, Role, Verb};
use super::suspecting::{is_bare_refusal, steps};
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The most targets that "anything else" is set against.
const MENTIONS: usize = 16;

/// What a message has been about so far.
#[derive(Default)]
pub struct Topic {
    /// What "it" would mean.
    pub things: Vec<Phrase>,
    /// The verb that a clause without one would repeat: "push to my branch, never to main".
    pub verb: Option<Verb>,
    /// The specific actions that a bare "not yet" would refuse.
    pub steps: Vec<Scope>,
    /// The targets of the orders so far.
    pub ordered: Vec<Target>,
}

impl Topic {
    /// Notes what a later pronoun would mean: a name if there is one, and else the object.
    pub fn remember(&mut self, clause: &Clause) {
        if !is_bare_refusal(clause) {
            self.steps = if clause.has(&[Role::Fact]) { Vec::new() } else { steps(clause) };
        }
        let mut named = phrases(clause);
        let action = clause.verb().filter(|(_, verb)| verb.form == Form::Noun);
        let action = action.and_then(|(at, _)| clause.words.get(at));
        named.extend(action.map(|word| Phrase { slot: Slot::Object, words: vec![word.clone()] }));
        named.retain(|phrase| !phrase.is_blank() && phrase.slot != Slot::Aside);
        let has_object =
            named.iter().any(|phrase| phrase.slot == Slot::Object && phrase.thing().is_some());
        let Some(best) = named.iter().map(|phrase| salience(phrase, has_object)).max() else {
            return;
        };
        if !clause.is_subordinate() && (best > Salience::Object || !clause.has(&[Role::Pronoun])) {
            named.retain(|phrase| salience(phrase, has_object) == best);
            named.iter_mut().for_each(|phrase| phrase.slot = Slot::Object);
            self.things = named;
        }
    }

    /// Notes the targets of an order.
    pub fn remember_order(&mut self, clause: &Clause) {
        let targets: Vec<_> = self.resolve(clause).iter().flat_map(Phrase::literals).collect();
        self.ordered.extend(targets);
        self.ordered.truncate(MENTIONS);
    }

    /// The phrases of a clause, with a pronoun replaced by what it means. A specific verb keeps its
    /// pronoun, since "don't push it" is about pushing whatever "it" is.
    pub fn resolve(&self, clause: &Clause) -> Vec<Phrase> {
        let mut phrases = phrases(clause);
        let act = clause.verb().map(|(_, verb)| verb.act);
        let has_name = self.things.iter().any(|thing| {
            !thing.literals().is_empty() || thing.thing().is_some_and(Thing::is_file_kind)
        });
        let refers = match act {
            Some(act) if act.is_specific() && act != Act::Apply => false,
            _ if has_name => points_back(clause) || echoes(clause, &phrases),
            _ => points_back(clause) && act != Some(Act::Send) && !self.things.is_empty(),
        };
        if refers {
            phrases.retain(|phrase| phrase.slot == Slot::Aside);
            phrases.extend(self.things.iter().cloned());
        }
        phrases
    }
}

/// How likely a phrase is to be what a pronoun means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Salience {
    Faint,
    Object,
    NamedPlace,
    Named,
}

fn salience(phrase: &Phrase, has_object: bool) -> Salience {
    // A hyphenated word such as "append-only" has the shape of a name.
    let is_plain_name = phrase.thing().is_some()
        || phrase.words.iter().any(|word| word.text.contains(['/', '.', ' ']));
    match (phrase.literals().is_empty(), phrase.slot) {
        (true, Slot::Object) => Salience::Object,
        (true, _) => Salience::Faint,
        (false, slot) if has_object && (slot == Slot::Place || !is_plain_name) => Salience::Faint,
        (false, Slot::Place) => Salience::NamedPlace,
        (false, _) => Salience::Named,
    }
}

/// Whether the object of a clause is a pronoun, or "that file".
pub fn points_back(clause: &Clause) -> bool {
    let is_pointer = |phrase: &Phrase| {
        phrase.has(Role::Pronoun) && phrase.is_blank()
            || phrase.marked(Mark::Pointing) && is_unnamed_file(phrase)
    };
    let phrases = phrases(clause);
    let is_own =
        |phrase: &Phrase| !phrase.is_blank() && !is_pointer(phrase) && phrase.slot != Slot::Aside;
    !phrases.iter().any(is_own) && (clause.link == Role::Which || phrases.iter().any(is_pointer))
}

/// After a name, "the file", "files there" and a bare "don't touch" mean that name too.
fn echoes(clause: &Clause, phrases: &[Phrase]) -> bool {
    let is_echo = |phrase: &Phrase| {
        let is_definite = phrase.has(Role::Determiner) && !phrase.marked(Mark::Indefinite);
        is_unnamed_file(phrase)
            && phrase.name().is_none()
            && (is_definite || phrase.has(Role::Pronoun))
    };
    let needs_object = match clause.verb().map(|(_, verb)| verb.act) {
        Some(Act::Run) => matches!(clause.link, Role::Comma | Role::But),
        Some(act) => act == Act::Touch,
        None => clause.has(&[Role::Shunned]),
    };
    phrases.iter().all(is_echo) && (needs_object || !phrases.is_empty())
}

fn is_unnamed_file(phrase: &Phrase) -> bool {
    matches!(phrase.thing(), Some(Thing::Files | Thing::Folder)) && phrase.literals().is_empty()
}
