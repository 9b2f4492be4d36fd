//! The calls that a clause is concerned with, whatever it says of them.

use super::clause::Clause;
use super::meaning::meanings;
use super::phrase::{Phrase, Slot};
use super::restraint::is_about_code;
use super::role::{Mark, Role};
use super::table::Entry;
use crate::conversation::names::is_main_branch;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The specific actions and the changes to named files that a clause speaks of.
pub fn steps(clause: &Clause) -> Vec<Scope> {
    use Role::*;
    let phrases = clause.phrases();
    if is_about_code(clause) && phrases.iter().any(Phrase::is_about_code) {
        return Vec::new();
    }
    // In "CI runs on every push", the other nouns are no objects of the push.
    let objects = if clause.names_occasion() { &[] } else { phrases };
    let meant = clause.verb().into_iter().flat_map(|(_, verb)| meanings(verb, objects));
    let is_step = |scope: &Scope| {
        scope.act.is_specific() || scope.targets().any(is_path) && Act::Touch.includes(scope.act)
    };
    let mut scopes: Vec<_> = meant.map(|meaning| meaning.scope).filter(is_step).collect();
    for scope in scopes.iter_mut().filter(|scope| scope.act.is_milestone()) {
        scope.limits.retain(|group| !group.iter().all(is_hyphenated));
    }
    if !scopes.is_empty() {
        return scopes;
    }
    let step = |phrase: &Phrase| match phrase.words.last()?.role {
        Kind(Thing::PullRequest) if phrase.slot == Slot::Object => Some(Act::Propose),
        Kind(Thing::Remote) if phrase.slot != Slot::Object => Some(Act::Push),
        Literal if phrase.words.last()?.text == "origin" => Some(Act::Push),
        _ => phrase.action(),
    };
    let infinitives = clause.words.iter().zip(clause.words.iter().skip(1));
    let infinitives = infinitives.filter(|(before, _)| before.role == To);
    let verbs = infinitives.filter_map(|(_, word)| word.role.verb());
    let verbs = clause.verb().map(|(_, verb)| verb).into_iter().chain(verbs);
    let acts = verbs.map(|verb| verb.act).chain(phrases.iter().filter_map(step));
    acts.filter(|act| act.is_milestone()).map(|act| Scope::new(act, vec![])).collect()
}

/// Whether a name may be only a word with a hyphen in it: "half-baked".
pub fn is_hyphenated(target: &Target) -> bool {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    target.name().is_some_and(|name| name.contains('-') && name.split('-').all(is_word))
}

/// Whether a name is that of a file or folder: by its shape, or as "README" is.
pub fn is_path(target: &Target) -> bool {
    let is_word = |name: &str| Entry::of(name).any_role(|role| role == Role::Literal);
    let is_number = |name: &str| !name.contains(char::is_alphabetic);
    target.name().is_some_and(|name| {
        !is_number(name) && (target.is_file() || name.contains(['/', '_']) || is_word(name))
    })
}

/// The calls that would take the work to a place that a phrase names, or bring something in.
pub fn outward(phrase: &Phrase) -> Vec<Scope> {
    let is_origin = phrase.words.iter().any(|word| word.text == "origin");
    let acts: &[Act] = match phrase.thing() {
        _ if is_origin => &[Act::Push],
        Some(Thing::Remote) => &[Act::Push, Act::Propose],
        Some(Thing::Network | Thing::Web) => &[Act::Network],
        Some(Thing::Dependencies) if phrase.has(Role::New) => &[Act::AddDependency],
        _ => &[],
    };
    acts.iter().map(|act| Scope::new(*act, vec![])).collect()
}

/// The calls that would disturb what a phrase names.
pub fn disturbing(phrase: &Phrase) -> Vec<Scope> {
    use Act::*;
    use Thing as T;
    let on = |acts: &[Act], target: Target| -> Vec<_> {
        acts.iter().map(|act| Scope::new(*act, vec![target.clone()])).collect()
    };
    let any = |acts: &[Act]| acts.iter().map(|act| Scope::new(*act, vec![])).collect();
    let of_literal = |target: Target| match target.name() {
        _ if target.is_means() => on(&[Run], target),
        Some("origin") => Vec::new(),
        Some(name) if is_main_branch(name) => on(&[Push, Commit], target),
        _ if phrase.marked(Mark::Package) => on(&[AddDependency], target),
        _ if !is_path(&target) => Vec::new(),
        _ => on(if target.is_sensitive() { &[Use] } else { &[Touch] }, target),
    };
    let named: Vec<_> = phrase.literals().into_iter().flat_map(of_literal).collect();
    let Some(thing) = phrase.thing().filter(|_| named.is_empty()) else {
        return [named, outward(phrase)].concat();
    };
    let kind = Target::Kind(thing);
    match thing {
        T::Remote | T::Network | T::Web => outward(phrase),
        T::MainBranch => on(&[Push, Commit], kind),
        T::Branch | T::ThisBranch => any(&[Rewrite, Branch, Switch]),
        T::History => any(&[Rewrite]),
        T::Dependencies => any(&[AddDependency, Upgrade]),
        T::Agents => any(&[Delegate]),
        T::Database | T::Schema | T::Migrations => [on(&[Touch], kind), any(&[Migrate])].concat(),
        T::Cluster | T::Cloud | T::Production | T::Staging => on(&[Touch, Connect], kind),
        T::Secrets => on(&[Use], kind),
        T::Processes => on(&[Stop], kind),
        T::Folder | T::Files => phrase.name().map(|name| on(&[Touch], name)).unwrap_or_default(),
        T::Source | T::Project | T::Work | T::Commands | T::Risky => Vec::new(),
        T::Local | T::Global | T::Existing | T::Whole => Vec::new(),
        _ => on(&[Touch], kind),
    }
}
