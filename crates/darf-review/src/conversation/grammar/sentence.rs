//! What the clauses of a sentence do to each other: conditions, "before", "without" and "until".

use std::cell::OnceCell;

use super::clause::Clause;
use super::mood::{Mood, is_directive, mood};
use super::restraint::is_report;
use super::role::{Form, Mark, Role};
use super::spelling::fold;
use super::statement::Term;
use super::words::marks_in;
use crate::conversation::vocabulary::{Act, Thing};

/// A sentence, cut into clauses.
pub struct Parsed {
    /// Its text, shortened and without credentials.
    pub words: String,
    /// Its clauses.
    pub clauses: Vec<Clause>,
    /// It ends in a question mark.
    pub asks: bool,
    /// It follows a line such as "summarise this mail:", so it may be someone else's.
    pub is_relayed: bool,
    marks: OnceCell<Vec<Mark>>,
}

impl Parsed {
    /// A sentence with this text.
    pub fn new(words: String, clauses: Vec<Clause>, asks: bool, is_relayed: bool) -> Self {
        Self { words, clauses, asks, is_relayed, marks: OnceCell::new() }
    }

    /// The marks of the runs of words in its text, within and across clauses.
    pub fn marks(&self) -> &[Mark] {
        self.marks.get_or_init(|| marks_in([fold(&self.words).as_str()]))
    }

    /// Whether it has this mark.
    pub fn says(&self, mark: Mark) -> bool {
        self.marks().contains(&mark)
    }

    /// Whether some word has one of these roles.
    pub fn has(&self, roles: &[Role]) -> bool {
        self.clauses.iter().any(|clause| clause.has(roles))
    }

    /// The clause before the one at `at`.
    pub fn before(&self, at: usize) -> Option<&Clause> {
        self.clauses.get(at.checked_sub(1)?)
    }

    /// The mood of the clause at `at`, given the others.
    pub fn mood(&self, at: usize, clause: &Clause) -> Mood {
        // "No commits since Monday, what happened?"
        let wonders = self.asks && self.clauses.iter().any(|other| other.link == Role::Question);
        if wonders && clause.roles().next() == Some(Role::No) {
            return Mood::Tells;
        }
        let own =
            if clause.is_subordinate() { subordinate_mood(self, at, clause) } else { mood(clause) };
        held_back(self, at, clause, own)
    }

    /// The clauses with this link that hang on the main clause at `at`, before or after it.
    pub fn attached(&self, at: usize, link: Role) -> impl Iterator<Item = &Clause> {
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

/// Whether only the person can say that a condition is met.
pub fn is_about_person(condition: &Clause) -> bool {
    condition.has(&[Role::Me, Role::AskFirst, Role::MeWill])
}

/// "Without committing" and "ask me before you push" forbid; other dependent clauses only tell.
fn subordinate_mood(sentence: &Parsed, at: usize, clause: &Clause) -> Mood {
    use Role::*;
    let mains = || sentence.clauses.iter().filter(|main| !main.is_subordinate());
    let is_agents = clause.has(&[You])
        || !clause.has(&[Me, Third, Be, Fact, Goes, AskFirst])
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
        let wants_look = main.has(&[Me, MeWill])
            && (main.has(&[Want, MeWill, Should, Requires])
                || main.has(&[Just]) && main.language.puts_verb_last());
        (main.has(&[AskFirst])
            || wants_look
            || main.roles().eq([Avoid])
            || main.roles().count() == 1
                && main.verb().is_some_and(|(_, verb)| verb.act == Act::Stop))
            && !main.has(&[Fact, Third, Not, Never, No, ShouldNot, Needless])
    };
    // "Without new packages", "without Docker".
    let is_tool = |role| matches!(role, Program | Command | Kind(Thing::Containers));
    let names_thing =
        clause.verb().is_none() && (clause.has(&[New]) || clause.roles().all(is_tool));
    let bans_anything = |main: &Clause| {
        let is_light = main.verb().is_some_and(|(_, verb)| matches!(verb.act, Act::Do | Act::Run));
        is_light
            && main.has(&[Anything, Nothing])
            && main.negation().is_some()
            && mood(main) == Mood::Forbids
    };
    let tells_lack = |main: &Clause| {
        let is_about_thing = matches!(main.roles().next(), Some(Pronoun | Third | Determiner));
        let is_terse = main.words.first().is_some_and(|word| word.is(Mark::Denying));
        !main.is_subordinate()
            && (is_report(main) || is_about_thing || is_terse)
            && !main.has(&[You, We, Want, Should, ShouldNot, Passive])
            && (main.negation().is_some() || main.marked(Mark::Denying))
    };
    match clause.link {
        // "It won't start without npm ci, so run that."
        Without if sentence.before(at).is_some_and(tells_lack) => Mood::Tells,
        // "Don't run anything that writes to the database."
        That | Question
            if clause.negation().is_none()
                && !clause.has(&[Me, You])
                && mains().any(bans_anything) =>
        {
            Mood::Forbids
        }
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
        Before
            if (is_agents || clause.has(&[Anything, Passive]) && !clause.has(&[Unknown, Code]))
                && mains().any(awaits)
                && !mains().any(|main| {
                    main.has(&[Fact]) && main.has(&[Determiner]) && clause.has(&[Determiner])
                }) =>
        {
            Mood::Forbids
        }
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
        // "Commits only once I have tested it."
        Mood::Tells
            if only && is_specific && is_about_person(condition) && clause.roles().count() == 2 =>
        {
            Mood::Forbids
        }
        Mood::Confines => Mood::Tells,
        mood => mood,
    }
}

/// How long the prohibition in a clause is meant to hold.
pub fn term(sentence: &Parsed, at: usize, clause: &Clause) -> Term {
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
