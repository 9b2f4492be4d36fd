//! `read` and `mapfile`.

use super::Shell;
use super::simple::Invocation;
use super::state::{CHOICES, Value};
use super::variables::{jumbled, maybe_empty};
use crate::analyser::weight;
use crate::native::arguments::Syntax;
use crate::shell::syntax::is_name;
use crate::{ANY, Kind, Text, Unknown};

impl Shell<'_, '_> {
    /// Which line is read is not followed, so each variable may hold its field of any line.
    pub(super) fn read(&mut self, args: &[Text]) {
        let mut parsed =
            Syntax { ordered: true, ..Syntax::valued("-a -d -i -n -N -p -t -u") }.parse(args);
        // bash stops at a word that is no name, and zsh takes `name?text` for a name and a prompt.
        if parsed.operands.iter().any(|name| !is_name(&name.value) && !name.value.contains('[')) {
            for word in &parsed.operands {
                let name = word.value.split('?').next().unwrap_or_default();
                let line = self.input_lines(None).with_value(ANY);
                self.set_named(&word.with_value(name), maybe_empty(line));
            }
            return;
        }
        let may_be_at_end = self.descriptors.is_input_spent() || parsed.has("-u");
        let input = self.input_lines(parsed.value("-u"));
        if let Some(array) = parsed.value("-a") {
            self.set_named(array, jumbled(std::slice::from_ref(&input)));
            return;
        }
        if parsed.operands.is_empty() {
            parsed.operands.push("REPLY".into());
        }
        let ends =
            if parsed.value("-d").is_some_and(|end| end.value.is_empty()) { '\0' } else { '\n' };
        let is_plain = self.spend(weight(&input).saturating_mul(parsed.operands.len()))
            && !parsed.has("-n -N")
            && (ends == '\0' || !parsed.has("-d"))
            && (parsed.has("-r") || !input.value.contains('\\'));
        let lines: Vec<_> = input.value.split_terminator(ends).take(CHOICES + 1).collect();
        let separators =
            self.separators().filter(|_| is_plain && (1..=CHOICES).contains(&lines.len()));
        for (index, name) in parsed.operands.iter().enumerate() {
            if self.analyser.is_exhausted() {
                return;
            }
            let position = (index, parsed.operands.len());
            let values = match &separators {
                Some(separators) => {
                    lines.iter().map(|it| field(it, separators, position)).collect()
                }
                None => vec![ANY.into()],
            };
            self.set_any(name, values.into_iter().map(|value| line_from(&input, value)).collect());
        }
        if may_be_at_end && separators.is_some() {
            let read = self.state.clone();
            parsed.operands.iter().for_each(|name| self.set_named(name, Text::default()));
            self.failure = Some(std::mem::replace(&mut self.state, read));
        }
    }

    fn set_any(&mut self, name: &Text, mut values: Vec<Text>) {
        values.dedup();
        if values.len() > 1 && self.attribute(&name.value).is_some() {
            return self.set_named(name, Text { splits: false, ..jumbled(&values) });
        }
        let mut choices = Vec::new();
        for value in values {
            self.set_named(name, value);
            choices.extend(is_name(&name.value).then(|| Value::Set(self.elements(&name.value))));
        }
        if choices.len() > 1 {
            self.store_choices(&name.value, choices);
        }
    }

    pub(super) fn read_array(&mut self, call: Invocation<'_>) {
        let parsed = Syntax::valued("-d -n -O -s -u -C -c").parse(call.args);
        if parsed.has("-C") {
            let cause = format!("the callback of `{}` is not followed", call.name);
            self.emit(call.id, Kind::Unknown(Unknown::Commands(cause)));
        }
        let input = self.input_lines(parsed.value("-u"));
        let line = input.value.trim_end_matches(['\n', '\0']);
        let is_listing = line.contains(crate::NAME) && !line.contains(['\n', '\0']);
        let lines = match is_listing && !parsed.has("-O") {
            true => Text { splits: true, ..input.with_value(line) },
            false => jumbled(&[input]),
        };
        self.set_named(parsed.operands.first().unwrap_or(&"MAPFILE".into()), lines);
    }

    fn input_lines(&mut self, descriptor: Option<&Text>) -> Text {
        let number = descriptor.map_or(Some(0), |number| number.value.parse().ok());
        let input = number.map_or_else(Text::unknown, |number| self.descriptors.lines(number));
        self.descriptors.spend_input();
        self.spend(input.value.len());
        input
    }
}

fn line_from(input: &Text, value: String) -> Text {
    let text = Text { glob: input.whole_listing(), ..input.with_value(value) };
    if text.value.starts_with(ANY) { maybe_empty(text) } else { text }
}

/// Field `index` of the `count` that `read` makes of a line.
fn field(line: &str, separators: &str, (index, count): (usize, usize)) -> String {
    let is_blank = |c: char| c.is_ascii_whitespace() && separators.contains(c);
    let line = line.trim_matches(is_blank);
    if count == 1 {
        return line.to_owned();
    }
    if line.contains([ANY, crate::NAME]) {
        return ANY.into();
    }
    let mut rest = line;
    for position in 0..count - 1 {
        let (first, after) = rest.split_once(|c| separators.contains(c)).unwrap_or((rest, ""));
        if position == index {
            return first.to_owned();
        }
        rest = after.trim_start_matches(is_blank);
    }
    rest.to_owned()
}
