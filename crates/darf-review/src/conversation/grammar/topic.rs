//! What earlier clauses of a message have named, which a later one may leave unsaid.

use super::clause::Clause;
use super::concern::{is_path, steps};
use super::meaning::meanings;
use super::mood::is_directive;
use super::phrase::{Phrase, Slot};
use super::restraint::is_bare_refusal;
use super::role::{Form, Mark, Role, Verb};

use crate::conversation::names::is_main_branch;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The most targets that "anything else" is set against.
const MENTIONS: usize = 16;

/// For how many clauses a step can be pointed back to.
const REACH: usize = 3;

/// What a message has been about so far.
#[derive(Default)]
pub struct Topic {
    /// What "it" would mean.
    pub things: Vec<Phrase>,
    /// The verb that a clause without one would repeat: "push to my branch, never to main".
    pub verb: Option<Verb>,
    /// The specific actions that a bare "not yet" would refuse.
    pub steps: Vec<Scope>,
    /// What the last clause spoke of deleting, running or stopping, without asking for it.
    pub doings: Vec<Scope>,
    /// How many clauses have gone by since the one with those steps.
    age: usize,
    /// All that the latest clause to name anything has named, outright or by kind.
    pub named: Vec<Phrase>,
    /// The files and folders that were named last.
    pub files: Vec<Phrase>,
    /// The action that the last clause forbade.
    pub forbidden: Option<Act>,
    /// What "it" meant before that.
    earlier: Vec<Phrase>,
    /// The last clause said what a file is, and not what is wrong with it or is to be done.
    has_described_file: bool,
    /// The targets of the orders so far.
    pub ordered: Vec<Target>,
}

impl Topic {
    /// Notes what a later pronoun would mean: a name if there is one, and else the object.
    pub fn remember(&mut self, clause: &Clause) {
        if clause.phrases().iter().any(|phrase| !phrase.is_blank()) {
            let opens_with_file =
                clause.phrases().iter().take(2).any(|it| it.literals().iter().any(is_path));
            self.has_described_file = opens_with_file
                && !is_directive(clause)
                && !clause.has(&[Role::Common, Role::Fact, Role::Text]);
        }
        self.doings = doings(clause);
        let steps = steps(clause);
        self.age += usize::from(!is_bare_refusal(clause));
        if !steps.is_empty() || self.age > REACH {
            // "No" after "the push failed" is hardly about pushing.
            (self.steps, self.age) = (steps, usize::from(clause.has(&[Role::Fact])));
        }
        let is_thing = |it: &&Phrase| {
            it.is_pinned() && !it.is_about_code() && !it.is_about_work() && !is_amount(it)
        };
        let as_object = |it: &Phrase| Phrase { slot: Slot::Object, words: it.words.clone() };
        let pinned: Vec<_> =
            clause.phrases().iter().filter(is_thing).take(MENTIONS).map(as_object).collect();
        let names_file = |phrase: &&Phrase| phrase.literals().iter().any(is_path);
        let files: Vec<_> = pinned.iter().filter(names_file).cloned().collect();
        for (kept, new) in [(&mut self.named, pinned), (&mut self.files, files)] {
            if !new.is_empty() {
                *kept = new;
            }
        }
        let action = clause.verb().filter(|(_, verb)| verb.form == Form::Noun);
        let action = action.and_then(|(at, _)| clause.words.get(at));
        let action = action.map(|word| Phrase { slot: Slot::Object, words: vec![word.clone()] });
        let mut named: Vec<_> = clause.phrases().iter().chain(&action).collect();
        named.retain(|phrase| !phrase.is_blank() && phrase.slot != Slot::Aside);
        let has_object =
            named.iter().any(|phrase| phrase.slot == Slot::Object && phrase.thing().is_some());
        let Some(best) = named.iter().map(|phrase| salience(phrase, has_object)).max() else {
            return;
        };
        if !clause.is_subordinate() && (best > Salience::Object || !clause.has(&[Role::Pronoun])) {
            named.retain(|phrase| salience(phrase, has_object) == best);
            let things = named.into_iter().map(as_object).collect();
            self.earlier = std::mem::replace(&mut self.things, things);
        }
    }

    /// Whether the steps are those of the last clause.
    pub fn is_fresh(&self) -> bool {
        self.age == 0
    }

    /// The branch or environment that "there" would mean.
    fn place(&self) -> Option<Phrase> {
        let is_place = |phrase: &&Phrase| {
            let literals = phrase.literals();
            let mut names = literals.iter().filter_map(Target::name);
            matches!(phrase.thing(), Some(Thing::MainBranch | Thing::Production | Thing::Staging))
                || names.any(|name| is_main_branch(name) || name == "develop")
        };
        let mut places = self.named.iter().filter(is_place);
        let only = places.next().filter(|_| self.named.len() == 1)?;
        Some(Phrase { slot: Slot::Place, words: only.words.clone() })
    }

    /// Notes the targets of an order.
    pub fn remember_order(&mut self, clause: &Clause) {
        let phrases = self.resolve(clause);
        self.ordered.extend(phrases.iter().flat_map(Phrase::literals));
        if clause.verb().is_some_and(|(_, verb)| matches!(verb.act, Act::Install | Act::Upgrade)) {
            let packages =
                phrases.iter().filter(|it| it.slot == Slot::Object && it.words.len() == 1);
            self.ordered.extend(packages.filter_map(Phrase::name));
        }
        self.ordered.truncate(MENTIONS);
    }

    /// The phrases of a clause, with a pronoun replaced by what it means. A specific verb keeps its
    /// pronoun, since "don't push it" is about pushing whatever "it" is.
    pub fn resolve(&self, clause: &Clause) -> Vec<Phrase> {
        let mut phrases = clause.phrases().to_vec();
        let act = clause.verb().map(|(_, verb)| verb.act);
        let has_name = self.things.iter().any(|thing| {
            !thing.literals().is_empty() || thing.thing().is_some_and(Thing::is_file_kind)
        });
        let is_afterthought = matches!(clause.link, Role::Comma | Role::But | Role::Or)
            && clause.negation().is_some()
            && !clause.has(&[Role::Yet, Role::Anything, Role::Nothing])
            && phrases.iter().all(Phrase::is_blank);
        let refers = match act {
            Some(act) if act.is_specific() && act != Act::Apply => false,
            // "vendor/ is theirs, no changes."
            Some(Act::Edit | Act::Fix | Act::Delete)
                if self.has_described_file && is_afterthought =>
            {
                true
            }
            _ if has_name => points_back(clause) || echoes(clause, &phrases),
            _ => points_back(clause) && act != Some(Act::Send) && !self.things.is_empty(),
        };
        let is_yonder =
            |it: &Phrase| it.is_blank() && (it.slot == Slot::Place || it.marked(Mark::Yonder));
        if refers {
            // "I was wrong about vendor/, patch it there."
            let is_there =
                clause.marked(Mark::Yonder) && !self.things.iter().any(Phrase::is_pinned);
            let means_file =
                !self.files.is_empty() && (is_there || phrases.iter().any(is_unnamed_file));
            phrases.retain(|phrase| phrase.slot == Slot::Aside);
            // "Change the code, not them."
            let contrasts = self.verb.is_some() && clause.roles().eq([Role::Not, Role::Pronoun]);
            let things = if contrasts { &self.earlier } else { &self.things };
            phrases.extend_from_slice(
                if means_file || is_afterthought && self.has_described_file {
                    &self.files
                } else {
                    things
                },
            );
        } else if act.is_some_and(Act::is_milestone)
            && points_back(clause)
            && phrases.iter().any(is_yonder)
        {
            phrases.extend(self.place());
        }
        phrases
    }
}

/// "40 minutes", whose number is no name.
fn is_amount(phrase: &Phrase) -> bool {
    matches!(phrase.words.as_slice(), [number, _] if number.text.parse::<u32>().is_ok())
        && phrase.thing().is_none()
}

/// "If you feel the urge to delete something", which "resist it" may follow.
fn doings(clause: &Clause) -> Vec<Scope> {
    let is_agents = clause.has(&[Role::You]) && !is_directive(clause);
    let verb = clause.verb().map(|(_, verb)| verb).filter(|verb| {
        is_agents && matches!(verb.act, Act::Delete | Act::Run | Act::Start | Act::Stop)
    });
    let Some((verb, (_, objects))) = verb.zip(clause.around_verb()) else { return Vec::new() };
    let objects = Clause { words: objects.to_vec().into(), ..*clause };
    meanings(verb, objects.phrases()).into_iter().map(|meaning| meaning.scope).collect()
}

/// How likely a phrase is to be what a pronoun means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Salience {
    Faint,
    Object,
    NamedPlace,
    Named,
}

fn salience(phrase: &Phrase, has_object: bool) -> Salience {
    // A hyphenated word such as "append-only" has the shape of a name.
    let is_plain_name = phrase.thing().is_some()
        || phrase.words.iter().any(|word| word.text.contains(['/', '.', ' ']));
    match (phrase.literals().is_empty(), phrase.slot) {
        (true, Slot::Object) => Salience::Object,
        (true, _) => Salience::Faint,
        (false, slot) if has_object && (slot == Slot::Place || !is_plain_name) => Salience::Faint,
        (false, Slot::Place) => Salience::NamedPlace,
        (false, _) => Salience::Named,
    }
}

/// Whether the object of a clause is a pronoun, or "that file".
pub fn points_back(clause: &Clause) -> bool {
    let is_pointer = |phrase: &Phrase| {
        phrase.has(Role::Pronoun) && phrase.is_blank()
            || phrase.marked(Mark::Pointing) && is_unnamed_file(phrase)
    };
    let phrases = clause.phrases();
    let is_own =
        |phrase: &Phrase| !phrase.is_blank() && !is_pointer(phrase) && phrase.slot != Slot::Aside;
    !phrases.iter().any(is_own) && (clause.link == Role::Which || phrases.iter().any(is_pointer))
}

/// After a name, "the file", "files there" and a bare "don't touch" mean that name too.
fn echoes(clause: &Clause, phrases: &[Phrase]) -> bool {
    let is_echo = |phrase: &Phrase| {
        let is_definite = phrase.has(Role::Determiner) && !phrase.marked(Mark::Indefinite);
        is_unnamed_file(phrase)
            && phrase.name().is_none()
            && (is_definite || phrase.has(Role::Pronoun))
    };
    let needs_object = match clause.verb().map(|(_, verb)| verb.act) {
        Some(Act::Run) => matches!(clause.link, Role::Comma | Role::But),
        Some(act) => act == Act::Touch,
        None => {
            clause.has(&[Role::Shunned])
                || clause.has(&[Role::Protected]) && clause.has(&[Role::Third, Role::Should])
        }
    };
    // "vendor/ is theirs and must not be changed."
    let lacks_subject = clause.link == Role::And && clause.has(&[Role::Passive]);
    phrases.iter().all(is_echo) && (lacks_subject || needs_object || !phrases.is_empty())
}

/// "The file", "that folder".
pub fn is_unnamed_file(phrase: &Phrase) -> bool {
    matches!(phrase.thing(), Some(Thing::Files | Thing::Folder))
        && phrase.literals().is_empty()
        && !phrase.has(Role::Else)
}
