//! The table that the build script makes from `languages/`: a hash table that numbers words, and an
//! automaton that follows phrases word by word.

use super::role::{Form, Mark, Role, Verb};
use super::spelling::hash;
use crate::conversation::vocabulary::{Act, Thing};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// The number of a word. Those that are in no phrase share 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token(u16);

/// What some folded words mean, and how a phrase may go on after them. The default means nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry(u16);

/// A role that a phrase has in one language.
pub struct Sense {
    /// The language's number.
    pub language: u8,
    /// The phrase was made from a stem, and is not listed.
    pub is_inflected: bool,
    /// The role.
    pub role: Role,
}

/// Where a word starts in `LETTERS`, its length, and its entry.
struct Spelling(u32, u8, Entry);

struct State {
    senses: Span,
    marks: Span,
    /// Sorted by token.
    edges: Span,
    is_short: bool,
}

/// A stretch of an array.
#[derive(Clone, Copy)]
struct Span(u16, u16);

impl Span {
    fn of<T>(self, array: &[T]) -> &[T] {
        array.get(usize::from(self.0)..usize::from(self.1)).unwrap_or_default()
    }
}

impl Token {
    /// The number of one folded word.
    pub fn of(word: &[u8]) -> Self {
        let mut place = hash(word);
        while let Some(&token @ 1..) = SLOTS.get(place % SLOTS.len()) {
            if let Some(&Spelling(start, length, _)) = SPELLINGS.get(usize::from(token))
                && usize::from(length) == word.len()
                && LETTERS
                    .as_bytes()
                    .get(start as usize..)
                    .is_some_and(|rest| rest.starts_with(word))
            {
                return Self(token);
            }
            place += 1;
        }
        Self(0)
    }

    /// The entry of this word alone.
    pub fn entry(self) -> Entry {
        SPELLINGS.get(usize::from(self.0)).map(|spelling| spelling.2).unwrap_or_default()
    }
}

impl Entry {
    /// The entry of folded words with a space between each two.
    pub fn of(phrase: &str) -> Self {
        let mut tokens = tokens(phrase);
        let first = tokens.next().map(Token::entry).unwrap_or_default();
        tokens.fold(first, Self::step)
    }

    /// The entry of these words and then those of `phrase`.
    pub fn then(self, phrase: &str) -> Self {
        if self.continues() { tokens(phrase).fold(self, Self::step) } else { Self::default() }
    }

    /// The entry of these words and one more.
    pub fn step(self, token: Token) -> Self {
        let edges = self.state().edges.of(&EDGES);
        let at = edges.binary_search_by_key(&token, |edge| edge.0).ok();
        at.and_then(|at| edges.get(at)).map(|edge| edge.1).unwrap_or_default()
    }

    /// Whether some longer phrase starts with these words.
    pub fn continues(self) -> bool {
        let Span(start, end) = self.state().edges;
        start < end
    }

    /// Its roles, by language, and within one the listed before the inflected.
    pub fn senses(self) -> &'static [Sense] {
        self.state().senses.of(&SENSES)
    }

    /// The marks that it has in any language.
    pub fn marks(self) -> &'static [Mark] {
        self.state().marks.of(&MARKS)
    }

    /// Whether it has so few letters that it may well be another word in another language.
    pub fn is_short(self) -> bool {
        self.state().is_short
    }

    fn state(self) -> &'static State {
        const NONE: Span = Span(0, 0);
        let unknown = &State { senses: NONE, marks: NONE, edges: NONE, is_short: false };
        STATES.get(usize::from(self.0)).unwrap_or(unknown)
    }
}

fn tokens(phrase: &str) -> impl Iterator<Item = Token> {
    phrase.as_bytes().split(|byte| *byte == b' ').map(Token::of)
}
