//! Library functions that start and stop processes.

use super::calls::{Call, is_foreign};
use super::value::product;
use super::{Evaluator, Value};
use crate::analyser::Context;
use crate::code::Language;
use crate::{ANY, Noun, Operation, Text, Unknown, Verb, Via, recipes};

impl Evaluator<'_, '_, '_> {
    pub(super) fn act_on_processes(&mut self, action: &str, call: &Call) -> Option<Value> {
        let first = call.option("cmd").unwrap_or_else(|| call.arg(0));
        let commands = match action {
            "shell" | "spawn" if call.args.len() > 1 && self.takes_words(call) => {
                let mut words = vec![first];
                for arg in call.args.iter().skip(1) {
                    match arg {
                        Value::Map(_) | Value::Function(_) => {}
                        Value::Text(_) if self.program.language != Language::JavaScript => {
                            words.push(arg.clone())
                        }
                        list => words.extend(self.spread(list.clone())),
                    }
                }
                Value::List(words)
            }
            "shell" | "spawn" => match call.option("args") {
                Some(args) if self.program.language == Language::JavaScript => {
                    Value::List([vec![first], self.spread(args)].concat())
                }
                _ => first,
            },
            "django" => {
                Value::List([vec![Value::Text("django-admin".into())], call.args.clone()].concat())
            }
            "kill" => {
                let process = self.text(first);
                self.run.operate(Operation::new(Verb::Stop, Noun::Process).named(process));
                return Some(Value::NOTHING);
            }
            _ => return None,
        };
        self.flush_files();
        let context = self.process_context(call);
        let through_shell = action == "shell" || call.is_on("shell");
        let mut printed = Text::unknown();
        for command in commands.alternatives() {
            for output in self.start(command, through_shell, &context) {
                printed.absorb(&output.origins);
            }
        }
        let captures = call.option("capture_output stdout encoding").is_some();
        if !captures {
            self.run.output.absorb(&printed.origins);
        }
        if let Some(file) = call.option("stdout").filter(|file| self.is_output(file)) {
            self.write_into(file, Value::Text(printed.clone()));
        }
        Some(Value::Text(printed))
    }

    fn may_read_input(&self) -> bool {
        ["input(", "stdin", "STDIN"].iter().any(|word| self.program.code.value.contains(word))
    }

    /// Whether the arguments after the first are the program's.
    fn takes_words(&self, call: &Call) -> bool {
        match (self.program.language, call.args.get(1)) {
            (_, Some(Value::Map(_) | Value::Function(_)))
            | (Language::Php | Language::Lua | Language::R, _) => false,
            (Language::Python, _) => {
                call.arg(0).known().is_some_and(|program| !program.contains(' '))
            }
            _ => true,
        }
    }

    fn process_context(&mut self, call: &Call) -> Context {
        let mut context = self.run.child(Via::Code);
        context.depth += self.depth;
        if let Some(folder) = call.option("cwd chdir") {
            let folder = self.text(folder);
            context.cwd = self.run.locate(&folder);
        }
        if let Some(input) = call.option("input stdin") {
            context.stdin = self.text(input);
        }
        if let Some(Value::Map(entries)) = call.option("env") {
            for (name, value) in entries.into_iter().filter(|(name, _)| !name.is_empty()) {
                context.variables.push((name, self.text(value)));
            }
        }
        context
    }

    /// Follows each command that `command` may be, and returns what they print.
    fn start(&mut self, command: Value, through_shell: bool, context: &Context) -> Vec<Text> {
        let (lines, through_shell) = match command {
            Value::List(items) => {
                let mut lines = vec![Vec::new()];
                for item in items.into_iter().take(crate::limits::EXPANSION) {
                    let word = self.texts(item);
                    self.spend(lines.iter().map(Vec::len).sum::<usize>() / 8);
                    lines = product(&lines, word, |line, word| {
                        [line.as_slice(), std::slice::from_ref(word)].concat()
                    });
                    if self.fuel == 0 {
                        break;
                    }
                }
                (lines, through_shell)
            }
            Value::Library(line) if line.name == "<command-line>" => {
                (line.subjects.into_iter().map(|text| vec![text]).collect(), true)
            }
            other => {
                let texts = self.texts(other);
                let has_spaces = texts.iter().any(|text| text.value.contains(' '));
                (texts.into_iter().map(|text| vec![text]).collect(), through_shell || has_spaces)
            }
        };
        lines
            .into_iter()
            .map(|words| self.start_one(words, through_shell, context.clone()))
            .collect()
    }

    fn start_one(&mut self, words: Vec<Text>, through_shell: bool, context: Context) -> Text {
        if words.first().is_none_or(|program| program.value.starts_with(ANY)) {
            let origins = words.first().map(|program| program.origins.clone()).unwrap_or_default();
            if through_shell && !origins.is_empty() {
                self.run.emit(crate::Kind::Evaluate { origins });
            }
            self.run.unknown(Unknown::Commands(
                "the code runs a command that is not known until then".into(),
            ));
            return Text::unknown();
        }
        if !self.spend(100) {
            return Text::unknown();
        }
        if through_shell && (words.len() == 1 || self.program.language == Language::JavaScript) {
            let line = Text::join(&words);
            if line.origins.iter().any(is_foreign) {
                self.doubt("the code pastes downloaded or decoded text into a command");
            } else if line.value.contains(ANY) && self.may_read_input() {
                self.doubt("the code pastes its input into a command");
            }
            return recipes::run_template(self.run, &line, context);
        }
        self.run.spawn(words, context)
    }
}
