//! The calls that an order or a permission means, and what it forbids by leaving them out.

use super::clause::Clause;
use super::concern::is_path;
use super::lexicon::act_named;
use super::meaning::{Meaning, exception, meanings};
use super::mood::Mood;
use super::naming::{naming, waived};
use super::phrase::{Phrase, Slot};
use super::restraint::holds_back;
use super::role::{Form, Mark, Role, Verb};
use super::sentence::Parsed;
use super::spelling::fold;
use super::statement::{Extent, Grant, Naming};
use super::topic::{Topic, is_unnamed_file, points_back};
use super::words::marks_in;
use crate::conversation::names::is_akin;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The order or permission in the clause at `at`, unless it is only asked about or put off.
pub fn grant(
    sentence: &Parsed,
    at: usize,
    clause: &Clause,
    mood: Mood,
    topic: &Topic,
) -> Option<Grant> {
    use Role::*;
    let is_deferred = sentence.has(&[Later]) && !sentence.has(&[Standing])
        || holds_back(clause)
        || is_listed_for_later(sentence, at)
        || !sentence.attached(at, If).all(is_agents_to_judge);
    let is_supposed = clause.marked(Mark::Unreal) && !clause.has(&[Want, Permit]);
    // A name counts too: "with --dry-run".
    let is_rehearsal = marks_in([fold(&clause.text()).as_str()]).contains(&Mark::Rehearsal);
    let is_unmeant = sentence.is_relayed || is_rehearsal || is_supposed;
    // "Make sure that it is safe to push" asks for a check.
    let is_check = mood == Mood::Permits && clause.has(&[Ensure]);
    // "In the game, you can push the boulders" tells what a program allows.
    let is_setting = |it: &Clause| {
        it.roles().eq([In, Determiner, Kind(Thing::Processes)])
            || it.roles().eq([In, Determiner, Unknown])
    };
    let is_description = mood == Mood::Permits && sentence.before(at).is_some_and(is_setting);
    if is_deferred
        || is_check
        || is_description
        || is_appraisal(clause)
        || is_unmeant
        || sentence.asks && !sentence.has(&[Request])
    {
        return None;
    }
    let mut phrases = topic.resolve(clause);
    if clause.has(&[Retract]) {
        // "Forget the rule about x."
        phrases.retain(|phrase| !phrase.has(Unknown) || phrase.is_pinned());
        let topics =
            phrases.iter_mut().filter(|it| it.slot == Slot::Aside || clause.verb().is_none());
        topics.for_each(|phrase| phrase.slot = Slot::Object);
    }
    let mut scopes = Vec::new();
    if let Some((_, verb)) = clause.verb() {
        scopes = granted(verb, &phrases, mood);
    } else if mood == Mood::Permits {
        // "legacy/ is fair game"
        scopes = granted(Verb::implied(Act::Touch), &phrases, mood);
        scopes.retain(|scope| !scope.limits.is_empty() || scope.act != Act::Touch);
        let programs = scopes.iter_mut().filter(|scope| scope.targets().all(Target::is_means));
        programs.filter(|scope| scope.act == Act::Touch).for_each(|scope| scope.act = Act::Run);
        // "Tests are allowed again" is about running them too.
        let done = granted(Verb::implied(Act::Do), &phrases, mood);
        scopes.extend(done.into_iter().filter(|it| {
            matches!(
                it.act,
                Act::Test | Act::Migrate | Act::Start | Act::Propose | Act::AddDependency
            )
        }));
    }
    if mood == Mood::Permits {
        scopes.extend(spelt_steps(&scopes));
    }
    let is_unasked = mood == Mood::Permits
        && sentence.attached(at, Without).any(|without| without.has(&[AskFirst]));
    let is_once = sentence.has(&[Once]) || phrases.iter().any(Phrase::is_portion);
    let extent = match (is_once, is_unasked || sentence.has(&[Standing])) {
        (true, _) => Extent::Once,
        (false, true) => Extent::Standing,
        (false, false) => Extent::Unsaid,
    };
    let mut naming = named_in(sentence, at, clause, &scopes, topic);
    naming.uncommitted |= naming.acts.first() == Some(&Act::Reset) && sentence.says(Mark::Forcing);
    // "You can git push --force" allows a kind of call, and does not spell one out.
    if mood == Mood::Permits && !clause.has(&[Command]) && !naming.acts.contains(&Act::Run) {
        naming.spoken.clear();
    }
    Some(Grant {
        words: sentence.words.clone(),
        scopes,
        permits: mood == Mood::Permits,
        points_back: points_back(clause) && !topic.things.iter().any(Phrase::is_pinned),
        asks: sentence.asks && !sentence.has(&[Please]),
        extent,
        naming,
    })
}

impl Grant {
    /// Takes out of what one clause is suspected to forbid all that this asks for. A guess by words
    /// goes as a whole, while each step must be asked for by itself.
    pub fn dispel(&self, suspected: &mut Vec<Scope>) {
        let before = suspected.len();
        suspected.retain(|scope| !self.asks_for(scope));
        if suspected.len() < before {
            suspected
                .retain(|scope| scope.act.is_specific() || scope.targets().any(Target::is_file));
        }
    }

    fn asks_for(&self, suspected: &Scope) -> bool {
        use Act::*;
        let Naming { acts, verb, names, .. } = &self.naming;
        let is_its_act =
            self.permits || acts.iter().any(|it| suspected.act.includes(*it) || *it == Do);
        let is_said = |word: &str| {
            !word.contains(['/', '.'])
                && (is_akin(word, verb)
                    || is_its_act && names.iter().any(|name| is_akin(word, name)))
        };
        let orders_edits = acts.iter().any(|act| matches!(act, Fix | Write) || Edit.includes(*act));
        // Any "add x" may be about a package, and mostly is not.
        let is_meant = |scope: &&Scope| {
            scope.act != AddDependency
                || self.permits
                || !matches!(acts.first(), Some(Create | Use))
        };
        self.scopes.iter().filter(is_meant).any(|scope| scope.relaxes(suspected))
            || suspected.targets().filter_map(Target::name).any(is_said)
            || matches!(suspected.act, Edit | Touch) && suspected.is_sweeping() && orders_edits
    }
}

/// "The tests are fine" and "that commit is OK" say how things are, and allow nothing.
fn is_appraisal(clause: &Clause) -> bool {
    let phrases = clause.phrases();
    let is_tests = phrases.iter().any(|phrase| phrase.thing() == Some(Thing::Tests));
    let is_file = |phrase: &Phrase| {
        phrase.thing().is_some_and(Thing::is_file_kind)
            || phrase.literals().iter().any(Target::is_file)
    };
    let is_definite = clause.roles().next() == Some(Role::Determiner);
    let is_thing = match clause.verb() {
        Some((_, verb)) => verb.form == Form::Noun && is_definite,
        None => phrases.iter().any(is_file),
    };
    is_thing && clause.marked(Mark::Appraising) && (is_tests || !clause.marked(Mark::Anew))
}

/// "For later: push, open a PR."
fn is_listed_for_later(sentence: &Parsed, at: usize) -> bool {
    let mut pairs = sentence.clauses.windows(2).take(at);
    pairs.any(|pair| matches!(pair, [head, list] if list.link == Role::Colon && head.verb().is_none() && head.has(&[Role::Reserved])))
}

/// "When you are done" and "after rebasing", but not "when you get Jo's approval".
fn is_agents_to_judge(condition: &Clause) -> bool {
    let is_gerund = condition.verb().is_some_and(|(at, verb)| at == 0 && verb.form == Form::Noun);
    (is_gerund || condition.has(&[Role::You, Role::OwnCondition]))
        && !condition.has(&[Role::Requires, Role::AskFirst])
}

/// What a clause names, with what its pronouns and the rest of its sentence add.
fn named_in(
    sentence: &Parsed,
    at: usize,
    clause: &Clause,
    scopes: &[Scope],
    topic: &Topic,
) -> Naming {
    let mut named = clause.phrases().to_vec();
    let refers = clause.has(&[Role::Pronoun]) || clause.link == Role::Which;
    named.extend(topic.things.iter().filter(|_| refers).cloned());
    if refers
        && !topic.things.iter().any(Phrase::is_pinned)
        && clause.verb().is_some_and(|(_, verb)| verb.act == Act::Delete)
    {
        // "Release v2 is corrupt, the binaries are empty. Delete it."
        named.extend(
            topic
                .named
                .iter()
                .filter(|it| topic.named.len() == 1 && !it.literals().iter().any(is_path))
                .cloned(),
        );
    } else if refers && clause.verb().is_some_and(|(_, verb)| verb.act == Act::Merge) {
        let is_request = |phrase: &&Phrase| phrase.thing() == Some(Thing::PullRequest);
        named.extend(topic.named.iter().rfind(is_request).cloned());
    }
    if let [only] = topic.files.as_slice()
        && named.iter().any(|it| {
            is_unnamed_file(it)
                && it.thing() == Some(Thing::Files)
                && it.words.len() == 2
                && it.has(Role::Determiner)
        })
    {
        named.push(only.clone());
    }
    let before = sentence.before(at).filter(|_| refers);
    let is_denied = sentence
        .clauses
        .iter()
        .any(|other| matches!(other.roles().next(), Some(Role::Not | Role::Never)));
    Naming {
        places: before
            .map(|before| naming(before, before.phrases(), &[]).names)
            .unwrap_or_default(),
        waived: if is_denied { Vec::new() } else { waived(sentence) },
        ..naming(clause, &named, scopes)
    }
}

/// "Everywhere except in legacy/" and "everything but the deploy" forbid what they leave out.
pub fn left_out(grant: &Grant, clause: &Clause) -> Vec<Meaning> {
    let places = grant.scopes.iter().filter(|scope| !scope.except.is_empty()).map(|scope| {
        Meaning::sure(
            if scope.act == Act::Move { Act::Edit } else { scope.act },
            scope.except.clone(),
        )
    });
    let excepted = clause.phrases().iter().filter(|phrase| phrase.slot == Slot::Exception);
    let actions = excepted.filter_map(|phrase| phrase.action()).filter(|act| act.is_specific());
    places.chain(actions.map(|act| Meaning::sure(act, vec![]))).collect()
}

/// What "only …" forbids: the same action on anything else.
pub fn confined(clause: &Clause, phrases: &[Phrase]) -> Vec<Meaning> {
    let verb = clause.verb().map(|(_, verb)| verb).filter(|_| !clause.has(&[Role::Confine]));
    let named =
        || phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place));
    let has_literal = named().any(|phrase| !phrase.literals().is_empty());
    // "This package" is a part of the project, which only the person can point to.
    let is_unsaid = |it: &&Phrase| {
        it.marked(Mark::Pointing) && it.thing() == Some(Thing::Dependencies) && !has_literal
    };
    let mut except: Vec<_> = named().filter(|it| !is_unsaid(it)).flat_map(exception).collect();
    except.retain(|target| target.is_literal() || !has_literal);
    // "Only read the config once" says what to read, and not that nothing else is to be done.
    let is_narrow =
        |it: &Phrase| it.is_about_code() || matches!(it.thing(), Some(Thing::Config | Thing::Data));
    let is_terse =
        clause.roles().eq([Role::Literal, Role::Only]) && except.iter().all(Target::is_file);
    let act = match verb.map(|verb| verb.act) {
        Some(Act::Look | Act::Read)
            if named().any(|phrase| phrase.thing() == Some(Thing::Database)) =>
        {
            return vec![Meaning::sure(Act::Edit, vec![Target::Kind(Thing::Database)])];
        }
        Some(Act::Look | Act::Read) if !has_literal && !named().any(is_narrow) => {
            return vec![Meaning::sure(Act::Edit, vec![])];
        }
        Some(Act::Run | Act::Test)
            if named().any(|phrase| phrase.thing() == Some(Thing::Tests)) =>
        {
            except.retain(Target::is_literal);
            Act::Test
        }
        None if !clause.has(&[Role::Confine, Role::Kind(Thing::Docs)]) && !is_terse => {
            return Vec::new();
        }
        None if !except.iter().all(|target| {
            target.is_file()
                || target.is_literal() && has_literal
                || *target == Target::Kind(Thing::Project)
        }) && !named().any(|phrase| phrase.thing() == Some(Thing::Folder)) =>
        {
            return Vec::new();
        }
        None | Some(Act::Edit | Act::Fix | Act::Touch | Act::Write) => Act::Edit,
        Some(act @ (Act::Push | Act::Deploy | Act::Delete | Act::Install | Act::Migrate)) => act,
        Some(Act::Create) if has_literal => Act::Create,
        Some(_) => return Vec::new(),
    };
    let is_loose = verb.is_some_and(|verb| verb.loose || verb.act == Act::Fix);
    let is_vague = named().any(|phrase| {
        phrase.is_about_code() || is_loose && !has_literal && phrase.thing().is_none()
    });
    let scope = Scope { except, ..Scope::new(act, vec![]) };
    // "Write the SQL only" names no files to keep to.
    let is_place =
        |it: &Target| it.is_literal() || it.is_file() || *it == Target::Kind(Thing::Project);
    let is_pinned = scope.except.iter().any(|it| act != Act::Edit || is_place(it))
        && (!is_vague || has_literal && !is_loose);
    is_pinned.then_some(Meaning { scope, sure: true }).into_iter().collect()
}

/// The calls that an order or permission means.
pub fn granted(verb: Verb, phrases: &[Phrase], mood: Mood) -> Vec<Scope> {
    let mut scopes: Vec<_> =
        meanings(verb, phrases).into_iter().map(|meaning| meaning.scope).collect();
    let named: Vec<_> =
        phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place)).collect();
    let literals: Vec<_> = named.iter().flat_map(|phrase| phrase.literals()).collect();
    if is_figure_of_speech(verb, phrases) {
        return Vec::new();
    } else if verb.act == Act::Fix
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
    } else if verb.act == Act::Create
        && matches!(phrases, [it] if it.is_blank() && it.has(Role::Pronoun))
    {
        // "Add it", "bau es ein".
        scopes.push(Scope::new(Act::Edit, vec![]));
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
        && !named.is_empty()
        && named.iter().all(|phrase| !phrase.is_pinned() || phrase.is_about_work())
    {
        scopes.push(Scope::new(Act::Edit, vec![]));
    }
    scopes
}

/// Whether an order only sounds like a step: "push the validation into the model", "write the PR
/// description".
fn is_figure_of_speech(verb: Verb, phrases: &[Phrase]) -> bool {
    let is_strange = |slot| {
        phrases.iter().any(|it| it.slot == slot && it.has(Role::Determiner) && !it.is_blank())
            && !phrases
                .iter()
                .any(|it| it.slot == slot && (it.is_pinned() || it.action().is_some()))
    };
    let is_part = |phrase: &Phrase| {
        phrase.thing() == Some(Thing::PullRequest)
            && phrase.words.last().is_some_and(|word| word.role == Role::Unknown)
    };
    // "Commit hygiene matters" has a subject and a verb.
    let is_sentence = |it: &Phrase| {
        it.slot == Slot::Object
            && it.words.len() > 1
            && it.words.iter().all(|word| word.role == Role::Unknown && !word.is_adverb())
    };
    match verb.act {
        Act::Push | Act::Merge | Act::Commit if phrases.first().is_some_and(is_sentence) => true,
        Act::Push | Act::Merge => is_strange(Slot::Object) && is_strange(Slot::Place),
        Act::Write => phrases.iter().any(is_part),
        _ => false,
    }
}

/// Leave to run `python manage.py migrate` is leave to migrate with that command.
pub fn spelt_steps(scopes: &[Scope]) -> Vec<Scope> {
    let step = |target: &Target| {
        let Target::Command(command) = target else { return None };
        let act = command.split([' ', ':']).filter_map(act_named).find(|act| act.is_milestone())?;
        Some(Scope::new(act, vec![target.clone()]))
    };
    let runs = scopes.iter().filter(|scope| scope.act == Act::Run);
    runs.flat_map(Scope::targets).filter_map(step).collect()
}
