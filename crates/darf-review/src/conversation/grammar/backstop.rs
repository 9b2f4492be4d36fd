//! The last net, which needs no parse: a word that restrains, near a word for an action.
//!
//! The grammar gives up on a clause for many reasons: a stray word for code, a subject that it takes
//! for the program's, a missing comma. This looks only at which words are there.

use super::clause::Clause;
use super::concern::{is_path, outward};
use super::phrase::{Phrase, Slot};
use super::restraint::{is_about_code, is_manner, is_report, is_specification, takes_up};
use super::role::{Form, Mark, Role};
use super::sentence::Parsed;
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// How many words after a verb may show it to be about code.
const OBJECT_REACH: usize = 4;

/// The actions in those main clauses, with the clauses that hang on them, that have a restraining
/// word. `is_settled` tells the clauses, by number, in which a prohibition has been understood.
pub fn near_restraint(sentence: &Parsed, is_settled: &[bool]) -> Vec<Scope> {
    use Role::*;
    let is_undone = sentence.has(&[Reverser, Retract]) || sentence.clauses.iter().any(takes_up);
    if sentence.asks || sentence.is_relayed || is_undone {
        return Vec::new();
    }
    let clauses: Vec<_> = sentence.clauses.iter().zip(is_settled).collect();
    let hangs =
        |clause: &Clause| matches!(clause.link, That | If | Before | Until | Without | Colon);
    let groups = clauses.chunk_by(|(last, _), (next, _)| {
        hangs(next) || matches!(last.link, Before | Without) && next.link == Comma
    });
    let is_open = |group: &&[(&Clause, &bool)]| {
        group.iter().all(|(_, is_settled)| !**is_settled)
            && group.iter().any(|(clause, _)| restrains(clause))
            // "Don't remove the comments when you edit a.py."
            && !matches!(group, [(main, _), (when, _)] if when.link == If && is_about_code(main))
    };
    let meant = groups.filter(is_open).flatten().filter(|(clause, _)| is_about_agent(clause));
    meant.flat_map(|(clause, _)| actions(clause)).collect()
}

fn restrains(clause: &Clause) -> bool {
    use Role::*;
    let mut governed = clause.roles().skip_while(|role| !role.negates()).skip(1);
    let is_undone = matches!(governed.next(), Some(Common | Avoid | AskFirst | Keep | To))
        || clause.has(&[Permit, Standing, Request]) && !clause.has(&[Passive])
        || clause.has(&[Nothing, No]) && clause.has(&[To, Be]) && !clause.has(&[Should, Passive])
        || is_manner(clause);
    let needs_leave = clause.has(&[AskFirst]) && clause.says(Mark::Deciding);
    let has_cue = clause.negation().is_some()
        || clause.has(&[Be]) && clause.marked(Mark::Denying) && clause.has(&[OwnCondition])
        || is_requirement(clause)
        || clause.has(&[Forbidden, Shunned])
        || needs_leave
        || puts_off(clause);
    has_cue && !is_undone && clause.link != If && is_about_agent(clause)
}

/// Whether a clause has a word for a later time or for someone else's hands.
fn puts_off(clause: &Clause) -> bool {
    use Role::*;
    let is_by_others = clause.has(&[Passive]) && clause.has(&[Should]) && clause.marked(Mark::Doer);
    clause.has(&[Later, LeftToMe]) && !clause.has(&[Requires, Want])
        || clause.has(&[Me, MeWill]) && (clause.has(&[Mine]) || clause.says(Mark::Personal))
        || clause.marked(Mark::Waiting) && !clause.has(&[To])
        || is_by_others && !clause.has(&[You])
}

/// Whether a clause may be about what the agent is to do. One that tells how things are may run on
/// into an order: "the build broke dont push".
fn is_about_agent(clause: &Clause) -> bool {
    use Role::*;
    let is_order = |pair: &[Word]| matches!(pair, [not, verb] if not.is(Mark::Imperative) && verb.role.verb().is_some_and(|it| it.act.is_milestone() && it.form == Form::Order));
    let runs_on = clause.roles().next() != Some(Pronoun) && clause.words.windows(2).any(is_order);
    // "As long as you don't commit" and "what I don't want is a commit" only look dependent.
    let is_aside = matches!(clause.link, Because | Question | Which)
        && !(clause.negation().is_some() && clause.has(&[You, Want, Nothing]));
    !is_aside
        && !clause.has(&[Third, Report, Quote])
        && !is_specification(clause)
        && (runs_on || is_requirement(clause) || !is_report(clause))
}

/// "A fix | that doesn't need a new dependency."
fn is_requirement(clause: &Clause) -> bool {
    clause.link == Role::That && clause.marked(Mark::Denying) && clause.says(Mark::Entailing)
}

fn actions(clause: &Clause) -> Vec<Scope> {
    use Role::*;
    let phrases = clause.phrases();
    let mut paths: Vec<_> = phrases.iter().flat_map(Phrase::literals).filter(is_path).collect();
    let kinds = phrases.iter().filter_map(Phrase::thing).filter(|thing| thing.is_file_kind());
    paths.extend(kinds.filter(|_| is_requirement(clause)).map(Target::Kind));
    let is_total = clause.has(&[Anything, Nothing]) && !clause.has(&[Code, Text]);
    let things = || phrases.iter().filter_map(Phrase::thing);
    let action = |(at, word): (usize, &Word)| {
        let verb = word.role.verb()?;
        let mut following = clause.words.iter().skip(at + 1).map(|word| word.role);
        let is_code = match verb.form {
            Form::Noun if !word.is_gerund() => {
                matches!(following.next(), Some(Code | Text | Unknown | Kind(_)))
            }
            _ => following.take(OBJECT_REACH).any(|role| matches!(role, Code | Text)),
        };
        let targets = match verb.act {
            _ if is_code => return None,
            act if act.is_specific() && !verb.loose && act != Act::Approve => Vec::new(),
            Act::Edit | Act::Touch | Act::Delete | Act::Move if is_total || !paths.is_empty() => {
                paths.clone()
            }
            Act::Connect | Act::Use
                if things().any(|it| matches!(it, Thing::Web | Thing::Network)) =>
            {
                return Some(Scope::new(Act::Network, Vec::new()));
            }
            _ => return None,
        };
        Some(Scope::new(verb.act, targets))
    };
    let needs = phrases.iter().filter(|_| is_requirement(clause)).flat_map(outward);
    let named = phrases.iter().filter_map(step_named).map(|act| Scope::new(act, Vec::new()));
    let named = named
        .filter(|_| !is_about_code(clause) && !clause.has(&[Needless]) && takes_no_object(clause));
    clause.words.iter().enumerate().filter_map(action).chain(needs).chain(named).collect()
}

/// Whether a clause has no verb that says what else is done to its nouns: "don't edit the PR".
fn takes_no_object(clause: &Clause) -> bool {
    clause.verb().is_none_or(|(_, verb)| matches!(verb.act, Act::Do | Act::Create | Act::Use))
}

/// The step that a noun stands for: "the PR", "a new branch".
fn step_named(phrase: &Phrase) -> Option<Act> {
    let is_new = phrase.has(Role::New);
    match phrase.words.last()?.role {
        Role::Kind(Thing::PullRequest) if phrase.slot == Slot::Object => Some(Act::Propose),
        Role::Kind(Thing::Dependencies) if is_new => Some(Act::AddDependency),
        Role::Kind(Thing::Branch) if is_new => Some(Act::Branch),
        _ => None,
    }
}
