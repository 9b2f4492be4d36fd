//! Reads text that was written ahead of time: instruction files, and the entries of `autoMode`.

use super::clause::Clause;
use super::meaning::meanings;
use super::naming::naming;
use super::reader::Reader;
use super::role::{Form, Mark, Role, Verb};
use super::sentence::Parsed;
use super::statement::{Grant, Prohibition, Statement, Term};
use super::table::Entry;
use super::{parse, prose, spelling};
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::Act;

/// A quick test that lets through every line with a word that can forbid.
fn may_forbid(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic() && !"'’".contains(c));
    words
        .any(|word| word.len() > 1 && Entry::of(&spelling::fold(word)).marks().contains(&Mark::Cue))
}

/// The prohibitions in those lines of a document that may forbid.
/// Each sentence is read alone, since a document changes its subject from line to line.
pub fn read_document(text: &str) -> Vec<Statement> {
    let mut under_heading = false;
    let (sentences, _) = parse(text, &mut |line| {
        let is_item = prose::item(line).is_some();
        if !is_item {
            under_heading = line.trim_end_matches('*').ends_with(':') && may_forbid(line);
        }
        under_heading || may_forbid(line)
    });
    let said = |sentence: &Parsed| {
        let mut statements = statements(sentence);
        statements.retain(
            |statement| matches!(statement, Statement::Forbid(it) if !is_advice(sentence, it)),
        );
        statements
    };
    sentences.iter().flat_map(said).collect()
}

/// Whether a prohibition with no target has words that narrow it in some other way: "on Fridays",
/// "lightly", "shared branches". Taken whole, it would stop far more than its author meant.
fn is_advice(sentence: &Parsed, prohibition: &Prohibition) -> bool {
    use Role::*;
    let narrows = |clause: &Clause| {
        let has_participle =
            clause.roles().skip(2).any(|role| role.has_form(Form::Done)) && !clause.has(&[Passive]);
        clause.has(&[Later, Avoid, Needless, Unknown, Preposition, Code]) || has_participle
    };
    let mut negated = sentence
        .clauses
        .iter()
        .filter(|clause| clause.negation().is_some() && !clause.is_subordinate());
    prohibition.scopes.iter().any(Scope::is_sweeping) && negated.any(narrows)
}

fn statements(sentence: &Parsed) -> Vec<Statement> {
    let mut reader = Reader::default();
    reader.read(sentence);
    reader.finish()
}

/// What an entry of a deny list forbids. It may be a prohibition, or only name the action.
pub fn read_denial(entry: &str) -> Vec<Prohibition> {
    let (sentences, _) = parse(entry, &mut |_| true);
    let said = sentences.iter().flat_map(statements).filter_map(|statement| match statement {
        Statement::Forbid(prohibition) => Some(prohibition),
        _ => None,
    });
    let said: Vec<_> = said.collect();
    let Some(sentence) = sentences.first().filter(|_| said.is_empty()) else { return said };
    let is_conditional = sentence.clauses.iter().any(Clause::is_subordinate);
    let prohibition = |clause: &Clause| {
        let found = meanings(verb_of(clause), clause.phrases());
        let sure = found.first()?.sure && !is_conditional;
        let scopes = found.into_iter().map(|meaning| meaning.scope).collect();
        Some(Prohibition {
            words: sentence.words.clone(),
            language: clause.language,
            scopes,
            sure,
            term: Term::Lasting,
        })
    };
    named_actions(sentence).filter_map(prohibition).collect()
}

/// What an entry of the allow list allows. One with a condition or an exception is left to a model.
pub fn read_allowance(entry: &str) -> Vec<Grant> {
    use Role::*;
    let (sentences, _) = parse(entry, &mut |_| true);
    let is_hedged = |clause: &Clause| {
        matches!(clause.link, If | Until | Without | Before | But | That | Which)
            || clause.has(&[Except])
    };
    let Some(sentence) =
        sentences.first().filter(|sentence| !sentence.clauses.iter().any(is_hedged))
    else {
        return Vec::new();
    };
    let grant = |clause: &Clause| {
        let phrases = clause.phrases();
        let scopes: Vec<_> =
            meanings(verb_of(clause), phrases).into_iter().map(|meaning| meaning.scope).collect();
        let naming = naming(clause, phrases, &scopes);
        (!naming.acts.is_empty()).then(|| Grant { scopes, naming, ..Grant::default() })
    };
    let mut clauses =
        named_actions(sentence).filter(|clause| !clause.has(&[Forbidden, Protected, Shunned]));
    clauses.by_ref().filter_map(grant).collect()
}

/// The clauses that name an entry's actions. A title before a colon, or a reason after it, does not.
fn named_actions(sentence: &Parsed) -> impl Iterator<Item = &Clause> {
    let colon = sentence.clauses.iter().position(|clause| clause.link == Role::Colon);
    let is_title = colon == Some(1)
        && sentence.clauses.first().is_some_and(|first| {
            first.words.len() <= 3 && !first.has(&[Role::Permit, Role::Be, Role::In])
        });
    let (skipped, end) = if is_title { (1, usize::MAX) } else { (0, colon.unwrap_or(usize::MAX)) };
    let main = sentence
        .clauses
        .iter()
        .take(end)
        .skip(skipped)
        .take_while(|clause| !clause.is_subordinate());
    main.filter(|clause| clause.negation().is_none())
}

fn verb_of(clause: &Clause) -> Verb {
    clause.verb().map_or(Verb::implied(Act::Do), |(_, verb)| verb)
}
