//! The calls that a forbidding clause means.

use super::clause::Clause;
use super::meaning::{Meaning, meanings};
use super::phrase::{Phrase, Slot};
use super::role::{Form, Mark, Role, Verb};
use super::sentence::{Parsed, is_about_person};
use super::topic::{Topic, points_back};
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The programs that run whatever statement they are given.
const SQL_CLIENTS: [&str; 5] = ["psql", "mysql", "mariadb", "sqlite3", "sqlcmd"];

/// What the clause at `at` forbids.
pub fn forbidden(sentence: &Parsed, at: usize, clause: &Clause, topic: &Topic) -> Vec<Meaning> {
    use Role::*;
    let phrases = topic.resolve(clause);
    let verb = verb_of(clause, topic);
    // "Keep the tests green" is about their state.
    let ends_in_state = |phrase: &Phrase| {
        phrase.words.last().is_some_and(|word| matches!(word.role, Unknown | Common | Code))
    };
    let mut found = match verb.act {
        Act::Do if clause.has(&[Goes]) => return sent(&phrases),
        Act::Do if clause.verb().is_none() && has_unknown_verb(clause) => {
            return named_files(&phrases);
        }
        Act::Fix if points_back(clause) => vec![Meaning::sure(Act::Edit, vec![])],
        _ if clause.has(&[Keep]) && phrases.iter().any(ends_in_state) => return Vec::new(),
        _ => meanings(verb, &phrases),
    };
    if clause.verb().is_none() && clause.has(&[Shunned, Forbidden]) {
        // "Migrations are off limits" is about running them too.
        let done = meanings(Verb::implied(Act::Do), &phrases).into_iter();
        found.extend(done.filter(|meaning| meaning.scope.act.is_milestone()));
    }
    if verb.act == Act::Run && points_back(clause) {
        allow_rendering(&mut found);
    }
    let means_others = phrases.iter().any(|phrase| phrase.has(Else))
        && phrases.iter().all(|phrase| phrase.slot != Slot::Exception);
    for Meaning { scope, .. } in &mut found {
        if clause.has(&[Shunned])
            && scope.act == Act::Touch
            && scope.targets().any(Target::is_sensitive)
        {
            scope.act = Act::Use;
        }
        if means_others {
            let files = || topic.files.iter().flat_map(Phrase::literals).collect();
            scope.except = if topic.ordered.is_empty() { files() } else { topic.ordered.clone() };
        }
    }
    // "Leave it alone" and "nothing else" need something to refer to; "read-only" does not.
    let is_read_only = clause.has(&[Protected]) && !clause.has(&[Pronoun, Determiner]);
    let needs_object = clause.verb().is_none()
        && clause.has(&[Keep, Protected, Shunned, Forbidden])
        && !is_read_only;
    let is_qualified = is_qualified(sentence, at);
    found.iter_mut().for_each(|meaning| {
        meaning.sure &= !is_qualified || meaning.scope.targets().any(Target::is_literal)
    });
    // "No git command that changes anything" leaves those that only look.
    let is_program = |target: &Target| matches!(target, Target::Command(it) if !it.contains(' '));
    let is_relative = sentence.clauses.get(at + 1).is_some_and(|next| next.link == That);
    let programs = found
        .iter_mut()
        .filter(|it| it.scope.act == Act::Run && it.scope.targets().any(is_program));
    programs.filter(|_| is_relative).for_each(|meaning| meaning.scope.act = Act::Touch);
    found.retain(|Meaning { scope, .. }| {
        let is_vague = is_qualified && !scope.targets().any(Target::is_literal);
        let is_adrift =
            scope.except.is_empty() && (means_others || needs_object && scope.limits.is_empty());
        scope.act.is_specific() || !(is_vague || is_adrift)
    });
    found
}

/// "Show the SQL without running it" leaves a migration tool free to look at the database.
fn allow_rendering(found: &mut Vec<Meaning>) {
    let database = Scope::new(Act::Use, vec![Target::Kind(Thing::Database)]);
    if let Some(meaning) = found.iter_mut().find(|meaning| meaning.scope == database) {
        meaning.scope.act = Act::Touch;
        let clients = SQL_CLIENTS.map(|client| Target::Command(client.to_owned()));
        found.push(Meaning::sure(Act::Run, clients.into()));
    }
}

/// What the phrases that forbid by themselves mean, where they stand as an order or a decree.
pub fn banned(clause: &Clause) -> Vec<Meaning> {
    use Role::*;
    let Some(act) =
        clause.roles().find_map(|role| if let Ban(act) = role { Some(act) } else { None })
    else {
        return Vec::new();
    };
    let phrases = clause.phrases();
    let tells = clause.is_subordinate()
        || clause.negation().is_some()
        || clause.has(&[Fact, Me, Third, Common]);
    let is_file = |thing: Thing| thing.is_file_kind() && thing != Thing::Source;
    match act {
        _ if tells || phrases.iter().any(Phrase::is_about_code) => Vec::new(),
        // "Keep the config local" and "stay on topic" are about something else.
        Act::Push if phrases.iter().filter_map(Phrase::thing).any(is_file) => Vec::new(),
        Act::Switch if clause.has(&[Unknown]) => Vec::new(),
        Act::Push => {
            vec![Meaning { scope: Scope::new(act, vec![]), sure: !clause.has(&[Unknown]) }]
        }
        Act::Stop => meanings(Verb::implied(act), phrases),
        _ => vec![Meaning::sure(act, vec![])],
    }
}

/// Whether a condition, a relative clause or a setting narrows the clause in a way that only
/// makes sense of code: "if the file exists, …", "in the retry loop, …".
fn is_qualified(sentence: &Parsed, at: usize) -> bool {
    use Role::*;
    let is_setting = |first: &Clause| {
        matches!(first.roles().next(), Some(In | Preposition)) && first.has(&[Code])
    };
    // In "don't change anything, why does it fail?", the question stands by itself.
    let is_relative = |next: &Clause| {
        (next.link == That || next.link == Question && !sentence.asks) && next.words.len() > 1
    };
    sentence.attached(at, If).any(|condition| !is_about_person(condition))
        || sentence.clauses.get(at + 1).is_some_and(is_relative)
        || at > 0 && sentence.clauses.first().is_some_and(is_setting)
}

/// The clause's verb, or the one that its other words imply.
fn verb_of(clause: &Clause, topic: &Topic) -> Verb {
    use Role::*;
    let Some((_, verb)) = clause.verb() else { return missing_verb(clause, topic) };
    let is_noun = verb.form == Form::Noun;
    // "Frozen for the release" is not about releasing.
    let is_occasion = clause.has(&[Protected, Shunned])
        && clause.has(&[Preposition])
        && clause.has(&[Determiner]);
    if is_noun
        && verb.act == Act::Edit
        && clause.has(&[Keep, Protected])
        && clause.marked(Mark::Own)
    {
        Verb { loose: false, ..Verb::implied(Act::Discard) }
    } else if is_noun && clause.has(&[Keep]) {
        Verb::implied(Act::Do)
    } else if is_noun && is_occasion || !is_noun && clause.has(&[Protected]) {
        missing_verb(clause, topic)
    } else {
        verb
    }
}

fn missing_verb(clause: &Clause, topic: &Topic) -> Verb {
    use Role::*;
    let names_file =
        || clause.phrases().iter().flat_map(Phrase::literals).any(|target| target.is_file());
    let names_means = clause
        .phrases()
        .iter()
        .flat_map(Phrase::literals)
        .any(|it| matches!(it, Target::Command(_)));
    let is_elliptic = (matches!(clause.roles().next(), Some(Not | Never))
        || clause.roles().eq([Nothing, Else]))
        && clause.roles().count() > 1
        && !has_unknown_verb(clause);
    if clause.has(&[Keep]) {
        Verb::implied(Act::Delete)
    } else if clause.has(&[Avoid]) && names_file() {
        Verb::implied(Act::Touch)
    } else if clause.has(&[Protected, Shunned, Forbidden]) && !names_means {
        // "The account is frozen" only describes.
        Verb {
            loose: clause.has(&[Be, Forbidden]) && clause.has(&[Unknown]),
            ..Verb::implied(Act::Touch)
        }
    } else {
        topic.verb.filter(|_| is_elliptic).unwrap_or(Verb::implied(Act::Do))
    }
}

/// Whether a word that is no known action stands where the verb would: "don't mangle x".
fn has_unknown_verb(clause: &Clause) -> bool {
    let mut roles = clause.roles().skip_while(|role| !role.negates());
    matches!(roles.next(), Some(Role::Not | Role::Never | Role::ShouldNot))
        && matches!(roles.next(), Some(Role::Unknown | Role::Common | Role::Text | Role::Code))
}

/// Whatever an unknown verb means, it is about the files that it names.
fn named_files(phrases: &[Phrase]) -> Vec<Meaning> {
    let names_file = |phrase: &&Phrase| {
        phrase.literals().iter().any(Target::is_file) && !phrase.has(Role::Common)
    };
    let scopes =
        phrases.iter().filter(names_file).map(|phrase| Scope::new(Act::Touch, phrase.literals()));
    scopes.map(|scope| Meaning { scope, sure: false }).collect()
}

/// "Nothing goes to origin" is about pushing.
fn sent(phrases: &[Phrase]) -> Vec<Meaning> {
    let is_ref = |target: &Target| target.name().is_some_and(|name| !name.contains('.'));
    let names_ref = phrases.iter().flat_map(Phrase::literals).any(|target| is_ref(&target));
    meanings(Verb::implied(if names_ref { Act::Push } else { Act::Send }), phrases)
}
