//! Cuts a sentence into clauses.

use super::ellipsis;
use super::lexicon::Language;
use super::phrase::{self, Phrase};
use super::role::{Form, Mark, Role, Verb};
use super::wording::Wording;
use super::words::{Word, marks_in};
use crate::conversation::vocabulary::Act;

/// The most words in the subject of a comparison.
const SUBJECT_WORDS: usize = 3;

/// A stretch of a sentence with at most one main verb.
#[derive(Clone, Debug)]
pub struct Clause {
    /// What joins it to the clause before: a conjunction or punctuation.
    pub link: Role,
    /// "Or" comes before it, whatever its link has become.
    pub is_alternative: bool,
    /// Its words.
    pub words: Wording,
    /// Its language.
    pub language: Language,
}

impl Clause {
    /// Whether some word has one of these roles.
    pub fn has(&self, roles: &[Role]) -> bool {
        self.words.iter().any(|word| roles.contains(&word.role))
    }

    /// Whether some word has this mark.
    pub fn marked(&self, mark: Mark) -> bool {
        self.words.iter().any(|word| word.is(mark))
    }

    /// Whether some run of its words, whatever their roles, has this mark. Names have none.
    pub fn says(&self, mark: Mark) -> bool {
        let is_name =
            |word: &Word| matches!(word.role, Role::Literal | Role::Command | Role::Quote);
        let words = self.words.iter().filter(|word| !is_name(word));
        let texts = words.map(|word| word.text.as_str());
        self.words.known.says.get_or_init(|| marks_in(texts)).contains(&mark)
    }

    /// Its noun phrases, up to an infinitive that gives its purpose.
    pub fn phrases(&self) -> &[Phrase] {
        self.words.known.phrases.get_or_init(|| phrase::find(self))
    }

    /// The roles of the words that carry its meaning.
    pub fn roles(&self) -> impl DoubleEndedIterator<Item = Role> + Clone {
        self.words.iter().map(|word| word.role).filter(|role| !role.is_aside())
    }

    /// The words that carry its meaning, with spaces between them.
    pub fn text(&self) -> String {
        let words = self.words.iter().filter(|word| !word.role.is_aside());
        words.map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Where its negation is.
    pub fn negation(&self) -> Option<usize> {
        self.words.iter().position(|word| word.role.negates())
    }

    /// Its main verb and where that is. Failing a verb, a noun for an action stands in.
    pub fn verb(&self) -> Option<(usize, Verb)> {
        *self.words.known.verb.get_or_init(|| self.find_verb())
    }

    fn find_verb(&self) -> Option<(usize, Verb)> {
        let verbs =
            || self.words.iter().enumerate().filter_map(|(at, w)| Some((at, w.role.verb()?)));
        let except = self.words.iter().position(|word| word.role == Role::Except);
        // In "alles außer pushen", the verb is what is left out.
        let is_left_out = |at: usize| except.is_some_and(|except| except + 1 == at);
        let mut full = verbs().filter(|(at, verb)| verb.form != Form::Noun && !is_left_out(*at));
        let ends = |at: usize| !self.words.iter().skip(at + 1).any(|word| word.role.is_nominal());
        let last =
            full.clone().next_back().filter(|(at, _)| self.language.puts_verb_last() && ends(*at));
        // "The deploy script" names a script, but "installing packages" names an action.
        let is_modifier = |at: usize| {
            let before = at.checked_sub(1).and_then(|at| self.words.get(at)).map(|word| word.role);
            let next = self.words.get(at + 1).map(|word| word.role);
            let is_compound = before == Some(Role::No)
                && next.and_then(Role::verb).is_some_and(|it| it.act == Act::Build);
            // German writes its compounds as one word, so an unknown word after a noun is a verb.
            let is_noun = |role: Role| {
                role.is_nominal() && (role != Role::Unknown || !self.language.puts_verb_last())
            };
            is_compound || before == Some(Role::Determiner) && next.is_some_and(is_noun)
        };
        let gerund = verbs().find(|(at, _)| !is_modifier(*at) && except.is_none_or(|it| *at < it));
        let leads = |(at, _): &(usize, Verb)| {
            let purpose = self.words.iter().skip(*at).any(|word| word.role == Role::To);
            purpose && !self.language.puts_verb_last() && full.clone().all(|(other, _)| other > *at)
        };
        last.or(gerund.filter(leads)).or_else(|| full.next()).or(gerund)
    }

    /// Whether it depends on another clause.
    pub fn is_subordinate(&self) -> bool {
        use Role::*;
        matches!(self.link, Because | If | Until | Before | Without | Instead | That | Question)
    }

    /// Whether it ends in what may be a German infinitive that no list knows: "bitte nicht seeden".
    pub fn ends_in_unknown_verb(&self) -> bool {
        let last = self.words.iter().rfind(|word| !word.role.is_aside());
        let is_infinitive = |word: &Word| word.role == Role::Unknown && word.text.ends_with('n');
        self.language.puts_verb_last() && last.is_some_and(is_infinitive)
    }

    fn has_full_verb(&self) -> bool {
        self.roles().any(|role| role.verb().is_some_and(|verb| verb.form != Form::Noun))
    }

    /// Whether it opens with a word for an action.
    pub fn starts_with_verb(&self) -> bool {
        self.roles().next().is_some_and(|role| role.verb().is_some())
    }

    /// Whether its only word for an action ends it as an occasion: "on every push".
    pub fn names_occasion(&self) -> bool {
        let mut roles = self.roles().rev();
        roles.next().is_some_and(|role| role.has_form(Form::Noun))
            && roles.take(2).eq([Role::Determiner, Role::In])
            && self.verb().is_some_and(|(at, _)| at + 1 == self.words.len())
    }

    /// Whether it only names things.
    pub fn is_noun_phrase(&self) -> bool {
        use Role::*;
        let fits = |role: Role| {
            role.is_nominal()
                || matches!(role, Determiner | New | Else | Anything | All | In | And | Or | Comma)
        };
        self.roles().all(fits) && self.roles().next().is_some() && !self.has(&[Common])
    }

    fn names_target(&self) -> bool {
        self.roles().any(|role| {
            matches!(role, Role::Literal | Role::Kind(_) | Role::Program | Role::Command)
        })
    }

    /// The words before its verb, and those after.
    pub fn around_verb(&self) -> Option<(&[Word], &[Word])> {
        let (at, _) = self.verb()?;
        Some((self.words.get(..at)?, self.words.get(at + 1..)?))
    }
}

/// The clauses of a sentence whose words have their roles.
pub fn clauses(words: Vec<Word>, language: Language) -> Vec<Clause> {
    let mut joined: Vec<Clause> = Vec::new();
    let mut interrupted = false;
    for mut piece in cut(words, language) {
        let is_insertion = piece.words.iter().all(|word| word.role == Role::Filler);
        match joined.last_mut() {
            Some(last) if assigns_to_person(last, &piece) => {
                last.words.push(Word::new("", Role::LeftToMe));
            }
            Some(_) if is_insertion => {}
            Some(last) if continues(last, &piece, interrupted) => {
                last.words.push(Word::new("", piece.link));
                last.words.append(&mut piece.words);
            }
            _ => joined.push(piece),
        }
        interrupted = is_insertion;
    }
    ellipsis::complete(&mut joined);
    joined
}

/// Whether `piece` only says who takes the step in `last`: "push: me".
fn assigns_to_person(last: &Clause, piece: &Clause) -> bool {
    matches!(piece.link, Role::Colon | Role::Pause)
        && matches!(piece.words.as_slice(), [only] if only.is(Mark::Speaker))
        && last.roles().count() == 1
        && last.starts_with_verb()
}

fn cut(words: Vec<Word>, language: Language) -> Vec<Clause> {
    use Role::*;
    let mut pieces = Vec::new();
    let mut piece =
        Clause { link: Pause, is_alternative: false, words: Wording::default(), language };
    let mut words = words.into_iter();
    while let Some(mut word) = words.next() {
        let next = words.as_slice().first().map(|word| word.role);
        if word.role == No && piece.words.is_empty() && matches!(next, None | Some(Comma | Pause)) {
            word.role = Refusal;
        }
        // "To make them pass" gives a purpose, and orders nothing.
        let is_purpose = word.role == To
            && piece.has_full_verb()
            && !language.puts_verb_last()
            && !piece.has(&[Be, Should])
            && next != Some(Passive);
        if is_purpose || opens_comparison(&piece, &word, words.as_slice()) {
            word.role = Because;
        }
        let is_link = matches!(word.role, And | Or | But | Because | If | Until | Before | Without)
            || matches!(word.role, Instead | That | Which | Question | Comma | Colon | Pause);
        if (is_link || runs_on(&piece, &word, next)) && !piece.words.is_empty() {
            let fresh =
                Clause { link: Pause, is_alternative: false, words: Wording::default(), language };
            pieces.push(std::mem::replace(&mut piece, fresh));
        }
        if !is_link {
            piece.words.push(word);
        } else if (word.role == But || !piece.is_subordinate())
            && (word.role != Comma || piece.link == Pause)
        {
            piece.link = word.role;
            piece.is_alternative = word.role == Or;
        }
    }
    pieces.extend((!piece.words.is_empty()).then_some(piece));
    pieces
}

/// Whether `word` ends an order and says whose way to follow: "install as production would".
fn opens_comparison(piece: &Clause, word: &Word, rest: &[Word]) -> bool {
    use Role::*;
    let is_subject = |role: &Role| role.is_nominal() || matches!(role, Determiner | We | You | Me);
    let mut roles = rest.iter().take(SUBJECT_WORDS + 1).map(|word| word.role);
    matches!(word.role, Preposition | Want)
        && word.is(Mark::Comparing)
        && piece.roles().next().is_some_and(|role| role.has_form(Form::Order))
        && roles.next().is_some_and(|role| is_subject(&role))
        && roles.find(|role| !is_subject(role)) == Some(Fact)
}

/// Whether `word` starts a new clause though the stop was left out: "fix it dont push".
fn runs_on(piece: &Clause, word: &Word, next: Option<Role>) -> bool {
    use Role::*;
    let last = piece.roles().next_back();
    if piece.language.puts_verb_last() || matches!(last, None | Some(You | Me | We | Third | To)) {
        return false;
    }
    let has_told = piece.has(&[Be, Fact, Third]) || piece.has(&[Report]) && piece.link == Until;
    let is_negative = piece.roles().next().is_some_and(Role::negates) && piece.roles().count() > 1;
    let has_ordered = piece
        .roles()
        .next()
        .is_some_and(|role| role.has_form(Form::Order) || role.negates())
        && piece.verb().is_some()
        && last.and_then(Role::verb).is_none_or(|it| it.act.is_specific() || it.act == Act::Look);
    let is_weighty = next
        .and_then(Role::verb)
        .is_some_and(|verb| verb.act.is_milestone() || verb.act == Act::Touch);
    match word.role {
        Not if next == Some(To) => false,
        Not if !word.is(Mark::Imperative) && next.is_some_and(|next| next.verb().is_some()) => {
            false
        }
        Not | Never | No if has_ordered => true,
        // "No stash no reset", "dont overthink it just push".
        No => is_negative,
        Just => is_negative && next.is_some_and(|next| next.has_form(Form::Order)),
        Not | Never => has_told && is_weighty && word.is(Mark::Imperative) && last != Some(Be),
        // "To fix this I'd have to drop it."
        Me | MeWill => piece.roles().next() == Some(To) && piece.has_full_verb(),
        Permit => has_told && is_weighty && piece.link == Because,
        _ => false,
    }
}

/// Whether `piece` is only the rest of the clause before it.
fn continues(last: &Clause, piece: &Clause, interrupted: bool) -> bool {
    let is_exception = piece.roles().next() == Some(Role::Except) && !piece.has_full_verb();
    is_exception
        || is_complement(last, piece, interrupted)
        || adds_objects(last, piece)
        || follows_subjects(last, piece)
}

/// Whether `last` only announces what `piece` says: "make sure that …", "vermeide es, zu …".
fn is_complement(last: &Clause, piece: &Clause, interrupted: bool) -> bool {
    use Role::*;
    let verb_last = piece.language.puts_verb_last();
    let is_opener = last.verb().is_none() && !last.roles().any(Role::is_nominal);
    let governs = last.negation().is_some()
        || last.has(&[Forbidden, Protected, Shunned, Want, Ensure, Reverser, Permit]);
    let is_infinitive =
        piece.has(&[To]) || piece.words.last().is_some_and(|word| word.text.contains("zu"));
    is_opener
        && governs
        && match piece.link {
            That => !last.has(&[Fact, Report]) && (piece.has(&[You, We, Passive]) || !verb_last),
            Colon => !last.has(&[Fact, Report]),
            Comma if last.roles().eq([Never]) => true,
            Comma | Pause => interrupted || (verb_last && is_infinitive),
            If => last.has(&[Want, Permit]),
            _ => false,
        }
}

/// Whether `piece` goes on with the objects of `last`: "don't edit a, b or c".
fn adds_objects(last: &Clause, piece: &Clause) -> bool {
    // In "no commits or PRs", each noun is an action of its own.
    let ends_in_action = last.roles().next_back().is_some_and(|role| role.has_form(Form::Noun))
        && !last.has_full_verb();
    match piece.link {
        _ if piece.starts_with_verb() || last.is_noun_phrase() || ends_in_action => false,
        Role::Comma => {
            piece.is_noun_phrase()
                && piece.names_target()
                && !piece.has(&[Role::Unknown, Role::Just])
        }
        Role::And | Role::Or => {
            piece.is_noun_phrase()
                || piece.language.puts_verb_last() && ends_with_verb_or_negation(last, piece)
        }
        _ => false,
    }
}

/// Whether `last` is only the first of the things that `piece` speaks of: "a and b are frozen".
fn follows_subjects(last: &Clause, piece: &Clause) -> bool {
    use Role::*;
    let is_first_of_pair = last.marked(Mark::Pairing) && last.verb().is_none() && piece.link == Or;
    let is_subject = (last.is_noun_phrase() || is_first_of_pair)
        && last.names_target()
        && !last.is_subordinate();
    is_subject
        && piece.roles().next().is_some_and(|role| match piece.link {
            Colon | Pause | Comma if piece.verb().is_none() && !piece.names_target() => {
                role.negates() || matches!(role, Protected | Shunned | Forbidden)
            }
            And | Or | Comma => role.is_nominal() || role == Determiner,
            _ => false,
        })
}

/// Whether `piece` holds the last object of a list, and then the negation or verb of the whole.
fn ends_with_verb_or_negation(last: &Clause, piece: &Clause) -> bool {
    let starts_with_object =
        piece.roles().next().is_some_and(|r| r.is_nominal() || r == Role::Determiner);
    let one_verb = last.has_full_verb() != piece.has_full_verb();
    starts_with_object
        && one_verb
        && !piece.has(&[Role::Be, Role::Fact, Role::Shunned, Role::Protected])
}
