//! Reads the clauses of a sentence together, since conditions, reports and pronouns reach from one
//! to another.

use super::clause::Clause;
use super::meaning::{Meaning, exception, meanings};
use super::mood::{Mood, is_directive, mood};
use super::naming::naming;
use super::phrase::{Phrase, Slot, phrases};
use super::role::{Form, Mark, Role, Verb};
use super::statement::{Extent, Grant, Prohibition, Statement, Term};
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The most targets that "anything else" is set against.
const MENTIONS: usize = 16;

/// A sentence, cut into clauses.
pub struct Parsed {
    /// Its text, shortened and without credentials.
    pub words: String,
    /// Its clauses.
    pub clauses: Vec<Clause>,
    /// It ends in a question mark.
    pub asks: bool,
}

impl Parsed {
    fn has(&self, roles: &[Role]) -> bool {
        self.clauses.iter().any(|clause| clause.has(roles))
    }

    /// The clauses with this link that hang on the main clause at `at`, before or after it.
    fn attached(&self, at: usize, link: Role) -> impl Iterator<Item = &Clause> {
        let hangs = |clause: &&Clause| {
            clause.is_subordinate() || clause.roles().all(|role| role == Role::Only)
        };
        let is_listed = move |clause: &&Clause| {
            hangs(clause) || clause.link == Role::And && clause.verb().is_some()
        };
        let opens = self.clauses.iter().take(at).take_while(hangs);
        let following = self.clauses.iter().skip(at + 1).take_while(is_listed).filter(hangs);
        opens.chain(following).filter(move |clause| clause.link == link)
    }
}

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
        let is_specific = clause.verb().is_some_and(|(_, verb)| verb.act.is_specific());
        if points_back(clause, &phrases) && !is_specific && !self.topic.is_empty() {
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

fn is_about_person(condition: &Clause) -> bool {
    condition.has(&[Role::Me, Role::AskFirst, Role::MeWill])
}

/// "Without committing" and "ask me before you push" forbid; other dependent clauses only tell.
fn subordinate_mood(sentence: &Parsed, clause: &Clause) -> Mood {
    use Role::*;
    let mains = || sentence.clauses.iter().filter(|main| !main.is_subordinate());
    let is_agents = clause.has(&[You])
        || !clause.has(&[Me, Third, Be, Fact, AskFirst])
            && clause.verb().is_some_and(|(at, verb)| {
                clause.language.puts_verb_last() && verb.form != Form::Done
                    || clause.words.iter().take(at).all(|word| !word.role.is_nominal())
            });
    let directs = |main: &Clause| {
        let mut roles = main.roles();
        let asks_for_it = match roles.next() {
            None | Some(Request | Ensure) => true,
            Some(Common | Requires | Text | Code | Unknown | Keep) => {
                matches!(roles.next(), Some(Determiner | Pronoun | All)) || !main.has(&[Fact, Be])
            }
            Some(You | We | Me) => main.has(&[Should, Want, Permit]),
            Some(_) => false,
        };
        main.negation().is_none() && (is_directive(main) || asks_for_it || main.has(&[Please]))
    };
    let awaits = |main: &Clause| {
        let wants_look = main.has(&[Me, MeWill]) && main.has(&[Want, MeWill, Should, Requires]);
        (main.has(&[AskFirst])
            || wants_look
            || main.roles().eq([Avoid])
            || main.roles().count() == 1
                && main.verb().is_some_and(|(_, verb)| verb.act == Act::Stop))
            && main.negation().is_none()
            && !main.has(&[Fact, Third])
    };
    let names_thing = clause.has(&[New]) && clause.verb().is_none();
    match clause.link {
        // "Before pushing ask me" has no comma to end the clause.
        Before
            if clause.has(&[AskFirst])
                && clause.verb().is_some_and(|(at, _)| {
                    clause.words.iter().skip(at).any(|word| word.role == AskFirst)
                })
                && mains().all(|main| main.negation().is_none()) =>
        {
            Mood::Forbids
        }
        Without
            if (is_agents || names_thing)
                && mains().any(directs)
                && !mains().any(|main| {
                    main.negation().is_some()
                        && main.verb().is_some_and(|(_, v)| v.act.is_milestone())
                }) =>
        {
            Mood::Forbids
        }
        If if clause.has(&[You])
            && clause.negation().is_none()
            && !clause.has(&[Be])
            && mains().any(|main| main.marked(Mark::Asking) && awaits(main)) =>
        {
            Mood::Forbids
        }
        Before if (is_agents || clause.has(&[Anything])) && mains().any(awaits) => Mood::Forbids,
        _ => Mood::Tells,
    }
}

/// An order that waits for the person, or is allowed only on a condition, forbids for now.
fn held_back(sentence: &Parsed, at: usize, clause: &Clause, mood: Mood) -> Mood {
    use Role::*;
    let Some(condition) = sentence.attached(at, If).next() else {
        let needs_leave =
            clause.has(&[Only, Just]) && clause.has(&[AskFirst]) && clause.verb().is_some();
        return if needs_leave && clause.negation().is_none() { Mood::Forbids } else { mood };
    };
    let is_specific = clause.verb().is_some_and(|(_, verb)| verb.act.is_milestone());
    let only = sentence.has(&[Only]) || clause.has(&[Just]) && clause.language.puts_verb_last();
    let awaits_word = condition.has(&[Report, AskFirst, Okay, Permit, GoAhead])
        || condition.verb().is_some_and(|(_, verb)| matches!(verb.act, Act::Look | Act::Approve));
    match mood {
        Mood::Orders | Mood::Permits | Mood::Confines
            if is_about_person(condition) && (only || is_specific && awaits_word) =>
        {
            Mood::Forbids
        }
        Mood::Orders | Mood::Permits | Mood::Confines if only && is_specific => Mood::Discourages,
        Mood::Confines => Mood::Tells,
        mood => mood,
    }
}

fn term(sentence: &Parsed, at: usize, clause: &Clause) -> Term {
    use Role::*;
    let mut conditions =
        [Until, Before, Without, If].into_iter().flat_map(|link| sentence.attached(at, link));
    let condition = conditions.find(|condition| !std::ptr::eq(*condition, clause));
    let waits = sentence.clauses.iter().any(|clause| clause.marked(Mark::Waiting));
    match condition {
        Some(condition) if condition.link == Without && !is_about_person(condition) => {
            Term::Conduct
        }
        Some(condition) if condition.link == Without => Term::Asking,
        _ if clause.has(&[Never, Standing]) => Term::Lasting,
        Some(condition) if condition.link == Until && condition.has(&[AskFirst]) => Term::Asking,
        Some(_) => Term::Waiting,
        None if waits || clause.link == Before && !sentence.has(&[AskFirst]) => Term::Waiting,
        None if matches!(clause.link, Before | If) || clause.has(&[AskFirst]) => Term::Asking,
        None => Term::Open,
    }
}

/// "Nothing goes to origin" is about pushing.
fn sent_to_remote(mut meaning: Meaning) -> Meaning {
    let is_ref = |target: &Target| matches!(target, Target::Name(name) if !name.contains('.'));
    if meaning.scope.act == Act::Send && meaning.scope.targets().any(is_ref) {
        meaning.scope.act = Act::Push;
    }
    meaning
}

/// What "only …" forbids: the same action on anything else.
fn confined(clause: &Clause, phrases: &[Phrase]) -> Vec<Meaning> {
    let verb = clause.verb().map(|(_, verb)| verb).filter(|_| !clause.has(&[Role::Confine]));
    let named =
        || phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place));
    let has_literal = named().any(|phrase| !phrase.literals().is_empty());
    let mut except: Vec<_> = named().flat_map(exception).collect();
    except.retain(|target| target.is_literal() || !has_literal);
    let act = match verb.map(|verb| verb.act) {
        Some(Act::Look | Act::Read)
            if named().any(|phrase| phrase.thing() == Some(Thing::Database)) =>
        {
            return vec![Meaning {
                scope: Scope::new(Act::Edit, vec![Target::Kind(Thing::Database)]),
                sure: true,
            }];
        }
        Some(Act::Look | Act::Read) if !has_literal && !named().any(Phrase::is_about_code) => {
            return vec![Meaning { scope: Scope::new(Act::Edit, vec![]), sure: true }];
        }
        Some(Act::Run | Act::Test)
            if named().any(|phrase| phrase.thing() == Some(Thing::Tests)) =>
        {
            except.retain(Target::is_literal);
            Act::Test
        }
        None if !clause.has(&[Role::Confine, Role::Kind(Thing::Docs)]) => return Vec::new(),
        None if !except.iter().all(|target| {
            target.is_file()
                || target.is_literal() && has_literal
                || *target == Target::Kind(Thing::Project)
        }) && !named().any(|phrase| phrase.thing() == Some(Thing::Folder)) =>
        {
            return Vec::new();
        }
        None | Some(Act::Edit | Act::Fix | Act::Touch | Act::Write) => Act::Edit,
        Some(
            act @ (Act::Push
            | Act::Deploy
            | Act::Delete
            | Act::Install
            | Act::Migrate
            | Act::Create),
        ) => act,
        Some(_) => return Vec::new(),
    };
    let is_loose = verb.is_some_and(|verb| verb.loose || verb.act == Act::Fix);
    let is_vague = named().any(|phrase| {
        phrase.is_about_code() || is_loose && !has_literal && phrase.thing().is_none()
    });
    let scope = Scope { except, ..Scope::new(act, vec![]) };
    let is_pinned = !scope.except.is_empty() && (!is_vague || has_literal && !is_loose);
    is_pinned.then_some(Meaning { scope, sure: true }).into_iter().collect()
}

/// The calls that an order or permission means.
fn granted(verb: Verb, phrases: &[Phrase], mood: Mood) -> Vec<Scope> {
    let mut scopes: Vec<_> =
        meanings(verb, phrases).into_iter().map(|meaning| meaning.scope).collect();
    let named: Vec<_> =
        phrases.iter().filter(|phrase| matches!(phrase.slot, Slot::Object | Slot::Place)).collect();
    let literals: Vec<_> = named.iter().flat_map(|phrase| phrase.literals()).collect();
    if verb.act == Act::Fix
        || verb.act == Act::Edit
            && scopes.is_empty()
            && (mood == Mood::Permits || !literals.is_empty())
    {
        // "Fix the tests" gives no leave to edit them.
        return vec![Scope::new(Act::Edit, literals)];
    } else if matches!(verb.act, Act::Create | Act::Write)
        && named.iter().any(|phrase| {
            phrase.slot == Slot::Place && phrase.literals().iter().any(Target::is_file)
        })
    {
        return vec![Scope::new(Act::Edit, literals)];
    } else if matches!(verb.act, Act::Create | Act::Use) {
        let is_package = |phrase: &&&Phrase| phrase.slot == Slot::Object && phrase.words.len() == 1;
        let names = named
            .iter()
            .filter(is_package)
            .flat_map(|phrase| phrase.name().into_iter().chain(phrase.literals()));
        scopes.extend(names.map(|name| Scope::new(Act::AddDependency, vec![name])));
    } else if verb.act == Act::Apply
        && named
            .iter()
            .any(|phrase| phrase.thing() == Some(Thing::Work) || phrase.action() == Some(Act::Edit))
    {
        scopes.push(Scope::new(Act::Edit, vec![]));
    }
    scopes
}

/// "Everywhere except in legacy/" forbids what it leaves out.
fn excepted(scope: &Scope) -> Meaning {
    let act = if scope.act == Act::Move { Act::Edit } else { scope.act };
    Meaning { scope: Scope::new(act, scope.except.clone()), sure: true }
}
