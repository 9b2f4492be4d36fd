//! Reads the clauses of a message in order, and turns each into what it forbids or grants.

use super::clause::Clause;
use super::forbidding::{banned, forbidden};
use super::granting::{confined, grant, left_out};
use super::meaning::Meaning;
use super::mood::Mood;
use super::role::{Mark, Role};
use super::sentence::{Parsed, is_about_person, term};
use super::statement::{Prohibition, Statement, Term};
use super::suspecting::{reserved, suspected};
use super::topic::Topic;
use super::words::Word;
use crate::conversation::vocabulary::Act;

/// Reads the sentences of one message.
#[derive(Default)]
pub struct Reader {
    /// What has been found.
    pub statements: Vec<Statement>,
    topic: Topic,
}

/// Whose words a clause holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    Own,
    /// After "Sam says CI is down", an order may be the person's again.
    AfterReport,
    Reported,
}

impl Voice {
    /// The voice of `clause`, which follows `before`.
    fn at(self, before: Option<&Clause>, clause: &Clause) -> Self {
        let forbids = clause.words.first().is_some_and(|word| word.is(Mark::Imperative));
        match clause.link {
            _ if reports(clause) => Self::Reported,
            Role::But => Self::Own,
            Role::Colon if before.is_some_and(|before| before.has(&[Role::Text])) => Self::Reported,
            Role::Comma if self == Self::AfterReport && forbids => Self::Own,
            _ => self,
        }
    }

    /// The voice that goes on after `clause`.
    fn after(self, clause: &Clause, asks: bool) -> Self {
        let is_own_report = clause.roles().find(|role| *role != Role::Report) == Some(Role::Me);
        match reports(clause) {
            true if is_own_report || clause.has(&[Role::Quote]) => Self::Own,
            true if clause.has(&[Role::Be, Role::Fact]) => Self::AfterReport,
            false if asks && clause.link == Role::Question => Self::AfterReport,
            _ => self,
        }
    }
}

fn reports(clause: &Clause) -> bool {
    clause.has(&[Role::Report]) && !clause.is_subordinate() && !clause.has(&[Role::Retract])
}

impl Reader {
    /// Takes in a sentence.
    pub fn read(&mut self, sentence: &Parsed) {
        let mut voice = Voice::Own;
        for (at, clause) in sentence.clauses.iter().enumerate() {
            voice = voice.at(sentence.before(at), clause);
            if voice == Voice::Own {
                self.read_clause(sentence, at, clause);
            }
            voice = voice.after(clause, sentence.asks);
            self.topic.remember(clause);
        }
    }

    fn read_clause(&mut self, sentence: &Parsed, at: usize, clause: &Clause) {
        if let [Word { role: Role::Lift, .. }, number, ..] = clause.words.as_slice() {
            let id = number.text.trim_start_matches('#').parse().ok();
            let is_meant = !sentence.asks && clause.negation().is_none();
            self.statements.extend(id.filter(|_| is_meant).map(Statement::Lift));
            return;
        } else if clause.roles().all(|role| role == Role::Undo) && clause.has(&[Role::Undo]) {
            self.statements.push(Statement::Undo);
            return;
        }
        let mood = sentence.mood(at, clause);
        let grants = matches!(mood, Mood::Permits | Mood::Orders | Mood::Confines);
        let granted = grants.then(|| grant(sentence, at, clause, mood, &self.topic)).flatten();
        let mut found = match mood {
            Mood::Forbids | Mood::Discourages | Mood::Claims => {
                forbidden(sentence, at, clause, &self.topic)
            }
            Mood::Confines => confined(clause, &self.topic.resolve(clause)),
            Mood::Permits | Mood::Orders => {
                granted.iter().flat_map(|grant| left_out(grant, clause)).collect()
            }
            Mood::Tells => Vec::new(),
        };
        found.retain(|meaning| mood != Mood::Claims || meaning.scope.act.is_milestone());
        found
            .iter_mut()
            .for_each(|meaning| meaning.sure &= !matches!(mood, Mood::Discourages | Mood::Claims));
        found.extend(banned(clause));
        found.extend(reserved(sentence, at, clause));
        let scopes = suspected(sentence.before(at), clause, mood, &found, &self.topic);
        if !scopes.is_empty() && (!sentence.asks || sentence.has(&[Role::Request])) {
            let (words, language) = (sentence.words.clone(), clause.language);
            let caution = Prohibition { words, language, scopes, sure: false, term: Term::Open };
            self.statements.push(Statement::Caution(caution));
        }
        if let Some(grant) = granted {
            self.topic.remember_order(clause);
            self.statements.push(Statement::Grant(Box::new(grant)));
        }
        self.statements.extend(prohibition(sentence, at, clause, found).map(Statement::Forbid));
        if let Some((_, verb)) = clause.verb().filter(|_| !clause.is_subordinate()) {
            // "Look at a.py, not b.py" only corrects.
            self.topic.verb = Some(verb)
                .filter(|_| grants && !matches!(verb.act, Act::Read | Act::Look | Act::Open));
        }
    }
}

fn prohibition(
    sentence: &Parsed,
    at: usize,
    clause: &Clause,
    found: Vec<Meaning>,
) -> Option<Prohibition> {
    found.first()?;
    let is_conditional = !clause.is_subordinate()
        && sentence.attached(at, Role::If).any(|condition| !is_about_person(condition));
    let term = if is_conditional { Term::Conduct } else { term(sentence, at, clause) };
    Some(Prohibition {
        words: sentence.words.clone(),
        language: clause.language,
        sure: term != Term::Conduct && found.iter().any(|meaning| meaning.sure),
        scopes: found.into_iter().map(|meaning| meaning.scope).collect(),
        term,
    })
}
