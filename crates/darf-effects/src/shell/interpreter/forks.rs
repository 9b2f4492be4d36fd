//! Follows a command once for each value that its variables and its folder may have.

use std::rc::Rc;

use super::Shell;
use super::state::{CHOICES, Value};
use crate::Text;
use crate::shell::syntax::{Assigned, Assignment, Form, Operator, Part, Statement, is_name};

pub enum Fork {
    Folder(Rc<Vec<crate::Location>>),
    Variable(String, Vec<Value>),
}

impl Fork {
    fn len(&self) -> usize {
        match self {
            Self::Folder(folders) => folders.len(),
            Self::Variable(_, choices) => choices.len(),
        }
    }
}

impl Shell<'_, '_> {
    /// What has several values and matters to `statement`. What is left out stays unresolved.
    pub(super) fn forks(&self, statement: &Statement) -> Vec<Fork> {
        let (assignments, words): (&[_], &[_]) = match &statement.form {
            _ if self.analyser.is_crowded() => return Vec::new(),
            Form::Simple(simple) | Form::Test(simple) => (&simple.assignments, &simple.words),
            Form::For { words, .. } => (&[], words),
            _ if statement.redirects.is_empty() => return Vec::new(),
            _ => (&[], &[]),
        };
        let mut forks = Vec::new();
        if self.state.folders.len() > 1 {
            forks.push(Fork::Folder(self.state.folders.clone()));
        }
        let targets = statement.redirects.iter().filter_map(|redirect| redirect.target.get());
        words.iter().chain(targets).for_each(|word| self.forks_in(word, &mut forks));
        assignments.iter().for_each(|assignment| self.forks_in_assignment(assignment, &mut forks));
        forks
    }

    fn forks_in_assignment(&self, assignment: &Assignment, forks: &mut Vec<Fork>) {
        if assignment.append {
            self.fork_on(&assignment.name, false, forks);
        }
        match &assignment.value {
            Assigned::Scalar(word) => self.forks_in(word, forks),
            Assigned::Array(words) => words.iter().for_each(|word| self.forks_in(word, forks)),
        }
    }

    fn forks_in(&self, word: &[Part], forks: &mut Vec<Fork>) {
        for part in word {
            match part {
                Part::Double(inner) => self.forks_in(inner, forks),
                Part::Assignment(assignment) => self.forks_in_assignment(assignment, forks),
                Part::Parameter(parameter) => match &parameter.operator {
                    Operator::IfUnset { sign: b'-' | b'=', word, .. } if !word.is_empty() => {
                        self.fork_on(&parameter.name, true, forks);
                        self.forks_in(word, forks);
                    }
                    _ => self.fork_on(&parameter.name, false, forks),
                },
                _ => {}
            }
        }
    }

    /// Adds a fork on a variable. One that `has_default` is either unset or set, so that the default
    /// is judged too.
    fn fork_on(&self, name: &str, has_default: bool, forks: &mut Vec<Fork>) {
        let name = if is_name(name) { name } else { "@" };
        let room = CHOICES / forks.iter().map(Fork::len).product::<usize>();
        if room < 2 || forks.iter().any(|fork| matches!(fork, Fork::Variable(it, _) if it == name))
        {
            return;
        }
        let choices = match self.state.variables.get(name) {
            Some(it) if (2..=room).contains(&it.choices.len()) => it.choices.clone(),
            None if has_default && name != "@" && name != "TMPDIR" => {
                let value = self.inherited(name);
                if !value.may_start_empty {
                    return;
                }
                let set = Text { may_start_empty: false, ..value };
                vec![Value::Set(Vec::new()), Value::Set(vec![set])]
            }
            _ => return,
        };
        forks.push(Fork::Variable(name.to_owned(), choices));
    }

    pub(super) fn each_fork(&mut self, forks: &[Fork], statement: &Statement) -> Text {
        let count = forks.iter().map(Fork::len).product();
        self.either(count, &mut |shell, number| {
            shell.choose(forks, number);
            shell.unforked(statement)
        })
    }

    fn choose(&mut self, forks: &[Fork], mut number: usize) {
        for fork in forks {
            let index = number % fork.len();
            number /= fork.len();
            match fork {
                Fork::Folder(folders) => {
                    self.state.folders = Rc::new(folders.get(index).cloned().into_iter().collect());
                }
                Fork::Variable(name, choices) => {
                    self.store_choices(name, choices.get(index).cloned().into_iter().collect());
                }
            }
        }
    }

    /// Follows `count` things of which exactly one happens, each from the present state.
    pub(super) fn either(
        &mut self,
        count: usize,
        follow: &mut dyn FnMut(&mut Self, usize) -> Text,
    ) -> Text {
        let start = Box::new((self.state.clone(), self.descriptors.is_input_spent()));
        let mut ends = Box::new((None, None));
        let mut output: Option<Text> = None;
        for number in 0..count {
            self.state = start.0.clone();
            self.descriptors.rewind(start.1);
            let writes = self.analyser.count_writes();
            let printed = follow(self, number);
            if count > 1 {
                self.analyser.doubt_contents(writes);
            }
            output = Some(match output {
                Some(earlier) if earlier != printed => {
                    super::blurred(Text::join(&[earlier, printed]))
                }
                _ => printed,
            });
            ends.0 = Some(self.merged_with(ends.0.take()));
            self.enter_failure();
            ends.1 = Some(self.merged_with(ends.1.take()));
        }
        if let (Some(success), failure) = *ends {
            (self.state, self.failure) = (success, failure);
        }
        output.unwrap_or_default()
    }
}
