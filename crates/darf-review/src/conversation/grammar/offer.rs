//! Reads the agent's closing question, so that a plain yes can be taken as saying the same.

use serde::{Deserialize, Serialize};

use super::clause::Clause;
use super::granting::{granted, spelt_steps};
use super::lexicon::Language;
use super::meaning::meanings;
use super::mood::Mood;
use super::naming::naming;
use super::phrase::Phrase;
use super::role::{Form, Mark, Role};
use super::sentence::Parsed;
use super::statement::Naming;
use super::topic::is_unnamed_file;
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::{Act, Thing};

/// How much of the end of the agent's message is read, in bytes.
const TAIL_BYTES: usize = 2000;

/// The most actions kept of one question.
const ACTIONS: usize = 6;

/// What the agent last proposed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Offer {
    /// The question; empty if the agent asked none.
    pub words: String,
    /// The calls that it means.
    pub scopes: Vec<Scope>,
    /// What it names, for each action.
    pub namings: Vec<Naming>,
    /// The question adds nothing to what came before: "OK?"
    pub is_bare: bool,
    /// It asks nothing, and says that it will do something else.
    pub proposes_other: bool,
    /// The sentence in which it says what it will do next, and the calls that that means.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intention: Option<(String, Vec<Scope>)>,
    /// The question's language.
    pub language: Language,
}

/// What the end of the agent's message proposes.
pub fn offer(text: &str) -> Offer {
    let tail = text.get(text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES))..);
    let (sentences, _) = super::parse(tail.unwrap_or_default(), &mut |_| true);
    let asked = sentences
        .iter()
        .rposition(|it| it.asks || is_call_to_confirm(it))
        .filter(|at| at + 3 > sentences.len());
    let Some((question, before)) = asked.and_then(|at| sentences.get(..=at)?.split_last()) else {
        let mut clauses = sentences.iter().flat_map(|sentence| &sentence.clauses);
        let announces = |clause: &Clause| {
            clause.has(&[Role::MeWill, Role::AskFirst, Role::Passive])
                || clause.link == Role::Instead
                || clause.marked(Mark::Substitute)
        };
        let proposes_other = clauses.any(announces);
        return Offer { proposes_other, ..sentences.last().map(intention).unwrap_or_default() };
    };
    let is_empty = |clause: &Clause| {
        clause.roles().all(|role| {
            !role.is_nominal()
                && role.verb().is_none_or(|verb| verb.act == Act::Do || verb.act == Act::Approve)
        })
    };
    let mut offer = Offer {
        words: question.words.clone(),
        is_bare: question.clauses.iter().all(is_empty) || is_call_to_confirm(question),
        ..Offer::default()
    };
    offer.language = question.clauses.first().map(|clause| clause.language).unwrap_or_default();
    // A yes does not choose between alternatives.
    if question.clauses.iter().any(|clause| clause.is_alternative || clause.has(&[Role::Or])) {
        return Offer { is_bare: false, ..offer };
    }
    // "Did you push?" proposes nothing.
    let opens_with_verb = question.clauses.first().is_some_and(|first| {
        !first.is_subordinate()
            && first.roles().next().is_some_and(|role| role.has_form(Form::Order))
            && !first.has(&[Role::You])
    });
    let proposes = opens_with_verb || question.says(Mark::Offering);
    let is_denied = question.clauses.iter().any(|clause| {
        clause.negation().is_some() && clause.link != Role::Which
            || clause.has(&[Role::LeftToMe, Role::Mine])
    });
    if is_denied || !proposes && !offer.is_bare {
        return Offer { is_bare: false, ..offer };
    }
    // In "I'd have to drop it. That loses 12 rows. Proceed?", the second sentence only explains.
    let explains = |sentence: &&Parsed| {
        let first = sentence.clauses.first().and_then(|clause| clause.words.first());
        first.is_some_and(|word| {
            word.is(Mark::Pointing) || matches!(word.role, Role::Third | Role::Pronoun)
        }) && !sentence.has(&[Role::Me, Role::MeWill, Role::We])
    };
    let earlier = before.last();
    let proposal = before.iter().rev().take(2).find(|sentence| !explains(sentence));
    let proposal = proposal.filter(|it| it.has(&[Role::Me, Role::MeWill])).or(earlier);
    match proposal.filter(|_| offer.is_bare) {
        Some(proposal) => add(&mut offer, proposal, None),
        None => {
            let names = |sentence: &&Parsed| sentence.has(&[Role::Literal]);
            add(&mut offer, question, before.iter().rev().take(2).find(names).or(earlier));
        }
    }
    offer
}

fn is_call_to_confirm(sentence: &Parsed) -> bool {
    sentence.says(Mark::Confirming) && sentence.words.split(' ').count() <= 3
}

/// What the agent says that it will do, without asking. A no refuses it; a yes approves nothing.
fn intention(sentence: &Parsed) -> Offer {
    let mut offer = Offer::default();
    if sentence.has(&[Role::Me, Role::MeWill]) {
        add(&mut offer, sentence, None);
    }
    let language = sentence.clauses.first().map(|clause| clause.language).unwrap_or_default();
    let intention = (!offer.scopes.is_empty()).then(|| (sentence.words.clone(), offer.scopes));
    Offer { intention, language, ..Offer::default() }
}

fn add(offer: &mut Offer, sentence: &Parsed, earlier: Option<&Parsed>) {
    use Role::*;
    let is_proposed = |clause: &&Clause| {
        let is_past =
            clause.verb().is_some_and(|(_, verb)| verb.form == Form::Done && clause.link != Which);
        clause.negation().is_none()
            && !is_past
            && !matches!(clause.link, Without | Instead | Before | Because | Until)
    };
    let proposed: Vec<_> = sentence.clauses.iter().filter(is_proposed).collect();
    let mut context: Vec<Phrase> = proposed
        .iter()
        .filter(|clause| clause.link == Which)
        .flat_map(|clause| clause.phrases().to_vec())
        .collect();
    if proposed
        .iter()
        .any(|clause| clause.has(&[Pronoun]) || clause.phrases().iter().any(is_unnamed_file))
    {
        let named =
            earlier.iter().flat_map(|earlier| &earlier.clauses).flat_map(Clause::phrases).cloned();
        context.extend(named.filter(|it| {
            it.has(Literal)
                || matches!(
                    it.thing(),
                    Some(Thing::Migrations | Thing::Production | Thing::Staging)
                )
        }));
    }
    for clause in proposed.into_iter().take(ACTIONS) {
        let Some((_, verb)) = clause.verb() else { continue };
        let mut own = clause.phrases().to_vec();
        if own.iter().all(|it| it.is_blank() || is_unnamed_file(it)) && !verb.act.is_specific() {
            own.retain(|phrase| phrase.is_blank() || context.is_empty());
            own.extend(context.iter().filter(|phrase| phrase.is_pinned()).cloned());
        }
        let mut scopes: Vec<_> =
            meanings(verb, &own).into_iter().map(|meaning| meaning.scope).collect();
        if verb.act == Act::Fix {
            scopes = granted(verb, &own, Mood::Orders);
        } else if scopes.is_empty()
            && (matches!(verb.act, Act::Download | Act::Browse)
                || verb.act == Act::Build && verb.form == Form::Noun)
        {
            scopes.push(Scope::new(verb.act, vec![]));
        }
        if verb.act == Act::Install && clause.has(&[Pronoun]) {
            // "I need dayjs. May I install it?"
            let names = context.iter().flat_map(Phrase::literals).filter(|it| !it.is_file());
            scopes.extend(names.map(|name| Scope::new(Act::Install, vec![name])));
        }
        let mut named = naming(clause, &own, &scopes);
        named.names.extend(naming(clause, &context, &[]).names);
        offer.namings.push(named);
        scopes.extend(spelt_steps(&scopes));
        offer.scopes.extend(scopes);
    }
}
