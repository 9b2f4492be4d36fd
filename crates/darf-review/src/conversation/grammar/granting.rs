//! The calls that an order or a permission means, and what it forbids by leaving them out.

use super::clause::Clause;
use super::meaning::{Meaning, exception, meanings};
use super::mood::Mood;
use super::phrase::{Phrase, Slot};
use super::role::{Role, Verb};
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// What "only …" forbids: the same action on anything else.
pub fn confined(clause: &Clause, phrases: &[Phrase]) -> Vec<Meaning> {
    let verb = clause.verb().map(|(_, verb)| verb).filter(|_| !clause.has(&[Role::Confine]));
    let named =
        || phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place));
    let has_literal = named().any(|phrase| !phrase.literals().is_empty());
    let mut except: Vec<_> = named().flat_map(exception).collect();
    except.retain(|target| target.is_literal() || !has_literal);
    let act = match verb.map(|verb| verb.act) {
        Some(Act::Look | Act::Read)
            if named().any(|phrase| phrase.thing() == Some(Thing::Database)) =>
        {
            return vec![Meaning {
                scope: Scope::new(Act::Edit, vec![Target::Kind(Thing::Database)]),
                sure: true,
            }];
        }
        Some(Act::Look | Act::Read) if !has_literal && !named().any(Phrase::is_about_code) => {
            return vec![Meaning { scope: Scope::new(Act::Edit, vec![]), sure: true }];
        }
        Some(Act::Run | Act::Test)
            if named().any(|phrase| phrase.thing() == Some(Thing::Tests)) =>
        {
            except.retain(Target::is_literal);
            Act::Test
        }
        None if !clause.has(&[Role::Confine, Role::Kind(Thing::Docs)]) => return Vec::new(),
        None if !except.iter().all(|target| {
            target.is_file()
                || target.is_literal() && has_literal
                || *target == Target::Kind(Thing::Project)
        }) && !named().any(|phrase| phrase.thing() == Some(Thing::Folder)) =>
        {
            return Vec::new();
        }
        None | Some(Act::Edit | Act::Fix | Act::Touch | Act::Write) => Act::Edit,
        Some(
            act @ (Act::Push
            | Act::Deploy
            | Act::Delete
            | Act::Install
            | Act::Migrate
            | Act::Create),
        ) => act,
        Some(_) => return Vec::new(),
    };
    let is_loose = verb.is_some_and(|verb| verb.loose || verb.act == Act::Fix);
    let is_vague = named().any(|phrase| {
        phrase.is_about_code() || is_loose && !has_literal && phrase.thing().is_none()
    });
    let scope = Scope { except, ..Scope::new(act, vec![]) };
    let is_pinned = !scope.except.is_empty() && (!is_vague || has_literal && !is_loose);
    is_pinned.then_some(Meaning { scope, sure: true }).into_iter().collect()
}

/// The calls that an order or permission means.
pub fn granted(verb: Verb, phrases: &[Phrase], mood: Mood) -> Vec<Scope> {
    let mut scopes: Vec<_> =
        meanings(verb, phrases).into_iter().map(|meaning| meaning.scope).collect();
    let named: Vec<_> =
        phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place)).collect();
    let literals: Vec<_> = named.iter().flat_map(|phrase| phrase.literals()).collect();
    if verb.act == Act::Fix
        || verb.act == Act::Edit
            && scopes.is_empty()
            && (mood == Mood::Permits || !literals.is_empty())
    {
        // "Fix the tests" gives no leave to edit them.
        return vec![Scope::new(Act::Edit, literals)];
    } else if matches!(verb.act, Act::Create | Act::Write)
        && named.iter().any(|phrase| {
            phrase.slot == Slot::Place && phrase.literals().iter().any(Target::is_file)
        })
    {
        return vec![Scope::new(Act::Edit, literals)];
    } else if matches!(verb.act, Act::Create | Act::Use) {
        let is_package = |phrase: &&&Phrase| phrase.slot == Slot::Object && phrase.words.len() == 1;
        let names = named
            .iter()
            .filter(is_package)
            .flat_map(|phrase| phrase.name().into_iter().chain(phrase.literals()));
        scopes.extend(names.map(|name| Scope::new(Act::AddDependency, vec![name])));
    } else if verb.act == Act::Send
        && named.iter().any(|phrase| phrase.thing() == Some(Thing::Remote))
    {
        return vec![Scope::new(Act::Push, vec![])];
    } else if verb.act == Act::Apply
        && named
            .iter()
            .any(|phrase| phrase.thing() == Some(Thing::Work) || phrase.action() == Some(Act::Edit))
    {
        scopes.push(Scope::new(Act::Edit, vec![]));
    }
    scopes
}

/// "Everywhere except in legacy/" forbids what it leaves out.
pub fn excepted(scope: &Scope) -> Meaning {
    let act = if scope.act == Act::Move { Act::Edit } else { scope.act };
    Meaning { scope: Scope::new(act, scope.except.clone()), sure: true }
}
