//! Gives each word its role: the longest known phrase wins, and neighbours settle what is ambiguous.

use std::collections::VecDeque;

use super::lexicon::Language;
use super::role::{Form, Mark, Role, Verb};
use super::spelling::fold;
use super::table::Entry;
use super::words::Word;
use crate::conversation::vocabulary::Act;

/// The most words between the two halves of a phrase such as "leave .. alone".
const GAP: usize = 12;

/// The most words in the first half of such a phrase.
const HEAD: usize = 6;

/// The words of a sentence, joined into phrases and with their roles.
pub fn tag(words: Vec<Word>, language: Language) -> Vec<Word> {
    let mut rest = VecDeque::with_capacity(words.len());
    for word in words {
        match unpacked(&word, language) {
            Some(parts) => rest.extend(parts),
            None => rest.push_back(word),
        }
    }
    let mut tagged: Vec<(Word, Vec<Role>)> = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        tagged.extend(take_phrase(&mut rest, language));
    }
    let paired = tagged.iter_mut().skip_while(|(word, _)| !word.is(Mark::Pairing));
    paired.filter(|(word, _)| word.is(Mark::Paired)).for_each(|(_, roles)| *roles = vec![Role::Or]);
    let mut settled: Vec<Word> = Vec::with_capacity(tagged.len());
    // A command in backticks takes no more arguments.
    let mut closed = false;
    let mut tagged = tagged.into_iter().peekable();
    while let Some((mut word, roles)) = tagged.next() {
        let next = tagged.peek().map(|(_, roles)| roles.as_slice()).unwrap_or_default();
        word.role = settle(&roles, settled.last().map(|word| word.role), next, language);
        let was_closed = std::mem::replace(&mut closed, word.role == Role::Command);
        // In "the Helm chart", the program only describes.
        let is_described = word.role == Role::Unknown
            && matches!(
                settled.as_slice(),
                [.., Word { role: Role::Determiner, .. }, Word { role: Role::Program, .. }]
            );
        // In "Storybook eats my RAM", it is the subject.
        let is_subject = settled.iter().filter(|word| !word.role.is_aside()).count() == 1
            && word.role == Role::Unknown
            && word.text.ends_with('s')
            && word.text.len() > 3
            && !word.is(Mark::Subcommand);
        match settled.last_mut() {
            Some(last)
                if !was_closed
                    && !is_described
                    && !is_subject
                    && extends_command(last, &word, &roles) =>
            {
                let command = Word::new(format!("{} {}", last.text, word.text), Role::Command);
                *last = Word { joined: last.joined, ..command };
            }
            _ => settled.push(word),
        }
    }
    settled
}

/// Opens a literal or command that is only known words: `git push`, "commit/push", "db:migrate".
fn unpacked(word: &Word, language: Language) -> Option<Vec<Word>> {
    if word.role == Role::Unknown && language.puts_verb_last() {
        return split_compound(word, language);
    } else if !matches!(word.role, Role::Literal | Role::Command) {
        return None;
    }
    let plain = |text: &str, role| Word::new(fold(text), role);
    let is_action = |text: &str| {
        let roles = language.roles(Entry::of(&fold(text)));
        roles.filter_map(Role::verb).any(|verb| verb.act.is_milestone())
    };
    let marked = word.text.contains([':', '/']) && Entry::of(&fold(&word.text)).is_known();
    let is_program = language.roles(word.entry).any(|role| role == Role::Program);
    // The quotation marks in `don't go "fixing" it` only mock.
    let is_mocked = word.text.ends_with("ing")
        && language
            .roles(word.entry)
            .filter_map(Role::verb)
            .any(|verb| matches!(verb.act, Act::Fix | Act::Edit));
    if marked || is_program || is_mocked || (word.role == Role::Command && is_action(&word.text)) {
        Some(vec![plain(&word.text, Role::Unknown)])
    } else if word.text.contains('/') && word.text.split('/').all(is_action) {
        let parts = word.text.split('/');
        let listed = parts.flat_map(|part| [plain("or", Role::Or), plain(part, Role::Unknown)]);
        Some(listed.skip(1).collect())
    } else {
        None
    }
}

/// Parts an unknown noun from the known one that it ends in: "Integrationstests".
fn split_compound(word: &Word, language: Language) -> Option<Vec<Word>> {
    if word.entry.is_known() || word.entry.continues() {
        return None;
    }
    let is_head = |head: &str| {
        let role = language.roles(Entry::of(head)).next();
        matches!(role, Some(Role::Kind(_) | Role::Code | Role::Text))
    };
    let mut cuts = (3..word.text.len().min(30).saturating_sub(3))
        .filter_map(|at| word.text.split_at_checked(at));
    let (first, head) = cuts.find(|(_, head)| is_head(head))?;
    let first = first.strip_suffix('s').filter(|_| !Entry::of(first).is_known()).unwrap_or(first);
    Some([first, head].map(|part| Word::new(part, Role::Unknown)).into())
}

/// The longest phrase that the words from `start` make or complete: its end and its entry.
fn longest(
    mut opening: Option<Entry>,
    words: &VecDeque<Word>,
    start: usize,
    language: Language,
) -> Option<(usize, Entry)> {
    let mut best = None;
    for at in start.. {
        let Some(word) = words.get(at).filter(|word| word.role == Role::Unknown) else { break };
        let entry = opening.map_or(word.entry, |opening| opening.then(&word.text));
        // "Is a no" is not in "is a no-go".
        let is_cut =
            at > start && !word.joined && words.get(at + 1).is_some_and(|next| next.joined);
        let has_role = language.roles(entry).next().is_some();
        let overreaches = || {
            starts_object(entry, words, at, language)
                || at > start && starts_condition(entry, words, at, language)
        };
        if has_role && !is_cut && !overreaches() {
            best = Some((at + 1, entry));
        }
        if !entry.continues() {
            break;
        }
        opening = Some(entry);
    }
    best
}

/// Whether a yes that ends at `at` is an order after all: "you can start | the containers".
fn starts_object(entry: Entry, words: &VecDeque<Word>, at: usize, language: Language) -> bool {
    let is_object = |word: &Word| {
        let opens = |role: Role| {
            matches!(role, Role::Determiner | Role::Pronoun | Role::Kind(_) | Role::Program)
                || role.has_form(Form::Noun)
        };
        word.role == Role::Literal
            || word.role == Role::Command
            || language.roles(word.entry).any(opens)
    };
    words.get(at).is_some_and(|word| word.is(Mark::Beginning))
        && language.roles(entry).any(|role| role == Role::Yes)
        && words.get(at + 1).is_some_and(is_object)
}

/// Whether the last word of "only once" opens a condition: "push only | once I have looked".
fn starts_condition(entry: Entry, words: &VecDeque<Word>, at: usize, language: Language) -> bool {
    use Role::*;
    let is_subject = |word: &Word| {
        let role = language.roles(word.entry).next().unwrap_or(Unknown);
        word.role == Unknown
            && matches!(role, Me | We | You | Third | Determiner | Kind(_) | Unknown)
    };
    language.roles(entry).any(|role| role == Once)
        && words.get(at).is_some_and(|word| language.roles(word.entry).any(|role| role == If))
        && words.get(at + 1).is_some_and(is_subject)
}

fn take_phrase(rest: &mut VecDeque<Word>, language: Language) -> Option<(Word, Vec<Role>)> {
    if rest.front()?.role != Role::Unknown {
        let word = rest.pop_front()?;
        let roles = vec![word.role];
        return Some((word, roles));
    }
    move_insertions(rest, language);
    let first = rest.front()?;
    let whole = longest(None, rest, 0, language);
    let hyphenated = 1 + rest.iter().skip(1).take_while(|word| word.joined).count();
    let covered = whole.as_ref().map_or(0, |(end, _)| *end);
    if hyphenated > covered.max(1) && !first.joined && !is_compound(rest, hyphenated, language) {
        return Some((drain(rest, hyphenated, "-")?, vec![Role::Literal]));
    }
    let Some((length, entry)) = take_split_phrase(rest, covered, language).or(whole) else {
        let word = drain(rest, 1, " ")?;
        let role = guess(&word, language);
        return Some((word, vec![role]));
    };
    Some((drain(rest, length, " ")?, language.roles(entry).collect()))
}

/// Moves words that interrupt the first phrase behind it: "I hereby authorise" is "I authorise".
fn move_insertions(rest: &mut VecDeque<Word>, language: Language) {
    let mut entry = rest.front().map(|word| word.entry).unwrap_or_default();
    let (mut inserted, mut end) = (Vec::new(), 0);
    for (at, word) in rest.iter().enumerate().skip(1) {
        if word.role != Role::Unknown || !entry.continues() {
            break;
        }
        let longer = entry.then(&word.text);
        if longer == Entry::default() && word.is(Mark::Inserted) {
            inserted.push(at);
            continue;
        }
        entry = longer;
        end = if language.roles(entry).next().is_some() { at } else { end };
    }
    for at in inserted.into_iter().rev().filter(|at| *at < end) {
        if let Some(word) = rest.remove(at) {
            rest.insert(end, Word { role: Role::Filler, ..word });
        }
    }
}

/// Whether hyphenated words are ordinary words, as "Remote-Branch" is and "acme-prod" is not.
fn is_compound(words: &VecDeque<Word>, length: usize, language: Language) -> bool {
    let roles =
        |at: usize| language.roles(words.get(at).map(|word| word.entry).unwrap_or_default());
    let noun_last = roles(length - 1).any(|role| match role {
        Role::Kind(thing) => !thing.is_quality(),
        role => role.verb().is_some_and(|verb| verb.act.is_milestone()),
    });
    let all_known = (0..length).all(|at| roles(at).next().is_some());
    let negated = roles(0).any(|role| role == Role::No);
    let action_first = roles(0).any(|role| role.verb().is_some_and(|verb| verb.act.is_milestone()));
    noun_last && negated || (noun_last || action_first) && all_known && language.puts_verb_last()
}

/// Finds a phrase with a gap, removes its second half, and returns the length of its first and
/// the entry of the whole.
fn take_split_phrase(
    rest: &mut VecDeque<Word>,
    covered: usize,
    language: Language,
) -> Option<(usize, Entry)> {
    let joins = |word: &Word| {
        let joining = |role: Role| {
            matches!(
                role,
                Role::And
                    | Role::Or
                    | Role::But
                    | Role::Until
                    | Role::Please
                    | Role::Without
                    | Role::Before
            )
        };
        word.role != Role::Unknown && !word.role.is_nominal()
            || language.roles(word.entry).any(joining)
    };
    let stops = |word: &Word| {
        matches!(word.role, Role::Pause | Role::Colon)
            || language.roles(word.entry).any(|role| match role {
                Role::Action(verb) => verb.form == Form::Order && verb.act == Act::Fix,
                role => matches!(role, Role::But | Role::If | Role::Because | Role::Question),
            })
    };
    let mut head = rest.front().map(|word| word.entry).filter(|entry| entry.continues())?;
    let mut heads = [head; HEAD];
    for (at, longer) in heads.iter_mut().enumerate().skip(1) {
        head = rest.get(at).map(|word| head.then(&word.text)).unwrap_or_default();
        *longer = head;
    }
    heads.into_iter().zip(1..HEAD + 1).rev().find_map(|(head, length)| {
        let gap = Some(head.then("..")).filter(|gap| gap.continues())?;
        let mut starts = (length..rest.len()).take(GAP);
        let (start, end, entry) = loop {
            let start = starts.next()?;
            match longest(Some(gap), rest, start, language) {
                Some((end, entry)) if end > covered => {
                    let is_verb = language.roles(entry).any(|role| role.verb().is_some());
                    let placed = match language.puts_verb_last() {
                        true => !is_verb || rest.get(end).is_none_or(joins),
                        false if is_verb => start <= length + 3 && !rest.range(..start).any(joins),
                        // In "leave my uncommitted changes alone", the word only describes.
                        false => !rest.get(end).is_some_and(|next| is_noun(next, language)),
                    };
                    if placed {
                        break (start, end, entry);
                    }
                }
                _ if rest.get(start).is_some_and(stops) => return None,
                _ => {}
            }
        };
        rest.drain(start..end);
        Some((length, entry))
    })
}

fn is_noun(word: &Word, language: Language) -> bool {
    language
        .roles(word.entry)
        .next()
        .is_some_and(|role| matches!(role, Role::Kind(_)) || role.has_form(Form::Noun))
}

/// Takes the first words as one.
fn drain(rest: &mut VecDeque<Word>, length: usize, separator: &str) -> Option<Word> {
    let first = Word { role: Role::Unknown, joined: false, ..rest.pop_front()? };
    if length == 1 {
        return Some(first);
    }
    let others = std::iter::from_fn(|| rest.pop_front()).take(length - 1);
    let text = others.fold(first.text, |text, word| text + separator + &word.text);
    Some(Word::new(text, Role::Unknown))
}

fn guess(word: &Word, language: Language) -> Role {
    let is_of_other_language = word.entry.is_known();
    let corrected = if is_of_other_language { None } else { language.corrected(&word.text) };
    corrected.unwrap_or(Role::Unknown)
}

/// Chooses among a word's roles by its neighbours.
fn settle(roles: &[Role], before: Option<Role>, next: &[Role], language: Language) -> Role {
    let first = roles.first().copied().unwrap_or(Role::Unknown);
    let order = roles.iter().filter_map(|role| role.verb()).find(|verb| verb.form == Form::Order);
    let next_is = |test: fn(Role) -> bool| next.iter().copied().any(test);
    let after_article =
        matches!(before, Some(Role::Determiner | Role::No | Role::New | Role::In | Role::Else));
    let in_noun_phrase = after_article
        || before
            .is_some_and(|role| role.is_nominal() || role.verb().is_some() || role == Role::All);
    let noun_follows = next_is(|role| {
        role.is_nominal() || matches!(role, Role::New | Role::Else) || role.verb().is_some()
    });
    match (first, order) {
        (Role::To, _)
            if next_is(|role| {
                role.has_form(Form::Order)
                    || role.negates()
                    || matches!(role, Role::Passive | Role::Requires | Role::Keep | Role::Ensure)
            }) =>
        {
            Role::To
        }
        (Role::To, _) => Role::In,
        // "Amend it to say so" reports nothing.
        (Role::Report, _) if before == Some(Role::In) => Role::Common,
        (Role::Determiner, _) if !noun_follows => Role::Pronoun,
        // "Opening that file" has no relative clause.
        (Role::That, _)
            if !language.puts_verb_last()
                && before.is_some_and(|role| role.has_form(Form::Noun))
                && matches!(next.first(), Some(Role::Kind(_) | Role::Literal)) =>
        {
            Role::Determiner
        }
        // "Do push it" only insists.
        (Role::Action(Verb { act: Act::Do, form: Form::Order, .. }), _)
            if !language.puts_verb_last()
                && before.is_none_or(|role| !role.negates())
                && next.first().is_some_and(|role| role.has_form(Form::Order)) =>
        {
            Role::Filler
        }
        (Role::That, _)
            if !language.puts_verb_last()
                && !before.is_some_and(|role| {
                    role.is_nominal()
                        || matches!(role, Role::Ensure | Role::Anything | Role::Nothing)
                }) =>
        {
            if noun_follows {
                Role::Determiner
            } else {
                Role::Pronoun
            }
        }
        (Role::Text | Role::Code | Role::Common | Role::Kind(_), Some(verb))
            if !in_noun_phrase && !next_is(|role| matches!(role, Role::Be | Role::Fact)) =>
        {
            Role::Action(verb)
        }
        // In "don't label it", the word is a verb that no list knows.
        (Role::Text | Role::Code, None)
            if before == Some(Role::Not)
                && !language.puts_verb_last()
                && next_is(|role| matches!(role, Role::Or | Role::Pronoun | Role::Anything)) =>
        {
            Role::Unknown
        }
        (Role::Action(verb), _) if verb.form == Form::Order && after_article => {
            Role::Action(Verb { form: Form::Noun, ..verb })
        }
        // "Stop pushing" forbids; "stop the server" orders.
        (Role::Action(Verb { act: Act::Stop, form: Form::Order, loose: true }), _)
            if next.first().is_some_and(|role| role.has_form(Form::Noun)) =>
        {
            Role::Avoid
        }
        _ => first,
    }
}

/// Whether `word` is an argument of the program or command before it.
fn extends_command(last: &Word, word: &Word, roles: &[Role]) -> bool {
    let is_flag = word.role == Role::Literal && word.text.starts_with('-');
    let is_subcommand = roles.iter().any(|role| role.has_form(Form::Order)) && word.text.is_ascii();
    let is_prose = word.is_adverb() || word.is(Mark::Guarding);
    let is_argument = matches!(word.role, Role::Literal | Role::Unknown) && !is_prose;
    match last.role {
        Role::Program => {
            is_argument || word.is(Mark::Subcommand) || is_subcommand && !word.text.ends_with("en")
        }
        Role::Command => {
            let is_task = word.role.is_nominal() || word.role.verb().is_some();
            let is_second_subcommand =
                is_subcommand && !word.text.ends_with("en") && last.text.matches(' ').count() == 1;
            is_argument || is_second_subcommand || is_task && last.text.ends_with(" run")
        }
        Role::Action(_) => is_flag && (last.text.starts_with("git ") || last.text == "rm"),
        _ => false,
    }
}
