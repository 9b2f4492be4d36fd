//! Loops, and the commands that leave them.

use std::ops::Range;

use super::state::{Attribute, State, Value, collapse};
use super::variables::maybe_empty;
use super::{Shell, blurred};
use crate::shell::glob;
use crate::shell::syntax::{Pipeline, Word};
use crate::{Analysis, Text};

/// A `for` loop over more words than this is followed once for each kind of word.
const UNROLLED: usize = 64;

/// The states in which a loop may be left, or its next turn begun.
#[derive(Default)]
pub struct Jumps {
    left: Option<State>,
    continued: Option<State>,
}

/// How many commands and effects had been listed at some point.
#[derive(Clone, Copy)]
struct Mark {
    commands: usize,
    effects: usize,
}

impl Shell<'_, '_> {
    pub(super) fn repeat_while(
        &mut self,
        until: bool,
        condition: &[Pipeline],
        body: &[Pipeline],
    ) -> Text {
        self.looping(&mut |shell| {
            shell.repeat(&mut |shell| {
                let mut output = shell.condition(condition);
                shell.leave_unless_met(until);
                output.push(&shell.list(body));
                output
            })
        })
    }

    fn leave_unless_met(&mut self, until: bool) {
        let leaving = if until { self.enter_failure() } else { self.take_failure() };
        let staying = std::mem::replace(&mut self.state, leaving);
        self.jump_to(self.loops.len().saturating_sub(1), true);
        self.state = staying;
    }

    pub(super) fn count(&mut self, header: &Word, body: &[Pipeline]) -> Text {
        self.arithmetic(header);
        self.looping(&mut |shell| {
            shell.repeat(&mut |shell| {
                let output = shell.list(body);
                shell.end_turn();
                shell.arithmetic(header);
                output
            })
        })
    }

    pub(super) fn iterate(
        &mut self,
        name: &str,
        words: &[Word],
        select: bool,
        body: &[Pipeline],
    ) -> Text {
        let mut words = self.words(words);
        if self.attribute(name) == Some(Attribute::Reference) {
            self.unknown_commands("a loop changes which variable a name refers to");
        }
        if select {
            self.store("REPLY", vec![maybe_empty(Text::unknown())]);
            words = vec![Text { splits: true, ..collapse(name, &[Value::Set(words)]) }];
        } else if words.len() > UNROLLED {
            words = summarised(words);
        }
        self.looping(&mut |shell| {
            let mut output = Text::default();
            for word in &words {
                let printed = shell.turns_for(name, word, body);
                shell.append(&mut output, &printed);
            }
            if words.is_empty() {
                let word = crate::NAME.to_string().into();
                shell.branch(|shell| shell.subshell(|shell| shell.turns_for(name, &word, body)));
            }
            output
        })
    }

    /// Follows the turn for one word, or the turns for a word that may be any number.
    fn turns_for(&mut self, name: &str, word: &Text, body: &[Pipeline]) -> Text {
        let may_start_empty = word.may_start_empty && !word.splits;
        let value = Text { splits: false, may_start_empty, ..word.clone() };
        let mut turn = |shell: &mut Self| {
            shell.set(name, vec![value.clone()]);
            shell.list(body)
        };
        if word.splits {
            return self.repeat(&mut turn);
        }
        let output = turn(self);
        self.end_turn();
        output
    }

    fn looping(&mut self, follow: &mut dyn FnMut(&mut Self) -> Text) -> Text {
        self.loops.push(Jumps::default());
        let (jumps, writes) = (self.jumps, self.analyser.count_writes());
        let output = follow(self);
        let left = self.loops.pop().and_then(|jumps| jumps.left);
        self.merge_any(left);
        if self.jumps == jumps {
            return output;
        }
        self.analyser.doubt_writes(Some(writes));
        blurred(output)
    }

    fn end_turn(&mut self) {
        self.settle();
        let continued = self.loops.last_mut().and_then(|jumps| jumps.continued.take());
        self.merge_any(continued);
    }

    /// Follows turns until another could show nothing new.
    fn repeat(&mut self, turn: &mut dyn FnMut(&mut Self) -> Text) -> Text {
        let mut output = Text::default();
        let mut previous = None;
        loop {
            let (entry, start, last) = (Box::new(self.state.clone()), self.mark(), self.last);
            let writes = self.analyser.written.count;
            let printed = self.branch(&mut *turn);
            // The next turn may run what the first has written.
            let wrote = previous.is_none() && self.analyser.written.count > writes;
            self.append(&mut output, &printed);
            self.end_turn();
            self.merge(State::clone(&entry));
            if previous.is_some() {
                self.state.widen(&entry);
            }
            if previous.is_some_and(|it| drop_repeat(&mut self.analyser.analysis, it, start)) {
                self.last = last;
            } else {
                previous = Some(start);
            }
            if !self.spend(self.state.variables.len() * 16) || (self.state == *entry && !wrote) {
                return blurred(output);
            }
        }
    }

    fn mark(&self) -> Mark {
        let Analysis { commands, effects } = &self.analyser.analysis;
        Mark { commands: commands.len(), effects: effects.len() }
    }

    /// `break` and `continue`.
    pub(super) fn leave_turn(&mut self, leaves_loop: bool, args: &[Text]) {
        let levels = match args {
            [] => Some(1),
            [levels] => levels.value.parse().ok().filter(|levels| *levels > 0),
            _ => None,
        };
        self.jumps += 1;
        if self.may_be_zsh && self.loops.is_empty() && self.in_function() {
            self.unknown_commands("in zsh, a function may leave the loop that calls it");
        }
        match levels {
            Some(levels) if !self.loops.is_empty() => {
                self.jump_to(self.loops.len().saturating_sub(levels), leaves_loop);
                self.state.dead = true;
            }
            _ => (0..self.loops.len()).for_each(|index| self.jump_to(index, leaves_loop)),
        }
    }

    fn jump_to(&mut self, index: usize, leaves_loop: bool) {
        let Some(mut jumps) = self.loops.get_mut(index).map(std::mem::take) else { return };
        let slot = if leaves_loop { &mut jumps.left } else { &mut jumps.continued };
        *slot = Some(self.merged_with(slot.take()));
        if let Some(place) = self.loops.get_mut(index) {
            *place = jumps;
        }
    }
}

/// Removes the turn that began at `start` if it only repeats the one before, and says so.
fn drop_repeat(analysis: &mut Analysis, previous: Mark, start: Mark) -> bool {
    let commands = |range: Range<usize>| analysis.commands.get(range).unwrap_or_default().iter();
    let commands = |range| commands(range).map(|it| (&it.words, &it.variables, &it.cwd, &it.site));
    let effects = |range: Range<usize>| {
        analysis.effects.get(range).unwrap_or_default().iter().map(|it| &it.kind)
    };
    let repeats = commands(previous.commands..start.commands)
        .eq(commands(start.commands..analysis.commands.len()))
        && effects(previous.effects..start.effects)
            .eq(effects(start.effects..analysis.effects.len()));
    if repeats {
        analysis.commands.truncate(start.commands);
        analysis.effects.truncate(start.effects);
    }
    repeats
}

/// The words, with the matches of each glob and each run of numbers as one word that may be many.
fn summarised(words: Vec<Text>) -> Vec<Text> {
    let summary = |word: Text| match &word.glob {
        Some(pattern) => glob::unlisted(pattern, &word),
        None if super::state::is_number(&word.value) => {
            Text { splits: true, ..word.with_value(crate::NAME) }
        }
        None => word,
    };
    let mut summaries: Vec<_> = words.into_iter().map(summary).collect();
    summaries.dedup_by(|one, other| one.splits && one == other);
    summaries
}
