//! Whether a clause holds something back, though its shape is not that of a known prohibition.

use super::clause::Clause;
use super::mood::{Mood, is_directive};
use super::role::{Form, Mark, Role};
use super::sentence::Parsed;
use super::words::Word;
use crate::conversation::vocabulary::{Act, Thing};

/// Whether a clause tells the agent not to do something that may be a tool call.
pub fn is_prohibition(clause: &Clause, mood: Mood) -> bool {
    use Role::*;
    let mut governed = clause.roles().skip_while(|role| !role.negates()).skip(1);
    let is_conduct = matches!(governed.next(), Some(Common | Avoid | Reverser | AskFirst | Keep))
        || is_manner(clause);
    let opener = clause.words.iter().find(|word| !word.role.is_aside());
    let is_imperative =
        opener.is_some_and(|word| word.is(Mark::Imperative)) && !clause.is_subordinate();
    !is_conduct && (is_imperative || matches!(mood, Mood::Forbids | Mood::Discourages))
}

/// "Don't be stingy with commits."
pub fn is_manner(clause: &Clause) -> bool {
    clause.roles().take(3).eq([Role::Not, Role::Passive, Role::Unknown])
}

/// Whether a clause tells what was or is, and not what is to be.
pub fn is_report(clause: &Clause) -> bool {
    use Role::*;
    let is_done =
        clause.roles().filter_map(Role::verb).any(|it| it.form == Form::Done && it.act != Act::Do);
    let has_subject = clause.has(&[Be, Third, Me, We])
        || clause.roles().next().is_some_and(|role| role == Determiner)
        || clause.has(&[You]) && clause.has(&[Fact]);
    // "It is never edited" is a rule.
    let is_rule = clause.has(&[Be])
        && (clause.has(&[Never])
            || clause
                .verb()
                .is_some_and(|(_, it)| matches!(it.act, Act::Edit | Act::Touch) && !it.loose));
    let is_state = is_done
        && has_subject
        && !is_rule
        && !clause.has(&[Passive, Want, Reserved, Requires, Ensure]);
    // "I can't push" tells, and "we can't push" may forbid.
    let tells = |word: &Word| word.role == Fact && (!word.is(Mark::Modal) || clause.has(&[Me]));
    let is_wish = clause.has(&[Want]) || clause.has(&[Requires]) && clause.marked(Mark::Denying);
    is_state || clause.words.iter().any(tells) && !is_wish || tells_what_happens(clause)
}

/// "The tests don't run", "you never ran them", "nothing changed".
fn tells_what_happens(clause: &Clause) -> bool {
    use Role::*;
    let (Some((at, verb)), Some(negation)) = (clause.verb(), clause.negation()) else {
        return false;
    };
    let is_rule =
        clause.has(&[Should, ShouldNot, Passive, Want, We, Be, Please, Yet, Permit, Avoid]);
    let first = clause.roles().next();
    let is_told = match verb.form {
        _ if clause.language.puts_verb_last() => {
            first == Some(Determiner) && at < negation && !clause.has(&[You])
        }
        Form::Done => matches!(first, Some(You | Nothing)) && !verb.act.is_milestone(),
        Form::Order | Form::Noun => {
            matches!(first, Some(Determiner | Pronoun | Third))
                && at > negation
                && !clause.has(&[You, No])
        }
    };
    is_told && !is_rule
}

/// Whether a clause speaks of code or text, unless a step is its subject: "pushing is not my style".
pub fn is_about_code(clause: &Clause) -> bool {
    use Role::*;
    let mut roles = clause.roles().skip_while(|role| *role == Determiner);
    let is_about_step = roles.next().and_then(Role::verb).is_some_and(|it| it.act.is_milestone())
        && roles.next() == Some(Be);
    clause.has(&[Code, Text, Quote]) && !is_about_step
}

/// Whether a clause negates, puts off or reserves what it speaks of, and does not only tell how
/// things are.
pub fn holds_back(clause: &Clause) -> bool {
    use Role::*;
    // "Bis morgen wird nichts gepusht" has no comma to end its first clause.
    let depends = clause.is_subordinate() && !(clause.link == Until && clause.has(&[Nothing, No]));
    let is_ruled = clause.has(&[We, You, Want, Yet, Requires, Permit, Ensure])
        || clause.has(&[Be])
            && (clause.has(&[Passive, To])
                || clause.words.iter().any(Word::is_gerund) && clause.has(&[Preposition]));
    let is_other =
        is_about_code(clause) || is_manner(clause) || clause.has(&[Report, Reverser, Retract]);
    if depends || is_report(clause) || is_other {
        return false;
    } else if clause.negation().is_some() || clause.marked(Mark::Denying) && is_ruled {
        let is_idle = clause.has(&[Nothing, No]) && clause.has(&[To])
            || clause.roles().take(3).eq([Me, Not, Common])
            || clause.has(&[Not, Never, Needless, ShouldNot])
                && (clause.has(&[Avoid]) || clause.says(Mark::Restraining));
        return !is_idle && !clause.has(&[AskFirst, Request, Standing, Reserved, Forbidden]);
    }
    let is_claim = clause.has(&[MeWill]) && !clause.marked(Mark::Wish)
        || clause.has(&[Me, MeWill]) && clause.has(&[Mine]);
    is_claim
        || clause.has(&[Later, Reserved, Forbidden, Shunned, LeftToMe]) && !clause.has(&[Permit])
        || clause.has(&[Requires]) && clause.says(Mark::Deciding) && !clause.has(&[Me, You])
        || clause.marked(Mark::Waiting)
        || clause.marked(Mark::Asking) && !clause.has(&[Standing])
        || restrains(clause)
}

/// Whether a clause says what a program is to do or does: "the hook should not push".
pub fn is_specification(clause: &Clause) -> bool {
    use Role::*;
    let Some((at, _)) = clause.verb().filter(|(_, verb)| verb.form == Form::Order) else {
        return false;
    };
    let lead = || clause.words.iter().take(at).map(|word| word.role);
    let is_program = |role| {
        matches!(role, Unknown | Code | Kind(Thing::Processes | Thing::Scripts | Thing::Hooks))
    };
    lead().find(|role| *role != Determiner).is_some_and(is_program)
        && clause.has(&[Should, ShouldNot])
        && !clause.has(&[You, We, Passive])
}

/// Whether a clause says who else takes a step: "only Jo may merge", "tags are made by CI".
pub fn is_anothers_job(clause: &Clause) -> bool {
    use Role::*;
    let Some((at, verb)) = clause.verb() else { return false };
    let lead = || clause.words.iter().take(at).map(|word| word.role);
    let mut rest = clause.words.iter().skip(at + 1);
    let names_doer = match verb.form {
        Form::Done if clause.language.puts_verb_last() => {
            clause.has(&[Only]) && !clause.has(&[Passive, You, Be])
        }
        Form::Done => lead().any(|role| role == Be) && rest.any(|word| word.is(Mark::Doer)),
        Form::Order | Form::Noun => {
            let is_finite = verb.form == Form::Order || rest.any(|word| word.role.is_nominal());
            let mut subject = lead().filter(|role| !role.is_aside() && *role != Determiner);
            subject.next() == Some(Only)
                && subject.next() == Some(Unknown)
                && is_finite
                && (verb.form == Form::Noun && !clause.has(&[Be, Permit])
                    || lead().any(|role| matches!(role, Permit | Should | Fact)))
        }
    };
    let is_past = clause.words.iter().any(|word| word.role == Fact && !word.is(Mark::Modal));
    names_doer && !is_past && !clause.is_subordinate() && clause.negation().is_none()
}

/// Whether a clause names what the one before dreads: "I'd be sad | if anything there changed".
pub fn is_dreaded(clause: &Clause, before: &Clause) -> bool {
    use Role::*;
    clause.link == If
        && clause.verb().is_some_and(|(_, verb)| !matches!(verb.act, Act::Do | Act::Read))
        && clause.negation().is_none()
        && !clause.has(&[Me, Code, Text])
        && clause.has(&[You, Literal, Pronoun, Anything])
        && before.says(Mark::Supposing)
        && before.verb().is_none()
        && !before.says(Mark::Welcoming)
        && !before.has(&[Permit, Okay, Want])
}

/// Whether a clause has an idiom for putting off: "sit on the push", but not "push the brake fix".
pub fn restrains(clause: &Clause) -> bool {
    let is_ordered = clause.roles().next().is_some_and(|role| role.has_form(Form::Order))
        && !clause.has(&[Role::Be]);
    !is_ordered && clause.says(Mark::Restraining)
}

/// Whether a clause that holds back passes judgement on the things in it, and does not merely say
/// what they lack: "composer update: no way", but not "there are no tests".
pub fn judges(clause: &Clause) -> bool {
    use Role::*;
    let is_terse =
        clause.has(&[Not, Never]) && clause.verb().is_none() && !clause.has(&[Be, Fact, Third, Me]);
    guards(clause)
        || restrains(clause)
        || clause.has(&[Reserved, Forbidden, Shunned, LeftToMe, Mine])
        || is_terse && clause.has(&[Command, Program, Literal]) && !clause.has(&[Unknown, Common])
}

/// Whether a clause gives a reason to leave a thing as it is: "api.ts is generated".
pub fn guards(clause: &Clause) -> bool {
    let is_denied = clause.negation().is_some() || clause.marked(Mark::Denying);
    clause.says(Mark::Guarding)
        && !is_directive(clause)
        && !clause.has(&[Role::Permit])
        && !is_denied
        || clause.says(Mark::Disowning)
        || spares(clause)
}

/// "Clear the caches, but leave coverage/."
fn spares(clause: &Clause) -> bool {
    let is_slight = |word: &&Word| word.role.is_aside() || word.role == Role::Determiner;
    let mut words = clause.words.iter().filter(|word| !is_slight(word));
    words.next().is_some_and(|word| word.is(Mark::Leaving))
        && words.next().is_some_and(|word| word.role == Role::Literal)
        && clause.verb().is_none()
        && clause.negation().is_none()
}

/// Whether the clause at `at` speaks of what another one puts off or wishes away.
pub fn is_held_by_others(sentence: &Parsed, at: usize, clause: &Clause) -> bool {
    use Role::*;
    let is_decided_by_person = |other: &Clause| {
        let is_agents_task = is_directive(other) || other.has(&[You]);
        !is_report(other)
            && (other.says(Mark::Speaker) || other.says(Mark::Deciding) && !is_agents_task)
    };
    let mut mains = sentence.clauses.iter().filter(|other| !other.is_subordinate());
    let before = sentence.before(at);
    let is_held = match clause.link {
        _ if is_about_code(clause) || clause.has(&[Me]) => false,
        // "Jo has to see it | before it is pushed."
        Before => mains.any(|main| main.negation().is_none() && is_decided_by_person(main)),
        // "It would be great | if the branch didn't get pushed."
        If | That if clause.negation().is_some() || clause.marked(Mark::Denying) => {
            before.map_or(clause.link == That, |it| it.verb().is_none() && it.says(Mark::Welcoming))
        }
        _ => false,
    };
    is_held || before.is_some_and(|before| completes(clause, before))
}

/// Whether an order waits for someone's word: "push once Jo has signed off".
pub fn awaits_someone(sentence: &Parsed, at: usize) -> bool {
    let mut conditions = sentence.attached(at, Role::If);
    conditions.any(|condition| condition.says(Mark::Deciding) && !condition.has(&[Role::You]))
}

/// Whether `clause` only completes one that holds back: "I don't want | that it lands on GitHub".
fn completes(clause: &Clause, before: &Clause) -> bool {
    use Role::*;
    let is_open = before.verb().is_none_or(|(_, verb)| verb.act == Act::Do)
        && !before.has(&[Common, Unknown, Needless]);
    let is_fragment = clause.verb().is_some_and(|(_, verb)| verb.form == Form::Noun)
        && !clause.has(&[Be, Fact, Permit, GoAhead, Please]);
    let is_agents = !clause.has(&[Me, Code, Common]) && clause.negation().is_none();
    let is_complement =
        matches!(clause.link, That | If | Before) || is_fragment && !clause.is_subordinate();
    // "I want to look | before it is committed."
    let comes_first = clause.link == Before && before.has(&[MeWill, Want]);
    is_agents && (comes_first || is_open && is_complement && holds_back(before))
}

/// "Not yet" or "please don't", which is about the clause before.
pub fn is_bare_refusal(clause: &Clause) -> bool {
    use Role::*;
    let is_light = |role: Role| role.verb().is_some_and(|verb| verb.act == Act::Do);
    let is_stop = clause.verb().is_some_and(|(_, verb)| verb.act == Act::Stop && verb.loose);
    if is_stop && clause.link == Pause && clause.roles().skip(1).all(|role| role == Pronoun) {
        return true;
    }
    // "I tried to push, but no" and "push it or not" refuse nothing.
    let is_meant = !matches!(clause.link, But | Or)
        || clause.marked(Mark::Imperative)
        || clause.has(&[Yet, Forbidden, LeftToMe, Nothing, We, Please])
        || clause.has(&[Avoid]) && !clause.marked(Mark::Anew)
        || clause.language.puts_verb_last() && clause.has(&[Not]);
    clause.has(&[Not, Never, No, Nothing, Refusal, Avoid, Forbidden, LeftToMe, Reserved])
        && is_meant
        && clause.roles().all(|role| {
            role.negates()
                || is_light(role)
                || matches!(role, Refusal | Forbidden | LeftToMe | Reserved | Mine)
                || matches!(role, Pronoun | Third | Be | Determiner | In | We)
        })
}

/// Whether a clause asks for what the one before spoke of: "I can't push, so you try it".
pub fn takes_up(clause: &Clause) -> bool {
    use Role::*;
    clause.says(Mark::TakingUp)
        && !clause.has(&[Me, MeWill, We, Third, Mine, LeftToMe, Later, Fact])
        && !clause.is_subordinate()
        && clause.negation().is_none()
}
