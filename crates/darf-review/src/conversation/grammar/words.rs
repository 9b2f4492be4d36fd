//! Cuts a line into sentences, and sentences into words, quotations and punctuation.

use super::lexicon;
use super::role::{Mark, Role};
use super::spelling::fold;

/// The most words in a sentence. A longer one is cut, which bounds all work on one sentence.
const SENTENCE_WORDS: usize = 120;

/// The longest word or quotation, in bytes.
const QUOTE_BYTES: usize = 600;

/// A word or fixed phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// A plain word is folded; a literal, command or quotation is as written.
    pub text: String,
    /// Its part in the sentence.
    pub role: Role,
    /// A hyphen joins it to the word before.
    pub joined: bool,
}

impl Word {
    /// Whether it has this shade of meaning.
    pub fn is(&self, mark: Mark) -> bool {
        lexicon::any_role(&self.text, |role| role == Role::Marked(mark))
    }

    /// A word that stands alone.
    pub fn new(text: impl Into<String>, role: Role) -> Self {
        Self { text: text.into(), role, joined: false }
    }
}

/// A sentence and its words, whose roles are so far known only from their shape.
#[derive(Clone, Debug, Default)]
pub struct Sentence<'a> {
    /// As written.
    pub text: &'a str,
    /// Its words.
    pub words: Vec<Word>,
    /// It ends in a question mark.
    pub asks: bool,
}

/// Whether some run of words in `text` has this mark.
pub fn has_mark(text: &str, mark: Mark) -> bool {
    let folded = fold(text);
    let words: Vec<_> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut runs = (1..=5).flat_map(|length| words.windows(length));
    runs.any(|run| lexicon::any_role(&run.join(" "), |role| role == Role::Marked(mark)))
}

/// The sentences of one line.
pub fn sentences(line: &str) -> Vec<Sentence<'_>> {
    let mut found = Vec::new();
    let (mut start, mut rest) = (line, line.trim_start());
    let mut words = Vec::new();
    while !rest.is_empty() {
        let (tail, after) =
            take_quotation(rest, &mut words).unwrap_or_else(|| take_word(rest, &mut words));
        rest = after.trim_start();
        let abbreviated = words.last().is_some_and(|word: &Word| {
            matches!(word.text.as_str(), "e.g" | "i.e" | "z.B" | "bzw" | "vs" | "ggf" | "inkl")
        });
        let ends = tail.contains(['.', '!', '?', '。', '！', '？']) && !abbreviated;
        if ends || rest.is_empty() || words.len() >= SENTENCE_WORDS {
            let text = start.get(..start.len() - rest.len()).unwrap_or_default().trim();
            let asks = tail.contains(['?', '？']);
            found.push(Sentence { text, words: std::mem::take(&mut words), asks });
            start = rest;
        } else if tail.contains(',') {
            words.push(Word::new(",", Role::Comma));
        } else if tail.contains(':') {
            words.push(Word::new(":", Role::Colon));
        } else if tail.contains([';', ')', '—', '–', '…']) {
            words.push(Word::new(";", Role::Pause));
        }
    }
    found
}

fn is_closing(c: char) -> bool {
    ".,;:!?)…—–。，！？\"“”'’*".contains(c)
}

/// Takes text in quotation marks or backticks. Returns the punctuation after it, and the rest.
fn take_quotation<'a>(text: &'a str, words: &mut Vec<Word>) -> Option<(&'a str, &'a str)> {
    let mut chars = text.trim_start_matches(['(', '*']).chars();
    let opener = chars.next()?;
    let closers: &[char] = match opener {
        '`' => &['`'],
        '"' | '“' | '„' => &['"', '”', '“'],
        '\'' | '‘' | '‚' => &['\'', '’', '‘'],
        '«' | '»' => &['«', '»'],
        _ => return None,
    };
    let body = chars.as_str().trim_start_matches('`');
    let (inner, after) = body.char_indices().take(QUOTE_BYTES).find_map(|(at, c)| {
        let after = body.get(at + c.len_utf8()..)?;
        let apostrophe = "'’".contains(c) && after.starts_with(char::is_alphanumeric);
        (closers.contains(&c) && !apostrophe).then_some((body.get(..at)?.trim(), after))
    })?;
    let role = match (inner.contains(' '), opener) {
        (false, _) => Role::Literal,
        (true, '`') => Role::Command,
        (true, _) => Role::Quote,
    };
    words.push(Word::new(inner, role));
    let rest = after.trim_start_matches(|c| c == '`' || is_closing(c));
    Some((after.get(..after.len() - rest.len())?, rest))
}

/// Takes the next run of characters. Returns the punctuation after it, and the rest.
fn take_word<'a>(text: &'a str, words: &mut Vec<Word>) -> (&'a str, &'a str) {
    let (chunk, rest) = text.split_at(chunk_length(text));
    if chunk.len() > QUOTE_BYTES || chunk.chars().all(|c| "-–—>=".contains(c)) {
        return (";", rest);
    }
    if chunk.starts_with('(') {
        words.push(Word::new(";", Role::Pause));
    }
    let opened = chunk.trim_start_matches(['(', '"', '“', '„', '\'', '¿', '¡']);
    let mut core = opened.trim_end_matches(is_closing);
    if core.ends_with(['/', '-', '_']) {
        // The stars of a glob such as `dist/*` are no emphasis.
        core = opened.trim_end_matches(|c| c != '*' && is_closing(c));
    }
    let tail = opened.get(core.len()..).unwrap_or_default();
    let emphasised = core.trim_matches(['*', '_']);
    let is_plain = |word: &str| {
        word.chars().all(|c| c.is_alphabetic() || "'’´".contains(c))
            || lexicon::is_known(&fold(word))
    };
    let parts = || emphasised.split('-');
    if core.contains(char::is_alphabetic) && parts().all(|part| !part.is_empty() && is_plain(part))
    {
        let word = |(at, part)| Word { text: fold(part), role: Role::Unknown, joined: at > 0 };
        words.extend(parts().enumerate().map(word));
    } else if core == "&" || core == "+" {
        words.push(Word::new("&", Role::And));
    } else if core.contains(|c: char| c.is_alphanumeric() || "~/|".contains(c)) {
        words.push(Word::new(core.trim_start_matches("**").trim_start_matches('@'), Role::Literal));
    }
    (tail, rest)
}

/// A run ends at white space, after a dash, or after a comma that no space follows.
fn chunk_length(text: &str) -> usize {
    let mut braced = false;
    let end = text.char_indices().find_map(|(at, c)| {
        braced |= c == '{';
        match c {
            '—' | '–' | '。' | '，' => Some(at + c.len_utf8()),
            ',' if !braced => Some(at + 1),
            _ => c.is_whitespace().then_some(at),
        }
    });
    end.unwrap_or(text.len())
}
