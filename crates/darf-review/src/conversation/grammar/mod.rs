//! Reads a message without a model.
//!
//! Pasted text is set aside (`prose`), the rest is cut into `words`, which get roles from the
//! language files (`tagging`), and then into clauses (`clause`). A clause's `mood` says whether it
//! forbids or grants, and its `meaning` says which calls. What that misses is left to `suspecting`.

mod answer;
mod backstop;
mod clause;
mod concern;
mod document;
mod ellipsis;
mod forbidding;
mod foreign;
mod granting;
mod lexicon;
mod meaning;
mod mood;
mod namesakes;
mod naming;
mod object;
mod offer;
mod phrase;
mod prose;
mod reader;
mod restraint;
mod role;
mod sentence;
mod spelling;
mod statement;
mod suspecting;
mod table;
mod tagging;
mod topic;
mod widening;
mod wording;
mod words;

use darf_effects::secrets;

pub use self::answer::after_yes;
use self::answer::{answer, is_bare};
pub use self::document::{read_allowance, read_denial, read_document};
pub use self::lexicon::{Language, act_named};
pub use self::naming::flatten;
pub use self::offer::{Offer, offer};
use self::reader::Reader;
use self::role::Role;
use self::sentence::Parsed;
pub use self::statement::{Answer, Extent, Grant, Naming, Prohibition, Statement, Term};
use self::words::{Sentence, Word};
use super::scope::{Scope, Target};
use super::vocabulary::{Act, Thing};

/// The most characters of a sentence that are kept to quote it.
const QUOTE_CHARS: usize = 240;

/// A line with so many words is no heading for the list under it.
const HEADING_WORDS: usize = 12;

/// What a message says.
#[derive(Debug, Default)]
pub struct Message {
    /// Its prohibitions, grants and lifts, in order.
    pub statements: Vec<Statement>,
    /// How it answers a question.
    pub answer: Option<Answer>,
    /// It says nothing but yes or no.
    pub is_only_answer: bool,
    /// Its yes tells the agent to act, and does not merely agree: "do it".
    pub urges: bool,
    /// How many sentences it has.
    pub sentences: usize,
    /// What it forbids because it is in a language that has no file.
    pub foreign: Option<Prohibition>,
}

/// Reads a message.
pub fn read(text: &str) -> Message {
    let (sentences, foreign) = parse(text, &mut |_| true);
    let mut reader = Reader::suspicious();
    sentences.iter().for_each(|sentence| reader.read(sentence));
    let answer = answer(&sentences).filter(|_| foreign.is_none());
    let is_only_answer = sentences.iter().flat_map(|sentence| &sentence.clauses).all(is_bare);
    let urges = is_only_answer && sentences.iter().any(|it| it.says(role::Mark::TakingUp));
    Message {
        statements: reader.finish(),
        answer,
        is_only_answer,
        urges,
        sentences: sentences.len(),
        foreign,
    }
}

/// The sentences that a person wrote, and what those in another language may forbid.
fn parse(
    text: &str,
    is_wanted: &mut dyn FnMut(&str) -> bool,
) -> (Vec<Parsed>, Option<Prohibition>) {
    let (mut parsed, mut foreign) = (Vec::new(), None);
    let mut language = Language::default();
    let mut heading: Option<Sentence<'_>> = None;
    let (mut pasted, mut is_relayed) = (Paste::No, false);
    let masked: Vec<_> = prose::lines(text, is_wanted).into_iter().map(secrets::mask).collect();
    for line in &masked {
        pasted = pasted.after(line);
        let item = prose::item(line);
        heading = heading.filter(|_| item.is_some() || line.is_empty());
        is_relayed |= prose::is_mail_header(line);
        if line.is_empty() || pasted == Paste::Under {
            continue;
        }
        for (at, mut sentence) in words::sentences(item.unwrap_or(line)).into_iter().enumerate() {
            if foreign::is_foreign(&sentence) {
                add_foreign(&mut foreign, &sentence);
                continue;
            }
            let plain = sentence.words.iter().filter(|word| word.role == Role::Unknown);
            language = Language::of(plain.map(|word| word.entry), language);
            let mut quote = shorten(sentence.text);
            if let Some(heading) = heading.as_ref().filter(|_| at == 0 && item.is_some()) {
                let lead = heading.words.iter().cloned().chain([Word::new(":", Role::Colon)]);
                sentence.words.splice(..0, lead);
                quote = shorten(&format!("{} {quote}", heading.text));
            }
            let words = std::mem::take(&mut sentence.words);
            let may_head = item.is_none() && words.len() < HEADING_WORDS;
            let has_colon = sentence.text.trim_end_matches('*').ends_with(':');
            let lead = (may_head && (has_colon || line.starts_with('#'))).then(|| words.clone());
            let tagged = tagging::tag(words, language);
            let clauses = clause::clauses(tagged, language);
            let is_ban_list =
                line.starts_with('#') && clauses.iter().all(|it| it.roles().eq([Role::Not]));
            if item.is_none() && (is_ban_list || has_colon) {
                let introduces = clauses.last().is_some_and(|last| {
                    last.has(&[Role::Report, Role::Text]) && last.negation().is_none()
                });
                is_relayed = is_relayed
                    || clauses.last().is_some_and(|last| relays(last, sentence.text, text));
                pasted = if introduces { Paste::Announced } else { Paste::No };
                let governs =
                    clauses.last().is_some_and(|last| !last.roles().any(Role::is_nominal));
                heading = lead.filter(|_| governs).map(|words| Sentence { words, ..sentence });
            }
            parsed.push(Parsed::new(quote, clauses, sentence.asks, is_relayed));
        }
    }
    (parsed, foreign)
}

/// Whether a line that ends in `last` and a colon brings in someone else's prose, which no marks
/// set apart from the rest of the message.
fn relays(last: &clause::Clause, line: &str, message: &str) -> bool {
    let after = || message.split_once(line).map(|(_, after)| after).unwrap_or_default();
    let is_document = || last.has(&[Thing::Messages, Thing::Issue].map(Role::Kind));
    (is_document() || last.has(&[Role::Report]) && after().starts_with("\n\n"))
        && !after().trim_start().starts_with(['`', '>', '"'])
}

/// Where the reader is in text that a line such as "it printed:" brought in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Paste {
    No,
    Announced,
    Under,
}

impl Paste {
    fn after(self, line: &str) -> Self {
        match (self, line.is_empty()) {
            (Self::No, _) | (_, true) => Self::No,
            (_, false) => Self::Under,
        }
    }
}

fn add_foreign(foreign: &mut Option<Prohibition>, sentence: &Sentence<'_>) {
    let prohibition = foreign.get_or_insert_with(|| Prohibition {
        words: shorten(sentence.text),
        language: Language::default(),
        scopes: vec![Scope::new(Act::Reach, vec![])],
        sure: false,
        term: Term::Foreign,
    });
    if let Some(paths) = foreign::negated_paths(sentence) {
        let act = if paths.is_empty() { Act::Delete } else { Act::Touch };
        let scope = Scope::new(act, paths.into_iter().map(Target::Name).collect());
        if !prohibition.scopes.contains(&scope) {
            prohibition.scopes.push(scope);
        }
    }
}

/// `text` cut to a length that can be quoted, without characters that would disturb a terminal.
pub fn shorten(text: &str) -> String {
    if text.len() <= QUOTE_CHARS && !text.contains(char::is_control) {
        return text.to_owned();
    }
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let kept: String = chars.by_ref().take(QUOTE_CHARS).collect();
    if chars.next().is_some() { kept + "…" } else { kept }
}
