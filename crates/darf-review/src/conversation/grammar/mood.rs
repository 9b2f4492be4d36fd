//! Decides whether a clause forbids, permits, orders, or only tells.

use super::clause::Clause;
use super::restraint::{is_anothers_job, is_manner};
use super::role::{Form, Mark, Role, Verb};
use super::words::Word;
use crate::conversation::vocabulary::{Act, Thing};

/// What a clause does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    /// Forbids its verb.
    Forbids,
    /// Seems to.
    Discourages,
    /// Says that the person will do it, which keeps a milestone for them.
    Claims,
    /// Allows its verb only on the objects that it names.
    Confines,
    /// Says that its verb may be done.
    Permits,
    /// Asks for it.
    Orders,
    /// Describes, reports or asks.
    Tells,
}

/// The mood of a main clause.
pub fn mood(clause: &Clause) -> Mood {
    use Role::*;
    let negation = clause.negation();
    let is_reversed = clause.has(&[Reverser]);
    let is_retracted = clause.has(&[Retract])
        && negation.is_none_or(|at| clause.words.get(at).is_some_and(|word| word.role == No));
    if is_retracted || is_passive_leave(clause) {
        return Mood::Permits;
    } else if is_reversed {
        return if negation.is_some() { Mood::Orders } else { Mood::Tells };
    } else if clause.has(&[Forbidden, Protected, Shunned, Keep]) && !clause.has(&[Permit]) {
        return judged(clause);
    } else if clause.has(&[LeftToMe]) {
        return if negation.is_some() || clause.has(&[Fact]) { Mood::Tells } else { Mood::Forbids };
    } else if clause.verb().is_some()
        && clause.words.last().is_some_and(|word| word.role == Refusal)
    {
        return Mood::Forbids;
    } else if let Some(at) = negation {
        return negated(clause, at);
    } else if clause.has(&[Requires]) && clause.has(&[AskFirst]) {
        return if clause.has(&[Third, Me]) { Mood::Tells } else { Mood::Forbids };
    }
    if is_terse_leave(clause) || clause.has(&[GoAhead]) && clause.roles().eq([In, Literal]) {
        return Mood::Permits;
    }
    let speaks_of_self = clause.has(&[MeWill]) || clause.has(&[Me]) && !clause.has(&[Want]);
    if speaks_of_self && !clause.has(&[You, Permit]) || clause.has(&[Me]) && clause.has(&[Mine]) {
        return claimed(clause);
    }
    if is_anothers_job(clause) {
        return Mood::Tells;
    }
    let directs = is_directive(clause);
    let confines = clause.has(&[Only])
        || clause.has(&[Confine])
            && !clause.has(&[Fact, Third])
            && (!clause.has(&[Be]) || clause.has(&[Should]));
    match (confines, clause.has(&[Permit])) {
        (true, permits)
            if directs
                || permits
                || clause.has(&[Confine])
                || is_bare_kind(clause)
                || is_passive_rule(clause) =>
        {
            Mood::Confines
        }
        (_, true)
            if !clause.has(&[Fact])
                && (!has_subject(clause)
                    || !clause.has(&[Unknown, Third, Code, Common])
                        && clause.roles().any(|role| matches!(role, Kind(_) | Literal))
                    || clause.verb().is_none()) =>
        {
            Mood::Permits
        }
        _ if directs => Mood::Orders,
        _ => Mood::Tells,
    }
}

/// Whether a clause is addressed to the agent, and is about what is to be done.
pub fn is_directive(clause: &Clause) -> bool {
    use Role::*;
    // "Make the tests pass" orders, though "pass" often tells.
    let mut opening = clause.roles().filter(|role| *role != Request);
    let takes_object = opening.next().is_some_and(|role| role.has_form(Form::Order))
        && matches!(opening.next(), Some(Determiner | Pronoun | All));
    // In "pushen kommt am Schluss", the infinitive is the subject.
    let is_subject = clause.starts_with_verb()
        && clause.roles().nth(1) == Some(Goes)
        && !clause.marked(Mark::Anew);
    let tells = !takes_object && (is_subject || clause.has(&[Be, Fact, Third, MeWill]))
        || clause.has(&[Me]) && !clause.has(&[Want]);
    let modal = clause.has(&[Should, Passive, Want, Requires]) && !clause.has(&[You, We]);
    // "A commit, please" orders one, and "please shelve the commit" does not.
    let is_bare =
        |at| !clause.words.iter().take(at).any(|word| matches!(word.role, Unknown | Common));
    let orders = match clause.verb() {
        // "Almost ready for you to commit" asks for nothing yet.
        Some((at, _)) if is_foretold(clause, at) => false,
        Some((at, verb)) => {
            verb.form == Form::Order
                || verb.form == Form::Noun && clause.has(&[Request, Please, GoAhead]) && is_bare(at)
        }
        None => {
            let mut roles = clause.roles().filter(|role| *role != Request);
            // In "risks of terraform destroy", the unknown word is no verb.
            match roles.next() {
                Some(Unknown) => !matches!(roles.next(), Some(In | Preposition)),
                first => matches!(first, Some(Ban(_) | Command | Only)),
            }
        }
    };
    orders && !tells && !modal && !has_subject(clause)
}

fn is_foretold(clause: &Clause, verb_at: usize) -> bool {
    let lead = || clause.words.iter().take(verb_at).map(|word| word.role);
    lead().any(|role| role == Role::To)
        && lead().any(|role| matches!(role, Role::Unknown | Role::OwnCondition))
        && !clause.language.puts_verb_last()
}

/// "exp/old can be deleted", but not "exp/old can be deleted by anyone".
fn is_passive_leave(clause: &Clause) -> bool {
    use Role::*;
    let is_plain = |word: &Word| {
        word.is(Mark::Able)
            || word.role.has_form(Form::Done)
            || matches!(word.role, Literal | Kind(_) | Determiner | Pronoun | Passive | All)
            || matches!(word.role, And | Comma | In | Filler | Please)
    };
    clause.verb().is_some_and(|(at, verb)| {
        let is_able = clause.words.get(at).is_some_and(|word| word.is(Mark::Able));
        verb.form == Form::Done && (is_able || clause.has(&[Passive]) && clause.marked(Mark::Able))
    }) && clause.has(&[Literal])
        && clause.words.iter().all(is_plain)
}

/// "Pushing ok now", "Commits ja".
fn is_terse_leave(clause: &Clause) -> bool {
    let mut words = clause.words.iter().filter(|word| word.role != Role::Filler);
    let is_step = |role: Role| {
        role.verb().is_some_and(|verb| verb.act.is_specific() && verb.form != Form::Done)
            || matches!(role, Role::Kind(Thing::Network | Thing::Web))
    };
    words.next().is_some_and(|word| is_step(word.role))
        && words.next().is_some_and(|word| word.is(Mark::Allowing))
        && words.next().is_none()
}

/// "Docs only", "src/ only", "edits only in src/".
fn is_bare_kind(clause: &Clause) -> bool {
    let is_edits = |role: Role| role.has_form(Form::Noun) && !clause.has(&[Role::Be, Role::Fact]);
    let is_file =
        clause.roles().count() == 2 && clause.words.iter().any(|word| word.text.contains('/'));
    let mut roles = clause.roles();
    roles.next().is_some_and(|role| role == Role::Kind(Thing::Docs) || is_edits(role) || is_file)
        && roles.next() == Some(Role::Only)
}

/// Whether someone other than the agent is the one who acts.
fn has_subject(clause: &Clause) -> bool {
    use Role::*;
    let verb = clause.verb();
    let start = verb.map(|(at, _)| at).into_iter().chain(clause.negation()).min().unwrap_or(0);
    let lead =
        || clause.words.iter().take(start).map(|word| word.role).filter(|role| !role.is_aside());
    let is_noun = |role: Role| role.is_nominal() || matches!(role, Third | Pronoun);
    if lead().any(|role| matches!(role, You | We | Request))
        || verb.is_some_and(|(_, verb)| verb.form != Form::Order)
    {
        return false;
    }
    let opens_with_place = matches!(lead().next(), Some(In | Preposition | Except));
    if !clause.language.puts_verb_last() {
        return !opens_with_place && lead().any(is_noun);
    }
    // In German a noun before the verb is its subject only if the verb is not last.
    let after = || {
        clause.words.iter().skip(verb.map_or(usize::MAX, |(at, _)| at + 1)).map(|word| word.role)
    };
    let verb_is_second = after().any(|role| role.negates() || role.is_nominal());
    verb_is_second
        && !opens_with_place
        && lead().any(is_noun)
        && !clause.has(&[You, We, Forbidden, Permit])
}

/// "X must not be changed", "hier wird nichts gelöscht".
fn is_passive_rule(clause: &Clause) -> bool {
    use Role::*;
    let is_done = clause
        .verb()
        .is_some_and(|(_, verb)| verb.form == Form::Done || clause.language.puts_verb_last());
    is_done
        && clause.has(&[Passive])
        && !clause.has(&[Fact])
        && clause.has(&[Should, ShouldNot, Ensure, Want])
}

/// A clause with a word such as "forbidden", "frozen" or "keep".
fn judged(clause: &Clause) -> Mood {
    use Role::*;
    let first = clause.roles().find(|role| !matches!(role, You | We | Should | Request));
    let keeps = clause.has(&[Keep]);
    let is_imperative = first == Some(Keep) || clause.language.puts_verb_last();
    let has_own_verb = clause.verb().is_some_and(|(at, verb)| {
        let judgement =
            clause.words.iter().position(|word| matches!(word.role, Protected | Shunned | Keep));
        verb.form == Form::Order
            && !clause.has(&[Be, Forbidden])
            && judgement.is_some_and(|judgement| at < judgement)
    });
    if clause.has(&[Fact, Me])
        || has_own_verb && !clause.has(&[Preposition])
        || keeps && !is_imperative
    {
        Mood::Tells
    } else if clause.negation().is_some() {
        if clause.has(&[Be]) { Mood::Permits } else { Mood::Tells }
    } else {
        Mood::Forbids
    }
}

/// A clause in which the person says what they themselves do: "I'll push".
fn claimed(clause: &Clause) -> Mood {
    use Role::*;
    let Some((_, verb)) = clause.verb().filter(|(_, verb)| verb.form != Form::Done) else {
        return Mood::Tells;
    };
    let is_future = clause.has(&[MeWill]);
    if clause.has(&[Fact, Be, Should, Requires, Report]) || verb.form == Form::Noun && !is_future {
        Mood::Tells
    } else if clause.has(&[Mine]) && verb.act != Act::Look || verb.act == Act::Do {
        Mood::Forbids
    } else if (is_future || clause.language.puts_verb_last()) && !clause.marked(Mark::Wish) {
        Mood::Claims
    } else {
        Mood::Tells
    }
}

fn negated(clause: &Clause, at: usize) -> Mood {
    use Role::*;
    let Some(negator) = clause.words.get(at).map(|word| word.role) else { return Mood::Tells };
    let verb = clause.verb();
    // "Remember not to push", but not "I never remember how to".
    let ensures = clause.words.iter().take(at).any(|word| word.role == Ensure)
        || clause.has(&[Ensure]) && !clause.has(&[Me]);
    let wants = clause.has(&[Want]) && clause.has(&[Me, We]) || ensures;
    let doubled = clause.words.iter().skip(at + 1).any(|word| word.role == Avoid);
    let tells = clause.has(&[Fact, Third, OwnCondition, Report, AskFirst, Requires])
        || clause.has(&[Me, MeWill]) && !wants
        || clause.has(&[Be])
            && !clause.has(&[Permit, Passive])
            && !(clause.language.puts_verb_last() && clause.has(&[To]));
    if tells || doubled || lacks(clause) {
        return Mood::Tells;
    }
    let firm = if negator == Needless { Mood::Discourages } else { Mood::Forbids };
    let forbids = match verb {
        // "Die README fasst du nicht an": that form is the second person's too.
        Some(_)
            if clause.language.puts_verb_last()
                && clause.has(&[You])
                && !clause.has(&[Passive]) =>
        {
            forbids_in_free_order(clause, negator, wants)
        }
        Some((_, verb @ Verb { form: Form::Done, .. })) => {
            forbids_in_passive(clause, verb, negator, wants)
        }
        _ if clause.language.puts_verb_last() => forbids_in_free_order(clause, negator, wants),
        _ => forbids_in_fixed_order(clause, at, negator, wants),
    };
    match forbids {
        true if negator == Needless && verb.is_none() => Mood::Tells,
        true => firm,
        false if may_forbid(clause, at) => Mood::Discourages,
        false => Mood::Tells,
    }
}

/// "No tests cover this": the unknown word is a verb, and what comes before is its subject.
fn lacks(clause: &Clause) -> bool {
    use Role::*;
    let mut roles = clause.roles();
    clause.verb().is_none()
        && roles.next() == Some(No)
        && matches!(roles.next(), Some(Kind(_)))
        && roles.next() == Some(Unknown)
        && matches!(roles.next(), Some(Pronoun | Determiner))
}

/// A negation before a milestone, in a shape that is not known: "don't sneak in a commit".
fn may_forbid(clause: &Clause, at: usize) -> bool {
    use Role::*;
    let is_milestone = |word: &Word| {
        word.role.verb().is_some_and(|verb| verb.act.is_milestone() && verb.form != Form::Done)
    };
    let lead =
        || clause.words.iter().take(at).map(|word| word.role).filter(|role| !role.is_aside());
    let is_addressed =
        clause.marked(Mark::Imperative) || clause.has(&[Please]) && !clause.has(&[Request]);
    let opens = lead().all(|role| matches!(role, Unknown | You | We | Should | Ensure))
        && lead().filter(|role| *role == Unknown).count() < 2;
    is_addressed
        && !is_manner(clause)
        && opens
        && !clause.has(&[Common, Code, Text])
        && clause.words.iter().skip(at).any(is_milestone)
}

fn forbids_in_passive(clause: &Clause, verb: Verb, negator: Role, wants: bool) -> bool {
    use Role::*;
    let is_total = matches!(negator, No | Nothing)
        || clause.has(&[Yet]) && !clause.roles().any(Role::is_nominal);
    let is_named =
        clause.has(&[Literal]) && matches!(verb.act, Act::Edit) || verb.act == Act::Touch;
    let is_impersonal =
        verb.act.is_milestone() && !clause.roles().any(|role| role.is_nominal() && role != Literal);
    // An unknown subject is more likely a thing in the program than a thing in the project.
    let is_foreign_subject = clause.has(&[Unknown])
        && verb.act != Act::Touch
        && !clause.has(&[Literal, Kind(Thing::Folder)]);
    let is_decree = clause.has(&[Passive]) && (is_total || is_named || is_impersonal);
    (is_passive_rule(clause) || wants || is_decree || clause.roles().take(2).eq([Not, Anything]))
        && !is_foreign_subject
}

/// English: the negation comes right before what it forbids, and no other subject before that.
fn forbids_in_fixed_order(clause: &Clause, at: usize, negator: Role, wants: bool) -> bool {
    use Role::*;
    let lead: Vec<_> = clause
        .words
        .iter()
        .take(at)
        .map(|word| word.role)
        .filter(|role| !role.is_aside())
        .collect();
    let is_third_person = clause.verb().is_some_and(|(_, verb)| verb.form == Form::Noun);
    if negator == Nothing
        && (clause.has(&[To]) && !clause.has(&[Should]) || is_third_person)
        && lead.is_empty()
    {
        return false;
    }
    let has_subject = lead.iter().any(|role| role.is_nominal() || *role == Pronoun)
        && !matches!(lead.first(), Some(In | Preposition))
        && !lead.contains(&You);
    let Some((verb_at, verb)) = clause.verb() else { return !has_subject };
    if verb_at < at {
        // "Change nothing", but not "push no longer works".
        return matches!(negator, No | Nothing) && verb.form == Form::Order && !has_subject;
    }
    let mut between = clause.words.iter().take(verb_at).skip(at + 1).map(|word| word.role);
    let is_adjective = |role| {
        verb.form == Form::Noun
            && (matches!(role, New | All | Kind(_) | Determiner | Program | Anything)
                || role == Unknown && verb.act.is_specific()
                || role.has_form(Form::Noun) && verb.act == Act::Build)
    };
    let is_adjacent = between.all(|role| {
        role.is_aside()
            || is_adjective(role)
            || matches!(
                role,
                To | Should | Permit | You | Want | Passive | Colon | Comma | Pause | That
            )
    });
    let is_progressive = verb.form == Form::Noun
        && matches!(negator, Not | Never)
        && clause.words.get(at).is_some_and(|word| !word.text.contains(' '))
        && !wants
        && !lead.contains(&We)
        && !clause.has(&[Passive, Determiner]);
    let is_own_wish =
        wants && clause.has(&[To]) && !clause.has(&[You, We, Ensure]) && !verb.act.is_milestone();
    !has_subject && is_adjacent && !is_progressive && !is_own_wish
}

/// German: objects may come first, so the finite verb shows who acts.
fn forbids_in_free_order(clause: &Clause, negator: Role, wants: bool) -> bool {
    use Role::*;
    let names_doer = clause.has(&[Should]) && !clause.has(&[You, We, Passive, Goes]) && !wants;
    let is_nominal = clause.verb().is_none_or(|(_, verb)| verb.form == Form::Noun)
        && !clause.ends_in_unknown_verb();
    let asks = clause.has(&[Request]) && !clause.has(&[Please]) && negator != Avoid;
    let leads = clause.roles().next().is_some_and(|role| role.negates());
    let is_decree = !is_nominal || leads || negator != Not || clause.has(&[Please, Yet]);
    let is_report = clause.has(&[Goes]) && negator == Not && !clause.has(&[Should]);
    !names_doer
        && !asks
        && !has_subject(clause)
        && !clause.has(&[Common])
        && is_decree
        && !is_report
}
