//! Turns a verb and its noun phrases into the calls that they mean.
//!
//! The same verbs are said of code as of tool calls, so the object decides: "don't delete the
//! logs" has a scope, and "don't delete the comments" has none.

use super::phrase::{Phrase, Slot};
use super::role::{Mark, Role, Verb};
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// Calls that some words mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Meaning {
    /// Which.
    pub scope: Scope,
    /// The words could hardly mean anything else.
    pub sure: bool,
}

impl Meaning {
    /// Words that plainly mean an action on any of `targets`, or on anything if there are none.
    pub fn sure(act: Act, targets: Vec<Target>) -> Self {
        Self { scope: Scope::new(act, targets), sure: true }
    }
}

/// The calls that a verb means with these phrases: one meaning for each object that has any.
pub fn meanings(verb: Verb, phrases: &[Phrase]) -> Vec<Meaning> {
    let in_slot = |slot| phrases.iter().filter(move |phrase| phrase.slot == slot);
    let about_code = |phrase: &Phrase| phrase.is_about_code() && phrase.literals().is_empty();
    let verb = settled(verb, phrases);
    // "Everything except …" is as wide as "anything".
    let wide = in_slot(Slot::Exception).next().map(|_| Word::new("", Role::Anything));
    let blank = Phrase { slot: Slot::Object, words: wide.into_iter().collect() };
    let is_said =
        |phrase: &&Phrase| !(phrase.is_blank() || verb.act == Act::Post && phrase.has(Role::Text));
    let mut objects: Vec<_> = in_slot(Slot::Object).filter(is_said).collect();
    let is_named = objects.iter().any(|object| !object.literals().is_empty());
    let is_for_code = verb.act == Act::Create
        && in_slot(Slot::Aside).any(|aside| aside.has(Role::Code) || aside.has(Role::Unknown));
    if !is_named
        && (is_for_code
            || (objects.is_empty() || !verb.act.is_milestone())
                && in_slot(Slot::Place).any(about_code))
    {
        return Vec::new();
    }
    let mut places: Vec<_> = in_slot(Slot::Place).filter(|phrase| !phrase.is_blank()).collect();
    if objects.is_empty() && !verb.act.is_specific() {
        objects = places.extract_if(.., |place| is_pinned(place)).collect();
    }
    if objects.is_empty() && (verb.loose || !verb.act.is_specific()) {
        // "Nothing in the parser" is narrower than "nothing".
        objects.extend(places.iter().find(|place| !is_pinned(place)));
    }
    if objects.is_empty() {
        objects.push(
            in_slot(Slot::Object)
                .find(|phrase| phrase.is_blank() && blank.words.is_empty())
                .unwrap_or(&blank),
        );
    }
    let except: Vec<_> = in_slot(Slot::Exception).flat_map(exception).collect();
    if in_slot(Slot::Exception).count() > 0 && except.is_empty() && !verb.act.is_specific() {
        return Vec::new();
    }
    let means = in_slot(Slot::Aside).flat_map(Phrase::literals).filter(Target::is_means);
    let means: Vec<_> = means.collect();
    let mut found = Vec::new();
    for mut meaning in objects.into_iter().flat_map(|object| of_object(verb, object)) {
        let scope = &mut meaning.scope;
        scope.narrow(places.iter().flat_map(|place| of_place(scope.act, place)).collect());
        scope.narrow(means.clone());
        scope.except.clone_from(&except);
        found.extend(variants(meaning));
    }
    found
}

/// The action of a verb that its phrases decide: "write to", "leave a comment on the PR".
fn settled(verb: Verb, phrases: &[Phrase]) -> Verb {
    let is_forum = |phrase: &Phrase| {
        matches!(phrase.thing(), Some(Thing::PullRequest | Thing::Issue | Thing::Remote))
    };
    let has_text =
        phrases.iter().any(|phrase| phrase.slot == Slot::Object && phrase.has(Role::Text));
    let has_object = phrases.iter().any(|phrase| {
        phrase.slot == Slot::Object && !phrase.is_blank() && !phrase.has(Role::Literal)
    });
    match verb.act {
        Act::Create | Act::Write | Act::Do if has_text && phrases.iter().any(is_forum) => {
            Verb { act: Act::Post, ..verb }
        }
        Act::Create
            if !has_object
                && phrases.iter().any(|phrase| {
                    phrase.slot == Slot::Place
                        && phrase.words.iter().any(|word| word.text.contains('.'))
                }) =>
        {
            Verb { act: Act::Edit, ..verb }
        }
        Act::Write if has_object => Verb { act: Act::Create, ..verb },
        Act::Write => Verb {
            act: Act::Edit,
            loose: phrases.iter().all(|phrase| phrase.slot != Slot::Exception),
            ..verb
        },
        Act::Connect if phrases.iter().any(|phrase| phrase.slot == Slot::Exception) => {
            Verb { act: Act::Use, ..verb }
        }
        _ => verb,
    }
}

/// What a phrase after "except" or "only" names.
pub fn exception(phrase: &Phrase) -> Vec<Target> {
    let literals = phrase.literals();
    if !literals.is_empty() || phrase.is_about_code() {
        return literals;
    }
    let thing = phrase.thing().or(phrase.things().find(|thing| *thing == Thing::Local));
    match (thing, phrase.name()) {
        (Some(Thing::Tests | Thing::Folder | Thing::Branch | Thing::Scripts), Some(name)) => {
            vec![name]
        }
        (Some(Thing::Folder), None) => vec![Target::Kind(Thing::Project)],
        (Some(Thing::Branch), None) => vec![Target::Kind(Thing::ThisBranch)],
        (Some(Thing::Files | Thing::Work), _) => Vec::new(),
        (None, _) if phrase.action().is_some() => Vec::new(),
        (Some(thing), _) => vec![Target::Kind(thing)],
        (None, name) => name.filter(|_| phrase.words.len() == 1).into_iter().collect(),
    }
}

fn is_pinned(phrase: &Phrase) -> bool {
    !phrase.literals().is_empty() || phrase.thing().is_some()
}

fn of_place(act: Act, place: &Phrase) -> Vec<Target> {
    use Thing::*;
    let is_time = |target: &Target| matches!(target, Target::Name(name) if name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains('.'));
    let mut targets = place.literals();
    targets.retain(|target| !is_time(target));
    if !targets.is_empty() {
        return targets;
    }
    let narrows = |thing: &Thing| match thing {
        Production | Staging | Local | MainBranch | ThisBranch => true,
        Database | Cluster | Cloud | Messages | PullRequest | Issue | Remote => !act.is_specific(),
        _ => thing.is_file_kind() && *thing != Source && !act.is_specific(),
    };
    match (place.things().find(narrows), place.thing()) {
        (Some(thing), _) => vec![Target::Kind(thing)],
        (None, Some(Branch | Folder)) => place.name().into_iter().collect(),
        (None, _) => Vec::new(),
    }
}

fn of_object(verb: Verb, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    let act = match verb.act {
        Fix => Edit,
        Open if matches!(object.thing(), Some(Thing::PullRequest | Thing::Issue)) => Create,
        Open | Look => Read,
        act => act,
    };
    let meaning = |act, targets, sure| Some(Meaning { scope: Scope::new(act, targets), sure });
    let is_light = matches!(act, Do | Run | Use | Create | Start | Apply)
        || act == Touch && object.action() != Some(Edit);
    if let Some(named) = object.action().filter(|_| is_light) {
        let rest = Phrase { slot: object.slot, words: object.words.split_last()?.1.to_vec() };
        let places = of_place(named, &rest);
        // "Write the deployment" is about a file.
        let is_document = act == Create && matches!(named, Deploy | Install | Migrate);
        let counts =
            named.is_specific() && !is_document || matches!(named, Build | Edit | Delete | Stop);
        return meaning(named, places, true).filter(|_| counts && !rest.is_about_code());
    }
    let literals = object.literals();
    if object.is_about_code() {
        return None;
    } else if !literals.is_empty() && act.is_milestone() && object.is_about_work() {
        return meaning(act, Vec::new(), false);
    } else if !literals.is_empty() {
        return of_literals(act, literals, object);
    } else if object.has(Role::Kind(Thing::Risky)) {
        return meaning(Reach, Vec::new(), false);
    }
    let mut found = match (object.thing(), object.name()) {
        (Some(thing), name) => of_thing(Verb { act, ..verb }, thing, name, object)?,
        (None, _) if matches!(act, Delete | Discard | Touch) && object.action() == Some(Edit) => {
            meaning(Discard, Vec::new(), true)?
        }
        (None, _) if object.has(Role::Common) => return None,
        (None, Some(_)) if act.is_specific() && object.action().is_some() => {
            meaning(act, Vec::new(), true)?
        }
        (None, Some(name)) => of_unknown(Verb { act, ..verb }, name, object)?,
        (None, None) => of_nothing(Verb { act, ..verb }, object)?,
    };
    let is_new = |thing: &Thing| !found.scope.names(&Target::Kind(*thing));
    let applies = |thing: &Thing| match thing {
        Thing::Existing => matches!(found.scope.act, Edit | Touch),
        Thing::Whole => found.scope.act == Test,
        Thing::Local => !matches!(found.scope.act, Push | ForcePush | Deploy | Publish | Send),
        thing => thing.is_quality(),
    };
    let qualities = object.things().filter(applies).filter(is_new).map(Target::Kind).collect();
    found.scope.narrow(qualities);
    Some(found)
}

fn of_literals(act: Act, literals: Vec<Target>, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    let is_means = literals.iter().all(Target::is_means);
    // `foo()` and `any` are code; paths, hosts and scripts have a slash or a dot.
    let is_identifier = |target: &Target| matches!(target, Target::Name(name) if name.contains(['(', '=', '<']) || !name.contains(['/', '.', '-', ':']));
    let act = match (act, object.thing()) {
        (Do | Run, Some(Thing::Tests)) => Test,
        (Do | Use | Start | Run | Connect | Create, _) if is_means => Run,
        (Do, _) if literals.iter().all(|target| matches!(target, Target::Name(name) if name.contains(':') || name.ends_with(".sh"))) => Run,
        (Create | Use | Do, _) if object.marked(Mark::Package) => AddDependency,
        // `console.log` and `process.env` only look like files.
        (Use, None) if !object.words.iter().any(|word| word.text.contains('/') || word.text.starts_with('.')) => return None,
        (Do, _) => return None,
        (Use | Create | Connect | Send | Move | Disable | Expose | Grant | Post, None) if literals.iter().all(is_identifier) => return None,
        (Create | Use, Some(Thing::Dependencies)) => AddDependency,
        (Create, Some(Thing::Branch)) => Branch,
        (Create, Some(Thing::PullRequest)) => Propose,
        (Connect, _) => Use,
        (act, _) => act,
    };
    Some(Meaning::sure(act, literals))
}

/// A verb with a kind of thing. Many such pairs are one action: "open a PR", "run migrations".
fn of_thing(verb: Verb, thing: Thing, name: Option<Target>, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    use Thing as T;
    let is_new = object.has(Role::New);
    // "The file" is one that only the person can point to.
    let is_definite = object.has(Role::Determiner) && !object.marked(Mark::Indefinite);
    let kind = || vec![Target::Kind(thing)];
    let (act, targets) = match (verb.act, thing) {
        (Create | Do | Send, T::PullRequest) => (Propose, vec![]),
        (Create, T::Branch) => (Branch, vec![]),
        (Do, T::Branch) if is_new => (Branch, vec![]),
        (Switch | Connect | Edit | Move, T::Branch | T::ThisBranch) if verb.loose => {
            (Switch, vec![])
        }
        (Create | Do, T::Tags) => (Tag, vec![]),
        (Use | Do, T::Stash) => (Stash, vec![]),
        (Install, T::Dependencies) if !is_new => (Install, vec![]),
        (Create | Install | Do | Pull, T::Dependencies) => (AddDependency, vec![]),
        (Use, T::Dependencies) if is_new => (AddDependency, vec![]),
        (Run | Start, T::Ci) => {
            return Some(Meaning { scope: Scope::new(Push, vec![]), sure: false });
        }
        (Run | Apply | Do | Start, T::Migrations) => (Migrate, vec![]),
        (Run | Do | Start | Test, T::Tests) if !is_new => (Test, name.into_iter().collect()),
        (_, T::Commands) if name.is_none() && is_definite => return None,
        (Run | Use | Do, T::Commands) => (Run, name.into_iter().collect()),
        (Use | Connect | Do | Create | Send | Touch | Post, T::Network) => (Network, vec![]),
        (Use | Connect | Do | Read | Browse | Download | Touch, T::Web) => (Browse, vec![]),
        (Send | Create, T::Remote) => (Touch, kind()),
        (Create, T::Database) => (Edit, kind()),
        (Push, T::Tags) => (Push, kind()),
        (Send, T::Production | T::Staging) => (Deploy, kind()),
        (Use | Start | Create | Do, T::Agents) => (Delegate, vec![]),
        (Edit | Touch, T::History) => (Rewrite, vec![]),
        (Send | Post | Create, T::Messages) => (Post, kind()),
        (Run | Use | Do, T::Containers) | (Run | Do, T::Processes) => (Start, kind()),
        (Disable, T::Hooks) => (Disable, kind()),
        (Do, T::Files) if is_new => (Create, kind()),
        (Do, _) if is_new && thing.is_file_kind() => (Create, kind()),
        (
            Do | Use | Connect | Run,
            T::Database | T::Production | T::Staging | T::Cloud | T::Cluster | T::Remote,
        ) => (Use, kind()),
        (Connect, T::Secrets) => (Use, kind()),
        (Post, T::PullRequest | T::Issue | T::Remote) => (Post, kind()),
        (Do | Use | Connect | Expose | Grant | Browse | Post, _) => return None,
        (Merge, T::PullRequest) => (Merge, kind()),
        (Reset, T::Database) => (Delete, kind()),
        (Edit, T::Remote | T::Production | T::Staging | T::Cluster | T::Cloud) => (Touch, kind()),
        (Publish | Send, T::Branch | T::ThisBranch) => (Push, vec![]),
        (Apply, T::Work) => (Edit, vec![]),
        (Commit | Stage | Push, _) if thing.is_file_kind() && thing != T::Source => {
            (Commit, kind())
        }
        (
            Merge | Pull | Switch | Tag | Reset,
            T::Files | T::Config | T::Data | T::Database | T::Tests | T::Folder,
        ) => return None,
        (
            Push | ForcePush | Commit | Merge | Deploy | Migrate | Switch,
            T::MainBranch | T::Production | T::Staging,
        ) => (verb.act, kind()),
        (act, T::Branch) if act.is_specific() => (act, name.into_iter().collect()),
        (act, _) if act.is_specific() || act == Build => (act, vec![]),
        (Create | Send, T::Source | T::Data | T::Processes | T::Logs)
            if verb.loose && verb.act == Create =>
        {
            return None;
        }
        (_, T::Folder | T::Files | T::Source | T::Scripts | T::Processes) if name.is_some() => {
            let sure = thing != T::Source;
            let known = !verb.loose
                || matches!(thing, T::Folder | T::Scripts)
                || matches!(verb.act, Stop | Start);
            return known.then(|| Meaning {
                scope: Scope::new(verb.act, name.into_iter().collect()),
                sure,
            });
        }
        (_, T::Folder) => return None,
        (Edit, T::Work) if verb.loose => return None,
        (_, T::Project | T::Work) => (verb.act, vec![]),
        (_, T::Files) if verb.loose && is_definite => return None,
        (act, _) => (act, kind()),
    };
    let mut scope = Scope::new(act, targets);
    if thing == T::Tests && act != Test {
        scope.narrow(object.name().into_iter().collect());
    }
    Some(Meaning { scope, sure: !object.has(Role::Code) })
}

/// A verb whose object no list knows.
fn of_unknown(verb: Verb, name: Target, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    let is_bare = object.words.len() == 1;
    let (targets, sure) = match verb.act {
        Install | Upgrade if is_bare => (vec![name], true),
        Stop if !verb.loose || is_bare => (vec![name], true),
        _ if verb.loose => return None,
        act if act.is_specific() => (vec![], false),
        _ if object.slot == Slot::Place && !object.has(Role::Determiner) && verb.act == Run => {
            return None;
        }
        Touch | Edit | Delete | Run | Connect => (vec![name], is_bare),
        _ => return None,
    };
    Some(Meaning { scope: Scope::new(verb.act, targets), sure })
}

/// A verb with no object, or with one like "anything".
fn of_nothing(verb: Verb, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    let is_total = [Role::Anything, Role::Nothing].into_iter().any(|role| object.has(role));
    if verb.act == Apply && object.has(Role::Pronoun) {
        return Some(Meaning { scope: Scope::new(Touch, vec![]), sure: false });
    } else if verb.act == Run && object.has(Role::Pronoun) {
        return Some(Meaning {
            scope: Scope::new(Run, vec![Target::Kind(Thing::Scripts)]),
            sure: false,
        });
    } else if verb.act == Connect && !verb.loose {
        return Some(Meaning::sure(Connect, vec![Target::Kind(Thing::Processes)]));
    }
    let stands_alone = match verb.act {
        Do | Connect | Grant | Expose => false,
        // These have a scope only where an exception gives one.
        Use | Read => object.words.iter().any(|word| word.text.is_empty()),
        Apply | Build | Post | Test => !object.has(Role::Pronoun) || verb.act == Apply,
        Stop | Start if verb.loose => is_total,
        act if act.is_specific() => !verb.loose || is_total || object.words.is_empty(),
        _ => is_total || !verb.loose,
    };
    let is_sweep = object.has(Role::All) && !verb.act.is_specific();
    (stands_alone && !is_sweep).then(|| Meaning::sure(verb.act, vec![]))
}

/// A meaning, and others that the same words have: pushing to production is also deploying there.
fn variants(mut meaning: Meaning) -> Vec<Meaning> {
    let scope = &mut meaning.scope;
    let is_force =
        |target: &Target| matches!(target, Target::Name(name) if name == "-f" || name == "--force");
    if scope.act == Act::Push && scope.targets().any(is_force) {
        scope.act = Act::ForcePush;
        scope.limits.iter_mut().for_each(|group| group.retain(|target| !is_force(target)));
        scope.limits.retain(|group| !group.is_empty());
    }
    let is_stage =
        [Thing::Production, Thing::Staging].into_iter().any(|t| scope.names(&Target::Kind(t)));
    let also = match scope.act {
        Act::Push if is_stage => Some(Act::Deploy),
        Act::Reach => Some(Act::Delete),
        Act::Edit if scope.names(&Target::Kind(Thing::PullRequest)) => {
            let push = Meaning { scope: Scope::new(Act::Push, vec![]), sure: false };
            return vec![meaning, push];
        }
        Act::Send if scope.limits.is_empty() => Some(Act::Push),
        Act::Commit
            if scope.limits.first().is_some_and(|group| group.iter().all(Target::is_file)) =>
        {
            Some(Act::Stage)
        }
        _ => None,
    };
    let other =
        also.map(|act| Meaning { scope: Scope { act, ..scope.clone() }, sure: meaning.sure });
    std::iter::once(meaning).chain(other).collect()
}
