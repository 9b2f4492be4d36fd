//! Cuts a line into sentences, and sentences into words, quotations and punctuation.

use super::role::{Form, Mark, Role};
use super::spelling::fold;
use super::table::{Entry, Token};

/// The most words in a sentence. A longer one is cut, which bounds all work on one sentence.
const SENTENCE_WORDS: usize = 120;

/// Room for the words of most sentences.
const USUAL_WORDS: usize = 16;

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
    /// What the table has for its text.
    pub entry: Entry,
}

impl Word {
    /// Whether it has this shade of meaning.
    pub fn is(&self, mark: Mark) -> bool {
        self.entry.marks().contains(&mark)
    }

    /// Whether it has the shape of an adverb, and so is no name.
    pub fn is_adverb(&self) -> bool {
        self.role == Role::Unknown && self.text.len() > 6 && self.text.ends_with("ly")
    }

    /// Whether it names an action as an activity: "pushing", "das Pushen".
    pub fn is_gerund(&self) -> bool {
        self.role.has_form(Form::Noun) && (self.text.ends_with("ing") || self.text.ends_with("en"))
    }

    /// A word that stands alone.
    pub fn new(text: impl Into<String>, role: Role) -> Self {
        let text = text.into();
        Self { entry: Entry::of(&text), text, role, joined: false }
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

/// The marks of the runs of words in some folded texts, taken as one. A run that "don't" comes right
/// before has none.
pub fn marks_in<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Mark> {
    let mut tokens = Vec::with_capacity(USUAL_WORDS);
    for text in texts {
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            tokens.push(Token::of(word.as_bytes()));
        }
    }
    let (mut found, mut follows_dont) = (Vec::new(), false);
    let mut rest = tokens.iter();
    while let Some(first) = rest.next().map(|token| token.entry()) {
        let (mut entry, mut following) = (first, rest.clone());
        let is_negated =
            std::mem::replace(&mut follows_dont, first.marks().contains(&Mark::Imperative));
        if is_negated {
            continue;
        }
        loop {
            found.extend_from_slice(entry.marks());
            let Some(token) = following.next().filter(|_| entry.continues()) else { break };
            entry = entry.step(*token);
        }
    }
    found
}

/// The sentences of one line.
pub fn sentences(line: &str) -> Vec<Sentence<'_>> {
    let mut found = Vec::new();
    let (mut start, mut rest) = (line, line.trim_start());
    let mut words = Vec::new();
    while !rest.is_empty() {
        let (tail, after) = take_letters(rest, &mut words)
            .or_else(|| take_quotation(rest, &mut words))
            .unwrap_or_else(|| take_word(rest, &mut words));
        rest = after.trim_start();
        let abbreviated = words.last().is_some_and(|word: &Word| {
            matches!(word.text.as_str(), "e.g" | "i.e" | "z.B" | "bzw" | "vs" | "ggf" | "inkl")
        });
        if let Some(word) = words.last_mut().filter(|_| abbreviated) {
            word.role = Role::Filler;
        }
        if tail.is_empty() && !rest.is_empty() && words.len() < SENTENCE_WORDS {
            continue;
        }
        // "Do. Not. Push."
        let is_stressed = matches!(words.as_slice(), [only] if only.text == "not");
        let ends = tail.contains(['.', '!', '?', '。', '！', '？']) && !abbreviated && !is_stressed;
        if ends || rest.is_empty() || words.len() >= SENTENCE_WORDS {
            let text = start.get(..start.len() - rest.len()).unwrap_or_default().trim();
            let asks = tail.contains(['?', '？']);
            found.push(Sentence { text, words: std::mem::take(&mut words), asks });
            start = rest;
        } else if tail.contains(',') {
            words.push(Word::new(",", Role::Comma));
        } else if tail.contains(':') {
            words.push(Word::new(":", Role::Colon));
        } else if tail.contains([';', ')', ']', '—', '–', '…']) {
            words.push(Word::new(";", Role::Pause));
        }
    }
    found
}

fn is_closing(c: char) -> bool {
    matches!(c, '.' | ',' | ';' | ':' | '!' | '?' | ')' | '"' | '\'' | '*')
        || !c.is_ascii() && "…—–。，！？“”’".contains(c)
}

/// Takes a word of plain letters that a space follows, as most are, sooner than [`take_word`] would.
fn take_letters<'a>(text: &'a str, words: &mut Vec<Word>) -> Option<(&'a str, &'a str)> {
    let length = text.bytes().position(|byte| !byte.is_ascii_alphabetic())?;
    let (word, rest) = text.split_at_checked(length)?;
    (rest.starts_with(' ') && length <= QUOTE_BYTES).then(|| {
        words.push(Word::new(word.to_ascii_lowercase(), Role::Unknown));
        ("", rest)
    })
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
    if chunk.len() > QUOTE_BYTES || chunk.chars().all(|c| matches!(c, '-' | '–' | '—' | '>' | '='))
    {
        return (";", rest);
    }
    if chunk.starts_with(['🚫', '❌', '⛔', '✅']) {
        // Signs come before what they are about if one opens the sentence, and else after it.
        let leads = words.first().is_none_or(|first| first.text.is_empty());
        words.extend((leads && !words.is_empty()).then(|| Word::new(";", Role::Pause)));
        let sign = match (chunk.starts_with('✅'), leads) {
            (true, _) => Role::Filler,
            (false, true) => Role::No,
            (false, false) => Role::Refusal,
        };
        words.push(Word::new("", sign));
        let rest = text.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphabetic());
        return (if leads { "" } else { ";" }, rest);
    } else if chunk.starts_with(['(', '[']) {
        words.push(Word::new(";", Role::Pause));
    }
    let opened = chunk.trim_start_matches(['(', '[', '"', '“', '„', '\'', '¿', '¡']);
    let is_closing = |c| is_closing(c) || c == ']' && !opened.contains('[');
    let mut core = opened.trim_end_matches(is_closing);
    if core.ends_with(['/', '-', '_']) {
        // The stars of a glob such as `dist/*` are no emphasis.
        core = opened.trim_end_matches(|c| c != '*' && is_closing(c));
    }
    let tail = opened.get(core.len()..).unwrap_or_default();
    let contracted = without_is(core, rest).filter(|_| tail.is_empty());
    let core = contracted.unwrap_or(core);
    let emphasised = core.trim_matches(['*', '_']);
    let is_plain = |word: &str| {
        word.chars().all(|c| c.is_alphabetic() || "'’´".contains(c))
            || Entry::of(&fold(word)).is_known()
    };
    let parts = || emphasised.split(['-']);
    if core.contains(char::is_alphabetic) && parts().all(|part| !part.is_empty() && is_plain(part))
    {
        let word = |(at, part)| Word { joined: at > 0, ..Word::new(fold(part), Role::Unknown) };
        words.extend(parts().enumerate().map(word));
    } else if core == "&" || core == "+" {
        words.push(Word::new("&", Role::And));
    } else if core.contains(|c: char| c.is_alphanumeric() || "~/|".contains(c)) {
        let name = core.trim_start_matches("**").trim_start_matches('@');
        words.push(Word::new(name.trim_end_matches("'s").trim_end_matches("’s"), Role::Literal));
    }
    words.extend(contracted.map(|_| Word::new("is", Role::Unknown)));
    (tail, rest)
}

/// A word without its "'s", if what follows shows that to be "is": "pushing's fine".
fn without_is<'a>(word: &'a str, rest: &str) -> Option<&'a str> {
    let stem = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"))?;
    let next = fold(rest.split_whitespace().next()?.trim_end_matches(is_closing));
    let follows = Entry::of("is").then(&next).is_known()
        || next == "off"
        || Entry::of(&next)
            .any_role(|role| matches!(role, Role::Not | Role::Forbidden | Role::Protected));
    let is_pronoun = Entry::of(&fold(word)).any_role(|role| !role.is_nominal());
    (follows && !is_pronoun).then_some(stem)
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
