//! Lays phrases out as an automaton over words, in the arrays that `grammar/table.rs` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Error, Write};

use crate::spelling::hash;

/// What a phrase means. Roles and marks are Rust source.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meaning {
    /// Its language, whether it is only an inflection, and its role.
    pub senses: BTreeSet<(usize, bool, String)>,
    /// Its marks.
    pub marks: BTreeSet<String>,
}

/// Some words that open a phrase.
#[derive(Default)]
struct Node<'a> {
    meaning: Meaning,
    is_short: bool,
    next: BTreeMap<&'a str, Node<'a>>,
}

/// A meaning, whether its phrase is short, and the state that each next word leads to.
type State = (Meaning, bool, Vec<(usize, usize)>);

/// The most letters in a phrase that is too short to be borrowed as a negation.
const SHORT: usize = 3;

/// The arrays for these phrases, as Rust source.
pub fn source(phrases: &BTreeMap<String, Meaning>) -> Result<String, Error> {
    let mut root = Node::default();
    for (phrase, meaning) in phrases {
        let node =
            phrase.split(' ').fold(&mut root, |node, word| node.next.entry(word).or_default());
        (node.meaning, node.is_short) = (meaning.clone(), phrase.len() <= SHORT);
    }
    // Short words are the frequent ones, and so share a few pages of memory.
    let mut words: Vec<_> = phrases.keys().flat_map(|phrase| phrase.split(' ')).collect();
    words.push("");
    words.sort_by_key(|word| (word.len(), *word));
    words.dedup();
    let tokens: BTreeMap<_, _> = words.iter().copied().zip(0..).collect();

    let mut numbers = BTreeMap::from([(State::default(), 0)]);
    let (mut spellings, mut start) = (String::new(), 0);
    for word in &words {
        let state = root.next.get(word).map_or(0, |node| number(node, &tokens, &mut numbers));
        write!(spellings, "Spelling({start}, {}, Entry({state})),", word.len())?;
        start += word.len();
    }
    let slots = slots(&words);
    Ok(format!(
        "const LETTERS: &str = {:?};\nstatic SPELLINGS: [Spelling; {}] = [{spellings}];\n\
         static SLOTS: [u16; {}] = {slots:?};\n{}",
        words.concat(),
        words.len(),
        slots.len(),
        states(&numbers),
    ))
}

/// The number of a node's state. Nodes that mean the same and go on alike share one.
fn number(
    node: &Node<'_>,
    tokens: &BTreeMap<&str, usize>,
    numbers: &mut BTreeMap<State, usize>,
) -> usize {
    let edge = |(word, next)| Some((*tokens.get(word)?, number(next, tokens, numbers)));
    let mut edges: Vec<_> = node.next.iter().filter_map(edge).collect();
    edges.sort_unstable();
    let fresh = numbers.len();
    *numbers.entry((node.meaning.clone(), node.is_short, edges)).or_insert(fresh)
}

/// A hash table of the words' numbers, at most half full, in which 0 ends a search.
fn slots(words: &[&str]) -> Vec<usize> {
    let size = (2 * words.len()).next_power_of_two();
    let mut slots = vec![0; size];
    for (token, word) in words.iter().enumerate().skip(1) {
        let mut places = (hash(word.as_bytes())..).map(|place| place % size);
        let free = places.find(|place| slots.get(*place) == Some(&0));
        if let Some(slot) = free.and_then(|place| slots.get_mut(place)) {
            *slot = token;
        }
    }
    slots
}

fn states(numbers: &BTreeMap<State, usize>) -> String {
    let ordered: BTreeMap<_, _> = numbers.iter().map(|(state, number)| (number, state)).collect();
    let [mut states, mut senses, mut marks, mut edges] = <[Vec<String>; 4]>::default();
    for (meaning, is_short, next) in ordered.into_values() {
        let sense = |(language, inflected, role): &(usize, bool, String)| {
            format!("Sense {{ language: {language}, is_inflected: {inflected}, role: {role} }}")
        };
        let edge = |(token, state): &(usize, usize)| format!("(Token({token}), Entry({state}))");
        states.push(format!(
            "State {{ senses: {}, marks: {}, edges: {}, is_short: {is_short} }}",
            append(&mut senses, meaning.senses.iter().map(sense)),
            append(&mut marks, meaning.marks.iter().cloned()),
            append(&mut edges, next.iter().map(edge)),
        ));
    }
    let arrays = [
        ("STATES", "State", states),
        ("SENSES", "Sense", senses),
        ("MARKS", "Mark", marks),
        ("EDGES", "(Token, Entry)", edges),
    ];
    let declare = |(name, item, items): (&str, &str, Vec<String>)| {
        format!("static {name}: [{item}; {}] = [{}];\n", items.len(), items.join(","))
    };
    arrays.map(declare).concat()
}

/// Adds to an array, and returns where the items lie.
fn append(array: &mut Vec<String>, items: impl Iterator<Item = String>) -> String {
    let start = array.len();
    array.extend(items);
    format!("Span({start}, {})", array.len())
}
