//! The languages, and what a phrase means in each.

use serde::{Deserialize, Serialize};

use super::role::{Form, Role, Verb};
use super::table::{Entry, Sense, Token};
use crate::conversation::vocabulary::{Act, Thing};

/// The lengths of the words in which a slip of the fingers is looked for.
const CORRECTED: std::ops::RangeInclusive<usize> = 4..=14;

struct Traits {
    /// The name of its file.
    name: &'static str,
    verb_last: bool,
    reply: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// A language that has a file. The default is English. It is stored by name, since a new file
/// changes the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "&str")]
pub struct Language(u8);

impl From<String> for Language {
    fn from(name: String) -> Self {
        let found = (0..).zip(&LANGUAGES).find(|(_, traits)| traits.name == name);
        found.map(|(number, _)| Self(number)).unwrap_or_default()
    }
}

impl From<Language> for &str {
    fn from(language: Language) -> Self {
        language.traits().name
    }
}

impl Language {
    /// The language that knows most of these words; `usual` wins a tie.
    pub fn of(words: impl Iterator<Item = Entry> + Clone, usual: Self) -> Self {
        // Technical nouns are the same in every language, and show nothing.
        // Verbs are often borrowed too, and so show less than the small words.
        let weight = |sense: &Sense| match sense.role {
            Role::Common => 2,
            role if role.is_nominal() => 0,
            Role::Action(_) => 1,
            _ => 2_usize,
        };
        let known = |language: &u8| {
            let knows = |word: Entry| {
                word.senses().iter().filter(|it| it.language == *language).map(weight).max()
            };
            let weights = words.clone().filter_map(knows);
            let (sum, count) = weights.fold((0, 0), |(sum, count), it| (sum + it, count + 1));
            (sum, count, *language == usual.0)
        };
        (0..).take(LANGUAGES.len()).max_by_key(known).map_or(usual, Self)
    }

    /// Whether objects may come before their verb, and a verb's particle ends the clause.
    pub fn puts_verb_last(self) -> bool {
        self.traits().verb_last
    }

    /// The reply that lifts the boundary with this number.
    pub fn lifting_reply(self, id: u32) -> String {
        self.traits().reply.replace("{}", &id.to_string())
    }

    fn traits(self) -> &'static Traits {
        let [english, ..] = &LANGUAGES;
        LANGUAGES.get(usize::from(self.0)).unwrap_or(english)
    }

    /// The roles of a phrase, listed ones before inflections. Technical words are borrowed from
    /// other languages, since people mix them in.
    pub fn roles(self, entry: Entry) -> impl Iterator<Item = Role> + Clone {
        let senses = entry.senses();
        let has_own = senses.iter().any(|sense| sense.language == self.0);
        let counts = move |sense: &&Sense| match sense.role {
            _ if has_own => sense.language == self.0,
            Role::Action(verb) => !verb.loose,
            Role::Kind(_) | Role::Program | Role::Literal | Role::Code | Role::Shunned => true,
            role => role.negates() && !entry.is_short(),
        };
        senses.iter().filter(counts).map(|sense| sense.role)
    }

    /// The verb that `word` is a slip of the fingers for: two letters swapped, or one doubled or
    /// left out. Only words for specific actions are guessed at.
    pub fn corrected(self, word: &str) -> Option<Role> {
        if !CORRECTED.contains(&word.len()) || !word.is_ascii() {
            return None;
        }
        let guess = |letters: &[u8]| {
            let role = self.roles(Token::of(letters).entry()).next()?;
            let wanted = match role {
                Role::Action(verb) => !verb.loose && verb.form != Form::Done && letters.len() > 3,
                Role::Not | Role::Never | Role::Nothing | Role::Anything => true,
                _ => role == Role::Kind(Thing::Dependencies) && letters.len() > 8,
            };
            wanted.then_some(role)
        };
        let mut letters = Vec::with_capacity(word.len() + 1);
        letters.extend_from_slice(word.as_bytes());
        (1..word.len()).find_map(|at| {
            letters.swap(at - 1, at);
            let swapped = guess(&letters);
            letters.swap(at - 1, at);
            let is_doubled = letters.get(at - 1) == letters.get(at);
            let single =
                || [letters.get(..at), letters.get(at + 1..)].map(Option::unwrap_or_default);
            let found = swapped.or_else(|| is_doubled.then(|| guess(&single().concat()))?);
            if found.is_some() || word.len() == *CORRECTED.start() {
                return found;
            }
            letters.insert(at, b' ');
            let longer = b"aeiou".iter().find_map(|vowel| {
                *letters.get_mut(at)? = *vowel;
                guess(&letters)
            });
            letters.remove(at);
            longer
        })
    }
}

impl Entry {
    /// Whether any language gives it a role.
    pub fn is_known(self) -> bool {
        !self.senses().is_empty()
    }

    /// Whether it has such a role in any language.
    pub fn any_role(self, test: impl Fn(Role) -> bool) -> bool {
        self.senses().iter().any(|sense| test(sense.role))
    }
}

/// The action that an English word in a program's or a task's name stands for.
pub fn act_named(word: &str) -> Option<Act> {
    let mut english = Entry::of(word).senses().iter().take_while(|sense| sense.language == 0);
    english.find_map(|sense| {
        let Verb { act, form, .. } = sense.role.verb()?;
        (form == Form::Order || !sense.is_inflected).then_some(act)
    })
}
