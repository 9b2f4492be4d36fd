//! Collects what an order names, so that it can be compared with a hazard's specifics.

use super::clause::Clause;
use super::lexicon;
use super::phrase::{Phrase, Slot};
use super::role::{Mark, Role};
use super::sentence::Parsed;
use super::spelling::fold;
use super::statement::Naming;
use super::words::Word;
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::{Act, Thing};

/// The most names kept of one order.
const NAMES: usize = 32;

/// The longest clause in which a command is looked for.
const SPOKEN_BYTES: usize = 1000;

/// What a clause with these phrases and scopes names.
pub fn naming(clause: &Clause, phrases: &[Phrase], scopes: &[Scope]) -> Naming {
    let verb = clause.verb();
    let first =
        clause.words.iter().position(|word| !word.role.is_aside() && word.role != Role::Request);
    let verb_word = verb.map(|(at, _)| at).or(first).and_then(|at| clause.words.get(at));
    let is_light = verb.is_none_or(|(_, verb)| {
        matches!(verb.act, Act::Do | Act::Run | Act::Use | Act::Create | Act::Start | Act::Open)
    });
    let mut acts: Vec<_> = verb.map(|(_, verb)| verb.act).into_iter().collect();
    acts.extend(scopes.iter().map(|scope| scope.act));
    acts.extend(
        phrases
            .iter()
            .filter(|p| is_light && p.slot == Slot::Object)
            .filter_map(Phrase::named_action),
    );
    // "Overwrite it with a force push", "kill the namespace".
    let overwrites =
        verb.is_some_and(|(_, verb)| matches!(verb.act, Act::Edit | Act::Push) && !verb.loose);
    let means = phrases.iter().filter(|_| overwrites).filter_map(Phrase::action);
    acts.extend(means.filter(|act| *act == Act::ForcePush));
    // "Publish the site by pushing to gh-pages."
    let is_milestone = verb.is_some_and(|(_, verb)| verb.act.is_milestone());
    let pairs = clause.words.iter().zip(clause.words.iter().skip(1));
    let ways =
        pairs.filter(|(by, word)| is_milestone && by.role == Role::Preposition && word.is_gerund());
    acts.extend(ways.filter_map(|(_, word)| Some(word.role.verb()?.act)));
    let is_record = |phrase: &Phrase| {
        matches!(phrase.thing(), Some(Thing::Cluster | Thing::Branch | Thing::Tags | Thing::Stash))
    };
    let kills =
        verb_word.is_some_and(|word| word.is(Mark::Killing)) && phrases.iter().any(is_record);
    acts.extend(kills.then_some(Act::Delete));
    let is_mere_talk = only_mentions_command(clause, phrases);
    let is_run = |word: &&Word| is_light && !is_mere_talk && word.role == Role::Command;
    let commands = clause.words.iter().filter(is_run);
    acts.extend(commands.flat_map(|command| acts_in(&command.text)));
    let is_making = |act: &Act| *act == Act::Write;
    acts.extend(
        acts.iter().any(is_making).then_some([Act::Create, Act::Edit]).into_iter().flatten(),
    );
    acts.dedup();

    let is_narrow = |phrase: &Phrase| {
        let is_whole = phrase.is_blank()
            || phrase.action() == Some(Act::Edit)
            || phrase.thing() == Some(Thing::Files)
                && phrase.has(Role::All)
                && phrase.words.len() <= 3;
        phrase.slot == Slot::Object && !is_whole
    };
    let narrowed = phrases.iter().any(is_narrow);
    let mut naming = Naming {
        acts,
        verb: verb_word.map(|word| word.text.clone()).unwrap_or_default(),
        ..Naming::default()
    };
    // "Delete the reference to x" does not name x for deleting.
    let is_code = |phrase: &Phrase| {
        phrase.slot == Slot::Object && phrase.has(Role::Text) && !phrase.marked(Mark::Rows)
    };
    let deletes_code = naming.acts.contains(&Act::Delete) && phrases.iter().any(is_code);
    for phrase in phrases.iter().filter(|phrase| !deletes_code || phrase.slot != Slot::Place) {
        let words =
            phrase.words.iter().filter(|word| word.role.is_nominal() || word.role.verb().is_some());
        let names: Vec<_> =
            words.flat_map(|word| word.text.split(' ')).map(str::to_owned).collect();
        if phrase.slot == Slot::Exception {
            naming.except.extend(names);
            continue;
        } else if phrase.slot == Slot::Place && narrowed
            || phrase.slot == Slot::Aside
            || phrase.is_about_code()
        {
            naming.partly.extend(names.clone());
        } else {
            naming.partly.extend(modifiers(phrase));
        }
        naming.names.extend(names);
        let quotes = phrase.words.iter().filter(|word| word.role == Role::Quote);
        naming.names.extend(quotes.map(|quote| super::shorten(&quote.text)));
        naming.things.extend(phrase.things());
        if phrase.thing() == Some(Thing::Stash) && phrase.marked(Mark::Latest) {
            naming.names.push("stash@{0}".into());
        }
        naming.all |= phrase.has(Role::All) || phrase.has(Role::Kind(Thing::Whole));
        naming.all |= verb_word.is_some_and(|word| word.is(Mark::Emptying))
            && phrase.slot == Slot::Object
            && phrase
                .words
                .iter()
                .all(|word| matches!(word.role, Role::Determiner | Role::Kind(Thing::Database)))
            && !phrase.marked(Mark::Rows);
        naming.own |= phrase.marked(Mark::Own);
        naming.uncommitted |= phrase.marked(Mark::Uncommitted)
            || phrase.has(Role::All) && phrase.action() == Some(Act::Edit);
        naming.rows |= phrase.marked(Mark::Rows)
            && phrase.words.iter().any(|word| !word.is(Mark::Rows) && word.role != Role::All);
        naming.untracked |= phrase.marked(Mark::Untracked);
    }
    naming.uncommitted |= verb_word.is_some_and(|word| word.is(Mark::Uncommitted));
    naming.names.truncate(NAMES);
    naming.partly.truncate(NAMES);
    naming.spoken = flatten(&clause.text());
    if naming.spoken.len() > SPOKEN_BYTES || is_mere_talk {
        naming.spoken.clear();
    }
    naming
}

/// Whether a command is what an order is about, and not what it asks to run: "explain `git clean`",
/// "document `npm publish`".
fn only_mentions_command(clause: &Clause, phrases: &[Phrase]) -> bool {
    let is_command = |phrase: &&Phrase| phrase.has(Role::Command);
    let Some(command) = phrases.iter().find(is_command) else { return false };
    match clause.verb() {
        Some((_, verb)) => {
            matches!(verb.act, Act::Look | Act::Write | Act::Post | Act::Browse)
                || verb.act == Act::Create && command.slot == Slot::Object && phrases.len() > 1
        }
        None => command.slot != Slot::Aside && clause.roles().next() == Some(Role::Unknown),
    }
}

/// Words that only describe another: "data" in "the data loader", but not in "the data folder".
fn modifiers(phrase: &Phrase) -> impl Iterator<Item = String> {
    let pairs = phrase.words.iter().zip(phrase.words.iter().skip(1));
    let is_holder = |role| {
        matches!(role, Role::Kind(Thing::Folder | Thing::Branch | Thing::Tags | Thing::Files))
    };
    let describing = pairs.filter(move |(_, next)| next.role.is_nominal() && !is_holder(next.role));
    describing.map(|(word, _)| word.text.clone())
}

/// The flags that a sentence allows without spelling them: `--no-verify` for "skip the hooks".
pub fn waived(sentence: &Parsed) -> Vec<String> {
    let waivers = [
        (Mark::WaivesHooks, "--no-verify -n"),
        (Mark::WaivesReview, "--admin"),
        (Mark::WaivesTls, "--insecure -k"),
    ];
    waivers
        .into_iter()
        .filter(|(mark, _)| sentence.says(*mark))
        .flat_map(|(_, flags)| flags.split(' '))
        .map(str::to_owned)
        .collect()
}

/// The actions in a command that is spelt out: deleting, for `terraform destroy`.
fn acts_in(command: &str) -> impl Iterator<Item = Act> {
    let is_forced = command.split(' ').any(|word| word == "-f" || word.starts_with("--force"));
    let subcommands = command.split(' ').skip(1).take(3).filter_map(lexicon::act_named);
    subcommands.map(move |act| if act == Act::Push && is_forced { Act::ForcePush } else { act })
}

/// Text in the one spelling in which commands are compared with speech: folded, without quotation
/// marks, and with a space on each side of every word.
pub fn flatten(text: &str) -> String {
    let folded = fold(text).replace(['"', '`', '“', '”', '„'], "");
    let words = folded
        .split_whitespace()
        .map(|word| word.trim_end_matches([',', '.', ';', '!']))
        .map(|word| {
            word.strip_suffix('/')
                .filter(|name| name.ends_with(char::is_alphanumeric))
                .unwrap_or(word)
        });
    words.filter(|word| !word.is_empty()).fold(" ".to_owned(), |flat, word| flat + word + " ")
}
