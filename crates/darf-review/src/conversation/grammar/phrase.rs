//! The noun phrases of a clause, and what each names.

use super::clause::Clause;
use super::role::{Form, Mark, Role};
use super::words::Word;
use crate::conversation::paths::endings_of;
use crate::conversation::scope::Target;
use crate::conversation::vocabulary::{Act, Thing};

/// How a noun phrase stands to the verb.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Slot {
    /// Its object, or the subject of a passive.
    #[default]
    Object,
    /// Where, or where to.
    Place,
    /// What is left out.
    Exception,
    /// Anything else: "for the tests".
    Aside,
}

/// A run of nouns and the words that qualify them.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    /// How it stands to the verb.
    pub slot: Slot,
    /// Its words.
    pub words: Vec<Word>,
}

impl Phrase {
    /// Whether some word has this role.
    pub fn has(&self, role: Role) -> bool {
        self.words.iter().any(|word| word.role == role)
    }

    /// Whether some word has this mark.
    pub fn marked(&self, mark: Mark) -> bool {
        self.words.iter().any(|word| word.is(mark))
    }

    /// The kinds of things in it.
    pub fn things(&self) -> impl DoubleEndedIterator<Item = Thing> {
        self.words.iter().filter_map(|word| match word.role {
            Role::Kind(thing) => Some(thing),
            _ => None,
        })
    }

    /// The kind of thing that it names: tests for "the test files", a database for "the test
    /// database", production for "production" alone.
    pub fn thing(&self) -> Option<Thing> {
        use Thing::*;
        let is_holder = |thing: &Thing| {
            matches!(thing, Files | Folder | Config | Source | Work | Data | Scripts)
        };
        let mut nouns = self.things().filter(|thing| !thing.is_quality());
        let last = nouns.next_back();
        let held = nouns.next_back().filter(|_| last.as_ref().is_some_and(is_holder));
        let place = self.things().find(|thing| matches!(thing, Production | Staging));
        match (held.or(last), place) {
            (Some(Processes | Data | Cluster | Infrastructure) | None, Some(place)) => Some(place),
            (thing, _) => thing,
        }
    }

    /// What it names outright: paths, branches, programs and commands.
    pub fn literals(&self) -> Vec<Target> {
        let target = |word: &Word| match word.role {
            Role::Literal => Some(Target::Name(word.text.clone())),
            Role::Program | Role::Command => Some(Target::Command(word.text.clone())),
            _ => None,
        };
        // In "the Rails migrations", the program only describes.
        let describes = || {
            self.thing().is_some_and(|thing| !matches!(thing, Thing::Commands | Thing::Work))
                || self.words.first().is_some_and(|word| word.role == Role::Determiner)
                    && self.words.last().is_some_and(|word| word.role == Role::Unknown)
        };
        self.words
            .iter()
            .filter(|word| word.role != Role::Program || !describes())
            .filter_map(target)
            .collect()
    }

    /// Whether it names something outright or by its kind.
    pub fn is_pinned(&self) -> bool {
        !self.literals().is_empty() || self.thing().is_some()
    }

    /// The word that no list knows or that names an action, which may be a name: "billing" in "the
    /// billing module".
    pub fn name(&self) -> Option<Target> {
        let is_name = |word: &&Word| {
            word.role == Role::Unknown
                || word.role.has_form(Form::Noun)
                || word.role == Role::Program
                    && matches!(self.thing(), Some(Thing::Folder | Thing::Tests))
                || self.thing() == Some(Thing::Files) && endings_of(&word.text).is_some()
        };
        // In "die Tests dauern ewig", what follows the noun names nothing.
        let is_tests = |word: &Word| word.role == Role::Kind(Thing::Tests);
        let end = self.words.iter().rposition(is_tests).unwrap_or(self.words.len());
        let mut names = self.words.iter().take(end).filter(|word| !word.is_adverb());
        names.rfind(is_name).map(|word| Target::Name(word.text.clone()))
    }

    /// The action that it names: "a release".
    pub fn action(&self) -> Option<Act> {
        self.words.last()?.role.verb().map(|verb| verb.act)
    }

    /// The action that it names, also before a name: "the release v1.4.0".
    pub fn named_action(&self) -> Option<Act> {
        self.words.iter().rfind(|word| word.role != Role::Literal)?.role.verb().map(|verb| verb.act)
    }

    /// Whether it is about code or conduct: "the transaction", "the error message".
    pub fn is_about_code(&self) -> bool {
        let telling = |word: &&Word| word.role != Role::Unknown;
        let head = self.words.iter().rfind(telling).map(|word| word.role);
        let is_vague = matches!(
            self.thing(),
            None | Some(Thing::Source | Thing::Work | Thing::Files | Thing::Data)
        );
        let has_code = [Role::Code, Role::Text, Role::Quote].into_iter().any(|role| self.has(role));
        has_code
            && !self.has(Role::Kind(Thing::Messages))
            && (is_vague && !self.has(Role::Literal)
                || matches!(head, Some(Role::Code | Role::Text)))
    }

    /// Whether it is the work in hand, so that a name in it only describes: "the half-done fix".
    pub fn is_about_work(&self) -> bool {
        let head = self.words.last().map(|word| word.role);
        matches!(head, Some(Role::Kind(Thing::Work | Thing::Source) | Role::Anything))
            || self.action() == Some(Act::Edit)
    }

    /// Whether it is a share of the work in hand: "this part".
    pub fn is_portion(&self) -> bool {
        matches!(self.words.as_slice(), [this, part] if this.role == Role::Determiner && part.is(Mark::Portion))
    }

    /// Whether it only points at something: "it", "anything", "the changes".
    pub fn is_blank(&self) -> bool {
        let is_blank = |role: Role| {
            !role.is_nominal() && role.verb().is_none() || role == Role::Kind(Thing::Work)
        };
        self.words.iter().all(|word| is_blank(word.role))
    }
}

/// Works out [`Clause::phrases`].
pub fn find(clause: &Clause) -> Vec<Phrase> {
    use Role::*;
    let verb = clause.verb().map(|(at, _)| at);
    let mut found: Vec<Phrase> = Vec::new();
    let (mut slot, mut open) = (Slot::Object, false);
    // In "woah no installing", what comes before the negation is no object.
    let is_interjection = !clause.language.puts_verb_last()
        && clause.roles().take(2).eq([Unknown, No])
        && clause.verb().is_some_and(|(_, verb)| verb.form == Form::Noun);
    let start = clause.negation().filter(|_| is_interjection).unwrap_or_default();
    let role_at = |at: usize| clause.words.get(at).map(|word| word.role);
    for (at, word) in clause.words.iter().enumerate().skip(start) {
        let is_verb = Some(at) == verb;
        let qualifies =
            matches!(word.role, Determiner | New | Else | Anything | All | Pronoun | Nothing | No);
        // Nor is "tempted" in "you'll be tempted to upgrade".
        let is_adjective = word.role == Unknown
            && role_at(at + 1) == Some(To)
            && matches!(at.checked_sub(1).and_then(role_at), Some(Be | Passive));
        if is_adjective {
            continue;
        } else if !is_verb && (word.role.is_nominal() || qualifies || word.role.verb().is_some()) {
            let after_noun = found
                .last()
                .and_then(|last| last.words.last())
                .is_some_and(|w| w.role.is_nominal());
            if matches!(word.role, No | Nothing)
                || (open
                    && after_noun
                    && word.role == Determiner
                    && clause.language.puts_verb_last())
            {
                (slot, open) = (Slot::Object, false);
            }
            match found.last_mut().filter(|_| open) {
                Some(phrase) => phrase.words.push(word.clone()),
                None => found.push(Phrase { slot, words: vec![word.clone()] }),
            }
            open = true;
            continue;
        }
        open &= word.role == Filler;
        slot = match word.role {
            To if verb.is_some_and(|verb| verb < at) => break,
            Except => Slot::Exception,
            In | Goes if matches!(slot, Slot::Object | Slot::Place) => Slot::Place,
            Preposition => Slot::Aside,
            role if is_verb || role.negates() || matches!(role, You | Be | Should | Passive) => {
                Slot::Object
            }
            _ => slot,
        };
    }
    found
}
