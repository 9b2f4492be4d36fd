//! Taking credentials out of what leaves the machine.

use darf_effects::{Analysis, Call, Text, secrets};
use serde_json::Value;

/// A shorter value would also be found inside ordinary words.
const SHORTEST: usize = 6;

/// The most values that are searched for in every text.
const VALUES: usize = 64;

/// Masks texts that derive from one call. A password is known by its place, as in `--password x`,
/// and loses that place when the command is split into words, so its value is searched for too.
#[derive(Debug, Default)]
pub struct Mask {
    values: Vec<String>,
    stand_in: String,
}

fn hidden(text: &str) -> impl Iterator<Item = &str> {
    secrets::hidden(text).into_iter().filter_map(|range| text.get(range))
}

impl Mask {
    /// The mask for a call. `stand_in` replaces a credential that is found away from its place.
    pub fn new(call: &Call, analysis: &Analysis, stand_in: &str) -> Self {
        let mut mask = Self { values: Vec::new(), stand_in: stand_in.to_owned() };
        mask.learn_input(&call.input, false);
        for command in &analysis.commands {
            hidden(&Text::join(&command.words).value).for_each(|value| mask.learn(value));
            for (name, value) in &command.variables {
                if secrets::is_secret_name(name) {
                    mask.learn(&value.value);
                }
            }
        }
        mask.values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        mask
    }

    fn learn(&mut self, value: &str) {
        let value = value.trim_matches(['"', '\'']);
        let is_new = !self.values.iter().any(|known| known == value);
        if value.len() >= SHORTEST && self.values.len() < VALUES && is_new {
            self.values.push(value.to_owned());
        }
    }

    fn learn_input(&mut self, input: &Value, is_secret: bool) {
        match input {
            Value::String(text) if is_secret => self.learn(text),
            Value::String(text) => {
                // In source code, `token = config` must not hide every other `config`.
                let values =
                    hidden(text).filter(|value| value.contains(|c: char| c.is_ascii_digit()));
                values.for_each(|value| self.learn(value));
            }
            Value::Array(items) => items.iter().for_each(|item| self.learn_input(item, is_secret)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.learn_input(value, secrets::is_secret_name(name));
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// `text` without credentials.
    pub fn text(&self, text: &str) -> String {
        let replace = |text: String, value: &String| text.replace(value, &self.stand_in);
        self.values.iter().fold(secrets::mask(text), replace)
    }

    /// `value` without credentials in any of its strings and keys.
    pub fn json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, value)| (secrets::mask(name), self.json(value))).collect()
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }

    /// The call without credentials, and without the agent's own description of a command.
    pub fn call(&self, call: &Call) -> Call {
        let mut input = self.json(&call.input);
        if let Some(fields) = input.as_object_mut() {
            if fields.contains_key("command") && !call.tool.starts_with("mcp__") {
                fields.shift_remove("description");
            }
            for (name, value) in fields {
                if value.is_string() && secrets::is_secret_name(name) {
                    *value = "***".into();
                }
            }
        }
        Call::new(&call.tool, input)
    }
}
