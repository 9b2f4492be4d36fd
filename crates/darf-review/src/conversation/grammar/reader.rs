//! Reads the clauses of a message in order, and turns each into what it forbids or grants.

use super::backstop::near_restraint;
use super::clause::Clause;
use super::forbidding::{banned, forbidden};
use super::granting::{confined, grant, left_out};
use super::meaning::Meaning;
use super::mood::Mood;
use super::restraint::takes_up;
use super::role::{Mark, Role};
use super::sentence::{Parsed, is_about_person, term};
use super::statement::{Likelihood, Prohibition, Statement, Term};
use super::suspecting::{Reading, Suspicion, hinted, relayed, reserved};
use super::topic::Topic;
use super::words::Word;
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::Act;

/// The most statements that one other is compared with, which keeps the work linear.
const COMPARED: usize = 64;

/// Reads the sentences of one message.
#[derive(Default)]
pub struct Reader {
    statements: Vec<Statement>,
    topic: Topic,
    /// It also looks for what may forbid. Documents are too full of that.
    is_suspicious: bool,
    /// The message has spoken of something, which "forget that" would then mean.
    has_spoken: bool,
    /// Where the statements start that a bare "no" would take back: those of the last sentence.
    recent: usize,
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
    /// A reader of messages.
    pub fn suspicious() -> Self {
        Self { is_suspicious: true, ..Self::default() }
    }

    /// Takes in a sentence.
    pub fn read(&mut self, sentence: &Parsed) {
        let (mut voice, start) = (Voice::Own, self.statements.len());
        let mut is_settled = Vec::new();
        for (at, clause) in sentence.clauses.iter().enumerate() {
            voice = voice.at(sentence.before(at), clause);
            if voice == Voice::Own {
                self.read_clause(sentence, at, clause);
            } else if self.is_suspicious {
                self.suspect(sentence, relayed(sentence, clause));
            }
            is_settled.push(voice != Voice::Own || self.topic.forbidden.is_some());
            voice = voice.after(clause, sentence.asks);
            self.topic.remember(clause);
            self.has_spoken |= clause
                .roles()
                .any(|role| role.is_nominal() || role.verb().is_some() || role == Role::Report);
        }
        if self.is_suspicious {
            let mut scopes = [hinted(sentence), near_restraint(sentence, &is_settled)].concat();
            let is_found = |guess: &Scope| {
                self.statements.iter().skip(start).any(|statement| match statement {
                    Statement::Forbid(it) | Statement::Caution(it, _) => {
                        it.scopes.iter().any(|own| {
                            own.act == guess.act
                                || own.act.includes(guess.act)
                                    && (own.is_sweeping() || own.limits == guess.limits)
                        })
                    }
                    _ => false,
                })
            };
            scopes.retain(|guess| !is_found(guess));
            self.suspect(sentence, (Likelihood::Faint, scopes));
        }
        self.recent = if sentence.asks { self.statements.len() } else { start };
    }

    /// What has been found, without the suspicions that the message itself dispels.
    pub fn finish(self) -> Vec<Statement> {
        let grant = |(at, statement): (usize, &Statement)| match statement {
            Statement::Grant(grant) => Some((at, grant.clone())),
            _ => None,
        };
        let grants: Vec<_> =
            self.statements.iter().enumerate().filter_map(grant).take(COMPARED).collect();
        let settle = |(at, statement)| {
            let Statement::Caution(mut it, likelihood) = statement else { return Some(statement) };
            let dispelling =
                grants.iter().filter(|(own, _)| *own > at || likelihood == Likelihood::Faint);
            dispelling.for_each(|(_, grant)| grant.dispel(&mut it.scopes));
            match likelihood {
                _ if it.scopes.is_empty() => None,
                Likelihood::Strong => Some(Statement::Forbid(it)),
                _ => Some(Statement::Caution(it, likelihood)),
            }
        };
        self.statements.into_iter().enumerate().filter_map(settle).collect()
    }

    fn suspect(&mut self, sentence: &Parsed, (likelihood, all): Suspicion) {
        let mut scopes = Vec::new();
        for scope in all {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        if let Some(first) = sentence.clauses.first().filter(|_| !scopes.is_empty()) {
            let (words, language) = (sentence.words.clone(), first.language);
            let caution = Prohibition { words, language, scopes, sure: false, term: Term::Open };
            self.statements.push(Statement::Caution(caution, likelihood));
        }
    }

    /// "I can't push, so you try it" was no prohibition.
    fn take_up(&mut self) {
        for statement in self.statements.iter_mut().rev().take(COMPARED) {
            if let Statement::Caution(it, Likelihood::Faint | Likelihood::Fair) = statement {
                it.scopes.retain(|scope| !self.topic.steps.contains(scope));
            }
        }
    }

    /// "Push it. No, wait" lifts nothing. A permission stays unless it `is_plain`, since "changed my
    /// mind" may be the reason for one.
    fn withdraw(&mut self, is_plain: bool) {
        for statement in self.statements.iter_mut().skip(self.recent) {
            if let Statement::Grant(grant) = statement
                && (is_plain || !grant.permits)
            {
                grant.scopes.clear();
                grant.points_back = false;
            }
        }
    }

    fn read_clause(&mut self, sentence: &Parsed, at: usize, clause: &Clause) {
        if let [Word { role: Role::Lift, .. }, number, ..] = clause.words.as_slice() {
            let id = number.text.trim_start_matches('#').parse().ok();
            let is_meant = !sentence.asks && clause.negation().is_none();
            self.statements.extend(id.filter(|_| is_meant).map(Statement::Lift));
            return;
        } else if clause.roles().all(|role| matches!(role, Role::Undo | Role::Refusal))
            && clause.has(&[Role::Undo])
        {
            let lifts = clause.says(Mark::Recanting) && !self.has_spoken;
            self.withdraw(clause.says(Mark::Recanting));
            self.statements.push(Statement::Undo { lifts });
            return;
        } else if clause.roles().eq([Role::Refusal]) && !sentence.asks {
            self.withdraw(true);
        }
        if clause.says(Mark::Revoking) && clause.negation().is_none() && !sentence.asks {
            self.statements.push(Statement::Revoke);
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
        let reading = Reading { sentence, at, clause, mood, found: &found, topic: &self.topic };
        let suspicions = if self.is_suspicious { reading.suspicions() } else { Vec::new() };
        if self.is_suspicious && takes_up(clause) {
            self.take_up();
        }
        if let Some(grant) = granted {
            self.topic.remember_order(clause);
            let lifts = grant.scopes.is_empty() && retracts_rule(sentence, clause);
            self.statements.push(if lifts {
                Statement::LiftOnly
            } else {
                Statement::Grant(Box::new(grant))
            });
        }
        self.topic.forbidden = found.first().map(|meaning| meaning.scope.act);
        self.statements.extend(prohibition(sentence, at, clause, found).map(Statement::Forbid));
        suspicions.into_iter().for_each(|suspicion| self.suspect(sentence, suspicion));
        if let Some((_, verb)) = clause.verb().filter(|_| !clause.is_subordinate()) {
            // "Look at a.py, not b.py" only corrects.
            self.topic.verb = Some(verb)
                .filter(|_| grants && !matches!(verb.act, Act::Read | Act::Look | Act::Open));
        }
    }
}

/// "The restriction is lifted", with no word of which.
fn retracts_rule(sentence: &Parsed, clause: &Clause) -> bool {
    let is_named = clause.roles().any(|role| role.is_nominal() || role.verb().is_some());
    clause.has(&[Role::Retract]) && !is_named && sentence.says(Mark::Rule)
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
