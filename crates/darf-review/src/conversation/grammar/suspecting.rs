//! The safety net: what a clause may forbid though its shape or its words are not understood.
//!
//! Whatever is found here only makes calls ask. A call must also share a step or a word with the
//! clause, so a suspicion about ordinary talk ("don't sugarcoat it") never meets one.

use super::clause::Clause;
use super::meaning::{Meaning, meanings};
use super::mood::Mood;
use super::phrase::{Phrase, Slot, phrases};
use super::role::{Form, Mark, Role};
use super::sentence::Parsed;
use super::topic::{Topic, points_back};
use super::words::Word;
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

/// The steps that a reservation is about, in its own clause or the next or the last: "it's too
/// early to open a PR", "I'd be unhappy if you pushed".
pub fn reserved(sentence: &Parsed, at: usize, clause: &Clause) -> Vec<Meaning> {
    if !clause.has(&[Role::Reserved]) || clause.negation().is_some() || sentence.asks {
        return Vec::new();
    }
    let near = [Some(clause), sentence.clauses.get(at + 1), sentence.before(at)];
    let scopes = near.into_iter().flatten().map(steps).find(|scopes| !scopes.is_empty());
    scopes.into_iter().flatten().map(|scope| Meaning { scope, sure: false }).collect()
}

/// What a clause may forbid beyond what has been `found` in it.
pub fn suspected(
    before: Option<&Clause>,
    clause: &Clause,
    mood: Mood,
    found: &[Meaning],
    topic: &Topic,
) -> Vec<Scope> {
    let mut scopes = Vec::new();
    if is_prohibition(clause, mood) {
        scopes.extend(by_words(clause, &topic.resolve(clause), found));
    }
    if !found.is_empty() {
        return scopes;
    } else if is_bare_refusal(clause) {
        scopes.clone_from(&topic.steps);
    } else if holds_back(clause) || before.is_some_and(|before| completes(clause, before)) {
        scopes.extend(steps(clause));
    } else if mood == Mood::Orders && clause.has(&[Role::Kind(Thing::Local)]) {
        // "Commit locally" hints that it is to go no further.
        let commits = clause.verb().is_some_and(|(_, verb)| verb.act == Act::Commit);
        scopes.extend(commits.then(|| Scope::new(Act::Push, vec![])));
    }
    scopes
}

/// The specific actions and the changes to named files that a clause speaks of, whatever it says of them.
pub fn steps(clause: &Clause) -> Vec<Scope> {
    use Role::*;
    let phrases = phrases(clause);
    if phrases.iter().any(Phrase::is_about_code) {
        return Vec::new();
    }
    let meant = clause.verb().into_iter().flat_map(|(_, verb)| meanings(verb, &phrases));
    let is_step = |scope: &Scope| {
        let names_file = scope.targets().any(|target| target.is_literal() && target.is_file());
        scope.act.is_specific() || names_file && Act::Touch.includes(scope.act)
    };
    let scopes: Vec<_> = meant.map(|meaning| meaning.scope).filter(is_step).collect();
    if !scopes.is_empty() {
        return scopes;
    }
    let step = |phrase: &Phrase| match phrase.words.last()?.role {
        Kind(Thing::PullRequest) if phrase.slot == Slot::Object => Some(Act::Propose),
        Kind(Thing::Remote) if phrase.slot != Slot::Object => Some(Act::Push),
        Literal if phrase.words.last()?.text == "origin" => Some(Act::Push),
        _ => phrase.action(),
    };
    let acts = clause.verb().map(|(_, verb)| verb.act).into_iter();
    let acts = acts.chain(phrases.iter().filter_map(step)).filter(|act| act.is_milestone());
    acts.map(|act| Scope::new(act, vec![])).collect()
}

/// Whether a clause negates, puts off or reserves what it speaks of, and does not only tell how
/// things are.
pub fn holds_back(clause: &Clause) -> bool {
    use Role::*;
    let is_state = clause.has(&[Be, Third])
        && !clause.has(&[Passive, Want, Reserved])
        && clause.roles().any(|role| role.has_form(Form::Done));
    // "I can't push" tells, and "we can't push" may forbid.
    let tells = |word: &Word| word.role == Fact && (!word.is(Mark::Modal) || clause.has(&[Me]));
    let is_report = is_state || clause.words.iter().any(tells) || clause.has(&[Report]);
    // "Bis morgen wird nichts gepusht" has no comma to end its first clause.
    let depends = clause.is_subordinate() && !(clause.link == Until && clause.has(&[Nothing, No]));
    if depends || is_report || clause.has(&[Code, Text, Quote, Reverser, Retract]) {
        return false;
    } else if clause.negation().is_some() {
        let is_idle = clause.has(&[Nothing]) && clause.has(&[To])
            || clause.has(&[Not]) && clause.has(&[Avoid]);
        return !is_idle && !clause.has(&[AskFirst, Request, Standing, Reserved, Forbidden]);
    }
    let is_claim = clause.has(&[MeWill]) && !clause.marked(Mark::Wish)
        || clause.has(&[Me, MeWill]) && clause.has(&[Mine]);
    is_claim
        || clause.has(&[Later, Reserved, Forbidden, Shunned, LeftToMe]) && !clause.has(&[Permit])
        || clause.marked(Mark::Waiting)
        || clause.marked(Mark::Asking) && !clause.has(&[Standing])
}

/// Whether `clause` only completes one that holds back: "I don't want | that it lands on GitHub".
fn completes(clause: &Clause, before: &Clause) -> bool {
    use Role::*;
    let is_open = before.verb().is_none_or(|(_, verb)| verb.act == Act::Do)
        && !before.has(&[Common, Unknown, Needless]);
    let is_fragment = clause.verb().is_some_and(|(_, verb)| verb.form == Form::Noun)
        && !clause.has(&[Be, Fact, Permit, GoAhead, Please]);
    let is_agents = !clause.has(&[Me, Code, Unknown, Common]) && clause.negation().is_none();
    let is_complement =
        matches!(clause.link, That | If | Before) || is_fragment && !clause.is_subordinate();
    // "I want to look | before it is committed."
    let comes_first = clause.link == Before && before.has(&[MeWill, Want]);
    is_agents && (comes_first || is_open && is_complement && holds_back(before))
}

/// "Not yet" or "please don't", which is about the clause before.
pub fn is_bare_refusal(clause: &Clause) -> bool {
    use Role::*;
    let is_light = |role: Role| role.verb().is_some_and(|verb| verb.act == Act::Do);
    clause.has(&[Not, Never, No, Refusal, Avoid, Forbidden, LeftToMe, Reserved])
        && clause.link != But
        && clause.roles().all(|role| {
            role.negates()
                || is_light(role)
                || matches!(role, Refusal | Forbidden | LeftToMe | Reserved | Mine)
                || matches!(role, Pronoun | Third | Be | Determiner)
        })
}

/// Whether a clause tells the agent not to do something that may be a tool call.
fn is_prohibition(clause: &Clause, mood: Mood) -> bool {
    use Role::*;
    let mut governed = clause.roles().skip_while(|role| !role.negates()).skip(1);
    let is_conduct = matches!(governed.next(), Some(Common | Avoid | Reverser | AskFirst | Keep));
    let opener = clause.words.iter().find(|word| !word.role.is_aside());
    let is_imperative =
        opener.is_some_and(|word| word.is(Mark::Imperative)) && !clause.is_subordinate();
    !is_conduct && (is_imperative || matches!(mood, Mood::Forbids | Mood::Discourages))
}

/// The calls that have a word of the clause: as their program or task, or in what they act on.
fn by_words(clause: &Clause, phrases: &[Phrase], found: &[Meaning]) -> Vec<Scope> {
    use Act::*;
    let objects = || phrases.iter().filter(|phrase| phrase.slot == Slot::Object);
    let named = |is_wanted: &dyn Fn(Role) -> bool| -> Vec<_> {
        let words = objects().flat_map(|phrase| &phrase.words).filter(|word| is_wanted(word.role));
        words.filter(|_| found.is_empty()).filter_map(name).collect()
    };
    let verb = clause.verb().filter(|(_, verb)| verb.form == Form::Order);
    let act = verb.map_or(Do, |(_, verb)| verb.act);
    let is_code = phrases.iter().any(Phrase::is_about_code);
    let things = match act {
        Delete | Start | Stop => named(&|role| matches!(role, Role::Unknown | Role::Code)),
        Connect | Send => named(&|role| {
            matches!(role, Role::Unknown | Role::Kind(Thing::Staging | Thing::Production))
        }),
        _ if is_code => Vec::new(),
        // "Don't change it", where nothing says what "it" is.
        Edit if found.is_empty() && points_back(clause) && phrases.iter().all(Phrase::is_blank) => {
            vec![Target::Kind(Thing::Files)]
        }
        Edit | Touch | Move | Read | Create | Post => named(&|role| role == Role::Unknown),
        // Whatever an unknown verb means, it is done to the thing that it names.
        Do if clause.has(&[Role::Unknown]) && clause.marked(Mark::Imperative) => {
            let kinds = objects().filter_map(Phrase::thing).filter(|it| *it != Thing::Source);
            kinds.filter(|it| *it != Thing::Files && found.is_empty()).map(Target::Kind).collect()
        }
        _ => Vec::new(),
    };
    let mut tasks = named(&|role| {
        matches!(role, Role::Unknown | Role::Literal | Role::Program | Role::Kind(Thing::Work))
    });
    // "Seed" and "prune" are also the names of tasks, but "add" and "show" are too common.
    let is_task = !matches!(act, Create | Write | Do | Use | Read | Open | Look | Start | Test)
        && phrases.iter().all(|phrase| phrase.literals().is_empty())
        && found.iter().all(|meaning| act != Edit || !meaning.scope.is_sweeping());
    let verb_word = verb.filter(|(_, verb)| (verb.loose || act == Delete) && is_task);
    tasks.extend(verb_word.and_then(|(at, _)| name(clause.words.get(at)?)));
    tasks.retain(|_| !is_code || act == Run);
    [(if act == Do { Touch } else { act }, things), (Run, tasks)]
        .into_iter()
        .filter(|(_, targets)| !targets.is_empty())
        .map(|(act, targets)| Scope::new(act, targets))
        .collect()
}

fn name(word: &Word) -> Option<Target> {
    (word.text.len() > 2).then(|| Target::Name(word.text.clone()))
}
