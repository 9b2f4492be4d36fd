//! Completes clauses that leave out what they share with a neighbour, so that each can be read
//! alone: "don't commit or push" becomes "don't commit" and "don't push".

use super::clause::Clause;
use super::role::{Form, Mark, Role, Verb};
use super::words::Word;
use crate::conversation::vocabulary::Act;

/// Fills in what each of a sentence's clauses leaves out.
pub fn complete(clauses: &mut [Clause]) {
    complete_contrasts(clauses);
    share_leading_words(clauses);
    share_trailing_words(clauses);
}

/// Reads "committing is fine, pushing is not" as "pushing is forbidden".
fn complete_contrasts(clauses: &mut [Clause]) {
    let mut permits = false;
    for clause in clauses {
        let ending = match clause.words.as_slice() {
            [_, .., be, not] if be.role == Role::Be && not.role == Role::Not => 2,
            [_, .., be] if be.role == Role::Be && be.is(Mark::Denying) => 1,
            _ => 0,
        };
        if permits && ending > 0 {
            let subject = clause.words.len() - ending;
            clause.words.truncate(subject);
            clause.words.extend([Role::Be, Role::Forbidden].map(|role| Word::new("", role)));
        }
        permits = clause.has(&[Role::Permit]);
    }
}

/// Copies the subject and negation of a clause to the verbs that are listed after it.
fn share_leading_words(clauses: &mut [Clause]) {
    for at in 1..clauses.len() {
        let (before, after) = clauses.split_at_mut(at);
        let (Some(last), Some((clause, later))) = (before.last(), after.split_first_mut()) else {
            return;
        };
        let denies_noun = last.roles().next() == Some(Role::No);
        let only_no = [Word::new("", Role::No)];
        let Some((lead, objects)) =
            last.around_verb().or(denies_noun.then_some((&only_no[..], &[][..])))
        else {
            continue;
        };
        // "Don't delete or skip tests" does not ask to skip them.
        let skipping = clause.words.first_mut().filter(|word| word.role == Role::Avoid);
        if let Some(word) = skipping.filter(|_| clause.is_alternative && last.negation().is_some())
        {
            word.role = Role::Action(Verb::implied(Act::Edit));
        }
        let negation = last.negation().and_then(|at| last.words.get(at));
        let is_bare = |words: &[Word]| !words.iter().any(|word| word.role.is_nominal());
        let rest = clause.around_verb().map(|(_, rest)| rest).unwrap_or_default();
        let is_gerund = clause.verb().is_some_and(|(_, verb)| verb.form != Form::Order);
        let inherits = negation.is_none() && !last.is_subordinate();
        let list_end =
            later.iter().find(|next| next.link != Role::Comma || !next.starts_with_verb());
        let shared = match clause.link {
            Role::Or => true,
            Role::And => {
                inherits
                    || is_gerund
                    || last.is_subordinate() && objects.is_empty() && last.link == Role::Because
                    || denies_noun && clause.is_noun_phrase()
                    || clause.has(&[Role::Anything])
                    || is_bare(objects) && is_bare(rest)
            }
            Role::Comma if denies_noun && clause.words.len() == 1 && clause.is_noun_phrase() => {
                true
            }
            Role::Comma => list_end.is_some_and(|end| {
                end.link == Role::Or
                    || end.link == Role::And
                        && is_bare(objects)
                        && is_bare(rest)
                        && end.words.len() == 1
            }),
            _ => false,
        };
        if !shared || clause.negation().is_some() {
            continue;
        }
        let negates_late = negation.filter(|_| !lead.iter().any(|word| word.role.negates()));
        let copied: Vec<_> = match clause.starts_with_verb() {
            true => lead
                .iter()
                .chain(negates_late.filter(|_| clause.link == Role::Or))
                .cloned()
                .collect(),
            false if denies_noun && clause.is_noun_phrase() => only_no.into(),
            false if clause.link == Role::And || clause.verb().is_none() => continue,
            false => negation.into_iter().cloned().collect(),
        };
        clause.words.splice(..0, copied);
        if last.is_subordinate() {
            clause.link = last.link;
        }
    }
}

/// Copies what follows the last verb of a list to the verbs before it: "edit or delete x".
fn share_trailing_words(clauses: &mut [Clause]) {
    use Role::*;
    for at in (1..clauses.len()).rev() {
        let (before, after) = clauses.split_at_mut(at);
        let (Some(clause), Some(next)) = (before.last_mut(), after.first()) else { return };
        let (Some((verb_at, verb)), Some((lead, rest))) = (clause.verb(), next.around_verb())
        else {
            continue;
        };
        let same_lead = clause.words.get(..verb_at) == Some(lead);
        let listed = matches!(next.link, And | Or | Comma)
            || next.link == clause.link && next.is_subordinate();
        let judges = |word: &Word| {
            word.role.negates()
                || matches!(word.role, Forbidden | Shunned | LeftToMe | Mine | Requires)
        };
        let judged = rest.iter().any(judges) && next.link != Comma;
        if verb_at + 1 == clause.words.len()
            && same_lead
            && listed
            && (judged || !verb.act.is_specific())
        {
            clause.words.extend_from_slice(rest);
        }
    }
}
