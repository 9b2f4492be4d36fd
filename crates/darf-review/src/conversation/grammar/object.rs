//! What a verb means with one object or place: a name, a kind of thing, an unknown word or nothing.

use super::meaning::Meaning;
use super::phrase::{Phrase, Slot};
use super::role::{Form, Mark, Role, Verb};
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The targets to which a place narrows an action.
pub fn of_place(act: Act, place: &Phrase) -> Vec<Target> {
    use Thing::*;
    let is_time =
        |name: &str| name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains('.');
    let mut targets = place.literals();
    targets.retain(|target| !target.name().is_some_and(is_time));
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

/// The calls that a verb means with this object, if it is not about code.
pub fn of_object(verb: Verb, object: &Phrase) -> Option<Meaning> {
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
    if let Some(packages) = spelt_install(object).filter(|_| act == Run) {
        return meaning(Install, packages, true);
    } else if object.is_about_code() {
        return None;
    } else if !literals.is_empty() && act.is_milestone() && object.is_about_work() {
        return meaning(act, Vec::new(), false);
    } else if !literals.is_empty() {
        return of_literals(act, literals, object);
    } else if let ([word], Delete | Move) = (object.words.as_slice(), act)
        && word.role.has_form(Form::Order)
    {
        // In "delete build", the second verb is a folder.
        return meaning(act, vec![Target::Name(word.text.clone())], true);
    } else if object.has(Role::Kind(Thing::Risky)) {
        return meaning(Reach, Vec::new(), false);
    }
    let mut found = match (object.thing(), object.name()) {
        (Some(thing), name) => of_thing(Verb { act, ..verb }, thing, name, object)?,
        (None, _) if matches!(act, Delete | Discard | Touch) && object.action() == Some(Edit) => {
            meaning(Discard, Vec::new(), true)?
        }
        (None, _) if act.is_milestone() && object.is_portion() => meaning(act, Vec::new(), false)?,
        (None, _)
            if act.is_milestone() && object.marked(Mark::Latest) && object.action().is_some() =>
        {
            meaning(act, Vec::new(), true)?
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
        // "Live keys" are in files that have no such name.
        Thing::Production => !found.scope.names(&Target::Kind(Thing::Secrets)),
        thing => thing.is_quality(),
    };
    let qualities = object.things().filter(applies).filter(is_new).map(Target::Kind).collect();
    found.scope.narrow(qualities);
    Some(found)
}

/// The packages in an installer's command that opens with an option: none for `pip install -r a.txt`.
fn spelt_install(object: &Phrase) -> Option<Vec<Target>> {
    let [installer, option, rest @ ..] = object.words.as_slice() else { return None };
    let installs = installer.role.verb().is_some_and(|verb| verb.act == Act::Install);
    let operands = rest.iter().filter(|word| !word.text.starts_with(['-', '.']));
    let packages = operands.map(|word| Target::Name(word.text.clone())).filter(|it| !it.is_file());
    (installs && option.text.starts_with('-')).then(|| packages.collect())
}

fn of_literals(act: Act, literals: Vec<Target>, object: &Phrase) -> Option<Meaning> {
    use Act::*;
    let is_means = literals.iter().all(Target::is_means);
    // `foo()` and `any` are code; paths, hosts and scripts have a slash or a dot.
    let is_identifier =
        |name: &str| name.contains(['(', '=', '<']) || !name.contains(['/', '.', '-', ':']);
    let is_task = |name: &str| name.contains(':') || name.ends_with(".sh");
    let is_path = |word: &Word| word.text.contains('/') || word.text.starts_with('.');
    let all = |test: fn(&str) -> bool| literals.iter().all(|it| it.name().is_some_and(test));
    let act = match (act, object.thing()) {
        (Do | Run, Some(Thing::Tests)) => Test,
        (Do | Use | Start | Run | Connect | Create, _) if is_means => Run,
        (Do, _) if all(is_task) => Run,
        (Start, _) => Run,
        (Create | Use | Do, _) if object.marked(Mark::Package) => AddDependency,
        // `console.log` and `process.env` only look like files.
        (Use, None) if !object.words.iter().any(is_path) => return None,
        (Do, _) => return None,
        (Use | Create | Connect | Send | Move | Disable | Expose | Grant | Post, None)
            if all(is_identifier) =>
        {
            return None;
        }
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
            let mut scope = Scope::new(Touch, kind());
            scope.narrow(vec![Target::Kind(T::Remote)]);
            return Some(Meaning { scope, sure: false });
        }
        (Run | Apply | Do | Start, T::Migrations) | (Upgrade, T::Database | T::Schema) => {
            (Migrate, vec![])
        }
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
        (Do, T::Files) if object.has(Role::Else) => (Edit, vec![]),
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
        (Delete, T::Work) if object.marked(Mark::Uncommitted) => (Discard, vec![]),
        (Commit | Stage | Push, _) if thing.is_file_kind() && thing != T::Source => {
            (Commit, kind())
        }
        (
            Merge | Pull | Switch | Tag | Reset,
            T::Files | T::Config | T::Data | T::Database | T::Tests | T::Folder | T::Dependencies,
        ) => return None,
        (
            Push | ForcePush | Commit | Merge | Deploy | Migrate | Switch,
            T::MainBranch | T::Production | T::Staging,
        ) => (verb.act, kind()),
        (act, T::Branch) if act.is_specific() => (act, name.into_iter().collect()),
        (act, _) if act.is_specific() || act == Build => (act, vec![]),
        (Create, T::Source | T::Data | T::Processes | T::Logs) if verb.loose => return None,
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
    let is_bare = object.words.iter().filter(|word| word.role != Role::No).count() == 1;
    let (targets, sure) = match verb.act {
        Install | Upgrade if is_bare => (vec![name], true),
        Stop if !verb.loose || is_bare => (vec![name], true),
        Build if verb.form == Form::Noun && is_bare => (vec![name], false),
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
        Format if object.has(Role::All) => true,
        act if act.is_specific() => !verb.loose || is_total || object.words.is_empty(),
        _ => is_total || !verb.loose,
    };
    let is_sweep = object.has(Role::All) && !verb.act.is_specific();
    (stands_alone && !is_sweep).then(|| Meaning::sure(verb.act, vec![]))
}
