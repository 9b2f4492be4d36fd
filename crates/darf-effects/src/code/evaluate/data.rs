//! Functions that only compute: on strings, paths and lists.

use super::calls::Call;
use super::members::key_text;
use super::value::{concat, file_name, join_path, parent, without_extension};
use super::{Evaluator, Value};
use crate::code::Language;
use crate::{ANY, NAME, Origin, Text, listed};

impl Evaluator<'_, '_, '_> {
    /// The result of a harmless action.
    pub(super) fn compute(&mut self, action: &str, call: Call) -> Value {
        match action {
            "same" => call.get(0).unwrap_or(Value::List(Vec::new())),
            "measure" => {
                self.call_callbacks(&call.args, &Value::unknown());
                // `some` and `every` call a library's function too.
                if self.program.language == Language::JavaScript {
                    self.computed(
                        call.args.into_iter().filter(|arg| matches!(arg, Value::Library(_))),
                    );
                }
                Value::number()
            }
            "print" => self.print_call(call),
            "decode" => self.decode(call),
            "variable" => {
                let value = self.environment_variable(call.arg(0));
                let is_set = value.known().is_some();
                Value::either([value].into_iter().chain(call.get(1).filter(|_| !is_set)))
            }
            "all-variables" => Value::Text(Text::from_origin(Origin::Environment)),
            "stdin" => Value::Text(self.run.context.stdin.with_value(ANY)),
            _ => self
                .compute_path(action, &call)
                .or_else(|| self.compute_string(action, &call))
                .or_else(|| self.compute_list(action, &call))
                .unwrap_or_else(|| self.call_unseen(call)),
        }
    }

    fn print_call(&mut self, call: Call) -> Value {
        let file = call.option("file").filter(|file| self.is_output(file));
        let printed = self.computed(call.args);
        match file {
            Some(file) => self.write_into(file, printed),
            None => self.print(printed),
        }
        Value::NOTHING
    }

    fn decode(&mut self, call: Call) -> Value {
        let is_plain = call.args.len() == 1 && matches!(call.arg(0), Value::List(_));
        let computed = self.computed(call.values());
        let mut text = self.text(computed);
        text.absorb(if is_plain { &[] } else { &[Origin::Decoded] });
        Value::Text(text)
    }

    pub(super) fn map_texts(&mut self, value: Value, change: impl Fn(&Text) -> Text) -> Value {
        Value::texts(self.texts(value).iter().map(change))
    }

    fn compute_path(&mut self, action: &str, call: &Call) -> Option<Value> {
        let home = self.home();
        let cwd = Text::from(self.run.context.cwd.path.as_str());
        Some(match action {
            "path" if call.args.is_empty() => Value::Text(".".into()),
            "path" => self.fold(call.args.clone(), join_path),
            // Unlike Python's, this join does not start again at an absolute part.
            "join-path" => self.fold(call.args.clone(), |left, right| {
                let relative = right.with_value(right.value.trim_start_matches('/'));
                join_path(left, if left.value.is_empty() { right } else { &relative })
            }),
            "absolute" => {
                let path = self.fold(call.args.clone(), join_path);
                let paths = self.texts(path);
                Value::texts(paths.iter().map(|path| path.with_value(self.run.locate(path).path)))
            }
            "url" => {
                self.fold(call.args.iter().take(2).rev().cloned().collect(), |base, address| {
                    if base.value.is_empty()
                        || address.value.contains("://")
                        || address.value.starts_with(ANY)
                    {
                        address.clone()
                    } else if base.value.starts_with('/') {
                        join_path(&parent(base), address)
                    } else {
                        join_path(base, &address.with_value(address.value.trim_start_matches('/')))
                    }
                })
            }
            "home" => Value::Text(home),
            "cwd" => Value::Text(cwd),
            "expand" => self.map_texts(call.arg(0), |path| {
                let rest =
                    ["~", "$HOME", "${HOME}"].iter().find_map(|h| path.value.strip_prefix(h));
                match rest {
                    Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                        concat(&home, &path.with_value(rest))
                    }
                    None if !path.value.contains('$') => path.clone(),
                    _ => path.with_value(ANY),
                }
            }),
            "relative" => self.map_texts(call.arg(0), |path| {
                path.with_value(if path.value.contains(ANY) { ANY } else { NAME })
            }),
            "parent" => self.map_texts(call.arg(0), parent),
            "file-name" => self.map_texts(call.arg(0), file_name),
            "split-extension" => {
                Value::List(vec![self.map_texts(call.arg(0), without_extension), Value::number()])
            }
            "with-suffix" => {
                let base = self.map_texts(call.arg(0), without_extension);
                self.fold(vec![base, call.arg(1)], concat)
            }
            "with-name" => {
                let folder = self.map_texts(call.arg(0), parent);
                self.fold(vec![folder, call.arg(1)], join_path)
            }
            // Like this file, a buffer in memory can be written to without effect.
            "buffer" => self.map_texts(call.arg(0), |data| data.with_value("/dev/null")),
            "temporary-folder" => Value::Text("/tmp".into()),
            _ => return None,
        })
    }

    fn compute_string(&mut self, action: &str, call: &Call) -> Option<Value> {
        let (subject, first) = (call.arg(0), call.get(1));
        Some(match (action, subject.known(), first.as_ref().map(Value::known)) {
            ("trim", _, None) => self.map_texts(subject, |text| text.with_value(text.value.trim())),
            ("split", Some(text), None) if !text.contains(['"', '\'', '\\']) => {
                Value::List(text.split_whitespace().map(|word| Value::Text(word.into())).collect())
            }
            ("split", Some(text), Some(Some(separator))) if call.args.len() == 2 => {
                Value::List(text.split(separator).map(|word| Value::Text(word.into())).collect())
            }
            ("shell-words", ..) => Value::handle("<command-line>", self.texts(subject)),
            ("format", Some(template), _) => self.brace_format(template, call),
            ("join", ..) => self.join(subject, first?)?,
            _ => return None,
        })
    }

    /// Python has the separator first, and JavaScript the list.
    fn join(&mut self, a: Value, b: Value) -> Option<Value> {
        let ((Value::List(items), separator) | (separator, Value::List(items))) = (a, b) else {
            return None;
        };
        let separator = Value::Text(separator.known().filter(|text| text.len() < 64)?.into());
        let parts = items.into_iter().flat_map(|item| [separator.clone(), item]).skip(1);
        Some(self.fold(parts.collect(), concat))
    }

    fn brace_format(&mut self, template: &str, call: &Call) -> Value {
        let mut pieces = template.split('{');
        let mut parts = vec![Value::Text(pieces.next().unwrap_or_default().into())];
        for (position, piece) in pieces.enumerate() {
            let (field, rest) = piece.split_once('}').unwrap_or(("?", piece));
            let field = field.split([':', '!']).next().unwrap_or_default();
            let position = if field.is_empty() { Some(position) } else { field.parse().ok() };
            let value = position.and_then(|at: usize| call.args.get(at.saturating_add(1)).cloned());
            let value = value.or_else(|| call.option(field));
            if !self.spend(value.as_ref().map_or(call.args.len(), Value::weight)) {
                break;
            }
            parts.push(value.unwrap_or_else(|| self.computed(call.clone().values())));
            parts.push(Value::Text(rest.into()));
        }
        self.fold(parts, concat)
    }

    pub(super) fn percent_format(&mut self, template: Value, values: Value) -> Value {
        let plain = template.known().filter(|text| !text.contains("%(") && !text.contains("%%"));
        let Some(text) = plain else { return self.computed([template, values]) };
        let mut values =
            if let Value::List(items) = values { items } else { vec![values] }.into_iter();
        let mut pieces = text.split('%');
        let mut parts = vec![Value::Text(pieces.next().unwrap_or_default().into())];
        for piece in pieces {
            let rest = piece.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest);
            parts.extend([values.next().unwrap_or_else(Value::unknown), Value::Text(rest.into())]);
        }
        self.fold(parts, concat)
    }

    fn compute_list(&mut self, action: &str, call: &Call) -> Option<Value> {
        let subject = call.arg(0);
        Some(match (action, subject) {
            ("listed", list @ Value::List(_)) => list,
            ("subset" | "listed", subject @ (Value::List(_) | Value::Many(_))) => {
                let item = self.item(subject);
                let callbacks: Vec<_> = call.clone().values().collect();
                self.call_callbacks(&callbacks, &item);
                Value::many(item)
            }

            ("subset" | "listed", Value::Library(library))
                if self.action(&library.name) == Some("environment") =>
            {
                Value::many(Value::unknown())
            }
            ("slice", list @ (Value::List(_) | Value::Many(_))) => {
                self.without_first(list, call.arg(1).known().unwrap_or_default())
            }
            ("pick", subject @ (Value::List(_) | Value::Many(_))) => {
                let item = self.item(subject);
                self.call_callbacks(&call.args, &item);
                item
            }
            ("each", subject) => {
                let (items, callee) = match subject {
                    Value::Function(_) | Value::Library(_) => (call.arg(1), subject),
                    _ => (subject, call.arg(1)),
                };
                let item = self.item(items);
                Value::many(self.apply(callee, item))
            }
            ("then", subject) => self.apply(call.arg(1), subject),
            ("enumerate", subject) => {
                Value::many(Value::List(vec![Value::number(), self.item(subject)]))
            }
            ("zip", _) => Value::many(Value::List(
                call.args.iter().map(|list| self.item(list.clone())).collect(),
            )),
            ("get", map @ Value::Map(_)) => {
                Value::either([self.index(map, &call.arg(1))].into_iter().chain(call.get(2)))
            }
            ("keys", map @ Value::Map(_)) => Value::many(self.item(map)),
            ("keys", _) => Value::many(Value::Text(ANY.to_string().into())),
            ("values", Value::Map(entries)) => {
                Value::List(entries.into_iter().map(|(_, value)| value).collect())
            }
            ("entries", Value::Map(entries)) => {
                let pair = |(key, value): (String, _)| {
                    Value::List(vec![Value::Text(key_text(&key)), value])
                };
                Value::List(entries.into_iter().map(pair).collect())
            }
            ("range", _) => Value::many(Value::Text(NAME.to_string().into())),
            _ => return None,
        })
    }

    /// What `receiver` becomes, if `method` changes it.
    pub(super) fn mutated(&mut self, receiver: &Value, method: &str, call: &Call) -> Option<Value> {
        let adds_one = listed("append push add", method);
        let reorders = listed("insert unshift splice update write", method);
        let is_data = !matches!(receiver, Value::Library(_)) && self.own_member(method).is_none();
        if !is_data || !(adds_one || reorders || method == "extend") {
            return None;
        }
        let mut added = call.args.clone();
        if method == "extend" {
            added = self.spread(call.arg(0));
        }
        let changed = receiver.clone().alternatives().into_iter().map(|option| match option {
            Value::List(mut items) if !reorders && !items.is_empty() => {
                items.extend(added.clone());
                Value::List(items)
            }
            list @ (Value::List(_) | Value::Many(_)) => {
                Value::many(Value::either([self.item(list)].into_iter().chain(added.clone())))
            }
            other => self
                .call_unseen(Call { args: [vec![other], added.clone()].concat(), ..call.clone() }),
        });
        Some(Value::either(changed.collect::<Vec<_>>()))
    }
}
