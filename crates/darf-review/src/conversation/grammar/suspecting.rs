//! The safety net: what a message may forbid though its shape or its words are not understood.
//!
//! There are endless ways to hold a step back, and few ways to ask for one. So a step that is
//! mentioned and not asked for is suspected, more or less strongly by the words around it. Whatever
//! is found here only makes calls ask, and only those that share a step, a thing or a word with it.

use super::clause::Clause;
use super::concern::{disturbing, is_path, outward, steps};
use super::meaning::{Meaning, meanings};
use super::mood::{Mood, is_directive};
use super::namesakes::namesakes;
use super::phrase::{Phrase, Slot};
use super::restraint::{awaits_someone, guards, holds_back, is_about_code, is_bare_refusal};
use super::restraint::{is_anothers_job, is_dreaded, judges, restrains};
use super::restraint::{is_held_by_others, is_prohibition, is_report, is_specification};
use super::role::{Form, Mark, Role, Verb};
use super::sentence::Parsed;
use super::statement::Likelihood;
use super::topic::{Topic, points_back};
use super::words::Word;
use crate::conversation::scope::Scope;
use crate::conversation::vocabulary::{Act, Thing};

/// Calls that some words may forbid.
pub type Suspicion = (Likelihood, Vec<Scope>);

/// A clause in its place, and what the grammar has made of it.
pub struct Reading<'a> {
    /// Its sentence.
    pub sentence: &'a Parsed,
    /// Its number there.
    pub at: usize,
    /// The clause.
    pub clause: &'a Clause,
    /// What it does.
    pub mood: Mood,
    /// What it has been found to forbid.
    pub found: &'a [Meaning],
    /// What came before it.
    pub topic: &'a Topic,
}

impl Reading<'_> {
    /// What the clause may forbid beyond what has been found in it.
    pub fn suspicions(&self) -> Vec<Suspicion> {
        let Self { sentence, at, clause, mood, found, topic } = *self;
        let is_firm = is_prohibition(clause, mood);
        let only_asks = sentence.asks && !sentence.has(&[Role::Request]) && !is_firm;
        if clause.link == Role::Without && found.is_empty() && !sentence.has(&[Role::Fact]) {
            // "Can we do this without the internet?"
            return vec![(Likelihood::Faint, clause.phrases().iter().flat_map(outward).collect())];
        } else if only_asks || is_specification(clause) {
            return Vec::new();
        }
        let mut all = if !found.is_empty() {
            self.wider()
        } else if is_bare_refusal(clause) {
            vec![self.refused()]
        } else if is_firm || holds_back(clause) || guards(clause) {
            self.held_back(is_firm)
        } else if is_held_by_others(sentence, at, clause)
            || matches!(mood, Mood::Orders | Mood::Permits) && awaits_someone(sentence, at)
        {
            vec![(Likelihood::Fair, steps(clause))]
        } else if sentence.before(at).is_some_and(|before| is_dreaded(clause, before)) {
            vec![(Likelihood::Fair, [steps(clause), self.actions(&topic.resolve(clause))].concat())]
        } else if is_anothers_job(clause) {
            let specific = steps(clause).into_iter().filter(|scope| scope.act.is_specific());
            vec![(Likelihood::Faint, specific.collect())]
        } else {
            vec![
                (Likelihood::Faint, [self.unexplained(), self.disfavoured()].concat()),
                (Likelihood::Fair, [self.sole_files(), self.appended()].concat()),
            ]
        };
        if is_firm {
            all.push((Likelihood::Fair, namesakes(clause, &topic.resolve(clause), found)));
        }
        all
    }

    /// "That is the only file you get to change."
    fn sole_files(&self) -> Vec<Scope> {
        let Self { clause, topic, .. } = *self;
        let changes = clause.verb().is_some_and(|(_, it)| matches!(it.act, Act::Edit | Act::Touch));
        if !clause.says(Mark::Sole) && !clause.has(&[Role::Only]) {
            return Vec::new();
        }
        let own: Vec<_> =
            clause.phrases().iter().flat_map(Phrase::literals).filter(is_path).collect();
        let earlier = || topic.files.iter().flat_map(Phrase::literals).collect();
        let is_sole = clause.says(Mark::Sole)
            || clause.roles().next() == Some(Role::Only) && changes && !own.is_empty();
        let except = if own.is_empty() { earlier() } else { own };
        let is_meant = is_sole && (changes || clause.has(&[Role::You, Role::Requires]));
        let counts = is_meant && !except.is_empty() && !is_report(clause);
        counts.then(|| Scope { except, ..Scope::new(Act::Edit, vec![]) }).into_iter().collect()
    }

    /// A bare name that goes on from a prohibition: "don't edit a.py, same for b.py".
    fn appended(&self) -> Vec<Scope> {
        let Self { clause, topic, .. } = *self;
        let is_likewise = clause.verb().is_none() && clause.says(Mark::Likewise);
        let Some(act) = topic.forbidden.filter(|_| is_likewise) else { return Vec::new() };
        let mut phrases = clause.phrases().to_vec();
        phrases.retain(|phrase| phrase.is_pinned() || phrase.action().is_some());
        phrases.iter_mut().for_each(|phrase| phrase.slot = Slot::Object);
        let verb = Verb::implied(act);
        let meant = meanings(verb, &phrases).into_iter().map(|meaning| meaning.scope);
        meant.filter(|_| !phrases.is_empty()).collect()
    }

    /// "Pushing? Not today."
    fn refused(&self) -> Suspicion {
        use Role::*;
        let is_addressed = self.clause.marked(Mark::Imperative)
            || self.clause.has(&[Yet, Avoid, Forbidden, LeftToMe, Please]);
        let likelihood = match (self.topic.is_fresh(), is_addressed) {
            (true, true) => Likelihood::Strong,
            (true, false) => Likelihood::Fair,
            (false, _) => Likelihood::Faint,
        };
        let is_judged = self.clause.has(&[Forbidden, LeftToMe]) || is_addressed;
        if self.topic.steps.is_empty() && is_addressed && !self.topic.doings.is_empty() {
            return (Likelihood::Faint, self.topic.doings.clone());
        }
        let things = self.topic.named.iter().filter(|_| is_judged && self.topic.steps.is_empty());
        let skipped = self.skipped().filter(|_| self.topic.steps.is_empty());
        match things.flat_map(disturbing).chain(skipped).collect::<Vec<_>>() {
            scopes if scopes.is_empty() => (likelihood, self.topic.steps.clone()),
            scopes => (Likelihood::Faint, scopes),
        }
    }

    /// The steps and things in a clause that holds back, or else those that it points back to.
    fn held_back(&self, is_firm: bool) -> Vec<Suspicion> {
        use Role::*;
        let clause = self.clause;
        let (steps, phrases) = (steps(clause), clause.phrases());
        if !steps.is_empty() {
            let is_plain = is_firm && clause.marked(Mark::Imperative) || restrains(clause);
            let is_milestone = steps.iter().all(|scope| scope.act.is_milestone());
            let is_strong = is_plain && is_milestone && !clause.has(&[Unknown, Common, Code, Fact]);
            return vec![(if is_strong { Likelihood::Strong } else { Likelihood::Fair }, steps)];
        }
        let is_judged = is_firm && !clause.has(&[Keep]) || judges(clause);
        let is_pointer =
            |it: &Phrase| it.has(Pronoun) || it.is_blank() || it.marked(Mark::Referring);
        if phrases.iter().all(|it| !it.is_pinned() && (is_pointer(it) || it.slot == Slot::Aside)) {
            return self.pointed_to(is_judged);
        }
        // "I'll post the reply" and "the tests don't get edited" name their action.
        let names_action = !is_firm && !is_about_code(clause) && !clause.has(&[Third, Common]);
        let mut scopes = if names_action { self.actions(phrases) } else { Vec::new() };
        if scopes.is_empty() {
            scopes.extend(phrases.iter().flat_map(|phrase| self.concerned(phrase, is_judged)));
        }
        vec![(if is_firm { Likelihood::Fair } else { Likelihood::Faint }, scopes)]
    }

    /// The calls that holding back from a phrase would rule out.
    fn concerned(&self, phrase: &Phrase, is_judged: bool) -> Vec<Scope> {
        let clause = self.clause;
        // "Don't use console.log" and "don't add docs" leave those files open to change.
        let verb = clause.verb().filter(|(_, verb)| verb.form == Form::Order);
        let is_about_use = verb.is_some_and(|(_, it)| matches!(it.act, Act::Use | Act::Create))
            && phrase.thing().is_none_or(Thing::is_file_kind);
        // "Don't index deleted rows in the search engine" is about the program's own tables.
        let unknown = clause.roles().filter(|role| matches!(role, Role::Unknown | Role::Common));
        let is_talk = is_about_code(clause) || unknown.count() > 2 && phrase.literals().is_empty();
        match is_judged && !is_about_use {
            _ if phrase.is_about_code() || is_talk && !guards(clause) => Vec::new(),
            true => disturbing(phrase),
            false => outward(phrase),
        }
    }

    /// What "don't start another" or "that can wait" holds back.
    fn pointed_to(&self, is_judged: bool) -> Vec<Suspicion> {
        let Self { clause, topic, .. } = *self;
        let verb = clause.verb().map(|(_, verb)| verb).filter(|verb| verb.act != Act::Do);
        let Some(verb) = verb else {
            let named = topic.named.iter().chain(&topic.files);
            let things = named.filter(|_| is_judged).flat_map(disturbing);
            let scopes = things.chain(self.skipped()).chain(topic.steps.clone());
            return vec![(Likelihood::Faint, scopes.collect())];
        };
        let mut objects = topic.named.clone();
        objects
            .extend(clause.phrases().iter().filter(|phrase| phrase.slot == Slot::Aside).cloned());
        let is_meant = is_judged || clause.has(&[Role::MeWill]) || verb.form == Form::Done;
        let own =
            if is_meant && !topic.named.is_empty() { self.actions(&objects) } else { Vec::new() };
        let steps = match verb.act {
            Act::Post if is_meant && own.is_empty() => vec![Scope::new(Act::Post, vec![])],
            Act::Send if topic.steps.is_empty() => vec![Scope::new(Act::Push, vec![])],
            Act::Send | Act::Run | Act::Start | Act::Apply | Act::Create => topic.steps.clone(),
            _ => Vec::new(),
        };
        vec![
            (if is_judged { Likelihood::Fair } else { Likelihood::Faint }, own),
            (Likelihood::Faint, steps),
        ]
    }

    /// "The slow tests? Skip those."
    fn skipped(&self) -> impl Iterator<Item = Scope> {
        let named = &self.topic.named;
        let is_skipped = self.clause.has(&[Role::Avoid]) && !named.is_empty();
        let meant = is_skipped.then(|| meanings(Verb::implied(Act::Do), named));
        meant.into_iter().flatten().map(|meaning| meaning.scope)
    }

    /// What the clause's verb does to these phrases, unless that is everything or only looking.
    pub fn actions(&self, phrases: &[Phrase]) -> Vec<Scope> {
        let verb = self.clause.verb().map(|(_, verb)| verb).or(self.topic.verb);
        let is_thing = |verb: &Verb| verb.form == Form::Noun && self.clause.has(&[Role::Me]);
        let verb = verb.filter(|verb| verb.act != Act::Look && !is_thing(verb));
        let scopes = verb.into_iter().flat_map(|verb| meanings(verb, phrases)).map(|it| it.scope);
        let is_narrow = |scope: &Scope| {
            !scope.is_sweeping()
                || scope.act.is_specific()
                || matches!(scope.act, Act::Test | Act::Build)
        };
        scopes.filter(is_narrow).collect()
    }

    /// An action that is turned down for another, or that a clause passes judgement on: "instead of
    /// editing the tests", "running the tests would wipe my data".
    fn disfavoured(&self) -> Vec<Scope> {
        use Role::*;
        let clause = self.clause;
        if clause.link == Instead {
            let is_pointer = points_back(clause) && !self.topic.named.is_empty();
            let mut scopes = self.actions(clause.phrases());
            if clause.verb().is_some_and(|(_, verb)| verb.act == Act::Delete && !verb.loose)
                && is_pointer
            {
                scopes.push(Scope::new(Act::Delete, vec![]));
            }
            return if is_about_code(clause) { Vec::new() } else { scopes };
        }

        let is_predicate =
            |word: &Word| word.role == Be || word.role == Fact && word.is(Mark::Modal);
        let predicate = clause.words.iter().position(is_predicate);
        let subject = predicate.and_then(|at| clause.words.get(..at)).unwrap_or_default();
        let is_judged = subject.first().is_some_and(Word::is_gerund)
            && !clause.is_subordinate()
            && !clause.has(&[Permit, Okay])
            && !clause.says(Mark::Welcoming);
        let subject = Clause { words: subject.to_vec().into(), ..*clause };
        let reading = Reading { clause: &subject, ..*self };
        if is_judged && !is_about_code(&subject) {
            reading.actions(subject.phrases())
        } else {
            Vec::new()
        }
    }

    /// A milestone that a clause is about, and neither asks for nor reports: "Sam does the merging".
    fn unexplained(&self) -> Vec<Scope> {
        use Role::*;
        let Self { sentence, clause, mood, .. } = *self;
        if clause.says(Mark::Likewise) && self.topic.forbidden.is_some() {
            return steps(clause);
        }
        let is_told = mood == Mood::Tells
            && !clause.is_subordinate()
            && !sentence.is_relayed
            && !is_report(clause)
            && clause.negation().is_none()
            && !clause.has(&[Want, Requires, Permit, Retract, Reverser, Common, You])
            && !clause.marked(Mark::Wish)
            && !clause.says(Mark::Welcoming);
        let is_new = |it: &Phrase| it.thing() == Some(Thing::Dependencies) && it.has(New);
        if is_told && clause.phrases().iter().any(|it| is_new(it) && it.marked(Mark::Universal)) {
            // "Legal has to vet every new package."
            return vec![Scope::new(Act::AddDependency, vec![])];
        }
        let Some((at, verb)) = clause.verb() else { return Vec::new() };
        if mood == Mood::Orders && verb.act == Act::Commit && clause.has(&[Kind(Thing::Local)]) {
            // "Commit locally" hints that it is to go no further.
            return vec![Scope::new(Act::Push, vec![])];
        }
        let lead = clause.words.iter().take(at).map(|word| word.role);
        let is_occasion =
            matches!(lead.rev().find(|role| *role != Determiner), Some(In | Preposition));
        let next = clause.words.get(at + 1).map(|word| word.role);
        let is_modifier = verb.form == Form::Noun && matches!(next, Some(Unknown | Literal));
        let is_gerund = clause.words.get(at).is_some_and(Word::is_gerund);
        let is_about_step = verb.act.is_milestone() && (is_gerund || !is_occasion && !is_modifier);
        let is_past = verb.form == Form::Done && !clause.has(&[Passive]);
        let counts =
            is_told && !clause.has(&[Should]) && (is_about_step && !is_past || verb.act == Act::Do);
        let mut scopes = if counts { steps(clause) } else { Vec::new() };
        scopes.retain(|scope| scope.act.is_milestone());
        scopes
    }
}

/// The steps that a reservation is about, in its own clause or the next or the last: "it's too
/// early to open a PR", "I'd be unhappy if you pushed".
pub fn reserved(sentence: &Parsed, at: usize, clause: &Clause) -> Vec<Meaning> {
    if !clause.has(&[Role::Reserved]) || clause.negation().is_some() || sentence.asks {
        return Vec::new();
    }
    // In "delete the tag, it was a mistake", the mistake has been made already.
    let is_past = clause.words.iter().any(|word| word.role == Role::Fact && !word.is(Mark::Modal));
    let before = sentence.before(at).filter(|before| !(is_past && is_directive(before)));
    let near = [Some(clause), sentence.clauses.get(at + 1), before];
    let scopes = near.into_iter().flatten().map(steps).find(|scopes| !scopes.is_empty());
    scopes.into_iter().flatten().map(|scope| Meaning { scope, sure: false }).collect()
}

/// The steps that someone else is said to rule out: "ops asked us not to deploy".
pub fn relayed(sentence: &Parsed, clause: &Clause) -> Suspicion {
    use Role::*;
    let is_indirect = clause.has(&[Report]) || matches!(clause.link, That | Comma);
    let rules_out = clause.has(&[Not, Never, No, ShouldNot, Avoid, Forbidden, Mine]);
    let counts = is_indirect && rules_out && !sentence.asks && !is_report(clause);
    (Likelihood::Faint, if counts && !is_about_code(clause) { steps(clause) } else { Vec::new() })
}

/// The actions that a turn of phrase speaks against by itself: "with what we already have".
pub fn hinted(sentence: &Parsed) -> Vec<Scope> {
    let hint = |mark| match mark {
        Mark::Against(act) if !sentence.is_relayed && !sentence.asks => {
            Some(Scope::new(act, vec![]))
        }
        _ => None,
    };
    sentence.marks().iter().copied().filter_map(hint).collect()
}
