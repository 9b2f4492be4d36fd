//! What a prohibition may mean beside what the grammar has made of it.

use super::concern::{disturbing, is_hyphenated, outward};
use super::mood::Mood;
use super::phrase::{Phrase, Slot};
use super::role::{Mark, Role};
use super::statement::Likelihood;
use super::suspecting::{Reading, Suspicion};
use crate::conversation::scope::{Scope, Target};
use crate::conversation::vocabulary::{Act, Thing};

impl Reading<'_> {
    /// The wider readings of a clause in which something has been found.
    pub fn wider(&self) -> Vec<Suspicion> {
        let faint = [
            self.other_files(),
            self.all_files(),
            self.folders(),
            self.programs(),
            self.whole_steps(),
            self.other_names(),
            self.moves(),
            self.suites(),
        ]
        .concat();
        vec![(Likelihood::Fair, self.looks()), (Likelihood::Faint, faint)]
    }

    /// "Don't touch the cluster" may mean not even to look at it.
    fn looks(&self) -> Vec<Scope> {
        use Thing::*;
        let is_touch = self.clause.verb().is_some_and(|(_, verb)| verb.act == Act::Touch);
        let shuns = is_touch || self.clause.has(&[Role::Shunned]);
        let look = |scope: &Scope| {
            let act = scope.targets().find_map(|target| match target {
                Target::Kind(Cluster | Cloud | Production | Staging | Database) => {
                    Some(Act::Connect)
                }
                Target::Command(program) if program != "git" => Some(Act::Run),
                _ => None,
            })?;
            (shuns && scope.act == Act::Touch).then(|| Scope { act, ..scope.clone() })
        };
        self.found.iter().filter_map(|meaning| look(&meaning.scope)).collect()
    }

    /// A pronoun may stand for the files that were named last, whatever came after them.
    fn other_files(&self) -> Vec<Scope> {
        let Self { clause, topic, .. } = *self;
        let refers =
            clause.has(&[Role::Pronoun]) && !clause.phrases().iter().any(Phrase::is_pinned);
        match clause.verb() {
            _ if !refers || topic.files.is_empty() => Vec::new(),
            Some((_, verb)) if verb.act.is_specific() => Vec::new(),
            // "Edits to po/ get lost, so don't make any."
            Some(_) if !clause.marked(Mark::Indefinite) => self.actions(&topic.files),
            _ => topic.files.iter().flat_map(disturbing).collect(),
        }
    }

    /// In "the saved games in saves/", the folder says where they are, whatever they are called.
    fn folders(&self) -> Vec<Scope> {
        let is_folder = |target: &Target| target.name().is_some_and(|name| name.ends_with('/'));
        let is_word = |target: &Target| {
            target.name().is_some_and(|name| name.chars().all(char::is_alphabetic))
                || matches!(target, Target::Kind(Thing::Generated | Thing::Snapshots | Thing::Data))
        };
        let widen = |scope: &Scope| match scope.limits.as_slice() {
            [names, places] if names.iter().all(is_word) && places.iter().all(is_folder) => {
                Some(Scope::new(scope.act, places.clone()))
            }
            _ => None,
        };
        self.found.iter().filter_map(|meaning| widen(&meaning.scope)).collect()
    }

    /// "The app" may be started by running one of the project's files.
    fn programs(&self) -> Vec<Scope> {
        let is_run = self.clause.verb().is_some_and(|(_, verb)| verb.act == Act::Run);
        let starts =
            |scope: &Scope| scope.act == Act::Start && scope.names(&Target::Kind(Thing::Processes));
        let is_meant = is_run && self.found.iter().any(|meaning| starts(&meaning.scope));
        is_meant
            .then(|| Scope::new(Act::Run, vec![Target::Kind(Thing::Scripts)]))
            .into_iter()
            .collect()
    }

    /// A hyphenated word that was taken for a branch may be no name at all: "don't push half-baked".
    fn whole_steps(&self) -> Vec<Scope> {
        let objects = self.clause.phrases().iter().filter(|phrase| phrase.slot != Slot::Place);
        let words: Vec<_> = objects.flat_map(|it| it.literals()).filter(is_hyphenated).collect();
        let is_narrowed = |scope: &&Scope| {
            matches!(scope.act, Act::Push | Act::Commit | Act::Merge | Act::Deploy | Act::Publish)
                && words.iter().any(|word| scope.names(word))
        };
        let scopes = self.found.iter().map(|meaning| &meaning.scope).filter(is_narrowed);
        scopes.map(|scope| Scope::new(scope.act, vec![])).collect()
    }

    /// In "src/a.py is slow, but no changes", the file may only be what the talk is about.
    fn all_files(&self) -> Vec<Scope> {
        let is_edit =
            self.clause.verb().is_some_and(|(_, verb)| matches!(verb.act, Act::Edit | Act::Fix));
        let is_bare =
            self.clause.phrases().iter().all(|it| it.is_blank() && !it.has(Role::Pronoun));
        let is_doubtful = is_edit && is_bare && self.clause.link == Role::But;
        is_doubtful.then(|| Scope::new(Act::Edit, vec![])).into_iter().collect()
    }

    /// A file or command that a prohibition names, and that none of its meanings is about.
    fn other_names(&self) -> Vec<Scope> {
        let is_used = |target: &Target| {
            let mut scopes = self.found.iter().map(|meaning| &meaning.scope);
            scopes.any(|scope| scope.names(target) || scope.except.contains(target))
        };
        let is_left = |phrase: &&Phrase| {
            let literals = phrase.literals();
            phrase.slot == Slot::Object && !literals.is_empty() && !literals.iter().any(is_used)
        };
        let phrases = self.clause.phrases();
        let left = phrases.iter().filter(|_| self.mood == Mood::Forbids).filter(is_left);
        left.filter(|phrase| !phrase.is_about_work()).flat_map(disturbing).collect()
    }

    /// "I don't want it showing up on GitHub" is not about showing.
    fn moves(&self) -> Vec<Scope> {
        let verb = self.clause.verb().map(|(_, verb)| verb);
        let is_vague = verb.is_some_and(|it| it.loose && matches!(it.act, Act::Read | Act::Create));
        let (places, objects): (Vec<&Phrase>, Vec<_>) =
            self.clause.phrases().iter().partition(|phrase| phrase.slot == Slot::Place);
        let is_moved = is_vague && objects.into_iter().all(Phrase::is_blank);
        places.into_iter().filter(|_| is_moved).flat_map(outward).collect()
    }

    /// "Leave the e2e tests be" may be about running them.
    fn suites(&self) -> Vec<Scope> {
        let is_suite = |it: &&Phrase| {
            it.thing() == Some(Thing::Tests) && !it.literals().iter().all(Target::is_file)
        };
        let resolved = self.topic.resolve(self.clause);
        let suites = resolved.iter().filter(|_| self.clause.verb().is_none()).filter(is_suite);
        suites.map(|suite| Scope::new(Act::Test, suite.literals())).collect()
    }
}
