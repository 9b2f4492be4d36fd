//! The words of a clause, with what many rules ask of them worked out only once.

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};

use super::phrase::Phrase;
use super::role::{Mark, Verb};
use super::words::Word;

/// A list of words. Changing it clears what is known of it.
#[derive(Clone, Debug, Default)]
pub struct Wording {
    words: Vec<Word>,
    /// Filled in by the clause, as it is asked.
    pub known: Known,
}

/// The answers to the clause's methods of the same names.
#[derive(Clone, Debug, Default)]
pub struct Known {
    pub verb: OnceCell<Option<(usize, Verb)>>,
    pub phrases: OnceCell<Vec<Phrase>>,
    pub says: OnceCell<Vec<Mark>>,
}

impl From<Vec<Word>> for Wording {
    fn from(words: Vec<Word>) -> Self {
        Self { words, known: Known::default() }
    }
}

impl Deref for Wording {
    type Target = Vec<Word>;

    fn deref(&self) -> &Vec<Word> {
        &self.words
    }
}

impl DerefMut for Wording {
    fn deref_mut(&mut self) -> &mut Vec<Word> {
        self.known = Known::default();
        &mut self.words
    }
}
