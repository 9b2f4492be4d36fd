//! Reads the clauses of a sentence together, since conditions, reports and pronouns reach from one
//! to another.

use super::clause::Clause;
use super::granting::{confined, excepted, granted};
use super::meaning::{Meaning, meanings};
use super::mood::{Mood, mood};
use super::naming::{naming, waived};
use super::phrase::{Phrase, Slot, phrases};
use super::role::{Form, Mark, Role, Verb};
use super::sentence::{Parsed, held_back, is_about_person, subordinate_mood, term};
use super::statement::{Extent, Grant, Prohibition, Statement, Term};
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The most targets that "anything else" is set against.
const MENTIONS: usize = 16;

/// Reads the sentences of one message, in order.
#[derive(Default)]
pub struct Reader {
    /// What has been found.
    pub statements: Vec<Statement>,
    /// What "it" would mean.
    topic: Vec<Phrase>,
    /// The verb that a clause without one would repeat: "push to my branch, never to main".
    last_verb: Option<Verb>,
    /// The targets of the orders so far.
    mentioned: Vec<Target>,
}

impl Reader {
    /// Takes in a sentence.
    pub fn read(&mut self, sentence: &Parsed) {
        let mut reported = false;
        for (at, clause) in sentence.clauses.iter().enumerate() {
            reported &= clause.link != Role::But;
            let before = at.checked_sub(1).and_then(|at| sentence.clauses.get(at));
            reported |= clause.link == Role::Colon
                && before.is_some_and(|before| before.has(&[Role::Text]));
            let reports = clause.has(&[Role::Report])
                && !clause.is_subordinate()
                && !clause.has(&[Role::Retract]);
            if !reported && !reports {
                self.read_clause(sentence, at, clause);
            }
            let is_quoted = clause.has(&[Role::Quote]);
            reported |= reports
                && !is_quoted
                && clause.roles().find(|r| *r != Role::Report) != Some(Role::Me)
                || clause.link == Role::Question && sentence.asks;
            self.remember(clause);
        }
    }

    /// Notes what a later pronoun would mean: a name if there is one, and else the object.
    fn remember(&mut self, clause: &Clause) {
        let mut named = phrases(clause);
        let action = clause
            .verb()
            .filter(|(_, verb)| verb.form == Form::Noun)
            .and_then(|(at, _)| clause.words.get(at));
        named.extend(action.map(|word| Phrase { slot: Slot::Object, words: vec![word.clone()] }));
        named.retain(|phrase| !phrase.is_blank() && phrase.slot != Slot::Aside);
        let has_object =
            named.iter().any(|phrase| phrase.slot == Slot::Object && phrase.thing().is_some());
        let rank = |phrase: &Phrase| match (phrase.literals().is_empty(), phrase.slot) {
            (false, Slot::Place) if has_object => 1,
            (false, _)
                if has_object
                    && !phrase.words.iter().any(|word| word.text.contains(['/', '.', ' ']))
                    && phrase.thing().is_none() =>
            {
                1
            }
            (false, Slot::Place) => 3,
            (false, _) => 4,
            (true, Slot::Object) => 2,
            (true, _) => 0,
        };
        let best = named.iter().map(rank).max().unwrap_or(0);
        named.retain(|phrase| rank(phrase) == best);
        if !named.is_empty()
            && (best > 2 || !clause.has(&[Role::Pronoun]))
            && !clause.is_subordinate()
        {
            named.iter_mut().for_each(|phrase| phrase.slot = Slot::Object);
            self.topic = named;
        }
    }

    fn read_clause(&mut self, sentence: &Parsed, at: usize, clause: &Clause) {
        use Role::*;
        if let [Word { role: Lift, .. }, number, ..] = clause.words.as_slice() {
            let id = number.text.trim_start_matches('#').parse().ok().filter(|_| !sentence.asks);
            self.statements.extend(id.filter(|_| clause.negation().is_none()).map(Statement::Lift));
            return;
        } else if clause.roles().all(|role| role == Undo) && clause.has(&[Undo]) {
            self.statements.push(Statement::Undo);
            return;
        }
        let mood =
            if clause.is_subordinate() { subordinate_mood(sentence, clause) } else { mood(clause) };
        let wonders = sentence.asks
            && clause.roles().next() == Some(No)
            && sentence.clauses.iter().any(|clause| clause.link == Question);
        let mood = if wonders { Mood::Tells } else { held_back(sentence, at, clause, mood) };
        self.read_bans(sentence, at, clause);
        match mood {
            Mood::Forbids | Mood::Discourages => {
                let mut found = self.forbidden(sentence, at, clause);
                found.iter_mut().for_each(|meaning| meaning.sure &= mood == Mood::Forbids);
                self.forbid(sentence, at, found);
            }
            Mood::Confines => {
                self.grant(sentence, at, clause, Mood::Orders);
                self.forbid(sentence, at, confined(clause, &self.phrases(clause)));
            }
            Mood::Permits | Mood::Orders => self.grant(sentence, at, clause, mood),
            Mood::Tells => {}
        }
        if !clause.is_subordinate() && clause.verb().is_some() {
            let grants = matches!(mood, Mood::Permits | Mood::Orders | Mood::Confines);
            self.last_verb = clause
                .verb()
                .map(|(_, verb)| verb)
                .filter(|verb| grants && !matches!(verb.act, Act::Read | Act::Look | Act::Open));
        }
    }

    /// Phrases that forbid by themselves count where an order could stand, or as a decree.
    fn read_bans(&mut self, sentence: &Parsed, at: usize, clause: &Clause) {
        use Role::*;
        let is_said = !clause.is_subordinate()
            && clause.negation().is_none()
            && !clause.has(&[Fact, Me, Third]);
        let phrases = phrases(clause);
        if !is_said || phrases.iter().any(Phrase::is_about_code) || clause.has(&[Common]) {
            return;
        }
        for word in &clause.words {
            let Ban(act) = word.role else { continue };
            let verb = Verb { act, form: Form::Order, loose: true };
            let whole = Meaning {
                scope: Scope::new(act, vec![]),
                sure: !clause.has(&[Unknown]) || act != Act::Push,
            };
            let is_other_thing = act == Act::Push
                && phrases
                    .iter()
                    .any(|p| p.thing().is_some_and(|t| t.is_file_kind() && t != Thing::Source));
            let is_other_thing = is_other_thing || act == Act::Switch && clause.has(&[Unknown]);
            let found = if act == Act::Stop { meanings(verb, &phrases) } else { vec![whole] };
            if !is_other_thing {
                self.forbid(sentence, at, found);
            }
        }
    }

    /// The phrases of a clause, with a pronoun replaced by what it means.
    fn phrases(&self, clause: &Clause) -> Vec<Phrase> {
        let mut phrases = phrases(clause);
        let is_specific =
            clause.verb().is_some_and(|(_, verb)| verb.act.is_specific() && verb.act != Act::Apply);
        let has_name = self.topic.iter().any(|topic| {
            !topic.literals().is_empty() || topic.thing().is_some_and(Thing::is_file_kind)
        });
        // After a name, "the file", "files there" and a bare "don't touch" mean it too.
        let is_echo = |phrase: &Phrase| {
            let is_file = matches!(phrase.thing(), Some(Thing::Files | Thing::Folder))
                && phrase.literals().is_empty()
                && phrase.name().is_none();
            is_file
                && (phrase.has(Role::Pronoun)
                    || phrase.has(Role::Determiner) && !phrase.marked(Mark::Indefinite))
        };
        let is_touch = clause.verb().is_some_and(|(_, verb)| verb.act == Act::Touch);
        let echoes = has_name && phrases.iter().all(is_echo) && (is_touch || !phrases.is_empty());
        if (echoes || points_back(clause, &phrases)) && !is_specific && !self.topic.is_empty() {
            phrases.retain(|phrase| phrase.slot == Slot::Aside);
            phrases.extend(self.topic.iter().cloned());
        }
        phrases
    }

    fn forbidden(&self, sentence: &Parsed, at: usize, clause: &Clause) -> Vec<Meaning> {
        use Role::*;
        let mut phrases = self.phrases(clause);
        let verb = self.forbidden_verb(clause);
        let is_hedged =
            sentence.attached(at, If).chain(sentence.attached(at, Which)).next().is_some()
                || sentence.clauses.get(at + 1).is_some_and(|next| {
                    matches!(next.link, That | Question) && next.words.len() > 1
                });
        // "In the retry loop, …" is about code.
        let setting = sentence
            .clauses
            .first()
            .filter(|first| at > 0 && matches!(first.roles().next(), Some(In | Preposition)));
        let is_hedged = is_hedged || setting.is_some_and(|setting| setting.has(&[Code]));
        let other = phrases.iter().any(|phrase| phrase.has(Else));
        let has_exception = phrases.iter().any(|phrase| phrase.slot == Slot::Exception);
        if verb.act == Act::Do && clause.has(&[Goes]) {
            return meanings(Verb { act: Act::Send, ..verb }, &phrases)
                .into_iter()
                .map(sent_to_remote)
                .collect();
        } else if clause.verb().is_none() && verb.act == Act::Do && is_unknown_verb(clause) {
            phrases.retain(|phrase| {
                phrase.literals().iter().any(Target::is_file) && !phrase.has(Common)
            });
            let found = phrases.iter().map(|phrase| Scope::new(Act::Touch, phrase.literals()));
            return found.map(|scope| Meaning { scope, sure: false }).collect();
        }
        let mut found = meanings(verb, &phrases);
        if verb.act == Act::Fix && points_back(clause, &super::phrase::phrases(clause)) {
            found = vec![Meaning { scope: Scope::new(Act::Edit, vec![]), sure: true }];
        } else if clause.has(&[Keep])
            && phrases.iter().any(|phrase| {
                phrase.words.last().is_some_and(|word| matches!(word.role, Unknown | Common | Code))
            })
        {
            // "Keep the tests green" is about their state.
            found.clear();
        }
        for Meaning { scope, .. } in &mut found {
            if clause.has(&[Shunned])
                && scope.act == Act::Touch
                && scope.targets().any(Target::is_sensitive)
            {
                scope.act = Act::Use;
            }
            if other && !has_exception {
                scope.except.clone_from(&self.mentioned);
            }
        }
        let is_vague =
            |scope: &Scope| !scope.act.is_specific() && !scope.targets().any(Target::is_literal);
        let is_bare_judgement = clause.verb().is_none() && clause.has(&[Keep, Protected, Shunned]);
        found.retain(|Meaning { scope, .. }| {
            let sweeps = scope.limits.is_empty() && scope.except.is_empty();
            let is_read_only = clause.has(&[Protected]) && !clause.has(&[Pronoun, Determiner]);
            !(is_hedged && is_vague(scope)
                || other && scope.except.is_empty() && !scope.act.is_specific()
                || is_bare_judgement && sweeps && scope.act == verb.act && !is_read_only)
        });
        found
    }

    fn forbidden_verb(&self, clause: &Clause) -> Verb {
        use Role::*;
        let implied = |act, loose| Verb { act, form: Form::Order, loose };
        let is_elliptic =
            matches!(clause.roles().next(), Some(Not | Never)) && !is_unknown_verb(clause);
        match clause.verb().map(|(_, verb)| verb) {
            Some(Verb { act: Act::Edit, form: Form::Noun, .. })
                if clause.has(&[Keep, Protected]) && clause.marked(Mark::Own) =>
            {
                implied(Act::Discard, false)
            }
            Some(verb) if verb.form == Form::Noun && clause.has(&[Keep]) => implied(Act::Do, true),
            Some(verb) if !clause.has(&[Protected]) || verb.form == Form::Noun => verb,
            None if clause.has(&[Avoid])
                && phrases(clause)
                    .iter()
                    .flat_map(Phrase::literals)
                    .any(|target| target.is_file()) =>
            {
                implied(Act::Touch, true)
            }
            _ if clause.has(&[Keep]) => implied(Act::Delete, true),
            _ if clause.has(&[Protected, Shunned, Forbidden])
                && !clause.has(&[Command, Program]) =>
            {
                implied(Act::Touch, clause.has(&[Be, Forbidden]) && clause.has(&[Unknown]))
            }
            _ => self
                .last_verb
                .filter(|_| is_elliptic && clause.roles().count() > 1)
                .unwrap_or(implied(Act::Do, true)),
        }
    }

    fn forbid(&mut self, sentence: &Parsed, at: usize, found: Vec<Meaning>) {
        let Some(clause) = sentence.clauses.get(at).filter(|_| !found.is_empty()) else { return };
        let term = term(sentence, at, clause);
        let is_conditional = !clause.is_subordinate()
            && sentence.attached(at, Role::If).any(|condition| !is_about_person(condition));
        let sure =
            found.iter().any(|meaning| meaning.sure) && !is_conditional && term != Term::Conduct;
        self.statements.push(Statement::Forbid(Prohibition {
            words: sentence.words.clone(),
            language: clause.language,
            scopes: found.into_iter().map(|meaning| meaning.scope).collect(),
            sure,
            term: if is_conditional { Term::Conduct } else { term },
        }));
    }

    fn grant(&mut self, sentence: &Parsed, at: usize, clause: &Clause, mood: Mood) {
        use Role::*;
        let requests = sentence.has(&[Request]);
        let is_own = |condition: &Clause| {
            condition.has(&[You, OwnCondition])
                || condition.verb().is_some_and(|(at, verb)| at == 0 && verb.form == Form::Noun)
        };
        let is_deferred = sentence.has(&[Later]) || !sentence.attached(at, If).all(is_own);
        if sentence.asks && !requests || is_deferred {
            return;
        }
        let own = phrases(clause);
        let phrases = self.phrases(clause);
        let touch = Verb { act: Act::Touch, form: Form::Order, loose: true };
        let verb = clause.verb().map(|(_, verb)| verb).or((mood == Mood::Permits).then_some(touch));
        let mut scopes = verb.map(|verb| granted(verb, &phrases, mood)).unwrap_or_default();
        let mut left_out: Vec<_> =
            scopes.iter().filter(|scope| !scope.except.is_empty()).map(excepted).collect();
        let actions =
            own.iter().filter(|phrase| phrase.slot == Slot::Exception).filter_map(Phrase::action);
        left_out.extend(
            actions
                .filter(|act| act.is_specific())
                .map(|act| Meaning { scope: Scope::new(act, vec![]), sure: true }),
        );
        self.mentioned.extend(
            phrases
                .iter()
                .flat_map(Phrase::literals)
                .take(MENTIONS.saturating_sub(self.mentioned.len())),
        );
        if clause.verb().is_none() && mood == Mood::Permits {
            scopes.retain(|scope| !scope.limits.is_empty() || scope.act != Act::Touch);
        }
        let mut named = own.clone();
        if clause.has(&[Pronoun]) || clause.link == Which {
            named.extend(self.topic.iter().cloned());
        }
        let unasked = sentence.attached(at, Without).any(|without| without.has(&[AskFirst]));
        let extent = match (sentence.has(&[Once]), sentence.has(&[Standing])) {
            (true, _) => Extent::Once,
            (false, standing) if standing || unasked && mood == Mood::Permits => Extent::Standing,
            _ => Extent::Unsaid,
        };
        let mut naming = naming(clause, &named, &scopes);
        let before = at
            .checked_sub(1)
            .and_then(|at| sentence.clauses.get(at))
            .filter(|_| clause.has(&[Pronoun]));
        naming.places = before
            .map(|before| super::naming::naming(before, &super::phrase::phrases(before), &[]).names)
            .unwrap_or_default();
        if !sentence.clauses.iter().any(|clause| matches!(clause.roles().next(), Some(Not | Never)))
        {
            naming.waived = waived(&sentence.words);
        }
        if mood == Mood::Permits
            && !clause.has(&[Command])
            && verb.is_none_or(|verb| verb.act != Act::Run)
        {
            naming.spoken.clear();
        }
        self.statements.push(Statement::Grant(Grant {
            words: sentence.words.clone(),
            scopes,
            permits: mood == Mood::Permits,
            points_back: points_back(clause, &own) && self.topic.is_empty(),
            asks: sentence.asks && !sentence.has(&[Please]),
            extent,
            naming,
        }));
        self.forbid(sentence, at, left_out);
    }
}

/// Whether the object is a pronoun.
fn points_back(clause: &Clause, phrases: &[Phrase]) -> bool {
    let is_pointer = |phrase: &Phrase| {
        let points = phrase.has(Role::Pronoun) && phrase.is_blank();
        let is_file = phrase.marked(Mark::Pointing)
            && matches!(phrase.thing(), Some(Thing::Files | Thing::Folder))
            && phrase.literals().is_empty();
        points || is_file
    };
    let has_own = phrases
        .iter()
        .any(|phrase| !phrase.is_blank() && !is_pointer(phrase) && phrase.slot != Slot::Aside);
    !has_own && (clause.link == Role::Which || phrases.iter().any(is_pointer))
}

/// Whether a word that no list knows stands where the verb would: "don't clobber x".
fn is_unknown_verb(clause: &Clause) -> bool {
    let mut roles = clause.roles().skip_while(|role| !role.negates());
    let takes_verb = matches!(roles.next(), Some(Role::Not | Role::Never | Role::ShouldNot));
    takes_verb
        && matches!(roles.next(), Some(Role::Unknown | Role::Common | Role::Text | Role::Code))
}

/// "Nothing goes to origin" is about pushing.
fn sent_to_remote(mut meaning: Meaning) -> Meaning {
    let is_ref = |target: &Target| matches!(target, Target::Name(name) if !name.contains('.'));
    if meaning.scope.act == Act::Send && meaning.scope.targets().any(is_ref) {
        meaning.scope.act = Act::Push;
    }
    meaning
}
